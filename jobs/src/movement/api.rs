//! The host's calls that add, change, inspect and remove bodies.

use glam::{Vec2, Vec3};
use throng_runtime::Store;

use super::arrival::GoalKind;
use super::body::{Claim, Flags, Order, ShortFloat, level};
use super::outliers::Class;
use super::{BodyDef, Movement};
use crate::base::{AgentId, Error};
use crate::grid::Seat;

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
    /// See [`MovementEventKind::Unreachable`](crate::MovementEventKind::Unreachable).
    pub unreachable: bool,
    /// See [`MovementEventKind::ForcedOverlap`](crate::MovementEventKind::ForcedOverlap).
    pub overlapping: bool,
    /// See [`MovementEventKind::Squeezed`](crate::MovementEventKind::Squeezed).
    pub squeezed: bool,
    /// See [`MovementEventKind::Fell`](crate::MovementEventKind::Fell).
    pub fallen: bool,
    /// The frames since it last had a turn; 0 if that was in the last one.
    pub frames_since_move: u32,
}

impl Movement {
    pub fn set_body(&self, store: &mut Store, agent: AgentId, def: &BodyDef) -> Result<(), Error> {
        let agent_row = self.agents.row(store, agent)?;
        def.validate().map_err(|error| error.for_agent(agent))?;
        self.attach_body(store, agent_row, def)
    }

    pub fn remove_body(&self, store: &mut Store, agent: AgentId) -> Result<(), Error> {
        self.body_row(store, agent)?;
        self.detach_body(store, self.agents.row(store, agent)?);
        Ok(())
    }

    pub fn body(&self, store: &Store, agent: AgentId) -> Result<BodyDef, Error> {
        Ok(self.def_of(store, self.body_row(store, agent)?))
    }

    pub(super) fn def_of(&self, store: &Store, row: usize) -> BodyDef {
        let movement = &self.state;
        let (body, walker) = (store.get(movement.presence)[row], store.get(movement.walkers)[row]);
        BodyDef {
            radius: body.radius,
            height: body.height,
            speed: walker.speed,
            acceleration: (walker.acceleration > 0.0).then_some(walker.acceleration),
            turn_degrees_per_second: walker.turn_degrees_per_second,
            groups: body.groups,
            collides_with: body.collides_with,
            layers: walker.layers,
            host_moved: walker.flags.contains(Flags::HOST_MOVED),
            makes_way: walker.flags.contains(Flags::MAKES_WAY),
        }
    }

    pub fn body_state(&self, store: &Store, agent: AgentId) -> Result<BodyState, Error> {
        let (movement, row) = (&self.state, self.body_row(store, agent)?);
        let walker = store.get(movement.walkers)[row];
        let following = || walker.following.walk(store.get(movement.waypoints)).count() as u32;
        Ok(BodyState {
            walking: matches!(walker.order, Order::PATH | Order::VELOCITY),
            waypoints_left: if walker.order == Order::PATH { 1 + following() } else { 0 },
            grounded: store.get(movement.characters)[row].is_grounded(),
            stuck: walker.flags.contains(Flags::STUCK),
            unreachable: walker.flags.contains(Flags::UNREACHABLE),
            overlapping: walker.flags.contains(Flags::OVERLAPPING),
            squeezed: walker.flags.contains(Flags::SQUEEZED),
            fallen: walker.flags.contains(Flags::FALLEN),
            frames_since_move: store.get(movement.clocks)[row].frames.into(),
        })
    }

    #[inline]
    pub(super) fn body_row(&self, store: &Store, agent: AgentId) -> Result<usize, Error> {
        self.agents.part_row(store, &self.agents.bodies, agent)
    }

    /// Refuses a body for a new agent, so that attaching it cannot fail.
    pub fn check_new_body(&self, store: &Store, def: &BodyDef) -> Result<(), Error> {
        def.validate()?;
        self.agents.bodies.check_room(store)
    }

    /// `def` has been checked.
    pub fn attach_body(&self, store: &mut Store, agent_row: usize, def: &BodyDef) -> Result<(), Error> {
        let (movement, slot) = (self.state, self.agents.ids(store)[agent_row].0.slot);
        let row = self.agents.bodies.attach(store, agent_row)?;
        let body = &mut store.get_mut(movement.presence)[row];
        let old_radius = core::mem::replace(&mut body.radius, def.radius);
        (body.height, body.groups, body.collides_with) =
            (def.height.max(2.0 * def.radius), def.groups, def.collides_with);
        body.claim = Claim::of_slot(slot);
        let shared = &mut store.get_mut(movement.shared)[0];
        if old_radius > 0.0 {
            shared.remove_radius(old_radius);
        }
        shared.add_radius(def.radius, &self.def);
        if old_radius == 0.0 {
            self.discard_grid(store);
        }
        self.leave_pile(store, row);

        self.settle_order(store, row);
        if store.get(movement.walkers)[row].flags.contains(Flags::HOST_MOVED) != def.host_moved {
            store.get_mut(movement.goals)[row].kind = GoalKind::NONE;
        }
        let walker = &mut store.get_mut(movement.walkers)[row];
        if old_radius == 0.0 {
            walker.look_range = self.def.avoidance_range;
            walker.leeway = ShortFloat::new(f32::INFINITY);
        }
        if walker.flags.contains(Flags::HOST_MOVED) != def.host_moved {
            walker.begin(Order::STAND);
            walker.flags.remove(Flags::ROUTE);
            walker.halt();
        }
        walker.acceleration = def.acceleration.unwrap_or(0.0);
        (walker.speed, walker.layers) = (def.speed, def.layers);
        walker.turn_degrees_per_second = def.turn_degrees_per_second;
        walker.flags.set(Flags::HOST_MOVED, def.host_moved);
        walker.flags.set(Flags::MAKES_WAY, def.makes_way);
        self.renew_patience(store, row);
        Ok(())
    }

    pub(super) fn detach_body(&self, store: &mut Store, agent_row: usize) {
        let (bodies, movement) = (self.agents.bodies, self.state);
        let Some(row) = bodies.row(store, agent_row) else { return };
        self.release_path(store, row);
        let radius = store.get(movement.presence)[row].radius;
        store.get_mut(movement.shared)[0].remove_radius(radius);
        bodies.detach(store, agent_row);
        self.discard_grid(store);
    }

    /// Puts the body in the grid for its size. Its next move finds out if it is still in a pile.
    fn leave_pile(&self, store: &mut Store, row: usize) {
        let radius = store.get(self.state.presence)[row].radius;
        let class = Class::of_radius(radius, &self.def).0;
        if core::mem::replace(&mut store.get_mut(self.state.classes)[row], class) != class {
            store.get_mut(self.state.upkeep.seats)[row] = Seat::NONE;
            self.discard_grid(store);
        }
        store.get_mut(self.state.walkers)[row].flags.remove(Flags::PILED);
    }

    /// Forgets whatever tied the body to where it was.
    pub(super) fn body_was_moved(&self, store: &mut Store, row: usize, feet: Vec3) {
        let movement = self.state;
        self.leave_pile(store, row);
        store.get_mut(movement.characters)[row] = Default::default();
        store.get_mut(movement.trails)[row] = bytemuck::Zeroable::zeroed();
        store.get_mut(movement.goals)[row].from = feet;
        let seconds = store.get(movement.clocks)[row].seconds;
        let walker = &mut store.get_mut(movement.walkers)[row];
        if walker.flags.contains(Flags::KNOCKED) {
            walker.motion = walker.drive;
        }
        walker.flags.remove(
            Flags::FALLEN
                | Flags::PERCHED
                | Flags::ON_LINK
                | Flags::RECOVERY
                | Flags::KNOCKED
                | Flags::UNREACHABLE
                | Flags::ASIDE,
        );
        walker.leg_start = level(feet);
        walker.leg_height = feet.y;
        walker.wall = [0; 2];
        walker.retries = 0;
        walker.owed = -seconds;
        walker.earned = Vec2::ZERO;
        walker.remainder = Vec2::ZERO;
        if walker.flags.contains(Flags::HOST_MOVED) {
            // A proposal was made from the old position. A turn in the next frame shows others its velocity.
            walker.begin(Order::STAND);
            store.get_mut(movement.clocks)[row].patience = ShortFloat::new(0.0);
        }
        if store.get(movement.walkers)[row].order == Order::STAND {
            store.get_mut(movement.goals)[row].kind = GoalKind::NONE;
        }
    }
}
