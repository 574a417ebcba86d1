//! What a game reads back: events, sightings and memories.

use glam::Vec3;
use throng_runtime::Store;

use super::events::StoredEvent;
use super::packed::Moment;
use super::profiles::Eyes;
use super::records::{Perceiver, Remembered, Watch};
use super::schedule::CHUNK_LOOKS;
use super::{Sight, SightEvent};
use crate::base::{AgentId, Error};

/// What an observer's last look made of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// The observer has not looked yet, or follows the target but has not had the rays for it.
    NotCheckedYet,
    /// A ray reached it.
    Seen,
    /// It is followed, and every ray was blocked.
    Hidden,
    /// It was not among the nearest wanted targets in the cone, so no ray was cast.
    NotTracked,
}

/// One observer's standing answer about one target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// The target.
    pub target: AgentId,
    /// The answer.
    pub visibility: Visibility,
    /// Frames since the look that gave it began: 0 for the last frame. `None` if not checked yet.
    pub age_frames: Option<u32>,
    /// The share of the target's points that rays reached, from 0 to 1.
    pub visible_fraction: f32,
    /// From 0 to 1. It builds while the target is seen, and decays while it is remembered.
    pub awareness: f32,
}

/// How an observer last learned of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemorySource {
    /// It saw it.
    Sight,
    /// [`World::report_noise`](crate::World::report_noise).
    Noise,
    /// [`World::report_damage`](crate::World::report_damage).
    Damage,
}

impl MemorySource {
    /// The reverse of `as u32`.
    pub(crate) fn from_code(code: u32) -> Self {
        [Self::Sight, Self::Noise, Self::Damage][code as usize]
    }
}

/// Where an observer last knew a target to be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Memory {
    /// The target. It may have despawned.
    pub target: AgentId,
    /// Its feet when last seen, or the place reported.
    pub position: Vec3,
    /// Its velocity when last seen, to within 0.4%. Zero for a report.
    pub velocity: Vec3,
    /// How it was learned.
    pub source: MemorySource,
    /// Whether it is still seen.
    pub seen: bool,
    /// Seconds since the start of the frame that last saw it or, once unseen, that lost it or had the report.
    pub age_seconds: f32,
}

/// One perceiver's records, between frames.
pub(super) struct Knowledge<'a> {
    pub perceiver: &'a Perceiver,
    pub eyes: &'a Eyes,
    pub watches: &'a [Watch],
    remembered: &'a [Remembered],
    /// The low bits of the last frame's number.
    last_frame: u32,
    now: Moment,
    /// Of an unfinished look: the watches that it has done, and when it began.
    underway: Option<(usize, u32, Moment)>,
}

impl<'a> Knowledge<'a> {
    /// The frame and the moment of the look behind a slot's answer.
    fn checked(&self, slot: usize) -> (u32, Moment) {
        let finished = (self.perceiver.looked_frame, self.perceiver.looked_at);
        self.underway
            .filter(|underway| slot < underway.0)
            .map_or(finished, |(_, frame, began)| (frame, began))
    }

    fn faded_awareness(&self, target: AgentId) -> f32 {
        let memory = self.remembered.iter().find(|memory| memory.target == target);
        memory.map_or(0.0, |memory| memory.awareness_at(self.now, self.eyes))
    }

    fn watched(&self, slot: usize) -> Sighting {
        let watch = &self.watches[slot];
        let visibility = match (watch.points, watch.visible) {
            (0, _) => Visibility::NotCheckedYet,
            (_, 0) => Visibility::Hidden,
            _ => Visibility::Seen,
        };
        Sighting {
            target: watch.target,
            visibility,
            age_frames: (watch.points > 0).then(|| self.last_frame.wrapping_sub(self.checked(slot).0)),
            visible_fraction: f32::from(watch.visible) / f32::from(watch.points.max(1)),
            awareness: if watch.is_seen() {
                watch.awareness.get()
            } else {
                self.faded_awareness(watch.target)
            },
        }
    }

    pub fn sighting(&self, target: AgentId) -> Sighting {
        if let Some(slot) = self.watches.iter().position(|watch| !watch.is_empty() && watch.target == target)
        {
            return self.watched(slot);
        }
        let looked = self.perceiver.is(Perceiver::HAS_LOOKED);
        Sighting {
            target,
            visibility: if looked { Visibility::NotTracked } else { Visibility::NotCheckedYet },
            age_frames: looked.then(|| self.last_frame.wrapping_sub(self.perceiver.looked_frame)),
            visible_fraction: 0.0,
            awareness: self.faded_awareness(target),
        }
    }

    fn memories(self) -> impl Iterator<Item = Memory> + 'a {
        let (now, remembered) = (self.now, self.remembered);
        let seen = self.watches.iter().enumerate().filter(|(_, watch)| watch.is_seen());
        let seen =
            seen.map(move |(slot, watch)| (Remembered::lost(watch, false, self.checked(slot).1), true));
        let unseen = remembered.iter().filter(|memory| !memory.is_empty()).map(|&memory| (memory, false));
        seen.chain(unseen).map(move |(memory, seen)| Memory {
            target: memory.target,
            position: memory.position,
            velocity: memory.velocity.get().into(),
            source: MemorySource::from_code(memory.source.into()),
            seen,
            age_seconds: now.seconds_since(memory.since),
        })
    }
}

impl Sight {
    pub fn sight_events<'a>(
        &'a self,
        store: &'a Store,
        stamp: u64,
    ) -> impl Iterator<Item = SightEvent> + use<'a> {
        let sight = &self.state;
        let departed = &store.get(sight.departed)
            [..self.sight_summary(store, stamp).map_or(0, |last| last.departures as usize)];
        let chunks = sight
            .looks
            .events
            .segments(store, stamp)
            .zip(store.get(sight.looks.observers).chunks(CHUNK_LOOKS));
        let looked = chunks.flat_map(|(events, observers)| events.iter().map(|event| event.get(observers)));
        let remembered = sight.reports.events.iter(store, stamp).map(StoredEvent::get);
        departed.iter().map(StoredEvent::get).chain(looked).chain(remembered)
    }

    pub fn sighting(&self, store: &Store, observer: AgentId, target: AgentId) -> Result<Sighting, Error> {
        Ok(self.knowledge(store, self.perceiver_row(store, observer)?).sighting(target))
    }

    pub fn sightings<'a>(
        &'a self,
        store: &'a Store,
        observer: AgentId,
    ) -> Result<impl Iterator<Item = Sighting> + use<'a>, Error> {
        let knowledge = self.knowledge(store, self.perceiver_row(store, observer)?);
        let slots = knowledge.watches.iter().enumerate().filter(|(_, watch)| !watch.is_empty());
        Ok(slots.map(move |(slot, _)| knowledge.watched(slot)))
    }

    pub fn memory(&self, store: &Store, observer: AgentId, target: AgentId) -> Result<Option<Memory>, Error> {
        Ok(self.memories(store, observer)?.find(|memory| memory.target == target))
    }

    pub fn memories<'a>(
        &'a self,
        store: &'a Store,
        observer: AgentId,
    ) -> Result<impl Iterator<Item = Memory> + use<'a>, Error> {
        Ok(self.knowledge(store, self.perceiver_row(store, observer)?).memories())
    }

    pub(super) fn knowledge<'a>(&'a self, store: &'a Store, row: usize) -> Knowledge<'a> {
        let (sight, def) = (&self.state, &self.def);
        let (perceiver, progress) = (&store.get(sight.perceivers)[row], &store.get(sight.progress)[0]);
        let id = self.agents.ids(store)[store.get(self.agents.perceivers.agent_row)[row] as usize];
        Knowledge {
            perceiver,
            eyes: &store.get(sight.eyes.values)[perceiver.eyes as usize],
            watches: &store.get(sight.watches)[row * def.watch_slots()..][..def.watch_slots()],
            remembered: &store.get(sight.memories)[row * def.memory_slots()..][..def.memory_slots()],
            last_frame: (self.clock.frame(store) as u32).wrapping_sub(1),
            now: Moment::at(self.clock.time(store)),
            underway: (progress.observer == id).then_some((
                progress.slot as usize,
                progress.frame,
                progress.began,
            )),
        }
    }
}
