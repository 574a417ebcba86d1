//! The host's calls that tell bodies where to go.

use glam::{Vec2, Vec3};
use throng_runtime::Store;

use super::Movement;
use super::body::{Flags, Order, ShortFloat, Walker, length, level};
use super::def::{MAX_STEP, check_speed};
use super::paths::Link;
use crate::base::{AgentId, Error, check};

impl Movement {
    pub fn set_path(&self, store: &mut Store, agent: AgentId, waypoints: &[Vec3]) -> Result<(), Error> {
        if waypoints.is_empty() {
            return self.stop(store, agent);
        }
        let (movement, row) = (self.state, self.ordered_row(store, agent, false)?);
        let (stored, pool) = (store.get(movement.waypoints), store.get(movement.shared)[0].pool);
        let free = stored.len() - pool.in_use as usize;
        if waypoints.len() > free
            && waypoints.len() > free + self.walker(store, row).path.walk(stored).count()
        {
            return Err(Error::Full { setting: "capacity.waypoints", capacity: stored.len() as u32 });
        }
        let checked = waypoints.iter().try_for_each(|&point| check::position("waypoint", point));
        checked.map_err(|error| error.for_agent(agent))?;

        self.store_path(
            store,
            row,
            waypoints,
            level(self.agents.position(store, self.agents.row(store, agent)?)),
        );
        Ok(())
    }

    /// There must be room for the waypoints.
    pub(super) fn store_path(&self, store: &mut Store, row: usize, waypoints: &[Vec3], feet: Vec2) {
        let movement = self.state;
        self.release_path(store, row);
        let mut pool = store.get(movement.shared)[0].pool;
        let stored = store.get_mut(movement.waypoints);
        let path = pool.store(stored, waypoints);
        let first = stored[path.index().unwrap_or(0)];
        store.get_mut(movement.shared)[0].pool = pool;
        self.give_order(store, row, Order::PATH, |walker| {
            walker.path = path;
            walker.aim_at(&first, feet);
        });
    }

    pub fn set_desired_velocity(
        &self,
        store: &mut Store,
        agent: AgentId,
        velocity: Vec3,
    ) -> Result<(), Error> {
        let row = self.ordered_row(store, agent, false)?;
        check::velocity("desired velocity", velocity)
            .and_then(|()| check_speed("desired velocity", length(level(velocity))))
            .map_err(|error| error.for_agent(agent))?;
        self.release_path(store, row);
        let order = if length(level(velocity)) > 0.0 { Order::VELOCITY } else { Order::STAND };
        self.give_order(store, row, order, |walker| walker.target = velocity);
        Ok(())
    }

    pub fn stop(&self, store: &mut Store, agent: AgentId) -> Result<(), Error> {
        let row = self.body_row(store, agent)?;
        self.release_path(store, row);
        self.give_order(store, row, Order::STAND, |_| {});
        Ok(())
    }

    pub fn set_speed(&self, store: &mut Store, agent: AgentId, speed: f32) -> Result<(), Error> {
        let row = self.body_row(store, agent)?;
        check_speed("speed", speed).map_err(|error| error.for_agent(agent))?;
        store.get_mut(self.state.walkers)[row].speed = speed;
        self.renew_patience(store, row);
        Ok(())
    }

    pub fn propose_position(&self, store: &mut Store, agent: AgentId, position: Vec3) -> Result<(), Error> {
        let (row, across) = (
            self.ordered_row(store, agent, true)?,
            length(level(position - self.agents.position(store, self.agents.row(store, agent)?))),
        );
        check::position("proposed position", position)
            .and_then(|()| check::range("proposed step", across, 0.0..=MAX_STEP, "16 m at most"))
            .map_err(|error| error.for_agent(agent))?;
        self.give_order(store, row, Order::PROPOSAL, |walker| walker.target = position);
        Ok(())
    }

    fn walker<'a>(&'a self, store: &'a Store, row: usize) -> &'a Walker {
        &store.get(self.state.walkers)[row]
    }

    /// The agent's body, if it is of the kind that can take the order.
    fn ordered_row(&self, store: &Store, agent: AgentId, host_moved: bool) -> Result<usize, Error> {
        let row = self.body_row(store, agent)?;
        let part = if host_moved { "host-moved body" } else { "body that walks: its body is host-moved" };
        let fits = self.walker(store, row).flags.contains(Flags::HOST_MOVED) == host_moved;
        if fits { Ok(row) } else { Err(Error::MissingPart { agent, part }) }
    }

    fn give_order(&self, store: &mut Store, row: usize, order: Order, fill_in: impl FnOnce(&mut Walker)) {
        let movement = self.state;
        let seconds = store.get(movement.clocks)[row].seconds;
        let walker = &mut store.get_mut(movement.walkers)[row];
        if walker.order == Order::STAND {
            // The time that it has saved up was spent standing.
            walker.owed = -seconds;
        }
        // A host that renews an order every frame still gets to hear that the body is stuck.
        if walker.order != order || walker.flags.contains(Flags::STUCK) && order == Order::PATH {
            walker.begin(order);
        }
        fill_in(walker);
        self.renew_patience(store, row);
    }

    pub(super) fn renew_patience(&self, store: &mut Store, row: usize) {
        store.get_mut(self.state.clocks)[row].patience =
            ShortFloat::new(self.walker(store, row).patience(&self.def));
    }

    pub(super) fn release_path(&self, store: &mut Store, row: usize) {
        let movement = self.state;
        let walker = &mut store.get_mut(movement.walkers)[row];
        let path = core::mem::replace(&mut walker.path, Link::NONE);
        walker.following = Link::NONE;
        let mut pool = store.get(movement.shared)[0].pool;
        pool.release(store.get_mut(movement.waypoints), path);
        store.get_mut(movement.shared)[0].pool = pool;
    }
}
