//! Look-ups and network inference for visibility fields.

mod dense;
mod features;
mod layer;
mod levels;
mod map;
pub mod paper;
mod texels;

pub use dense::DenseParams;
pub use features::{COMPACT_FEATURES, corners};
pub use layer::{LAYER_STEPS, LayerParams, TILE_QUERIES};
pub use levels::GridLevels;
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

    /// Interpolates each level of `grid`, whose nodes are two floats, at each place: a `u` and a `v` from 0 to 1.
    /// `features` is `[place][2][level]`. Each is the sum, from zero and in the order of [`corners`], of node times
    /// weight. Two floats of any value follow the last node.
    fn field_levels(GridLevels) reads(places: f32, grid: f32) writes(features: f32) {
        lanes: levels::lanes, reference: levels::reference, case: levels::case
    }

    /// One network layer in integers. `input` is `[query][inputs]`, and finite. `output` is `[query][outputs]`. The
    /// outputs are as many as `scales`, a multiple of 16; the queries as many as `bias_starts`, a multiple of 4.
    ///
    /// With `m` a query's largest absolute input, or 1e-20 if that is more, each input becomes
    /// `trunc(x * (4095 / m) + 4096.5) - 4096`. `weights` is `[inputs / 2][outputs]`: two `i16` from -4095 to 4095, the
    /// low one for input `i` and the high one for input `i + inputs / 2`. An output is the exact sum of products, made a
    /// float, times its scale, times `m * (1 / 4095)`, plus `biases[bias_starts[query] + output]`. With `rectify`, one
    /// that is not above zero becomes +0.
    fn field_layer(LayerParams)
        reads(weights: i32, scales: f32, biases: f32, bias_starts: u32, input: f32) writes(output: f32)
    {
        lanes: layer::lanes, reference: layer::reference, case: layer::case
    }
}
