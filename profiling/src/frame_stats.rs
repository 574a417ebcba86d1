//! The profiler that needs no viewer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use throng_runtime::{Detail, InnerZone, JobId, JobInfo, Profiler, Zone, ZoneToken};

use crate::history::History;
use crate::inner_spans::InnerLog;
use crate::timeline::Header;
use crate::totals::Totals;
use crate::zone_log::ZoneLog;
use crate::{InnerSpan, Span, Summary, Timeline};

/// How much a [`FrameStats`] keeps. A span is a chunk or a wait. The defaults set aside 26 MB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStatsDef {
    /// The most spans in one frame, held between 1 and 2²². 65,536 by default.
    pub spans_per_frame: usize,
    /// The most of the latest frames whose timelines are kept, held between 1 and 2¹⁶. 600 by default.
    pub timeline_frames: usize,
    /// The most spans in those frames together, held between `spans_per_frame` and 2²⁴. 262,144 by default.
    pub timeline_spans: usize,
    /// The most zones inside chunks in one frame, held between 0 and 2²². 16,384 by default.
    pub inner_spans_per_frame: usize,
    /// The most of those in the kept frames together, held between `inner_spans_per_frame` and 2²⁴. The
    /// oldest frames lose theirs first. 131,072 by default.
    pub timeline_inner_spans: usize,
    /// Which zones inside chunks are timed. [`Detail::Phases`] by default.
    pub detail: Detail,
}

impl Default for FrameStatsDef {
    fn default() -> Self {
        Self {
            spans_per_frame: 1 << 16,
            timeline_frames: 600,
            timeline_spans: 1 << 18,
            inner_spans_per_frame: 1 << 14,
            timeline_inner_spans: 1 << 17,
            detail: Detail::default(),
        }
    }
}

impl FrameStatsDef {
    fn within_limits(self) -> Self {
        let spans_per_frame = self.spans_per_frame.clamp(1, 1 << 22);
        let inner_spans_per_frame = self.inner_spans_per_frame.min(1 << 22);
        Self {
            spans_per_frame,
            timeline_frames: self.timeline_frames.clamp(1, 1 << 16),
            timeline_spans: self.timeline_spans.clamp(spans_per_frame, 1 << 24),
            inner_spans_per_frame,
            timeline_inner_spans: self.timeline_inner_spans.clamp(inner_spans_per_frame, 1 << 24),
            detail: self.detail,
        }
    }
}

/// Times every chunk of one world's frames. It allocates only in the first frame of a graph.
///
/// ```
/// use throng_profiling::{FrameStats, predicted_speedup};
/// use throng_runtime::{Graph, JobDef, Layout, RunOptions, Serial, Store};
///
/// let mut store = Store::new(Layout::new(), None)?;
/// let think = JobDef::<()>::new("ai.think").chunked(|_, _| 16, |job, _| job.set_items(100));
/// let mut graph = Graph::compile(vec![think], &store)?;
///
/// // With a world: `world.set_profiler(Some(recorder.clone()))`, where `recorder` is an `Arc`.
/// let recorder = FrameStats::default();
/// let mut options = RunOptions::default();
/// options.profiler = Some(&recorder);
/// graph.run(&mut store, &(), &Serial, options)?;
///
/// let summary = recorder.summary();
/// assert_eq!(summary.jobs[0].mean_items, 1600.0);
/// println!("{summary}");
/// println!("8 cores might be {:.1} times faster", predicted_speedup(&recorder.timelines(), 8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct FrameStats {
    def: FrameStatsDef,
    origin: Instant,
    log: ZoneLog,
    inner_log: InnerLog,
    state: Mutex<State>,
}

/// Touched only between frames.
struct State {
    jobs: Arc<[JobInfo]>,
    frame_start_ns: u64,
    spans: Vec<Span>,
    inner_spans: Vec<InnerSpan>,
    totals: Totals,
    history: History,
}

impl Default for FrameStats {
    fn default() -> Self {
        Self::new(&FrameStatsDef::default())
    }
}

impl FrameStats {
    /// Sets aside all the memory that `def` asks for.
    pub fn new(def: &FrameStatsDef) -> Self {
        let def = def.within_limits();
        let state = State {
            jobs: Arc::default(),
            frame_start_ns: 0,
            spans: Vec::with_capacity(def.spans_per_frame),
            inner_spans: Vec::with_capacity(def.inner_spans_per_frame),
            totals: Totals::new(),
            history: History::new(&def),
        };
        Self {
            def,
            origin: Instant::now(),
            log: ZoneLog::new(def.spans_per_frame),
            inner_log: InnerLog::new(def.inner_spans_per_frame),
            state: Mutex::new(state),
        }
    }

    /// Statistics over every frame so far.
    pub fn summary(&self) -> Summary {
        let state = self.state();
        state.totals.summary(&state.jobs)
    }

    /// The latest frames, oldest first: as many as the [`FrameStatsDef`] keeps.
    pub fn timelines(&self) -> Vec<Timeline> {
        self.state().history.timelines()
    }

    /// The last frame, if one has run.
    pub fn latest(&self) -> Option<Timeline> {
        self.state().history.latest()
    }

    /// The slowest frame so far, however long ago it ran.
    pub fn slowest(&self) -> Option<Timeline> {
        self.state().history.slowest()
    }

    /// Forgets every frame, as after a warm-up. The next is frame 0.
    pub fn reset(&self) {
        let state = &mut *self.state();
        state.totals = Totals::new();
        state.history = History::new(&self.def);
        state.totals.set_jobs(&state.jobs);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn now_ns(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64
    }

    #[inline]
    fn close(&self, job: Option<JobId>, worker: u32, items: u32, opened: ZoneToken) {
        self.log.push(Span { job, worker, items, start_ns: opened.0, end_ns: self.now_ns() });
    }
}

impl Profiler for FrameStats {
    fn detail(&self) -> Detail {
        self.def.detail
    }

    fn begin_frame(&self, jobs: &[JobInfo]) {
        let mut state = self.state();
        let same = |(old, new): (&JobInfo, &JobInfo)| old.name == new.name && old.after == new.after;
        if state.jobs.len() != jobs.len() || !state.jobs.iter().zip(jobs).all(same) {
            state.jobs = jobs.into();
            state.totals.set_jobs(jobs);
        }
        state.frame_start_ns = self.now_ns();
    }

    fn end_frame(&self) {
        let end_ns = self.now_ns();
        let State { jobs, frame_start_ns, spans, inner_spans, totals, history } = &mut *self.state();
        let start_ns = *frame_start_ns;
        let nanos = end_ns.saturating_sub(*frame_start_ns);
        totals.dropped_spans += self.log.drain(start_ns, spans) as u64;
        let dropped_inner_spans = self.inner_log.drain(start_ns, inner_spans);
        // Only two worlds that share a recorder can leave spans of another graph.
        spans.retain(|span| span.job.is_none_or(|job| job.index() < jobs.len()));
        inner_spans.retain(|span| span.job.index() < jobs.len());
        let header =
            Header { frame: totals.frames(), start_ns, nanos, jobs: jobs.clone(), dropped_inner_spans };
        history.add_frame(header, spans, inner_spans);
        totals.add_frame(jobs, spans, nanos);
    }

    fn begin_zone(&self, _: &Zone<'_>) -> ZoneToken {
        ZoneToken(self.now_ns())
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        self.close(Some(zone.id), zone.worker, items, token);
    }

    fn begin_inner_zone(&self, _: &InnerZone<'_>) -> ZoneToken {
        ZoneToken(self.now_ns())
    }

    fn end_inner_zone(&self, zone: &InnerZone<'_>, token: ZoneToken, items: u32) {
        let InnerZone { name, location, depth, chunk: Zone { id: job, worker, .. }, .. } = *zone;
        let end_ns = self.now_ns();
        self.inner_log.push(InnerSpan {
            name,
            location,
            job,
            worker,
            depth,
            items,
            start_ns: token.0,
            end_ns,
        });
    }

    fn begin_wait(&self, _: u32) -> ZoneToken {
        ZoneToken(self.now_ns())
    }

    fn end_wait(&self, worker: u32, token: ZoneToken) {
        self.close(None, worker, 0, token);
    }

    fn plot(&self, name: &'static str, value: f64) {
        self.state().history.add_counter((name, value));
    }
}
