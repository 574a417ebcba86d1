//! The job graph: checked and compiled once, run every frame.

mod compile;
mod context;
mod dispatch;
mod job;
mod run;
pub(crate) mod schedule;
mod zones;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use compile::GraphError;
pub use context::{JobContext, Scatter};
use dispatch::Dispatch;
pub use job::{Environment, Extends, JobDef};
pub use run::{Progress, Run};
use schedule::{Schedule, run_in_order};
pub use zones::ZoneGuard;

use crate::{Executor, Profiler, Store};

/// The most jobs that a graph may have.
pub const MAX_JOBS: usize = 512;

/// A job's place in its graph's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct JobId(pub u32);

impl JobId {
    /// The place, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Describes a compiled job.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobInfo {
    /// Its unique name.
    pub name: String,
    /// The jobs that it waits for directly.
    pub after: Vec<JobId>,
    /// The buffers that it only reads.
    pub reads: Vec<String>,
    /// The buffers that it writes; `*` for an exclusive job.
    pub writes: Vec<String>,
    /// Whether it can have more than one chunk.
    pub chunked: bool,
}

impl JobInfo {
    /// What precedes the first `.` in the name.
    pub fn stage(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(stage, _)| stage)
    }
}

/// A job panicked. The rest of the frame was skipped, and the store is part-way through it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("job `{job}` panicked: {message}")]
#[non_exhaustive]
pub struct JobFailure {
    /// The job's name.
    pub job: String,
    /// The panic's message.
    pub message: String,
}

/// How to run one frame.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct RunOptions<'a> {
    /// Receives a zone for every chunk.
    pub profiler: Option<&'a dyn Profiler>,
    /// Hash the state that each job writes as it finishes, for [`Graph::digests`]. Slow.
    pub digests: bool,
}

/// What was noticed while a frame ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunReport {
    /// Some job without [`standard_floats`](JobDef::standard_floats) ran on a thread that flushes denormals to zero.
    pub denormals_flushed: bool,
    /// How many chunks found every arena in use, and so allocated a temporary one.
    pub temporary_arenas: u32,
    /// The most of those that were in use at once: how many more arenas the frame needed.
    pub missing_arenas: u32,
}

/// The hash of one state buffer, taken as one job finished writing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DigestPoint<'a> {
    /// The job's name.
    pub job: &'a str,
    /// The buffer's name.
    pub buffer: &'a str,
    /// The hash, from the last frame that ran with [`RunOptions::digests`].
    pub hash: u64,
}

struct CompiledJob<E: Environment> {
    def: JobDef<E>,
    /// For each buffer of the store, its place in the job's accesses.
    places: Vec<u8>,
    written_state: Vec<usize>,
    first_digest: usize,
    /// Whether it [writes ranges](JobDef::writes_ranges), whose offsets must be checked.
    has_ranges: bool,
}

/// Jobs that are known to be free of cycles and data races.
pub struct Graph<E: Environment> {
    jobs: Vec<CompiledJob<E>>,
    infos: Vec<JobInfo>,
    schedule: Schedule,
    digests: Vec<AtomicU64>,
}

impl<E: Environment> Graph<E> {
    /// Checks `defs` against each other and `store`. Among ready jobs, the earlier in `defs` runs first.
    pub fn compile(defs: Vec<JobDef<E>>, store: &Store) -> Result<Self, GraphError> {
        let buffers = store.layout().buffers();
        let (defs, infos) = compile::compile(defs, buffers)?;
        let mut digests = Vec::new();
        let mut jobs = Vec::new();
        for def in defs {
            let mut places = vec![u8::MAX; buffers.len()];
            (0..).zip(&def.accesses).for_each(|(place, access)| places[access.buffer as usize] = place);
            let exclusive = matches!(*def.body, job::Body::Exclusive(_));
            let writes =
                |buffer: usize| def.accesses.get(places[buffer] as usize).is_some_and(job::Access::is_write);
            let written_state: Vec<usize> = (0..buffers.len())
                .filter(|&buffer| buffers[buffer].is_state() && (exclusive || writes(buffer)))
                .collect();
            let first_digest = digests.len();
            digests.extend(written_state.iter().map(|_| AtomicU64::new(0)));
            let has_ranges =
                def.accesses.iter().any(|access| matches!(access.mode, job::Mode::Ranges { .. }));
            jobs.push(CompiledJob { def, places, written_state, first_digest, has_ranges });
        }
        let schedule = Schedule::new(&infos.iter().map(|info| &info.after[..]).collect::<Vec<_>>());
        Ok(Self { jobs, infos, schedule, digests })
    }

    /// The jobs, each after all that it waits for. A [`JobId`] is a place in this list.
    pub fn jobs(&self) -> &[JobInfo] {
        &self.infos
    }

    /// The definitions, in the order of [`jobs`](Self::jobs), for compiling an edited graph.
    pub fn defs(&self) -> Vec<JobDef<E>> {
        self.jobs.iter().map(|job| job.def.clone()).collect()
    }

    /// Runs one frame, without allocating unless the store is short of arenas. Whatever `executor` leaves
    /// undone runs on the calling thread.
    pub fn run(
        &mut self,
        store: &mut Store,
        shared: &E::Shared<'_>,
        executor: &dyn Executor,
        options: RunOptions<'_>,
    ) -> Result<RunReport, JobFailure> {
        let RunOptions { profiler, digests } = options;
        let digests = digests.then_some(&self.digests[..]);
        let work = Dispatch::new(store, (&self.jobs, &self.infos), shared, profiler, digests);
        profiler.inspect(|profiler| profiler.begin_frame(&self.infos));
        let has_failed = if executor.is_serial() {
            profiler.inspect(|profiler| profiler.begin_work(0));
            let outcome = run_in_order(self.jobs.len(), &work);
            profiler.inspect(|profiler| profiler.end_work(0));
            outcome.is_none()
        } else {
            self.schedule.begin(&work);
            let run = Run { schedule: &self.schedule, work: &work, jobs: &self.infos, profiler };
            executor.execute(&run);
            run.work(0);
            self.schedule.is_aborted()
        };
        profiler.inspect(|profiler| profiler.end_frame());
        if has_failed {
            return Err(work.failure());
        }
        Ok(RunReport {
            denormals_flushed: work.denormals_flushed.load(Relaxed),
            temporary_arenas: work.arena_overflow.total.load(Relaxed),
            missing_arenas: work.arena_overflow.most_live.load(Relaxed),
        })
    }

    /// For each job in order, a hash of each state buffer that it writes. Between two runs that
    /// part, the first difference names the job and the buffer.
    pub fn digests<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = DigestPoint<'a>> {
        let points =
            self.jobs.iter().flat_map(|job| job.written_state.iter().map(move |&buffer| (job, buffer)));
        points.zip(&self.digests).map(|((job, buffer), hash)| DigestPoint {
            job: &job.def.name,
            buffer: store.layout().buffers()[buffer].name(),
            hash: hash.load(Relaxed),
        })
    }
}
