//! The host's calls that set goals and costs, and read how a route stands.

use bytemuck::Zeroable;
use glam::Vec3;
use throng_runtime::Store;

use super::Routes;
use super::links::LinkState;
use super::route::{Key, MOST_CORNERS, Marks, Route, WINDOW, millisecond};
use super::state::{CHUNK_SLOTS, MOST_FOUND_CORNERS};
use crate::base::{AgentId, Capacity, Error, check};
use crate::movement::MovementEvent;
use crate::nav::MAX_AREAS;

/// How far a body has got with its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RouteStatus {
    /// It waits for its way to be found.
    Searching,
    /// It is on its way.
    Walking,
    /// It is there, or has caught up.
    Arrived,
    /// No way leads there now. It goes as near as it can, and sets out again if one opens.
    Unreachable,
}

/// A body's route.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RouteState {
    /// The point; or where the agent that it follows is.
    pub goal: Vec3,
    /// The agent that it follows.
    pub following: Option<AgentId>,
    /// How far it has got.
    pub status: RouteStatus,
    /// Whether it reads a field that others share.
    pub shares_field: bool,
    /// The link that it is on.
    pub link: Option<LinkState>,
}

#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Point(Vec3),
    Agent(AgentId),
}

impl Routes {
    pub fn check_goal(&self, store: &Store, agent: AgentId, destination: Destination) -> Result<(), Error> {
        self.movement.check_walks(store, agent)?;
        match destination {
            Destination::Point(point) => {
                check::position("goal", point).map_err(|error| error.for_agent(agent))
            }
            Destination::Agent(other) if other == agent => Err(Error::FollowsItself(agent)),
            Destination::Agent(other) => self.agents.row(store, other).map(drop),
        }
    }

    /// It has been through [`check_goal`](Self::check_goal), and the world has a mesh.
    pub fn set_goal(&self, store: &mut Store, agent: AgentId, destination: Destination) {
        let mut route = store.get(self.state.routes)[agent.slot()];
        let Some(body) = self.movement.walking(store, agent) else { return };
        let (target, point) = match destination {
            Destination::Point(point) => (AgentId::NONE, point),
            Destination::Agent(other) => (other, Vec3::ZERO),
        };
        let goes_on = body.is_routed && route.agent == agent;
        let has_strayed = route.marks.contains(Marks::ARRIVED)
            && body.feet.distance_squared(point) > (route.rest + 0.5) * (route.rest + 0.5);
        let is_new = !goes_on
            || route.key.target != target
            || (target == AgentId::NONE
                && (has_strayed || (route.key.point != point && route.is_outdated(body.feet, point))));
        route.key = Key { target, point, ..route.key };
        if is_new {
            let kept = if goes_on { Marks::ON_LINK | Marks::WANTS_SEARCH } else { Marks::empty() };
            route.marks = (route.marks & kept) | Marks::LOST;
            route.aimed_at = point;
            route.region *= u32::from(goes_on);
            self.movement.await_route(store, agent, false);
        }
        self.put(store, Route { agent, ..route }, is_new);
    }

    pub(super) fn put(&self, store: &mut Store, route: Route, is_due: bool) {
        let state = &self.state;
        let old = core::mem::replace(&mut store.get_mut(state.routes)[route.agent.slot()], route);
        let live = &mut store.get_mut(state.live)[0];
        live.routes += u32::from(old.agent == AgentId::NONE);
        live.slots = live.slots.max(route.agent.slot() as u32 + 1);
        if is_due {
            store.get_mut(state.due)[route.agent.slot()] = millisecond(self.clock.time(store));
        }
    }

    pub(super) fn forget(&self, store: &mut Store, agent: AgentId) {
        let state = &self.state;
        if store.get(state.routes).get(agent.slot()).is_some_and(|route| route.agent == agent) {
            store.get_mut(state.routes)[agent.slot()] = Route::zeroed();
            store.get_mut(state.due)[agent.slot()] = 0;
            store.get_mut(state.live)[0].routes -= 1;
        }
    }

    /// The agent's route, unless the host has given it another order since.
    pub(super) fn route<'a>(&self, store: &'a Store, agent: AgentId) -> Option<&'a Route> {
        let is_routed = || self.movement.walking(store, agent).is_some_and(|body| body.is_routed);
        store.get(self.state.routes).get(agent.slot()).filter(|route| route.agent == agent && is_routed())
    }

    pub(super) fn has_arrived(&self, store: &Store, route: &Route) -> bool {
        let is_there = || self.movement.walking(store, route.agent).is_some_and(|body| body.has_arrived);
        route.marks.contains(Marks::ARRIVED) || (!route.marks.contains(Marks::LOST) && is_there())
    }

    pub fn route_state(&self, store: &Store, agent: AgentId) -> Result<Option<RouteState>, Error> {
        self.agents.row(store, agent)?;
        let Some((route, body)) = self.route(store, agent).zip(self.movement.walking(store, agent)) else {
            return Ok(None);
        };
        let is_crossing = route.marks.contains(Marks::ON_LINK) && body.is_on_link;
        let is_lost = route.marks.contains(Marks::LOST);
        let status = match () {
            () if self.has_arrived(store, route) => RouteStatus::Arrived,
            () if route.marks.contains(Marks::UNREACHABLE) => RouteStatus::Unreachable,
            () if route.marks.contains(Marks::ENDS_AT_GOAL) && body.is_idle && !is_lost => {
                RouteStatus::Unreachable
            }
            () if is_lost && !is_crossing => RouteStatus::Searching,
            () => RouteStatus::Walking,
        };
        let followed = self.movement.footprint(store, route.key.target).map(|(feet, _)| feet);
        Ok(Some(RouteState {
            goal: if route.follows() { followed.unwrap_or(route.aimed_at) } else { route.key.point },
            following: route.follows().then_some(route.key.target),
            status,
            shares_field: route.marks.contains(Marks::SHARES_FIELD),
            link: is_crossing.then(|| route.crossing.state()),
        }))
    }

    pub fn set_area_cost(&self, store: &mut Store, area: u8, cost: f32) -> Result<(), Error> {
        self.area_cost(store, area)?;
        if cost != f32::INFINITY {
            check::range("cost", cost, 0.01..=10_000.0, "from 0.01 to 10000, or infinity")?;
        }
        if core::mem::replace(&mut store.get_mut(self.state.costs)[0][usize::from(area)], cost) != cost {
            let control = &mut store.get_mut(self.state.control)[0];
            control.epoch = control.epoch.wrapping_add(1);
        }
        Ok(())
    }

    pub fn area_cost(&self, store: &Store, area: u8) -> Result<f32, Error> {
        check::count("area", area.into(), 0..=MAX_AREAS as u32 - 1, "63 at most")?;
        Ok(store.get(self.state.costs)[0][usize::from(area)])
    }

    /// A capacity with room for all the paths that the next frame can hand over, once there are `more` routes.
    pub fn room_for_paths(&self, store: &Store, capacity: Capacity, more: usize) -> Capacity {
        let routes = store.get(self.state.live)[0].routes as usize + more;
        let aims = (self.def.aims_per_frame as usize)
            .max(16 * store.get(self.state.due).len().div_ceil(CHUNK_SLOTS));
        let most = aims.min(routes) * (WINDOW + 2) + MOST_FOUND_CORNERS;
        if routes == 0 {
            capacity
        } else {
            self.movement.room_for_waypoints(store, capacity, most.min(routes * (MOST_CORNERS + 2)))
        }
    }

    /// The mesh has changed, and its cells with it. Bodies keep their paths until they have new ones.
    pub fn mesh_changed(&self, store: &mut Store) {
        let state = &self.state;
        store.get_mut(state.marks).fill(Zeroable::zeroed());
        store.get_mut(state.cuts).fill(Zeroable::zeroed());
        store.get_mut(state.cut_cells).fill(Zeroable::zeroed());
        store.get_mut(state.pages).fill(0);
        store.get_mut(state.fields).fill(Zeroable::zeroed());
        store.get_mut(state.demands).fill(Zeroable::zeroed());
        let searcher = core::mem::take(&mut store.get_mut(state.lone)[0].agent);
        if let Some(route) =
            store.get_mut(state.routes).get_mut(searcher.slot()).filter(|route| route.agent == searcher)
        {
            route.marks.remove(Marks::WANTS_SEARCH);
        }
        let control = &mut store.get_mut(state.control)[0];
        control.epoch = control.epoch.wrapping_add(1);
        control.numbering = control.numbering.wrapping_add(1);
        control.cut_polygons = 0;
    }

    pub fn events<'a>(
        &self,
        store: &'a Store,
        stamp: u64,
    ) -> impl Iterator<Item = MovementEvent> + Clone + use<'a> {
        let updates = self.state.aimed.iter(store, stamp).chain(self.state.found.iter(store, stamp));
        updates.flat_map(|update| update.events())
    }
}
