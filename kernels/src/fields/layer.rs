//! The `field_layer` kernel: a tiled matrix product in 16-bit integers. Lanes run across the outputs.
//!
//! Integer sums are exact in any order, so the CPU's paired multiply-add gives the same bits everywhere.
#![allow(clippy::needless_range_loop, clippy::too_many_arguments)]

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::BATCH_STEP;
use crate::lanes::{F32, I32, Lanes, max, to_i32};
use crate::table::{Case, awkward_f32};

/// The largest weight or input, once rounded. 128 products of two fit an `i32`.
pub const LAYER_STEPS: f32 = 4095.0;
/// Queries in a tile, which share each load of weights.
pub const TILE_QUERIES: usize = 4;
/// The most inputs.
const MAX_INPUTS: usize = 128;
/// Stands in for the largest input of a query whose inputs are all zero.
const TINY: f32 = 1e-20;
/// Makes every scaled input positive, so that rounding towards zero rounds to nearest.
const LIFT: i32 = 4096;

/// The shape of a layer.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LayerParams {
    /// For each query: a multiple of 32, from 32 to 128.
    pub inputs: u32,
    /// 1 to rectify the outputs, or 0.
    pub rectify: u32,
}

/// The rounded inputs of a tile's queries.
struct Rounded {
    pairs: [[i32; MAX_INPUTS / 2]; TILE_QUERIES],
    /// What one step of each query stands for.
    steps: [f32; TILE_QUERIES],
}

#[inline(always)]
pub fn lanes<L: Lanes>(
    params: &LayerParams,
    weights: &[i32],
    scales: &[f32],
    biases: &[f32],
    bias_starts: &[u32],
    input: &[f32],
    output: &mut [f32],
) {
    let inputs = params.inputs as usize;
    let outputs = scales.len();
    let layer = Layer { weights, scales, biases, pairs: inputs / 2, rectify: params.rectify != 0 };
    let mut rounded = Rounded { pairs: [[0; _]; _], steps: [0.0; _] };
    for (tile, starts) in bias_starts.as_chunks::<TILE_QUERIES>().0.iter().enumerate() {
        for query in 0..TILE_QUERIES {
            let values = &input[(tile * TILE_QUERIES + query) * inputs..][..inputs];
            rounded.steps[query] = round::<L>(values, &mut rounded.pairs[query]);
        }
        let output = &mut output[tile * TILE_QUERIES * outputs..][..TILE_QUERIES * outputs];
        let mut first = 0;
        // Only back ends 16 wide have the registers for 16 sums.
        while L::WIDTH == 16 && first + 4 * L::WIDTH <= outputs {
            layer.tile::<L, 4>(&rounded, starts, first, output);
            first += 4 * L::WIDTH;
        }
        while first + 2 * L::WIDTH <= outputs {
            layer.tile::<L, 2>(&rounded, starts, first, output);
            first += 2 * L::WIDTH;
        }
        if first < outputs {
            layer.tile::<L, 1>(&rounded, starts, first, output);
        }
    }
}

/// Packs each value of the first half with its like in the second, and returns the size of a step.
#[inline(always)]
fn round<L: Lanes>(values: &[f32], pairs: &mut [i32]) -> f32 {
    // The bits of a size are ordered as it is.
    let mut negated = I32::<L>::splat(-(TINY.to_bits() as i32));
    for at in (0..values.len()).step_by(L::WIDTH) {
        negated = negated.min(I32::splat(0) - F32::<L>::load(&values[at..]).abs().to_bits());
    }
    let largest = f32::from_bits(-negated.reduce_min() as u32);
    let factor = LAYER_STEPS / largest;
    let (lows, highs) = values.split_at(values.len() / 2);
    for at in (0..lows.len()).step_by(L::WIDTH) {
        let low = (F32::<L>::load(&lows[at..]) * factor + (LIFT as f32 + 0.5)).to_i32() - LIFT;
        let high = (F32::<L>::load(&highs[at..]) * factor + (LIFT as f32 + 0.5)).to_i32() - LIFT;
        ((low & 0xffff) | high << 16).store(&mut pairs[at..]);
    }
    largest * (1.0 / LAYER_STEPS)
}

struct Layer<'a> {
    weights: &'a [i32],
    scales: &'a [f32],
    biases: &'a [f32],
    pairs: usize,
    rectify: bool,
}

impl Layer<'_> {
    /// `VECTORS` vectors of outputs from `first`, with every sum held in a register.
    #[inline(always)]
    fn tile<L: Lanes, const VECTORS: usize>(
        &self,
        rounded: &Rounded,
        bias_starts: &[u32; TILE_QUERIES],
        first: usize,
        output: &mut [f32],
    ) {
        let outputs = self.scales.len();
        let mut sums = [[I32::<L>::splat(0); VECTORS]; TILE_QUERIES];
        for pair in 0..self.pairs.min(MAX_INPUTS / 2) {
            let weights = &self.weights[pair * outputs + first..][..VECTORS * L::WIDTH];
            for query in 0..TILE_QUERIES {
                let values = I32::<L>::splat(rounded.pairs[query][pair]);
                for vector in 0..VECTORS {
                    sums[query][vector] += values.dot_i16(I32::load(&weights[vector * L::WIDTH..]));
                }
            }
        }
        let scales = &self.scales[first..][..VECTORS * L::WIDTH];
        for query in 0..TILE_QUERIES {
            let biases = &self.biases[bias_starts[query] as usize + first..][..VECTORS * L::WIDTH];
            let to = &mut output[query * outputs + first..][..VECTORS * L::WIDTH];
            for vector in 0..VECTORS {
                let at = vector * L::WIDTH;
                let product = sums[query][vector].to_f32() * F32::load(&scales[at..]) * rounded.steps[query];
                let sum = product + F32::load(&biases[at..]);
                (if self.rectify { sum.max(0.0) } else { sum }).store(&mut to[at..]);
            }
        }
    }
}

pub fn reference(
    params: &LayerParams,
    weights: &[i32],
    scales: &[f32],
    biases: &[f32],
    bias_starts: &[u32],
    input: &[f32],
    output: &mut [f32],
) {
    let inputs = params.inputs as usize;
    let outputs = scales.len();
    for (query, &bias_start) in bias_starts.iter().enumerate() {
        let values = &input[query * inputs..][..inputs];
        let largest = values.iter().fold(TINY, |largest, value| max(largest, value.abs()));
        let factor = LAYER_STEPS / largest;
        let mut rounded = [0; MAX_INPUTS];
        for (rounded, value) in rounded.iter_mut().zip(values) {
            *rounded = to_i32(value * factor + (LIFT as f32 + 0.5)).wrapping_sub(LIFT) as i16 as i32;
        }
        for (index, &scale) in scales.iter().enumerate() {
            let mut products = 0i32;
            for pair in 0..inputs / 2 {
                let both = weights[pair * outputs + index];
                products = products
                    .wrapping_add(rounded[pair] * i32::from(both as i16))
                    .wrapping_add(rounded[pair + inputs / 2] * (both >> 16));
            }
            let product = products as f32 * scale * (largest * (1.0 / LAYER_STEPS));
            let sum = product + biases[bias_start as usize + index];
            output[query * outputs + index] = if params.rectify != 0 { max(sum, 0.0) } else { sum };
        }
    }
}

pub fn case(rng: &mut Rng, len: usize) -> Case {
    let inputs = 32 * rng.u32(1..=2) as usize;
    let outputs = BATCH_STEP * rng.u32(1..=7) as usize;
    let queries = len.div_ceil(4).next_multiple_of(TILE_QUERIES);
    let params = LayerParams { inputs: inputs as u32, rectify: rng.u32(..2) };
    let mut weight = || rng.i32(-4095..=4095);
    let weights: Vec<i32> = (0..inputs / 2 * outputs).map(|_| (weight() & 0xffff) | weight() << 16).collect();
    let starts: Vec<u32> = (0..queries).map(|_| rng.u32(..=outputs as u32)).collect();
    let mut floats = |count: usize| (0..count).map(|_| awkward_f32(rng, 4.0)).collect::<Vec<_>>();
    let case = Case::new(&params).input(&weights).input(&floats(outputs)).input(&floats(2 * outputs));
    case.input(&starts).input(&floats(queries * inputs)).blank_output::<f32>(queries * outputs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_sum_does_not_wrap() {
        let params = LayerParams { inputs: 128, rectify: 0 };
        let mut output = [0.0; 4 * 16];
        let weights = [4095 | 4095 << 16; 64 * 16];
        reference(&params, &weights, &[1.0 / 4095.0; 16], &[0.5; 16], &[0; 4], &[-3.0; 4 * 128], &mut output);
        assert!(output.iter().all(|sum| (sum + 383.5).abs() < 1e-3), "{output:?}");
    }
}
