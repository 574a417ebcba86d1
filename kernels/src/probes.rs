//! Kernels that do one lane operation an output. No job calls them: they tell a porter which operation is wrong.
#![allow(clippy::too_many_arguments)]

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{self, F32, I32, Lanes, MAX_WIDTH, Mask};
use crate::table::{Case, awkward_f32, kernels};

/// What the probes take besides their operands.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ProbeParams {
    /// The distance of every shift, below 32.
    pub shift: u32,
}

kernels! {
    /// Single lane operations.
    pub struct ProbeKernels;

    /// Each output is the float operation of that name on `a[i]` and `b[i]`, with 7 in place of a NaN.
    /// `compare` has `<`, `<=` and `==` in bits 0 to 2. All slices have one length, without padding.
    fn probe_floats(ProbeParams) reads(a: f32, b: f32)
        writes(add: f32, sub: f32, mul: f32, div: f32, sqrt: f32, floor: f32, min: f32, max: f32,
            compare: i32, to_i32: i32)
    {
        lanes: float_lanes, reference: float_reference, case: float_case
    }

    /// Each output is the integer operation of that name on `a[i]` and `b[i]`. `logic` is `(a & b) ^ (a | 85)`,
    /// `compare` has `<` and `==` in bits 0 and 1, and `dot_i8` adds to `b` with the top bit of each byte of `a`
    /// cleared. All slices have one length, without padding.
    fn probe_integers(ProbeParams) reads(a: i32, b: i32)
        writes(add: i32, sub: i32, mul: i32, logic: i32, shl: i32, shr: i32, shr_unsigned: i32, min: i32, max: i32,
            compare: i32, dot_i16: i32, dot_i8: i32, to_f32: f32)
    {
        lanes: integer_lanes, reference: integer_reference, case: integer_case
    }

    /// `gather` is `a[b[i]]`, clamped; `quads` is `a[b[i] + (a[i] & 3)]`, with `b[i]` clamped; `permute` is
    /// `a[i ^ (b[i] & 3)]`; `load_i8` is `bytes[i]`; `compress` lists the `a[i]` whose `b[i]` is odd, and their number
    /// is returned. All slices have one length, a multiple of 16.
    fn probe_moves(ProbeParams) reads(a: i32, b: i32, bytes: i8)
        writes(gather: i32, quads: i32, permute: i32, load_i8: i32, compress: i32 as Counted) -> u32
    {
        lanes: move_lanes, reference: move_reference, case: move_case
    }
}

#[inline(always)]
fn bit<L: Lanes>(mask: Mask<L>, value: i32) -> I32<L> {
    mask.select(I32::splat(value), I32::splat(0))
}

#[inline(always)]
fn store_number<L: Lanes>(value: F32<L>, to: &mut [f32]) {
    value.eq(value).select(value, F32::splat(7.0)).store_partial(to);
}

#[inline(always)]
#[rustfmt::skip]
fn float_lanes<L: Lanes>(
    _: &ProbeParams, a: &[f32], b: &[f32], add: &mut [f32], sub: &mut [f32], mul: &mut [f32], div: &mut [f32],
    sqrt: &mut [f32], floor: &mut [f32], min: &mut [f32], max: &mut [f32], compare: &mut [i32], to_i32: &mut [i32],
) {
    for i in (0..a.len()).step_by(L::WIDTH) {
        let a = F32::<L>::load_partial(&a[i..]);
        let b = F32::<L>::load_partial(&b[i..]);
        store_number(a + b, &mut add[i..]);
        store_number(a - b, &mut sub[i..]);
        store_number(a * b, &mut mul[i..]);
        store_number(a / b, &mut div[i..]);
        store_number(a.sqrt(), &mut sqrt[i..]);
        store_number(a.floor(), &mut floor[i..]);
        store_number(a.min(b), &mut min[i..]);
        store_number(a.max(b), &mut max[i..]);
        (bit(a.lt(b), 1) | bit(a.le(b), 2) | bit(a.eq(b), 4)).store_partial(&mut compare[i..]);
        a.to_i32().store_partial(&mut to_i32[i..]);
    }
}

#[rustfmt::skip]
fn float_reference(
    _: &ProbeParams, a: &[f32], b: &[f32], add: &mut [f32], sub: &mut [f32], mul: &mut [f32], div: &mut [f32],
    sqrt: &mut [f32], floor: &mut [f32], min: &mut [f32], max: &mut [f32], compare: &mut [i32], to_i32: &mut [i32],
) {
    let number = |value: f32| if value.is_nan() { 7.0 } else { value };
    for (i, (&a, &b)) in a.iter().zip(b).enumerate() {
        [add[i], sub[i], mul[i], div[i]] = [a + b, a - b, a * b, a / b].map(number);
        [sqrt[i], floor[i]] = [libm::sqrtf(a), libm::floorf(a)].map(number);
        [min[i], max[i]] = [lanes::min(a, b), lanes::max(a, b)].map(number);
        compare[i] = i32::from(a < b) | i32::from(a <= b) << 1 | i32::from(a == b) << 2;
        to_i32[i] = lanes::to_i32(a);
    }
}

fn float_case(rng: &mut Rng, len: usize) -> Case {
    const EXTREMES: [f32; 8] = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        2_147_483_648.0,
        -3e9,
        8_388_607.5,
        -8_388_609.0,
    ];
    let mut case = Case::new(&ProbeParams { shift: 0 });
    for _ in 0..2 {
        let draw =
            |_| if rng.u32(..8) == 0 { EXTREMES[rng.u32(..8) as usize] } else { awkward_f32(rng, 3.0) };
        case = case.input(&(0..len).map(draw).collect::<Vec<_>>());
    }
    (0..10).fold(case, |case, _| case.blank_output::<f32>(len))
}

#[inline(always)]
#[rustfmt::skip]
fn integer_lanes<L: Lanes>(
    params: &ProbeParams, a: &[i32], b: &[i32], add: &mut [i32], sub: &mut [i32], mul: &mut [i32],
    logic: &mut [i32], shl: &mut [i32], shr: &mut [i32], shr_unsigned: &mut [i32], min: &mut [i32],
    max: &mut [i32], compare: &mut [i32], dot_i16: &mut [i32], dot_i8: &mut [i32], to_f32: &mut [f32],
) {
    for i in (0..a.len()).step_by(L::WIDTH) {
        let a = I32::<L>::load_partial(&a[i..]);
        let b = I32::<L>::load_partial(&b[i..]);
        (a + b).store_partial(&mut add[i..]);
        (a - b).store_partial(&mut sub[i..]);
        (a * b).store_partial(&mut mul[i..]);
        ((a & b) ^ (a | 85)).store_partial(&mut logic[i..]);
        (a << params.shift).store_partial(&mut shl[i..]);
        (a >> params.shift).store_partial(&mut shr[i..]);
        a.shr_unsigned(params.shift).store_partial(&mut shr_unsigned[i..]);
        a.min(b).store_partial(&mut min[i..]);
        a.max(b).store_partial(&mut max[i..]);
        (bit(a.le(b) & a.ne(b), 1) | bit(!(a.lt(b) | a.gt(b)), 2)).store_partial(&mut compare[i..]);
        a.dot_i16(b).store_partial(&mut dot_i16[i..]);
        b.add_dot_i8(a & 0x7f7f_7f7f, b).store_partial(&mut dot_i8[i..]);
        a.to_f32().store_partial(&mut to_f32[i..]);
    }
}

#[rustfmt::skip]
fn integer_reference(
    params: &ProbeParams, a: &[i32], b: &[i32], add: &mut [i32], sub: &mut [i32], mul: &mut [i32],
    logic: &mut [i32], shl: &mut [i32], shr: &mut [i32], shr_unsigned: &mut [i32], min: &mut [i32],
    max: &mut [i32], compare: &mut [i32], dot_i16: &mut [i32], dot_i8: &mut [i32], to_f32: &mut [f32],
) {
    for (i, (&a, &b)) in a.iter().zip(b).enumerate() {
        [add[i], sub[i], mul[i]] = [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b)];
        logic[i] = (a & b) ^ (a | 85);
        [shl[i], shr[i]] = [a << params.shift, a >> params.shift];
        shr_unsigned[i] = (a as u32 >> params.shift) as i32;
        [min[i], max[i]] = [a.min(b), a.max(b)];
        compare[i] = i32::from(a < b) | i32::from(a == b) << 1;
        dot_i16[i] = (i32::from(a as i16) * i32::from(b as i16)).wrapping_add((a >> 16) * (b >> 16));
        let products = [0, 8, 16, 24].map(|byte| (a >> byte & 127) * i32::from((b >> byte) as i8));
        dot_i8[i] = b.wrapping_add(products.iter().sum());
        to_f32[i] = a as f32;
    }
}

fn integers(rng: &mut Rng, len: usize) -> Vec<i32> {
    const EXTREMES: [i32; 4] = [i32::MIN, i32::MAX, 0x8000_8000_u32 as i32, 0x8080_8080_u32 as i32];
    let draw = |_| match rng.u32(..4) {
        0 => EXTREMES[rng.u32(..4) as usize],
        1 => rng.i32(-2..=len as i32),
        _ => rng.i32(..),
    };
    (0..len).map(draw).collect()
}

fn integer_case(rng: &mut Rng, len: usize) -> Case {
    let case = Case::new(&ProbeParams { shift: rng.u32(..32) });
    let case = case.input(&integers(rng, len)).input(&integers(rng, len));
    (0..13).fold(case, |case, _| case.blank_output::<i32>(len))
}

#[inline(always)]
#[rustfmt::skip]
fn move_lanes<L: Lanes>(
    _: &ProbeParams, a: &[i32], b: &[i32], bytes: &[i8],
    gather: &mut [i32], quads: &mut [i32], permute: &mut [i32], load_i8: &mut [i32], compress: &mut [i32],
) -> u32 {
    let mut count = 0;
    for i in (0..a.len()).step_by(L::WIDTH) {
        let values = I32::<L>::load(&a[i..]);
        let b = I32::<L>::load(&b[i..]);
        I32::gather(a, b).store(&mut gather[i..]);
        let [first, second, third, fourth] = I32::gather_quads(a, b);
        let odd = (values & 1).eq(1);
        (values & 2).eq(2).select(odd.select(fourth, third), odd.select(second, first)).store(&mut quads[i..]);
        values.permute((I32::iota() + i as i32) ^ (b & 3)).store(&mut permute[i..]);
        I32::<L>::load_i8(&bytes[i..]).store(&mut load_i8[i..]);
        count += values.compress_store((b & 1).eq(1), &mut compress[count..]);
    }
    count as u32
}

#[rustfmt::skip]
fn move_reference(
    _: &ProbeParams, a: &[i32], b: &[i32], bytes: &[i8],
    gather: &mut [i32], quads: &mut [i32], permute: &mut [i32], load_i8: &mut [i32], compress: &mut [i32],
) -> u32 {
    let mut count = 0;
    for (i, &b) in b.iter().enumerate() {
        gather[i] = a[(b as u32 as usize).min(a.len() - 1)];
        quads[i] = a[(b as u32 as usize).min(a.len() - 4) + (a[i] & 3) as usize];
        permute[i] = a[i ^ (b & 3) as usize];
        load_i8[i] = bytes[i].into();
        if b & 1 == 1 {
            compress[count] = a[i];
            count += 1;
        }
    }
    count as u32
}

fn move_case(rng: &mut Rng, len: usize) -> Case {
    let len = len.next_multiple_of(MAX_WIDTH);
    let bytes: Vec<i8> = (0..len).map(|_| rng.i8(..)).collect();
    let case = Case::new(&ProbeParams { shift: 0 }).input(&integers(rng, len)).input(&integers(rng, len));
    (0..5).fold(case.input(&bytes), |case, _| case.blank_output::<i32>(len))
}
