//! The uniform grid over x and z that sight and the neighbour search read. It wraps round, so it has no bounds.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{F32, I32, Lanes};

/// Adding 1.5 x 2^23 leaves the nearest integer in the low bits, with no conversion.
const ROUNDER: f32 = 12_582_912.0;

/// How a grid is cut up.
///
/// A point is in column `round(x * cells_per_metre - 0.5) & (columns - 1)`, with ties to even, likewise for its
/// row and `z`, and in cell `row * columns + column`. Points and searches stay within 2^22 cells of the origin.
/// Points are stored in cell order: cell `c` holds `cell_start[c]..cell_start[c + 1]`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GridParams {
    /// Above 0.
    pub cells_per_metre: f32,
    /// A power of two.
    pub columns: u32,
    /// A power of two.
    pub rows: u32,
}

/// A run of cells along one axis, before wrapping. It never holds a cell twice.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Wrapped.
    pub first: u32,
    /// At least 1.
    pub count: u32,
}

/// The number of the cell that holds a coordinate, before wrapping. It never decreases as `metres` grows.
#[inline(always)]
pub fn cell_coordinate(metres: f32, cells_per_metre: f32) -> i32 {
    (metres * cells_per_metre - 0.5 + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

impl GridParams {
    /// The cell that holds a point.
    #[inline(always)]
    pub fn cell(&self, x: f32, z: f32) -> u32 {
        let wrapped = |metres, cells: u32| cell_coordinate(metres, self.cells_per_metre) as u32 & (cells - 1);
        wrapped(z, self.rows) << self.columns.trailing_zeros() | wrapped(x, self.columns)
    }

    /// What an interval covers, on an axis of `cells`.
    #[inline(always)]
    pub fn run(&self, low: f32, high: f32, cells: u32) -> Run {
        let low = cell_coordinate(low, self.cells_per_metre);
        let high = cell_coordinate(high, self.cells_per_metre);
        Run { first: low as u32 & (cells - 1), count: (high.wrapping_sub(low) as u32).min(cells - 1) + 1 }
    }

    /// [`run`](Self::run) on lanes, for the intervals within `reach` of `centre`.
    #[inline(always)]
    pub(crate) fn runs<L: Lanes>(&self, centre: F32<L>, reach: F32<L>, cells: u32) -> (I32<L>, I32<L>) {
        let low = ((centre - reach) * self.cells_per_metre - 0.5 + ROUNDER).to_bits();
        let high = ((centre + reach) * self.cells_per_metre - 0.5 + ROUNDER).to_bits();
        ((low - ROUNDER.to_bits() as i32) & (cells as i32 - 1), (high - low).min(cells as i32 - 1) + 1)
    }
}
