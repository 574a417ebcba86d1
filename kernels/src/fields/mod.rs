//! Look-ups and network inference for visibility fields.

mod dense;
mod features;
mod map;
pub mod paper;
mod texels;

pub use dense::DenseParams;
pub use features::{COMPACT_FEATURES, corners};
pub use map::{BEYOND_RANGE, DirectionMap, Projected};

use crate::table::kernels;

/// Every batch is padded to a multiple of this many items.
pub const BATCH_STEP: usize = 16;

kernels! {
    /// Look-ups and network inference for visibility fields.
    pub struct FieldKernels;

    /// Places each offset from a source on a [`DirectionMap`]. `places[i]` is the texel,
    /// `row * columns + column`, shifted left by 8, with the level in the low byte. All three are rounded down
    /// and clamped to their last value. An offset that [`DirectionMap::project`] refuses gives `u32::MAX`.
    ///
    /// All slices have one length, a multiple of 16. The map has at most 2²³ texels. No alignment is needed.
    fn field_texels(DirectionMap) reads(x: f32, y: f32, z: f32) writes(places: u32) {
        lanes: texels::lanes, reference: texels::reference, case: texels::case
    }

    /// Interpolates a source's feature grid in the direction of each offset. That grid starts at
    /// `grid[starts[i]]` and has a node on each corner of the map's cells: `rows + 1` rows of `columns`,
    /// wrapping. A node is four `i8` features, the first in the low byte. An index past the end reads the last.
    ///
    /// `features` is `[4][n]`. Each is the sum, from zero and in the order of [`corners`], of node times weight,
    /// then multiplied by 1/127. `levels` is unrounded, and -1 for an offset that [`DirectionMap::project`]
    /// refuses, which reads as the zero offset. `n` is a multiple of 16; `grid` is not empty.
    fn field_features(DirectionMap) reads(x: f32, y: f32, z: f32, starts: u32, grid: u32)
        writes(features: f32, levels: f32)
    {
        lanes: features::lanes, reference: features::reference, case: features::case
    }

    /// One network layer for a batch, or any matrix product. `weights` is `[rows][inner]`, `biases` is `[rows]`,
    /// `input` is `[inner][columns]` and `output` is `[rows][columns]`.
    ///
    /// Each output starts as its bias and gains `weight * input` for each inner index in turn, rounding after
    /// every multiply and add. With `rectify`, a sum that is not above zero becomes +0. `inner` is at least 1
    /// and `columns` is a multiple of 16. Values are finite, and no sum overflows. No alignment is needed.
    fn field_dense(DenseParams) reads(weights: f32, biases: f32, input: f32) writes(output: f32) {
        lanes: dense::lanes, reference: dense::reference, case: dense::case
    }
}
