//! Calls the jobs' code when the schedule says so, inside a profiler zone and a panic guard.
#![allow(unsafe_code)]

use alloc::string::String;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::context::Worker;
use super::job::Body;
use super::schedule::{MAX_CHUNKS, Work};
use super::zones::ChunkZone;
use super::{CompiledJob, Environment, JobContext, JobFailure, JobId, JobInfo};
use crate::store::ArenaOverflow;
use crate::{FloatMode, Profiler, Store, Zone};

pub(super) struct Dispatch<'a, 's, E: Environment> {
    store: SharedStore<'a>,
    jobs: &'a [CompiledJob<E>],
    infos: &'a [JobInfo],
    shared: &'a E::Shared<'s>,
    profiler: Option<&'a dyn Profiler>,
    digests: Option<&'a [AtomicU64]>,
    pub(super) denormals_flushed: AtomicBool,
    pub(super) arena_overflow: ArenaOverflow,
    /// The earliest job to call [`JobContext::fail`], or `usize::MAX`.
    failed_job: AtomicUsize,
    #[cfg(feature = "std")]
    failure: std::sync::OnceLock<JobFailure>,
}

/// An exclusive borrow of the store, which the schedule lends out to jobs.
struct SharedStore<'a>(*mut Store, PhantomData<&'a mut Store>);

// SAFETY: `Store` is `Send + Sync`, and only an exclusive job, which runs alone, gets `&mut Store`.
unsafe impl Sync for SharedStore<'_> {}

impl<'a, 's, E: Environment> Dispatch<'a, 's, E> {
    /// Only a schedule built from `infos` may drive the result.
    pub(super) fn new(
        store: &'a mut Store,
        (jobs, infos): (&'a [CompiledJob<E>], &'a [JobInfo]),
        shared: &'a E::Shared<'s>,
        profiler: Option<&'a dyn Profiler>,
        digests: Option<&'a [AtomicU64]>,
    ) -> Self {
        Self {
            store: SharedStore(store, PhantomData),
            jobs,
            infos,
            shared,
            profiler,
            digests,
            denormals_flushed: AtomicBool::new(false),
            arena_overflow: ArenaOverflow::default(),
            failed_job: AtomicUsize::new(usize::MAX),
            #[cfg(feature = "std")]
            failure: std::sync::OnceLock::new(),
        }
    }

    /// The first panic. Without `std`, or if it came from the profiler, its job is not known.
    pub(super) fn failure(&self) -> JobFailure {
        #[cfg(feature = "std")]
        if let Some(failure) = self.failure.get() {
            return failure.clone();
        }
        if let Some(job) = self.infos.get(self.failed_job.load(Relaxed)) {
            return JobFailure { job: job.name.clone(), message: String::from("it reported a failure") };
        }
        JobFailure { job: String::from("?"), message: String::from("a panic unwound into the executor") }
    }

    /// Only for use on behalf of a job that is open and has not closed.
    fn store(&self) -> &Store {
        // SAFETY: an exclusive job is ordered against every other, so none holds `&mut Store` now.
        unsafe { &*self.store.0 }
    }

    fn context<'c>(
        &'c self,
        job: JobId,
        chunk: Option<u32>,
        worker: u32,
        zone: Option<&'c ChunkZone<'c>>,
    ) -> JobContext<'c> {
        let worker = Worker {
            number: worker,
            float_mode: FloatMode::current(),
            zone,
            arena_overflow: &self.arena_overflow,
        };
        let job = &self.jobs[job.index()];
        // SAFETY: the schedule runs no conflicting job now, and claims each chunk once, after `open`
        // has checked the ranges.
        unsafe { JobContext::new(self.store(), &job.def.accesses, &job.places, chunk, worker) }
    }

    /// `code` is behind a pointer, so the compiler cannot move its arithmetic out of the mode.
    #[inline]
    fn in_mode_of<R>(&self, job: JobId, current: FloatMode, code: impl FnOnce() -> R) -> R {
        if current != FloatMode::STANDARD && self.jobs[job.index()].def.standard_floats {
            return FloatMode::STANDARD.run(code);
        }
        if current.flushes_denormals() {
            self.denormals_flushed.store(true, Relaxed);
        }
        code()
    }

    fn open_zone(&self, id: JobId, chunk: u32, chunks: u32, worker: u32) -> Option<ChunkZone<'a>> {
        let profiler = self.profiler?;
        let zone = Zone { id, job: &self.infos[id.index()], chunk, chunks, worker };
        Some(ChunkZone::open(profiler, zone))
    }

    #[cfg(feature = "std")]
    fn guarded<R>(&self, job: JobId, code: impl FnOnce() -> R) -> Option<R> {
        let keep = |panic: alloc::boxed::Box<dyn core::any::Any + Send>| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let job = self.infos[job.index()].name.clone();
            let message = text.unwrap_or("no message").into();
            self.failure.get_or_init(|| JobFailure { job, message });
        };
        std::panic::catch_unwind(core::panic::AssertUnwindSafe(code)).map_err(keep).ok()
    }

    #[cfg(not(feature = "std"))]
    fn guarded<R>(&self, _: JobId, code: impl FnOnce() -> R) -> Option<R> {
        Some(code())
    }
}

impl<E: Environment> Work for Dispatch<'_, '_, E> {
    fn open(&self, job: JobId) -> Option<u32> {
        let CompiledJob { def, has_ranges, .. } = &self.jobs[job.index()];
        if matches!(*def.body, Body::Once(_)) && !has_ranges {
            return Some(1);
        }
        self.guarded(job, || {
            let context = self.context(job, None, 0, None);
            let chunks = match &*def.body {
                Body::Empty => 0,
                Body::Once(_) | Body::Exclusive(_) => 1,
                Body::Chunked { count, .. } => {
                    self.in_mode_of(job, context.host_float_mode(), || count(&context, self.shared))
                }
            };
            assert!(chunks <= MAX_CHUNKS, "{chunks} chunks are more than the limit of {MAX_CHUNKS}");
            if *has_ranges {
                context.check_ranges(chunks);
            }
            chunks as u32
        })
    }

    fn run(&self, job: JobId, chunk: u32, chunks: u32, worker: u32) -> bool {
        let run = || {
            let zone = self.open_zone(job, chunk, chunks, worker);
            match &*self.jobs[job.index()].def.body {
                Body::Empty => {}
                Body::Once(run) | Body::Chunked { run, .. } => {
                    let context = self.context(job, Some(chunk), worker, zone.as_ref());
                    self.in_mode_of(job, context.host_float_mode(), || run(&context, self.shared));
                    if let Some(zone) = &zone {
                        zone.items.set(context.items());
                    }
                    if context.has_failed() {
                        self.failed_job.fetch_min(job.index(), Relaxed);
                        return false;
                    }
                }
                Body::Exclusive(run) => {
                    // SAFETY: every other job has closed or is yet to open, and this one has one chunk.
                    let store = unsafe { &mut *self.store.0 };
                    self.in_mode_of(job, FloatMode::current(), || run(store, self.shared));
                }
            }
            true
        };
        self.guarded(job, run) == Some(true)
    }

    fn close(&self, job: JobId, chunks: u32, worker: u32) {
        if chunks == 0 {
            drop(self.open_zone(job, 0, 0, worker));
        }
        if let Some(digests) = self.digests {
            let job = &self.jobs[job.index()];
            for (&buffer, digest) in job.written_state.iter().zip(&digests[job.first_digest..]) {
                digest.store(self.store().hash_buffer(buffer, 0), Relaxed);
            }
        }
    }
}
