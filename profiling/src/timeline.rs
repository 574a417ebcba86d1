//! One recorded frame: what ran when, and on which worker.

use std::sync::Arc;
use std::time::Duration;

use throng_runtime::{JobId, JobInfo};

use crate::shape::Shape;
use crate::{InnerSpan, predict};

/// One chunk of a job, or one wait, on one worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// Its place in [`Timeline::jobs`], or `None` for a wait.
    pub job: Option<JobId>,
    /// The executor's number for the thread that ran it.
    pub worker: u32,
    /// The agents, rays or other things that it worked on, or 0 if the job did not say.
    pub items: u32,
    /// Nanoseconds from the start of the frame to its start.
    pub start_ns: u64,
    /// Nanoseconds from the start of the frame to its end.
    pub end_ns: u64,
}

impl Span {
    /// How long it took.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.nanos())
    }

    pub(crate) fn nanos(&self) -> u64 {
        self.end_ns.saturating_sub(self.start_ns)
    }
}

/// Every span of one frame. [`FrameStats`](crate::FrameStats) has an example.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(crate) header: Header,
    pub(crate) spans: Vec<Span>,
    pub(crate) inner_spans: Vec<InnerSpan>,
    pub(crate) counters: Vec<Counter>,
}

pub(crate) type Counter = (&'static str, f64);

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) frame: u64,
    pub(crate) start_ns: u64,
    pub(crate) nanos: u64,
    pub(crate) jobs: Arc<[JobInfo]>,
    pub(crate) dropped_inner_spans: usize,
}

impl Timeline {
    /// How many frames the recorder had seen before this one.
    pub fn frame(&self) -> u64 {
        self.header.frame
    }

    /// When the frame started, measured from the recorder's creation.
    pub fn start(&self) -> Duration {
        Duration::from_nanos(self.header.start_ns)
    }

    /// How long the frame took.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.header.nanos)
    }

    /// The frame's jobs, each after all that it waits for.
    pub fn jobs(&self) -> &[JobInfo] {
        &self.header.jobs
    }

    /// Every chunk and wait, in the order in which they ended.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The zones that jobs opened inside those chunks. Each worker's are in the order in which they ended.
    pub fn inner_spans(&self) -> &[InnerSpan] {
        &self.inner_spans
    }

    /// How many more of those there were than the [`FrameStatsDef`](crate::FrameStatsDef) has room for.
    pub fn dropped_inner_spans(&self) -> usize {
        self.header.dropped_inner_spans
    }

    /// The names and values of the world's counters after this frame.
    pub fn counters(&self) -> &[(&'static str, f64)] {
        &self.counters
    }

    /// The chain of dependent jobs that took longest, first job first. A job counts from the
    /// start of its first chunk to the end of its last.
    pub fn critical_path(&self) -> Vec<JobId> {
        let mut path: Vec<JobId> = self.shape().critical_path_backwards().collect();
        path.reverse();
        path
    }

    /// The share of the frame's one-thread time, from 0 to 1, that no number of cores would remove:
    /// the longest chain of dependent chunks, and the time in which no chunk ran.
    pub fn serial_share(&self) -> f64 {
        let shape = self.shape();
        ratio(shape.unlimited_cores_ns(), shape.one_core_ns())
    }

    /// How long the frame would take on `cores`, found by scheduling its chunks again as the runtime
    /// would. It assumes that each chunk takes as long as it did, so it knows nothing of shared caches.
    pub fn predicted_duration(&self, cores: usize) -> Duration {
        Duration::from_nanos(predict::makespan_ns(self.jobs(), &self.spans, cores) + self.shape().idle_ns)
    }

    fn shape(&self) -> Shape {
        let mut shape = Shape::default();
        shape.measure(self.jobs(), &self.spans, self.header.nanos);
        shape
    }
}

/// How many times faster `timelines` would run on `cores` than on one, by
/// [`Timeline::predicted_duration`]. It is 1 if they took no time.
pub fn predicted_speedup(timelines: &[Timeline], cores: usize) -> f64 {
    let total = |cores| timelines.iter().map(|frame| frame.predicted_duration(cores)).sum::<Duration>();
    let parallel = total(cores);
    if parallel.is_zero() { 1.0 } else { total(1).div_duration_f64(parallel) }
}

/// `part / whole`, or 0 of nothing.
pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
