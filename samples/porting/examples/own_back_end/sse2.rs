//! A whole back end: four lanes of SSE2.
// Every `unsafe` here has one reason. SSE2 is part of x86-64, and each pointer comes from a slice that was just
// cut to the length accessed.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::arch::x86_64::*;

use throng_kernels::lane_functions;
use throng_kernels::lanes::{Lanes, Wide};

#[derive(Clone, Copy)]
pub struct Sse2;

impl Lanes for Sse2 {
    const NAME: &'static str = "own sse2";
    const WIDTH: usize = 4;
    // BVH nodes are eight wide. A target that `wide` does not know supplies a second back end here.
    type Eight = Wide;
    type Floats = __m128;
    type Ints = __m128i;
    type Flags = __m128;

    lane_functions! {
        splat_f32(value: f32) -> __m128 = unsafe { _mm_set1_ps(value) };
        load_f32(from: &[f32]) -> __m128 = unsafe { _mm_loadu_ps(from[..4].as_ptr()) };
        store_f32(a: __m128, to: &mut [f32]) = unsafe { _mm_storeu_ps(to[..4].as_mut_ptr(), a) };
        add_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_add_ps(a, b) };
        sub_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_sub_ps(a, b) };
        mul_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_mul_ps(a, b) };
        div_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_div_ps(a, b) };
        min_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_min_ps(a, b) };
        max_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_max_ps(a, b) };
        sqrt_f32(a: __m128) -> __m128 = unsafe { _mm_sqrt_ps(a) };
        lt_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_cmplt_ps(a, b) };
        le_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_cmple_ps(a, b) };
        eq_f32(a: __m128, b: __m128) -> __m128 = unsafe { _mm_cmpeq_ps(a, b) };
        select_f32(flags: __m128, a: __m128, b: __m128) -> __m128 =
            unsafe { _mm_or_ps(_mm_and_ps(flags, a), _mm_andnot_ps(flags, b)) };

        to_bits(a: __m128) -> __m128i = unsafe { _mm_castps_si128(a) };
        from_bits(a: __m128i) -> __m128 = unsafe { _mm_castsi128_ps(a) };
        to_i32(a: __m128) -> __m128i = unsafe { _mm_cvttps_epi32(a) };
        to_f32(a: __m128i) -> __m128 = unsafe { _mm_cvtepi32_ps(a) };

        splat_i32(value: i32) -> __m128i = unsafe { _mm_set1_epi32(value) };
        load_i32(from: &[i32]) -> __m128i = unsafe { _mm_loadu_si128(from[..4].as_ptr().cast()) };
        store_i32(a: __m128i, to: &mut [i32]) = unsafe { _mm_storeu_si128(to[..4].as_mut_ptr().cast(), a) };
        add_i32(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_add_epi32(a, b) };
        sub_i32(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_sub_epi32(a, b) };
        and_i32(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_and_si128(a, b) };
        or_i32(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_or_si128(a, b) };
        xor_i32(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_xor_si128(a, b) };
        shl_i32(a: __m128i, bits: u32) -> __m128i =
            unsafe { _mm_sll_epi32(a, _mm_cvtsi32_si128(bits as i32)) };
        shr_i32(a: __m128i, bits: u32) -> __m128i =
            unsafe { _mm_sra_epi32(a, _mm_cvtsi32_si128(bits as i32)) };
        shr_u32(a: __m128i, bits: u32) -> __m128i =
            unsafe { _mm_srl_epi32(a, _mm_cvtsi32_si128(bits as i32)) };
        lt_i32(a: __m128i, b: __m128i) -> __m128 = unsafe { _mm_castsi128_ps(_mm_cmplt_epi32(a, b)) };
        eq_i32(a: __m128i, b: __m128i) -> __m128 = unsafe { _mm_castsi128_ps(_mm_cmpeq_epi32(a, b)) };
        dot_i16(a: __m128i, b: __m128i) -> __m128i = unsafe { _mm_madd_epi16(a, b) };

        and_flags(a: __m128, b: __m128) -> __m128 = unsafe { _mm_and_ps(a, b) };
        or_flags(a: __m128, b: __m128) -> __m128 = unsafe { _mm_or_ps(a, b) };
        not_flags(a: __m128) -> __m128 = unsafe { _mm_xor_ps(a, _mm_castsi128_ps(_mm_set1_epi32(-1))) };
        flag_bits(a: __m128) -> u32 = unsafe { _mm_movemask_ps(a) as u32 };
    }

    // What SSE2 has no instruction for.
    lane_functions! {
        select_i32(flags: __m128, a: __m128i, b: __m128i) -> __m128i =
            Self::to_bits(Self::select_f32(flags, Self::from_bits(a), Self::from_bits(b)));
        min_i32(a: __m128i, b: __m128i) -> __m128i = Self::select_i32(Self::lt_i32(a, b), a, b);
        max_i32(a: __m128i, b: __m128i) -> __m128i = Self::select_i32(Self::lt_i32(a, b), b, a);
    }

    #[inline(always)]
    fn mul_i32(a: __m128i, b: __m128i) -> __m128i {
        let mut left = [0; 4];
        let mut right = [0; 4];
        Self::store_i32(a, &mut left);
        Self::store_i32(b, &mut right);
        Self::load_i32(&[0, 1, 2, 3].map(|lane| left[lane].wrapping_mul(right[lane])))
    }

    #[inline(always)]
    fn floor_f32(a: __m128) -> __m128 {
        let mut values = [0.0; 4];
        Self::store_f32(a, &mut values);
        Self::load_f32(&values.map(f32::floor))
    }
}
