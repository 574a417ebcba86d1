//! Tells whether two levels have the same triangles, but for the rounding of another engine's axes and units.
//!
//! Four points of each triangle are spread over the corners of a lattice, which are hashed into buckets. The weights
//! are smooth in the points, so rounding changes a bucket's sum by a known small amount, and a real move by more.

use glam::DVec3;
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use crate::base::standard_floats;
use crate::level::Level;

/// Metres between corners. Not a round number, so that modular walls do not lie on the lattice.
const SPACING: f64 = 1.37;
const PHASE: f64 = 0.31;
/// A weight of 1. Sums are integers, so that the order of the triangles does not matter.
const UNIT: f64 = (1 << 24) as f64;
/// A coordinate may differ by this many metres, plus this share of the largest coordinate of its triangle.
const TOLERANCE: f64 = 1e-5;
const RELATIVE_TOLERANCE: f64 = 2.0 * f32::EPSILON as f64;

/// Of the triangles that block a field's sight. It takes a byte for each.
#[derive(Debug)]
pub struct Fingerprint {
    pub(super) triangles: u64,
    pub(super) sums: HeapVec<u32>,
}

impl Fingerprint {
    pub(super) fn buckets(triangles: u64) -> usize {
        (triangles / 8).max(32) as usize * 2
    }

    /// Of the triangles on `layers`.
    pub fn new(level: &Level, layers: u32) -> Result<Self, OutOfMemory> {
        let triangles = count(level, layers);
        let mut sums = HeapVec::filled(0u32, Self::buckets(triangles), &Heap::GLOBAL)?;
        spread(level, layers, sums.len(), |bucket, weight, _| {
            sums[bucket] = sums[bucket].wrapping_add(weight)
        });
        Ok(Self { triangles, sums })
    }

    pub(super) fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self { sums: HeapVec::copy_of(&self.sums, heap)?, ..*self })
    }

    /// It reads every triangle, unless their number differs.
    pub(super) fn matches(&self, level: &Level, layers: u32) -> Result<bool, OutOfMemory> {
        if count(level, layers) != self.triangles {
            return Ok(false);
        }
        let mut buckets = HeapVec::collect(self.sums.iter().map(|&sum| Ok((sum, 0u32))), &Heap::GLOBAL)?;
        spread(level, layers, buckets.len(), |bucket, weight, slack| {
            let (rest, allowed) = &mut buckets[bucket];
            *rest = rest.wrapping_sub(weight);
            *allowed = allowed.saturating_add(slack);
        });
        Ok(buckets.iter().all(|&(rest, allowed)| (rest as i32).unsigned_abs() <= allowed))
    }
}

fn count(level: &Level, layers: u32) -> u64 {
    level.pieces().filter(|piece| piece.layers & layers != 0).map(|piece| piece.triangles as u64).sum()
}

/// Calls `add` with a bucket, a weight, and the most that rounding can change that weight by.
fn spread(level: &Level, layers: u32, buckets: usize, mut add: impl FnMut(usize, u32, u32)) {
    standard_floats(|| {
        let mut level = level.clone();
        level.set_offset(glam::Vec3::ZERO).expect("zero is in range");
        for triangle in level.triangles().filter(|triangle| triangle.layers & layers != 0) {
            let [a, b, c] = triangle.corners.map(|corner| corner.as_dvec3());
            let largest = a.abs().max(b.abs()).max(c.abs()).max_element();
            let tolerance = (TOLERANCE + RELATIVE_TOLERANCE * largest) / SPACING;
            // Three lie towards the corners, and so tell which are joined. The middle is half a cell off, where it is most
            // sensitive when the others are least.
            let sum = a + b + c;
            let [a, b, c] = [a, b, c].map(|corner| 0.25 * (corner + sum) / SPACING);
            for point in [a, b, c, sum / (3.0 * SPACING) + 0.5].map(|point| point + PHASE) {
                let cell = point.floor();
                let within = point - cell;
                // Flat at both ends, so a point that rounding takes into the next cell brings it no weight.
                let upper = within * within * (3.0 - 2.0 * within);
                let change = 6.0 * tolerance * (within * (1.0 - within) + tolerance);
                for corner in 0..8 {
                    let step =
                        DVec3::new((corner & 1).into(), (corner >> 1 & 1).into(), (corner >> 2).into());
                    let shares = step * upper + (1.0 - step) * (1.0 - upper);
                    let weight = shares.element_product();
                    let slack = (shares + change).element_product() - weight;
                    add(bucket(cell + step, buckets), (weight * UNIT) as u32, (slack * UNIT + 2.0) as u32);
                }
            }
        }
    })
}

fn bucket(corner: DVec3, buckets: usize) -> usize {
    let mix =
        |hash: u64, at: f64| (hash.rotate_left(29) ^ at as i64 as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (((corner.to_array().into_iter().fold(1, mix) >> 32) * buckets as u64) >> 32) as usize
}
