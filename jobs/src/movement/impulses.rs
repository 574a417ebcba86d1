//! Knock-back: a change of velocity that the body did not ask for, and that wears off.

use glam::{Vec2, Vec3};
use throng_runtime::Store;

use super::Movement;
use super::body::{Flags, Walker, length, level};
use super::def::check_speed;
use crate::base::{AgentId, Error, check};
use crate::controller::CharacterState;

impl Movement {
    pub fn add_impulse(&self, store: &mut Store, agent: AgentId, change: Vec3) -> Result<(), Error> {
        let row = self.ordered_row(store, agent, false)?;
        let motion = store.get(self.state.walkers)[row].motion;
        let rise = -store.get(self.state.characters)[row].fall_speed();
        check::velocity("impulse", change).map_err(|error| error.for_agent(agent))?;
        if change == Vec3::ZERO {
            return Ok(());
        }
        self.throw(store, agent, row, "speed after the impulse", Vec3::new(motion.x, rise, motion.y) + change)
    }

    /// Gives a body that walks this velocity. Any other agent's is only a figure, which the caller keeps.
    pub fn set_velocity(&self, store: &mut Store, agent: AgentId, velocity: Vec3) -> Result<(), Error> {
        match self.ordered_row(store, agent, false) {
            Ok(row) => self.throw(store, agent, row, "velocity", velocity),
            Err(_) => Ok(()),
        }
    }

    fn throw(
        &self,
        store: &mut Store,
        agent: AgentId,
        row: usize,
        field: &'static str,
        velocity: Vec3,
    ) -> Result<(), Error> {
        let movement = &self.state;
        check_speed(field, libm::sqrtf(velocity.length_squared())).map_err(|error| error.for_agent(agent))?;
        if store.get(movement.walkers)[row].flags.contains(Flags::FALLEN) {
            return Err(Error::MissingPart {
                agent,
                part: "body that can be thrown: it has fallen, and must be moved",
            });
        }
        self.settle_order(store, row);
        let walker = &mut store.get_mut(movement.walkers)[row];
        walker.remainder += core::mem::take(&mut walker.earned);
        walker.motion = level(velocity);
        walker.flags.insert(Flags::KNOCKED);
        walker.flags.remove(Flags::ASIDE | Flags::ON_LINK);
        store.get_mut(movement.presence)[row].velocity = level(velocity);
        let character = &mut store.get_mut(movement.characters)[row];
        if velocity.y > 0.0 || !character.is_grounded() {
            *character = falling(-velocity.y);
        }
        let agent_row = self.agents.row(store, agent)?;
        store.get_mut(self.agents.velocity)[agent_row] = velocity;
        self.renew_patience(store, row);
        Ok(())
    }
}

/// In the air, at this speed downwards.
pub(super) fn falling(fall_speed: f32) -> CharacterState {
    let mut parts = CharacterState::default().parts();
    parts.airborne = true;
    parts.fall_speed = fall_speed;
    CharacterState::from_parts(parts)
}

impl Walker {
    /// Books the step of a body that has been thrown. `rise` is the speed at which it went up.
    #[cold]
    pub(super) fn book_flight(&mut self, wall: Option<Vec2>, rise: f32, character: &mut CharacterState) {
        if let Some(normal) = wall {
            self.motion -= normal * self.motion.dot(normal).min(0.0);
        }
        // A ceiling has stopped it.
        if character.fall_speed() < 0.0 && rise < -0.5 * character.fall_speed() {
            *character = falling(0.0);
        }
        let recovered =
            length(self.motion) <= length(self.drive) + 1e-3 && self.motion.dot(self.drive) >= 0.0;
        if character.is_grounded() && recovered {
            self.flags.remove(Flags::KNOCKED);
        }
    }
}
