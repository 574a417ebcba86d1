//! The `field_features` kernel: bilinear look-ups in the compact kind's 8-bit grids.
#![allow(clippy::too_many_arguments)]

use alloc::vec::Vec;

use fastrand::Rng;

use super::map::{DirectionMap, case_offsets};
use crate::lanes::{F32, I32, Lanes};
use crate::table::Case;

/// Features in a node: one byte each, so that one gather fetches them all.
pub const COMPACT_FEATURES: usize = 4;
const SCALE: f32 = 1.0 / 127.0;

/// The four nodes around `u`, `v` in a grid of `columns` by `rows` cells that wraps in `u`, with their
/// bilinear weights: lower left, lower right, upper left, upper right.
#[inline]
pub fn corners(columns: u32, rows: u32, u: f32, v: f32) -> [(u32, f32); 4] {
    let column = (u as u32).min(columns - 1);
    let row = (v as u32).min(rows - 1);
    let right = u - column as f32;
    let up = v - row as f32;
    let left = 1.0 - right;
    let down = 1.0 - up;
    let first = row * columns + column;
    let second = row * columns + if column + 1 == columns { 0 } else { column + 1 };
    [
        (first, left * down),
        (second, right * down),
        (first + columns, left * up),
        (second + columns, right * up),
    ]
}

#[inline(always)]
pub fn lanes<L: Lanes>(
    map: &DirectionMap,
    x: &[f32],
    y: &[f32],
    z: &[f32],
    starts: &[u32],
    grid: &[u32],
    features: &mut [f32],
    levels: &mut [f32],
) {
    let columns = map.columns as i32;
    let rows = map.rows as i32;
    let map = *map;
    let n = x.len();
    for i in (0..n).step_by(L::WIDTH) {
        let place = map.project_lanes(F32::<L>::load(&x[i..]), F32::load(&y[i..]), F32::load(&z[i..]));
        place.level.store(&mut levels[i..]);

        let column = place.u.to_i32().min(columns - 1);
        let row = place.v.to_i32().min(rows - 1);
        let right = place.u - column.to_f32();
        let up = place.v - row.to_f32();
        let left = F32::splat(1.0) - right;
        let down = F32::splat(1.0) - up;
        let row_start = I32::load(&starts[i..]) + row * columns;
        let first = row_start + column;
        let second = column.eq(columns - 1).select(row_start, first + 1);

        let mut sums = [F32::<L>::splat(0.0); COMPACT_FEATURES];
        add_node(&mut sums, I32::gather(grid, first), left * down);
        add_node(&mut sums, I32::gather(grid, second), right * down);
        add_node(&mut sums, I32::gather(grid, first + columns), left * up);
        add_node(&mut sums, I32::gather(grid, second + columns), right * up);
        for (feature, sum) in sums.into_iter().enumerate() {
            (sum * SCALE).store(&mut features[feature * n + i..]);
        }
    }
}

#[inline(always)]
fn add_node<L: Lanes>(sums: &mut [F32<L>; COMPACT_FEATURES], node: I32<L>, weight: F32<L>) {
    sums[0] += (node << 24 >> 24).to_f32() * weight;
    sums[1] += (node << 16 >> 24).to_f32() * weight;
    sums[2] += (node << 8 >> 24).to_f32() * weight;
    sums[3] += (node >> 24).to_f32() * weight;
}

pub fn reference(
    map: &DirectionMap,
    x: &[f32],
    y: &[f32],
    z: &[f32],
    starts: &[u32],
    grid: &[u32],
    features: &mut [f32],
    levels: &mut [f32],
) {
    for i in 0..x.len() {
        let place = map.project([x[i], y[i], z[i]]);
        levels[i] = place.level;
        let mut sums = [0.0; COMPACT_FEATURES];
        for (node, weight) in corners(map.columns, map.rows, place.u, place.v) {
            let node = grid[(starts[i].wrapping_add(node) as usize).min(grid.len() - 1)];
            for (sum, byte) in sums.iter_mut().zip(node.to_le_bytes()) {
                *sum += f32::from(byte as i8) * weight;
            }
        }
        for (feature, sum) in sums.into_iter().enumerate() {
            features[feature * x.len() + i] = sum * SCALE;
        }
    }
}

pub fn case(rng: &mut Rng, len: usize) -> Case {
    let (map, [x, y, z]) = case_offsets(rng, len);
    let nodes = map.columns * (map.rows + 1);
    let grid: Vec<u32> = (0..2 * nodes).map(|_| rng.u32(..)).collect();
    // One start in three is past the end.
    let starts: Vec<u32> = x.iter().map(|_| rng.u32(..3) * nodes).collect();
    let case = Case::new(&map).input(&x).input(&y).input(&z).input(&starts).input(&grid);
    case.blank_output::<f32>(COMPACT_FEATURES * x.len()).blank_output::<f32>(x.len())
}
