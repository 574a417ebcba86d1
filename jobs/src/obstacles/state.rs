//! What is stored about an obstacle.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use parry3d::math::Pose;
use throng_kernels::bvh::Bounds;

use super::shapes::Shapes;
use crate::base::ShapeId;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ObstacleRow {
    pub user_data: u64,
    /// In the world, with a margin for rounding.
    pub bounds: Bounds,
    pub position: Vec3,
    pub rotation: [f32; 4],
    pub shape: ShapeId,
    pub layers: u32,
    pub padding: u32,
}

impl ObstacleRow {
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position, Quat::from_array(self.rotation))
    }

    pub fn update_bounds(&mut self, shapes: &Shapes) {
        let Some(shape) = shapes.get(self.shape) else { return };
        let bounds = shape.parry.compute_aabb(&self.pose());
        let margin = 1e-4 + 1e-6 * bounds.mins.abs().max(bounds.maxs.abs());
        self.bounds = Bounds { min: (bounds.mins - margin).into(), max: (bounds.maxs + margin).into() };
    }
}
