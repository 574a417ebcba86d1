//! Whether the moves of two upright cylinders collide.
//!
//! Everything is worked out from the offset between the two, which negates exactly when they are exchanged. So two
//! threads that test the same pair from either side agree.

use alloc::vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::BLOCK;
use crate::lanes::{self, F32, I32, Lanes, Mask};
use crate::table::{Case, awkward_f32};

/// The bits of a `contacts` result.
pub mod hit {
    /// They collide if both move.
    pub const BOTH: u32 = 1;
    /// They collide if the first moves and the second stays.
    pub const FIRST_ALONE: u32 = 2;
    /// They collide if the second moves and the first stays.
    pub const SECOND_ALONE: u32 = 4;
    /// At the start, one is wholly above the other.
    pub const STACKED: u32 = 8;
}

/// What `contacts` takes besides its slices. Both are factors on the square of the sum of the radii.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ContactParams {
    /// Closer than this is a collision, unless the pair is no closer than it started. Just over 1, to cover rounding.
    pub touching: f32,
    /// A pair that starts closer than this never collides, so that it can part by any route. Under 1.
    pub entangled: f32,
}

/// Pairs of bodies, one a lane. Positions are the feet, as x, y and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ContactBlock {
    /// Where the first and the second body start.
    pub start: [[[f32; BLOCK]; 3]; 2],
    /// Where they would end.
    pub end: [[[f32; BLOCK]; 3]; 2],
    /// Their heights.
    pub height: [[f32; BLOCK]; 2],
    /// The sum of their radii.
    pub radii: [f32; BLOCK],
}

/// What the three tests of a pair share.
struct Start<T> {
    offset: [T; 3],
    squared: T,
    /// The squared distance under which they collide.
    limit: T,
    /// They overlap in height while the offset's y is between these.
    below: T,
    above: T,
}

#[inline(always)]
fn offset<L: Lanes>(first: &[[f32; BLOCK]; 3], second: &[[f32; BLOCK]; 3], at: usize) -> [F32<L>; 3] {
    [
        F32::load(&second[0][at..]) - F32::load(&first[0][at..]),
        F32::load(&second[1][at..]) - F32::load(&first[1][at..]),
        F32::load(&second[2][at..]) - F32::load(&first[2][at..]),
    ]
}

#[inline(always)]
fn collides<L: Lanes>(start: &Start<F32<L>>, [x, y, z]: [F32<L>; 3]) -> Mask<L> {
    let [sx, sy, sz] = start.offset;
    let level = sy.min(y).lt(start.above) & sy.max(y).gt(start.below);
    let at_an_end = (x * x + z * z).min(start.squared).lt(start.limit);
    let dx = x - sx;
    let dz = z - sz;
    let across = sx * dz - sz * dx;
    let passes_closest = (sx * dx + sz * dz).lt(0.0) & (x * dx + z * dz).gt(0.0);
    level & (at_an_end | (passes_closest & (across * across).lt(start.limit * (dx * dx + dz * dz))))
}

#[inline(always)]
fn bit<L: Lanes>(mask: Mask<L>, value: u32) -> I32<L> {
    mask.select(I32::splat(value as i32), I32::splat(0))
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(params: &ContactParams, pairs: &[ContactBlock], hits: &mut [[u32; BLOCK]]) {
    for (pair, hits) in pairs.iter().zip(hits) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let [x, y, z] = offset::<L>(&pair.start[0], &pair.start[1], at);
            let above = F32::load(&pair.height[0][at..]);
            let below = -F32::load(&pair.height[1][at..]);
            let radii = F32::<L>::load(&pair.radii[at..]);
            let squared = x * x + z * z;
            let touching = radii * radii * params.touching;
            let level = y.lt(above) & y.gt(below);
            let free = !(level & squared.lt(radii * radii * params.entangled));
            let limit = level.select(touching.min(squared), touching);
            let start = Start { offset: [x, y, z], squared, limit, below, above };
            let both = collides(&start, offset(&pair.end[0], &pair.end[1], at));
            let first = collides(&start, offset(&pair.end[0], &pair.start[1], at));
            let second = collides(&start, offset(&pair.start[0], &pair.end[1], at));
            let moves = bit(both & free, hit::BOTH)
                | bit(first & free, hit::FIRST_ALONE)
                | bit(second & free, hit::SECOND_ALONE);
            (moves | bit(!level, hit::STACKED)).store(&mut hits[at..]);
        }
    }
}

fn reference_collides(start: &Start<f32>, [x, y, z]: [f32; 3]) -> bool {
    let [sx, sy, sz] = start.offset;
    if lanes::min(sy, y) >= start.above || lanes::max(sy, y) <= start.below {
        return false;
    }
    if lanes::min(x * x + z * z, start.squared) < start.limit {
        return true;
    }
    let dx = x - sx;
    let dz = z - sz;
    let across = sx * dz - sz * dx;
    sx * dx + sz * dz < 0.0 && x * dx + z * dz > 0.0 && across * across < start.limit * (dx * dx + dz * dz)
}

pub(super) fn reference(params: &ContactParams, pairs: &[ContactBlock], hits: &mut [[u32; BLOCK]]) {
    for (pair, hits) in pairs.iter().zip(hits) {
        for (lane, hits) in hits.iter_mut().enumerate() {
            let offset = |first: &[[f32; BLOCK]; 3], second: &[[f32; BLOCK]; 3]| {
                [0, 1, 2].map(|axis| second[axis][lane] - first[axis][lane])
            };
            let [x, y, z] = offset(&pair.start[0], &pair.start[1]);
            let above = pair.height[0][lane];
            let below = -pair.height[1][lane];
            let radii = pair.radii[lane];
            let squared = x * x + z * z;
            let touching = radii * radii * params.touching;
            let level = y < above && y > below;
            *hits = if level { 0 } else { hit::STACKED };
            if level && squared < radii * radii * params.entangled {
                continue;
            }
            let limit = if level { lanes::min(touching, squared) } else { touching };
            let start = Start { offset: [x, y, z], squared, limit, below, above };
            for (bit, first, second) in [
                (hit::BOTH, &pair.end[0], &pair.end[1]),
                (hit::FIRST_ALONE, &pair.end[0], &pair.start[1]),
                (hit::SECOND_ALONE, &pair.start[0], &pair.end[1]),
            ] {
                if reference_collides(&start, offset(first, second)) {
                    *hits |= bit;
                }
            }
        }
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let mut pairs = vec![ContactBlock::zeroed(); len.div_ceil(BLOCK)];
    for pair in &mut pairs {
        let positions = pair.start.iter_mut().chain(&mut pair.end).flatten().flatten();
        positions.for_each(|value| *value = awkward_f32(rng, 2.0));
        let sizes = pair.height.iter_mut().flatten().chain(&mut pair.radii);
        sizes.for_each(|value| *value = awkward_f32(rng, 2.5).abs());
    }
    Case::new(&ContactParams { touching: 1.00001, entangled: 0.9 })
        .input(&pairs)
        .blank_output::<[u32; BLOCK]>(pairs.len())
}
