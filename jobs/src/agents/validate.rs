//! The invariants of the agents table.

use glam::Vec3;
use throng_runtime::Store;

use super::part::NO_ROW;
use super::state::Agents;
use crate::base::{Error, check, ensure};

impl Agents {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        ensure(self.keys.is_consistent(store), "each agent's id leads to its row")?;
        for part in self.parts() {
            let agent_rows = store.get(part.agent_row);
            let rows = store.get(part.row_of_agent);
            let linked = (0..).zip(agent_rows).all(|(row, &agent)| rows.get(agent as usize) == Some(&row));
            let owners = rows.iter().filter(|&&row| row != NO_ROW).count();
            ensure(linked && owners == agent_rows.len(), "a part and its agent point at each other")?;
        }
        let in_range = |feet: Vec3| check::position("position", feet).is_ok();
        ensure(self.positions(store).all(in_range), "every position is in range")?;
        ensure(
            store.get(self.facing).iter().all(|facing| facing.is_normalized()),
            "every facing is a unit vector",
        )?;
        ensure(
            store.get(self.velocity).iter().all(|velocity| velocity.is_finite()),
            "every velocity is finite",
        )
    }
}
