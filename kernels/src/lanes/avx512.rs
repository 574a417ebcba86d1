//! The AVX-512 back end (F, VL, DQ, BW and VNNI), chosen at run time.
//!
//! The type is private to the crate, and is used only below entry points that `Backend::is_available` guards.
//! That is what makes its safe functions sound.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::Lanes;
use super::avx2::{Avx2, intrinsics, last_quad, transpose_quads};

/// Sixteen lanes.
#[derive(Clone, Copy)]
pub(crate) struct Avx512;

impl Lanes for Avx512 {
    const NAME: &'static str = "avx512";
    const WIDTH: usize = 16;
    type Eight = Avx2<true>;
    type Floats = __m512;
    type Ints = __m512i;
    type Flags = u16;

    intrinsics! {
        splat_f32(value: f32) -> __m512 = _mm512_set1_ps(value);
        load_f32(from: &[f32]) -> __m512 = _mm512_loadu_ps(from[..16].as_ptr());
        store_f32(a: __m512, to: &mut [f32]) = _mm512_storeu_ps(to[..16].as_mut_ptr(), a);
        add_f32(a: __m512, b: __m512) -> __m512 = _mm512_add_ps(a, b);
        sub_f32(a: __m512, b: __m512) -> __m512 = _mm512_sub_ps(a, b);
        mul_f32(a: __m512, b: __m512) -> __m512 = _mm512_mul_ps(a, b);
        div_f32(a: __m512, b: __m512) -> __m512 = _mm512_div_ps(a, b);
        sqrt_f32(a: __m512) -> __m512 = _mm512_sqrt_ps(a);
        min_f32(a: __m512, b: __m512) -> __m512 = _mm512_min_ps(a, b);
        max_f32(a: __m512, b: __m512) -> __m512 = _mm512_max_ps(a, b);
        floor_f32(a: __m512) -> __m512 =
            _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a);
        lt_f32(a: __m512, b: __m512) -> u16 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b);
        le_f32(a: __m512, b: __m512) -> u16 = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b);
        eq_f32(a: __m512, b: __m512) -> u16 = _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b);
        select_f32(flags: u16, a: __m512, b: __m512) -> __m512 = _mm512_mask_blend_ps(flags, b, a);

        to_bits(a: __m512) -> __m512i = _mm512_castps_si512(a);
        from_bits(a: __m512i) -> __m512 = _mm512_castsi512_ps(a);
        to_i32(a: __m512) -> __m512i = _mm512_cvttps_epi32(a);
        to_f32(a: __m512i) -> __m512 = _mm512_cvtepi32_ps(a);

        splat_i32(value: i32) -> __m512i = _mm512_set1_epi32(value);
        load_i32(from: &[i32]) -> __m512i = _mm512_loadu_si512(from[..16].as_ptr().cast());
        store_i32(a: __m512i, to: &mut [i32]) = _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), a);
        add_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi32(a, b);
        sub_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_sub_epi32(a, b);
        mul_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_mullo_epi32(a, b);
        and_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_and_si512(a, b);
        or_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_or_si512(a, b);
        xor_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_xor_si512(a, b);
        shl_i32(a: __m512i, bits: u32) -> __m512i = _mm512_sll_epi32(a, _mm_cvtsi32_si128(bits as i32));
        shr_i32(a: __m512i, bits: u32) -> __m512i = _mm512_sra_epi32(a, _mm_cvtsi32_si128(bits as i32));
        shr_u32(a: __m512i, bits: u32) -> __m512i = _mm512_srl_epi32(a, _mm_cvtsi32_si128(bits as i32));
        min_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_min_epi32(a, b);
        max_i32(a: __m512i, b: __m512i) -> __m512i = _mm512_max_epi32(a, b);
        dot_i16(a: __m512i, b: __m512i) -> __m512i = _mm512_madd_epi16(a, b);
        dot_i8(sum: __m512i, a: __m512i, b: __m512i) -> __m512i = _mm512_dpbusd_epi32(sum, a, b);
        lt_i32(a: __m512i, b: __m512i) -> u16 = _mm512_cmplt_epi32_mask(a, b);
        eq_i32(a: __m512i, b: __m512i) -> u16 = _mm512_cmpeq_epi32_mask(a, b);
        select_i32(flags: u16, a: __m512i, b: __m512i) -> __m512i = _mm512_mask_blend_epi32(flags, b, a);
        load_i8(from: &[i8]) -> __m512i = _mm512_cvtepi8_epi32(_mm_loadu_si128(from[..16].as_ptr().cast()));
        load_partial(from: &[i32]) -> __m512i =
            _mm512_maskz_loadu_epi32(first_lanes(from.len()), from.as_ptr());
        store_partial(a: __m512i, to: &mut [i32]) =
            _mm512_mask_storeu_epi32(to.as_mut_ptr(), first_lanes(to.len()), a);
        prefetch(address: *const u8) = _mm_prefetch::<_MM_HINT_T0>(address.cast());
        permute(a: __m512i, indices: __m512i) -> __m512i = _mm512_permutexvar_epi32(indices, a);
        compress_store(a: __m512i, bits: u32, to: &mut [i32]) =
            Self::store_i32(_mm512_maskz_compress_epi32(bits as u16, a), to);
    }

    crate::lane_functions! {
        and_flags(a: u16, b: u16) -> u16 = a & b;
        or_flags(a: u16, b: u16) -> u16 = a | b;
        not_flags(a: u16) -> u16 = !a;
        flag_bits(a: u16) -> u32 = a.into();
    }

    #[inline(always)]
    fn gather(from: &[i32], indices: __m512i) -> __m512i {
        let Some(last) = from.len().checked_sub(1) else { return Self::splat_i32(0) };
        let last = Self::splat_i32(last.min(i32::MAX as usize) as i32);
        // SAFETY: the CPU has AVX-512, and every index is clamped to 0..=last.
        unsafe { _mm512_i32gather_epi32::<4>(_mm512_min_epu32(indices, last), from.as_ptr()) }
    }

    #[inline(always)]
    fn gather_quads(from: &[i32], indices: __m512i) -> [__m512i; 4] {
        let last = Self::splat_i32(last_quad(from));
        // SAFETY: the CPU has AVX-512, and every index is clamped so that four values follow it.
        unsafe {
            // Through memory, which is faster than taking each lane out of the register. In halves, because some CPUs
            // cannot forward a load from the top half of a whole store.
            let [low, high] = core::mem::transmute::<__m512i, [[u32; 8]; 2]>(_mm512_min_epu32(indices, last));
            let starts = [core::hint::black_box(&low), core::hint::black_box(&high)];
            let mut rows = [last; 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                for part in 0..4 {
                    let quad = _mm_loadu_si128(
                        from.as_ptr().add(starts[part / 2][lane + 4 * (part % 2)] as usize).cast(),
                    );
                    *row = _mm512_mask_broadcast_i32x4(*row, 15 << (4 * part), quad);
                }
            }
            transpose_quads!(
                rows,
                _mm512_unpacklo_epi32,
                _mm512_unpackhi_epi32,
                _mm512_unpacklo_epi64,
                _mm512_unpackhi_epi64
            )
        }
    }
}

#[inline(always)]
fn first_lanes(count: usize) -> u16 {
    ((1u32 << count.min(16)) - 1) as u16
}
