//! Which targets of the wrapping grid a view has to test.

use core::ops::Range;

use super::{ChooseParams, View};
use crate::cells::Run;
use crate::lanes::{max, min};

/// The radius of the next ring of a search that has too few targets within `radius`.
#[inline(always)]
pub(super) fn widen(params: &ChooseParams, view: &View, radius: f32) -> f32 {
    let wider = max(radius * 1.5, 4.0);
    // Past half of the grid, every ring would read the same cells.
    let wraps = wider * params.grid.cells_per_metre * 2.0 > params.grid.columns as f32;
    if wraps || wider * 1.25 > view.cone.range { view.cone.range } else { wider }
}

/// The runs of places that hold all that a view covers within some radius: one for each row of cells in a wanted plane, unless the row
/// wraps or is so crowded that a cell might be past its limit.
pub(super) struct Spans<'a> {
    params: &'a ChooseParams,
    cell_start: &'a [u32],
    columns: Run,
    rows: Run,
    /// The rows that are left of the present plane, where that starts in `cell_start`, and where the last does.
    left: Run,
    plane: u32,
    last_plane: u32,
    /// The cells of the present row that are done.
    done: u32,
}

impl<'a> Spans<'a> {
    #[inline(always)]
    pub fn new(params: &'a ChooseParams, cell_start: &'a [u32], view: &View, radius: f32) -> Self {
        let [x, z] = view.facing;
        let run = |centre: f32, along: f32, across: f32, cells: u32| {
            let back = reach(view, radius, -along, across);
            params.grid.run(centre - back, centre + reach(view, radius, along, across), cells)
        };
        let columns = run(view.eye[0], x, z, params.grid.columns);
        let rows = run(view.eye[2], z, x, params.grid.rows);
        const EVEN: u32 = 0x5555_5555;
        let wanted = view.factions[0] | view.factions[1];
        let odd_plane = (params.planes - 1) * params.grid.columns * params.grid.rows;
        let plane = odd_plane * u32::from(wanted & EVEN == 0);
        let last_plane = odd_plane * u32::from(wanted & !EVEN != 0);
        Self { params, cell_start, columns, rows, left: rows, plane, last_plane, done: 0 }
    }
}

impl Iterator for Spans<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.left.count == 0 {
            if self.plane >= self.last_plane {
                return None;
            }
            self.plane = self.last_plane;
            self.left = self.rows;
        }
        let ChooseParams { grid, cell_limit, first_place, .. } = *self.params;
        let column = (self.columns.first + self.done) & (grid.columns - 1);
        let starts = &self.cell_start
            [(self.plane + (self.left.first & (grid.rows - 1)) * grid.columns + column) as usize..];
        let mut cells = (self.columns.count - self.done).min(grid.columns - column);
        let mut len = starts[cells as usize] - starts[0];
        if len > cell_limit {
            cells = 1;
            len = (starts[1] - starts[0]).min(cell_limit);
        }
        self.done += cells;
        if self.done == self.columns.count {
            self.done = 0;
            self.left = Run { first: self.left.first + 1, count: self.left.count - 1 };
        }
        let first = (first_place + starts[0]) as usize;
        Some(first..first + len as usize)
    }
}

/// How far the view extends along an axis, given its facing along and across that axis.
#[inline(always)]
fn reach(view: &View, radius: f32, along: f32, across: f32) -> f32 {
    /// Covers the rounding of the cone test, which is largest for the narrowest cones.
    const MARGIN: f32 = 0.002;
    let cone = &view.cone;
    let nearer_edge = along * cone.cosine + across.abs() * cone.sine;
    let share = if along >= cone.cosine { 1.0 } else { nearer_edge };
    max(share * radius, min(cone.near_radius, radius)) + MARGIN * radius
}
