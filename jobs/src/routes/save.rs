//! What a save holds of routes: goals and costs. Ways are found again.

use bytemuck::Zeroable;
use glam::Vec3;
use throng_runtime::Store;

use super::Routes;
use super::links::Crossing;
use super::route::{Key, Marks, Route};
use crate::base::{AgentId, Capacity, Columns, Error, Loading, record};

record! {
    pub struct SavedRoute in "routes" {
        agent: AgentId,
        /// The agent that it follows, or else the point.
        following: AgentId,
        goal: Vec3,
        arrived: bool,
        unreachable: bool,
        /// The link that it is on: 0 for a jump, 1 for a drop and 2 for a ladder.
        link_kind: Option<u32>,
        link_user_data: u64,
        link_from: Vec3,
        link_to: Vec3,
        link_elapsed: f32,
        link_seconds: f32,
    }

    /// Those that are not 1.
    pub struct SavedCost in "routes.costs" {
        area: u8,
        cost: f32,
    }
}

impl Routes {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        let costs = (0..).zip(store.get(self.state.costs)[0]).filter(|&(_, cost)| cost != 1.0);
        columns.extend(costs.map(|(area, cost)| SavedCost { area, cost }));
        for route in self.agents.ids(store).iter().filter_map(|&agent| self.route(store, agent)) {
            let link = route.crossing.state();
            columns.push(SavedRoute {
                agent: route.agent,
                following: route.key.target,
                goal: route.key.point,
                arrived: self.has_arrived(store, route),
                unreachable: route.marks.contains(Marks::UNREACHABLE),
                link_kind: route.marks.contains(Marks::ON_LINK).then_some(route.crossing.kind),
                link_user_data: link.user_data,
                link_from: link.from,
                link_to: link.to,
                link_elapsed: link.elapsed,
                link_seconds: link.seconds,
            });
        }
    }

    /// Goals are kept in a world with no mesh too, for the one that may be added.
    pub(super) fn room_for_rows(columns: &Columns, capacity: &mut Capacity) {
        capacity.nav_polygons = columns.count::<SavedRoute>().min(1);
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        for SavedCost { area, cost } in loading.columns.rows()? {
            self.set_area_cost(store, area, cost)?;
        }
        for saved in loading.columns.rows::<SavedRoute>()? {
            let agent = saved.agent;
            self.movement.check_walks(store, agent)?;
            let feet = self.agents.position(store, self.agents.row(store, agent)?);
            let goal = self.movement.footprint(store, saved.following).map_or(saved.goal, |(feet, _)| feet);
            let mut marks = if saved.arrived { Marks::ARRIVED } else { Marks::LOST };
            marks.set(Marks::UNREACHABLE, saved.unreachable);
            marks.set(Marks::ON_LINK, saved.link_kind.is_some());
            let crossing = Crossing {
                from: saved.link_from,
                to: saved.link_to,
                kind: saved.link_kind.unwrap_or(0),
                user_data: bytemuck::cast(saved.link_user_data),
                elapsed: saved.link_elapsed,
                seconds: saved.link_seconds,
            };
            let key = Key { target: saved.following, point: saved.goal, size: 0 };
            let rest = libm::sqrtf(feet.distance_squared(goal));
            self.put(
                store,
                Route { agent, key, marks, aimed_at: goal, rest, crossing, ..Route::zeroed() },
                true,
            );
            self.movement.await_route(store, agent, true);
            if saved.link_kind.is_some() {
                self.movement.cross_link(store, agent, feet, Vec3::ZERO, false);
            }
        }
        Ok(())
    }
}
