//! What a job of the host's can borrow from the stages.

use core::fmt;

use throng_runtime::JobContext;

use super::environment::{Frame, JobDef};
use crate::obstacles::{Obstacles, Scene};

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
