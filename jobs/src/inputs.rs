//! What a stage's jobs can see beside their buffers.

use throng_kernels::KernelTable;
use throng_runtime::{Environment, JobContext};

use crate::base::Scratch;
use crate::fields::Field;
use crate::level::{Blocker, Level, Ray, RayPhysics};
use crate::nav::Graph;
use crate::obstacles::{HostPhysics, Obstacles, Scene, Shapes};

/// The facts of the frame that is running, as in [`Frame`](crate::Frame).
#[derive(Clone, Copy)]
pub(crate) struct StageFrame<'a> {
    pub dt: f32,
    pub number: u64,
    pub time: f64,
    pub stamp: u64,
    pub kernels: &'a KernelTable,
    pub level: &'a Level,
    pub shapes: &'a Shapes,
    pub nav: &'a Graph,
    pub host: HostPhysics<'a>,
    /// `None` if it does not suit the level.
    pub field: Option<&'a Field>,
}

impl<'a> StageFrame<'a> {
    /// For a job that the obstacles are [read by](Obstacles::read_by).
    #[inline]
    pub fn scene(&self, job: &'a JobContext<'_>, obstacles: Obstacles) -> Scene<'a> {
        Scene {
            level: self.level,
            kernels: self.kernels,
            obstacles: obstacles.in_job(job, self.shapes),
            host: self.host,
            host_float_mode: job.host_float_mode(),
        }
    }

    /// See [`Frame::trace`](crate::Frame::trace).
    #[inline]
    pub fn trace(
        &self,
        scene: &Scene<'_>,
        rays: &[Ray],
        blockers: &mut [Blocker],
        scratch: Scratch<'_>,
    ) -> usize {
        let Some(field) = self.field else {
            scene.any_hits(rays, blockers);
            return 0;
        };
        field.before(scene).trace_with(rays, blockers, scratch)
    }
}

pub(crate) struct StageEnvironment;

impl Environment for StageEnvironment {
    type Shared<'a> = StageFrame<'a>;
}

/// A stage's job. frame.rs gives it its name and its edges.
pub(crate) type StageJob = throng_runtime::JobDef<StageEnvironment>;
