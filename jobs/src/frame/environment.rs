//! What every job can see beside its buffers.

use throng_kernels::KernelTable;
use throng_runtime::{Arena, Environment};

use super::def::WorldDef;
use crate::base::Scratch;
use crate::inputs::{StageEnvironment, StageFrame};
use crate::level::{Blocker, Level, Ray};
use crate::obstacles::Scene;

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
    /// New in every frame and never 0, even after a restore: for telling this frame's scratch from an older
    /// one's. It is not state, so no result may depend on it.
    pub stamp: u64,
    /// The kernels in use.
    pub kernels: &'a KernelTable,
    /// The world's settings.
    pub def: &'a WorldDef,
    /// The static geometry.
    pub level: &'a Level,
    pub(crate) stage: StageFrame<'a>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(stage: StageFrame<'a>, def: &'a WorldDef) -> Self {
        let StageFrame { dt, number, time, stamp, kernels, level, .. } = stage;
        Self { dt, number, time, stamp, kernels, def, level, stage }
    }

    /// Traces a batch through the world's field, and then through `scene`. Returns for how
    /// many rays the field answered in the level's place.
    pub fn trace(&self, scene: &Scene<'_>, rays: &[Ray], blockers: &mut [Blocker]) -> usize {
        self.stage.trace(scene, rays, blockers, Scratch::Stack)
    }

    /// As [`trace`](Self::trace), with the field's working memory in `arena` and not on the stack. It takes
    /// up to 52 KB.
    pub fn trace_in(
        &self,
        scene: &Scene<'_>,
        rays: &[Ray],
        blockers: &mut [Blocker],
        arena: Arena<'_>,
    ) -> usize {
        self.stage.trace(scene, rays, blockers, Scratch::Arena(arena))
    }
}

/// Ties [`JobDef`] to [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct FrameEnvironment;

impl Environment for FrameEnvironment {
    type Shared<'a> = Frame<'a>;
}

/// A job of the frame. See [`World::add_job`](crate::World::add_job).
pub type JobDef = throng_runtime::JobDef<FrameEnvironment>;

impl throng_runtime::Extends<StageEnvironment> for FrameEnvironment {
    fn part<'a, 's>(frame: &'a Self::Shared<'s>) -> &'a <StageEnvironment as Environment>::Shared<'s> {
        &frame.stage
    }
}
