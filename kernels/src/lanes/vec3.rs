//! Three-dimensional vectors, one a lane.

use core::ops::{Add, Mul, Sub};

use super::mask::Select;
use super::{F32, Lanes, Mask, Operand};

/// `L::WIDTH` vectors of three floats. Has `+`, `-`, and `*` by floats.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Vec3s<L: Lanes> {
    pub x: F32<L>,
    pub y: F32<L>,
    pub z: F32<L>,
}

impl<L: Lanes> Vec3s<L> {
    /// One vector in every lane.
    #[inline(always)]
    pub fn splat([x, y, z]: [f32; 3]) -> Self {
        Self { x: F32::splat(x), y: F32::splat(y), z: F32::splat(z) }
    }

    /// The first `L::WIDTH` values of an x, a y and a z row.
    #[inline(always)]
    pub fn load<const N: usize>([x, y, z]: &[[f32; N]; 3]) -> Self {
        Self { x: F32::load(x), y: F32::load(y), z: F32::load(z) }
    }

    /// `(x * x + y * y) + z * z`, rounded in that order.
    #[inline(always)]
    pub fn dot(self, other: Self) -> F32<L> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product. Swapping the operands negates it exactly.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl<L: Lanes> Add for Vec3s<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<L: Lanes> Sub for Vec3s<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<L: Lanes, R: Operand<F32<L>>> Mul<R> for Vec3s<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: R) -> Self {
        let scale = scale.lanes();
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

impl<L: Lanes> Select<L> for Vec3s<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }
}
