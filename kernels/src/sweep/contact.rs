//! The scalar values around a sweep that every back end shares.

use core::array::from_fn;

use super::{Impact, Sweep, TOUCHING};
use crate::bvh::Bounds;
use crate::lanes::{max, min};

/// Newton steps before a triangle that is still being approached counts as hit.
pub(super) const MAX_STEPS: u32 = 16;
/// Keeps divisors from zero.
pub(super) const TINY: f32 = 1e-20;
/// A face whose unit normal has less `y` is a wall, and is touched by the top of the axis.
pub(super) const VERTICAL: f32 = 1e-6;
/// A walk tests the triangles that it has collected once they are this many.
pub(super) const TEST_AT: usize = 16;

/// A sweep as a vertical axis that runs up from `center`.
pub(super) struct Capsule {
    pub center: [f32; 3],
    pub axis: f32,
    pub radius: f32,
    pub motion: [f32; 3],
}

impl Capsule {
    #[inline(always)]
    pub fn new(&Sweep { feet: [x, y, z], radius, motion, height, .. }: &Sweep) -> Self {
        Self { center: [x, y + radius, z], axis: max(height - 2.0 * radius, 0.0), radius, motion }
    }

    /// The box around the capsule at the start.
    #[inline(always)]
    pub fn start_bounds(&self) -> Bounds {
        let reach = self.radius + 2.0 * TOUCHING;
        let [x, y, z] = self.center;
        Bounds { min: [x - reach, y - reach, z - reach], max: [x + reach, y + self.axis + reach, z + reach] }
    }

    /// The box around the whole sweep.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        let start = self.start_bounds();
        Bounds {
            min: from_fn(|axis| start.min[axis] + min(self.motion[axis], 0.0)),
            max: from_fn(|axis| start.max[axis] + max(self.motion[axis], 0.0)),
        }
    }
}

/// `bounds` in the BVH's own space, grown by more than the rounding on the way there.
#[inline(always)]
pub(super) fn stored_bounds(bounds: &Bounds, offset: [f32; 3]) -> Bounds {
    let slack = |corner: f32, axis: usize| (corner.abs() + offset[axis].abs()) * (2.0 * f32::EPSILON);
    Bounds {
        min: from_fn(|axis| bounds.min[axis] - offset[axis] - slack(bounds.min[axis], axis)),
        max: from_fn(|axis| bounds.max[axis] - offset[axis] + slack(bounds.max[axis], axis)),
    }
}

/// A box that moves through a BVH.
pub(super) struct MovingBox {
    pub start: Bounds,
    /// One over each component of the motion, which is first moved to at least `TINY` from zero.
    pub inverse: [f32; 3],
    /// How much of the motion counts.
    pub reach: f32,
    pub layers: u32,
}

impl MovingBox {
    /// Where the box leaves a node is multiplied by this, which outweighs the rounding errors.
    pub const SLACK: f32 = 1.0 + 16.0 * f32::EPSILON;

    #[inline(always)]
    pub fn new(capsule: &Capsule, offset: [f32; 3], layers: u32) -> Self {
        let inverse = capsule.motion.map(|step| 1.0 / max(step.abs(), TINY).copysign(step));
        Self { start: stored_bounds(&capsule.start_bounds(), offset), inverse, reach: 1.0, layers }
    }
}

/// The best contact so far.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// Minus the depth of an overlap, or the fraction of a contact: the least is the best.
    pub order: f32,
    pub triangle: u32,
    pub normal: [f32; 3],
    /// Relative to the capsule's `center`.
    pub point: [f32; 3],
}

impl Contact {
    pub const NONE: Self = Self { order: 1.0, triangle: u32::MAX, normal: [0.0; 3], point: [0.0; 3] };

    #[inline(always)]
    pub fn offer(&mut self, other: Self) {
        if other.order < self.order || (other.order == self.order && other.triangle < self.triangle) {
            *self = other;
        }
    }

    #[inline(always)]
    pub fn impact(&self, capsule: &Capsule) -> Impact {
        if self.triangle == u32::MAX {
            return Impact::NONE;
        }
        Impact {
            normal: self.normal,
            fraction: max(self.order, 0.0),
            point: from_fn(|axis| capsule.center[axis] + self.point[axis]),
            depth: max(-self.order, 0.0),
        }
    }
}
