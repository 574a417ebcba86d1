//! The `field_levels` kernel: bilinear look-ups in the paper kind's grid. Lanes run across its levels.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice};
use fastrand::Rng;

use super::corners;
use super::paper::{FEATURES, LEVELS};
use crate::lanes::{F32, I32, Lanes};
use crate::table::{Case, awkward_f32};

/// Where each level of a grid lies, and its cells. It has a node on each corner of those, and wraps in `u`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GridLevels {
    /// Its first node.
    pub firsts: [u32; 16],
    /// Cells around: 2 or more.
    pub columns: [u32; 16],
    /// Cells from pole to pole: 1 or more.
    pub rows: [u32; 16],
}

#[inline(always)]
pub fn lanes<L: Lanes>(levels: &GridLevels, places: &[f32], grid: &[f32], features: &mut [f32]) {
    let grid = cast_slice::<_, u32>(grid);
    for level in (0..LEVELS).step_by(L::WIDTH) {
        let firsts = I32::<L>::load(&levels.firsts[level..]);
        let columns = I32::<L>::load(&levels.columns[level..]);
        let rows = I32::<L>::load(&levels.rows[level..]);
        for (&[u, v], features) in places.as_chunks().0.iter().zip(features.as_chunks_mut::<FEATURES>().0) {
            let u = columns.to_f32() * u;
            let v = rows.to_f32() * v;
            let column = u.to_i32().min(columns - 1);
            let row = v.to_i32().min(rows - 1);
            let right = u - column.to_f32();
            let up = v - row.to_f32();
            let left = F32::splat(1.0) - right;
            let down = F32::splat(1.0) - up;
            let wraps = column.eq(columns - 1);

            let mut sums = [F32::<L>::splat(0.0); 2];
            let mut row_start = firsts + row * columns;
            for share in [down, up] {
                // A node and the next are one quad, but at the seam.
                let [a, b, mut c, mut d] = I32::<L>::gather_quads(grid, (row_start + column) << 1);
                if wraps.any() {
                    let [first, second, ..] = I32::<L>::gather_quads(grid, row_start << 1);
                    c = wraps.select(first, c);
                    d = wraps.select(second, d);
                }
                sums[0] = sums[0] + F32::from_bits(a) * (left * share) + F32::from_bits(c) * (right * share);
                sums[1] = sums[1] + F32::from_bits(b) * (left * share) + F32::from_bits(d) * (right * share);
                row_start += columns;
            }
            sums[0].store(&mut features[level..]);
            sums[1].store(&mut features[LEVELS + level..]);
        }
    }
}

pub fn reference(levels: &GridLevels, places: &[f32], grid: &[f32], features: &mut [f32]) {
    for (&[u, v], features) in places.as_chunks().0.iter().zip(features.as_chunks_mut::<FEATURES>().0) {
        features.fill(0.0);
        for level in 0..LEVELS {
            let [columns, rows] = [levels.columns[level], levels.rows[level]];
            for (node, weight) in corners(columns, rows, u * columns as f32, v * rows as f32) {
                let at = 2 * (levels.firsts[level] + node) as usize;
                features[level] += grid[at] * weight;
                features[LEVELS + level] += grid[at + 1] * weight;
            }
        }
    }
}

pub fn case(rng: &mut Rng, len: usize) -> Case {
    let mut counts = |range: core::ops::Range<u32>| core::array::from_fn(|_| rng.u32(range.clone()));
    let levels = GridLevels { firsts: counts(0..8), columns: counts(2..8), rows: counts(1..6) };
    let grid: Vec<f32> = (0..2 * (7 + 7 * 6) + 2).map(|_| awkward_f32(rng, 4.0)).collect();
    let mut share = || (rng.f32() * 1.2 - 0.1).clamp(0.0, 1.0);
    let places: Vec<f32> = (0..2 * len).map(|_| share()).collect();
    Case::new(&levels).input(&places).input(&grid).blank_output::<f32>(FEATURES * len)
}
