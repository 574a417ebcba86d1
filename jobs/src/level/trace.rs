//! Rays against a level.

use bytemuck::{cast_ref, cast_slice, cast_slice_mut};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::rays::{Nearest, RayParams, one_any_hit, one_closest_hit};

use super::{Blocker, Level, Ray, RayHit, RayPhysics, Surface};
use crate::base::standard_floats;

/// A level and the kernels to trace it with: see [`Level::rays`].
#[derive(Clone, Copy, Debug)]
pub struct LevelRays<'a> {
    level: &'a Level,
    kernels: &'a KernelTable,
}

impl Level {
    /// Traces rays in batches, which from a few dozen rays up is several times faster than one at a time.
    ///
    /// ```
    /// use throng::{Blocker, KernelTable, Level, Mesh, Ray, RayPhysics, glam::Vec3};
    ///
    /// let level = Level::new(&Mesh::cuboid(-Vec3::ONE, Vec3::ONE)?);
    /// let rays = [0.5, 2.0].map(|x| Ray::new(Vec3::ZERO, Vec3::X * x));
    /// let mut blockers = [Blocker::NONE; 2];
    /// level.rays(&KernelTable::best()).any_hits(&rays, &mut blockers);
    /// assert_eq!(blockers.map(Blocker::is_blocked), [false, true]);
    /// # Ok::<(), throng::GeometryError>(())
    /// ```
    pub fn rays<'a>(&'a self, kernels: &'a KernelTable) -> LevelRays<'a> {
        LevelRays { level: self, kernels }
    }

    /// Whether one ray is clear. A ray with a coordinate that is not finite is.
    pub fn line_of_sight(&self, ray: &Ray) -> bool {
        standard_floats(|| one_any_hit(&self.ray_params(), self.bvh(), cast_ref(ray)) == 0)
    }

    /// The first triangle along one ray.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        standard_floats(|| self.hit(ray, one_closest_hit(&self.ray_params(), self.bvh(), cast_ref(ray))))
    }

    fn ray_params(&self) -> RayParams {
        RayParams { offset: self.offset.into() }
    }

    #[inline]
    fn hit(&self, ray: &Ray, nearest: Nearest) -> Option<RayHit> {
        let leaf = self.bvh().leaves.get(nearest.leaf.checked_sub(1)? as usize)?;
        let lane = nearest.lane as usize % 8;
        let [a, b, c] = leaf.triangle(lane).map(Vec3::from);
        let surface = Surface::Level(self.triangle_id(leaf, lane)?);
        Some(RayHit::along(ray, nearest.fraction, (b - a).cross(c - a), surface))
    }
}

impl RayPhysics for LevelRays<'_> {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        standard_floats(|| {
            const BATCH: usize = 256;
            let params = self.level.ray_params();
            let bvh = self.level.bvh();
            let mut nearest = [Nearest::NONE; BATCH];
            for (rays, hits) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)) {
                let nearest = &mut nearest[..rays.len()];
                self.kernels.rays.closest_hit(&params, bvh.nodes, bvh.leaves, cast_slice(rays), nearest);
                for ((hit, ray), &nearest) in hits.iter_mut().zip(rays).zip(&*nearest) {
                    *hit = self.level.hit(ray, nearest);
                }
            }
        })
    }

    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        standard_floats(|| {
            let params = self.level.ray_params();
            let bvh = self.level.bvh();
            let len = rays.len().min(blockers.len());
            let segments = cast_slice(&rays[..len]);
            let blockers = cast_slice_mut(&mut blockers[..len]);
            self.kernels.rays.any_hit(&params, bvh.nodes, bvh.leaves, segments, blockers);
        })
    }
}
