//! The multi-resolution direction grid of "Efficient Visibility Approximation for Game AI using Neural
//! Omnidirectional Distance Fields".
//!
//! Its 16 levels grow evenly from 16 x 8 to 256 x 128 nodes of two floats, stored coarsest first and row by
//! row. Longitude wraps. Trigonometry is done in software.

use core::f32::consts::TAU;
use core::hint::select_unpredictable;

use super::{GridLevels, corners};
use crate::lanes::{max, min};

/// Levels in a grid.
pub const LEVELS: usize = 16;
/// Inputs that the grid gives the network.
pub const FEATURES: usize = 2 * LEVELS;
/// Floats in a grid.
pub const GRID_LEN: usize = 2 * nodes_before(LEVELS as u32) as usize;

/// Level `l` has `128 (l + 1)²` nodes.
const fn nodes_before(level: u32) -> u32 {
    128 * level * (level + 1) * (2 * level + 1) / 6
}

/// The grid as the `field_levels` kernel takes it.
pub const GRID: GridLevels = {
    let mut grid = GridLevels { firsts: [0; _], columns: [0; _], rows: [0; _] };
    let mut level = 0;
    while level < LEVELS {
        grid.firsts[level] = nodes_before(level as u32);
        grid.columns[level] = 16 * (level as u32 + 1);
        grid.rows[level] = 8 * (level as u32 + 1) - 1;
        level += 1;
    }
    grid
};

/// `atan2(y, x)` in turns, with no branch. The series is Abramowitz and Stegun's 4.4.49.
#[inline(always)]
fn turns(y: f32, x: f32) -> f32 {
    const SERIES: [f32; 8] =
        [-0.016165737, 0.042909615, -0.07528964, 0.10656264, -0.142089, 0.19993551, -0.33333147, 1.0];
    let slope = min(x.abs(), y.abs()) / max(max(x.abs(), y.abs()), f32::MIN_POSITIVE);
    let sum = SERIES.iter().fold(0.0028662258, |sum, term| sum * (slope * slope) + term);
    let eighth = sum * slope * (1.0 / TAU);
    let quarter = select_unpredictable(y.abs() > x.abs(), 0.25 - eighth, eighth);
    select_unpredictable(x < 0.0, 0.5 - quarter, quarter).copysign(y)
}

/// Where a finite offset lands, from 0 to 1 each way. Mercator's map is cut off near 85 degrees.
#[inline(always)]
pub fn project([x, y, z]: [f32; 3], mercator: bool) -> [f32; 2] {
    let across = libm::sqrtf(x * x + z * z);
    let latitude = if mercator { libm::asinhf(y / (across + 1e-20)) / TAU } else { 2.0 * turns(y, across) };
    [turns(z, x), latitude].map(|turns| min(max(turns + 0.5, 0.0), 1.0))
}

/// For each level, the four nodes around a place and their weights.
#[inline]
pub fn taps([u, v]: [f32; 2]) -> impl Iterator<Item = [(u32, f32); 4]> {
    (0..LEVELS).map(move |level| {
        let [columns, rows] = [GRID.columns[level], GRID.rows[level]];
        corners(columns, rows, u * columns as f32, v * rows as f32)
            .map(|(node, weight)| (GRID.firsts[level] + node, weight))
    })
}

/// Interpolates every level of `grid` at a place.
#[inline]
pub fn features(grid: &[f32], place: [f32; 2]) -> [f32; FEATURES] {
    let nodes = grid.as_chunks::<2>().0;
    let mut features = [0.0; FEATURES];
    for (sum, taps) in features.as_chunks_mut::<2>().0.iter_mut().zip(taps(place)) {
        for (node, weight) in taps {
            let [first, second] = nodes[node as usize];
            *sum = [sum[0] + first * weight, sum[1] + second * weight];
        }
    }
    features
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seam_wraps_and_the_last_node_is_reached() {
        let mut rng = fastrand::Rng::with_seed(1);
        let grid: alloc::vec::Vec<f32> = (0..GRID_LEN).map(|_| rng.f32()).collect();
        let [west, east] = [-1e-6, 1e-6].map(|z| project([-1.0, 0.3, z], false));
        assert!(west[0] < 0.001 && east[0] > 0.999);
        let [west, east] = [west, east].map(|place| features(&grid, place));
        assert!(west.iter().zip(east).all(|(a, b)| (a - b).abs() < 1e-3));
        assert_eq!(features(&grid, [255.0 / 256.0, 1.0])[FEATURES - 1], grid[GRID_LEN - 1]);
    }

    #[test]
    fn angles_match_f64() {
        for step in 0..1000 {
            let (y, x) = libm::sincos(f64::from(step) * 0.00629);
            let expected = libm::atan2(y, x) / core::f64::consts::TAU;
            assert!((f64::from(turns(7.0 * y as f32, 7.0 * x as f32)) - expected).abs() < 1e-7, "{step}");
        }
    }

    #[test]
    fn latitudes_match_the_textbook() {
        assert!((project([1.0, 1.0, 0.0], false)[1] - 0.75).abs() < 1e-6);
        // ln(tan(67.5 degrees)) is 0.881374.
        assert!((project([1.0, 1.0, 0.0], true)[1] - 0.5 - 0.881374 / TAU).abs() < 1e-6);
        assert_eq!(project([0.0, -1.0, 0.0], true)[1], 0.0);
    }
}
