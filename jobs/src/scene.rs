//! All that blocks a ray: the level and the moving obstacles, or the host's physics in their place.

use alloc::vec::Vec;
use core::fmt;

use throng_kernels::KernelTable;
use throng_runtime::JobContext;

use crate::controller::SweepPhysics;
use crate::obstacles::{ObstacleBuffers, ObstacleView};
use crate::{Blocker, Error, Frame, JobDef, Level, Piece, PieceId, Ray, RayHit, RayPhysics, World, check};

/// The queries that the host answers itself, for [`World::step_with_physics`]. The rest go to the built-in level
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

/// A world's geometry as one [`RayPhysics`] and [`SweepPhysics`]. Between frames it comes from [`World::scene`], and in a job from
/// [`SceneAccess`].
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
}

impl<'a> Scene<'a> {
    /// A level alone, outside any world.
    pub fn new(level: &'a Level, kernels: &'a KernelTable) -> Self {
        Self { level, kernels, obstacles: ObstacleView::NONE, host: HostPhysics::default() }
    }

    /// The same scene, with the host's physics answering what it offers to.
    #[must_use]
    pub fn host(self, host: HostPhysics<'a>) -> Self {
        Self { host, ..self }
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
            return host.closest_hits(rays, hits);
        }
        self.level.rays(self.kernels).closest_hits(rays, hits);
        if !self.obstacles.is_empty() {
            rays.iter().zip(hits).for_each(|(ray, hit)| *hit = nearer(*hit, self.obstacles.first_hit(ray)));
        }
    }

    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        if let Some(host) = self.host.rays {
            return host.any_hits(rays, blockers);
        }
        self.level.rays(self.kernels).any_hits(rays, blockers);
        if !self.obstacles.is_empty() {
            self.obstacles.block(rays, blockers);
        }
    }
}

/// The level wins a tie.
fn nearer(level: Option<RayHit>, obstacle: Option<RayHit>) -> Option<RayHit> {
    obstacle.filter(|obstacle| level.is_none_or(|level| obstacle.distance < level.distance)).or(level)
}

/// Lets a job of the host's cast rays as the built-in jobs do. From [`World::scene_access`].
#[derive(Clone, Copy)]
pub struct SceneAccess(ObstacleBuffers);

impl SceneAccess {
    /// Adds the reads and the order that the job needs.
    pub fn declare(self, job: JobDef) -> JobDef {
        self.0.read_by(job)
    }

    /// The scene, inside a job that was [declared](Self::declare) so.
    pub fn scene<'a>(self, job: &'a JobContext<'_>, frame: &Frame<'a>) -> Scene<'a> {
        self.0.scene(job, frame)
    }
}

impl fmt::Debug for SceneAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SceneAccess").finish_non_exhaustive()
    }
}

impl World {
    /// The static geometry. A new world's is empty.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Replaces the static geometry, and its offset with it.
    pub fn set_level(&mut self, level: Level) {
        self.store.get_mut(self.buffers.obstacles.level_offset)[0] = level.offset();
        self.level = level;
    }

    /// Streams a piece into the level. See [`Level::add_piece`].
    pub fn add_piece(&mut self, piece: Piece) -> Result<PieceId, Error> {
        Ok(self.replace_pieces(&[], alloc::vec![piece])?[0])
    }

    /// Streams a piece out of the level.
    pub fn remove_piece(&mut self, piece: PieceId) -> Result<(), Error> {
        self.replace_pieces(&[piece], Vec::new()).map(drop)
    }

    /// Streams many pieces out and in at once. See [`Level::replace_pieces`].
    pub fn replace_pieces(&mut self, remove: &[PieceId], add: Vec<Piece>) -> Result<Vec<PieceId>, Error> {
        Ok(self.level.replace_pieces(remove, add)?)
    }

    /// Gives the level the offset that the store holds: after a shift, and after a restore.
    pub(crate) fn sync_level_offset(&mut self) {
        // Only a damaged snapshot holds an offset that is refused; the level then stays where it is.
        let _ = self.level.set_offset(self.store.get(self.buffers.obstacles.level_offset)[0]);
    }

    /// The level and the obstacles as they stand, for batches of rays between frames.
    pub fn scene(&self) -> Scene<'_> {
        let obstacles = self.obstacle_view();
        Scene { level: &self.level, kernels: &self.kernels, obstacles, host: HostPhysics::default() }
    }

    /// What a job of the host's needs to cast rays.
    pub fn scene_access(&self) -> SceneAccess {
        SceneAccess(self.buffers.obstacles)
    }

    /// Whether neither the level nor an obstacle blocks one ray, at once.
    pub fn line_of_sight(&self, ray: &Ray) -> Result<bool, Error> {
        check_ray(ray)?;
        let mut blocker = [Blocker::NONE];
        self.scene().any_hits(core::slice::from_ref(ray), &mut blocker);
        Ok(!blocker[0].is_blocked())
    }

    /// The first triangle or obstacle along one ray, at once.
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<RayHit>, Error> {
        check_ray(ray)?;
        Ok(nearer(self.level.cast_ray(ray), self.obstacle_view().first_hit(ray)))
    }
}

fn check_ray(ray: &Ray) -> Result<(), Error> {
    check::position("ray.from", ray.from)?;
    check::position("ray.to", ray.to)
}
