//! Adding, removing and finding agents.

use super::World;
use super::agent_def::AgentDef;
use crate::agents::AgentColumns;
use crate::base::{AgentId, Error, Faction, check, standard_floats};
use crate::frame::Stages;

impl World {
    /// Adds an agent, in constant time.
    pub fn spawn(&mut self, def: &AgentDef) -> Result<AgentId, Error> {
        standard_floats(|| {
            check::position("position", def.position)?;
            let facing = check::direction("facing", def.facing)?;
            def.faction.check("faction")?;
            check::range("visibility", def.visibility, 0.0..=1.0, "from 0 to 1")?;
            let Stages { agents, movement, sight, .. } = &self.stages;
            agents.check_room(&self.store)?;
            def.body.iter().try_for_each(|body| movement.check_new_body(&self.store, body))?;
            def.sight.iter().try_for_each(|def| sight.check_sight(&self.store, None, def))?;
            def.target.iter().try_for_each(|def| sight.check_target(&self.store, None, def))?;
            if def.sight.is_some() || def.target.is_some() {
                self.make_room(sight.room_for_definitions(&self.store, self.def.capacity))?;
            }

            // Nothing below can be refused.
            let Self { stages, store, kernels, .. } = self;
            let (agent, row) = stages.agents.insert(store)?;
            stages.agents.write_position(store, row, def.position);
            store.get_mut(stages.agents.facing)[row] = facing;
            store.get_mut(stages.agents.faction)[row] = def.faction;
            store.get_mut(stages.agents.user_data)[row] = def.user_data;
            stages.each().for_each(|stage| stage.spawned(store, kernels, row));
            def.body.iter().try_for_each(|body| stages.movement.attach_body(store, row, body))?;
            stages.queries.refile(store, row);
            let stature = super::sight::stature(def.body.as_ref());
            def.sight.iter().try_for_each(|sight| stages.sight.write_sight(store, row, sight, stature))?;
            def.target
                .iter()
                .try_for_each(|target| stages.sight.write_target(store, row, target, stature))?;
            def.target.iter().try_for_each(|_| stages.sight.set_visibility(store, agent, def.visibility))?;
            Ok(agent)
        })
    }

    /// Removes an agent with all its parts, in constant time. Only a stale id is refused.
    pub fn despawn(&mut self, agent: AgentId) -> Result<(), Error> {
        standard_floats(|| {
            let row = self.row(agent)?;
            self.make_room_for_departure(row);
            self.remove_agent(row);
            Ok(())
        })
    }

    /// If the allocator has no room, the next frame reports an overflow in place of some events.
    pub(super) fn make_room_for_departure(&mut self, row: usize) {
        let _ = self.make_room(self.stages.sight.room_for_departure(&self.store, self.def.capacity, row));
    }

    pub(super) fn remove_agent(&mut self, row: usize) {
        self.stages.each().for_each(|stage| stage.despawning(&mut self.store, row));
        self.stages.agents.remove(&mut self.store, row);
    }

    /// Whether the agent has been spawned and not despawned.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.row(agent).is_ok()
    }

    /// How many agents there are.
    pub fn agent_count(&self) -> usize {
        self.store.rows(self.stages.agents.table())
    }

    /// Every agent, in row order. The order holds until the next step, despawn, sort or restore.
    pub fn agent_ids(&self) -> &[AgentId] {
        self.stages.agents.ids(&self.store)
    }

    /// The agent's place in [`agent_ids`](Self::agent_ids) and in every column.
    #[inline]
    pub fn row(&self, agent: AgentId) -> Result<usize, Error> {
        self.stages.agents.row(&self.store, agent)
    }

    /// The ids of the agents table's columns.
    pub fn agent_columns(&self) -> AgentColumns {
        self.stages.agents.columns()
    }

    /// Puts all rows in spatial order at once. Frames do it a little at a time, and the first frame
    /// does it whole; call this on a loading screen to spare them. Like any call, it changes the hash.
    pub fn sort_rows(&mut self) {
        standard_floats(|| {
            self.stages.order.sort_at_once(&mut self.store);
            self.stages.each().for_each(|stage| stage.rows_sorted(&mut self.store));
        })
    }

    /// The agent's side.
    pub fn faction(&self, agent: AgentId) -> Result<Faction, Error> {
        Ok(self.store.get(self.stages.agents.faction)[self.row(agent)?])
    }

    /// Moves the agent to another side.
    pub fn set_faction(&mut self, agent: AgentId, faction: Faction) -> Result<(), Error> {
        let row = self.row(agent)?;
        faction.check("faction").map_err(|error| error.for_agent(agent))?;
        let from = core::mem::replace(&mut self.store.get_mut(self.stages.agents.faction)[row], faction);
        if from != faction {
            self.stages.each().for_each(|stage| stage.faction_changed(&mut self.store, row));
        }
        Ok(())
    }

    /// The host's 64 bits.
    #[inline]
    pub fn user_data(&self, agent: AgentId) -> Result<u64, Error> {
        Ok(self.store.get(self.stages.agents.user_data)[self.row(agent)?])
    }

    /// Sets the host's 64 bits. They are state, so a pointer here makes hashes differ between machines.
    pub fn set_user_data(&mut self, agent: AgentId, user_data: u64) -> Result<(), Error> {
        let row = self.row(agent)?;
        self.store.get_mut(self.stages.agents.user_data)[row] = user_data;
        Ok(())
    }
}
