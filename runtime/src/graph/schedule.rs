//! The scheduling protocol: lock-free counters that say which chunks may run.
//!
//! A job *opens* when its last predecessor finishes: whoever finished that one counts the job's
//! chunks and publishes the count. Workers claim chunks by incrementing a counter, and whoever
//! completes the last opens the successors. Nothing here blocks.
//!
//! Even workers claim from a job's first chunk upwards, and odd ones from its last downwards. So from job to job
//! and frame to frame a worker tends to meet the same rows, which are still in its core's cache.

use alloc::vec::Vec;

use super::JobId;
use crate::sync::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::{AtomicBool, AtomicU32, AtomicU64};

/// The most chunks that a job may have.
pub(crate) const MAX_CHUNKS: usize = 1 << 24;
const UNOPENED: u32 = u32::MAX;

/// The code that a schedule orders.
pub(crate) trait Work: Sync {
    /// Counts the chunks of a job whose predecessors have all finished. `None` is a failure.
    fn open(&self, job: JobId) -> Option<u32>;
    /// Runs a chunk, which is claimed exactly once. `false` is a failure.
    fn run(&self, job: JobId, chunk: u32, chunks: u32, worker: u32) -> bool;
    /// Called once all of a job's chunks have run, before any successor opens.
    fn close(&self, job: JobId, chunks: u32, worker: u32);
}

/// The schedule of one thread, for jobs that each come after all that they wait for. `None` is a failure.
pub(crate) fn run_in_order(jobs: usize, work: &impl Work) -> Option<()> {
    for job in (0..jobs as u32).map(JobId) {
        let chunks = work.open(job)?;
        (0..chunks).all(|chunk| work.run(job, chunk, chunks, 0)).then_some(())?;
        work.close(job, chunks, 0);
    }
    Some(())
}

/// On a cache line of its own, so that two running jobs do not contend.
#[repr(align(64))]
struct Counters {
    unfinished_predecessors: AtomicU32,
    chunks: AtomicU32,
    /// Claims from the front in the low half, and from the back in the high half.
    claimed: AtomicU64,
    completed: AtomicU32,
}

pub(crate) struct Schedule {
    counters: Vec<Counters>,
    predecessors: Vec<u32>,
    successors: Vec<Vec<JobId>>,
    /// One bit for each job that may have an unclaimed chunk.
    ready: Vec<AtomicU32>,
    /// Jobs with no successor that have not finished.
    unfinished_sinks: AtomicU32,
    aborted: AtomicBool,
}

/// Aborts the frame unless it is forgotten, so that a failure or an unwinding panic frees every worker.
struct AbortOnDrop<'a>(&'a AtomicBool);

impl Drop for AbortOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Release);
    }
}

impl Schedule {
    /// `after` lists each job's predecessors.
    pub(crate) fn new(after: &[&[JobId]]) -> Self {
        let zero = || AtomicU32::new(0);
        let counters = || Counters {
            unfinished_predecessors: zero(),
            chunks: zero(),
            claimed: AtomicU64::new(0),
            completed: zero(),
        };
        let successors_of =
            |job| (0..after.len()).filter(move |&next| after[next].contains(&JobId(job as u32)));
        Self {
            counters: after.iter().map(|_| counters()).collect(),
            predecessors: after.iter().map(|list| list.len() as u32).collect(),
            successors: (0..after.len())
                .map(|job| successors_of(job).map(|next| JobId(next as u32)).collect())
                .collect(),
            ready: (0..after.len().div_ceil(32)).map(|_| zero()).collect(),
            unfinished_sinks: zero(),
            aborted: AtomicBool::new(false),
        }
    }

    /// Resets the counters and opens the jobs that wait for nothing.
    pub(crate) fn begin(&mut self, work: &dyn Work) {
        for (counters, &predecessors) in self.counters.iter().zip(&self.predecessors) {
            counters.unfinished_predecessors.store(predecessors, Relaxed);
            counters.chunks.store(UNOPENED, Relaxed);
            counters.claimed.store(0, Relaxed);
            counters.completed.store(0, Relaxed);
        }
        self.ready.iter().for_each(|word| word.store(0, Relaxed));
        self.unfinished_sinks
            .store(self.successors.iter().filter(|list| list.is_empty()).count() as u32, Relaxed);
        self.aborted.store(false, Relaxed);
        for job in (0..self.counters.len()).filter(|&job| self.predecessors[job] == 0) {
            self.open(JobId(job as u32), work, 0);
        }
    }

    pub(crate) fn is_aborted(&self) -> bool {
        self.aborted.load(Acquire)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.unfinished_sinks.load(Acquire) == 0 || self.is_aborted()
    }

    /// `None` until the job opens.
    pub(crate) fn chunk_count(&self, job: JobId) -> Option<u32> {
        Some(self.counters.get(job.index())?.chunks.load(Acquire)).filter(|&chunks| chunks != UNOPENED)
    }

    /// The earliest job that may have an unclaimed chunk.
    pub(crate) fn next_ready(&self) -> Option<JobId> {
        self.ready.iter().zip((0..).step_by(32)).find_map(|(word, first)| {
            let bits = word.load(Acquire);
            (bits != 0).then(|| JobId(first + bits.trailing_zeros()))
        })
    }

    /// Claims and runs up to `limit` chunks of `job`, and returns how many.
    pub(crate) fn run_chunks(&self, job: JobId, limit: u32, work: &dyn Work, worker: u32) -> u32 {
        let Some(chunks) = self.chunk_count(job) else { return 0 };
        let counters = &self.counters[job.index()];
        // Looking before claiming keeps idle callers from ever wrapping the counter round.
        let halves = |claimed: u64| (claimed as u32, (claimed >> 32) as u32);
        let (front, back) = halves(counters.claimed.load(Relaxed));
        let mut exhausted = front + back >= chunks;
        let from_back = worker % 2 == 1;
        let mut ran = 0;
        while !exhausted && ran < limit && !self.aborted.load(Relaxed) {
            let (front, back) =
                halves(counters.claimed.fetch_add(if from_back { 1 << 32 } else { 1 }, Relaxed));
            let earlier = front + back;
            exhausted = earlier + 1 >= chunks;
            if earlier + 1 == chunks {
                self.ready[job.index() / 32].fetch_and(!(1 << (job.0 % 32)), Relaxed);
            }
            if earlier < chunks {
                let chunk = if from_back { chunks - 1 - back } else { front };
                let guard = AbortOnDrop(&self.aborted);
                if !work.run(job, chunk, chunks, worker) {
                    return ran;
                }
                core::mem::forget(guard);
                ran += 1;
            }
        }
        if ran > 0 && (ran == chunks || counters.completed.fetch_add(ran, AcqRel) + ran == chunks) {
            self.finish(job, chunks, work, worker);
        }
        ran
    }

    fn open(&self, job: JobId, work: &dyn Work, worker: u32) {
        let guard = AbortOnDrop(&self.aborted);
        let Some(chunks) = work.open(job) else { return };
        core::mem::forget(guard);
        // The bit goes first: the claim of the last chunk clears it, and must not come before it is set.
        if chunks > 0 {
            self.ready[job.index() / 32].fetch_or(1 << (job.0 % 32), Release);
        }
        self.counters[job.index()].chunks.store(chunks, Release);
        if chunks == 0 {
            self.finish(job, 0, work, worker);
        }
    }

    fn finish(&self, job: JobId, chunks: u32, work: &dyn Work, worker: u32) {
        let guard = AbortOnDrop(&self.aborted);
        work.close(job, chunks, worker);
        core::mem::forget(guard);
        let successors = &self.successors[job.index()];
        if successors.is_empty() {
            self.unfinished_sinks.fetch_sub(1, Release);
        }
        for &next in successors {
            if self.predecessors[next.index()] == 1
                || self.counters[next.index()].unfinished_predecessors.fetch_sub(1, AcqRel) == 1
            {
                self.open(next, work, worker);
            }
        }
    }
}
