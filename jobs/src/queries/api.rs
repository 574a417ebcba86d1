//! What queries read, between frames or in a job.

use core::fmt;

use throng_runtime::{Environment, JobDef, Slot, Source};

use super::QueryStage;
use super::index::Index;
use super::stops::Stop;
use crate::base::AgentId;
use crate::obstacles::Scene;

/// Answers questions about where agents are. Between frames it comes from [`World::queries`](crate::World::queries),
/// and in a job from [`QueryAccess`](crate::QueryAccess). Any number of threads may use it at once.
///
/// ```
/// use throng::{AgentDef, BodyDef, Neighbour, Search, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// world.enable_queries()?;
/// let agent = world.spawn(&AgentDef::at(Vec3::X * 2.0).body(BodyDef::default().size(0.5, 2.0)))?;
///
/// let mut room = [Neighbour::default(); 8];
/// let found = world.queries()?.within(&Search::sphere(Vec3::ZERO, 3.0), &mut room)?;
/// assert_eq!((found[0].agent, found[0].distance), (agent, 1.5));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Queries<'a> {
    pub(super) index: Index<'a>,
    pub(super) ids: &'a [AgentId],
    pub(super) slots: &'a [Slot],
    pub(super) stops: &'a [Stop],
    /// Metres.
    pub(super) personal_space: f32,
    pub(super) scene: Scene<'a>,
}

impl fmt::Debug for Queries<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Queries").field("agents", &self.ids.len()).finish_non_exhaustive()
    }
}

impl QueryStage {
    /// Declares what [`queries`](Self::queries) reads, the scene aside.
    pub fn read_by<E: Environment>(&self, job: JobDef<E>) -> JobDef<E> {
        self.stops
            .read_by(job)
            .reads(self.index)
            .reads(self.agents.keys.handles)
            .reads(self.agents.keys.slots)
    }

    /// `stamp` is that of the last frame, or of the one that is running.
    #[inline]
    pub fn queries<'a>(
        &self,
        source: &'a impl Source,
        stamp: u64,
        scene: Scene<'a>,
        personal_space: f32,
    ) -> Queries<'a> {
        Queries {
            index: Index::open(source.slice(self.index)),
            ids: self.agents.ids(source),
            slots: source.slice(self.agents.keys.slots),
            stops: self.stops.of_frame(source, stamp),
            personal_space,
            scene,
        }
    }
}
