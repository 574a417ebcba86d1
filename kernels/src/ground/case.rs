//! Seeded arguments for checking the look-up.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use bytemuck::Zeroable;
use fastrand::Rng;

use super::{BLOCK, GroundMoves, GroundParams, GroundPatch, GroundRests};
use crate::table::{Case, awkward_f32};

pub(crate) fn case(rng: &mut Rng, len: usize) -> Case {
    let params = GroundParams {
        origin: [-6.0, 0.25, -8.0],
        cell_size: [3.0, 4.0][rng.u32(..2) as usize],
        columns: 3,
        rows: 4,
        clearance_unit: 0.1,
        max_rise: 0.9,
    };
    let mut patches: Vec<GroundPatch> = (0..12).map(|_| patch(rng)).collect();
    patches[11].flags &= !GroundPatch::MORE;
    let cells: Vec<u32> = (0..12).map(|_| rng.u32(..12)).collect();
    let mut moves = vec![GroundMoves::zeroed(); len.div_ceil(BLOCK)];
    for index in 0..len {
        let block = &mut moves[index / BLOCK];
        let at = index % BLOCK;
        for (axis, range) in [7.0, 0.4, 9.0].into_iter().enumerate() {
            block.feet[axis][at] = awkward_f32(rng, range);
        }
        block.move_x[at] = awkward_f32(rng, 0.6);
        block.move_z[at] = awkward_f32(rng, 0.6);
        block.radius[at] = 0.1 + awkward_f32(rng, 0.4).abs();
        block.height[at] = 0.2 + awkward_f32(rng, 2.0).abs();
        block.layers[at] = rng.u32(..8);
    }
    Case::new(&params).input(&cells).input(&patches).input(&moves).blank_output::<GroundRests>(moves.len())
}

fn patch(rng: &mut Rng) -> GroundPatch {
    GroundPatch {
        heights: from_fn(|_| awkward_f32(rng, 0.5)),
        clearance: from_fn(|_| rng.u32(..) | rng.u32(..)),
        headroom: if rng.bool() { 2.0 } else { f32::MAX },
        steepest: rng.u32(2..11) as f32 * 0.1,
        layers: rng.u32(1..8),
        flags: rng.u32(..4),
    }
}
