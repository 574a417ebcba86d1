//! Reading and writing where agents are, one at a time and in bulk.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, Error, check, standard_floats, write_each};

impl World {
    /// The agent's feet, as last simulated.
    #[inline]
    pub fn position(&self, agent: AgentId) -> Result<Vec3, Error> {
        Ok(self.stages.agents.position(&self.store, self.row(agent)?))
    }

    /// The unit vector along which the agent looks.
    #[inline]
    pub fn facing(&self, agent: AgentId) -> Result<Vec3, Error> {
        Ok(self.store.get(self.stages.agents.facing)[self.row(agent)?])
    }

    /// Metres a second: that of a body's last move, or what the host set.
    #[inline]
    pub fn velocity(&self, agent: AgentId) -> Result<Vec3, Error> {
        Ok(self.store.get(self.stages.agents.velocity)[self.row(agent)?])
    }

    /// Every agent's feet, in the order of [`agent_ids`](Self::agent_ids).
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + '_ {
        self.stages.agents.positions(&self.store)
    }

    /// Puts the agent's feet somewhere, with no test on the way: a teleport, or a move that the host made.
    pub fn set_position(&mut self, agent: AgentId, position: Vec3) -> Result<(), Error> {
        standard_floats(|| self.write_position(agent, position))
    }

    fn write_position(&mut self, agent: AgentId, position: Vec3) -> Result<(), Error> {
        let row = self.row(agent)?;
        check::position("position", position).map_err(|error| error.for_agent(agent))?;
        let from = self.stages.agents.position(&self.store, row);
        self.stages.agents.write_position(&mut self.store, row, position);
        self.stages.each().for_each(|stage| stage.moved(&mut self.store, &self.kernels, row, from));
        Ok(())
    }

    /// Turns the agent to look along `facing`, which may have any length but zero.
    pub fn set_facing(&mut self, agent: AgentId, facing: Vec3) -> Result<(), Error> {
        standard_floats(|| self.write_facing(agent, facing))
    }

    fn write_facing(&mut self, agent: AgentId, facing: Vec3) -> Result<(), Error> {
        let row = self.row(agent)?;
        let facing = check::direction("facing", facing).map_err(|error| error.for_agent(agent))?;
        self.store.get_mut(self.stages.agents.facing)[row] = facing;
        Ok(())
    }

    /// Tells the world how fast an agent that the host moves is going. Memories and avoidance use
    /// it; it moves nothing. A body that walks is thrown at this velocity, as by [`add_impulse`](Self::add_impulse).
    pub fn set_velocity(&mut self, agent: AgentId, velocity: Vec3) -> Result<(), Error> {
        standard_floats(|| self.write_velocity(agent, velocity))
    }

    fn write_velocity(&mut self, agent: AgentId, velocity: Vec3) -> Result<(), Error> {
        let row = self.row(agent)?;
        check::velocity("velocity", velocity).map_err(|error| error.for_agent(agent))?;
        self.stages.movement.set_velocity(&mut self.store, agent, velocity)?;
        self.store.get_mut(self.stages.agents.velocity)[row] = velocity;
        Ok(())
    }

    /// [`set_position`](Self::set_position) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_positions(&mut self, agents: &[AgentId], positions: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("positions", positions), |agent, position| self.write_position(agent, position))
    }

    /// [`set_facing`](Self::set_facing) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_facings(&mut self, agents: &[AgentId], facings: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("facings", facings), |agent, facing| self.write_facing(agent, facing))
    }

    /// [`set_velocity`](Self::set_velocity) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_velocities(&mut self, agents: &[AgentId], velocities: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("velocities", velocities), |agent, velocity| self.write_velocity(agent, velocity))
    }

    /// Makes the point `origin` the new (0, 0, 0): it is subtracted from every position in the world.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<(), Error> {
        standard_floats(|| {
            check::position("origin", origin)?;
            self.stages.each().try_for_each(|stage| stage.check_shift(&self.store, origin))?;
            self.stages.each().for_each(|stage| stage.shift_origin(&mut self.store, origin));
            self.stages.obstacles.update_bounds(&mut self.store, &self.shapes);
            self.sync_level_offset();
            Ok(())
        })
    }
}
