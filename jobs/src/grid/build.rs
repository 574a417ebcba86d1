//! Builds a grid with a two-level counting sort, both levels in parallel.
//!
//! The cells are split into *bands*. Each chunk of rows sorts itself by band; a short serial job
//! adds up the bands' sizes; then each band collects its items from every chunk and sorts them by cell.

use alloc::format;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Buffer, Environment, JobContext, JobDef, Layout, Table};

use super::{Grid, Seat, cell_count};
use crate::base::Faction;

const CHUNK_ROWS: usize = 2048;
/// Wider bands use more of each cache line of positions that they read.
const BAND_ROWS: usize = 4096;
const MAX_BANDS: usize = 128;
const STRIPES: usize = 4;
/// Neighbouring rows, of which a filter mostly passes none.
const RUN: usize = 32;

/// Where a grid's items are.
#[derive(Clone, Copy)]
pub(crate) struct GridSource {
    pub(crate) x: Buffer<f32>,
    pub(crate) z: Buffer<f32>,
    /// For each row of the grid's table, its place in `x` and `z`.
    pub(crate) places: Buffer<u32>,
    /// By place too. With these the grid has two *planes* of cells: one for even factions, and then one for odd.
    pub(crate) factions: Option<Buffer<Faction>>,
}

/// A row counted from its chunk's first, under its cell counted from its band's first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Item(u32);

impl Item {
    fn new(cell: u32, row: usize) -> Self {
        Self(cell * CHUNK_ROWS as u32 + row as u32)
    }

    fn cell(self) -> usize {
        self.0 as usize / CHUNK_ROWS
    }

    fn row(self) -> u32 {
        self.0 % CHUNK_ROWS as u32
    }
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
    fn reading_source<E: Environment>(&self) -> JobDef<E> {
        self.if_due().reads(self.source.places).reads(self.source.x).reads(self.source.z)
    }

    fn if_due<E: Environment>(&self) -> JobDef<E> {
        self.upkeep.iter().fold(JobDef::default(), |job, upkeep| job.reads(upkeep.builds))
    }

    /// `chunks`, or none in a frame that keeps the grid.
    fn due(&self, job: &JobContext<'_>, chunks: usize) -> usize {
        self.upkeep.map_or(chunks, |upkeep| chunks * job.read(upkeep.builds)[0] as usize)
    }

    /// The first of three jobs in a chain.
    pub(crate) fn bin_job<E: Environment>(self) -> JobDef<E> {
        let job = self.source.factions.into_iter().fold(self.reading_source(), JobDef::reads);
        let job = self.wanted.iter().fold(job, |job, wanted| job.reads(wanted.cells).reads(wanted.factions));
        self.upkeep
            .iter()
            .fold(job, |job, upkeep| job.reads(upkeep.hidden))
            .writes_chunks(self.workspace.items, CHUNK_ROWS)
            .writes_chunks(self.workspace.band_starts, MAX_BANDS + 1)
            .chunked(
                move |job, _| self.due(job, job.rows(self.table).div_ceil(CHUNK_ROWS)),
                move |job, _| self.bin(job, self.source),
            )
    }

    pub(crate) fn offsets_job<E: Environment>(self) -> JobDef<E> {
        let Workspace { band_starts, item_offsets, cell_offsets, .. } = self.workspace;
        self.if_due()
            .reads(band_starts)
            .writes(item_offsets)
            .writes(cell_offsets)
            .once(move |job, _| self.add_up_bands(job))
    }

    pub(crate) fn fill_job<E: Environment>(self) -> JobDef<E> {
        let Workspace { items, band_starts, item_offsets, cell_offsets } = self.workspace;
        self.upkeep
            .iter()
            .fold(self.reading_source(), |job, upkeep| job.scatters(upkeep.seats))
            .reads(items)
            .reads(band_starts)
            .writes_ranges(self.cell_starts, cell_offsets)
            .writes_ranges(self.rows, item_offsets)
            .writes_ranges(self.x, item_offsets)
            .writes_ranges(self.z, item_offsets)
            .chunked(
                move |job, _| self.due(job, self.bands(job).0),
                move |job, _| self.fill_band(job, self.source),
            )
    }

    /// How many bands there are, and the base-2 logarithm of the cells in each.
    fn bands(&self, job: &JobContext<'_>) -> (usize, u32) {
        let bands = (job.rows(self.table) / BAND_ROWS).next_power_of_two().min(MAX_BANDS);
        (bands, (self.cells(job) / bands).trailing_zeros())
    }

    fn bin(&self, job: &JobContext<'_>, source: GridSource) {
        let shape = self.shape(job);
        let (bands, band_bits) = self.bands(job);
        let rows = job.range(CHUNK_ROWS, job.rows(self.table));
        let places = &job.read(source.places)[rows.clone()];
        job.set_items(places.len());
        let x = job.read(source.x);
        let z = job.read(source.z);
        let mut arena = job.arena();
        let mut cells = arena.take_dirty::<u32>(places.len());
        // Rows usually follow their agents one for one, and then this vectorises.
        let first = places[0];
        if places.iter().zip(first..).fold(0, |gaps, (&place, next)| gaps | (place ^ next)) == 0 {
            let points = x[first as usize..].iter().zip(&z[first as usize..]);
            cells.iter_mut().zip(points).for_each(|(cell, (&x, &z))| *cell = shape.cell(x, z));
        } else {
            let points = places.iter().map(|&place| (x[place as usize], z[place as usize]));
            cells.iter_mut().zip(points).for_each(|(cell, (x, z))| *cell = shape.cell(x, z));
        }

        // With a filter, the row of each item that passes it.
        let mut kept_rows: &[u16] = &[];
        let wanted = self.wanted.map(|wanted| job.read(wanted.cells));
        let factions = source.factions.map(|factions| job.read(factions));
        let wanted_factions = factions.zip(self.wanted.map(|wanted| job.read(wanted.factions)[0]));
        let is_of_wanted_faction = |place: u32| {
            wanted_factions.is_none_or(|(all, bits)| bits >> (all[place as usize].0 % 64) & 1 == 1)
        };
        let hidden = self.upkeep.map(|upkeep| &job.read(upkeep.hidden)[rows]);
        let hidden = hidden.filter(|hidden| hidden.iter().fold(0, |any, &it| any | it) != 0);
        if wanted.is_some() || hidden.is_some() {
            let rows = arena.take_dirty::<u16>(cells.len());
            let mut kept = 0;
            for first in (0..cells.len()).step_by(RUN) {
                let run = first..cells.len().min(first + RUN);
                let is_wanted = |cell: u32| wanted.is_none_or(|wanted| wanted[cell as usize] != 0);
                if !cells[run.clone()].iter().any(|&cell| is_wanted(cell))
                    || !places[run.clone()].iter().any(|&place| is_of_wanted_faction(place))
                {
                    continue;
                }
                for row in run {
                    let cell = cells[row];
                    cells[kept] = cell;
                    rows[kept] = row as u16;
                    kept += usize::from(
                        is_wanted(cell)
                            & is_of_wanted_faction(places[row])
                            & hidden.is_none_or(|hidden| hidden[row] == 0),
                    );
                }
            }
            cells = &mut cells[..kept];
            kept_rows = rows;
        }

        if let Some(factions) = factions {
            for (item, cell) in cells.iter_mut().enumerate() {
                let place = places[kept_rows.get(item).map_or(item, |&row| row.into())];
                *cell += u32::from(factions[place as usize].0 % 2) * cell_count(shape) as u32;
            }
        }

        // Neighbouring rows mostly share a band. Each stripe has its own counters, so that they do not wait in line.
        let band = |cell: u32| (cell >> band_bits) as usize % MAX_BANDS;
        let mut next = [[0u16; STRIPES]; MAX_BANDS];
        for_each_by_stripe(cells, |_, stripe, cell| next[band(cell)][stripe] += 1);
        let starts = job.write(self.workspace.band_starts);
        let mut start = 0;
        for (counts, band_start) in next[..bands].iter_mut().zip(&mut *starts) {
            *band_start = start.into();
            counts.iter_mut().for_each(|count| start += core::mem::replace(count, start));
        }
        starts[bands] = start.into();
        let items = job.write(self.workspace.items);
        for_each_by_stripe(cells, |item, stripe, cell| {
            let row = kept_rows.get(item).map_or(item, |&row| row.into());
            let next = &mut next[band(cell)][stripe];
            items[usize::from(*next)] = Item::new(cell & ((1 << band_bits) - 1), row);
            *next += 1;
        });
    }

    fn chunk_starts<'a>(&self, job: &'a JobContext<'_>) -> &'a [[u32; MAX_BANDS + 1]] {
        &job.read(self.workspace.band_starts).as_chunks().0[..job.rows(self.table).div_ceil(CHUNK_ROWS)]
    }

    fn add_up_bands(&self, job: &JobContext<'_>) {
        if self.due(job, 1) == 0 {
            return;
        }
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

    fn fill_band(&self, job: &JobContext<'_>, source: GridSource) {
        let band = job.chunk();
        let all_items = job.read(self.workspace.items);
        let segments = self.chunk_starts(job).iter().enumerate().map(|(chunk, starts)| {
            let segment: Range<usize> = starts[band] as usize..starts[band + 1] as usize;
            (chunk * CHUNK_ROWS, &all_items[chunk * CHUNK_ROWS..][segment])
        });
        let starts = job.write(self.cell_starts);
        let rows = job.write(self.rows);
        job.set_items(rows.len());

        starts.fill(0);
        for (_, items) in segments.clone() {
            items.iter().for_each(|item| starts[item.cell()] += 1);
        }
        // Each entry becomes its cell's end, and placing the items backwards brings it down to the start.
        let first_item = job.read(self.workspace.item_offsets)[band];
        starts.iter_mut().fold(first_item, |end, count| {
            *count += end;
            *count
        });
        for (first_row, items) in segments.rev() {
            for item in items.iter().rev() {
                let start = &mut starts[item.cell()];
                *start -= 1;
                rows[(*start - first_item) as usize] = first_row as u32 + item.row();
            }
        }

        let places = job.read(source.places);
        let all_x = job.read(source.x);
        let all_z = &job.read(source.z)[..all_x.len()];
        for ((x, z), &row) in job.write(self.x).iter_mut().zip(job.write(self.z)).zip(&*rows) {
            let place = places[row as usize] as usize;
            *x = all_x[place];
            *z = all_z[place];
        }
        if let Some(seats) = self.upkeep.map(|upkeep| job.scatter(upkeep.seats)) {
            for (&row, number) in rows.iter().zip(first_item + 1..) {
                seats.set(row as usize, Seat { number, drift: 0.0 });
            }
        }
    }
}

/// Cuts `cells` into consecutive stripes, and visits a row of each in turn with its stripe and its cell.
#[inline(always)]
fn for_each_by_stripe(cells: &[u32], mut visit: impl FnMut(usize, usize, u32)) {
    let len = cells.len() / STRIPES;
    let stripes: [&[u32]; STRIPES] = core::array::from_fn(|stripe| &cells[stripe * len..][..len]);
    for step in 0..len {
        for (stripe, cells) in stripes.iter().enumerate() {
            visit(stripe * len + step, stripe, cells[step]);
        }
    }
    (STRIPES * len..cells.len()).for_each(|row| visit(row, STRIPES - 1, cells[row]));
}
