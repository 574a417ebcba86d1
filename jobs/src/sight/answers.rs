//! What a game reads back: events, sightings and memories.

use glam::Vec3;
use throng_kernels::sight::{WatchBlock, WatchState};
use throng_runtime::{Environment, JobDef, Slot, Source, Store};

use super::events::StoredEvent;
use super::moment::Moment;
use super::profiles::Eyes;
use super::records::{AWARENESS_STEPS, Perceiver, Remembered, Watch};
use super::schedule::CHUNK_LOOKS;
use super::{Sight, SightEvent};
use crate::base::{AgentId, Error};

/// What an observer's last look made of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// The observer has not looked yet, or has the target in its cone but has not had the rays for it.
    NotCheckedYet,
    /// A ray reached it.
    Seen,
    /// It is in the cone, and every line to it is blocked. Only the nearest are listed, in the slots that the seen leave.
    Hidden,
    /// It is neither seen nor listed as hidden: it is unwanted, out of the cone or despawned, or the slots are full.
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
    /// Frames since the observer's last whole look began: 0 for the last frame. `None` if not checked yet.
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
    /// The target, or [`AgentId::NONE`] for the last noise or damage that had no source.
    pub target: AgentId,
    /// Its feet when last seen, or the place reported.
    pub position: Vec3,
    /// Its velocity when last seen, to within 0.4%. Zero for a report.
    pub velocity: Vec3,
    /// How it was learned.
    pub source: MemorySource,
    /// From 0 to 1, as in [`Sighting`].
    pub awareness: f32,
    /// Whether it is still seen.
    pub seen: bool,
    /// Seconds since the start of the frame that last saw it or, once unseen, that lost it or had the report.
    pub age_seconds: f32,
}

/// One perceiver's records, between frames.
#[derive(Clone, Copy)]
pub(crate) struct Knowledge<'a> {
    pub(super) perceiver: &'a Perceiver,
    pub(super) eyes: &'a Eyes,
    list: &'a [WatchBlock],
    pub(super) remembered: &'a [Remembered],
    slots: &'a [Slot],
    /// The low bits of the last frame's number.
    last_frame: u32,
    pub(super) now: Moment,
}

impl<'a> Knowledge<'a> {
    /// Those of despawned targets too, whose loss the next look reports.
    pub(super) fn watches(self) -> impl Iterator<Item = Watch> + 'a {
        (0..self.perceiver.watched as usize).map(move |entry| Watch::read(self.list, entry))
    }

    fn lives(&self, target: AgentId) -> bool {
        target.0.row_in(self.slots).is_some()
    }

    /// `state` is `None` for a target that is not on the watch list.
    fn answer(&self, target: AgentId, state: Option<WatchState>) -> Sighting {
        let visibility = match state {
            None if self.perceiver.is(Perceiver::HAS_LOOKED) => Visibility::NotTracked,
            None | Some(WatchState { points: 0, .. }) => Visibility::NotCheckedYet,
            Some(WatchState { visible: 0, .. }) => Visibility::Hidden,
            Some(_) => Visibility::Seen,
        };
        let WatchState { awareness, visible, points } = state.unwrap_or_default();
        let remembered = || self.remembered.iter().find(|memory| memory.is_of(target));
        let age = self.last_frame.wrapping_sub(self.perceiver.looked_frame);
        Sighting {
            target,
            visibility,
            age_frames: (visibility != Visibility::NotCheckedYet).then_some(age),
            visible_fraction: f32::from(visible) / f32::from(points.max(1)),
            awareness: match visibility {
                Visibility::Seen => f32::from(awareness) / AWARENESS_STEPS,
                _ => remembered().map_or(0.0, |memory| memory.awareness_at(self.now, self.eyes)),
            },
        }
    }

    pub fn sighting(self, target: AgentId) -> Sighting {
        self.sightings()
            .find(|sighting| sighting.target == target)
            .unwrap_or_else(|| self.answer(target, None))
    }

    pub fn sightings(self) -> impl Iterator<Item = Sighting> + 'a {
        let living = self.watches().filter(move |watch| self.lives(watch.target));
        living.map(move |watch| self.answer(watch.target, Some(watch.state)))
    }

    pub fn memories(self) -> impl Iterator<Item = Memory> + 'a {
        let seen = self.watches().filter(Watch::is_seen);
        let seen = seen.map(move |watch| (Remembered::lost(&watch, false, self.perceiver.looked_at), true));
        let unseen =
            self.remembered.iter().filter(|memory| !memory.is_empty()).map(|&memory| (memory, false));
        let listed = seen
            .chain(unseen)
            .filter(move |(memory, _)| memory.target == AgentId::NONE || self.lives(memory.target));
        listed.map(move |(memory, seen)| Memory {
            target: memory.target,
            position: memory.position,
            velocity: memory.velocity.get().into(),
            source: MemorySource::from_code(memory.source.into()),
            awareness: memory.awareness_at(if seen { memory.since } else { self.now }, self.eyes),
            seen,
            age_seconds: self.now.seconds_since(memory.since),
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
        let [departures, reports, listeners] = state
            .summary
            .iter(source, stamp)
            .next()
            .map_or([0; 3], |last| [last.departures, last.reports, last.listeners]);
        let departed = source.slice(state.departed)[..departures as usize].iter().map(StoredEvent::get);
        let chunks = state
            .looks
            .events
            .segments(source, stamp)
            .zip(source.slice(state.looks.observers).chunks(CHUNK_LOOKS));
        let looked = chunks.flat_map(|(events, observers)| events.iter().map(|event| event.get(observers)));
        departed.chain(looked).chain(state.reports.events(
            source,
            stamp,
            reports as usize,
            listeners as usize,
        ))
    }

    pub fn of(&self, observer: AgentId) -> Result<Knowledge<'a>, Error> {
        Ok(self.of_row(self.sight.agents.part_row(self.source, &self.sight.agents.perceivers, observer)?))
    }

    fn of_row(&self, row: usize) -> Knowledge<'a> {
        let Self { sight: Sight { state, def, agents, .. }, source, .. } = *self;
        let perceiver = &source.slice(state.perceivers)[row];

        Knowledge {
            perceiver,
            eyes: &source.slice(state.eyes.values)[perceiver.eyes as usize],
            list: &source.slice(state.watches)[row * def.watch_blocks()..],
            slots: source.slice(agents.keys.slots),
            remembered: &source.slice(state.memories)[row * def.memory_slots()..][..def.memory_slots()],
            last_frame: self.frame as u32,
            now: Moment::at(self.time),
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
        state
            .reports
            .results_read_by(job)
            .reads(agents.keys.slots)
            .reads(agents.perceivers.row_of_agent)
            .reads(state.perceivers)
            .reads(state.eyes.values)
            .reads(state.watches)
            .reads(state.memories)
            .reads(state.departed)
            .reads(state.looks.observers)
            .reads_list(state.summary)
            .reads_list(state.looks.events)
    }

    pub(super) fn knowledge<'a>(&'a self, store: &'a Store, row: usize) -> Knowledge<'a> {
        self.results(store, 0).of_row(row)
    }
}
