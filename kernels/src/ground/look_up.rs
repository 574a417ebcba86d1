//! The height look-up and its clearance check.

use bytemuck::Zeroable;

use super::{
    BLOCK, CLEARANCE_BIAS, GroundMoves, GroundParams, GroundPatch, GroundRests, HEIGHT_SLACK, SAMPLES,
};
use crate::lanes::{F32, I32, Lanes, Mask, max, min, prefetch};

const WORDS: i32 = (size_of::<GroundPatch>() / 4) as i32;
const CLEARANCE: usize = core::mem::offset_of!(GroundPatch, clearance) / 4;
const HEADROOM: usize = core::mem::offset_of!(GroundPatch, headroom) / 4;
const STEEPEST: usize = core::mem::offset_of!(GroundPatch, steepest) / 4;
const LAYERS: usize = core::mem::offset_of!(GroundPatch, layers) / 4;
const FLAGS: usize = core::mem::offset_of!(GroundPatch, flags) / 4;
const LAST_SAMPLE: f32 = (SAMPLES - 1) as f32;

#[inline(always)]
pub(crate) fn lanes<L: Lanes>(
    params: &GroundParams,
    cells: &[u32],
    patches: &[GroundPatch],
    moves: &[GroundMoves],
    rests: &mut [GroundRests],
) {
    // Cache misses are most of the cost, so all are started first. `found` holds the patches meanwhile.
    for (moves, rests) in moves.iter().zip(&mut *rests) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let (x, z, live) = place::<L>(params, moves, at);
            let cell = live.select(z.to_i32() * params.columns as i32 + x.to_i32(), I32::splat(0));
            I32::gather(cells, cell).store(&mut rests.found[at..]);
        }
        rests.found.iter().filter_map(|&first| patches.get(first as usize)).for_each(prefetch);
    }
    for (moves, rests) in moves.iter().zip(rests) {
        let firsts = core::mem::replace(rests, GroundRests::zeroed()).found;
        for at in (0..BLOCK).step_by(L::WIDTH) {
            look_up::<L>(params, I32::load(&firsts[at..]), bytemuck::cast_slice(patches), moves, rests, at);
        }
    }
}

/// Where the moves end, in cells, and which of them are on the map.
#[inline(always)]
fn place<L: Lanes>(params: &GroundParams, moves: &GroundMoves, at: usize) -> (F32<L>, F32<L>, Mask<L>) {
    let per_cell = 1.0 / params.cell_size;
    let x = (F32::load(&moves.feet[0][at..]) + F32::load(&moves.move_x[at..]) - params.origin[0]) * per_cell;
    let z = (F32::load(&moves.feet[2][at..]) + F32::load(&moves.move_z[at..]) - params.origin[2]) * per_cell;
    let within = x.ge(0.0) & x.lt(params.columns as f32) & z.ge(0.0) & z.lt(params.rows as f32);
    (x, z, within & I32::load(&moves.layers[at..]).ne(0))
}

#[inline(always)]
fn field<L: Lanes>(words: &[u32], first_word: I32<L>, word: usize) -> F32<L> {
    F32::from_bits(I32::gather(words, first_word + word as i32))
}

#[inline(always)]
fn look_up<L: Lanes>(
    params: &GroundParams,
    first_patch: I32<L>,
    words: &[u32],
    moves: &GroundMoves,
    rests: &mut GroundRests,
    at: usize,
) {
    let move_x = F32::<L>::load(&moves.move_x[at..]);
    let move_z = F32::<L>::load(&moves.move_z[at..]);
    let radius = F32::<L>::load(&moves.radius[at..]);
    let height = F32::<L>::load(&moves.height[at..]);
    let feet_y = F32::<L>::load(&moves.feet[1][at..]);
    let layers = I32::<L>::load(&moves.layers[at..]);
    let per_cell = 1.0 / params.cell_size;
    let (x, z, mut live) = place::<L>(params, moves, at);
    let u = x - x.floor();
    let v = z - z.floor();
    let mut first_word = first_patch * WORDS;

    // The disc around the sample nearest to the end of the move must hold the capsule at both ends.
    let sample_x = (u * SAMPLES as f32).floor().min(LAST_SAMPLE);
    let sample_z = (v * SAMPLES as f32).floor().min(LAST_SAMPLE);
    let end_x = (u - (sample_x + 0.5) * (1.0 / SAMPLES as f32)) * params.cell_size;
    let end_z = (v - (sample_z + 0.5) * (1.0 / SAMPLES as f32)) * params.cell_size;
    let start_x = end_x - move_x;
    let start_z = end_z - move_z;
    let needed = (end_x * end_x + end_z * end_z).max(start_x * start_x + start_z * start_z).sqrt() + radius;
    let length = (move_x * move_x + move_z * move_z).sqrt();
    let sample_x = sample_x.to_i32();
    let sample_z = sample_z.to_i32();

    while live.any() {
        let flags = field(words, first_word, FLAGS).to_bits();
        let h00 = field(words, first_word, 0);
        let h10 = field(words, first_word, 1);
        let h01 = field(words, first_word, 2);
        let h11 = field(words, first_word, 3);
        let flipped = (flags & GroundPatch::FLIPPED as i32).ne(0);
        let near = flipped.select(F32::splat(1.0) - u, u).ge(v);
        let rise_x = near.select(h10 - h00, h11 - h01);
        let rise_z = ((near & flipped) | (!near & !flipped)).select(h01 - h00, h11 - h10);
        let base = (flipped & !near).select(h11 - rise_x - rise_z, h00);
        let slope_x = rise_x * per_cell;
        let slope_z = rise_z * per_cell;
        let secant = (slope_x * slope_x + slope_z * slope_z + 1.0).sqrt();
        let hover = radius * (secant - 1.0);
        let rest_y = base + rise_x * u + rise_z * v + hover + params.origin[1];

        let mut samples = field(words, first_word + sample_z, CLEARANCE).to_bits();
        for bit in 0..3 {
            samples = (sample_x & (1 << bit)).ne(0).select(samples >> (4 << bit), samples);
        }
        let sample = samples & 15;
        let clearance = (sample + CLEARANCE_BIAS).to_f32() * params.clearance_unit;
        let steepest = field(words, first_word, STEEPEST);
        let slack = length * steepest + HEIGHT_SLACK;
        let on_floor = (rest_y - feet_y).abs().le(slack);
        let found = live
            & sample.ne(0)
            & needed.le(clearance)
            & on_floor
            & slack.lt(height)
            & steepest.le(params.max_rise)
            & (height + radius * steepest * 2.0).le(field(words, first_word, HEADROOM))
            & (field(words, first_word, LAYERS).to_bits() & layers).ne(0);

        found.select(rest_y, F32::load(&rests.feet_y[at..])).store(&mut rests.feet_y[at..]);
        found.select(slope_x, F32::load(&rests.slope_x[at..])).store(&mut rests.slope_x[at..]);
        found.select(slope_z, F32::load(&rests.slope_z[at..])).store(&mut rests.slope_z[at..]);
        let contact_height = found.select(hover / secant, F32::load(&rests.contact_height[at..]));
        contact_height.store(&mut rests.contact_height[at..]);
        found.select(I32::splat(1), I32::load(&rests.found[at..])).store(&mut rests.found[at..]);

        live = live & !on_floor & (flags & GroundPatch::MORE as i32).ne(0);
        first_word += WORDS;
    }
}

pub(crate) fn reference(
    params: &GroundParams,
    cells: &[u32],
    patches: &[GroundPatch],
    moves: &[GroundMoves],
    rests: &mut [GroundRests],
) {
    for (moves, rests) in moves.iter().zip(rests) {
        *rests = GroundRests::zeroed();
        for at in 0..BLOCK {
            look_up_one(params, cells, patches, moves, rests, at);
        }
    }
}

fn look_up_one(
    params: &GroundParams,
    cells: &[u32],
    patches: &[GroundPatch],
    moves: &GroundMoves,
    rests: &mut GroundRests,
    at: usize,
) {
    let move_x = moves.move_x[at];
    let move_z = moves.move_z[at];
    let radius = moves.radius[at];
    let height = moves.height[at];
    let per_cell = 1.0 / params.cell_size;
    let x = (moves.feet[0][at] + move_x - params.origin[0]) * per_cell;
    let z = (moves.feet[2][at] + move_z - params.origin[2]) * per_cell;
    if !((0.0..params.columns as f32).contains(&x) && (0.0..params.rows as f32).contains(&z)) {
        return;
    }
    let column = libm::floorf(x);
    let row = libm::floorf(z);
    let first = cells[row as usize * params.columns as usize + column as usize];
    let u = x - column;
    let v = z - row;

    let sample_x = min(libm::floorf(u * SAMPLES as f32), LAST_SAMPLE);
    let sample_z = min(libm::floorf(v * SAMPLES as f32), LAST_SAMPLE);
    let end_x = (u - (sample_x + 0.5) * (1.0 / SAMPLES as f32)) * params.cell_size;
    let end_z = (v - (sample_z + 0.5) * (1.0 / SAMPLES as f32)) * params.cell_size;
    let start_x = end_x - move_x;
    let start_z = end_z - move_z;
    let needed =
        libm::sqrtf(max(end_x * end_x + end_z * end_z, start_x * start_x + start_z * start_z)) + radius;
    let length = libm::sqrtf(move_x * move_x + move_z * move_z);

    for patch in &patches[first as usize..] {
        let [h00, h10, h01, h11] = patch.heights;
        let flipped = patch.flags & GroundPatch::FLIPPED != 0;
        let near = if flipped { 1.0 - u } else { u } >= v;
        let rise_x = if near { h10 - h00 } else { h11 - h01 };
        let rise_z = if near == flipped { h01 - h00 } else { h11 - h10 };
        let base = if flipped && !near { h11 - rise_x - rise_z } else { h00 };
        let slope_x = rise_x * per_cell;
        let slope_z = rise_z * per_cell;
        let secant = libm::sqrtf(slope_x * slope_x + slope_z * slope_z + 1.0);
        let hover = radius * (secant - 1.0);
        let rest_y = base + rise_x * u + rise_z * v + hover + params.origin[1];

        let sample = (patch.clearance[sample_z as usize] >> (4 * sample_x as u32) & 15) as i32;
        let slack = length * patch.steepest + HEIGHT_SLACK;
        let on_floor = (rest_y - moves.feet[1][at]).abs() <= slack;
        if sample != 0
            && needed <= (sample + CLEARANCE_BIAS) as f32 * params.clearance_unit
            && on_floor
            && slack < height
            && patch.steepest <= params.max_rise
            && height + radius * patch.steepest * 2.0 <= patch.headroom
            && patch.layers & moves.layers[at] != 0
        {
            rests.feet_y[at] = rest_y;
            rests.slope_x[at] = slope_x;
            rests.slope_z[at] = slope_z;
            rests.contact_height[at] = hover / secant;
            rests.found[at] = 1;
        }
        if on_floor || patch.flags & GroundPatch::MORE == 0 {
            return;
        }
    }
}
