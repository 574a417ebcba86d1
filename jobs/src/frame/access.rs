//! What a job of the host's can borrow from the stages.

use core::fmt;

use throng_runtime::JobContext;

use super::environment::{Frame, JobDef};
use crate::base::{AgentId, Error, StandardItems, standard_floats};
use crate::obstacles::{Obstacles, Scene};
use crate::sight::{Memory, Results, Sight, SightEvent, Sighting};

/// Lets a job of the host's cast rays as the built-in jobs do. From [`World::scene_access`](crate::World::scene_access).
#[derive(Clone, Copy)]
pub struct SceneAccess(pub(crate) Obstacles);

impl SceneAccess {
    /// Adds the reads and the order that the job needs.
    pub fn declare(self, job: JobDef) -> JobDef {
        self.0.read_by(job).after("obstacles.refit")
    }

    /// The scene, inside a job that was [declared](Self::declare) so.
    pub fn scene<'a>(self, job: &'a JobContext<'_>, frame: &Frame<'a>) -> Scene<'a> {
        frame.stage.scene(job, self.0)
    }
}

impl fmt::Debug for SceneAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SceneAccess").finish_non_exhaustive()
    }
}

/// Lets a job of the host's read what sight has found in this frame. From
/// [`World::sight_access`](crate::World::sight_access); docs/extending.md has an example.
#[derive(Clone, Copy)]
pub struct SightAccess(pub(crate) Sight);

impl SightAccess {
    /// Adds the reads and the order that the job needs.
    pub fn declare(&self, job: JobDef) -> JobDef {
        self.0.results_read_by(job).after("sight.finish")
    }

    /// The results, inside a job that was [declared](Self::declare) so.
    pub fn results<'a>(&'a self, job: &'a JobContext<'a>, frame: &Frame<'_>) -> SightResults<'a> {
        let time = frame.time + f64::from(frame.dt);
        SightResults(Results { sight: &self.0, source: job, stamp: frame.stamp, frame: frame.number, time })
    }
}

impl fmt::Debug for SightAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SightAccess").finish_non_exhaustive()
    }
}

/// Gives a job what the world's calls of the same names will give once the frame is over.
pub struct SightResults<'a>(Results<'a, JobContext<'a>>);

impl<'a> SightResults<'a> {
    /// See [`World::sight_events`](crate::World::sight_events).
    pub fn events(&self) -> impl Iterator<Item = SightEvent> + use<'a> {
        self.0.events()
    }

    /// See [`World::sighting`](crate::World::sighting).
    pub fn sighting(&self, observer: AgentId, target: AgentId) -> Result<Sighting, Error> {
        standard_floats(|| Ok(self.0.of(observer)?.sighting(target)))
    }

    /// See [`World::sightings`](crate::World::sightings).
    pub fn sightings(&self, observer: AgentId) -> Result<impl Iterator<Item = Sighting> + use<'a>, Error> {
        standard_floats(|| Ok(self.0.of(observer)?.sightings())).map(StandardItems::new)
    }

    /// See [`World::memories`](crate::World::memories).
    pub fn memories(&self, observer: AgentId) -> Result<impl Iterator<Item = Memory> + use<'a>, Error> {
        standard_floats(|| Ok(self.0.of(observer)?.memories())).map(StandardItems::new)
    }
}

impl fmt::Debug for SightResults<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SightResults").finish_non_exhaustive()
    }
}
