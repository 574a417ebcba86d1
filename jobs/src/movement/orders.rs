//! The host's calls that tell bodies where to go.

use core::iter::once;

use glam::Vec3;
use throng_runtime::Store;

use super::Movement;
use super::arrival::{Goal, GoalKind};
use super::body::{Flags, Order, ShortFloat, Walker, length, level};
use super::def::{MAX_STEP, check_speed};
use super::drive::Walk;
use super::paths::Link;
use crate::base::{AgentId, Capacity, Error, MAX_WAYPOINTS, check};

/// Metres. A new path that starts this near to the old waypoint leads the same way.
const SAME_WAY: f32 = 1.0;

impl Movement {
    /// Checks a path, and returns a capacity that has room for it. One that the host has set is not raised.
    pub fn room_for_path(
        &self,
        store: &Store,
        mut capacity: Capacity,
        agent: AgentId,
        waypoints: &[Vec3],
    ) -> Result<Capacity, Error> {
        if waypoints.is_empty() {
            return Ok(capacity);
        }
        let row = self.ordered_row(store, agent, false)?;
        let checked = waypoints.iter().try_for_each(|&point| check::position("waypoint", point));
        checked.map_err(|error| error.for_agent(agent))?;
        let stored = store.get(self.state.waypoints);
        let needed = self.waypoints_needed(store, row, waypoints.len());
        if needed > stored.len() {
            if capacity.waypoints.is_some() || needed > MAX_WAYPOINTS as usize {
                return Err(Error::Full { setting: "capacity.waypoints", capacity: stored.len() as u32 });
            }
            capacity.raised_waypoints = (2 * needed as u32).min(MAX_WAYPOINTS);
        }
        Ok(capacity)
    }

    /// The places of the pool that a new path for this body needs. Its old path is taken off only if room is short.
    pub(super) fn waypoints_needed(&self, store: &Store, row: usize, len: usize) -> usize {
        let stored = store.get(self.state.waypoints);
        let needed = store.get(self.state.shared)[0].pool.in_use as usize + len;
        if needed > stored.len() {
            needed - self.walker(store, row).path.walk(stored).count()
        } else {
            needed
        }
    }

    /// The path has been through [`room_for_path`](Self::room_for_path).
    pub fn set_path(&self, store: &mut Store, agent: AgentId, waypoints: &[Vec3]) -> Result<(), Error> {
        if waypoints.is_empty() {
            return self.stop(store, agent);
        }
        let row = self.ordered_row(store, agent, false)?;
        store.get_mut(self.state.walkers)[row].flags.remove(Flags::ROUTE);
        self.store_path(store, row, waypoints);
        Ok(())
    }

    /// There must be room for the waypoints, and at least one.
    pub(super) fn store_path(&self, store: &mut Store, row: usize, waypoints: &[Vec3]) {
        let movement = &self.state;
        let feet = self.feet(store, row);
        let old = *self.walker(store, row);
        let stored = store.get(movement.waypoints);
        let points = |link: Link| link.walk(stored).map(|index| stored[index].at);
        let is_walking = old.order == Order::PATH && !old.flags.contains(Flags::ANY_FLOOR);
        // The host does not know of the waypoints that a walker repeats on its way back to its path.
        let repeats = |&(_, rest): &(Vec3, f32)| old.retries > 0 && rest > old.missed_at;
        let later = old.following.walk(stored).map(|index| (stored[index].at, stored[index].rest));
        let ahead = once((old.target, old.rest)).chain(later).skip_while(repeats).map(|(at, _)| at);
        if ahead.eq(waypoints.iter().copied()) && is_walking {
            return;
        }
        let is_same = is_walking && points(old.path).eq(waypoints.iter().copied());
        let still_waits = is_same && old.flags.contains(Flags::UNREACHABLE);
        // As when the host renews a path to a goal that moves.
        let is_same_way =
            is_walking && !old.is_idle() && waypoints[0].distance_squared(old.target) < SAME_WAY * SAME_WAY;
        let recovers = is_same_way && old.retries > 0;
        let from = if recovers { store.get(movement.goals)[row].from } else { feet };
        self.give_order(
            store,
            row,
            Order::PATH,
            Goal { at: waypoints[waypoints.len() - 1], kind: GoalKind::AHEAD, from },
        );
        let mut pool = store.get(movement.shared)[0].pool;
        let stored = store.get_mut(movement.waypoints);
        let path = pool.store(stored, feet, waypoints, self.def.waypoint_distance);
        let first = stored[path.index().unwrap_or(0)];
        store.get_mut(movement.shared)[0].pool = pool;
        if still_waits {
            store.get_mut(movement.goals)[row].kind = GoalKind::REACHED;
        }
        let walker = &mut store.get_mut(movement.walkers)[row];
        // A host that renews a path hears once that the body is stuck on it, and again if it is stuck on another.
        if !is_same && !is_same_way && walker.flags.intersects(Flags::STUCK | Flags::UNREACHABLE) {
            walker.begin(Order::PATH);
        }
        walker.path = path;
        walker.aim_at(
            &first,
            if recovers { Vec3::new(old.leg_start.x, old.leg_height, old.leg_start.y) } else { feet },
        );
        walker.retries *= u8::from(recovers);
        if is_same || is_same_way {
            walker.flags |= old.flags & if recovers { Flags::RECOVERY } else { Flags::THOUGHT };
        }
        walker.flags.insert(Flags::NEW_PATH);
        walker.flags.remove(Flags::ANY_FLOOR | Flags::LOOSE_HEIGHTS);
        self.renew_patience(store, row);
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
        let order = if length(level(velocity)) > 0.0 { Order::VELOCITY } else { Order::STAND };
        self.give_order(store, row, order, Goal::new(velocity, GoalKind::NONE));
        Ok(())
    }

    pub fn desired_velocity(&self, store: &Store, agent: AgentId) -> Result<Option<Vec3>, Error> {
        let walker = self.walker(store, self.body_row(store, agent)?);
        Ok((walker.order == Order::VELOCITY).then_some(walker.target))
    }

    pub fn stop(&self, store: &mut Store, agent: AgentId) -> Result<(), Error> {
        let row = self.body_row(store, agent)?;
        self.give_order(store, row, Order::STAND, Goal::new(Vec3::ZERO, GoalKind::NONE));
        Ok(())
    }

    pub fn set_speed(&self, store: &mut Store, agent: AgentId, speed: f32) -> Result<(), Error> {
        let row = self.body_row(store, agent)?;
        check_speed("speed", speed).map_err(|error| error.for_agent(agent))?;
        self.settle_order(store, row);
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
        self.give_order(store, row, Order::PROPOSAL, Goal::new(position, GoalKind::PROPOSED));
        Ok(())
    }

    fn walker<'a>(&'a self, store: &'a Store, row: usize) -> &'a Walker {
        &store.get(self.state.walkers)[row]
    }

    /// The agent's body, if it is of the kind that can take the order.
    pub(super) fn ordered_row(
        &self,
        store: &Store,
        agent: AgentId,
        host_moved: bool,
    ) -> Result<usize, Error> {
        let row = self.body_row(store, agent)?;
        let part = if host_moved { "host-moved body" } else { "body that walks: its body is host-moved" };
        let fits = self.walker(store, row).flags.contains(Flags::HOST_MOVED) == host_moved;
        if fits { Ok(row) } else { Err(Error::MissingPart { agent, part }) }
    }

    fn feet(&self, store: &Store, row: usize) -> Vec3 {
        self.agents.position(store, store.get(self.agents.bodies.agent_row)[row] as usize)
    }

    /// Gives the body what its order has earned since its last move, so that the order can change.
    pub(super) fn settle_order(&self, store: &mut Store, row: usize) {
        let movement = &self.state;
        let clock = store.get(movement.clocks)[row];
        if clock.seconds == 0.0 {
            return;
        }
        let mut walker = *self.walker(store, row);
        let dt = clock.seconds / f32::from(clock.frames.max(1));
        let walk = Walk { def: &self.def, waypoints: store.get(movement.waypoints), dt };
        let radius = store.get(movement.presence)[row].radius;
        walker.earned = walker.travel(level(self.feet(store, row)), radius, clock.seconds, &walk).offset;
        walker.owed -= clock.seconds;
        store.get_mut(movement.walkers)[row] = walker;
    }

    pub(super) fn give_order(&self, store: &mut Store, row: usize, order: Order, goal: Goal) {
        let movement = &self.state;
        self.settle_order(store, row);
        self.release_path(store, row);
        let walker = &mut store.get_mut(movement.walkers)[row];
        let stood = walker.order == Order::STAND;
        // A host that renews an order every frame still gets to hear that the body is stuck.
        if walker.order != order {
            walker.begin(order);
        }
        walker.target = goal.at;
        walker.flags.remove(Flags::ROUTE);
        // One who has arrived and is told to stop is still part of the gathering.
        if !(stood && order == Order::STAND) {
            store.get_mut(movement.goals)[row] = goal;
        }
        self.renew_patience(store, row);
    }

    pub(super) fn renew_patience(&self, store: &mut Store, row: usize) {
        let patience = self.walker(store, row).patience(&self.def);
        store.get_mut(self.state.clocks)[row].patience = ShortFloat::new(patience);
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
