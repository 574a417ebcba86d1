//! The host's calls that add, change, inspect and remove bodies.

use glam::Vec2;

use super::BodyDef;
use super::body::{Claim, Flags, Order, ShortFloat};
use crate::{AgentId, Error, World};

/// How a body stood after its last move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodyState {
    /// It has a path or a desired velocity.
    pub walking: bool,
    /// The waypoints that it has yet to reach.
    pub waypoints_left: u32,
    /// It stands on something.
    pub grounded: bool,
    /// See [`MovementEventKind::Stuck`](crate::MovementEventKind::Stuck).
    pub stuck: bool,
    /// See [`MovementEventKind::ForcedOverlap`](crate::MovementEventKind::ForcedOverlap).
    pub overlapping: bool,
    /// See [`MovementEventKind::Squeezed`](crate::MovementEventKind::Squeezed).
    pub squeezed: bool,
    /// See [`MovementEventKind::Fell`](crate::MovementEventKind::Fell).
    pub fallen: bool,
    /// The frames since it last had a turn; 0 if that was in the last one.
    pub frames_since_move: u32,
}

impl World {
    /// Gives the agent a body, or changes the one that it has. It keeps its order, unless `host_moved` changes.
    pub fn set_body(&mut self, agent: AgentId, def: &BodyDef) -> Result<(), Error> {
        let agent_row = self.row(agent)?;
        def.validate().map_err(|error| error.for_agent(agent))?;
        self.attach_body(agent_row, def)
    }

    /// Takes the agent's body away. The agent stays where it is.
    pub fn remove_body(&mut self, agent: AgentId) -> Result<(), Error> {
        self.body_row(agent)?;
        self.detach_body(self.row(agent)?);
        Ok(())
    }

    /// The definition of the agent's body.
    pub fn body(&self, agent: AgentId) -> Result<BodyDef, Error> {
        let (movement, row) = (&self.buffers.movement, self.body_row(agent)?);
        let (body, walker) =
            (&self.store.get(movement.presence)[row], &self.store.get(movement.walkers)[row]);
        Ok(BodyDef {
            radius: body.radius,
            height: body.height,
            speed: walker.speed,
            turn_degrees_per_second: walker.turn_degrees_per_second,
            groups: body.groups,
            collides_with: body.collides_with,
            layers: walker.layers,
            host_moved: walker.flags.has(Flags::HOST_MOVED),
            makes_way: walker.flags.has(Flags::MAKES_WAY),
        })
    }

    /// How the agent's body is doing.
    pub fn body_state(&self, agent: AgentId) -> Result<BodyState, Error> {
        let (movement, row) = (&self.buffers.movement, self.body_row(agent)?);
        let walker = &self.store.get(movement.walkers)[row];
        let following = || walker.following.walk(self.store.get(movement.waypoints)).count() as u32;
        Ok(BodyState {
            walking: matches!(walker.order, Order::PATH | Order::VELOCITY),
            waypoints_left: if walker.order == Order::PATH { 1 + following() } else { 0 },
            grounded: self.store.get(movement.characters)[row].is_grounded(),
            stuck: walker.flags.has(Flags::STUCK),
            overlapping: walker.flags.has(Flags::OVERLAPPING),
            squeezed: walker.flags.has(Flags::SQUEEZED),
            fallen: walker.flags.has(Flags::FALLEN),
            frames_since_move: self.store.get(movement.clocks)[row].frames.into(),
        })
    }

    #[inline]
    pub(super) fn body_row(&self, agent: AgentId) -> Result<usize, Error> {
        self.part_row(&self.buffers.agents.bodies, agent)
    }

    /// `def` has been checked.
    pub(super) fn attach_body(&mut self, agent_row: usize, def: &BodyDef) -> Result<(), Error> {
        let (movement, slot) = (self.buffers.movement, self.agent_ids()[agent_row].0.slot);
        let row = self.buffers.agents.bodies.attach(&mut self.store, agent_row)?;
        let body = &mut self.store.get_mut(movement.presence)[row];
        let old_radius = core::mem::replace(&mut body.radius, def.radius);
        (body.height, body.groups, body.collides_with) =
            (def.height.max(2.0 * def.radius), def.groups, def.collides_with);
        body.claim = Claim::of_slot(slot);
        let shared = &mut self.store.get_mut(movement.shared)[0];
        if old_radius > 0.0 {
            shared.remove_radius(old_radius);
        }
        shared.add_radius(def.radius);

        let walker = &mut self.store.get_mut(movement.walkers)[row];
        if old_radius == 0.0 {
            walker.look_range = self.def.movement.avoidance_range;
        }
        if walker.flags.has(Flags::HOST_MOVED) != def.host_moved {
            walker.begin(Order::STAND);
        }
        (walker.speed, walker.layers) = (def.speed, def.layers);
        walker.turn_degrees_per_second = def.turn_degrees_per_second;
        walker.flags.set(Flags::HOST_MOVED, def.host_moved);
        walker.flags.set(Flags::MAKES_WAY, def.makes_way);
        self.renew_patience(row);
        Ok(())
    }

    pub(super) fn detach_body(&mut self, agent_row: usize) {
        let (bodies, movement) = (self.buffers.agents.bodies, self.buffers.movement);
        let Some(row) = bodies.row(&self.store, agent_row) else { return };
        self.release_path(row);
        let radius = self.store.get(movement.presence)[row].radius;
        self.store.get_mut(movement.shared)[0].remove_radius(radius);
        bodies.detach(&mut self.store, agent_row);
    }

    /// Forgets whatever tied the body to where it was.
    pub(super) fn body_was_moved(&mut self, row: usize, feet: Vec2) {
        let movement = self.buffers.movement;
        self.store.get_mut(movement.characters)[row] = Default::default();
        self.store.get_mut(movement.trails)[row] = bytemuck::Zeroable::zeroed();
        let seconds = self.store.get(movement.clocks)[row].seconds;
        let walker = &mut self.store.get_mut(movement.walkers)[row];
        for flag in [Flags::FALLEN, Flags::PERCHED, Flags::RETURNING] {
            walker.flags.set(flag, false);
        }
        (walker.leg_start, walker.wall, walker.owed) = (feet, [0; 2], -seconds);
        if walker.flags.has(Flags::HOST_MOVED) {
            // A proposal was made from the old position. A turn in the next frame shows others its velocity.
            walker.begin(Order::STAND);
            self.store.get_mut(movement.clocks)[row].patience = ShortFloat::new(0.0);
        }
    }
}
