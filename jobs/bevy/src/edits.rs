//! Notices when the game has written the transform of a body that throng moves.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use throng::{BodyDef, Quat, Vec3};

use crate::changes::query_all;
use crate::draw::rotation_towards;
use crate::placement::{Pose, stepped_parent_space};
use crate::state::with_state;
use crate::{AgentHandle, Refused, Throng};

/// throng moves this entity. It holds what the plugin last wrote or read, so anything else in the transform is the game's.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Simulated {
    rotation: Quat,
    translation: Vec3,
    /// If not, the rotation is the game's to write.
    turns: bool,
}

impl Simulated {
    pub fn at(transform: &Transform) -> Self {
        Self { rotation: transform.rotation, translation: transform.translation, turns: true }
    }

    pub fn of_body(self, body: &BodyDef) -> Self {
        Self { turns: body.turn_degrees_per_second > 0.0, ..self }
    }

    pub fn moved_to(self, transform: &Transform) -> Self {
        Self { turns: self.turns, ..Self::at(transform) }
    }

    #[inline]
    pub fn is_at(&self, transform: &Transform) -> bool {
        self.translation == transform.translation && self.rotation == transform.rotation
    }

    /// `global` at the simulated `pose`, but for what the game has written to `local`.
    pub fn stepped(&self, local: &Transform, mut global: Transform, pose: Pose) -> Transform {
        if self.translation == local.translation {
            global.translation = pose.position;
        }
        if self.turns && self.rotation == local.rotation {
            global.rotation = rotation_towards(pose.facing);
        }
        global
    }

    /// Moves the transform, but for what the game has written to it, which the next step has to read. Returns whether that
    /// has changed it.
    #[inline]
    pub fn draw(&mut self, transform: &mut Transform, translation: Vec3, rotation: Quat) -> bool {
        let before = *self;
        if self.translation == transform.translation {
            self.translation = translation;
            transform.translation = translation;
        }
        if self.turns && self.rotation == transform.rotation {
            self.rotation = rotation;
            transform.rotation = rotation;
        }
        self.translation != before.translation || self.rotation != before.rotation
    }
}

/// Whether the game may have written a transform that no step has read yet. It is known from the change ticks alone, which
/// are a twentieth of the bytes.
pub(crate) struct EditWatch {
    transforms: QueryState<Ref<'static, Transform>, (With<Simulated>, Without<ChildOf>)>,
    /// Any change after this is the game's.
    since: Tick,
    pub is_raised: bool,
}

impl EditWatch {
    pub fn new(ecs: &mut World) -> Self {
        Self { transforms: query_all(ecs), since: ecs.change_tick(), is_raised: true }
    }

    pub fn look(&mut self, ecs: &World) {
        let since = self.since.get();
        let span = ecs.read_change_tick().get().wrapping_sub(since);
        let is_later = |tick: &Tick| tick.get().wrapping_sub(since).wrapping_sub(1) < span;
        for transforms in self.transforms.contiguous_iter(ecs).expect("transforms are stored in tables") {
            // With no early exit, so that it is vectorised.
            self.is_raised |=
                transforms.changed_ticks_slice().iter().fold(false, |any, tick| any | is_later(tick));
        }
    }

    /// After the plugin's own writes, which a [`look`](Self::look) came just before.
    pub fn skip_to_now(&mut self, ecs: &mut World) {
        self.since = ecs.increment_change_tick();
    }
}

/// Takes a translation that the game has written for a teleport, and a rotation for a turn.
pub(crate) struct Edits {
    roots:
        QueryState<(Entity, &'static AgentHandle, &'static Simulated, &'static Transform), Without<ChildOf>>,
    children:
        QueryState<(Entity, &'static AgentHandle, &'static Simulated, &'static Transform), With<ChildOf>>,
}

impl FromWorld for Edits {
    fn from_world(ecs: &mut World) -> Self {
        Self { roots: ecs.query_filtered(), children: ecs.query_filtered() }
    }
}

impl Edits {
    pub fn read(&mut self, ecs: &mut World, throng: &mut Throng) {
        let may_have_any = with_state(ecs, |ecs, watch: &mut EditWatch| {
            watch.look(ecs);
            watch.skip_to_now(ecs);
            std::mem::take(&mut watch.is_raised)
        });
        let mut edited = Vec::new();
        let mut note = |(entity, handle, simulated, transform): (_, &AgentHandle, &Simulated, &Transform)| {
            edited.push((handle.0, entity, *simulated, *transform));
        };
        if may_have_any {
            self.roots
                .iter(ecs)
                .filter(|(.., simulated, transform)| !simulated.is_at(transform))
                .for_each(&mut note);
        }
        // Where the game turns a child, it does so through the parent too.
        let children = self.children.iter(ecs);
        children
            .filter(|(.., simulated, transform)| !simulated.turns || !simulated.is_at(transform))
            .for_each(note);
        edited.sort_unstable_by_key(|&(agent, ..)| agent);

        for (agent, entity, simulated, transform) in edited {
            let Pose { position, facing } = Pose::new(&transform, stepped_parent_space(ecs, throng, entity));
            let is_moved = simulated.translation != transform.translation;
            let moved = if is_moved { throng.set_position(agent, position) } else { Ok(()) };
            let is_turned = simulated.rotation != transform.rotation || !simulated.turns;
            let outcome =
                moved.and_then(|()| if is_turned { throng.set_facing(agent, facing) } else { Ok(()) });
            let mut entity = ecs.entity_mut(entity);
            match outcome {
                Ok(()) => *entity.get_mut().expect("it was queried") = simulated.moved_to(&transform),
                Err(error) => {
                    let Simulated { translation, rotation, .. } = simulated;
                    *entity.get_mut().expect("it was queried") =
                        Transform { translation, rotation, ..transform };
                    let refused = Refused::logged(Some(entity.id()), error);
                    ecs.write_message(refused);
                }
            }
        }
    }
}
