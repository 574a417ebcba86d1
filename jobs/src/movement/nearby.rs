//! Finds the bodies round a block of movers.

use core::slice;

use glam::Vec2;
use throng_kernels::KernelTable;
use throng_kernels::cells::{GridParams, cell_coordinate};
use throng_kernels::crowd::{BLOCK, Circles, Near, NearbyParams};
use throng_kernels::lanes::{MAX_WIDTH, max};
use throng_runtime::{Arena, JobContext};

use super::Movement;
use super::def::MAX_SEARCH_LIMIT;
use super::outliers::Summary;
use crate::base::set_bits;
use crate::inputs::{StageFrame, StageJob};

/// Room for what a whole block finds, in any crowd that does not overlap.
const USUAL_ROOM: usize = 512;
/// The index of the grid of piles among the outliers.
const PILES: usize = 1;

/// One grid of bodies. A key is a row of the bodies table.
#[derive(Clone, Copy)]
struct Layer<'a> {
    grid: GridParams,
    skin: f32,
    cell_starts: &'a [u32],
    x: &'a [f32],
    z: &'a [f32],
    rows: &'a [u32],
}

/// The grids of bodies as a job reads them.
pub(super) struct Finder<'a> {
    job: &'a JobContext<'a>,
    kernels: &'a KernelTable,
    search_limit: usize,
    largest_radius: f32,
    ordinary: Layer<'a>,
    outliers: [Option<(&'a Summary, Layer<'a>)>; 2],
}

/// A finder's working memory.
pub(super) struct SearchRoom<'a>(&'a mut [Near; MAX_SEARCH_LIMIT + MAX_WIDTH]);

impl<'a> SearchRoom<'a> {
    #[inline]
    pub(super) fn new(arena: &mut Arena<'a>) -> Self {
        Self(arena.take_one_dirty())
    }
}

/// The circles of a search, each as a bit.
#[derive(Clone, Copy)]
pub(super) struct Searchers {
    pub(super) all: u32,
    /// These do not look for the bodies of piles.
    pub(super) piled: u32,
}

/// The set bits of `mask`.
#[inline]
pub(super) fn lanes_of(mask: u32) -> impl Iterator<Item = usize> + Clone {
    set_bits(mask.into()).map(|lane| lane % BLOCK)
}

impl<'a> Finder<'a> {
    pub(super) fn read_by(job: StageJob, stage: &Movement) -> StageJob {
        stage.state.outliers.read_by(stage.state.grid.read_by(job)).reads(stage.state.shared)
    }

    #[inline]
    pub(super) fn new(job: &'a JobContext<'_>, frame: &StageFrame<'a>, stage: &Movement) -> Self {
        let grid = &stage.state.grid;
        let outliers = &stage.state.outliers;
        let summaries = job.read(outliers.summaries);
        let layer = |summary: &Summary| Layer {
            grid: summary.grid,
            skin: 0.0,
            cell_starts: &job.read(outliers.cell_starts)[summary.first_cell as usize..]
                [..=(summary.grid.columns * summary.grid.rows) as usize],
            x: job.read_padded(outliers.x),
            z: job.read_padded(outliers.z),
            rows: job.read_padded(outliers.rows),
        };
        Self {
            job,
            kernels: frame.kernels,
            search_limit: stage.def.search_limit as usize,
            largest_radius: job.read(stage.state.shared)[0].largest_radius,
            ordinary: Layer {
                grid: grid.shape(job),
                skin: stage.state.upkeep.skin,
                cell_starts: grid.starts(job),
                x: job.read_padded(grid.x),
                z: job.read_padded(grid.z),
                rows: job.read_padded(grid.rows),
            },
            outliers: [&summaries[0], &summaries[1]].map(|it| (it.count > 0).then(|| (it, layer(it)))),
        }
    }

    /// Shows `visit` the bodies inside the circles, in one list or several; each circle's are in one. A circle reaches
    /// further for a body that is larger than any ordinary one. Where it is crowded, `calls_off` is asked about each.
    /// Returns the circles that were not searched, because they hold more than the search limit or were called off.
    #[inline]
    pub(super) fn search(
        &self,
        circles: &Circles,
        searchers: Searchers,
        room: &mut SearchRoom<'_>,
        calls_off: &mut dyn FnMut(usize) -> bool,
        visit: &mut dyn FnMut(&[Near]),
    ) -> u32 {
        let usual = USUAL_ROOM.min(self.search_limit + MAX_WIDTH);
        if let Some(found) = self.find(circles, searchers, &mut room.0[..usual]) {
            visit(found);
            return 0;
        }
        let _zone = self.job.zone("movement.crowded_search").with_items(searchers.all.count_ones() as usize);
        let mut left_out = 0;
        for lane in lanes_of(searchers.all) {
            // A piled body with over a hundred round it stays put, unreported: they are about to join the pile.
            let len = if searchers.piled >> lane & 1 == 1 { usual / 4 } else { self.search_limit };
            let room = &mut room.0[..len + MAX_WIDTH];
            let one = Searchers { all: 1 << lane, ..searchers };
            match (!calls_off(lane)).then(|| self.find(circles, one, room)).flatten() {
                Some(found) => visit(found),
                None => left_out |= 1 << lane,
            }
        }
        left_out
    }

    #[inline]
    fn find<'room>(
        &self,
        circles: &Circles,
        searchers: Searchers,
        room: &'room mut [Near],
    ) -> Option<&'room [Near]> {
        let mut count = self.find_in(&self.ordinary, circles, searchers.all, room)?;
        for (index, outliers) in self.outliers.iter().enumerate() {
            let Some((summary, layer)) = outliers else { continue };
            let further = max(summary.largest_radius - self.largest_radius, 0.0);
            let circles = Circles { range: circles.range.map(|range| range + further), ..*circles };
            let reaching = (0..BLOCK).fold(0, |mask, lane| {
                let centre = Vec2::new(circles.x[lane], circles.z[lane]);
                let outside = (summary.min - centre).max(centre - summary.max).max_element();
                mask | u32::from(outside <= circles.range[lane]) << lane
            });
            let lanes = searchers.all & reaching & if index == PILES { !searchers.piled } else { u32::MAX };
            if lanes != 0 {
                count += self.find_in(layer, &circles, lanes, &mut room[count..])?;
            }
        }
        Some(&room[..count])
    }

    #[inline]
    fn find_in(
        &self,
        layer: &Layer<'_>,
        circles: &Circles,
        searched: u32,
        room: &mut [Near],
    ) -> Option<usize> {
        let Layer { grid, skin, cell_starts, x, z, rows } = *layer;
        let params = NearbyParams { grid, searched, skin };
        let circles = slice::from_ref(circles);
        let mut complete = [0];
        let count =
            self.kernels.crowd.nearby_bodies(&params, circles, cell_starts, x, z, rows, room, &mut complete);
        (complete != [0]).then_some(count as usize)
    }

    /// Shows `stops` each body that a circle may overlap, with its squared distance, until it returns true.
    pub(super) fn any_within(
        &self,
        centre: Vec2,
        radius: f32,
        stops: &mut impl FnMut(usize, f32) -> bool,
    ) -> bool {
        let outliers =
            self.outliers.iter().rev().flatten().map(|(summary, layer)| (summary.largest_radius, layer));
        outliers.chain([(self.largest_radius, &self.ordinary)]).any(|(largest, layer)| {
            let range = radius + largest;
            let GridParams { cells_per_metre, columns, rows } = layer.grid;
            // From the centre's own cell, where a crowd that is dense enough ends the search.
            let cells = |middle: f32, count: u32| {
                let [low, own, high] = [-range - layer.skin, 0.0, range + layer.skin]
                    .map(|by| cell_coordinate(middle + by, cells_per_metre));
                let span = (high - low + 1).min(count as i32);
                let wrapped = move |cell: i32| if cell < low + span { cell } else { cell - span };
                let own = own.min(low + span - 1);
                (own..own + span).map(move |cell| wrapped(cell) as u32 & (count - 1))
            };
            cells(centre.y, rows).any(|row| {
                cells(centre.x, columns).any(|column| {
                    let cell = (row * columns + column) as usize;
                    (layer.cell_starts[cell] as usize..layer.cell_starts[cell + 1] as usize).any(|place| {
                        let squared = centre.distance_squared(Vec2::new(layer.x[place], layer.z[place]));
                        squared < range * range && stops(layer.rows[place] as usize, squared)
                    })
                })
            })
        })
    }
}
