//! All that blocks a ray: the level and the moving obstacles, or the host's physics in their place.

use core::fmt;

use throng_kernels::KernelTable;
use throng_runtime::FloatMode;

use crate::base::standard_floats;
use crate::level::SweepPhysics;
use crate::level::{Blocker, Level, Ray, RayHit, RayPhysics};
use crate::obstacles::ObstacleView;

/// The queries that the host answers itself, for [`World::step_with_physics`](crate::World::step_with_physics). The rest go to the built-in level
/// and obstacles.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct HostPhysics<'a> {
    /// Answers every ray of the frame.
    pub rays: Option<&'a dyn RayPhysics>,
    /// Answers every capsule sweep of the frame.
    pub sweeps: Option<&'a dyn SweepPhysics>,
}

impl<'a> HostPhysics<'a> {
    /// Sets [`rays`](Self::rays).
    #[must_use]
    pub fn rays(mut self, rays: &'a dyn RayPhysics) -> Self {
        self.rays = Some(rays);
        self
    }

    /// Sets [`sweeps`](Self::sweeps).
    #[must_use]
    pub fn sweeps(mut self, sweeps: &'a dyn SweepPhysics) -> Self {
        self.sweeps = Some(sweeps);
        self
    }
}

impl fmt::Debug for HostPhysics<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HostPhysics")
            .field("rays", &self.rays.is_some())
            .field("sweeps", &self.sweeps.is_some())
            .finish_non_exhaustive()
    }
}

/// A world's geometry as one [`RayPhysics`] and [`SweepPhysics`]. Between frames it comes from [`World::scene`](crate::World::scene), and in a job from
/// [`SceneAccess`](crate::SceneAccess).
///
/// ```
/// use throng::{Level, Mesh, Ray, RayPhysics, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// world.set_level(Level::new(&Mesh::cuboid(-Vec3::ONE, Vec3::ONE)?));
/// let mut hits = [None];
/// world.scene().closest_hits(&[Ray::new(Vec3::X * 5.0, Vec3::X * -3.0)], &mut hits);
/// assert_eq!(hits[0].map(|hit| hit.distance), Some(4.0));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) level: &'a Level,
    pub(crate) kernels: &'a KernelTable,
    pub(crate) obstacles: ObstacleView<'a>,
    pub(crate) host: HostPhysics<'a>,
    /// In which `host` is called.
    pub(crate) host_float_mode: FloatMode,
}

impl<'a> Scene<'a> {
    /// A level alone, outside any world.
    pub fn new(level: &'a Level, kernels: &'a KernelTable) -> Self {
        Self {
            level,
            kernels,
            obstacles: ObstacleView::NONE,
            host: HostPhysics::default(),
            host_float_mode: FloatMode::STANDARD,
        }
    }

    /// The same scene, with the host's physics answering what it offers to.
    #[must_use]
    pub fn host(self, host: HostPhysics<'a>) -> Self {
        Self { host, host_float_mode: FloatMode::current(), ..self }
    }
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("level", self.level)
            .field("host", &self.host)
            .finish_non_exhaustive()
    }
}

impl RayPhysics for Scene<'_> {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        if let Some(host) = self.host.rays {
            return self.host_float_mode.run(|| host.closest_hits(rays, hits));
        }
        self.level.rays(self.kernels).closest_hits(rays, hits);
        if !self.obstacles.is_empty() {
            let pairs = rays.iter().zip(hits);
            standard_floats(|| {
                pairs.for_each(|(ray, hit)| *hit = nearer(*hit, self.obstacles.first_hit(ray)))
            });
        }
    }

    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        if let Some(host) = self.host.rays {
            return self.host_float_mode.run(|| host.any_hits(rays, blockers));
        }
        self.level.rays(self.kernels).any_hits(rays, blockers);
        if !self.obstacles.is_empty() {
            standard_floats(|| self.obstacles.block(self.kernels, rays, blockers));
        }
    }
}

impl Scene<'_> {
    /// Whether anything but the level may block a ray.
    #[inline]
    pub(crate) fn may_move(&self) -> bool {
        self.host.rays.is_some() || !self.obstacles.is_empty()
    }

    /// The first triangle or obstacle along one ray.
    pub(crate) fn first_hit(&self, ray: &Ray) -> Option<RayHit> {
        nearer(self.level.cast_ray(ray), self.obstacles.first_hit(ray))
    }
}

/// The level wins a tie.
fn nearer(level: Option<RayHit>, obstacle: Option<RayHit>) -> Option<RayHit> {
    obstacle.filter(|obstacle| level.is_none_or(|level| obstacle.distance < level.distance)).or(level)
}
