//! The points of a grid that lie within each of a few circles.
//!
//! It takes one row of cells for all circles at once. With a circle in each lane it finds the runs of points to
//! test; then each run is tested with a point in each lane.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::BLOCK;
use crate::cells::{self, GridParams};
use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Mask};
use crate::table::{Case, awkward_f32};

/// What `nearby_bodies` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NearbyParams {
    /// The grid of points.
    pub grid: GridParams,
    /// Bit `i` is set if circle `i` is to be searched.
    pub searched: u32,
    /// Metres by which a point may lie outside its cell, along each axis.
    pub skin: f32,
}

/// Circles, one a lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Circles {
    /// The centre.
    pub x: [f32; BLOCK],
    /// The centre.
    pub z: [f32; BLOCK],
    /// The radius. Not negative.
    pub range: [f32; BLOCK],
    /// The key of a point to leave out.
    pub own_key: [u32; BLOCK],
}

/// A point inside a circle: the circle's lane in the top four bits, and the point's key in the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Near(u32);

impl Near {
    const KEY_BITS: u32 = 28;

    /// The circle's lane.
    #[inline]
    pub fn lane(self) -> usize {
        (self.0 >> Self::KEY_BITS) as usize
    }

    /// The point's key.
    #[inline]
    pub fn key(self) -> usize {
        (self.0 & ((1 << Self::KEY_BITS) - 1)) as usize
    }
}

/// The runs that are not empty, of one row of cells for each circle.
#[derive(Zeroable)]
struct Runs {
    lanes: [u32; 2 * BLOCK],
    starts: [u32; 2 * BLOCK],
    ends: [u32; 2 * BLOCK],
}

#[inline(always)]
#[allow(clippy::too_many_arguments)]
pub(super) fn lanes<L: Lanes>(
    params: &NearbyParams,
    circles: &[Circles],
    cell_start: &[u32],
    x: &[f32],
    z: &[f32],
    keys: &[u32],
    found: &mut [Near],
    complete: &mut [u32],
) -> u32 {
    let circles = &circles[0];
    let grid = &params.grid;
    let z = &z[..x.len()];
    let keys = &keys[..x.len()];
    let found = bytemuck::cast_slice_mut::<_, u32>(found);
    let [mut first_column, mut end_column, mut first_row, mut rows] = [[0; BLOCK]; 4];
    let mut most_rows = I32::<L>::splat(0);
    let mut wraps = Mask::<L>::splat(false);
    for at in (0..BLOCK).step_by(L::WIDTH) {
        let searched = Mask::from_bits(params.searched >> at);
        let range = F32::load(&circles.range[at..]) + params.skin;
        let (first, count) = grid.runs::<L>(F32::load(&circles.x[at..]), range, grid.columns);
        first.store::<i32>(&mut first_column[at..]);
        (first + count).store(&mut end_column[at..]);
        wraps |= searched & (first + count).gt(grid.columns as i32);
        let (first, count) = grid.runs::<L>(F32::load(&circles.z[at..]), range, grid.rows);
        let count = searched.select(count, I32::splat(0));
        first.store(&mut first_row[at..]);
        count.store(&mut rows[at..]);
        most_rows = most_rows.max(count);
    }

    complete[0] = 0;
    let mut runs = Runs::zeroed();
    let mut count = 0;
    let columns = grid.columns as i32;
    for row in 0..most_rows.reduce_max() {
        // The second part is what lies past the grid's edge, and so at its start.
        for past in [0, columns].into_iter().take(1 + usize::from(wraps.any())) {
            let mut listed = 0;
            for at in (0..BLOCK).step_by(L::WIDTH) {
                let cell = ((I32::<L>::load(&first_row[at..]) + row) & (grid.rows as i32 - 1)) * columns;
                let first = (I32::<L>::load(&first_column[at..]) - past).max(0);
                let end = (I32::<L>::load(&end_column[at..]) - past).max(0).min(columns);
                let start = I32::gather(cell_start, cell + first);
                let end = I32::gather(cell_start, cell + end);
                let used = I32::<L>::load(&rows[at..]).gt(row) & start.lt(end);
                (I32::<L>::iota() + at as i32).compress_store(used, &mut runs.lanes[listed..]);
                start.compress_store(used, &mut runs.starts[listed..]);
                listed += end.compress_store(used, &mut runs.ends[listed..]);
            }
            for run in 0..listed.min(BLOCK) {
                let lane = runs.lanes[run] as usize % BLOCK;
                let end = runs.ends[run] as usize;
                let mut at = runs.starts[run] as usize;
                let range = circles.range[lane];
                while at < end {
                    let points = at..at + L::WIDTH;
                    let dx = F32::<L>::load(&x[points.clone()]) - circles.x[lane];
                    let dz = F32::<L>::load(&z[points.clone()]) - circles.z[lane];
                    let keys = I32::<L>::load(&keys[points]);
                    let inside =
                        (dx * dx + dz * dz).lt(range * range) & keys.ne(circles.own_key[lane] as i32);
                    let near = keys | (lane as i32) << Near::KEY_BITS;
                    count += near.compress_store(inside & Mask::first(end - at), &mut found[count..]);
                    if count + MAX_WIDTH > found.len() {
                        return 0;
                    }
                    at += L::WIDTH;
                }
            }
        }
    }
    complete[0] = 1;
    count as u32
}

#[allow(clippy::too_many_arguments)]
pub(super) fn reference(
    params: &NearbyParams,
    circles: &[Circles],
    cell_start: &[u32],
    x: &[f32],
    z: &[f32],
    keys: &[u32],
    found: &mut [Near],
    complete: &mut [u32],
) -> u32 {
    let circles = &circles[0];
    let grid = &params.grid;
    let searched = || (0..BLOCK).filter(|lane| params.searched >> lane & 1 == 1);
    let run = |centre: f32, range: f32, cells| {
        let reach = range + params.skin;
        grid.run(centre - reach, centre + reach, cells)
    };
    let rows = |lane: usize| run(circles.z[lane], circles.range[lane], grid.rows);
    let mut count = 0;
    complete[0] = 0;
    for row in 0..searched().map(|lane| rows(lane).count).max().unwrap_or(0) {
        for past in [0, grid.columns] {
            for lane in searched().filter(|&lane| row < rows(lane).count) {
                let range = circles.range[lane];
                let cells::Run { first, count: width } = run(circles.x[lane], range, grid.columns);
                let cell = (rows(lane).first + row) % grid.rows * grid.columns;
                let [start, end] = [first, first + width].map(|column| {
                    cell_start[(cell + column.saturating_sub(past).min(grid.columns)) as usize]
                });
                for point in start as usize..end as usize {
                    let dx = x[point] - circles.x[lane];
                    let dz = z[point] - circles.z[lane];
                    if dx * dx + dz * dz < range * range && keys[point] != circles.own_key[lane] {
                        found[count] = Near((lane as u32) << Near::KEY_BITS | keys[point]);
                        count += 1;
                        if count + MAX_WIDTH > found.len() {
                            return 0;
                        }
                    }
                }
            }
        }
    }
    complete[0] = 1;
    count as u32
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let grid = GridParams { cells_per_metre: 0.5, columns: 1 << rng.u32(..4), rows: 1 << rng.u32(..4) };
    let mut points: Vec<[f32; 2]> = (0..len).map(|_| [(); 2].map(|()| awkward_f32(rng, 9.0))).collect();
    points.sort_by_key(|&[x, z]| grid.cell(x, z));
    let cell_start: Vec<u32> = (0..=grid.columns * grid.rows)
        .map(|cell| points.partition_point(|&[x, z]| grid.cell(x, z) < cell) as u32)
        .collect();
    points.extend([(); MAX_WIDTH].map(|()| [(); 2].map(|()| awkward_f32(rng, 9.0))));
    let circles = Circles {
        x: [(); BLOCK].map(|()| awkward_f32(rng, 9.0)),
        z: [(); BLOCK].map(|()| awkward_f32(rng, 9.0)),
        range: [(); BLOCK].map(|()| awkward_f32(rng, 7.0).abs()),
        own_key: [(); BLOCK].map(|()| rng.u32(..=len as u32)),
    };
    let room = if rng.u32(..4) == 0 { BLOCK * len / 3 } else { BLOCK * len };
    let [x, z] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
    Case::new(&NearbyParams { grid, searched: u32::from(rng.u16(..) | rng.u16(..)), skin: 0.25 })
        .input(&[circles])
        .input(&cell_start)
        .input(&x)
        .input(&z)
        .input(&(0..points.len() as u32).rev().collect::<Vec<_>>())
        .blank_output::<Near>(room + MAX_WIDTH)
        .blank_output::<u32>(1)
}
