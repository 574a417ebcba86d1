//! Which cells of the wrapping grid a view has to search.

use super::{CullParams, View};

/// A run of cells along one axis, before wrapping. It never holds a cell twice.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: u32,
    pub count: u32,
}

/// The columns and rows that hold all that `view` covers within `radius`.
#[inline(always)]
pub(super) fn around(params: &CullParams, view: &View, radius: f32) -> (Run, Run) {
    let [x, z] = view.facing;
    let run = |centre: f32, along: f32, across: f32, cells: u32| {
        let low = cell(centre - reach(view, radius, -along, across), params.cells_per_metre);
        let high = cell(centre + reach(view, radius, along, across), params.cells_per_metre);
        Run { first: low as u32 & (cells - 1), count: (high.wrapping_sub(low) as u32).min(cells - 1) + 1 }
    };
    (run(view.eye[0], x, z, params.columns), run(view.eye[2], z, x, params.rows))
}

/// How far the view extends along an axis, given its facing along and across that axis.
#[inline(always)]
fn reach(view: &View, radius: f32, along: f32, across: f32) -> f32 {
    /// Covers the rounding of the cone test, which is largest for the narrowest cones.
    const MARGIN: f32 = 0.002;
    let cone = &view.cone;
    let nearer_edge = along * cone.cosine + across.abs() * cone.sine;
    let share = if along >= cone.cosine { 1.0 } else { nearer_edge };
    crate::lanes::max(share * radius, cone.near_radius) + MARGIN * radius
}

/// See [`CullParams`].
#[inline(always)]
pub(super) fn cell(coordinate: f32, cells_per_metre: f32) -> i32 {
    // Adding 1.5 x 2^23 leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    (coordinate * cells_per_metre - 0.5 + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}
