//! The batch interface through which a host's physics answers capsule sweeps.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::mesh::Aabb;

/// An upright capsule moved along a straight line. With no motion it is an overlap test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct CapsuleSweep {
    /// The lowest point of the capsule at the start.
    pub feet: Vec3,
    /// The whole move, in metres.
    pub motion: Vec3,
    /// In metres.
    pub radius: f32,
    /// From the feet to the top; at least twice the radius.
    pub height: f32,
    /// Only what shares one of these layers is hit.
    pub layers: u32,
    /// Leave out everything that would be reported as [`SweepHit::moving`].
    pub fixed_only: bool,
    /// The user data of the agent that sweeps. Its own collider must not be hit.
    pub user_data: u64,
}

impl CapsuleSweep {
    /// A sweep against everything on every layer.
    pub fn new(feet: Vec3, motion: Vec3, radius: f32, height: f32) -> Self {
        Self { feet, motion, radius, height, layers: u32::MAX, fixed_only: false, user_data: 0 }
    }

    /// The centre of the capsule at the start.
    pub fn center(&self) -> Vec3 {
        self.feet + Vec3::Y * (0.5 * self.height)
    }

    /// Half the distance between the centres of the two end spheres.
    pub fn half_segment(&self) -> f32 {
        (0.5 * self.height - self.radius).max(0.0)
    }

    /// The box around the whole sweep.
    pub fn bounds(&self) -> Aabb {
        let end = self.feet + self.motion;
        let below = Vec3::new(self.radius, 0.0, self.radius);
        Aabb { min: self.feet.min(end) - below, max: self.feet.max(end) + below.with_y(self.height) }
    }
}

/// The first thing that a sweep touches, or the deepest that it overlaps at its start.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SweepHit {
    /// The unit vector from the point of contact towards the capsule's axis.
    pub normal: Vec3,
    /// The share of the motion made before the contact, 0 to 1. Anything above 1 is a miss.
    pub fraction: f32,
    /// The point of contact, in world space.
    pub point: Vec3,
    /// For a sweep that starts overlapping, how far to move along `normal` to get out. Otherwise 0.
    pub depth: f32,
    /// Not 0 if the thing hit can move, like a door. It pushes characters, but never into a fixed thing.
    pub moving: u32,
}

impl SweepHit {
    /// Nothing is in the way.
    pub const MISS: Self =
        Self { normal: Vec3::ZERO, fraction: f32::INFINITY, point: Vec3::ZERO, depth: 0.0, moving: 0 };

    /// Whether the sweep touched or overlapped anything.
    pub fn is_hit(&self) -> bool {
        self.fraction <= 1.0
    }

    /// The deeper of two overlaps or the earlier of two contacts; `self` on a tie.
    pub fn or_earlier(self, other: Self) -> Self {
        let earlier = other.depth == self.depth && other.fraction < self.fraction;
        if other.depth > self.depth || earlier { other } else { self }
    }
}

/// Answers capsule sweeps in batches, in place of the built-in level and obstacles.
///
/// Jobs call it from any thread, several at once. A run repeats exactly if the answers do.
///
/// ```
/// use throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
/// use throng::Vec3;
///
/// /// An endless floor at y = 0.
/// struct Floor;
///
/// impl SweepPhysics for Floor {
///     fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
///         for (sweep, hit) in sweeps.iter().zip(hits) {
///             let (above, drop) = (sweep.feet.y, -sweep.motion.y);
///             if above < 0.0 || above < drop {
///                 hit.depth = (-above).max(0.0);
///                 hit.fraction = if above < 0.0 { 0.0 } else { above / drop };
///                 hit.normal = Vec3::Y;
///                 hit.point = (sweep.feet + sweep.motion * hit.fraction).with_y(0.0);
///             }
///         }
///     }
/// }
///
/// let mut hits = [SweepHit::MISS];
/// Floor.sweep_capsules(&[CapsuleSweep::new(Vec3::Y, Vec3::Y * -4.0, 0.3, 1.8)], &mut hits);
/// assert_eq!(hits[0].fraction, 0.25);
/// ```
pub trait SweepPhysics: Send + Sync {
    /// Writes the answer to `sweeps[i]` into `hits[i]`, which holds [`SweepHit::MISS`] on entry.
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]);
}
