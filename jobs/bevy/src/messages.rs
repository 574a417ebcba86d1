//! What the plugin tells the game. Each type is a message, and an event for observers.

use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use throng::{CoverEventKind, CoverId, Error, MovementEventKind, SightEventKind};

/// A perceiver has seen, lost, forgotten or heard a target. Either entity may have been despawned.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightMessage {
    /// Who perceived. It is the event's target.
    #[event_target]
    pub observer: Entity,
    /// Whom, or [`Entity::PLACEHOLDER`] for a noise or damage with no source.
    pub target: Entity,
    /// What happened.
    pub kind: SightEventKind,
}

/// A body has arrived, is stuck, and so on.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovementMessage {
    /// Whose body.
    pub entity: Entity,
    /// What happened.
    pub kind: MovementEventKind,
}

/// Something has happened to claimed cover.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverMessage {
    /// Who holds the claim.
    pub entity: Entity,
    /// The cover point.
    pub cover: CoverId,
    /// Its entity, if it is a [`CoverPoint`](crate::CoverPoint).
    pub point: Option<Entity>,
    /// What happened.
    pub kind: CoverEventKind,
    /// To whom the point is exposed.
    pub threat: Option<Entity>,
}

/// The world refused a component's value, a setting, a viewer or a step. It is also logged as a warning.
#[derive(Message, Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refused {
    /// The entity at fault, if it is known.
    pub entity: Option<Entity>,
    /// Why.
    pub error: Error,
}

impl Refused {
    pub(crate) fn logged(entity: Option<Entity>, error: Error) -> Self {
        match entity {
            Some(entity) => log::warn!("throng refused entity {entity}: {error}"),
            None => log::warn!("throng: {error}"),
        }
        Self { entity, error }
    }
}

/// Triggers each new message as an event. While nothing observes the type, that costs nothing for each.
fn trigger<M>(ecs: &mut World, cursor: &mut MessageCursor<M>)
where
    M: Message + Clone + for<'a> Event<Trigger<'a>: Default>,
{
    let observers = ecs.event_key::<M>().and_then(|key| ecs.observers().try_get_observers(key));
    if observers.is_some_and(|it| !it.global_observers().is_empty() || !it.entity_observers().is_empty()) {
        let events: Vec<_> = cursor.read(ecs.resource()).cloned().collect();
        events.into_iter().for_each(|event| ecs.trigger(event));
    } else {
        cursor.clear(ecs.resource());
    }
}

#[derive(Default)]
pub(crate) struct Cursors {
    refused: MessageCursor<Refused>,
    sight: MessageCursor<SightMessage>,
    movement: MessageCursor<MovementMessage>,
    cover: MessageCursor<CoverMessage>,
}

pub(crate) fn trigger_observers(ecs: &mut World, mut cursors: Local<Cursors>) {
    trigger(ecs, &mut cursors.refused);
    trigger(ecs, &mut cursors.sight);
    trigger(ecs, &mut cursors.movement);
    trigger(ecs, &mut cursors.cover);
    ecs.flush();
}
