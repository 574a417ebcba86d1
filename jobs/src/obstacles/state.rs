//! What is stored about an obstacle.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::bvh::Bounds;

use super::rigid::Rigid;
use super::shapes::Shapes;
use crate::base::ShapeId;

/// Where an obstacle is at one time.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Placement {
    /// In the world, with a margin for rounding.
    pub bounds: Bounds,
    pub position: Vec3,
    pub rotation: [f32; 4],
}

impl Placement {
    /// Its bounds are still to be found.
    pub fn new(position: Vec3, rotation: [f32; 4]) -> Self {
        Self { position, rotation, ..Self::zeroed() }
    }

    pub fn rigid(&self) -> Rigid {
        Rigid::new(self.position, self.rotation)
    }

    pub fn has_pose_of(&self, other: &Self) -> bool {
        self.position == other.position && self.rotation == other.rotation
    }

    pub fn update_bounds(&mut self, shapes: &Shapes, shape: ShapeId) {
        let Some(shape) = shapes.get(shape) else { return };
        let bounds = shape.bounds_at(&self.rigid());
        let margin = 1e-4 + 1e-6 * bounds.min.abs().max(bounds.max.abs());
        self.bounds = Bounds { min: (bounds.min - margin).into(), max: (bounds.max + margin).into() };
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ObstacleRow {
    pub user_data: u64,
    pub now: Placement,
    /// Where it was in the last frame that took any time. Its next move starts there.
    pub last: Placement,
    pub shape: ShapeId,
    pub layers: u32,
    /// Not 0 if it moved in the frame that is running, or has just run.
    pub moved: u32,
    pub padding: u32,
}

impl ObstacleRow {
    pub fn update_bounds(&mut self, shapes: &Shapes) {
        self.now.update_bounds(shapes, self.shape);
        self.last.update_bounds(shapes, self.shape);
    }
}

/// What `obstacles.refit` may skip. With zeros it skips nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Upkeep {
    /// Not 0 while the tree has a leaf for each row.
    pub built: u32,
    /// Not 0 while its boxes are the rows'.
    pub fitted: u32,
    /// Not 0 while no row is moving or about to.
    pub at_rest: u32,
    /// The nodes in use.
    pub nodes: u32,
    /// The summed sides of their boxes when the tree was built, in metres.
    pub built_size: f32,
    /// How many rows moved in this frame.
    pub moved: u32,
}
