//! The batch interface for rays, which the built-in geometry and a host's physics both implement.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::TriangleId;
use crate::base::{Error, ObstacleId, check, standard_floats};

/// A segment to trace: 48 bytes. What lies strictly between its ends blocks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// The start.
    pub from: Vec3,
    /// The layers of static geometry that block it. 0 skips the level.
    pub level_layers: u32,
    /// The end.
    pub to: Vec3,
    /// The layers of moving obstacles that block it.
    pub obstacle_layers: u32,
    /// An obstacle with one of these as its user data does not block it: an observer's own vehicle, and its
    /// target's. 0 matches nothing.
    pub ignore: [u64; 2],
}

impl Ray {
    /// A ray that everything blocks.
    #[inline]
    pub const fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, level_layers: u32::MAX, to, obstacle_layers: u32::MAX, ignore: [0; 2] }
    }

    /// Sets both layer masks.
    #[inline]
    #[must_use]
    pub const fn layers(self, layers: u32) -> Self {
        Self { level_layers: layers, obstacle_layers: layers, ..self }
    }

    /// Sets [`ignore`](Self::ignore).
    #[inline]
    #[must_use]
    pub const fn ignoring(self, ignore: [u64; 2]) -> Self {
        Self { ignore, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::position("ray.from", self.from)?;
        check::position("ray.to", self.to)
    }

    /// Whether it passes through whatever has this user data.
    #[inline]
    pub const fn ignores(&self, user_data: u64) -> bool {
        user_data != 0 && (self.ignore[0] == user_data || self.ignore[1] == user_data)
    }
}

/// Whether a ray is blocked: 0 for no, and otherwise any number that helps its physics find the blocker again.
///
/// The number names no triangle, piece or obstacle. To learn what was hit, ask for a [`RayHit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Blocker(pub u32);

impl Blocker {
    /// The ray is clear.
    pub const NONE: Self = Self(0);
    /// The ray is blocked, with no hint for next time.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// Whether the ray is blocked.
    #[inline]
    pub const fn is_blocked(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Blocker {
    #[inline]
    fn from(blocked: bool) -> Self {
        if blocked { Self::UNKNOWN } else { Self::NONE }
    }
}

/// What a ray hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// A triangle of the level, and its piece. [`Level::triangle`](crate::Level::triangle) has its corners.
    Level(TriangleId),
    /// A moving obstacle.
    Obstacle(ObstacleId),
    /// Something in the host's physics, by a number of the host's choice.
    Host(u64),
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Level(triangle) => triangle.fmt(f),
            Self::Obstacle(obstacle) => obstacle.fmt(f),
            Self::Host(number) => write!(f, "surface {number} of the host's physics"),
        }
    }
}

/// The first thing along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Metres from the ray's start.
    pub distance: f32,
    /// Where it was hit.
    pub position: Vec3,
    /// The surface's unit normal, on the side of the ray's start.
    pub normal: Vec3,
    /// What was hit.
    pub surface: Surface,
}

impl fmt::Display for RayHit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Vec3 { x, y, z } = self.position;
        write!(f, "{}, after {:.2} m, at ({x:.2}, {y:.2}, {z:.2})", self.surface, self.distance)
    }
}

impl RayHit {
    /// A hit `fraction` of the way along `ray`. The normal may have any length, and face either way.
    #[inline]
    pub fn new(ray: &Ray, fraction: f32, normal: Vec3, surface: Surface) -> Self {
        standard_floats(|| Self::along(ray, fraction, normal, surface))
    }

    #[inline]
    pub(crate) fn along(ray: &Ray, fraction: f32, normal: Vec3, surface: Surface) -> Self {
        let step = ray.to - ray.from;
        let normal = normal.try_normalize().unwrap_or_else(|| step.normalize_or_zero());
        let normal = if normal.dot(step) > 0.0 { -normal } else { normal };
        Self { distance: fraction * step.length(), position: ray.from + step * fraction, normal, surface }
    }
}

/// Answers rays in batches. Jobs call it from several threads at once, a few hundred rays at a time.
///
/// Each result belongs to the ray at the same index; where the slices' lengths differ, the excess is left alone.
///
/// ```
/// use throng::{Blocker, Ray, RayHit, RayPhysics, Surface, glam::Vec3};
///
/// /// A wall in the plane x = 0.
/// struct Wall;
///
/// impl RayPhysics for Wall {
///     fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
///         for (ray, hit) in rays.iter().zip(hits) {
///             let fraction = ray.from.x / (ray.from.x - ray.to.x);
///             let crosses = ray.level_layers != 0 && fraction > 0.0 && fraction < 1.0;
///             *hit = crosses.then(|| RayHit::new(ray, fraction, Vec3::X, Surface::Host(0)));
///         }
///     }
/// }
///
/// let mut blockers = [Blocker::NONE; 2];
/// Wall.any_hits(&[Ray::new(Vec3::X, -Vec3::X), Ray::new(Vec3::X, Vec3::ONE)], &mut blockers);
/// assert_eq!(blockers.map(Blocker::is_blocked), [true, false]);
/// ```
pub trait RayPhysics: Send + Sync {
    /// Finds the first thing along each ray.
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]);

    /// Finds whether anything blocks each ray. The default asks for closest hits, which is slower.
    ///
    /// On entry each blocker is a hint: an earlier answer for a similar ray, or [`Blocker::NONE`]. It may be stale.
    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        let mut hits = [None; 32];
        let len = rays.len().min(blockers.len());
        for (rays, blockers) in rays[..len].chunks(hits.len()).zip(blockers[..len].chunks_mut(hits.len())) {
            self.closest_hits(rays, &mut hits[..rays.len()]);
            for (blocker, hit) in blockers.iter_mut().zip(&hits) {
                *blocker = hit.is_some().into();
            }
        }
    }
}
