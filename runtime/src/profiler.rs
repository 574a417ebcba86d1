//! The hook through which every job, wait and counter reaches a profiler.

use core::fmt;
use core::panic::Location;

use crate::{JobId, JobInfo};

/// One chunk of one job, as a profiler sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Zone<'a> {
    /// The job's place in the list given to [`Profiler::begin_frame`].
    pub id: JobId,
    /// The job's name, stage and edges.
    pub job: &'a JobInfo,
    /// Which chunk this is, from 0.
    pub chunk: u32,
    /// How many chunks the job has this frame. A job with none still opens and closes one zone.
    pub chunks: u32,
    /// The executor's number for the thread or fiber that runs it. The built-in ones call the caller 0.
    pub worker: u32,
}

/// How far into the jobs a profiler looks. Each level has the zones of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// No zones inside chunks.
    Jobs,
    /// Those of [`JobContext::zone`](crate::JobContext::zone), which open a few times in a chunk.
    #[default]
    Phases,
    /// Those of [`JobContext::block_zone`](crate::JobContext::block_zone), which open for every few items.
    Blocks,
}

/// A part of a chunk that its job has named with [`JobContext::zone`](crate::JobContext::zone).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InnerZone<'a> {
    /// The name that the job gave it.
    pub name: &'static str,
    /// Where the job opened it.
    pub location: &'static Location<'static>,
    /// The least detail that shows it.
    pub detail: Detail,
    /// How many inner zones it lies in.
    pub depth: u32,
    /// The chunk that it lies in.
    pub chunk: Zone<'a>,
}

impl InnerZone<'_> {
    /// The most inner zones that a chunk has open at once. The profiler sees no deeper ones.
    pub const MAX_DEPTH: usize = 8;
}

/// Memory that a store holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Allocation<'a> {
    /// The buffer's name, or `arenas` for all of those together.
    pub name: &'a str,
    /// Tells it from another store's of the same name. It is not for reading.
    pub address: usize,
    /// Its size, padding included.
    pub bytes: usize,
}

/// Whatever a profiler needs to close a zone that it opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ZoneToken(pub u64);

/// Receives the frame's events. The runtime makes these calls around each chunk, so no job can lack a zone.
///
/// A zone opens and closes on one thread, and closes even if its job panics. Zones of different
/// workers overlap in time. No method may panic.
#[allow(unused_variables)]
pub trait Profiler: Send + Sync {
    /// Which inner zones it is sent. The answer must not change.
    fn detail(&self) -> Detail {
        Detail::default()
    }
    /// A frame of these jobs starts. The list changes only when the graph is edited.
    fn begin_frame(&self, jobs: &[JobInfo]) {}
    /// Every zone of the frame has closed.
    fn end_frame(&self) {}
    /// Until [`end_work`](Self::end_work), this thread runs the frame's chunks and waits, and nothing between them.
    /// An executor that takes one chunk at a time calls neither.
    fn begin_work(&self, worker: u32) {}
    /// The thread goes back to its executor.
    fn end_work(&self, worker: u32) {}
    /// A chunk is about to run.
    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken;
    /// The chunk has run, on `items` things (agents, rays), or 0 if the job did not say.
    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32);
    /// A job has opened a zone inside its chunk. Such zones nest, and close before the chunk's own.
    fn begin_inner_zone(&self, zone: &InnerZone<'_>) -> ZoneToken {
        ZoneToken::default()
    }
    /// The inner zone has closed, after work on `items` things, or 0 if the job did not say.
    fn end_inner_zone(&self, zone: &InnerZone<'_>, token: ZoneToken, items: u32) {}
    /// A worker has found nothing to run.
    fn begin_wait(&self, worker: u32) -> ZoneToken {
        ZoneToken::default()
    }
    /// The worker has found a chunk, or the frame is over.
    fn end_wait(&self, worker: u32, token: ZoneToken) {}
    /// A counter's value for the frame that has just ended.
    fn plot(&self, name: &'static str, value: f64) {}
    /// All that `owner` now holds. A world says so when it is given the profiler and after a step that finds it grown,
    /// and lists nothing when it lets the profiler go. No two worlds are the same `owner` at once.
    fn memory(&self, owner: usize, allocations: &[Allocation<'_>]) {}
    /// Something worth a line in the log, such as an overflow.
    fn message(&self, text: fmt::Arguments<'_>) {}
}
