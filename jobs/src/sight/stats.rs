//! `sight.finish`: empties the host's queues, and adds up the frame's counters.

use bytemuck::{Pod, Zeroable};
use throng_runtime::{JobContext, Store};

use super::records::Perceiver;
use super::schedule::{CHUNK_LOOKS, Plan};
use super::settings::MAX_AGE;
use super::{Sight, SightBudget, queries};
use crate::base::Overflow;
use crate::inputs::{StageFrame, StageJob};

/// What sight did in the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct SightStats {
    /// Perceivers that looked.
    pub looks: u64,
    /// Pairs of a perceiver and a target that got a new result.
    pub pairs_checked: u64,
    /// Rays traced for them.
    pub rays: u64,
    /// Rays traced for queued queries.
    pub query_rays: u64,
    /// Rays saved, of either kind, because their batch held the same segment.
    pub shared_segments: u64,
    /// Times that a kept triangle settled a target, with no ray.
    pub cache_hits: u64,
    /// Rays, of either kind, for which a visibility field answered in place of the level.
    pub field_hits: u64,
    /// Rays that this frame's looks wanted next, and the budget put off.
    pub backlog: u64,
    /// The most frames that lay between one of this frame's looks and the same perceiver's last.
    pub oldest_age_frames: u64,
}

/// What sight has done since the world began.
///
/// The ages are those that a game would have read, had it read every result after every frame.
/// A percentile past 1024 frames is given as `age_max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SightTotals {
    /// The sum of [`SightStats::pairs_checked`].
    pub pairs_checked: u64,
    /// The sum of [`SightStats::rays`].
    pub rays: u64,
    /// The median age, in frames.
    pub age_p50: u32,
    /// The 99th percentile.
    pub age_p99: u32,
    /// The greatest.
    pub age_max: u32,
}

/// One chunk's counters.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub pairs: u32,
    pub backlog: u32,
    pub rays: u32,
    pub shared: u32,
    pub cache_hits: u32,
    pub field_hits: u32,
    runs: u32,
    /// For runs of looks, the frames for which the results that they replaced had stood, and how many those were.
    replaced: [[u32; 2]; CHUNK_LOOKS],
}

impl Tally {
    #[inline]
    pub fn count_replaced(&mut self, frames: u32, results: u32) {
        match self.replaced[..self.runs as usize].last_mut() {
            Some([last, count]) if *last == frames => *count += results,
            _ => {
                self.replaced[self.runs as usize] = [frames, results];
                self.runs += 1;
            }
        }
    }
}

/// The last frame's outcome. It is scratch, and counts only under that frame's stamp.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    stats: SightStats,
    crowded_out: u64,
    departures_left_out: u64,
    plan: Plan,
    pub departures: u32,
    pub reports: u32,
    pub listeners: u32,
    spare: u32,
    pub queries: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct History {
    pub pairs: u64,
    pub rays: u64,
    pub longest: u64,
    /// How many results stood for each number of frames. The last counts all the longer ones.
    pub stood: [u64; MAX_AGE as usize + 2],
}

impl History {
    fn count(&mut self, frames: u32, results: u64) {
        self.stood[frames.min(MAX_AGE + 1) as usize] += results;
        self.longest = self.longest.max(if results > 0 { frames.into() } else { 0 });
    }

    /// A result that stood for `n` frames was read once at each age below `n`.
    fn percentile(&self, percent: u64) -> u32 {
        let readings: u128 =
            self.stood.iter().zip(0..).map(|(&results, frames)| u128::from(results) * frames).sum();
        let mut standing: u64 = self.stood.iter().sum();
        let mut so_far = 0;
        let age = (0..MAX_AGE).find(|&age| {
            standing -= self.stood[age as usize];
            so_far += u128::from(standing);
            so_far * 100 >= readings * u128::from(percent)
        });
        age.unwrap_or(self.oldest())
    }

    fn oldest(&self) -> u32 {
        self.longest.saturating_sub(1) as u32
    }
}

impl Sight {
    pub(crate) fn finish_job(self) -> StageJob {
        let job = StageJob::default().reads(self.state.looks.plan).reads(self.state.looks.tallies);
        let job = self
            .state
            .departures
            .drained_by(self.state.reports.list.drained_by(self.state.queries.list.drained_by(job)));
        self.state
            .targets
            .read_by(job)
            .reads(self.state.queries.tallies)
            .reads(self.state.budget)
            .writes(self.state.reports.delivered)
            .writes(self.state.reports.reached)
            .writes(self.state.departed)
            .writes(self.state.departures_left_out)
            .writes(self.state.history)
            .appends(self.state.reports.alerts)
            .appends(self.state.summary)
            .once(move |job, frame| self.finish(job, frame))
    }

    fn finish(&self, job: &JobContext, frame: &StageFrame) {
        let history = &mut job.write(self.state.history)[0];
        let between_looks = match job.read(self.state.budget)[0].get() {
            SightBudget::MaxAgeFrames(frames) => frames as f32 * frame.dt,
            SightBudget::MaxAgeMilliseconds(milliseconds) => milliseconds as f32 / 1000.0,
            SightBudget::RaysPerFrame(_) => history.longest as f32 * frame.dt,
        };
        // With room for frames of uneven length.
        let sight_seconds = 1.25 * between_looks.max(frame.dt);
        let mut alerts = self.state.reports.alerts.writer(job, frame.stamp);
        let reports = self.state.reports.list.drain(job, |reports| {
            job.write(self.state.reports.delivered)[..reports.len()].copy_from_slice(reports);
            for (report, reached) in
                reports.iter().zip(job.write(self.state.reports.reached).as_chunks_mut().0)
            {
                if let Some(alert) = report.alert(core::mem::take(reached), sight_seconds) {
                    alerts.push(alert);
                }
            }
            reports.len() as u32
        });
        let departures = self.state.departures.drain(job, |events| {
            job.write(self.state.departed)[..events.len()].copy_from_slice(events);
            events.len() as u32
        });
        let queries = self.state.queries.list.drain(job, <[_]>::len);

        let plan = job.read(self.state.looks.plan)[0];
        let mut stats = SightStats { looks: plan.looks.into(), ..SightStats::default() };
        for tally in &job.read(self.state.looks.tallies)[..plan.chunks()] {
            stats.pairs_checked += u64::from(tally.pairs);
            stats.rays += u64::from(tally.rays);
            stats.shared_segments += u64::from(tally.shared);
            stats.cache_hits += u64::from(tally.cache_hits);
            stats.field_hits += u64::from(tally.field_hits);
            stats.backlog += u64::from(tally.backlog);
            for &[frames, results] in &tally.replaced[..tally.runs as usize] {
                history.count(frames, results.into());
                stats.oldest_age_frames = stats.oldest_age_frames.max(frames.into());
            }
        }
        for tally in &job.read(self.state.queries.tallies)[..queries::chunks(queries)] {
            stats.query_rays += u64::from(tally.rays);
            stats.field_hits += u64::from(tally.field_hits);
            stats.shared_segments += u64::from(tally.shared);
        }
        history.pairs += stats.pairs_checked;
        history.rays += stats.rays;

        let departures_left_out = core::mem::take(&mut job.write(self.state.departures_left_out)[0]).into();
        let summary = Summary {
            stats,
            departures_left_out,
            plan,
            crowded_out: self.state.targets.crowded_out(job),
            reports,
            listeners: job.rows(self.agents.perceivers.table) as u32,
            spare: 0,
            departures,
            queries: queries as u32,
        };
        self.state.summary.writer(job, frame.stamp).push(summary);
    }
}

impl Sight {
    pub(super) fn sight_summary<'a>(&'a self, store: &'a Store, stamp: u64) -> Option<&'a Summary> {
        self.state.summary.iter(store, stamp).next()
    }

    pub fn sight_stats(&self, store: &Store, stamp: u64) -> SightStats {
        self.sight_summary(store, stamp).map_or_else(SightStats::default, |summary| summary.stats)
    }

    pub fn sight_totals(&self, store: &Store) -> SightTotals {
        let sight = &self.state;
        let mut history = store.get(sight.history)[0];
        for perceiver in
            store.get(sight.perceivers).iter().filter(|perceiver| perceiver.is(Perceiver::HAS_LOOKED))
        {
            let frames = (self.clock.frame(store) as u32).wrapping_sub(perceiver.looked_frame);
            history.count(frames, perceiver.watched.into());
        }
        let [age_p50, age_p99] = [50, 99].map(|percent| history.percentile(percent));
        let age_max = history.oldest();
        SightTotals { pairs_checked: history.pairs, rays: history.rays, age_p50, age_p99, age_max }
    }
}

impl Sight {
    pub(super) fn report_counters(
        &self,
        store: &Store,
        stamp: u64,
        report: &mut dyn FnMut(&'static str, f64),
    ) {
        let stats = self.sight_stats(store, stamp);
        report("sight.looks", stats.looks as f64);
        report("sight.pairs_checked", stats.pairs_checked as f64);
        report("sight.rays", (stats.rays + stats.query_rays) as f64);
        report("sight.shared_segments", stats.shared_segments as f64);
        report("sight.cache_hits", stats.cache_hits as f64);
        report("sight.field_hits", stats.field_hits as f64);
        report("sight.backlog", stats.backlog as f64);
        report("sight.oldest_age_frames", stats.oldest_age_frames as f64);
    }

    pub(super) fn report_overflows(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(Overflow)) {
        let Some(summary) = self.sight_summary(store, stamp) else { return };
        report(Overflow {
            what: "losses of removed perceivers were left out, since the allocator had no room",
            count: summary.departures_left_out,
            setting: "capacity.departure_events",
        });
        report(Overflow {
            what: "priority looks were left to their ordinary turns",
            count: summary.plan.refused.into(),
            setting: "perception.priority.looks_per_frame",
        });
        report(Overflow {
            what: "turns of perceivers came late, since the allocator had no room for a long frame's looks",
            count: summary.plan.late_turns.into(),
            setting: "capacity.looks_per_frame",
        });
        report(Overflow {
            what: "targets in crowded cells could not be seen",
            count: summary.crowded_out,
            setting: "perception.targets_per_cell",
        });
        report(Overflow {
            what: "events of memories that noises and damage pushed out were left out",
            count: self.state.reports.forgotten.dropped(store, stamp),
            setting: "perception.memory_events",
        });
    }
}
