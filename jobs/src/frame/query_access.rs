//! Queries from a job of the host's.

use core::fmt;

use throng_runtime::JobContext;

use super::environment::{Frame, JobDef};
use crate::obstacles::Obstacles;
use crate::queries::{Queries, QueryStage};

/// Lets a job of the host's find agents where this frame has left them. From
/// [`World::query_access`](crate::World::query_access); docs/queries.md has an example.
#[derive(Clone, Copy)]
pub struct QueryAccess {
    pub(crate) stage: QueryStage,
    pub(crate) obstacles: Obstacles,
}

impl QueryAccess {
    /// Adds the reads and the order that the job needs. It comes after `movement.commit`.
    pub fn declare(&self, job: JobDef) -> JobDef {
        self.stage.read_by(self.obstacles.read_by(job)).after("queries.stops")
    }

    /// The queries, inside a job that was [declared](Self::declare) so.
    pub fn queries<'a>(&self, job: &'a JobContext<'_>, frame: &Frame<'a>) -> Queries<'a> {
        let scene = frame.stage.scene(job, self.obstacles);
        self.stage.queries(job, frame.stamp, scene, frame.def.movement.personal_space)
    }
}

impl fmt::Debug for QueryAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("QueryAccess").finish_non_exhaustive()
    }
}
