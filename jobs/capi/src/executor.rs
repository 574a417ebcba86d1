//! Running the frame on the host's job system.

use core::ffi::c_void;

use throng::runtime::{JobId, Progress, Run};
use throng::{Executor, JobInfo, Serial};

use crate::status::{ThrongError, ThrongStatus, answer, guarded, invalid};
use crate::types::{THRONG_NONE, ThrongText};
use crate::world::{ThrongWorld, read};

/// A frame in progress. Any thread or fiber may call the `throng_run_*` functions on it.
pub struct ThrongRun(#[allow(dead_code, reason = "reached through a pointer cast")] Run<'static>);

/// The host's job system.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongExecutor {
    pub context: *mut c_void,
    /// Runs the frame's chunks, and returns once no thread is using `run`. What it leaves undone
    /// runs on the calling thread.
    pub execute: Option<unsafe extern "C" fn(context: *mut c_void, run: *const ThrongRun)>,
}

impl Executor for ThrongExecutor {
    fn execute(&self, run: &Run<'_>) {
        if let Some(execute) = self.execute {
            // SAFETY: the header's contract. The pointer comes back to `run_of`.
            unsafe { execute(self.context, core::ptr::from_ref(run).cast()) }
        }
    }
}

pub(crate) fn executor_of(executor: Option<&ThrongExecutor>) -> &dyn Executor {
    executor.map_or(&Serial, |executor| executor)
}

pub(crate) unsafe fn run_of<'a>(run: *const ThrongRun) -> Option<&'a Run<'a>> {
    // SAFETY: the pointer was made from a `Run` in `execute`, which has not returned.
    unsafe { run.cast::<Run<'a>>().as_ref() }
}

/// A job of the frame. Its pointers are valid until a job is added or replaced.
#[repr(C)]
pub struct ThrongJobInfo {
    pub name: ThrongText,
    /// The jobs that it waits for, each of which has a lower index.
    pub after: *const u32,
    pub after_count: usize,
    /// Whether it can have more than one chunk.
    pub chunked: bool,
}

impl From<&JobInfo> for ThrongJobInfo {
    fn from(job: &JobInfo) -> Self {
        let name = job.name.as_str().into();
        let after = job.after.as_ptr().cast();
        Self { name, after, after_count: job.after.len(), chunked: job.chunked }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_job_count(world: Option<&ThrongWorld>) -> u32 {
    world.map_or(0, |world| world.inner.jobs().len() as u32)
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_job_info(
    world: Option<&ThrongWorld>,
    job: u32,
    info: Option<&mut ThrongJobInfo>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let missing = || invalid(format_args!("there is no job {job}"));
    read(world, error, |world| {
        answer(info, || Ok(world.jobs().get(job as usize).ok_or_else(missing)?.into()))
    })
}

/// How many chunks `job` has this frame. `THRONG_NONE` until the jobs before it have finished, and
/// so for ever if one of them failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_run_chunk_count(run: *const ThrongRun, job: u32) -> u32 {
    // SAFETY: the header's contract.
    unsafe { run_of(run) }.and_then(|run| run.chunk_count(JobId(job))).unwrap_or(THRONG_NONE)
}

/// Runs the next unclaimed chunk of `job`, and returns whether there was one. It never waits.
/// `worker` is the caller's number for itself, which only the profiler sees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_run_chunk(run: *const ThrongRun, job: u32, worker: u32) -> bool {
    // SAFETY: the header's contract.
    let Some(run) = (unsafe { run_of(run) }) else { return false };
    guarded(|| run.run_chunk(JobId(job), worker)).unwrap_or(false)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongProgress {
    Ran = 0,
    /// All that is left is running elsewhere, or waits for something that is.
    Waiting = 1,
    Over = 2,
}

/// Runs one chunk of any job that is ready. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_run_any(run: *const ThrongRun, worker: u32) -> ThrongProgress {
    // SAFETY: the header's contract.
    match unsafe { run_of(run) }.map(|run| guarded(|| run.try_run(worker))) {
        Some(Ok(Progress::Ran)) => ThrongProgress::Ran,
        Some(Ok(Progress::Waiting)) => ThrongProgress::Waiting,
        _ => ThrongProgress::Over,
    }
}
