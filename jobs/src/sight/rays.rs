//! `sight.rays`: traces the lines to each followed target, a batch at a time.

use core::ops::Range;

use bytemuck::Zeroable;
use throng_kernels::cull::{Observer, PackedVelocity};
use throng_kernels::lanes::{max, prefetch};
use throng_runtime::{ChunkWriter, JobContext, Scatter};

use super::batch::{BATCH_RAYS, Batch};
use super::budget::Progress;
use super::cull::Look;
use super::events::LookEvent;
use super::outcome::{NOTICE, Outcomes, Recorder, Sightings};
use super::packed::{Awareness, Moment};
use super::pairs::{Pair, Pairs, Watched};
use super::phases::Turn;
use super::records::{Memories, Perceiver, Remembered, Watch};
use super::schedule::{CHUNK_LOOKS, Plan};
use super::stats::Tally;
use super::subjects::Subjects;
use super::{PerceptionDef, Sight, Sighted, TargetPoints};
use crate::inputs::{StageFrame, StageJob};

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
    budgets: Option<(&'a [u16], &'a [u16])>,

    perceivers: &'a mut [Perceiver],
    turns: &'a mut [Turn],
    watches: &'a mut [Watch],
    memories: &'a mut [Remembered],
    next_expiry: &'a mut [Moment],
    events: ChunkWriter<'a, LookEvent>,
    sighted: Sightings<'a>,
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
    fn progress(&self, agent: usize) -> &Progress {
        self.plan.progress_of(self.subjects.ids[agent]).unwrap_or(&self.fresh)
    }

    /// Asks for a look's rays, and describes its perceiver.
    #[inline]
    fn ask(&self, look: usize, pairs: &mut Pairs) -> Observer {
        let ((row, agent), subjects) = (self.observer(look), &self.subjects);
        let (ordinary, special) = (self.def.tracked_targets as usize, self.def.priority_targets as usize);
        let (perceiver, progress) = (&self.perceivers[row], self.progress(agent));
        let eyes = &subjects.eyes[perceiver.eyes as usize];
        self.memories.get(row * self.def.memory_slots()).into_iter().for_each(prefetch);
        let mut watched = Watched {
            look,
            eye: subjects.ray_from(agent, eyes),
            first_slot: 0,
            watches: &self.watches[row * (ordinary + special)..][..ordinary + special],
            targets: &self.targets[look * ordinary..][..ordinary],
        };
        let last_request =
            self.budgets.map(|(_, allowed)| pairs.batch.requests() + usize::from(allowed[look]));
        let mut ask = |watched: &Watched| match last_request {
            None => pairs.ask(subjects, watched, |_, _, points, _| 0..points.into()),
            Some(last_request) => pairs.ask(subjects, watched, |slot, watch, points, requests| {
                let Range { start, end } = progress.remaining(slot, watch.target, points);
                start..end.min(start + last_request - requests)
            }),
        };
        ask(&watched);
        if special > 0 {
            (watched.first_slot, watched.watches) = (ordinary, &watched.watches[ordinary..]);
            watched.targets = &self.targets[CHUNK_LOOKS * ordinary + look * special..][..special];
            ask(&watched);
        }
        let seconds = progress.began.seconds_since(perceiver.looked_at);
        Observer {
            feet: subjects.feet(agent).into(),
            gain: seconds * Awareness::STEPS / max(eyes.def.notice_seconds, 1e-6),
            heading: subjects.heading(agent),
            fading: (1.0 - NOTICE.least_share) / max(eyes.lose_range, 1e-6),
            spare: 0,
        }
    }

    /// Records a look's answers.
    #[inline]
    fn settle(&mut self, look: usize, outcomes: &Outcomes) {
        let (row, agent) = self.observer(look);
        let (def, progress) = (self.def, *self.progress(agent));
        let eyes = &self.subjects.eyes[self.perceivers[row].eyes as usize];
        let slots = &mut self.memories[row * def.memory_slots()..][..def.memory_slots()];
        let memories = Memories { slots, next_expiry: &mut self.next_expiry[row], eyes };
        let mut recorder = Recorder {
            look: Look { index: look, now: self.fresh.began, memories, events: &mut self.events },
            watches: &mut self.watches[row * def.watch_slots()..][..def.watch_slots()],
            sighted: &mut self.sighted,
            faction: self.subjects.faction[agent].0.into(),
            ordinary_slots: def.tracked_targets,
            visible: progress.visible as u8,
        };
        recorder.record(outcomes);
        let (Recorder { visible, watches, .. }, pairs) = (recorder, outcomes.pairs);
        self.tally.pairs +=
            pairs.len() as u32 - u32::from(pairs.last().is_some_and(|last| last.traced < last.points));

        let put_off = self.budgets.map_or(0, |(costs, allowed)| costs[look] - allowed[look]);
        self.tally.backlog += u32::from(put_off);
        if put_off == 0 {
            self.finish(row, agent, &progress, pairs.len());
        } else if let Some(last) = pairs.last() {
            // At most one look of a frame is cut short.
            let (observer, frame, began) = (self.subjects.ids[agent], progress.frame, progress.began);
            self.unfinished.set(0, Progress { observer, frame, began, ..stopped_at(last, visible, watches) });
        }
    }

    #[inline]
    fn finish(&mut self, row: usize, agent: usize, progress: &Progress, pairs: usize) {
        let (perceiver, priority) = (&mut self.perceivers[row], &self.def.priority);
        let watches = &self.watches[row * self.def.watch_slots()..][..self.def.watch_slots()];
        if perceiver.is(Perceiver::HAS_LOOKED) {
            // Under a budget of rays, an earlier frame may have checked some of them.
            let results =
                self.budgets.map_or(pairs, |_| watches.iter().filter(|watch| watch.points > 0).count());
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
}

impl Sight {
    pub(crate) fn rays_job(self) -> StageJob {
        let looks = self.state.looks;
        let job = self.obstacles.read_by(StageJob::default()).reads(self.viewer_distances);
        let job =
            job.reads(looks.targets).reads(looks.costs).reads(looks.allowances).reads(looks.cull_events);
        let job = job.writes_ranges(self.state.turns, looks.offsets).scatters(self.state.progress);
        self.per_looks(job.appends(looks.sighted).writes_chunks(looks.tallies, 1), Self::trace)
    }

    /// Answers a batch. Every ray of the stage goes through here.
    pub(super) fn trace_batch(
        &self,
        job: &JobContext,
        frame: &StageFrame,
        batch: &mut Batch,
        tally: &mut Tally,
    ) {
        let scene = frame.scene(job, self.obstacles);
        tally.count_rays(batch.trace(|rays, blockers| frame.trace(&scene, rays, blockers)));
    }

    fn tracer<'a>(
        &'a self,
        job: &'a JobContext,
        frame: &StageFrame<'a>,
        sighted: &'a mut [Sighted],
    ) -> Tracer<'a> {
        let (plan, (looks, first_row)) =
            (&job.read(self.state.looks.plan)[0], self.state.looks.of_chunk(job));
        let of_looks = |buffer| &job.read(buffer)[looks.clone()];
        let mut tracer = Tracer {
            def: &self.def,
            plan,
            subjects: self.subjects(job),
            viewer_distances: job.read(self.viewer_distances),
            fresh: Progress {
                frame: frame.number as u32,
                began: Moment::at(frame.time),
                ..Progress::default()
            },
            unfinished: job.scatter(self.state.progress),
            first_row,
            rows: &job.read(self.state.looks.rows)[looks.clone()],
            agent_of_row: job.read(self.agents.perceivers.agent_row),
            targets: &job.read(self.state.looks.targets)[job.chunk() * self.state.looks.watches_per_chunk..],
            budgets: plan
                .budget
                .rays()
                .map(|_| (of_looks(self.state.looks.costs), of_looks(self.state.looks.allowances))),
            perceivers: job.write(self.state.perceivers),
            turns: job.write(self.state.turns),
            watches: job.write(self.state.watches),
            memories: job.write(self.state.memories),
            next_expiry: job.write(self.state.next_expiry),
            events: self.state.looks.events.writer(job, frame.stamp),
            sighted: Sightings::new(sighted),
            tally: &mut job.write(self.state.looks.tallies)[0],
        };
        tracer.events.advance(job.read(self.state.looks.cull_events)[job.chunk()] as usize);
        tracer.tally.clear();
        tracer
    }

    fn trace(&self, job: &JobContext, frame: &StageFrame) {
        let mut sighted = self.state.looks.sighted.writer(job, frame.stamp);
        let mut tracer = self.tracer(job, frame, sighted.spare());
        let (looks, largest_look) = (tracer.rows.len(), tracer.def.watch_slots() * TargetPoints::MAX);
        let all_velocities = job.read_padded(self.agents.velocity);
        tracer
            .subjects
            .prefetch(&tracer.targets[..looks * tracer.def.tracked_targets as usize], all_velocities);
        let (mut pairs, mut observers) = (Pairs::new(), [Observer::zeroed(); CHUNK_LOOKS]);
        let (mut gains, mut velocities) = ([0; BATCH_RAYS], [PackedVelocity::default(); BATCH_RAYS]);
        // For each look, its first request in the batch, and its pairs.
        let mut asked: [(usize, Range<usize>); CHUNK_LOOKS] = [const { (0, 0..0) }; CHUNK_LOOKS];
        let mut next = 0;
        while next < looks {
            let first = next;
            pairs.clear();
            while next < looks && pairs.batch.requests() + largest_look <= BATCH_RAYS {
                let (request, first_pair) = (pairs.batch.requests(), pairs.list.len());
                observers[next] = tracer.ask(next, &mut pairs);
                asked[next] = (request, first_pair..pairs.list.len());
                next += 1;
            }
            self.trace_batch(job, frame, &mut pairs.batch, tracer.tally);
            let (gains, velocities) = (&mut gains[..pairs.list.len()], &mut velocities[..pairs.list.len()]);
            frame.kernels.sight.notice(
                &NOTICE,
                &pairs.glimpses,
                &observers,
                bytemuck::cast_slice(all_velocities),
                gains,
                velocities,
            );
            for (look, (request, own)) in (first..next).zip(&asked[first..]) {
                let outcomes = Outcomes {
                    pairs: &pairs.list[own.clone()],
                    glimpses: &pairs.glimpses[own.clone()],
                    gains: &gains[own.clone()],
                    velocities: &velocities[own.clone()],
                    answers: &pairs.batch.answers()[*request..],
                };
                tracer.settle(look, &outcomes);
            }
        }
        let count = tracer.sighted.len;
        sighted.advance(count);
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
