//! Transforms in, for agents that the game moves, and out, for bodies that throng moves.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_time::{Fixed, Time};
use bevy_transform::components::{GlobalTransform, Transform};
use throng::{Error, MAX_DT, Quat, Vec3};

use crate::messages::{Refused, report};
use crate::{AgentHandle, Throng};

/// throng writes this entity's translation.
#[derive(Component)]
pub(crate) struct Simulated;

/// Though it is [`Simulated`], the game writes this entity's rotation.
#[derive(Component)]
pub(crate) struct TurnedByHost;

#[derive(QueryData)]
pub(crate) struct Placement {
    local: &'static Transform,
    global: &'static GlobalTransform,
    has_parent: Has<ChildOf>,
}

impl PlacementItem<'_, '_> {
    /// The feet and the facing. A child's are as of the last transform propagation.
    pub(crate) fn pose(&self) -> (Vec3, Vec3) {
        let (position, backward) = if self.has_parent {
            (self.global.translation(), self.global.affine().transform_vector3(Vec3::Z))
        } else {
            (self.local.translation, self.local.rotation * Vec3::Z)
        };
        // A subtraction, because negating would put -0 into the state hash.
        (position, Vec3::ZERO - backward)
    }
}

type MovedByHost = Or<(Without<Simulated>, With<TurnedByHost>)>;

pub(crate) fn read_host_moves(
    mut throng: ResMut<Throng>,
    time: Res<Time<Fixed>>,
    agents: Query<(Entity, &AgentHandle, Placement, Has<Simulated>), MovedByHost>,
    mut refusals: MessageWriter<Refused>,
) {
    // Metres a second. Anything faster is taken for a teleport.
    const FASTEST: f32 = 200.0;
    for (entity, &AgentHandle(agent), placement, simulated) in &agents {
        let (position, facing) = placement.pose();
        let mut write = || -> Result<(), Error> {
            let step = position - throng.position(agent)?;
            if !simulated {
                if step != Vec3::ZERO {
                    throng.set_position(agent, position)?;
                }
                let velocity = Some(step / time.delta_secs()).filter(|velocity| velocity.length() < FASTEST);
                throng.set_velocity(agent, velocity.unwrap_or(Vec3::ZERO))?;
            }
            throng.set_facing(agent, facing)
        };
        report(&mut refusals, Some(entity), write());
    }
}

/// The turn about Y that takes -Z to the direction of `facing`.
fn yaw_towards(facing: Vec3) -> Quat {
    let level_length = (facing.x * facing.x + facing.z * facing.z).sqrt();
    let y = -facing.x;
    let w = level_length - facing.z;
    let length = (y * y + w * w).sqrt();
    if length > 1e-4 {
        Quat::from_xyzw(0.0, y / length, 0.0, w / length)
    } else {
        Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)
    }
}

pub(crate) fn draw_bodies(
    throng: Res<Throng>,
    time: Res<Time<Fixed>>,
    mut bodies: Query<(&AgentHandle, &mut Transform, Has<TurnedByHost>), With<Simulated>>,
    mut by_slot: Local<Vec<(Vec3, Vec3)>>,
) {
    let positions = throng.drawn_positions(time.overstep().as_secs_f32().min(MAX_DT));
    let (Ok(positions), Ok(facings)) = (positions, throng.buffer(throng.agent_columns().facing)) else {
        return;
    };
    // Rows are in spatial order and entities are not. One scatter is cheaper than a look-up for each.
    by_slot.resize(throng.def().capacity.agents as usize, (Vec3::ZERO, Vec3::ZERO));
    for ((agent, position), &facing) in throng.agent_ids().iter().zip(positions).zip(facings) {
        by_slot[agent.slot()] = (position, facing);
    }
    for (handle, mut transform, turned_by_host) in &mut bodies {
        let (translation, facing) = by_slot[handle.0.slot()];
        let rotation = if turned_by_host { transform.rotation } else { yaw_towards(facing) };
        transform.set_if_neq(Transform { translation, rotation, ..*transform });
    }
}
