//! Axis-aligned boxes.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{max, min};

/// An axis-aligned box, faces included.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Bounds {
    /// Holds nothing and overlaps nothing.
    pub const EMPTY: Self = Self { min: [f32::MAX; 3], max: [f32::MIN; 3] };

    /// The smallest box around the points.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: from_fn(|i| min(other.min[i], self.min[i])),
            max: from_fn(|i| max(other.max[i], self.max[i])),
        }
    }

    /// Whether they share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }

    /// Larger by a rounding step or two, so that a ray in the plane of a face is inside.
    #[inline]
    #[must_use]
    pub fn padded(self) -> Self {
        let step = |value: f32| max(value.abs() * f32::EPSILON, 1e-20);
        Self { min: self.min.map(|v| v - step(v)), max: self.max.map(|v| v + step(v)) }
    }
}
