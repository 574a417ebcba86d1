//! Adding, removing and finding agents.

use super::NO_ROW;
use crate::stages::STAGES;
use crate::{AgentDef, AgentId, Error, Faction, World, check};

impl World {
    /// Adds an agent, in constant time.
    pub fn spawn(&mut self, def: &AgentDef) -> Result<AgentId, Error> {
        check::position("position", def.position)?;
        let facing = check::direction("facing", def.facing)?;
        def.faction.check("faction")?;
        let agents = self.buffers.agents;
        if self.store.check_room(agents.table()).is_err() {
            return Err(Error::Full { setting: "capacity.agents", capacity: self.def.capacity.agents });
        }
        STAGES.iter().try_for_each(|stage| stage.check_spawn(self, def))?;
        STAGES.iter().try_for_each(|stage| stage.make_room_to_spawn(self, def))?;

        let store = &mut self.store;
        let (handle, row) = agents.keys.insert(store)?;
        agents.write_position(store, row, def.position);
        store.get_mut(agents.facing)[row] = facing;
        store.get_mut(agents.faction)[row] = def.faction;
        store.get_mut(agents.user_data)[row] = def.user_data;
        for part in agents.parts() {
            store.get_mut(part.row_of_agent)[row] = NO_ROW;
        }
        STAGES.iter().for_each(|stage| stage.spawned(self, row, def));
        Ok(AgentId(handle))
    }

    /// Removes an agent with all its parts, in constant time.
    pub fn despawn(&mut self, agent: AgentId) -> Result<(), Error> {
        let row = self.row(agent)?;
        STAGES.iter().try_for_each(|stage| stage.make_room_to_despawn(self, row))?;
        STAGES.iter().for_each(|stage| stage.despawning(self, row));
        let agents = self.buffers.agents;
        let store = &mut self.store;
        agents.parts().iter().for_each(|part| part.detach(store, row));
        agents.keys.remove(store, agent.0);
        if row < store.rows(agents.table()) {
            agents.parts().iter().for_each(|part| part.follow_agent(store, row));
        }
        Ok(())
    }

    /// Whether the agent has been spawned and not despawned.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.row(agent).is_ok()
    }

    /// How many agents there are.
    pub fn agent_count(&self) -> usize {
        self.store.rows(self.buffers.agents.table())
    }

    /// Every agent, in row order. The order holds until the next step, despawn, sort or restore.
    pub fn agent_ids(&self) -> &[AgentId] {
        AgentId::from_handles(self.store.get(self.buffers.agents.keys.handles))
    }

    /// The agent's place in [`agent_ids`](Self::agent_ids) and in every column.
    #[inline]
    pub fn row(&self, agent: AgentId) -> Result<usize, Error> {
        self.buffers.agents.keys.row(&self.store, agent.0).ok_or(Error::StaleAgent(agent))
    }

    /// The agent's side.
    pub fn faction(&self, agent: AgentId) -> Result<Faction, Error> {
        Ok(self.store.get(self.buffers.agents.faction)[self.row(agent)?])
    }

    /// Moves the agent to another side.
    pub fn set_faction(&mut self, agent: AgentId, faction: Faction) -> Result<(), Error> {
        let row = self.row(agent)?;
        faction.check("faction").map_err(|error| error.for_agent(agent))?;
        let from = core::mem::replace(&mut self.store.get_mut(self.buffers.agents.faction)[row], faction);
        if from != faction {
            STAGES.iter().for_each(|stage| stage.faction_changed(self, row, from));
        }
        Ok(())
    }

    /// The host's 64 bits.
    #[inline]
    pub fn user_data(&self, agent: AgentId) -> Result<u64, Error> {
        Ok(self.store.get(self.buffers.agents.user_data)[self.row(agent)?])
    }

    /// Sets the host's 64 bits. They are state, so a pointer here makes hashes differ between machines.
    pub fn set_user_data(&mut self, agent: AgentId, user_data: u64) -> Result<(), Error> {
        let row = self.row(agent)?;
        self.store.get_mut(self.buffers.agents.user_data)[row] = user_data;
        Ok(())
    }
}
