//! Builds a grid with a two-level counting sort, both levels in parallel.
//!
//! The cells are split into *bands*. Each chunk of rows sorts itself by band; a short serial job
//! adds up the bands' sizes; then each band collects its items from every chunk and sorts them by cell.

use alloc::format;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Buffer, JobContext, Layout, Table};

use super::{Grid, counts_to_starts};
use crate::JobDef;

const CHUNK_ROWS: usize = 2048;
const MAX_BANDS: usize = 128;

/// Where a grid's items are.
#[derive(Clone, Copy)]
pub(crate) struct GridSource {
    pub(crate) x: Buffer<f32>,
    pub(crate) z: Buffer<f32>,
    /// For each row of the grid's table, its place in `x` and `z`. `None` if that is the row itself.
    pub(crate) places: Option<Buffer<u32>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Item {
    cell: u32,
    row: u32,
    x: f32,
    z: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Workspace {
    /// Each chunk's items, sorted by band.
    items: Buffer<Item>,
    /// For each chunk, where each band starts among its items, and then how many it has.
    band_starts: Buffer<u32>,
    /// For each band, its first item, and its first cell.
    item_offsets: Buffer<u32>,
    cell_offsets: Buffer<u32>,
}

impl Workspace {
    pub(super) fn declare(layout: &mut Layout, name: &str, table: Table) -> Self {
        let chunks = (layout.capacity(table) as usize).div_ceil(CHUNK_ROWS);
        Self {
            items: layout.scratch_column(table, format!("{name}.items")),
            band_starts: layout.scratch(format!("{name}.band_starts"), chunks * (MAX_BANDS + 1)),
            item_offsets: layout.scratch(format!("{name}.item_offsets"), MAX_BANDS + 1),
            cell_offsets: layout.scratch(format!("{name}.cell_offsets"), MAX_BANDS + 1),
        }
    }
}

impl Grid {
    /// The jobs `NAME_bin`, `NAME_offsets` and `NAME`, in a chain that starts after the jobs in `after`.
    pub(crate) fn jobs(self, source: GridSource, after: &[&str]) -> [JobDef; 3] {
        let Workspace { items, band_starts, item_offsets, cell_offsets } = self.workspace;
        let [bin_name, offsets_name] = ["bin", "offsets"].map(|step| format!("{}_{step}", self.name));
        let bin = after.iter().fold(JobDef::new(&bin_name), |job, &after| job.after(after));
        let bin = source.places.into_iter().fold(bin, JobDef::reads);
        [
            bin.reads(source.x)
                .reads(source.z)
                .writes_chunks(items, CHUNK_ROWS)
                .writes_chunks(band_starts, MAX_BANDS + 1)
                .per_rows(self.table, CHUNK_ROWS, move |job, _| self.bin(job, source)),
            JobDef::new(&offsets_name)
                .after(bin_name)
                .reads(band_starts)
                .writes(item_offsets)
                .writes(cell_offsets)
                .once(move |job, _| self.add_up_bands(job)),
            JobDef::new(self.name)
                .after(offsets_name)
                .reads(items)
                .reads(band_starts)
                .writes_ranges(self.cell_starts, cell_offsets)
                .writes_ranges(self.rows, item_offsets)
                .writes_ranges(self.x, item_offsets)
                .writes_ranges(self.z, item_offsets)
                .chunked(move |job, _| self.bands(job).0, move |job, _| self.fill_band(job)),
        ]
    }

    /// How many bands there are, and the base-2 logarithm of the cells in each.
    fn bands(&self, job: &JobContext<'_>) -> (usize, u32) {
        let bands = (job.rows(self.table) / CHUNK_ROWS).next_power_of_two().min(MAX_BANDS);
        (bands, (self.shape(job).cells() / bands).trailing_zeros())
    }

    fn bin(&self, job: &JobContext<'_>, source: GridSource) {
        let (shape, (bands, band_bits)) = (self.shape(job), self.bands(job));
        let rows = job.range(CHUNK_ROWS, job.rows(self.table));
        let (mut gathered_x, mut gathered_z);
        let (x, z) = match source.places {
            None => (&job.read(source.x)[rows.clone()], &job.read(source.z)[rows.clone()]),
            Some(places) => {
                let (all_x, all_z) = (job.read(source.x), job.read(source.z));
                (gathered_x, gathered_z) = ([0.0; CHUNK_ROWS], [0.0; CHUNK_ROWS]);
                for ((x, z), &place) in
                    gathered_x.iter_mut().zip(&mut gathered_z).zip(&job.read(places)[rows.clone()])
                {
                    (*x, *z) = (all_x[place as usize], all_z[place as usize]);
                }
                (&gathered_x[..rows.len()], &gathered_z[..rows.len()])
            }
        };
        let mut cells = [0; CHUNK_ROWS];
        let cells = &mut cells[..rows.len()];
        cells.iter_mut().zip(x).zip(z).for_each(|((cell, &x), &z)| *cell = shape.cell(x, z));

        let band = |cell: u32| (cell >> band_bits) as usize % MAX_BANDS;
        let mut next = [0; MAX_BANDS + 1];
        cells.iter().for_each(|&cell| next[band(cell)] += 1);
        counts_to_starts(&mut next[..=bands], 0);
        job.write(self.workspace.band_starts).copy_from_slice(&next);
        let items = job.write(self.workspace.items);
        for (((&cell, &x), &z), row) in cells.iter().zip(x).zip(z).zip(rows.start as u32..) {
            items[next[band(cell)] as usize] = Item { cell, row, x, z };
            next[band(cell)] += 1;
        }
    }

    fn chunk_starts<'a>(&self, job: &'a JobContext<'_>) -> &'a [[u32; MAX_BANDS + 1]] {
        &job.read(self.workspace.band_starts).as_chunks().0[..job.rows(self.table).div_ceil(CHUNK_ROWS)]
    }

    fn add_up_bands(&self, job: &JobContext<'_>) {
        let (bands, band_bits) = self.bands(job);
        let item_offsets = &mut job.write(self.workspace.item_offsets)[..=bands];
        item_offsets.fill(0);
        for starts in self.chunk_starts(job) {
            item_offsets.iter_mut().zip(starts).for_each(|(offset, start)| *offset += start);
        }
        let cell_offsets = &mut job.write(self.workspace.cell_offsets)[..=bands];
        cell_offsets.iter_mut().zip(0..).for_each(|(offset, band)| *offset = band << band_bits);
        // The last band also writes the entry that ends the last cell.
        cell_offsets[bands] += 1;
    }

    fn fill_band(&self, job: &JobContext<'_>) {
        let (band, cell_mask) = (job.chunk(), (1 << self.bands(job).1) - 1);
        let first_item = job.read(self.workspace.item_offsets)[band];
        let all_items = job.read(self.workspace.items);
        let segments = self.chunk_starts(job).iter().enumerate().map(|(chunk, starts)| {
            let segment: Range<usize> = starts[band] as usize..starts[band + 1] as usize;
            &all_items[chunk * CHUNK_ROWS..][segment]
        });
        let (starts, rows, x, z) =
            (job.write(self.cell_starts), job.write(self.rows), job.write(self.x), job.write(self.z));
        job.set_items(rows.len());

        starts.fill(0);
        segments.clone().flatten().for_each(|item| starts[(item.cell & cell_mask) as usize] += 1);
        // Each entry becomes its cell's end, and placing the items backwards brings it down to the start.
        starts.iter_mut().fold(first_item, |end, count| {
            *count += end;
            *count
        });
        segments.flatten().rev().for_each(|item| {
            let start = &mut starts[(item.cell & cell_mask) as usize];
            *start -= 1;
            let place = (*start - first_item) as usize;
            (rows[place], x[place], z[place]) = (item.row, item.x, item.z);
        });
    }
}
