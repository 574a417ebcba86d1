//! The host's calls that tell bodies where to go.

use glam::Vec3;

use super::body::{Flags, Order, ShortFloat, Walker, length, level};
use super::def::{MAX_STEP, check_speed};
use super::paths::Link;
use crate::error::write_each;
use crate::{AgentId, Error, World, check};

impl World {
    /// Sends the agent through `waypoints` at its speed, in place of any other order. With none it stops.
    ///
    /// Only x and z are followed; the ground decides the height. The waypoints are copied into a pool of
    /// [`Capacity::waypoints`](crate::Capacity::waypoints), and stay there until the agent's next order.
    pub fn set_path(&mut self, agent: AgentId, waypoints: &[Vec3]) -> Result<(), Error> {
        if waypoints.is_empty() {
            return self.stop(agent);
        }
        let (movement, row) = (self.buffers.movement, self.ordered_row(agent, false)?);
        let (stored, mut pool) =
            (self.store.get(movement.waypoints), self.store.get(movement.shared)[0].pool);
        let free = stored.len() - pool.in_use as usize;
        if waypoints.len() > free && waypoints.len() > free + self.walker(row).path.walk(stored).count() {
            return Err(Error::Full { setting: "capacity.waypoints", capacity: stored.len() as u32 });
        }
        let checked = waypoints.iter().try_for_each(|&point| check::position("waypoint", point));
        checked.map_err(|error| error.for_agent(agent))?;

        self.release_path(row);
        pool = self.store.get(movement.shared)[0].pool;
        let stored = self.store.get_mut(movement.waypoints);
        let path = pool.store(stored, waypoints);
        let first = stored[path.index().unwrap_or(0)];
        self.store.get_mut(movement.shared)[0].pool = pool;
        let feet = level(self.position(agent)?);
        self.give_order(row, Order::PATH, |walker| {
            walker.path = path;
            walker.aim_at(&first, feet);
        });
        Ok(())
    }

    /// Makes the agent walk at `velocity` until told otherwise: up to 100 m/s. Its y is ignored.
    pub fn set_desired_velocity(&mut self, agent: AgentId, velocity: Vec3) -> Result<(), Error> {
        let row = self.ordered_row(agent, false)?;
        check::velocity("desired velocity", velocity)
            .and_then(|()| check_speed("desired velocity", length(level(velocity))))
            .map_err(|error| error.for_agent(agent))?;
        self.release_path(row);
        let order = if length(level(velocity)) > 0.0 { Order::VELOCITY } else { Order::STAND };
        self.give_order(row, order, |walker| walker.target = velocity);
        Ok(())
    }

    /// [`set_desired_velocity`](Self::set_desired_velocity) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_desired_velocities(&mut self, agents: &[AgentId], velocities: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("velocities", velocities), |agent, velocity| {
            self.set_desired_velocity(agent, velocity)
        })
    }

    /// Drops the agent's path, desired velocity or proposal.
    pub fn stop(&mut self, agent: AgentId) -> Result<(), Error> {
        let row = self.body_row(agent)?;
        self.release_path(row);
        self.give_order(row, Order::STAND, |_| {});
        Ok(())
    }

    /// Changes the speed at which the agent walks paths: 0 to 100 m/s.
    pub fn set_speed(&mut self, agent: AgentId, speed: f32) -> Result<(), Error> {
        let row = self.body_row(agent)?;
        check_speed("speed", speed).map_err(|error| error.for_agent(agent))?;
        self.store.get_mut(self.buffers.movement.walkers)[row].speed = speed;
        self.renew_patience(row);
        Ok(())
    }

    /// Asks to move a [host-moved](crate::BodyDef::host_moved) body in a straight line in the next frame, by up to
    /// 16 m across. It is tested against other bodies alone, and either goes there or is
    /// [sent back](crate::MovementEventKind::SentBack). This is hard collision for a host that steers by itself.
    pub fn propose_position(&mut self, agent: AgentId, position: Vec3) -> Result<(), Error> {
        let (row, across) = (self.ordered_row(agent, true)?, length(level(position - self.position(agent)?)));
        check::position("proposed position", position)
            .and_then(|()| check::range("proposed step", across, 0.0..=MAX_STEP, "16 m at most"))
            .map_err(|error| error.for_agent(agent))?;
        self.give_order(row, Order::PROPOSAL, |walker| walker.target = position);
        Ok(())
    }

    /// [`propose_position`](Self::propose_position) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn propose_positions(&mut self, agents: &[AgentId], positions: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("positions", positions), |agent, position| self.propose_position(agent, position))
    }

    fn walker(&self, row: usize) -> &Walker {
        &self.store.get(self.buffers.movement.walkers)[row]
    }

    /// The agent's body, if it is of the kind that can take the order.
    fn ordered_row(&self, agent: AgentId, host_moved: bool) -> Result<usize, Error> {
        let row = self.body_row(agent)?;
        let part = if host_moved { "host-moved body" } else { "body that walks: its body is host-moved" };
        let fits = self.walker(row).flags.has(Flags::HOST_MOVED) == host_moved;
        if fits { Ok(row) } else { Err(Error::MissingPart { agent, part }) }
    }

    fn give_order(&mut self, row: usize, order: Order, fill_in: impl FnOnce(&mut Walker)) {
        let movement = self.buffers.movement;
        let seconds = self.store.get(movement.clocks)[row].seconds;
        let walker = &mut self.store.get_mut(movement.walkers)[row];
        if walker.order == Order::STAND {
            // The time that it has saved up was spent standing.
            walker.owed = -seconds;
        }
        // A host that renews an order every frame still gets to hear that the body is stuck.
        if walker.order != order || walker.flags.has(Flags::STUCK) && order == Order::PATH {
            walker.begin(order);
        }
        fill_in(walker);
        self.renew_patience(row);
    }

    pub(super) fn renew_patience(&mut self, row: usize) {
        self.store.get_mut(self.buffers.movement.clocks)[row].patience =
            ShortFloat::new(self.walker(row).patience(&self.def.movement));
    }

    pub(super) fn release_path(&mut self, row: usize) {
        let movement = self.buffers.movement;
        let walker = &mut self.store.get_mut(movement.walkers)[row];
        let path = core::mem::replace(&mut walker.path, Link::NONE);
        walker.following = Link::NONE;
        let mut pool = self.store.get(movement.shared)[0].pool;
        pool.release(self.store.get_mut(movement.waypoints), path);
        self.store.get_mut(movement.shared)[0].pool = pool;
    }
}
