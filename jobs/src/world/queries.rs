//! Questions about where agents are.

use throng_runtime::Graph;

use super::World;
use crate::base::{Error, standard_floats};
use crate::frame::{JobDef, QueryAccess};
use crate::queries::Queries;

impl World {
    /// Lets [`queries`](Self::queries) be made from now on. It adds two jobs to the end of the frame, and takes
    /// about 100 bytes for each agent of the capacity. It changes no state, so hashes and snapshots are those of a world
    /// without. A second call does nothing.
    pub fn enable_queries(&mut self) -> Result<(), Error> {
        standard_floats(|| {
            if self.stages.queries.is_enabled {
                return Ok(());
            }
            let mut defs = self.graph.defs();
            let before = self.stages.jobs().len();
            self.stages.queries.is_enabled = true;
            // Those of the host's jobs that move agents could not name these.
            let last = |job: JobDef| self.jobs().iter().fold(job, |job, earlier| job.after(&earlier.name));
            defs.extend(self.stages.jobs().into_iter().skip(before).map(last));
            let graph = Graph::compile(defs, &self.store).map_err(Error::from);
            let grown = graph.and_then(|graph| self.redeclare(self.def.clone()).map(|()| graph));
            self.graph = grown.inspect_err(|_| self.stages.queries.is_enabled = false)?;
            self.stages.queries.rebuild(&mut self.store);
            Ok(())
        })
    }

    /// Finds agents as they are now, whatever has been done since the last step. It needs
    /// [`enable_queries`](Self::enable_queries).
    #[inline]
    pub fn queries(&self) -> Result<Queries<'_>, Error> {
        if !self.stages.queries.is_enabled {
            return Err(Error::QueriesDisabled);
        }
        if self.poisoned {
            return Err(Error::Poisoned);
        }
        Ok(self.stages.queries.queries(
            &self.store,
            self.stamp,
            self.scene(),
            self.def.movement.personal_space,
        ))
    }

    /// What a job of the host's needs to make queries. It needs [`enable_queries`](Self::enable_queries).
    pub fn query_access(&self) -> Result<QueryAccess, Error> {
        let access = QueryAccess { stage: self.stages.queries, obstacles: self.stages.obstacles };
        access.stage.is_enabled.then_some(access).ok_or(Error::QueriesDisabled)
    }
}
