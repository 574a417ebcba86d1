//! The invariants of the blackboard.

use throng_runtime::Store;

use super::Blackboard;
use crate::base::Error;

impl Blackboard {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        self.state.threats.validate(store)?;
        self.state.cover.validate(store, &self.agents)
    }
}
