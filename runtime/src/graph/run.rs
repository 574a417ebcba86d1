//! One frame in progress, as an executor sees it.

use super::schedule::{Schedule, Work};
use super::{JobId, JobInfo};
use crate::Profiler;
use crate::sync::Backoff;

/// What a call to [`Run::try_run`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It ran a chunk.
    Ran,
    /// All that is left is running elsewhere, or waits for something that is.
    Waiting,
    /// Every job has finished, or one has failed.
    Over,
}

/// A frame that is ready to be run from any number of threads or fibers.
///
/// There are two ways to drive it, and they mix. *Pull*: each worker calls [`try_run`](Self::try_run)
/// until it is over. *Push*: the host's scheduler follows the edges of [`jobs`](Self::jobs), and for
/// each calls [`run_chunk`](Self::run_chunk) as often as [`chunk_count`](Self::chunk_count) says.
/// No call but [`work`](Self::work) ever waits, and none keeps anything in the thread.
///
/// `worker` is the caller's number for itself. The profiler sees it. Even workers are given a job's chunks from the
/// first and odd ones from the last, which keeps rows in one core's cache.
pub struct Run<'a> {
    pub(crate) schedule: &'a Schedule,
    pub(crate) work: &'a dyn Work,
    pub(crate) jobs: &'a [JobInfo],
    pub(crate) profiler: Option<&'a dyn Profiler>,
}

impl Run<'_> {
    /// The jobs, each after all that it waits for. A [`JobId`] is a place in this list.
    pub fn jobs(&self) -> &[JobInfo] {
        self.jobs
    }

    /// How many chunks `job` has this frame. `None` until its predecessors have finished, and so
    /// for ever if one of them failed.
    pub fn chunk_count(&self, job: JobId) -> Option<u32> {
        self.schedule.chunk_count(job)
    }

    /// Runs an unclaimed chunk of `job`. Does nothing and returns `false` if the job is not
    /// ready, has no chunk left, or the frame has failed.
    pub fn run_chunk(&self, job: JobId, worker: u32) -> bool {
        self.schedule.run_chunks(job, 1, self.work, worker) == 1
    }

    /// Runs one chunk of any job that is ready.
    pub fn try_run(&self, worker: u32) -> Progress {
        if self.schedule.next_ready().is_some_and(|job| self.run_chunk(job, worker)) {
            Progress::Ran
        } else if self.is_over() {
            Progress::Over
        } else {
            Progress::Waiting
        }
    }

    /// Whether every job has finished, or one has failed.
    pub fn is_over(&self) -> bool {
        self.schedule.is_over()
    }

    /// Runs chunks until the frame is over, spinning and then yielding while there are none.
    pub fn work(&self, worker: u32) {
        self.profiler.inspect(|profiler| profiler.begin_work(worker));
        while !self.is_over() {
            match self.schedule.next_ready() {
                Some(job) if self.schedule.run_chunks(job, u32::MAX, self.work, worker) > 0 => {}
                _ => self.wait(worker),
            }
        }
        self.profiler.inspect(|profiler| profiler.end_work(worker));
    }

    fn wait(&self, worker: u32) {
        let token = self.profiler.map(|profiler| (profiler, profiler.begin_wait(worker)));
        let mut backoff = Backoff::default();
        backoff.pause();
        while self.schedule.next_ready().is_none() && !self.is_over() {
            backoff.pause();
        }
        if let Some((profiler, token)) = token {
            profiler.end_wait(worker, token);
        }
    }
}
