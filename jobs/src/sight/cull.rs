//! `sight.cull`: decides which targets each looking perceiver follows, and loses the others.

use bytemuck::Zeroable;
use throng_kernels::cull::{Found, MAX_KEPT, View};
use throng_kernels::lanes::prefetch;
use throng_runtime::{ChunkWriter, JobContext};

use super::budget::Progress;
use super::events::LookEvent;
use super::packed::Moment;
use super::records::{Memories, Perceiver, Remembered, Watch};
use super::schedule::CHUNK_LOOKS;
use super::subjects::{Subjects, warm};
use super::{LostReason, Sight, SightEventKind};
use crate::agents::NO_ROW;
use crate::base::{AgentId, set_bits};
use crate::inputs::{StageFrame, StageJob};

/// How far past the last look's farthest target the next search starts.
const REACH_MARGIN: f32 = 1.12;

/// One look's memories, and where its events go.
pub(super) struct Look<'a, 'list> {
    /// Its place in its chunk.
    pub index: usize,
    pub now: Moment,
    pub memories: Memories<'a>,
    pub events: &'a mut ChunkWriter<'list, LookEvent>,
}

impl Look<'_, '_> {
    #[inline]
    pub fn tell(&mut self, target: AgentId, kind: SightEventKind) {
        self.events.push(LookEvent::new(self.index, target, kind));
    }

    /// Reports the loss of a seen target, and remembers it.
    #[inline(never)]
    pub fn lose(&mut self, watch: &Watch, priority: bool, reason: LostReason) {
        self.tell(watch.target, SightEventKind::Lost(reason));
        if let Some(forgotten) = self.memories.insert(Remembered::lost(watch, priority, self.now)) {
            self.tell(forgotten, SightEventKind::Forgotten);
        }
    }
}

/// Brings a group of watches in line with what the cull found.
struct Merger<'a> {
    subjects: &'a Subjects<'a>,
    has_priority_slots: bool,
    /// The candidates, as ids and as agent rows.
    ids: [AgentId; MAX_KEPT],
    agents: [u32; MAX_KEPT],
    /// By the low bits of a slot, a guess at the candidate that has it. Never cleared, since guesses are checked.
    guesses: [u8; 1024],
}

impl Merger<'_> {
    fn has_slot_of_its_own(&self, agent: usize) -> bool {
        self.has_priority_slots && self.subjects.outline(agent).is_some_and(|outline| outline.has_priority())
    }

    /// `targets` comes in as `count` candidates, and goes out as the agent row of each watch.
    #[inline]
    fn merge(
        &mut self,
        look: &mut Look,
        view: &View,
        priority: bool,
        watches: &mut [Watch],
        targets: &mut [u32],
        count: usize,
    ) {
        for (candidate, &agent) in targets[..count].iter().enumerate() {
            let id = self.subjects.ids[agent as usize];
            (self.ids[candidate], self.agents[candidate]) = (id, agent);
            self.guesses[id.slot() % 1024] = candidate as u8;
        }
        let (mut followed, mut doubtful, mut free) = (0u64, 0u64, 0u64);
        for (slot, (watch, target)) in watches.iter().zip(&mut *targets).enumerate() {
            let guess = usize::from(self.guesses[watch.target.slot() % 1024]) % MAX_KEPT;
            let right = (guess < count) & (self.ids[guess] == watch.target);
            *target = core::hint::select_unpredictable(right, self.agents[guess], NO_ROW);
            followed |= u64::from(right) << guess;
            doubtful |= u64::from(!right & !watch.is_empty()) << slot;
            free |= u64::from(!right) << slot;
        }

        let mut lingering = 0u64;
        for slot in set_bits(doubtful) {
            let watch = &mut watches[slot];
            if let Some(candidate) = self.ids[..count].iter().position(|&id| id == watch.target) {
                targets[slot] = self.agents[candidate];
                (followed, free) = (followed | 1 << candidate, free ^ 1 << slot);
                continue;
            }
            if watch.is_seen() {
                match self.subjects.follow(view, look.memories.eyes, watch.target) {
                    Ok((agent, squared))
                        if squared > view.cone.range * view.cone.range
                            && self.has_slot_of_its_own(agent) == priority =>
                    {
                        (targets[slot], lingering) = (agent as u32, lingering | 1 << slot);
                        continue;
                    }
                    outcome => look.lose(watch, priority, outcome.err().unwrap_or(LostReason::Displaced)),
                }
            }
            *watch = Watch::default();
        }
        if lingering != 0 {
            free ^= self.keep_lingering(look, view, priority, watches, targets, lingering, count);
        }

        let newcomers = !followed & u64::MAX.unbounded_shr((64 - count) as u32);
        for (candidate, slot) in set_bits(newcomers).zip(set_bits(free)) {
            (watches[slot], targets[slot]) = (Watch::unchecked(self.ids[candidate]), self.agents[candidate]);
        }
    }

    /// Seen targets between the range and the lose-sight range are farther than every candidate, so the nearest
    /// of them stay in whatever slots are left. Returns those slots.
    #[cold]
    #[allow(clippy::too_many_arguments)]
    fn keep_lingering(
        &self,
        look: &mut Look,
        view: &View,
        priority: bool,
        watches: &mut [Watch],
        targets: &mut [u32],
        mut lingering: u64,
        count: usize,
    ) -> u64 {
        let eyes = look.memories.eyes;
        while lingering.count_ones() as usize > watches.len() - count {
            let distance = |&slot: &usize| {
                self.subjects.follow(view, eyes, watches[slot].target).map_or(0, |found| found.1.to_bits())
            };
            let Some(slot) = set_bits(lingering).max_by_key(distance) else { break };
            look.lose(&core::mem::take(&mut watches[slot]), priority, LostReason::Displaced);
            (targets[slot], lingering) = (NO_ROW, lingering ^ 1 << slot);
        }
        lingering
    }
}

impl Perceiver {
    #[inline]
    fn first_radius(&self, range: f32, cell_size: f32) -> f32 {
        if self.reach == 0 { cell_size } else { f32::from(self.reach) * (range / 255.0) * REACH_MARGIN }
    }

    #[inline]
    fn note_reach(&mut self, found: Found, keep: u32, range: f32) {
        let share = libm::sqrtf(found.farthest_squared) / range;
        self.reach = if found.count < keep { 255 } else { (share * 255.0 + 1.0) as u8 };
    }
}

impl Sight {
    pub(crate) fn cull_job(self) -> StageJob {
        let job = self.state.grid.read_by(StageJob::default()).reads(self.state.priority_targets);
        let job = job
            .writes_chunks(self.state.looks.observers, CHUNK_LOOKS)
            .writes_chunks(self.state.looks.targets, self.state.looks.watches_per_chunk)
            .writes_chunks(self.state.looks.costs, CHUNK_LOOKS)
            .writes_chunks(self.state.looks.cull_events, 1);
        self.per_looks(job, Self::cull)
    }

    fn cull(&self, job: &JobContext, frame: &StageFrame) {
        let (def, subjects, plan) = (&self.def, self.subjects(job), &job.read(self.state.looks.plan)[0]);
        let (looks, first_row) = self.state.looks.of_chunk(job);
        let (rows, agent_of_row) =
            (&job.read(self.state.looks.rows)[looks], job.read(self.agents.perceivers.agent_row));
        let (perceivers, observers) =
            (job.write(self.state.perceivers), job.write(self.state.looks.observers));

        let mut views = [View::zeroed(); CHUNK_LOOKS];
        let views = &mut views[..rows.len()];
        for ((view, observer), &row) in views.iter_mut().zip(&mut *observers).zip(rows) {
            let (agent, perceiver) =
                (agent_of_row[row as usize] as usize, &perceivers[row as usize - first_row]);
            *view = subjects.view(agent, &subjects.eyes[perceiver.eyes as usize]);
            view.first_radius = perceiver.first_radius(view.cone.range, def.cell_size);
            *observer = subjects.ids[agent];
        }

        let (ordinary, special) = (def.tracked_targets as usize, def.priority_targets as usize);
        let (targets, special_targets) =
            job.write(self.state.looks.targets).split_at_mut(CHUNK_LOOKS * ordinary);
        let [mut found, mut special_found] = [[Found::default(); CHUNK_LOOKS]; 2];
        self.state.grid.cull(
            job,
            frame,
            def,
            views,
            &mut targets[..views.len() * ordinary],
            &mut found[..views.len()],
        );
        let list = &job.read(self.state.priority_targets)[0];
        if special > 0 && !list.ids().is_empty() {
            let (kept, found) =
                (&mut special_targets[..views.len() * special], &mut special_found[..views.len()]);
            list.cull(&subjects, frame.kernels, def.priority_targets, views, kept, found);
        }

        let (watches, memories) = (job.write(self.state.watches), job.write(self.state.memories));
        let (next_expiry, costs) = (job.write(self.state.next_expiry), job.write(self.state.looks.costs));
        let own_rows = || rows.iter().map(|&row| row as usize - first_row);
        let watch_lines = |row: usize| watches[row * def.watch_slots()..][..ordinary].iter().step_by(2);
        warm(own_rows().flat_map(watch_lines).map(|watch| watch.points.into()));
        for row in own_rows() {
            let slot_of = |watch: &Watch| subjects.slots.get(watch.target.slot());
            watches[row * def.watch_slots()..][..ordinary].iter().filter_map(slot_of).for_each(prefetch);
        }
        warm(own_rows().map(|row| memories[row * def.memory_slots()].source.into()));
        let ids = targets[..rows.len() * ordinary].iter().map(|&agent| subjects.ids.get(agent as usize));
        warm(ids.map(|id| id.map_or(0, |id| id.0.slot)));
        let mut events = self.state.looks.events.writer(job, frame.stamp);
        let mut merger = Merger {
            subjects: &subjects,
            has_priority_slots: special > 0,
            ids: [AgentId::NONE; MAX_KEPT],
            agents: [0; MAX_KEPT],
            guesses: [0; 1024],
        };
        let now = Moment::at(frame.time);
        for (index, (view, &row)) in views.iter().zip(rows).enumerate() {
            let row = row as usize - first_row;
            let perceiver = &mut perceivers[row];
            perceiver.note_reach(found[index], def.tracked_targets, view.cone.range);
            let memories = Memories {
                slots: &mut memories[row * def.memory_slots()..][..def.memory_slots()],
                next_expiry: &mut next_expiry[row],
                eyes: &subjects.eyes[perceiver.eyes as usize],
            };
            let look = &mut Look { index, now, memories, events: &mut events };
            let watches = &mut watches[row * def.watch_slots()..][..def.watch_slots()];
            let targets = &mut targets[index * ordinary..][..ordinary];
            let special_targets = &mut special_targets[index * special..][..special];
            merger.merge(look, view, false, &mut watches[..ordinary], targets, found[index].count as usize);
            if special > 0 {
                let count = special_found[index].count as usize;
                merger.merge(look, view, true, &mut watches[ordinary..], special_targets, count);
            }
            if plan.budget.rays().is_some() {
                let all = targets.iter().chain(&*special_targets);
                perceiver.cost = rays_needed(&subjects, watches, all.clone(), &Progress::default());
                costs[index] = plan
                    .progress_of(observers[index])
                    .map_or(perceiver.cost, |progress| rays_needed(&subjects, watches, all, progress));
            }
        }
        job.write(self.state.looks.cull_events)[0] = events.written().len() as u32;
    }
}

fn rays_needed<'a>(
    subjects: &Subjects,
    watches: &[Watch],
    targets: impl Iterator<Item = &'a u32>,
    progress: &Progress,
) -> u16 {
    let rays = watches.iter().zip(targets).enumerate().filter_map(|(slot, (watch, &agent))| {
        Some(progress.remaining(slot, watch.target, subjects.outline(agent as usize)?.points).len() as u16)
    });
    rays.sum()
}
