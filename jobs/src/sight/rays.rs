//! `sight.rays`: traces the lines to each followed target, and records who is seen.

use glam::Vec3;
use throng_runtime::{ChunkWriter, JobContext};

use super::batch::{BATCH_RAYS, Batch};
use super::cull::Look;
use super::packed::{Awareness, Moment, PackedVelocity};
use super::profiles::Eyes;
use super::ration::Progress;
use super::records::{Memories, Perceiver, Watch};
use super::schedule::CHUNK_LOOKS;
use super::stats::Tally;
use super::subjects::Subjects;
use super::{LostReason, Sight, SightEventKind, Sighted, TargetPoints};
use crate::{Blocker, Frame, JobDef};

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

/// The rays and pairs of as many looks as fit one batch.
struct Round {
    batch: Batch,
    pairs: [Pair; BATCH_RAYS],
    pair_count: usize,
}

impl Round {
    /// Adds one look's rays, up to `allowance`.
    #[inline]
    fn add<'a>(
        &mut self,
        subjects: &Subjects,
        observer: usize,
        eyes: &Eyes,
        watches: impl Iterator<Item = (&'a Watch, &'a u32)>,
        rationed: Option<(&Progress, usize)>,
    ) {
        let from = subjects.ray_from(observer, eyes);
        let end = self.batch.requests() + rationed.map_or(0, |(_, allowance)| allowance);
        for (slot, (watch, &agent)) in watches.enumerate() {
            let Some(outline) = subjects.outline(agent as usize) else { continue };
            let mut points = 0..usize::from(outline.points);
            if let Some((progress, _)) = rationed {
                points = progress.remaining(slot, watch.target, outline.points);
                points.end = points.end.min(points.start + end - self.batch.requests());
                if points.is_empty() {
                    continue;
                }
            }
            let (traced, rays) = (points.end as u8, points.len() as u8);
            self.pairs[self.pair_count] =
                Pair { agent, slot: slot as u8, points: outline.points, traced, rays };
            self.pair_count += 1;
            for point in points {
                self.batch.push(subjects.ray_to(&from, agent as usize, outline, point), watch.last_blocker());
            }
        }
    }
}

/// Writes one look's results into its watches.
struct Recorder<'a, 'list> {
    look: Look<'a, 'list>,
    subjects: &'a Subjects<'a>,
    sighted: &'a mut ChunkWriter<'list, Sighted>,
    faction: u32,
    feet: Vec3,
    heading: [f32; 2],
    /// Awareness gained since the last look, of a close target dead ahead and in full view.
    full_gain: f32,
}

impl Recorder<'_, '_> {
    #[inline]
    fn record(&mut self, watch: &mut Watch, pair: &Pair, priority: bool, visible: u8, blocker: Blocker) {
        if visible == 0 {
            if watch.is_seen() {
                self.look.lose(watch, priority, LostReason::Blocked);
            }
            *watch = Watch::hidden(watch.target, pair.points, blocker);
            return;
        }
        let position = self.subjects.feet(pair.agent as usize);
        let awareness = if watch.is_seen() {
            let fraction = f32::from(visible) / f32::from(pair.points);
            watch.awareness.get() + self.full_gain * fraction * self.prominence(position)
        } else {
            self.look.tell(watch.target, SightEventKind::Seen);
            self.look.memories.take(watch.target, self.look.now)
        };
        watch.set_position(position);
        watch.velocity = PackedVelocity::new(self.subjects.velocity[pair.agent as usize].to_array());
        (watch.awareness, watch.visible, watch.points) = (Awareness::new(awareness), visible, pair.points);
        self.sighted.push(Sighted { agent_row: pair.agent, faction: self.faction });
    }

    /// Falls from 1 to a quarter at the lose-sight range, and again from dead ahead to 120 degrees off.
    #[inline]
    fn prominence(&self, target: Vec3) -> f32 {
        let to = target - self.feet;
        let distance = libm::sqrtf(to.length_squared()) + 1e-6;
        let cosine = (to.x * self.heading[0] + to.z * self.heading[1] + 1e-6) / distance;
        let nearness = 1.0 - 0.75 * distance / self.look.memories.eyes.lose_range;
        let at_least_a_quarter = |share: f32| throng_kernels::lanes::max(share, 0.25);
        at_least_a_quarter(nearness) * at_least_a_quarter(0.5 + 0.5 * cosine)
    }
}

impl Sight {
    pub(crate) fn rays_job(self) -> JobDef {
        let looks = self.looks;
        let job = self.obstacles.read_by(JobDef::new("sight.rays"));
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

    fn trace(&self, job: &JobContext, frame: &Frame) {
        let (def, subjects, plan) =
            (&frame.def.perception, self.subjects(job), &job.read(self.looks.plan)[0]);
        let (looks, first_row) = self.looks.of_chunk(job);
        let (rows, agent_of_row) =
            (&job.read(self.looks.rows)[looks.clone()], job.read(self.agents.perceivers.agent_row));
        let (costs, allowances) =
            (&job.read(self.looks.costs)[looks.clone()], &job.read(self.looks.allowances)[looks]);
        let (slots, ordinary) = (def.watch_slots(), def.tracked_targets as usize);
        let targets = &job.read(self.looks.targets)[job.chunk() * CHUNK_LOOKS * slots..];
        let (targets, special_targets) = targets.split_at(CHUNK_LOOKS * ordinary);
        let (perceivers, watches, turns) =
            (job.write(self.perceivers), job.write(self.watches), job.write(self.turns));
        let (memories, next_expiry) = (job.write(self.memories), job.write(self.next_expiry));
        let (mut events, mut sighted) =
            (self.looks.events.writer(job, frame.stamp), self.looks.sighted.writer(job, frame.stamp));
        events.advance(job.read(self.looks.cull_events)[job.chunk()] as usize);
        let tally = &mut job.write(self.looks.tallies)[0];
        tally.clear();

        let now = Moment::at(frame.time);
        let fresh = Progress { frame: frame.number as u32, began: now, ..Progress::default() };
        let progress_of = |agent: usize| plan.progress_of(subjects.ids[agent]).unwrap_or(&fresh);
        let rationed = plan.budget.rays().is_some();
        let mut round = Round { batch: Batch::new(), pairs: [Pair::default(); BATCH_RAYS], pair_count: 0 };
        let mut pair_ends = [0; CHUNK_LOOKS];
        let mut next = 0;
        while next < rows.len() {
            let first = next;
            while next < rows.len() && round.batch.requests() + slots * TargetPoints::MAX <= BATCH_RAYS {
                let (row, agent) =
                    (rows[next] as usize - first_row, agent_of_row[rows[next] as usize] as usize);
                let targets = targets[next * ordinary..][..ordinary].iter();
                let targets =
                    targets.chain(&special_targets[next * (slots - ordinary)..][..slots - ordinary]);
                let ration = rationed.then(|| (progress_of(agent), usize::from(allowances[next])));
                let eyes = &subjects.eyes[perceivers[row].eyes as usize];
                round.add(
                    &subjects,
                    agent,
                    eyes,
                    watches[row * slots..][..slots].iter().zip(targets),
                    ration,
                );
                pair_ends[next] = round.pair_count;
                next += 1;
            }
            self.trace_batch(job, frame, &mut round.batch, tally);

            let (mut pair_start, mut request) = (0, 0);
            for index in first..next {
                let (row, agent) =
                    (rows[index] as usize - first_row, agent_of_row[rows[index] as usize] as usize);
                let (perceiver, watches) = (&mut perceivers[row], &mut watches[row * slots..][..slots]);
                let (eyes, progress) = (&subjects.eyes[perceiver.eyes as usize], progress_of(agent));
                let memories = &mut memories[row * def.memory_slots()..][..def.memory_slots()];
                let memories = Memories { slots: memories, next_expiry: &mut next_expiry[row], eyes };
                let mut recorder = Recorder {
                    look: Look { index, now, memories, events: &mut events },
                    subjects: &subjects,
                    sighted: &mut sighted,
                    faction: subjects.faction[agent].0.into(),
                    feet: subjects.feet(agent),
                    heading: subjects.heading(agent),
                    full_gain: progress.began.seconds_since(perceiver.looked_at)
                        / eyes.notice_seconds.max(1e-6),
                };
                let pairs =
                    &round.pairs[core::mem::replace(&mut pair_start, pair_ends[index])..pair_ends[index]];
                let mut visible = 0;
                for pair in pairs {
                    // Only a pair that an earlier frame began has more traced than asked for.
                    visible = if pair.traced > pair.rays {
                        progress.visible.min((pair.traced - pair.rays).into()) as u8
                    } else {
                        0
                    };
                    let blocker = round.batch.answer(request);
                    for _ in 0..pair.rays {
                        visible += u8::from(!round.batch.answer(request).is_blocked());
                        request += 1;
                    }
                    if pair.traced == pair.points {
                        let slot = usize::from(pair.slot);
                        recorder.record(&mut watches[slot], pair, slot >= ordinary, visible, blocker);
                        tally.pairs += 1;
                    }
                }

                if !rationed || allowances[index] >= costs[index] {
                    let interval = fresh.frame.wrapping_sub(perceiver.looked_frame);
                    if perceiver.is(Perceiver::HAS_LOOKED) {
                        tally
                            .count_replaced(interval, if rationed { followed(watches) } else { pairs.len() });
                    }
                    (perceiver.looked_frame, perceiver.looked_at) = (progress.frame, progress.began);
                    perceiver.flags |= Perceiver::HAS_LOOKED;
                    turns[row].set_priority(self.has_priority(job, frame, agent, perceiver, watches));
                } else {
                    tally.backlog += u32::from(costs[index] - allowances[index]);
                    if let Some(last) = pairs.last() {
                        // At most one look of a frame is cut short.
                        let stopped = stopped_at(last, visible, watches);
                        let (observer, frame, began) = (subjects.ids[agent], progress.frame, progress.began);
                        job.scatter(self.progress).set(0, Progress { observer, frame, began, ..stopped });
                    }
                }
            }
            round.batch.clear();
            round.pair_count = 0;
        }
    }

    #[inline]
    fn has_priority(
        &self,
        job: &JobContext,
        frame: &Frame,
        agent: usize,
        perceiver: &Perceiver,
        watches: &[Watch],
    ) -> bool {
        let def = &frame.def.perception;
        let (priority, special) = (&def.priority, &watches[def.tracked_targets as usize..]);
        let _ = (job, agent);
        perceiver.is(Perceiver::BOOSTED)
            || priority.seeing_priority_target && special.iter().any(Watch::is_seen)
            || priority.seeing_any_target && watches.iter().any(Watch::is_seen)
    }
}

fn followed(watches: &[Watch]) -> usize {
    watches.iter().filter(|watch| !watch.is_empty()).count()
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
