//! A uniform grid over x and z that wraps round, so it needs no bounds and never grows.
//!
//! Points a whole grid apart share a cell; whoever asks must test the distance. Items are stored
//! in cell order, ties by row, so a row of cells is one run of memory.

mod build;
#[cfg(test)]
mod tests;

use core::ops::Range;

use throng_runtime::{Buffer, JobContext, Layout, Table};

pub(crate) use build::GridSource;
use build::Workspace;

use crate::JobDef;

/// The number of the cell that holds a coordinate. It never decreases as `metres` grows, and is
/// right while that number is within ±2²².
#[inline]
pub(crate) fn cell_coordinate(metres: f32, cells_per_metre: f32) -> i32 {
    // Adding 1.5 x 2^23 leaves the nearest integer in the low bits, with no conversion to vectorise.
    const ROUNDER: f32 = 12_582_912.0;
    (metres * cells_per_metre - 0.5 + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// Turns counts into the places where each run starts, from `first`.
#[inline]
pub(crate) fn counts_to_starts(counts: &mut [u32], first: u32) {
    counts.iter_mut().fold(first, |start, count| start + core::mem::replace(count, start));
}

/// How a grid is cut up. It follows the number of items, never the capacity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridShape {
    pub(crate) cells_per_metre: f32,
    /// There are 2^`x_bits` cells along x, and 2^`z_bits` along z.
    pub(crate) x_bits: u32,
    pub(crate) z_bits: u32,
}

impl GridShape {
    pub(crate) fn cells(&self) -> usize {
        1 << (self.x_bits + self.z_bits)
    }

    #[inline]
    pub(crate) fn cell(&self, x: f32, z: f32) -> u32 {
        let wrapped =
            |metres, bits: u32| cell_coordinate(metres, self.cells_per_metre) as u32 & ((1 << bits) - 1);
        wrapped(z, self.z_bits) << self.x_bits | wrapped(x, self.x_bits)
    }

    /// The first wrapped cell of an interval, and how many it covers.
    #[inline]
    fn span(&self, low: f32, high: f32, bits: u32) -> (usize, usize) {
        let [first, last] = [low, high].map(|metres| cell_coordinate(metres, self.cells_per_metre));
        let count = (last.wrapping_sub(first) as u32).min((1 << bits) - 1) + 1;
        (first as usize & ((1 << bits) - 1), count as usize)
    }
}

/// The buffers of one grid. Three jobs rebuild it each frame.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    name: &'static str,
    table: Table,
    cell_size: f32,
    cells_per_item: f32,
    /// Where each cell's items start, and at the end how many there are.
    pub(crate) cell_starts: Buffer<u32>,
    /// In cell order: each item's row in the table.
    pub(crate) rows: Buffer<u32>,
    /// In cell order.
    pub(crate) x: Buffer<f32>,
    /// In cell order.
    pub(crate) z: Buffer<f32>,
    workspace: Workspace,
}

impl Grid {
    /// A grid of `table`'s rows. `cell_size` is in metres, 0.05 or more. The number of cells is the
    /// power of two at or above `cells_per_item` times the rows.
    pub(crate) fn declare(
        layout: &mut Layout,
        name: &'static str,
        table: Table,
        cell_size: f32,
        cells_per_item: f32,
    ) -> Self {
        let capacity = layout.capacity(table) as usize;
        let cells = shape(capacity, cell_size, cells_per_item).cells();
        Self {
            name,
            table,
            cell_size,
            cells_per_item,
            cell_starts: layout.scratch(alloc::format!("{name}.cell_starts"), cells + 1),
            rows: layout.scratch_column(table, alloc::format!("{name}.rows")),
            x: layout.scratch_column(table, alloc::format!("{name}.x")),
            z: layout.scratch_column(table, alloc::format!("{name}.z")),
            workspace: Workspace::declare(layout, name, table),
        }
    }

    pub(crate) fn shape(&self, job: &JobContext<'_>) -> GridShape {
        shape(job.rows(self.table), self.cell_size, self.cells_per_item)
    }

    /// Declares that `job` reads the built grid.
    pub(crate) fn read_by(&self, job: JobDef) -> JobDef {
        job.reads(self.cell_starts).reads(self.rows).reads(self.x).reads(self.z)
    }

    pub(crate) fn view<'a>(&self, job: &'a JobContext<'_>) -> GridView<'a> {
        let shape = self.shape(job);
        GridView { shape, cell_starts: &job.read(self.cell_starts)[..=shape.cells()] }
    }
}

fn shape(items: usize, cell_size: f32, cells_per_item: f32) -> GridShape {
    let bits = ((items as f32 * cells_per_item) as usize).max(256).next_power_of_two().trailing_zeros();
    GridShape { cells_per_metre: 1.0 / cell_size, x_bits: bits.div_ceil(2), z_bits: bits / 2 }
}

/// A built grid, for queries.
#[derive(Clone, Copy)]
pub(crate) struct GridView<'a> {
    pub(crate) shape: GridShape,
    pub(crate) cell_starts: &'a [u32],
}

impl GridView<'_> {
    /// Calls `run` with ranges of places in cell order that hold, once each, every item of the box.
    #[inline]
    pub(crate) fn runs(&self, min: [f32; 2], max: [f32; 2], mut run: impl FnMut(Range<usize>)) {
        let GridShape { x_bits, z_bits, .. } = self.shape;
        let (first_x, count_x) = self.shape.span(min[0], max[0], x_bits);
        let (first_z, count_z) = self.shape.span(min[1], max[1], z_bits);
        let width = 1 << x_bits;
        for z in first_z..first_z + count_z {
            let starts = &self.cell_starts[(z & ((1 << z_bits) - 1)) << x_bits..][..=width];
            run(starts[first_x] as usize..starts[width.min(first_x + count_x)] as usize);
            if first_x + count_x > width {
                run(starts[0] as usize..starts[first_x + count_x - width] as usize);
            }
        }
    }
}
