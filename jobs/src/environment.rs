//! What every job can see beside its buffers.

use throng_kernels::KernelTable;
use throng_runtime::Environment;

use crate::WorldDef;

/// The facts of the frame that is running. Every job is given one.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Seconds that this frame covers. May be 0.
    pub dt: f32,
    /// Counts from 0.
    pub number: u64,
    /// Seconds covered by all earlier frames.
    pub time: f64,
    /// New in every frame and never 0, even after a restore: the stamp for a
    /// [`ChunkList`](crate::runtime::ChunkList). It is not state, so no result may depend on it.
    pub stamp: u64,
    /// The kernels in use.
    pub kernels: &'a KernelTable,
    /// The world's settings.
    pub def: &'a WorldDef,
    /// The static geometry.
    pub level: &'a crate::Level,
    pub(crate) shapes: &'a [crate::Shape],
    pub(crate) host: crate::HostPhysics<'a>,
    pub(crate) field: Option<&'a crate::fields::Field>,
}

/// Ties [`JobDef`] to [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct FrameEnvironment;

impl Environment for FrameEnvironment {
    type Shared<'a> = Frame<'a>;
}

/// A job of the frame. See [`World::add_job`](crate::World::add_job).
pub type JobDef = throng_runtime::JobDef<FrameEnvironment>;
