//! Giants and the bodies of piles are kept out of the main grid, each in a small grid of their own.
//!
//! So a search reaches as far as a giant's radius only among giants, and a pile's members never look at each other.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_kernels::cells::GridParams;
use throng_runtime::{Buffer, JobContext, Layout, Table};

use super::body::{Starts, level};
use super::{Movement, MovementDef};
use crate::inputs::StageJob;

/// A body is a giant if its radius is over this part of `cell_size`.
const GIANT: f32 = 0.125;
/// The side of a cell, for giants and for piles, in parts of `cell_size`.
const CELL_SIZES: [f32; 2] = [2.0, 0.25];
const FEWEST_CELLS: usize = 16;

/// Which grid a body is in.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Class(pub(super) u8);

impl Class {
    pub(super) const ORDINARY: Self = Self(0);
    pub(super) const GIANT: Self = Self(1);
    pub(super) const PILED: Self = Self(2);

    pub(super) fn of_radius(radius: f32, def: &MovementDef) -> Self {
        if radius > GIANT * def.cell_size { Self::GIANT } else { Self::ORDINARY }
    }
}

/// One of the two grids.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    pub(super) grid: GridParams,
    pub(super) count: u32,
    /// Where its part of `cell_starts` begins.
    pub(super) first_cell: u32,
    pub(super) largest_radius: f32,
    /// The box round its bodies' feet.
    pub(super) min: Vec2,
    pub(super) max: Vec2,
}

/// Giants come first in each buffer, and then piles.
#[derive(Clone, Copy)]
pub(super) struct Outliers {
    pub(super) summaries: Buffer<Summary>,
    pub(super) cell_starts: Buffer<u32>,
    pub(super) rows: Buffer<u32>,
    pub(super) x: Buffer<f32>,
    pub(super) z: Buffer<f32>,
}

fn cell_count(bodies: usize) -> usize {
    bodies.max(FEWEST_CELLS).next_power_of_two()
}

impl Outliers {
    pub(super) fn declare(layout: &mut Layout, table: Table) -> Self {
        let cells = cell_count(layout.capacity(table) as usize);
        Self {
            summaries: layout.scratch("movement.outliers", 2),
            cell_starts: layout.scratch("movement.outliers.cell_starts", 2 * (cells + 1)),
            rows: layout.scratch_column(table, "movement.outliers.rows"),
            x: layout.scratch_column(table, "movement.outliers.x"),
            z: layout.scratch_column(table, "movement.outliers.z"),
        }
    }

    pub(super) fn read_by(&self, job: StageJob) -> StageJob {
        job.reads(self.summaries).reads(self.cell_starts).reads(self.rows).reads(self.x).reads(self.z)
    }
}

impl Movement {
    pub fn outliers_job(self) -> StageJob {
        let Outliers { summaries, cell_starts, rows, x, z } = self.state.outliers;
        Starts::read_by(StageJob::default(), &self)
            .reads(self.state.classes)
            .reads(self.state.presence)
            .writes(summaries)
            .writes(cell_starts)
            .writes(rows)
            .writes(x)
            .writes(z)
            .once(move |job, _| sort(job, &self))
    }
}

/// The rows of one class. Nearly every run of rows has none.
fn members(classes: &[u8], class: Class) -> impl DoubleEndedIterator<Item = usize> + Clone {
    const RUN: usize = 256;
    let runs = classes.chunks(RUN).enumerate();
    let mixed = runs.filter(move |(_, run)| run.iter().fold(0, |any, &it| any | it) & class.0 != 0);
    mixed.flat_map(move |(index, run)| {
        (0..run.len()).filter(move |&at| run[at] == class.0).map(move |at| index * RUN + at)
    })
}

/// A counting sort by cell.
fn sort(job: &JobContext<'_>, stage: &Movement) {
    let outliers = &stage.state.outliers;
    let starts = Starts::new(job, stage);
    let classes = job.read(stage.state.classes);
    let presence = job.read(stage.state.presence);
    let cell_starts = job.write(outliers.cell_starts);
    let rows = job.write(outliers.rows);
    let x = job.write(outliers.x);
    let z = job.write(outliers.z);
    let mut first_cell = 0;
    let mut listed = 0;
    let kinds = [Class::GIANT, Class::PILED].into_iter().zip(CELL_SIZES);
    for (summary, (class, cell_size)) in job.write(outliers.summaries).iter_mut().zip(kinds) {
        let members = members(classes, class);
        let count = members.clone().count();
        let bits = cell_count(count).trailing_zeros();
        let grid = GridParams {
            cells_per_metre: 1.0 / (cell_size * stage.def.cell_size),
            columns: 1 << bits.div_ceil(2),
            rows: 1 << (bits / 2),
        };
        *summary = Summary {
            grid,
            count: count as u32,
            first_cell,
            largest_radius: 0.0,
            min: Vec2::MAX,
            max: Vec2::MIN,
        };
        if count == 0 {
            continue;
        }
        let ends = &mut cell_starts[first_cell as usize..][..=cell_count(count)];
        ends.fill(0);
        for row in members.clone() {
            let feet = level(starts.feet(row));
            ends[grid.cell(feet.x, feet.y) as usize] += 1;
            summary.largest_radius = summary.largest_radius.max(presence[row].radius);
            summary.min = summary.min.min(feet);
            summary.max = summary.max.max(feet);
        }
        for end in &mut *ends {
            listed += *end;
            *end = listed;
        }
        // Placing the bodies backwards brings each cell's end down to its start.
        for row in members.rev() {
            let feet = starts.feet(row);
            let place = &mut ends[grid.cell(feet.x, feet.z) as usize];
            *place -= 1;
            rows[*place as usize] = row as u32;
            x[*place as usize] = feet.x;
            z[*place as usize] = feet.z;
        }
        first_cell += ends.len() as u32;
    }
    job.set_items(listed as usize);
}
