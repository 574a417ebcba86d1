//! Runs the frame, and writes its events as messages.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use throng::{AgentId, CoverEventKind, Executor, HostPhysics, MovementEventKind, Serial, Threaded};

use crate::changes::Changes;
use crate::orders::OrderKind;
use crate::{CoverMessage, MovementMessage, Refused, SightMessage, Throng, ThrongSettings};

/// The step, for a game whose own physics is the level: see [`ThrongPlugin::with_own_step`](crate::ThrongPlugin::with_own_step).
#[derive(SystemParam)]
pub struct ThrongStep<'w, 's> {
    throng: ResMut<'w, Throng>,
    settings: Res<'w, ThrongSettings>,
    threaded: Local<'s, Option<Threaded<&'static TaskPool>>>,
    sight: MessageWriter<'w, SightMessage>,
    movement: MessageWriter<'w, MovementMessage>,
    cover: MessageWriter<'w, CoverMessage>,
    refusals: MessageWriter<'w, Refused>,
}

impl ThrongStep<'_, '_> {
    /// Runs one frame on the `ComputeTaskPool`, unless the game is paused, and writes the messages. What `physics` does not
    /// answer goes to the built-in level and obstacles.
    pub fn run(&mut self, physics: HostPhysics) {
        let seconds = self.throng.step_seconds;
        if self.settings.paused || self.throng.awaits_ground || seconds == 0.0 {
            return;
        }
        if self.threaded.is_none() {
            // This system is itself on one of the pool's threads, or holds the main one up.
            *self.threaded =
                ComputeTaskPool::try_get().map(|pool| Threaded::new(&**pool).at_most(pool.thread_num()));
        }
        let executor: &dyn Executor = self.threaded.as_ref().map_or(&Serial, |threaded| threaded);
        match self.throng.step_with_physics(seconds, executor, physics) {
            Ok(()) => self.write_messages(),
            Err(error) => _ = self.refusals.write(Refused::logged(None, error)),
        }
    }

    fn write_messages(&mut self) {
        let throng = &*self.throng;
        let sights = throng.sight_events().filter_map(|event| {
            let observer = throng.entity(event.observer)?;
            let target = if event.target == AgentId::NONE {
                Entity::PLACEHOLDER
            } else {
                throng.entity(event.target)?
            };
            Some(SightMessage { observer, target, kind: event.kind })
        });
        // `for_each` runs through the chained lists faster than `write_batch`, which pulls them one by one.
        sights.for_each(|message| _ = self.sight.write(message));
        self.cover.write_batch(throng.cover_events().filter_map(|event| {
            let threat = match event.kind {
                CoverEventKind::Exposed(threat) => throng.entity(threat),
                _ => None,
            };
            let point = throng.cover_entity(event.cover);
            Some(CoverMessage {
                entity: throng.entity(event.agent)?,
                cover: event.cover,
                point,
                kind: event.kind,
                threat,
            })
        }));
        let mut stranded = Vec::new();
        self.movement.write_batch(throng.movement_events().filter_map(|event| {
            stranded.extend((event.kind == MovementEventKind::Unreachable).then_some(event.agent));
            Some(MovementMessage { entity: throng.entity(event.agent)?, kind: event.kind })
        }));
        // A leader that has only fallen asleep will be back under another id.
        stranded
            .into_iter()
            .for_each(|agent| self.throng.retry_order(agent, OrderKind::Follow, Changes::STRANDED));
    }
}

pub(crate) fn step(mut step: ThrongStep) {
    step.run(HostPhysics::default());
}
