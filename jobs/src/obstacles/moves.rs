//! The moves that obstacles make in one frame.

use core::ops::ControlFlow;

use glam::{Vec2, Vec3};
use throng_kernels::bvh::{Bounds, BoxProbe, Node};
use throng_runtime::{Environment, JobContext, JobDef};

use super::Obstacles;
use super::rigid::Rigid;
use super::state::Placement;
use super::view::{NearObstacle, ObstacleView, descend};
use crate::level::Aabb;

#[derive(Clone, Copy)]
pub(crate) struct Moves<'a> {
    starts: &'a [Placement],
    tree: &'a [Node],
}

/// One obstacle's move. A teleport starts where it ends.
#[derive(Clone, Copy)]
pub(crate) struct Move<'a> {
    /// Where it ends.
    pub obstacle: NearObstacle<'a>,
    start: &'a Placement,
}

impl Obstacles {
    /// Lets a job that is after `obstacles.refit` call [`moves`](Self::moves).
    pub fn moves_read_by<E: Environment>(self, job: JobDef<E>) -> JobDef<E> {
        job.reads(self.upkeep).reads(self.starts).reads(self.moves)
    }

    /// `None` if nothing moves.
    pub fn moves<'a>(self, job: &'a JobContext<'_>) -> Option<Moves<'a>> {
        (job.read(self.upkeep)[0].moved != 0)
            .then(|| Moves { starts: job.read(self.starts), tree: job.read(self.moves) })
    }
}

fn probe(area: Aabb, layers: u32) -> BoxProbe {
    BoxProbe { bounds: Bounds { min: area.min.into(), max: area.max.into() }, layers }
}

impl<'a> Moves<'a> {
    /// Whether any may pass through `area`.
    pub fn reach(&self, area: Aabb, layers: u32) -> bool {
        descend(self.tree, 0, &probe(area, layers), &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Calls `visit` for each that may pass through `area`, in an order that the state fixes.
    pub fn for_each_in(
        &self,
        obstacles: &ObstacleView<'a>,
        area: Aabb,
        layers: u32,
        mut visit: impl FnMut(Move<'a>),
    ) {
        let _ = descend(self.tree, 0, &probe(area, layers), &mut |row| {
            if let Some(obstacle) = obstacles.get(row) {
                visit(Move { obstacle, start: &self.starts[row] });
            }
            ControlFlow::Continue(())
        });
    }
}

impl Move<'_> {
    /// How far it takes a point that is fixed to it. Without a rotation, that is exactly its own move.
    pub fn shift_of(&self, point: Vec3) -> Vec3 {
        let from = self.start.rigid();
        let to = self.obstacle.place();
        let turning = Rigid {
            axes: core::array::from_fn(|axis| to.axes[axis] - from.axes[axis]),
            origin: to.origin - from.origin,
        };
        turning.point(from.unrotate(point - from.origin))
    }

    /// Its turn about the vertical, as a unit vector that [rotates](Vec2::rotate) an x and a z.
    pub fn yaw(&self) -> Vec2 {
        let [x0, y0, z0, w0] = self.start.rotation;
        let [x1, y1, z1, w1] = self.obstacle.row.now.rotation;
        // The w and y of the quaternion that leads from one to the other.
        let w = w1 * w0 + x1 * x0 + y1 * y0 + z1 * z0;
        let y = (y1 * w0 - w1 * y0) + (x1 * z0 - z1 * x0);
        Vec2::new(w * w - y * y, -2.0 * w * y).normalize_or(Vec2::X)
    }
}
