//! The `field_dense` kernel. Lanes run across the batch, so no sum ever crosses lanes.
#![allow(clippy::needless_range_loop)]

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::BATCH_STEP;
use crate::lanes::{F32, Lanes, max};
use crate::table::{Case, awkward_f32};

/// The shape of a matrix product. The number of rows is the number of biases.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DenseParams {
    /// A layer's inputs.
    pub inner: u32,
    /// The batch's length.
    pub columns: u32,
    /// 1 to rectify the outputs, or 0.
    pub rectify: u32,
}

impl DenseParams {
    /// The members, in order.
    pub fn new(inner: usize, columns: usize, rectify: bool) -> Self {
        Self { inner: inner as u32, columns: columns as u32, rectify: rectify.into() }
    }
}

#[inline(always)]
pub fn lanes<L: Lanes>(
    params: &DenseParams,
    weights: &[f32],
    biases: &[f32],
    input: &[f32],
    output: &mut [f32],
) {
    let columns = params.columns as usize;
    let params = *params;
    let mut column = 0;
    // Only back ends 16 wide have the registers for 16 sums.
    while L::WIDTH == 16 && column + 4 * L::WIDTH <= columns {
        strip::<L, 4>(params, weights, biases, input, output, column);
        column += 4 * L::WIDTH;
    }
    while column + 2 * L::WIDTH <= columns {
        strip::<L, 2>(params, weights, biases, input, output, column);
        column += 2 * L::WIDTH;
    }
    if column < columns {
        strip::<L, 1>(params, weights, biases, input, output, column);
    }
}

/// Every row of `VECTORS` vectors of columns.
#[inline(always)]
fn strip<L: Lanes, const VECTORS: usize>(
    params: DenseParams,
    weights: &[f32],
    biases: &[f32],
    input: &[f32],
    output: &mut [f32],
    column: usize,
) {
    let inner = params.inner as usize;
    let columns = params.columns as usize;
    let mut row = 0;
    while row < biases.len() {
        let weights = &weights[row * inner..];
        let biases = &biases[row..];
        let output = &mut output[row * columns..];
        if biases.len() >= 4 {
            tile::<L, 4, VECTORS>(params, weights, biases, input, output, column);
            row += 4;
        } else {
            tile::<L, 1, VECTORS>(params, weights, biases, input, output, column);
            row += 1;
        }
    }
}

/// The first `ROWS` rows, with every sum held in a register.
#[inline(always)]
fn tile<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    params: DenseParams,
    weights: &[f32],
    biases: &[f32],
    input: &[f32],
    output: &mut [f32],
    column: usize,
) {
    let inner = params.inner as usize;
    let columns = params.columns as usize;
    let mut sums = [[F32::<L>::splat(0.0); VECTORS]; ROWS];
    let mut rows = [weights; ROWS];
    for row in 0..ROWS {
        sums[row] = [F32::splat(biases[row]); VECTORS];
        rows[row] = &weights[row * inner..][..inner];
    }
    for k in 0..inner {
        let values = &input[k * columns + column..][..VECTORS * L::WIDTH];
        for row in 0..ROWS {
            let weight = F32::<L>::splat(rows[row][k]);
            for vector in 0..VECTORS {
                sums[row][vector] += weight * F32::load(&values[vector * L::WIDTH..]);
            }
        }
    }
    for row in 0..ROWS {
        let to = &mut output[row * columns + column..][..VECTORS * L::WIDTH];
        for vector in 0..VECTORS {
            let sum = sums[row][vector];
            (if params.rectify != 0 { sum.max(0.0) } else { sum }).store(&mut to[vector * L::WIDTH..]);
        }
    }
}

pub fn reference(params: &DenseParams, weights: &[f32], biases: &[f32], input: &[f32], output: &mut [f32]) {
    let inner = params.inner as usize;
    let columns = params.columns as usize;
    for (row, &bias) in biases.iter().enumerate() {
        for column in 0..columns {
            let mut sum = bias;
            for k in 0..inner {
                sum += weights[row * inner + k] * input[k * columns + column];
            }
            output[row * columns + column] = if params.rectify != 0 { max(sum, 0.0) } else { sum };
        }
    }
}

pub fn case(rng: &mut Rng, len: usize) -> Case {
    let rows = rng.u32(1..11) as usize;
    let inner = rng.u32(1..8) as usize;
    let columns = (len * 3).next_multiple_of(BATCH_STEP);
    let params = DenseParams::new(inner, columns, rng.u32(..2) == 1);
    let mut floats = |count: usize| (0..count).map(|_| awkward_f32(rng, 4.0)).collect::<Vec<_>>();
    let case = Case::new(&params).input(&floats(rows * inner)).input(&floats(rows));
    case.input(&floats(inner * columns)).blank_output::<f32>(rows * columns)
}
