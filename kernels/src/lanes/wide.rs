//! The back end on the `wide` crate, which takes its instructions from the compile-time target.

use bytemuck::{cast, cast_slice, pod_read_unaligned};
use wide::{f32x8, i16x16, i32x4, i32x8, u32x8};

use super::{Lanes, SET_BITS};
use crate::lane_functions;

/// Eight lanes of whatever the build targets: SSE2, AVX, AVX2, NEON or wasm simd128.
#[derive(Clone, Copy, Debug)]
pub struct Wide;

impl Lanes for Wide {
    const NAME: &'static str = "wide";
    const WIDTH: usize = 8;
    type Eight = Self;
    type Floats = f32x8;
    type Ints = i32x8;
    type Flags = f32x8;

    lane_functions! {
        splat_f32(value: f32) -> f32x8 = f32x8::splat(value);
        load_f32(from: &[f32]) -> f32x8 = pod_read_unaligned(cast_slice(&from[..8]));
        store_f32(a: f32x8, to: &mut [f32]) = to[..8].copy_from_slice(&a.to_array());
        add_f32(a: f32x8, b: f32x8) -> f32x8 = a + b;
        sub_f32(a: f32x8, b: f32x8) -> f32x8 = a - b;
        mul_f32(a: f32x8, b: f32x8) -> f32x8 = a * b;
        div_f32(a: f32x8, b: f32x8) -> f32x8 = a / b;
        sqrt_f32(a: f32x8) -> f32x8 = a.sqrt();
        floor_f32(a: f32x8) -> f32x8 = a.floor() | (a & f32x8::splat(-0.0));
        lt_f32(a: f32x8, b: f32x8) -> f32x8 = a.simd_lt(b);
        le_f32(a: f32x8, b: f32x8) -> f32x8 = a.simd_le(b);
        eq_f32(a: f32x8, b: f32x8) -> f32x8 = a.simd_eq(b);
        select_f32(flags: f32x8, a: f32x8, b: f32x8) -> f32x8 = flags.select(a, b);

        to_bits(a: f32x8) -> i32x8 = cast(a);
        from_bits(a: i32x8) -> f32x8 = cast(a);
        to_i32(a: f32x8) -> i32x8 =
            Self::select_i32(a.abs().simd_lt(I32_RANGE), a.fast_trunc_int(), i32x8::splat(i32::MIN));
        to_f32(a: i32x8) -> f32x8 = a.round_float();

        splat_i32(value: i32) -> i32x8 = i32x8::splat(value);
        load_i32(from: &[i32]) -> i32x8 = pod_read_unaligned(cast_slice(&from[..8]));
        store_i32(a: i32x8, to: &mut [i32]) = to[..8].copy_from_slice(&a.to_array());
        add_i32(a: i32x8, b: i32x8) -> i32x8 = a + b;
        sub_i32(a: i32x8, b: i32x8) -> i32x8 = a - b;
        mul_i32(a: i32x8, b: i32x8) -> i32x8 = a * b;
        and_i32(a: i32x8, b: i32x8) -> i32x8 = a & b;
        or_i32(a: i32x8, b: i32x8) -> i32x8 = a | b;
        xor_i32(a: i32x8, b: i32x8) -> i32x8 = a ^ b;
        shl_i32(a: i32x8, bits: u32) -> i32x8 = a << bits;
        shr_i32(a: i32x8, bits: u32) -> i32x8 = a >> bits;
        shr_u32(a: i32x8, bits: u32) -> i32x8 = cast(cast::<_, u32x8>(a) >> bits);
        lt_i32(a: i32x8, b: i32x8) -> f32x8 = cast(a.simd_lt(b));
        eq_i32(a: i32x8, b: i32x8) -> f32x8 = cast(a.simd_eq(b));
        select_i32(flags: f32x8, a: i32x8, b: i32x8) -> i32x8 = cast::<_, i32x8>(flags).select(a, b);
        min_i32(a: i32x8, b: i32x8) -> i32x8 = a.min(b);
        max_i32(a: i32x8, b: i32x8) -> i32x8 = a.max(b);
        dot_i16(a: i32x8, b: i32x8) -> i32x8 = cast::<_, i16x16>(a).dot(cast(b));

        and_flags(a: f32x8, b: f32x8) -> f32x8 = a & b;
        or_flags(a: f32x8, b: f32x8) -> f32x8 = a | b;
        not_flags(a: f32x8) -> f32x8 = !a;
        flag_bits(a: f32x8) -> u32 = a.to_bitmask();
    }

    // Only x86 has instructions with the interface's rule for ties and NaN.
    #[cfg(target_feature = "sse2")]
    lane_functions! {
        min_f32(a: f32x8, b: f32x8) -> f32x8 = a.fast_min(b);
        max_f32(a: f32x8, b: f32x8) -> f32x8 = a.fast_max(b);
    }

    #[inline(always)]
    fn gather_quads(from: &[i32], indices: i32x8) -> [i32x8; 4] {
        let last = from[4..].len();
        let mut quads = [i32x4::splat(0); 8];
        for (quad, start) in quads.iter_mut().zip(indices.to_array()) {
            *quad = pod_read_unaligned(cast_slice(&from[(start as u32 as usize).min(last)..][..4]));
        }
        let [low, high]: [[i32x4; 4]; 2] = cast(quads);
        let low = i32x4::transpose(low);
        let high = i32x4::transpose(high);
        cast([[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]])
    }

    #[inline(always)]
    fn compress_store(a: i32x8, bits: u32, to: &mut [i32]) {
        let values = a.to_array();
        for (to, &lane) in to[..8].iter_mut().zip(&SET_BITS[bits as usize & 255]) {
            *to = values[lane as usize & 7];
        }
    }
}

const I32_RANGE: f32x8 = f32x8::splat(2_147_483_648.0);
