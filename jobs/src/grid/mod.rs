//! A uniform grid over x and z that wraps round, so it needs no bounds and never grows.
//!
//! Points a whole grid apart share a cell; whoever asks must test the distance. Items are stored
//! in cell order, ties by row, so a row of cells is one run of memory.

mod build;
mod loose;
#[cfg(test)]
mod tests;

use alloc::string::String;

use build::Workspace;
use bytemuck::Pod;
use glam::Vec2;
use throng_kernels::cells::GridParams;
use throng_runtime::{Buffer, Environment, JobContext, JobDef, Layout, Table};

pub(crate) use build::GridSource;
pub(crate) use loose::{Follower, Seat, Upkeep};

/// The buffers of one grid. Three jobs build it: in each frame, or when its [`Upkeep`] says so.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    table: Table,
    cell_size: f32,
    cells_per_item: f32,
    source: GridSource,
    upkeep: Option<Upkeep>,
    /// Where each cell's items start, and at the end how many there are.
    pub(crate) cell_starts: Buffer<u32>,
    /// In cell order: each item's row in the table.
    pub(crate) rows: Buffer<u32>,
    /// In cell order.
    pub(crate) x: Buffer<f32>,
    /// In cell order.
    pub(crate) z: Buffer<f32>,
    workspace: Workspace,
    /// With none, all items are wanted.
    wanted: Option<Wanted>,
}

/// What a [filtered](Grid::filtered) grid is to hold.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// For each cell, whether its items are.
    pub(crate) cells: Buffer<u8>,
    /// One element, with a bit for each faction.
    pub(crate) factions: Buffer<u64>,
}

/// The cells whose items a [filtered](Grid::filtered) grid is to hold.
pub(crate) struct WantedCells<'a> {
    shape: GridParams,
    cells: &'a mut [u8],
    is_all: bool,
}

impl WantedCells<'_> {
    pub(crate) fn mark_all(&mut self) {
        self.cells.fill(1);
    }

    /// Adds a rectangle in x and z.
    pub(crate) fn mark(&mut self, low: Vec2, high: Vec2) {
        if self.is_all {
            return;
        }
        let columns = self.shape.run(low.x, high.x, self.shape.columns);
        let rows = self.shape.run(low.y, high.y, self.shape.rows);
        let width = self.shape.columns as usize;
        let end = (columns.first + columns.count) as usize;
        for row in rows.first..rows.first + rows.count {
            let cells = &mut self.cells[(row & (self.shape.rows - 1)) as usize * width..][..width];
            cells[columns.first as usize..end.min(width)].fill(1);
            cells[..end.saturating_sub(width)].fill(1);
        }
        self.is_all = columns.count == self.shape.columns && rows.count == self.shape.rows;
    }
}

impl Grid {
    /// A grid of `table`'s rows. `cell_size` is in metres, 0.05 or more. The number of cells is the
    /// power of two at or above `cells_per_item` times the rows.
    pub(crate) fn declare(
        layout: &mut Layout,
        name: &'static str,
        table: Table,
        source: GridSource,
        cell_size: f32,
        cells_per_item: f32,
        upkeep: Option<Upkeep>,
    ) -> Self {
        let capacity = layout.capacity(table) as usize;
        let cells =
            cell_count(shape(capacity, cell_size, cells_per_item)) << u32::from(source.factions.is_some());
        let is_kept = upkeep.is_some();
        Self {
            source,
            upkeep,
            table,
            cell_size,
            cells_per_item,
            cell_starts: buffer(layout, is_kept, alloc::format!("{name}.cell_starts"), cells + 1),
            rows: buffer(layout, is_kept, alloc::format!("{name}.rows"), capacity),
            x: buffer(layout, is_kept, alloc::format!("{name}.x"), capacity),
            z: buffer(layout, is_kept, alloc::format!("{name}.z"), capacity),
            workspace: Workspace::declare(layout, name, table),
            wanted: None,
        }
    }

    /// A grid that holds only the items of [wanted cells](Self::wanted_cells) and factions, and the buffers that list those.
    pub(crate) fn filtered(self, layout: &mut Layout, name: &str) -> (Self, Wanted) {
        let cells =
            cell_count(shape(layout.capacity(self.table) as usize, self.cell_size, self.cells_per_item));
        let wanted = Wanted {
            cells: layout.scratch(name, cells),
            factions: layout.scratch(alloc::format!("{name}.factions"), 1),
        };
        (Self { wanted: Some(wanted), ..self }, wanted)
    }

    /// Starts this frame's list, in a job that comes before the grid's own.
    pub(crate) fn wanted_cells<'a>(&self, job: &JobContext<'_>, buffer: &'a mut [u8]) -> WantedCells<'a> {
        let shape = self.shape(job);
        let cells = &mut buffer[..cell_count(shape)];
        cells.fill(0);
        WantedCells { shape, cells, is_all: false }
    }

    /// How many items the built grid holds.
    pub(crate) fn len(&self, job: &JobContext<'_>) -> usize {
        job.read(self.cell_starts)[self.cells(job)] as usize
    }

    /// Of all planes.
    fn cells(&self, job: &JobContext<'_>) -> usize {
        cell_count(self.shape(job)) << u32::from(self.source.factions.is_some())
    }

    /// It follows the number of items, never the capacity.
    pub(crate) fn shape(&self, job: &JobContext<'_>) -> GridParams {
        shape(job.rows(self.table), self.cell_size, self.cells_per_item)
    }

    /// Declares that `job` reads the built grid.
    pub(crate) fn read_by<E: Environment>(&self, job: JobDef<E>) -> JobDef<E> {
        job.reads(self.cell_starts).reads(self.rows).reads(self.x).reads(self.z)
    }

    /// The part of `cell_starts` that is in use.
    pub(crate) fn starts<'a>(&self, job: &'a JobContext<'_>) -> &'a [u32] {
        &job.read(self.cell_starts)[..=self.cells(job)]
    }
}

fn buffer<T: Pod>(layout: &mut Layout, is_kept: bool, name: String, len: usize) -> Buffer<T> {
    if is_kept { layout.state(name, len) } else { layout.scratch(name, len) }
}

fn shape(items: usize, cell_size: f32, cells_per_item: f32) -> GridParams {
    let bits = ((items as f32 * cells_per_item) as usize).max(256).next_power_of_two().trailing_zeros();
    GridParams { cells_per_metre: 1.0 / cell_size, columns: 1 << bits.div_ceil(2), rows: 1 << (bits / 2) }
}

fn cell_count(shape: GridParams) -> usize {
    (shape.columns * shape.rows) as usize
}
