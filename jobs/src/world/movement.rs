//! Bodies, their orders, and what became of them.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, Error, StandardItems, standard_floats, write_each};
use crate::level::RayPhysics;
use crate::movement::{
    BodyDef, BodyState, MovementEvent, MovementExplainer, MovementExplanation, MovementStats,
};
use crate::obstacles::HostPhysics;

impl World {
    /// Gives the agent a body, or changes the one that it has. It keeps its order, unless `host_moved` changes.
    pub fn set_body(&mut self, agent: AgentId, def: &BodyDef) -> Result<(), Error> {
        self.change_body(agent, |world| world.stages.movement.set_body(&mut world.store, agent, def))
    }

    /// Takes the agent's body away. The agent stays where it is.
    pub fn remove_body(&mut self, agent: AgentId) -> Result<(), Error> {
        self.change_body(agent, |world| world.stages.movement.remove_body(&mut world.store, agent))
    }

    /// The definition of the agent's body.
    pub fn body(&self, agent: AgentId) -> Result<BodyDef, Error> {
        standard_floats(|| self.stages.movement.body(&self.store, agent))
    }

    /// How the agent's body is doing.
    pub fn body_state(&self, agent: AgentId) -> Result<BodyState, Error> {
        standard_floats(|| self.stages.movement.body_state(&self.store, agent))
    }

    /// Says what the body is doing, and who or what keeps it from its speed. It is for debugging, allocates, and takes
    /// time in proportion to the bodies.
    ///
    /// ```
    /// use throng::{Activity, AgentDef, BodyDef, Level, Mesh, Serial, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// let mut level = Level::new(&Mesh::cuboid(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0))?);
    /// level.add_piece(throng::Piece::new(&Mesh::cuboid(Vec3::new(1.0, 0.0, -9.0), Vec3::splat(9.0))?, 1))?;
    /// world.set_level(level);
    /// let agent = world.spawn(&AgentDef::at(Vec3::ZERO).body(BodyDef::default()))?;
    /// world.set_desired_velocity(agent, Vec3::X)?;
    /// for _ in 0..90 {
    ///     world.step(1.0 / 60.0, &Serial)?;
    /// }
    /// let why = world.explain_movement(agent)?;
    /// assert_eq!(why.activity, Activity::HeldUp);
    /// assert_eq!(why.to_string(), "held up: 0.00 of 1.00 m/s; the level is in the way");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain_movement(&self, agent: AgentId) -> Result<MovementExplanation, Error> {
        self.movement_explainer(&self.scene()).explain(agent)
    }

    /// For [`explain_movement`](Self::explain_movement) of many bodies, or with the host's physics in place of
    /// [`scene`](Self::scene).
    pub fn movement_explainer<'a>(&'a self, physics: &'a dyn RayPhysics) -> MovementExplainer<'a> {
        let scene = self.scene().host(HostPhysics::default().rays(physics));
        standard_floats(|| MovementExplainer::new(&self.stages.movement, &self.store, scene))
    }

    /// Sends the agent through `waypoints` at its speed, in place of any other order. With none it stops.
    ///
    /// Only x and z are followed. The last waypoint's height chooses the floor: the nearest to it. The waypoints are copied into a pool of
    /// [`Capacity::waypoints`](crate::Capacity::waypoints), and stay there until the agent's next order.
    pub fn set_path(&mut self, agent: AgentId, waypoints: &[Vec3]) -> Result<(), Error> {
        standard_floats(|| {
            self.make_room(self.stages.movement.room_for_path(
                &self.store,
                self.def.capacity,
                agent,
                waypoints,
            )?)?;
            self.stages.movement.set_path(&mut self.store, agent, waypoints)
        })
    }

    /// Makes the agent walk at `velocity` until told otherwise: up to 100 m/s. Its y is ignored.
    pub fn set_desired_velocity(&mut self, agent: AgentId, velocity: Vec3) -> Result<(), Error> {
        standard_floats(|| self.stages.movement.set_desired_velocity(&mut self.store, agent, velocity))
    }

    /// What [`set_desired_velocity`](Self::set_desired_velocity) gave, if that is still the agent's order.
    pub fn desired_velocity(&self, agent: AgentId) -> Result<Option<Vec3>, Error> {
        self.stages.movement.desired_velocity(&self.store, agent)
    }

    /// [`set_desired_velocity`](Self::set_desired_velocity) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_desired_velocities(&mut self, agents: &[AgentId], velocities: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("velocities", velocities), |agent, velocity| {
            self.stages.movement.set_desired_velocity(&mut self.store, agent, velocity)
        })
    }

    /// Adds `change`, in m/s, to the velocity of a body that walks: knock-back, an explosion or a jump. The body is
    /// swept as usual, and may go over a ledge. The ground slows it by 10 m/s², and it keeps its order.
    pub fn add_impulse(&mut self, agent: AgentId, change: Vec3) -> Result<(), Error> {
        standard_floats(|| self.stages.movement.add_impulse(&mut self.store, agent, change))
    }

    /// Drops the agent's goal, path, desired velocity or proposal.
    pub fn stop(&mut self, agent: AgentId) -> Result<(), Error> {
        standard_floats(|| self.stages.movement.stop(&mut self.store, agent))
    }

    /// Changes the speed at which the agent walks paths: 0 to 100 m/s.
    pub fn set_speed(&mut self, agent: AgentId, speed: f32) -> Result<(), Error> {
        standard_floats(|| self.stages.movement.set_speed(&mut self.store, agent, speed))
    }

    /// Asks to move a [host-moved](crate::BodyDef::host_moved) body in a straight line in the next frame, by up to
    /// 16 m across. It is tested against other bodies alone. It slides along those that it meets, and then reports
    /// [`SentBack`](crate::MovementEventKind::SentBack). This is hard collision for a host that steers by itself.
    pub fn propose_position(&mut self, agent: AgentId, position: Vec3) -> Result<(), Error> {
        standard_floats(|| self.stages.movement.propose_position(&mut self.store, agent, position))
    }

    /// [`propose_position`](Self::propose_position) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn propose_positions(&mut self, agents: &[AgentId], positions: &[Vec3]) -> Result<(), Error> {
        write_each(agents, ("positions", positions), |agent, position| {
            self.stages.movement.propose_position(&mut self.store, agent, position)
        })
    }

    /// Where to draw the agent's feet, `seconds` after the last step: a fixed-step loop's unspent time, or 0.
    ///
    /// It runs one of the agent's intervals behind the simulation, and never jumps except at a teleport.
    pub fn drawn_position(&self, agent: AgentId, seconds: f32) -> Result<Vec3, Error> {
        standard_floats(|| {
            Ok(self
                .stages
                .movement
                .drawing(&self.store, seconds)?
                .position(self.row(agent)?, self.position(agent)?))
        })
    }

    /// Every agent's [`drawn_position`](Self::drawn_position), in the order of [`agent_ids`](Self::agent_ids).
    pub fn drawn_positions(&self, seconds: f32) -> Result<impl ExactSizeIterator<Item = Vec3> + '_, Error> {
        standard_floats(|| {
            let drawing = self.stages.movement.drawing(&self.store, seconds)?;
            Ok(self.positions().enumerate().map(move |(row, feet)| drawing.position(row, feet)))
        })
        .map(StandardItems::new)
    }

    /// The [`drawn_position`](Self::drawn_position) of the agent in any [`row`](Self::row), for a host that chooses whom
    /// to draw. It gives `None` past the last row.
    pub fn drawn_rows(&self, seconds: f32) -> Result<impl Fn(usize) -> Option<Vec3> + '_, Error> {
        let drawing = self.stages.movement.drawing(&self.store, seconds)?;
        let columns = self.agent_columns();
        let [x, y, z] = [columns.x, columns.y, columns.z].map(|axis| self.store.get(axis));
        Ok(move |row: usize| Some(drawing.position(row, Vec3::new(*x.get(row)?, y[row], z[row]))))
    }

    /// The [`drawn_position`](Self::drawn_position) of each agent whose tier's
    /// [`draw_interval`](crate::LodTier::draw_interval) has come round, when the host numbers its calls with `tick`.
    pub fn drawn_positions_due(
        &self,
        seconds: f32,
        tick: u32,
    ) -> Result<impl Iterator<Item = (AgentId, Vec3)> + '_, Error> {
        standard_floats(|| {
            let drawing = self.stages.movement.drawing(&self.store, seconds)?;
            let tiers = &self.def.lod.tiers;
            let agents = self.agent_ids().iter().zip(self.tiers()).zip(self.positions()).enumerate();
            Ok(agents.filter_map(move |(row, ((&agent, &tier), feet))| {
                let due =
                    tick.wrapping_add(agent.0.slot).is_multiple_of(tiers[usize::from(tier)].draw_interval);
                due.then(|| (agent, drawing.position(row, feet)))
            }))
        })
        .map(StandardItems::new)
    }

    /// The last frame's movement events, in the same order on every machine.
    pub fn movement_events(&self) -> impl Iterator<Item = MovementEvent> + Clone + '_ {
        let of_routes = self.stages.routes.events(&self.store, self.stamp);
        of_routes.chain(self.stages.movement.movement_events(&self.store, self.stamp))
    }

    /// The work of the last frame's movement.
    pub fn movement_stats(&self) -> MovementStats {
        self.stages.movement.movement_stats(&self.store, self.stamp)
    }
}
