//! Moving obstacles: doors and vehicles that block rays and bodies.
//!
//! Shapes are assets. Poses are state, in a table that the host writes between frames. `obstacles.refit` keeps a
//! tree over them and finds their moves, and a [`Scene`] joins that to the level.

mod api;
mod collider;
mod def;
mod footprints;
mod hooks;
mod moves;
mod part;
mod refit;
mod rigid;
pub(crate) mod save;
mod scene;
mod shape;
mod shapes;
mod state;
mod unloaded;
mod validate;
mod view;

use glam::Vec3;
use throng_kernels::bvh::Node;
use throng_runtime::{Buffer, Environment, JobContext, JobDef, KeyedTable, Layout, Store};

use self::state::{ObstacleRow, Placement, Upkeep};
use self::unloaded::Unloaded;
use crate::base::Capacity;

pub use def::ObstacleDef;
pub(crate) use moves::{Move, Moves};
pub(crate) use part::{Part, Plane};
pub(crate) use rigid::Rigid;
pub use scene::{HostPhysics, Scene};
pub use shape::Shape;
pub(crate) use shapes::Shapes;
pub(crate) use unloaded::Gap;
pub(crate) use view::{NearObstacle, ObstacleView};

#[derive(Clone, Copy)]
pub(crate) struct Obstacles {
    keys: KeyedTable,
    rows: Buffer<ObstacleRow>,
    order: Buffer<u64>,
    tree: Buffer<Node>,
    upkeep: Buffer<Upkeep>,
    /// For each row that moves in this frame: the pose that it left, and the bounds of its move.
    starts: Buffer<Placement>,
    /// A tree over those bounds.
    moves: Buffer<Node>,
    pub unloaded: Unloaded,
    /// One element: a copy of the level's offset, so that a snapshot takes origin shifts back.
    pub level_offset: Buffer<Vec3>,
}

impl Obstacles {
    pub fn declare(layout: &mut Layout, capacity: &Capacity) -> Self {
        let keys = KeyedTable::declare(layout, "obstacles", capacity.obstacles);
        let nodes = refit::nodes_for(capacity.obstacles as usize);
        Self {
            keys,
            rows: layout.column(keys.table, "obstacles.poses"),
            order: layout.scratch_column(keys.table, "obstacles.order"),
            tree: layout.state("obstacles.tree", nodes),
            upkeep: layout.state("obstacles.upkeep", 1),
            starts: layout.scratch_column(keys.table, "obstacles.starts"),
            moves: layout.scratch("obstacles.moves", nodes),
            unloaded: Unloaded::declare(layout),
            level_offset: layout.state("level.offset", 1),
        }
    }

    /// Lets a job that is after `obstacles.refit` call [`in_job`](Self::in_job).
    pub fn read_by<E: Environment>(self, job: JobDef<E>) -> JobDef<E> {
        job.reads(self.rows).reads(self.keys.handles).reads(self.tree)
    }

    #[inline]
    pub fn in_job<'a>(self, job: &'a JobContext<'_>, shapes: &'a Shapes) -> ObstacleView<'a> {
        let handles = job.read(self.keys.handles);
        ObstacleView { shapes, rows: job.read(self.rows), handles, tree: Some(job.read(self.tree)) }
    }

    pub fn between_frames<'a>(self, store: &'a Store, shapes: &'a Shapes) -> ObstacleView<'a> {
        ObstacleView { shapes, rows: store.get(self.rows), handles: store.get(self.keys.handles), tree: None }
    }
}
