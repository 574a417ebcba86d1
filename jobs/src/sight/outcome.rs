//! Turns the answers of looks into watch lists, events and memories.

use throng_kernels::lanes::prefetch;
use throng_kernels::sight::{Changes, MergeParams, Observer, Occluder, WatchBlock};
use throng_runtime::{Arena, ChunkWriter};

use super::events::LookEvent;
use super::look::Looker;
use super::moment::Moment;
use super::records::{Memories, Perceiver, Remembered, Watch, awareness_steps};
use super::targets::Group;
use super::{LostReason, SightEventKind, Sighted};
use crate::base::{AgentId, Faction, set_bits};

/// Distance and angle each leave this share of the gain of awareness, at least.
const LEAST_SHARE: f32 = 0.25;

/// Lists what a chunk's looks are aware of. Neighbours see the same targets, and most of those repeats are left out.
pub(super) struct Sightings<'a> {
    /// It has room for every pair.
    list: ChunkWriter<'a, Sighted>,
    recent: &'a mut [Sighted; 256],
}

impl<'a> Sightings<'a> {
    pub fn new(list: ChunkWriter<'a, Sighted>, arena: &mut Arena<'a>) -> Self {
        let recent: &mut [Sighted; 256] = arena.take_one_dirty();
        recent.fill(Sighted(u32::MAX));
        Self { list, recent }
    }

    #[inline]
    fn push(&mut self, agent: u32, faction: Faction) {
        let sighted = Sighted(agent * Faction::COUNT as u32 + u32::from(faction.0));
        self.list.spare()[0] = sighted;
        self.list.advance(usize::from(
            core::mem::replace(&mut self.recent[agent as usize % 256], sighted) != sighted,
        ));
    }
}

impl Looker<'_> {
    /// `first` is the place in the chunk of the first look under way.
    pub fn record(&mut self, first: usize) {
        let blocks = self.def.watch_blocks();
        let mut arena = core::mem::replace(&mut self.arena, Arena::new(&mut []));
        let mut scratch = arena.reborrow();
        let observers = scratch.take_dirty::<Observer>(self.count);
        let previous = scratch.take_dirty::<WatchBlock>(self.count * blocks);
        let changes = scratch.take::<Changes>(self.count * blocks);
        observers.iter_mut().enumerate().for_each(|(index, observer)| *observer = self.observer(index));
        let aware_at = awareness_steps(self.def.aware_at).into();
        let params = MergeParams { blocks: blocks as u32, least_share: LEAST_SHARE, aware_at };
        let targets = self.targets.records;
        self.frame.kernels.sight.merge(
            &params,
            observers,
            self.answers,
            targets,
            self.watches,
            previous,
            changes,
        );

        // Why a target was lost is two cache misses away. Loops of their own keep many of those in flight.
        let lost = scratch.take_dirty::<AgentId>(8 * changes.len());
        let mut count = 0;
        for (block, changes) in changes.iter().enumerate() {
            for lane in set_bits(changes.lost.into()) {
                lost[count] = Watch::read(previous, 8 * block + lane).target;
                self.subjects.slots.get(lost[count].slot()).into_iter().for_each(prefetch);
                count += 1;
            }
        }
        lost[..count]
            .iter()
            .filter_map(|id| id.0.row_in(self.subjects.slots))
            .for_each(|agent| self.subjects.prefetch(agent, false));

        for (index, (previous, changes)) in previous.chunks(blocks).zip(changes.chunks(blocks)).enumerate() {
            let checked = self.tell(index, first + index, previous, changes);
            self.finish(index, checked);
        }
        self.arena = arena;
    }

    #[inline]
    fn observer(&self, index: usize) -> Observer {
        let look = &self.looks[index];
        let search = &self.searches[index];
        let perceiver = &self.perceivers[look.row as usize];
        let eyes = &self.subjects.eyes[perceiver.eyes as usize];
        Observer {
            feet: self.subjects.feet(look.agent as usize).into(),
            gain: look.progress.began.seconds_since(perceiver.looked_at) * eyes.gain,
            heading: search.view.facing,
            fading: (1.0 - LEAST_SHARE) / eyes.cone.range.max(1e-6),
            watched: search.watched,
            answers: look.answers,
        }
    }

    /// Reports a look's losses and then its new sightings, and returns how many targets it checked.
    #[inline]
    fn tell(&mut self, index: usize, in_chunk: usize, previous: &[WatchBlock], changes: &[Changes]) -> u32 {
        let look = &self.looks[index];
        let row = look.row as usize;
        let now = Moment::at(self.frame.time);
        let eyes = &self.subjects.eyes[self.perceivers[row].eyes as usize];
        let slots = &mut self.memories[row * self.def.memory_slots()..][..self.def.memory_slots()];
        let mut memories = Memories { slots, next_expiry: &mut self.next_expiry[row], eyes };

        for (block, changes) in changes.iter().enumerate() {
            for lane in set_bits(changes.lost.into()) {
                let watch = Watch::read(previous, 8 * block + lane);
                let target = self.subjects.target(watch.target);
                let has_priority = target.is_some_and(|(_, outline)| outline.has_priority());
                let farthest = look.farthest[self.def.group(has_priority) as usize];
                let reason = match self.subjects.follow(&self.searches[index].view, target) {
                    Ok(rank) if rank > farthest => LostReason::Displaced,
                    Ok(_) => LostReason::Blocked,
                    Err(reason) => reason,
                };
                self.events.push(LookEvent::new(in_chunk, watch.target, SightEventKind::Lost(reason)));
                if let Some(forgotten) = memories.insert(Remembered::lost(&watch, has_priority, now)) {
                    self.events.push(LookEvent::new(in_chunk, forgotten, SightEventKind::Forgotten));
                }
            }
        }

        let first_block = index * changes.len();
        let faction = self.subjects.faction[look.agent as usize];
        let mut checked = 0;
        for (block, changes) in changes.iter().enumerate() {
            let target =
                |lane: usize| &self.targets.records[self.answers[first_block + block][lane].place() as usize];
            let mut aware = changes.aware;
            for lane in set_bits(changes.seen.into()) {
                let id = bytemuck::cast(target(lane).id);
                self.events.push(LookEvent::new(in_chunk, id, SightEventKind::Seen));
                let remembered = memories.take(id, now);
                let awareness = if eyes.def.notice_seconds == 0.0 { 1.0 } else { remembered };
                let watches = &mut self.watches[self.searches[index].watched[0] as usize + block];
                watches.state[lane].awareness = awareness_steps(awareness);
                aware |= u8::from(awareness >= self.def.aware_at) << lane;
            }
            set_bits(aware.into()).for_each(|lane| self.sighted.push(target(lane).row, faction));
            checked += changes.checked.count_ones();
        }
        checked
    }

    /// Leaves the perceiver ready for its next look, or for the rest of this one.
    #[inline]
    fn finish(&mut self, index: usize, checked: u32) {
        let look = &self.looks[index];
        let row = look.row as usize;
        let perceiver = &mut self.perceivers[row];
        let has_stopped = look.backlog > 0;
        perceiver.watched = look.answers;
        perceiver.set(Perceiver::UNFINISHED, has_stopped);
        for (slot, (kept, &occluder)) in
            perceiver.occluders.iter_mut().zip(&self.searches[index].occluders).enumerate()
        {
            *kept = Occluder(occluder.0 * ((look.useful >> slot & 1) | u32::from(has_stopped)));
        }
        self.tally.pairs += checked;
        self.tally.backlog += look.backlog;

        if has_stopped {
            self.progress[row] = look.progress;
            let needed = look.progress.spent.saturating_add(look.backlog);
            if needed > perceiver.cost {
                // By a half at least, so that a long look takes few frames.
                perceiver.cost = needed.max(perceiver.cost.saturating_add(perceiver.cost / 2));
            }
        } else {
            if perceiver.is(Perceiver::HAS_LOOKED) {
                self.tally.count_replaced(
                    (self.frame.number as u32).wrapping_sub(perceiver.looked_frame),
                    look.answers,
                );
            }
            perceiver.cost = look.progress.spent;
            perceiver.looked_frame = look.progress.frame;
            perceiver.looked_at = look.progress.began;
            perceiver.set(Perceiver::HAS_LOOKED, true);
        }

        let priority = &self.def.priority;
        self.turns[row].set_priority(
            has_stopped
                || perceiver.is(Perceiver::BOOSTED)
                || priority.viewer_distance > 0.0
                    && self.viewer_distances[look.agent as usize] < priority.viewer_distance
                || priority.seeing_priority_target && look.seen[Group::Priority as usize] > 0
                || priority.seeing_any_target && look.seen != [0; 2],
        );
    }
}
