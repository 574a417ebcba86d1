//! The triangles that have hidden a cover point, whose shadows settle most of its lines without a ray.

use bytemuck::{Pod, Zeroable, cast_ref};
use glam::Vec3;
use throng_kernels::cover::Shadow;
use throng_kernels::rays::{RayParams, one_closest_hit};

use crate::level::{Level, Ray};

/// Triangles kept for a point.
pub(super) const WALLS: usize = 32;

/// Newest first, then zeros. Each is one more than its leaf's index, times 8, plus its lane.
///
/// Corners are always read from the level as it is, so an entry that streaming has made stale is harmless.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Walls([u32; WALLS]);

impl Walls {
    pub(super) fn free(&self) -> usize {
        self.0.iter().filter(|&&wall| wall == 0).count()
    }

    /// Writes the shadows that those on `layers` cast from a point in the level's own space, and returns how many.
    pub(super) fn shadows(
        &self,
        level: &Level,
        layers: u32,
        from: Vec3,
        shadows: &mut [Shadow; WALLS],
    ) -> usize {
        let leaves = level.bvh().leaves;
        let cast = self.0.iter().take_while(|&&wall| wall != 0).filter_map(|&wall| {
            let leaf =
                leaves.get((wall as usize / 8).wrapping_sub(1)).filter(|leaf| leaf.layers & layers != 0)?;
            Shadow::new(from.into(), leaf.triangle(wall as usize % 8))
        });
        shadows.iter_mut().zip(cast).map(|(place, shadow)| *place = shadow).count()
    }

    /// Keeps the first triangle along `ray` in place of the oldest. False if there is none, or it is kept already.
    pub(super) fn learn(&mut self, level: &Level, ray: &Ray) -> bool {
        let nearest =
            one_closest_hit(&RayParams { offset: level.offset().into() }, level.bvh(), cast_ref(ray));
        let wall = nearest.leaf.wrapping_mul(8) | nearest.lane;
        let is_new = nearest.leaf != 0 && !self.0.contains(&wall);
        if is_new {
            self.0.rotate_right(1);
            self.0[0] = wall;
        }
        is_new
    }
}
