//! An agent's shape: an upright cylinder, or a point if it has no body.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use throng_kernels::lanes::max;

use crate::movement::Extent;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cylinder {
    pub(super) feet: Vec3,
    pub(super) extent: Extent,
}

/// A cylinder that moves in a straight line. A ray is one of no size.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) from: Vec3,
    /// In `f64`, as is the test, since a thin body at the end of a long ray is lost in the rounding of an `f32`.
    pub(super) motion: DVec3,
    pub(super) radius: f32,
    pub(super) height: f32,
}

/// Where a path first meets a cylinder.
#[derive(Clone, Copy)]
pub(super) struct Impact {
    /// The share of the motion, from 0 to 1.
    pub(super) fraction: f64,
    /// 1 on the top, -1 on the bottom, and 0 on the side or from inside.
    pub(super) cap: f32,
}

/// The same bits on every CPU, whatever features glam is built with.
#[inline]
pub(super) fn length(vector: Vec2) -> f32 {
    libm::sqrtf(vector.length_squared())
}

/// Zero for a vector with no length.
pub(super) fn unit(vector: Vec2) -> Vec3 {
    let length = length(vector);
    if length > 0.0 { Vec3::new(vector.x, 0.0, vector.y) / length } else { Vec3::ZERO }
}

impl Cylinder {
    /// Metres from `point` to the surface, or 0 from inside, if that is no more than `limit`.
    #[inline]
    pub(super) fn distance_within(&self, point: Vec3, limit: f32) -> Option<f32> {
        let offset = point - self.feet;
        let squared = offset.xz().length_squared();
        // Spares most misses the roots. It is loose, so that rounding never decides.
        let reach = limit + self.extent.radius;
        if squared > 1.001 * reach * reach {
            return None;
        }
        let across = max(libm::sqrtf(squared) - self.extent.radius, 0.0);
        let up = max(max(-offset.y, offset.y - self.extent.height), 0.0);
        let distance = if up == 0.0 { across } else { length(Vec2::new(across, up)) };
        (distance <= limit).then_some(distance)
    }

    /// The point of the solid that is nearest to `point`.
    pub(super) fn nearest_point(&self, point: Vec3) -> Vec3 {
        let offset = (point - self.feet).xz();
        let level = self.feet + unit(offset) * length(offset).min(self.extent.radius);
        level.with_y(point.y.max(self.feet.y).min(self.feet.y + self.extent.height))
    }

    /// Traces the path's feet against this cylinder grown by the path's own. No path meets a point.
    #[inline]
    pub(super) fn impact(&self, path: &Path) -> Option<Impact> {
        let start = path.from.as_dvec3() - self.feet.as_dvec3();
        let radius = f64::from(self.extent.radius + path.radius);
        let level = path.motion.xz();
        let speed = level.length_squared();
        let mut impact = Impact { fraction: 0.0, cap: 0.0 };
        let mut exit = 1.0f64;
        if speed > 0.0 {
            let aside = start.xz().perp_dot(level);
            let discriminant = radius * radius * speed - aside * aside;
            if discriminant < 0.0 {
                return None;
            }
            let root = libm::sqrt(discriminant);
            let along = -start.xz().dot(level);
            if along > root {
                impact.fraction = (along - root) / speed;
            }
            exit = exit.min((along + root) / speed);
        } else if start.xz().length_squared() > radius * radius {
            return None;
        }

        let below = -f64::from(path.height) - start.y;
        let above = f64::from(self.extent.height) - start.y;
        let rise = path.motion.y;
        if rise != 0.0 {
            let [near, far] = if rise > 0.0 { [below, above] } else { [above, below] };
            if near / rise > impact.fraction {
                impact = Impact { fraction: near / rise, cap: if rise > 0.0 { -1.0 } else { 1.0 } };
            }
            exit = exit.min(far / rise);
        } else if below > 0.0 || above < 0.0 {
            return None;
        }
        (impact.fraction <= exit && self.extent.radius > 0.0).then_some(impact)
    }
}

impl Path {
    #[inline]
    pub(super) fn at(&self, fraction: f64) -> Vec3 {
        (self.from.as_dvec3() + self.motion * fraction).as_vec3()
    }

    /// In metres.
    pub(super) fn length(&self) -> f64 {
        libm::sqrt(self.motion.length_squared())
    }
}
