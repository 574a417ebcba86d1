//! What a game reads back: events, sightings and memories.

use glam::Vec3;
use throng_runtime::{Environment, JobDef, Source, Store};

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
pub(crate) struct Knowledge<'a> {
    pub(super) perceiver: &'a Perceiver,
    pub(super) eyes: &'a Eyes,
    pub(super) watches: &'a [Watch],
    pub(super) remembered: &'a [Remembered],
    /// The low bits of the last frame's number.
    last_frame: u32,
    pub(super) now: Moment,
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

    pub fn sightings(self) -> impl Iterator<Item = Sighting> + 'a {
        let slots = self.watches.iter().enumerate().filter(|(_, watch)| !watch.is_empty());
        slots.map(move |(slot, _)| self.watched(slot))
    }

    pub fn memories(self) -> impl Iterator<Item = Memory> + 'a {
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

/// Sight's results: the last frame's, or in a job this frame's.
pub(crate) struct Results<'a, S> {
    pub sight: &'a Sight,
    pub source: &'a S,
    pub stamp: u64,
    /// The frame that gave them, and the time at its end.
    pub frame: u64,
    pub time: f64,
}

impl<'a, S: Source> Results<'a, S> {
    pub fn events(&self) -> impl Iterator<Item = SightEvent> + use<'a, S> {
        let Self { sight: Sight { state, .. }, source, stamp, .. } = *self;
        let departures = state.summary.iter(source, stamp).next().map_or(0, |last| last.departures);
        let departed = source.slice(state.departed)[..departures as usize].iter().map(StoredEvent::get);
        let chunks = state
            .looks
            .events
            .segments(source, stamp)
            .zip(source.slice(state.looks.observers).chunks(CHUNK_LOOKS));
        let looked = chunks.flat_map(|(events, observers)| events.iter().map(|event| event.get(observers)));
        departed.chain(looked).chain(state.reports.events.iter(source, stamp).map(StoredEvent::get))
    }

    pub fn of(&self, observer: AgentId) -> Result<Knowledge<'a>, Error> {
        Ok(self.of_row(self.sight.agents.part_row(self.source, &self.sight.agents.perceivers, observer)?))
    }

    fn of_row(&self, row: usize) -> Knowledge<'a> {
        let Self { sight: Sight { state, def, agents, .. }, source, .. } = *self;
        let perceiver = &source.slice(state.perceivers)[row];
        let progress = &source.slice(state.progress)[0];
        let id = agents.ids(source)[source.slice(agents.perceivers.agent_row)[row] as usize];
        Knowledge {
            perceiver,
            eyes: &source.slice(state.eyes.values)[perceiver.eyes as usize],
            watches: &source.slice(state.watches)[row * def.watch_slots()..][..def.watch_slots()],
            remembered: &source.slice(state.memories)[row * def.memory_slots()..][..def.memory_slots()],
            last_frame: self.frame as u32,
            now: Moment::at(self.time),
            underway: (progress.observer == id).then_some((
                progress.slot as usize,
                progress.frame,
                progress.began,
            )),
        }
    }
}

impl Sight {
    pub fn results<'a>(&'a self, store: &'a Store, stamp: u64) -> Results<'a, Store> {
        Results {
            sight: self,
            source: store,
            stamp,
            frame: self.clock.frame(store).wrapping_sub(1),
            time: self.clock.time(store),
        }
    }

    /// Declares what [`Results`] reads.
    pub fn results_read_by<E: Environment>(&self, job: JobDef<E>) -> JobDef<E> {
        let Self { state, agents, .. } = self;
        job.reads(agents.keys.handles)
            .reads(agents.keys.slots)
            .reads(agents.perceivers.agent_row)
            .reads(agents.perceivers.row_of_agent)
            .reads(state.perceivers)
            .reads(state.progress)
            .reads(state.eyes.values)
            .reads(state.watches)
            .reads(state.memories)
            .reads(state.departed)
            .reads(state.looks.observers)
            .reads_list(state.summary)
            .reads_list(state.looks.events)
            .reads_list(state.reports.events)
    }

    pub(super) fn knowledge<'a>(&'a self, store: &'a Store, row: usize) -> Knowledge<'a> {
        self.results(store, 0).of_row(row)
    }
}
