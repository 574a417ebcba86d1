//! `sight.rays`: traces the lines to each followed target, a batch at a time.

use core::ops::Range;

use bytemuck::Zeroable;
use throng_runtime::{ChunkWriter, JobContext, Scatter};

use super::batch::{BATCH_RAYS, Batch};
use super::cull::Look;
use super::events::LookEvent;
use super::outcome::{Outcome, Recorder};
use super::packed::Moment;
use super::ration::Progress;
use super::records::{Memories, Perceiver, Remembered, Watch};
use super::schedule::{CHUNK_LOOKS, Plan};
use super::stats::Tally;
use super::subjects::{Subjects, warm};
use super::turns::Turn;
use super::{PerceptionDef, Sight, Sighted, TargetPoints};
use crate::{Frame, JobDef};

/// A watch whose rays are in the batch.
#[derive(Clone, Copy, Default)]
struct Pair {
    agent: u32,
    slot: u8,
    /// The target's points, and how many of them have been traced once this batch has.
    points: u8,
    traced: u8,
    /// Its requests in the batch, which follow those of the pair before.
    rays: u8,
}

/// One chunk of looks. A `look` counts from the chunk's first, and a `row` from the first of its range.
struct Tracer<'a> {
    def: &'a PerceptionDef,
    plan: &'a Plan,
    subjects: Subjects<'a>,
    viewer_distances: &'a [f32],
    /// The progress of a look that begins in this frame.
    fresh: Progress,
    unfinished: Scatter<'a, Progress>,

    first_row: usize,
    rows: &'a [u32],
    agent_of_row: &'a [u32],
    targets: &'a [u32],
    /// Under a budget of rays, each look's cost and allowance.
    rations: Option<(&'a [u16], &'a [u16])>,

    perceivers: &'a mut [Perceiver],
    turns: &'a mut [Turn],
    watches: &'a mut [Watch],
    memories: &'a mut [Remembered],
    next_expiry: &'a mut [Moment],
    events: ChunkWriter<'a, LookEvent>,
    sighted: ChunkWriter<'a, Sighted>,
    tally: &'a mut Tally,
}

impl Tracer<'_> {
    /// The look's row, and its agent.
    #[inline]
    fn observer(&self, look: usize) -> (usize, usize) {
        let row = self.rows[look] as usize;
        (row - self.first_row, self.agent_of_row[row] as usize)
    }

    #[inline]
    fn progress(&self, agent: usize) -> Progress {
        *self.plan.progress_of(self.subjects.ids[agent]).unwrap_or(&self.fresh)
    }

    /// Adds a look's rays to the batch and its pairs to `pairs`, and returns how many pairs.
    #[inline]
    fn ask(&self, look: usize, batch: &mut Batch, pairs: &mut [Pair]) -> usize {
        let ((row, observer), subjects) = (self.observer(look), &self.subjects);
        let (ordinary, special) = (self.def.tracked_targets as usize, self.def.priority_targets as usize);
        let targets = &self.targets[look * ordinary..][..ordinary];
        let special_targets = &self.targets[CHUNK_LOOKS * ordinary + look * special..][..special];
        let from = subjects.ray_from(observer, &subjects.eyes[self.perceivers[row].eyes as usize]);
        let ration = self
            .rations
            .map(|(_, allowed)| (self.progress(observer), batch.requests() + usize::from(allowed[look])));
        let mut count = 0;
        for (slot, watch) in
            self.watches[row * (ordinary + special)..][..ordinary + special].iter().enumerate()
        {
            let agent = if slot < ordinary { targets[slot] } else { special_targets[slot - ordinary] };
            let Some(outline) = subjects.outline(agent as usize) else { continue };
            let mut points = 0..usize::from(outline.points);
            if let Some((progress, last_request)) = &ration {
                points = progress.remaining(slot, watch.target, outline.points);
                points.end = points.end.min(points.start + last_request - batch.requests());
                if points.is_empty() {
                    continue;
                }
            }
            let (traced, rays) = (points.end as u8, points.len() as u8);
            pairs[count] = Pair { agent, slot: slot as u8, points: outline.points, traced, rays };
            count += 1;
            for point in points {
                batch.push(subjects.ray_to(&from, agent as usize, outline, point), watch.last_blocker());
            }
        }
        count
    }

    /// Records a look's answers, which start at `request` in the traced batch.
    #[inline]
    fn settle(&mut self, look: usize, batch: &Batch, mut request: usize, pairs: &[Pair]) {
        let (row, agent) = self.observer(look);
        let (def, progress, perceiver) = (self.def, self.progress(agent), &self.perceivers[row]);
        let eyes = &self.subjects.eyes[perceiver.eyes as usize];
        let watches = &mut self.watches[row * def.watch_slots()..][..def.watch_slots()];
        let slots = &mut self.memories[row * def.memory_slots()..][..def.memory_slots()];
        let memories = Memories { slots, next_expiry: &mut self.next_expiry[row], eyes };
        let mut recorder = Recorder {
            look: Look { index: look, now: self.fresh.began, memories, events: &mut self.events },
            subjects: &self.subjects,
            sighted: &mut self.sighted,
            faction: self.subjects.faction[agent].0.into(),
            feet: self.subjects.feet(agent),
            heading: self.subjects.heading(agent),
            fading: 0.75 / eyes.lose_range.max(1e-6),
            full_gain: progress.began.seconds_since(perceiver.looked_at) / eyes.notice_seconds.max(1e-6),
        };
        let mut visible = 0;
        for &Pair { agent, slot, points, traced, rays } in pairs {
            // Nothing is carried over unless an earlier frame began the pair.
            visible = (progress.visible as u8).min(traced - rays);
            let blocker = batch.answer(request);
            visible += u8::from(!blocker.is_blocked());
            for other in 1..usize::from(rays) {
                visible += u8::from(!batch.answer(request + other).is_blocked());
            }
            request += usize::from(rays);
            if traced == points {
                let priority = u32::from(slot) >= def.tracked_targets;
                recorder.record(
                    &mut watches[usize::from(slot)],
                    Outcome { agent, visible, points, blocker },
                    priority,
                );
                self.tally.pairs += 1;
            }
        }

        let put_off = self.rations.map_or(0, |(costs, allowed)| costs[look] - allowed[look]);
        self.tally.backlog += u32::from(put_off);
        if put_off == 0 {
            self.finish(row, agent, &progress);
        } else if let Some(last) = pairs.last() {
            // At most one look of a frame is cut short.
            let (observer, frame, began) = (self.subjects.ids[agent], progress.frame, progress.began);
            self.unfinished.set(0, Progress { observer, frame, began, ..stopped_at(last, visible, watches) });
        }
    }

    #[inline]
    fn finish(&mut self, row: usize, agent: usize, progress: &Progress) {
        let (perceiver, priority) = (&mut self.perceivers[row], &self.def.priority);
        let watches = &self.watches[row * self.def.watch_slots()..][..self.def.watch_slots()];
        if perceiver.is(Perceiver::HAS_LOOKED) {
            let results = watches.iter().filter(|watch| watch.points > 0).count();
            self.tally.count_replaced(self.fresh.frame.wrapping_sub(perceiver.looked_frame), results);
        }
        (perceiver.looked_frame, perceiver.looked_at) = (progress.frame, progress.began);
        perceiver.flags |= Perceiver::HAS_LOOKED;
        let special = &watches[self.def.tracked_targets as usize..];
        self.turns[row].set_priority(
            perceiver.is(Perceiver::BOOSTED)
                || priority.viewer_distance > 0.0 && self.viewer_distances[agent] < priority.viewer_distance
                || priority.seeing_priority_target && special.iter().any(Watch::is_seen)
                || priority.seeing_any_target && watches.iter().any(Watch::is_seen),
        );
    }

    fn warm(&self) {
        let (slots, ordinary) = (self.def.memory_slots(), self.def.tracked_targets as usize);
        self.subjects.warm(&self.targets[..self.rows.len() * ordinary]);
        warm(
            self.rows.iter().map(|&row| self.memories[(row as usize - self.first_row) * slots].source.into()),
        );
    }
}

impl Sight {
    pub(crate) fn rays_job(self) -> JobDef {
        let looks = self.looks;
        let job = self.obstacles.read_by(JobDef::new("sight.rays")).reads(self.viewer_distances);
        let job =
            job.reads(looks.targets).reads(looks.costs).reads(looks.allowances).reads(looks.cull_events);
        let job = job.writes_ranges(self.turns, looks.offsets).scatters(self.progress);
        self.per_looks(job.appends(looks.sighted).writes_chunks(looks.tallies, 1), Self::trace)
    }

    /// Answers a batch. Every ray of the stage goes through here.
    pub(super) fn trace_batch(&self, job: &JobContext, frame: &Frame, batch: &mut Batch, tally: &mut Tally) {
        let scene = self.obstacles.scene(job, frame);
        tally.count_rays(batch.trace(|rays, blockers| frame.trace(&scene, rays, blockers)));
    }

    fn tracer<'a>(&self, job: &'a JobContext, frame: &Frame<'a>) -> Tracer<'a> {
        let (plan, (looks, first_row)) = (&job.read(self.looks.plan)[0], self.looks.of_chunk(job));
        let of_looks = |buffer| &job.read(buffer)[looks.clone()];
        let mut tracer = Tracer {
            def: &frame.def.perception,
            plan,
            subjects: self.subjects(job),
            viewer_distances: job.read(self.viewer_distances),
            fresh: Progress {
                frame: frame.number as u32,
                began: Moment::at(frame.time),
                ..Progress::default()
            },
            unfinished: job.scatter(self.progress),
            first_row,
            rows: &job.read(self.looks.rows)[looks.clone()],
            agent_of_row: job.read(self.agents.perceivers.agent_row),
            targets: &job.read(self.looks.targets)[job.chunk() * self.looks.watches_per_chunk..],
            rations: plan
                .budget
                .rays()
                .map(|_| (of_looks(self.looks.costs), of_looks(self.looks.allowances))),
            perceivers: job.write(self.perceivers),
            turns: job.write(self.turns),
            watches: job.write(self.watches),
            memories: job.write(self.memories),
            next_expiry: job.write(self.next_expiry),
            events: self.looks.events.writer(job, frame.stamp),
            sighted: self.looks.sighted.writer(job, frame.stamp),
            tally: &mut job.write(self.looks.tallies)[0],
        };
        tracer.events.advance(job.read(self.looks.cull_events)[job.chunk()] as usize);
        tracer.tally.clear();
        tracer
    }

    fn trace(&self, job: &JobContext, frame: &Frame) {
        let mut tracer = self.tracer(job, frame);
        tracer.warm();
        let (looks, largest_look) = (tracer.rows.len(), tracer.def.watch_slots() * TargetPoints::MAX);
        let mut batch = Batch::zeroed();
        let mut pairs = [Pair::default(); BATCH_RAYS];
        // For each look, its first request in the batch, and its pairs.
        let mut asked: [(usize, Range<usize>); CHUNK_LOOKS] = [const { (0, 0..0) }; CHUNK_LOOKS];
        let mut next = 0;
        loop {
            let (first, mut pair_count) = (next, 0);
            while next < looks && batch.requests() + largest_look <= BATCH_RAYS {
                let (request, first_pair) = (batch.requests(), pair_count);
                pair_count += tracer.ask(next, &mut batch, &mut pairs[first_pair..]);
                asked[next] = (request, first_pair..pair_count);
                next += 1;
            }
            self.trace_batch(job, frame, &mut batch, tracer.tally);
            for (look, (request, own_pairs)) in (first..next).zip(&asked[first..]) {
                tracer.settle(look, &batch, *request, &pairs[own_pairs.clone()]);
            }
            if next == looks {
                return;
            }
            batch.clear();
        }
    }
}

/// Where a look stands after `last`, of whose points `visible` were clear.
fn stopped_at(last: &Pair, visible: u8, watches: &[Watch]) -> Progress {
    let slot = u32::from(last.slot);
    if last.traced == last.points {
        return Progress { slot: slot + 1, ..Progress::default() };
    }
    let (target, traced) = (watches[slot as usize].target, last.traced.into());
    Progress { slot, target, traced, visible: visible.into(), ..Progress::default() }
}
