//! Which cells of the wrapping grid a view has to search.

use super::View;
use crate::cells::{GridParams, Run};

/// The columns and rows that hold all that `view` covers within `radius`.
#[inline(always)]
pub(super) fn around(grid: &GridParams, view: &View, radius: f32) -> (Run, Run) {
    let [x, z] = view.facing;
    let run = |centre: f32, along: f32, across: f32, cells: u32| {
        let [back, forward] = [reach(view, radius, -along, across), reach(view, radius, along, across)];
        grid.run(centre - back, centre + forward, cells)
    };
    (run(view.eye[0], x, z, grid.columns), run(view.eye[2], z, x, grid.rows))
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
