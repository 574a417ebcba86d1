//! What a save holds of every agent.

use alloc::vec::Vec;

use glam::Vec3;
use throng_runtime::Store;

use super::part::NO_ROW;
use super::state::Agents;
use crate::base::{AgentId, Capacity, Columns, DAMAGED, Error, Faction, Loading, record};

record! {
    pub struct SavedAgent in "agents" {
        id: AgentId,
        position: Vec3,
        facing: Vec3,
        velocity: Vec3,
        faction: Faction,
        user_data: u64,
    }

    /// The ids that the next spawns will get, so that no stale id comes alive.
    pub struct NextAgent in "agents.next" {
        id: AgentId,
    }
}

impl Agents {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        columns.extend(self.ids(store).iter().enumerate().map(|(row, &id)| SavedAgent {
            id,
            position: self.position(store, row),
            facing: store.get(self.facing)[row],
            velocity: store.get(self.velocity)[row],
            faction: store.get(self.faction)[row],
            user_data: store.get(self.user_data)[row],
        }));
        columns.extend(self.keys.next_handles(store).map(|handle| NextAgent { id: AgentId(handle) }));
    }

    pub(super) fn room_for_rows(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        capacity.agents = columns.count::<SavedAgent>() + columns.count::<NextAgent>();
        Ok(())
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let agents: Vec<SavedAgent> = loading.columns.rows()?;
        let live: Vec<_> = agents.iter().map(|agent| agent.id.0).collect();
        let next: Vec<_> = loading.columns.rows::<NextAgent>()?.iter().map(|agent| agent.id.0).collect();
        self.keys.fill(store, &live, &next).ok_or(DAMAGED)?;
        self.parts().iter().for_each(|part| store.get_mut(part.row_of_agent).fill(NO_ROW));
        for (row, agent) in agents.iter().enumerate() {
            agent.faction.check("faction")?;
            self.write_position(store, row, agent.position);
            store.get_mut(self.facing)[row] = agent.facing;
            store.get_mut(self.velocity)[row] = agent.velocity;
            store.get_mut(self.faction)[row] = agent.faction;
            store.get_mut(self.user_data)[row] = agent.user_data;
        }
        Ok(())
    }
}
