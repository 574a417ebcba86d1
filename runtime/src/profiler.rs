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

/// A part of a chunk that its job has named with [`JobContext::zone`](crate::JobContext::zone).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InnerZone<'a> {
    /// The name that the job gave it.
    pub name: &'static str,
    /// Where the job opened it.
    pub location: &'static Location<'static>,
    /// How many inner zones it lies in.
    pub depth: u32,
    /// The chunk that it lies in.
    pub chunk: Zone<'a>,
}

impl InnerZone<'_> {
    /// The most inner zones that a chunk has open at once. The profiler sees no deeper ones.
    pub const MAX_DEPTH: usize = 8;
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
    /// A frame of these jobs starts. The list changes only when the graph is edited.
    fn begin_frame(&self, jobs: &[JobInfo]) {}
    /// Every zone of the frame has closed.
    fn end_frame(&self) {}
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
    /// Something worth a line in the log, such as an overflow.
    fn message(&self, text: fmt::Arguments<'_>) {}
}
