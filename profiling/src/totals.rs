//! Running sums over every frame, from which a summary is made.

use std::time::Duration;

use throng_runtime::JobInfo;

use crate::histogram::Histogram;
use crate::shape::Shape;
use crate::timeline::ratio;
use crate::{JobSummary, Span, Summary, WorkerSummary};

/// Further workers get no line in the summary. Their chunks still count.
const MAX_WORKERS: usize = 256;

/// Times are nanoseconds.
#[derive(Debug, Default)]
struct JobTotals {
    name: String,
    frames: u64,
    work: u64,
    elapsed: u64,
    chunks: u64,
    items: u64,
    critical_frames: u64,
    max_work: u64,
    max_frame: u64,
    longest_chunk: u64,
}

#[derive(Debug)]
pub(crate) struct Totals {
    frames: Histogram,
    /// In the order of the present graph. Jobs that have left it come last.
    jobs: Vec<JobTotals>,
    /// Each worker's number and time inside chunks, sorted.
    workers: Vec<(u32, u64)>,
    shape: Shape,
    one_core_ns: u64,
    unlimited_cores_ns: u64,
    pub(crate) dropped_spans: u64,
}

impl Totals {
    pub(crate) fn new() -> Self {
        Self {
            frames: Histogram::new(),
            jobs: Vec::new(),
            workers: Vec::with_capacity(MAX_WORKERS),
            shape: Shape::default(),
            one_core_ns: 0,
            unlimited_cores_ns: 0,
            dropped_spans: 0,
        }
    }

    pub(crate) fn frames(&self) -> u64 {
        self.frames.count()
    }

    /// Follows an edit of the graph. A job keeps its sums by its name.
    pub(crate) fn set_jobs(&mut self, jobs: &[JobInfo]) {
        let mut old = std::mem::take(&mut self.jobs);
        for job in jobs {
            self.jobs.push(match old.iter().position(|totals| totals.name == job.name) {
                Some(place) => old.remove(place),
                None => JobTotals { name: job.name.clone(), ..JobTotals::default() },
            });
        }
        self.jobs.append(&mut old);
    }

    pub(crate) fn add_frame(&mut self, jobs: &[JobInfo], spans: &[Span], frame_ns: u64) {
        let frame = self.frames();
        self.frames.add(frame_ns);
        self.shape.measure(jobs, spans, frame_ns);
        self.one_core_ns += self.shape.one_core_ns();
        self.unlimited_cores_ns += self.shape.unlimited_cores_ns();
        for (totals, job) in self.jobs.iter_mut().zip(&self.shape.jobs) {
            totals.frames += 1;
            totals.work += job.work;
            totals.elapsed += job.elapsed();
            totals.chunks += job.chunks;
            totals.items += job.items;
            totals.longest_chunk = totals.longest_chunk.max(job.longest_chunk);
            if job.work > totals.max_work {
                totals.max_work = job.work;
                totals.max_frame = frame;
            }
        }
        self.shape.critical_path_backwards().for_each(|job| self.jobs[job.index()].critical_frames += 1);
        for span in spans {
            let busy = if span.job.is_some() { span.nanos() } else { 0 };
            match self.workers.binary_search_by_key(&span.worker, |&(worker, _)| worker) {
                Ok(place) => self.workers[place].1 += busy,
                Err(_) if self.workers.len() == MAX_WORKERS => {}
                Err(place) => self.workers.insert(place, (span.worker, busy)),
            }
        }
    }

    /// `jobs` is the present graph.
    pub(crate) fn summary(&self, jobs: &[JobInfo]) -> Summary {
        let wall_ns = self.frames.sum();
        let worker =
            |&(worker, busy): &(u32, u64)| WorkerSummary { worker, utilisation: ratio(busy, wall_ns) };
        let summaries: Vec<JobSummary> = self.jobs.iter().map(JobTotals::summary).collect();
        let elapsed = summaries.iter().map(|job| job.mean_elapsed.as_nanos() as u64);
        let mut typical = Shape::default();
        typical.measure_elapsed(jobs, elapsed);
        let mut critical_path: Vec<String> =
            typical.critical_path_backwards().map(|job| jobs[job.index()].name.clone()).collect();
        critical_path.reverse();
        Summary {
            frames: self.frames(),
            frame_time: self.frames.percentiles(),
            jobs: summaries,
            critical_path,
            workers: self.workers.iter().map(worker).collect(),
            serial_share: ratio(self.unlimited_cores_ns, self.one_core_ns),
            dropped_spans: self.dropped_spans,
        }
    }
}

impl JobTotals {
    fn summary(&self) -> JobSummary {
        let mean = |nanos: u64| Duration::from_nanos(nanos / self.frames.max(1));
        JobSummary {
            name: self.name.clone(),
            mean: mean(self.work),
            max: Duration::from_nanos(self.max_work),
            max_frame: self.max_frame,
            mean_elapsed: mean(self.elapsed),
            longest_chunk: Duration::from_nanos(self.longest_chunk),
            mean_chunks: ratio(self.chunks, self.frames),
            mean_items: ratio(self.items, self.frames),
            critical_share: ratio(self.critical_frames, self.frames),
        }
    }
}
