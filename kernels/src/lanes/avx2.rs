//! The AVX2 back end, chosen at run time.
//!
//! The type is private to the crate, and is used only below entry points that `Backend::is_available` guards.
//! That is what makes its safe functions sound.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::{Lanes, SET_BITS};

/// Eight lanes. `EVEX` is set when they serve as the AVX-512 back end's `Eight`, and may use its instructions.
#[derive(Clone, Copy)]
pub(crate) struct Avx2<const EVEX: bool = false>;

/// `lane_functions!` for bodies that call intrinsics.
macro_rules! intrinsics {
    ($($name:ident($($argument:ident: $Type:ty),*) $(-> $Result:ty)? = $body:expr;)*) => {
        crate::lane_functions! {$(
            // SAFETY: the CPU has the instructions (see the module's comment). Each pointer comes from a slice
            // that was just cut to the length accessed, or is masked to the slice's length.
            $name($($argument: $Type),*) $(-> $Result)? = unsafe { $body };
        )*}
    };
}
pub(super) use intrinsics;

/// Transposes the 4 x 4 values in each 128 bits of four rows, given the instructions that interleave them.
macro_rules! transpose_quads {
    ($rows:ident, $low_32:ident, $high_32:ident, $low_64:ident, $high_64:ident) => {{
        let a = $low_32($rows[0], $rows[1]);
        let b = $low_32($rows[2], $rows[3]);
        let c = $high_32($rows[0], $rows[1]);
        let d = $high_32($rows[2], $rows[3]);
        [$low_64(a, b), $high_64(a, b), $low_64(c, d), $high_64(c, d)]
    }};
}
pub(super) use transpose_quads;

/// The last index that four values follow. Panics if there is none.
#[inline(always)]
pub(super) fn last_quad(from: &[i32]) -> i32 {
    from[4..].len().min(i32::MAX as usize) as i32
}

impl<const EVEX: bool> Lanes for Avx2<EVEX> {
    const NAME: &'static str = "avx2";
    const WIDTH: usize = 8;
    type Eight = Self;
    type Floats = __m256;
    type Ints = __m256i;
    type Flags = __m256;

    intrinsics! {
        splat_f32(value: f32) -> __m256 = _mm256_set1_ps(value);
        load_f32(from: &[f32]) -> __m256 = _mm256_loadu_ps(from[..8].as_ptr());
        store_f32(a: __m256, to: &mut [f32]) = _mm256_storeu_ps(to[..8].as_mut_ptr(), a);
        add_f32(a: __m256, b: __m256) -> __m256 = _mm256_add_ps(a, b);
        sub_f32(a: __m256, b: __m256) -> __m256 = _mm256_sub_ps(a, b);
        mul_f32(a: __m256, b: __m256) -> __m256 = _mm256_mul_ps(a, b);
        div_f32(a: __m256, b: __m256) -> __m256 = _mm256_div_ps(a, b);
        sqrt_f32(a: __m256) -> __m256 = _mm256_sqrt_ps(a);
        min_f32(a: __m256, b: __m256) -> __m256 = _mm256_min_ps(a, b);
        max_f32(a: __m256, b: __m256) -> __m256 = _mm256_max_ps(a, b);
        floor_f32(a: __m256) -> __m256 = _mm256_floor_ps(a);
        lt_f32(a: __m256, b: __m256) -> __m256 = _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
        le_f32(a: __m256, b: __m256) -> __m256 = _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
        eq_f32(a: __m256, b: __m256) -> __m256 = _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b);
        select_f32(flags: __m256, a: __m256, b: __m256) -> __m256 = _mm256_blendv_ps(b, a, flags);

        to_bits(a: __m256) -> __m256i = _mm256_castps_si256(a);
        from_bits(a: __m256i) -> __m256 = _mm256_castsi256_ps(a);
        to_i32(a: __m256) -> __m256i = _mm256_cvttps_epi32(a);
        to_f32(a: __m256i) -> __m256 = _mm256_cvtepi32_ps(a);

        splat_i32(value: i32) -> __m256i = _mm256_set1_epi32(value);
        load_i32(from: &[i32]) -> __m256i = _mm256_loadu_si256(from[..8].as_ptr().cast());
        store_i32(a: __m256i, to: &mut [i32]) = _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), a);
        add_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi32(a, b);
        sub_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_sub_epi32(a, b);
        mul_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_mullo_epi32(a, b);
        and_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        or_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_or_si256(a, b);
        xor_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_xor_si256(a, b);
        shl_i32(a: __m256i, bits: u32) -> __m256i = _mm256_sll_epi32(a, _mm_cvtsi32_si128(bits as i32));
        shr_i32(a: __m256i, bits: u32) -> __m256i = _mm256_sra_epi32(a, _mm_cvtsi32_si128(bits as i32));
        shr_u32(a: __m256i, bits: u32) -> __m256i = _mm256_srl_epi32(a, _mm_cvtsi32_si128(bits as i32));
        min_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_min_epi32(a, b);
        max_i32(a: __m256i, b: __m256i) -> __m256i = _mm256_max_epi32(a, b);
        dot_i16(a: __m256i, b: __m256i) -> __m256i = _mm256_madd_epi16(a, b);
        lt_i32(a: __m256i, b: __m256i) -> __m256 = _mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a));
        eq_i32(a: __m256i, b: __m256i) -> __m256 = _mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b));
        select_i32(flags: __m256, a: __m256i, b: __m256i) -> __m256i =
            Self::to_bits(_mm256_blendv_ps(Self::from_bits(b), Self::from_bits(a), flags));
        load_i8(from: &[i8]) -> __m256i = _mm256_cvtepi8_epi32(_mm_loadl_epi64(from[..8].as_ptr().cast()));
        load_partial(from: &[i32]) -> __m256i = _mm256_maskload_epi32(from.as_ptr(), first_lanes(from.len()));
        prefetch(address: *const u8) = _mm_prefetch::<_MM_HINT_T0>(address.cast());
        permute(a: __m256i, indices: __m256i) -> __m256i = _mm256_permutevar8x32_epi32(a, indices);

        and_flags(a: __m256, b: __m256) -> __m256 = _mm256_and_ps(a, b);
        or_flags(a: __m256, b: __m256) -> __m256 = _mm256_or_ps(a, b);
        not_flags(a: __m256) -> __m256 = _mm256_xor_ps(a, Self::from_bits(Self::splat_i32(-1)));
        flag_bits(a: __m256) -> u32 = _mm256_movemask_ps(a) as u32;
    }

    intrinsics! {
        dot_i8(sum: __m256i, a: __m256i, b: __m256i) -> __m256i = if EVEX {
            _mm256_dpbusd_epi32(sum, a, b)
        } else {
            _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1)))
        };
        compress_store(a: __m256i, bits: u32, to: &mut [i32]) = if EVEX {
            Self::store_i32(_mm256_maskz_compress_epi32(bits as u8, a), to)
        } else {
            let order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(SET_BITS[bits as usize & 255].as_ptr().cast()));
            Self::store_i32(Self::permute(a, order), to)
        };
    }

    #[inline(always)]
    fn gather(from: &[i32], indices: __m256i) -> __m256i {
        let Some(last) = from.len().checked_sub(1) else { return Self::splat_i32(0) };
        let last = Self::splat_i32(last.min(i32::MAX as usize) as i32);
        // SAFETY: the CPU has AVX2, and every index is clamped to 0..=last.
        unsafe { _mm256_i32gather_epi32::<4>(from.as_ptr(), _mm256_min_epu32(indices, last)) }
    }

    #[inline(always)]
    fn gather_quads(from: &[i32], indices: __m256i) -> [__m256i; 4] {
        let last = Self::splat_i32(last_quad(from));
        // SAFETY: the CPU has AVX2, and every index is clamped so that four values follow it.
        unsafe {
            // Through memory, which is faster than taking each lane out of the register.
            let starts = core::hint::black_box(core::mem::transmute::<__m256i, [u32; 8]>(_mm256_min_epu32(
                indices, last,
            )));
            let mut rows = [last; 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                let low = from.as_ptr().add(starts[lane] as usize);
                let high = from.as_ptr().add(starts[lane + 4] as usize);
                *row = _mm256_loadu2_m128i(high.cast(), low.cast());
            }
            transpose_quads!(
                rows,
                _mm256_unpacklo_epi32,
                _mm256_unpackhi_epi32,
                _mm256_unpacklo_epi64,
                _mm256_unpackhi_epi64
            )
        }
    }
}

/// All ones in the first `count` lanes.
#[inline(always)]
fn first_lanes(count: usize) -> __m256i {
    const RAMP: [i32; 16] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];
    <Avx2>::load_i32(&RAMP[8 - count.min(8)..])
}
