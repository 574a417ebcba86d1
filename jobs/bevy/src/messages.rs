//! The step, and its events as messages.

use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_time::{Fixed, Time};
use throng::{
    AgentId, CoverEventKind, CoverId, Error, Executor, MovementEventKind, Serial, SightEventKind, Threaded,
};

use crate::Throng;

/// A perceiver has seen, lost, forgotten or heard a target. Either entity may have been despawned.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightMessage {
    /// Who perceived.
    pub observer: Entity,
    /// Whom, or [`Entity::PLACEHOLDER`] for a noise or damage with no source.
    pub target: Entity,
    /// What happened.
    pub kind: SightEventKind,
}

/// A body has arrived, is stuck, and so on.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovementMessage {
    /// Whose body.
    pub entity: Entity,
    /// What happened.
    pub kind: MovementEventKind,
}

/// Something has happened to claimed cover.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverMessage {
    /// Who holds the claim.
    pub entity: Entity,
    /// The cover point.
    pub cover: CoverId,
    /// What happened.
    pub kind: CoverEventKind,
}

/// The world refused a component's value, a viewer or a step. It is also logged as a warning.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refused {
    /// The entity at fault, if it is known.
    pub entity: Option<Entity>,
    /// Why.
    pub error: Error,
}

pub(crate) fn report(
    refusals: &mut MessageWriter<Refused>,
    entity: Option<Entity>,
    outcome: Result<(), Error>,
) {
    let Err(error) = outcome else { return };
    match entity {
        Some(entity) => log::warn!("throng refused entity {entity}: {error}"),
        None => log::warn!("throng: {error}"),
    }
    refusals.write(Refused { entity, error });
}

pub(crate) fn step(
    mut throng: ResMut<Throng>,
    time: Res<Time<Fixed>>,
    mut threaded: Local<Option<Threaded<&'static TaskPool>>>,
    mut sight: MessageWriter<SightMessage>,
    mut movement: MessageWriter<MovementMessage>,
    mut cover: MessageWriter<CoverMessage>,
    mut refusals: MessageWriter<Refused>,
) {
    if threaded.is_none() {
        // This system is itself on one of the pool's threads, or holds the main one up.
        *threaded = ComputeTaskPool::try_get().map(|pool| Threaded::new(&**pool).at_most(pool.thread_num()));
    }
    let executor: &dyn Executor = threaded.as_ref().map_or(&Serial, |threaded| threaded);
    if let Err(error) = throng.step(time.delta_secs(), executor) {
        return report(&mut refusals, None, Err(error));
    }
    sight.write_batch(throng.sight_events().filter_map(|event| {
        let observer = throng.entity(event.observer)?;
        let target =
            if event.target == AgentId::NONE { Entity::PLACEHOLDER } else { throng.entity(event.target)? };
        Some(SightMessage { observer, target, kind: event.kind })
    }));
    let moved = |event: throng::MovementEvent| {
        Some(MovementMessage { entity: throng.entity(event.agent)?, kind: event.kind })
    };
    movement.write_batch(throng.movement_events().filter_map(moved));
    cover.write_batch(throng.cover_events().filter_map(|event| {
        Some(CoverMessage { entity: throng.entity(event.agent)?, cover: event.cover, kind: event.kind })
    }));
}
