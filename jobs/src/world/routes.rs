//! Navigation meshes, goals and routes.

use glam::Vec3;

use super::World;
use crate::base::{
    AgentId, Capacity, Error, GeometryError, NavMeshId, PieceId, check, standard_floats, write_each,
};
use crate::movement::BodyDef;
use crate::nav::{Ground, NavMesh, NavMeshes, Route, RouteFinder};
use crate::routes::{Destination, RouteState, RouteStats};

impl World {
    /// Adds walkable ground for bodies of the mesh's size. Meshes of one size are joined where their edges meet.
    /// A body uses the smallest size that it fits, or else the largest.
    pub fn add_nav_mesh(&mut self, mesh: &NavMesh) -> Result<NavMeshId, Error> {
        self.add_to_nav(mesh, None)
    }

    /// As [`add_nav_mesh`](Self::add_nav_mesh), for the ground of a streamed piece. It goes when the piece does.
    pub fn add_piece_nav_mesh(&mut self, piece: PieceId, mesh: &NavMesh) -> Result<NavMeshId, Error> {
        self.level.piece(piece).ok_or(GeometryError::StalePiece(piece))?;
        self.add_to_nav(mesh, Some(piece))
    }

    fn add_to_nav(&mut self, mesh: &NavMesh, piece: Option<PieceId>) -> Result<NavMeshId, Error> {
        let (nav, id) = self.nav.with(mesh, piece, &self.store.heap())?;
        self.make_room_for_nav(&nav)?;
        self.set_nav(nav);
        Ok(id)
    }

    pub(super) fn make_room_for_nav(&mut self, nav: &NavMeshes) -> Result<(), Error> {
        let needed = (nav.graph.cells.len() as u32).max(nav.entries.len().min(1) as u32);
        let capacity = self.def.capacity;
        if needed <= capacity.nav_polygons {
            return Ok(());
        }
        // A world that streams gets some room to spare.
        self.grow(Capacity { nav_polygons: needed.max(capacity.nav_polygons / 2 * 3), ..capacity })
    }

    /// Takes a mesh away. Bodies keep their goals, and go as near to them as the other meshes allow.
    pub fn remove_nav_mesh(&mut self, id: NavMeshId) -> Result<(), Error> {
        let nav = self.nav.without(id, &self.store.heap())?;
        self.set_nav(nav);
        Ok(())
    }

    /// Each mesh, in the order in which they were added.
    pub fn nav_meshes(&self) -> impl ExactSizeIterator<Item = (NavMeshId, &NavMesh)> {
        self.nav.entries.iter().map(|entry| (entry.id, &entry.mesh))
    }

    pub(super) fn set_nav(&mut self, nav: NavMeshes) {
        if !nav.is_clone_of(&self.nav) {
            self.nav = nav;
            self.stages.routes.mesh_changed(&mut self.store);
        }
    }

    /// `None` if there is none.
    pub(super) fn ground(&self) -> Option<Ground<'_>> {
        (!self.nav.graph.cells.is_empty()).then(|| self.stages.routes.ground(&self.store, &self.nav.graph))
    }

    /// Sends the agent to `goal` by the shortest way, in place of any other order. The height of `goal` chooses the floor.
    ///
    /// It reports [`Arrived`](crate::MovementEventKind::Arrived) there. If no way leads there, it reports
    /// [`Unreachable`](crate::MovementEventKind::Unreachable) and goes as near as it can. Setting the same goal again is free.
    pub fn set_goal(&mut self, agent: AgentId, goal: Vec3) -> Result<(), Error> {
        standard_floats(|| self.send(agent, Destination::Point(goal)))
    }

    /// [`set_goal`](Self::set_goal) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_goals(&mut self, agents: &[AgentId], goals: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("goals", goals), |agent, goal| self.send(agent, Destination::Point(goal)))
    }

    /// Sends the agent after `other`, until it has another order. It stops 0.2 m from the other's body, and reports
    /// [`Arrived`](crate::MovementEventKind::Arrived) each time that it has caught up. If `other` is despawned, it reports
    /// [`Unreachable`](crate::MovementEventKind::Unreachable) and stops.
    pub fn follow(&mut self, agent: AgentId, other: AgentId) -> Result<(), Error> {
        standard_floats(|| self.send(agent, Destination::Agent(other)))
    }

    /// [`follow`](Self::follow) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn follow_each(&mut self, agents: &[AgentId], others: &[AgentId]) -> Result<(), Error> {
        write_each(agents, ("others", others), |agent, other| self.send(agent, Destination::Agent(other)))
    }

    fn send(&mut self, agent: AgentId, destination: Destination) -> Result<(), Error> {
        self.stages.routes.check_goal(&self.store, agent, destination)?;
        self.ground().ok_or(Error::NoNavMesh)?;
        self.make_room(self.stages.routes.room_for_paths(&self.store, self.def.capacity, 1))?;
        self.stages.routes.set_goal(&mut self.store, agent, destination);
        Ok(())
    }

    /// How the agent stands with its goal, if it has one.
    pub fn route_state(&self, agent: AgentId) -> Result<Option<RouteState>, Error> {
        standard_floats(|| self.stages.routes.route_state(&self.store, agent))
    }

    /// The waypoints that the agent has yet to reach. For a route, those that have been found so far.
    pub fn path(&self, agent: AgentId) -> Result<impl Iterator<Item = Vec3> + '_, Error> {
        self.stages.movement.path(&self.store, agent)
    }

    /// What a metre of an area, or of a link in it, counts for: from 0.01 to 10,000, and 1 at first. Infinity closes it.
    pub fn set_area_cost(&mut self, area: u8, cost: f32) -> Result<(), Error> {
        standard_floats(|| self.stages.routes.set_area_cost(&mut self.store, area, cost))
    }

    /// See [`set_area_cost`](Self::set_area_cost).
    pub fn area_cost(&self, area: u8) -> Result<f32, Error> {
        standard_floats(|| self.stages.routes.area_cost(&self.store, area))
    }

    /// The way that `body` would take, found at once and under no budget. It goes round the obstacles of the last frame.
    pub fn find_route(&self, from: Vec3, to: Vec3, body: &BodyDef) -> Result<Route, Error> {
        standard_floats(|| {
            check::position("from", from)?;
            check::position("to", to)?;
            let ground = self.ground().ok_or(Error::NoNavMesh)?;
            let offset = self.level.offset();
            let size = ground.graph.size_for(body.radius, body.height);
            let mut finder = RouteFinder::with_room_for(&ground).map_err(GeometryError::from)?;
            let mut route = finder.find_on(&ground, size, from - offset, to - offset).clone();
            route.waypoints.iter_mut().for_each(|waypoint| *waypoint += offset);
            Ok(route)
        })
    }

    /// The nearest place to `point` at which `body` can stand, if there is one within about `reach` metres.
    pub fn nearest_walkable(&self, point: Vec3, reach: f32, body: &BodyDef) -> Result<Option<Vec3>, Error> {
        standard_floats(|| {
            check::position("point", point)?;
            check::range("reach", reach, 0.0..=f32::INFINITY, "0 or more")?;
            let ground = self.ground().ok_or(Error::NoNavMesh)?;
            let offset = self.level.offset();
            let spot = ground.nearest(ground.graph.size_for(body.radius, body.height), point - offset, reach);
            Ok(spot.map(|spot| spot.at + offset))
        })
    }

    /// The work of the last frame's routes.
    pub fn route_stats(&self) -> RouteStats {
        self.stages.routes.stats(&self.store, self.stamp)
    }
}
