//! Moving obstacles: doors and vehicles that block rays and bodies.
//!
//! Shapes are assets. Poses are state, in a table that the host writes between frames.

mod api;
mod shape;
mod tree;
mod view;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use parry3d::math::Pose;
use throng_kernels::bvh::{Bounds, Node};
use throng_runtime::{Buffer, JobContext, KeyedTable, Layout};

pub use api::{ObstacleDef, ObstacleId};
pub use shape::{Shape, ShapeId};
pub(crate) use view::{NearObstacle, ObstacleView};

use crate::stages::Stage;
use crate::{Capacity, Error, Frame, JobDef, Scene, World, WorldDef, check};

/// Precedes every job that casts rays or sweeps.
pub(crate) const REFIT_JOB: &str = "obstacles.refit";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ObstacleRow {
    user_data: u64,
    /// In the world, with a margin for rounding.
    bounds: Bounds,
    position: Vec3,
    rotation: [f32; 4],
    shape: ShapeId,
    layers: u32,
    padding: u32,
}

impl ObstacleRow {
    fn pose(&self) -> Pose {
        Pose::from_parts(self.position, Quat::from_array(self.rotation))
    }

    fn update_bounds(&mut self, shapes: &[Shape]) {
        let Some(shape) = shapes.get(self.shape.0 as usize) else { return };
        let bounds = shape.parry.compute_aabb(&self.pose());
        let margin = 1e-4 + 1e-6 * bounds.mins.abs().max(bounds.maxs.abs());
        self.bounds = Bounds { min: (bounds.mins - margin).into(), max: (bounds.maxs + margin).into() };
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ObstacleBuffers {
    keys: KeyedTable,
    rows: Buffer<ObstacleRow>,
    order: Buffer<u64>,
    tree: Buffer<Node>,
    /// One element: a copy of the level's offset, so that a snapshot takes origin shifts back.
    pub(crate) level_offset: Buffer<Vec3>,
}

impl ObstacleBuffers {
    pub(crate) fn declare(layout: &mut Layout, capacity: &Capacity) -> Self {
        let keys = KeyedTable::declare(layout, "obstacles", capacity.obstacles);
        Self {
            keys,
            rows: layout.column(keys.table, "obstacles.poses"),
            order: layout.scratch_column(keys.table, "obstacles.order"),
            tree: layout.scratch("obstacles.tree", tree::nodes_for(capacity.obstacles as usize)),
            level_offset: layout.state("level.offset", 1),
        }
    }

    pub(crate) fn refit_job(self) -> JobDef {
        JobDef::new(REFIT_JOB).reads(self.rows).writes(self.order).writes(self.tree).once(move |job, _| {
            job.set_items(job.rows(self.keys.table));
            tree::build(job.read(self.rows), job.write(self.order), job.write(self.tree));
        })
    }

    /// Lets a job call [`scene`](Self::scene).
    pub(crate) fn read_by(self, job: JobDef) -> JobDef {
        job.after(REFIT_JOB).reads(self.rows).reads(self.keys.handles).reads(self.tree)
    }

    #[inline]
    pub(crate) fn scene<'a>(self, job: &'a JobContext<'_>, frame: &Frame<'a>) -> Scene<'a> {
        let obstacles = ObstacleView {
            shapes: frame.shapes,
            rows: job.read(self.rows),
            handles: job.read(self.keys.handles),
            tree: Some(job.read(self.tree)),
        };
        Scene { level: frame.level, kernels: frame.kernels, obstacles, host: frame.host }
    }
}

pub(crate) struct ObstacleStage;

impl Stage for ObstacleStage {
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        check::count("capacity.obstacles", def.capacity.obstacles, 0..=1 << 20, "1048576 at most")
    }

    fn check_shift(&self, world: &World, origin: Vec3) -> Result<(), Error> {
        world.level.clone().set_offset(world.level.offset() - origin)?;
        let rows = world.store.get(world.buffers.obstacles.rows);
        rows.iter().try_for_each(|row| check::position("shifted obstacle position", row.position - origin))
    }

    fn shift_origin(&self, world: &mut World, origin: Vec3) {
        world.store.get_mut(world.buffers.obstacles.level_offset)[0] -= origin;
        world.sync_level_offset();
        for row in world.store.get_mut(world.buffers.obstacles.rows) {
            row.position -= origin;
            row.update_bounds(&world.shapes);
        }
    }
}
