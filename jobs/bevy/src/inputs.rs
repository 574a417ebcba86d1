//! Reads what has changed into the world, in an order that does not depend on Bevy's archetypes.

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_time::{Fixed, Time};
use throng::{AgentId, Capacity, CoverId, Error, MAX_AGENTS, MAX_DT};

use crate::changes::{Change, Changes, is_disabled, is_ours, note_changes};
use crate::edits::Edits;
use crate::host_moves::HostMoves;
use crate::viewers::Viewers;
use crate::{Agent, Refused, Throng, ThrongSettings};

/// An entity that has changed.
pub(crate) struct Subject<'a> {
    pub entity: EntityRef<'a>,
    pub change: Change,
    pub is_disabled: bool,
    pub agent: Option<AgentId>,
}

impl Subject<'_> {
    pub fn id(&self) -> Entity {
        self.entity.id()
    }

    pub fn changed(&self, any: Changes) -> bool {
        self.change.changes.intersects(any)
    }
}

/// One step's reading. Each kind of component adds its methods in its own file.
pub(crate) struct Inputs<'a> {
    pub ecs: &'a World,
    pub throng: &'a mut Throng,
    pub commands: Commands<'a, 'a>,
}

impl Inputs<'_> {
    /// Reports an error as a [`Refused`].
    pub fn check<T>(&mut self, entity: impl Into<Option<Entity>>, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| _ = self.commands.write_message(Refused::logged(entity.into(), error))).ok()
    }

    /// Doubles the room for agents, obstacles or cover if `add` finds none.
    pub fn growing<T>(&mut self, add: impl Fn(&mut throng::World) -> Result<T, Error>) -> Result<T, Error> {
        const MAX_OTHERS: u32 = 1 << 20;
        add(self.throng).or_else(|error| {
            let mut capacity: Capacity = self.throng.def().capacity;
            let (room, most) = match error {
                Error::Full { setting: "capacity.agents", .. } => (&mut capacity.agents, MAX_AGENTS),
                Error::Full { setting: "capacity.obstacles", .. } => (&mut capacity.obstacles, MAX_OTHERS),
                Error::Full { setting: "capacity.cover_points", .. } => {
                    (&mut capacity.cover_points, MAX_OTHERS)
                }
                _ => return Err(error),
            };
            *room = (2 * *room).clamp(64, most);
            self.throng.grow(capacity)?;
            add(self.throng)
        })
    }

    fn read_pending(&mut self) {
        let ecs = self.ecs;
        let Throng { pending, links, .. } = self.throng;
        let mut subjects = Vec::with_capacity(pending.by_entity.len());
        for (id, change) in pending.by_entity.drain() {
            match ecs.get_entity(id).ok().filter(is_ours) {
                Some(entity) => {
                    let agent = links.of(id).agent;
                    subjects.push(Subject { entity, change, is_disabled: is_disabled(ecs, entity), agent });
                }
                None => _ = links.by_entity.remove(&id),
            }
        }
        // By ids and then by arrival, since entities' numbers differ between peers, and after a restore.
        subjects.sort_by_cached_key(|subject| {
            let link = &links.by_entity[&subject.id()];
            let props = (link.obstacle.as_ref().map(|it| it.id.to_bits()), link.cover.map(CoverId::to_bits));
            (link.agent.is_none(), link.agent, props, subject.change.arrival, subject.id().index_u32())
        });
        for subject in &subjects {
            self.read_obstacle(subject);
            self.read_cover_point(subject);
        }
        subjects.retain(|subject| subject.entity.contains::<Agent>());
        self.put_to_sleep(&mut subjects);
        // All must have their ids before one can follow or remember another.
        subjects.retain_mut(|subject| self.read_agent(subject));
        for subject in &mut subjects {
            self.wake(subject);
            self.read_order(subject);
        }
    }
}

/// Which clock a step takes its length from.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) enum Clock {
    Fixed,
    /// The generic `Time` of the plugin's schedule.
    Schedule,
}

pub(crate) fn read_inputs(
    ecs: &mut World,
    viewers: &mut Viewers,
    mut host_moves: Local<HostMoves>,
    mut edits: Local<Edits>,
) {
    let seconds = match ecs.resource::<Clock>() {
        Clock::Fixed => ecs.resource::<Time<Fixed>>().timestep().as_secs_f32(),
        Clock::Schedule => ecs.resource::<Time>().delta_secs().min(MAX_DT),
    };
    let mut read_moves = |ecs: &mut World, throng: &mut Throng| {
        edits.read(ecs, throng);
        host_moves.read(ecs, throng);
    };
    let mut queue = CommandQueue::default();
    ecs.resource_scope(|ecs, mut throng: Mut<Throng>| {
        let throng = &mut *throng;
        throng.step_seconds = seconds;
        note_changes(ecs, throng);
        let mut inputs = Inputs { ecs, throng, commands: Commands::new(&mut queue, ecs) };
        inputs.read_settings(ecs.resource::<ThrongSettings>());
        inputs.read_viewers(viewers);
        inputs.read_pending();
        throng.await_ground();
        if queue.is_empty() {
            read_moves(ecs, throng);
        }
    });
    if !queue.is_empty() {
        // The commands say who moves what. They set off observers, for which the resource must be back in place.
        queue.apply(ecs);
        ecs.resource_scope(|ecs, mut throng: Mut<Throng>| read_moves(ecs, &mut throng));
    }
}
