//! What the routes stage reads of a body, and the orders that it gives.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Source, Store};

use super::Movement;
use super::arrival::{Goal, GoalKind};
use super::body::{Flags, Order, length, level};
use super::route::{HELD_UP, nearest_on};
use crate::base::{AgentId, Capacity, Error, MAX_WAYPOINTS};
use crate::inputs::StageJob;

/// Metres from its leg beyond which a body may no longer be able to walk it.
const ASTRAY: f32 = 1.5;

/// What the end of a route's path is.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PathEnd(u8);

impl PathEnd {
    /// More is to come, so getting there is no event.
    pub const OPEN: Self = Self(0);
    pub const GOAL: Self = Self(1);
    /// As near as it can get. It waits there, with no event.
    pub const SHORT: Self = Self(2);
}

/// How a body stands with its path.
#[derive(Clone, Copy)]
pub(crate) struct Walking {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    pub speed: f32,
    pub metres_left: f32,
    /// The host has given it no other order since its goal.
    pub is_routed: bool,
    pub is_on_link: bool,
    pub is_grounded: bool,
    /// It has nowhere to go; and that is because it got there.
    pub is_idle: bool,
    pub has_arrived: bool,
    pub has_room_ahead: bool,
    pub is_held_up: bool,
    pub is_astray: bool,
    /// It is stuck, with nobody to blame.
    pub is_stranded: bool,
}

impl Movement {
    pub fn walking_read_by(&self, job: StageJob) -> StageJob {
        let Self { agents, state, .. } = self;
        let job = [agents.x, agents.y, agents.z].into_iter().fold(job, StageJob::reads);
        let job = job.reads(agents.keys.slots).reads(agents.bodies.row_of_agent);
        job.reads(state.walkers).reads(state.presence).reads(state.characters)
    }

    /// An agent's feet, and its body's radius or 0.
    #[inline]
    pub fn footprint(&self, source: &impl Source, agent: AgentId) -> Option<(Vec3, f32)> {
        let agents = &self.agents;
        let row = agents.row(source, agent).ok()?;
        let radius =
            agents.bodies.row(source, row).map_or(0.0, |body| source.slice(self.state.presence)[body].radius);
        Some(([agents.x, agents.y, agents.z].map(|axis| source.slice(axis)[row]).into(), radius))
    }

    #[inline]
    pub fn walking(&self, source: &impl Source, agent: AgentId) -> Option<Walking> {
        let (feet, radius) = self.footprint(source, agent)?;
        let row = self.agents.part_row(source, &self.agents.bodies, agent).ok()?;
        let walker = &source.slice(self.state.walkers)[row];
        let is_idle = walker.is_idle();
        let from_leg = nearest_on(walker.leg_start, level(walker.target), level(feet)) - level(feet);
        Some(Walking {
            feet,
            radius,
            height: source.slice(self.state.presence)[row].height,
            speed: walker.speed,
            metres_left: if is_idle { 0.0 } else { length(level(walker.target - feet)) + walker.rest },
            is_routed: walker.flags.contains(Flags::ROUTED),
            is_on_link: walker.flags.contains(Flags::ON_LINK),
            is_grounded: source.slice(self.state.characters)[row].is_grounded(),
            is_idle,
            has_arrived: walker.order == Order::STAND && !walker.flags.contains(Flags::OPEN_END),
            is_stranded: walker.flags & (Flags::STUCK | Flags::CROWDED) == Flags::STUCK,
            has_room_ahead: walker.flags.contains(Flags::ROOM_AHEAD),
            is_held_up: walker.stall.max(walker.waited) > HELD_UP,
            is_astray: from_leg.length_squared() > ASTRAY * ASTRAY || walker.flags.contains(Flags::KNOCKED),
        })
    }

    pub fn step_height(&self) -> f32 {
        self.def.limits.step_height
    }

    pub fn check_walks(&self, store: &Store, agent: AgentId) -> Result<(), Error> {
        self.ordered_row(store, agent, false).map(drop)
    }

    /// The waypoints that a body has yet to reach.
    pub fn path<'a>(
        &self,
        store: &'a Store,
        agent: AgentId,
    ) -> Result<impl Iterator<Item = Vec3> + use<'a>, Error> {
        let walker = &store.get(self.state.walkers)[self.body_row(store, agent)?];
        let waypoints = store.get(self.state.waypoints);
        let later = walker.following.walk(waypoints).map(|index| waypoints[index].at);
        Ok(core::iter::once(walker.target).chain(later).take_while(|_| walker.order == Order::PATH))
    }

    /// A capacity with `more` free waypoints. One that the host has set is not raised.
    pub fn room_for_waypoints(&self, store: &Store, mut capacity: Capacity, more: usize) -> Capacity {
        let needed = store.get(self.state.shared)[0].pool.in_use as usize + more;
        if capacity.waypoints.is_none() && needed > store.get(self.state.waypoints).len() {
            capacity.raised_waypoints = (2 * needed).min(MAX_WAYPOINTS as usize) as u32;
        }
        capacity
    }

    /// The body has a new goal. It walks on meanwhile if its path is a route's, or if it is `loading` one.
    pub fn await_route(&self, store: &mut Store, agent: AgentId, loading: bool) {
        let Ok(row) = self.body_row(store, agent) else { return };
        if !loading && !store.get(self.state.walkers)[row].flags.contains(Flags::ROUTED) {
            self.give_order(store, row, Order::STAND, Goal::new(Vec3::ZERO, GoalKind::NONE));
        }
        if !loading {
            store.get_mut(self.state.goals)[row].kind = GoalKind::NONE;
        }
        store.get_mut(self.state.walkers)[row].flags.insert(Flags::ROUTED | Flags::OPEN_END);
    }

    /// Others with the same `goal` gather behind it. Returns whether there was room.
    pub fn set_route(
        &self,
        store: &mut Store,
        agent: AgentId,
        corners: &[Vec3],
        end: PathEnd,
        goal: Vec3,
    ) -> bool {
        let Ok(row) = self.body_row(store, agent) else { return true };
        if self.waypoints_needed(store, row, corners.len()) > store.get(self.state.waypoints).len() {
            return false;
        }
        self.store_path(store, row, corners);
        let stored = &mut store.get_mut(self.state.goals)[row];
        stored.at = goal;
        if stored.kind == GoalKind::NONE {
            stored.kind = GoalKind::AHEAD;
        }
        let walker = &mut store.get_mut(self.state.walkers)[row];
        if walker.flags.contains(Flags::UNREACHABLE | Flags::FALLS_SHORT) && end != PathEnd::SHORT {
            walker.begin(Order::PATH);
        }
        walker.flags.insert(Flags::ROUTED);
        walker.flags.set(Flags::OPEN_END, end == PathEnd::OPEN);
        walker.flags.set(Flags::FALLS_SHORT, end == PathEnd::SHORT);
        true
    }

    /// Puts a body at a point of a link. Until it `lands`, neither the level nor other bodies move it.
    pub fn cross_link(&self, store: &mut Store, agent: AgentId, feet: Vec3, velocity: Vec3, lands: bool) {
        let Self { agents, state, .. } = self;
        let Ok((agent_row, row)) =
            agents.row(store, agent).and_then(|row| Ok((row, self.body_row(store, agent)?)))
        else {
            return;
        };
        self.give_order(store, row, Order::STAND, Goal::new(Vec3::ZERO, GoalKind::NONE));
        let from = agents.position(store, agent_row);
        for (axis, metres) in [agents.x, agents.y, agents.z].into_iter().zip(feet.to_array()) {
            store.get_mut(axis)[agent_row] = metres;
        }
        store.get_mut(agents.velocity)[agent_row] = velocity;
        if length(level(velocity)) > 1e-3 {
            store.get_mut(agents.facing)[agent_row] = velocity.with_y(0.0) / length(level(velocity));
        }
        state.upkeep.follow(&state.grid, store, row, level(from), level(feet));
        self.body_was_moved(store, row, feet);
        let walker = &mut store.get_mut(state.walkers)[row];
        walker.halt();
        walker.flags.insert(Flags::ROUTED | Flags::OPEN_END);
        walker.flags.set(Flags::ON_LINK, !lands);
    }
}
