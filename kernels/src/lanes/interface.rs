//! What a back end implements.

use super::MAX_WIDTH;

/// A SIMD back end. [`Scalar`](super::Scalar) defines each operation in plain Rust.
///
/// Float arithmetic is IEEE 754 single precision, rounded to nearest, with denormals and never fused. Integer
/// arithmetic wraps. Loads and stores need no alignment, and panic on a slice that is too short. Operations with
/// a default are worth overriding only where the CPU has an instruction for them.
pub trait Lanes: Copy + 'static {
    /// The name shown in reports.
    const NAME: &'static str;
    /// Lanes in a vector: 4, 8 or 16.
    const WIDTH: usize;
    /// A back end for the same CPU whose `WIDTH` is 8, for BVH nodes and leaves. Often `Self`.
    type Eight: Lanes;
    /// `WIDTH` floats.
    type Floats: Copy;
    /// `WIDTH` 32-bit integers.
    type Ints: Copy;
    /// `WIDTH` flags.
    type Flags: Copy;

    /// `value` in every lane.
    fn splat_f32(value: f32) -> Self::Floats;
    /// The first `WIDTH` values.
    fn load_f32(from: &[f32]) -> Self::Floats;
    /// Overwrites the first `WIDTH` values.
    fn store_f32(a: Self::Floats, to: &mut [f32]);
    /// `a + b`.
    fn add_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a - b`.
    fn sub_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a * b`.
    fn mul_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a / b`, correctly rounded.
    fn div_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// The square root, correctly rounded.
    fn sqrt_f32(a: Self::Floats) -> Self::Floats;
    /// Rounds down, and keeps the sign of zero.
    fn floor_f32(a: Self::Floats) -> Self::Floats;
    /// `a < b`; false for NaN.
    fn lt_f32(a: Self::Floats, b: Self::Floats) -> Self::Flags;
    /// `a <= b`; false for NaN.
    fn le_f32(a: Self::Floats, b: Self::Floats) -> Self::Flags;
    /// `a == b`; false for NaN.
    fn eq_f32(a: Self::Floats, b: Self::Floats) -> Self::Flags;
    /// `if flags { a } else { b }`.
    fn select_f32(flags: Self::Flags, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `if a < b { a } else { b }`.
    #[inline(always)]
    fn min_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats {
        Self::select_f32(Self::lt_f32(a, b), a, b)
    }
    /// `if a > b { a } else { b }`.
    #[inline(always)]
    fn max_f32(a: Self::Floats, b: Self::Floats) -> Self::Floats {
        Self::select_f32(Self::lt_f32(b, a), a, b)
    }

    /// The same bits as integers.
    fn to_bits(a: Self::Floats) -> Self::Ints;
    /// The same bits as floats.
    fn from_bits(a: Self::Ints) -> Self::Floats;
    /// Rounds towards zero; `i32::MIN` for NaN or what does not fit.
    fn to_i32(a: Self::Floats) -> Self::Ints;
    /// Rounds to nearest, ties to even.
    fn to_f32(a: Self::Ints) -> Self::Floats;

    /// `value` in every lane.
    fn splat_i32(value: i32) -> Self::Ints;
    /// The first `WIDTH` values.
    fn load_i32(from: &[i32]) -> Self::Ints;
    /// Overwrites the first `WIDTH` values.
    fn store_i32(a: Self::Ints, to: &mut [i32]);
    /// `a + b`.
    fn add_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `a - b`.
    fn sub_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// The low 32 bits of `a * b`.
    fn mul_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `a & b`.
    fn and_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `a | b`.
    fn or_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `a ^ b`.
    fn xor_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `a << bits`, for `bits` below 32.
    fn shl_i32(a: Self::Ints, bits: u32) -> Self::Ints;
    /// `a >> bits` with copies of the sign shifted in, for `bits` below 32.
    fn shr_i32(a: Self::Ints, bits: u32) -> Self::Ints;
    /// `a >> bits` with zeros shifted in, for `bits` below 32.
    fn shr_u32(a: Self::Ints, bits: u32) -> Self::Ints;
    /// Signed `a < b`.
    fn lt_i32(a: Self::Ints, b: Self::Ints) -> Self::Flags;
    /// `a == b`.
    fn eq_i32(a: Self::Ints, b: Self::Ints) -> Self::Flags;
    /// `if flags { a } else { b }`.
    fn select_i32(flags: Self::Flags, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// The signed minimum.
    fn min_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// The signed maximum.
    fn max_i32(a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Reads each lane as two `i16`: `a.low * b.low + a.high * b.high`.
    fn dot_i16(a: Self::Ints, b: Self::Ints) -> Self::Ints;

    /// `a & b`.
    fn and_flags(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    /// `a | b`.
    fn or_flags(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    /// `!a`.
    fn not_flags(a: Self::Flags) -> Self::Flags;
    /// Lane `i` in bit `i`; the bits from `WIDTH` up are zero.
    fn flag_bits(a: Self::Flags) -> u32;

    /// Reads each lane as four bytes, and adds their products to `sum`. The bytes of `a` must lie in 0..=127;
    /// those of `b` are signed.
    #[inline(always)]
    fn dot_i8(sum: Self::Ints, a: Self::Ints, b: Self::Ints) -> Self::Ints {
        // Each signed byte is moved to the top of an `i16`, so the products come out 256 times too large.
        let low = Self::splat_i32(0x00ff_00ff);
        let high = Self::splat_i32(!0x00ff_00ff);
        let even = Self::dot_i16(Self::and_i32(a, low), Self::and_i32(Self::shl_i32(b, 8), high));
        let odd = Self::dot_i16(Self::and_i32(Self::shr_u32(a, 8), low), Self::and_i32(b, high));
        Self::add_i32(sum, Self::shr_i32(Self::add_i32(even, odd), 8))
    }

    /// Hints that the cache line at `address` will soon be read. It need not be valid.
    #[inline(always)]
    fn prefetch(address: *const u8) {
        let _ = address;
    }

    /// The first `WIDTH` bytes, each sign-extended to a lane.
    #[inline(always)]
    fn load_i8(from: &[i8]) -> Self::Ints {
        let mut values = [0; MAX_WIDTH];
        for (value, &byte) in values.iter_mut().zip(&from[..Self::WIDTH]) {
            *value = byte.into();
        }
        Self::load_i32(&values)
    }

    /// Up to `WIDTH` values, then zeros.
    #[inline(always)]
    fn load_partial(from: &[i32]) -> Self::Ints {
        if from.len() >= Self::WIDTH {
            return Self::load_i32(from);
        }
        let mut values = [0; MAX_WIDTH];
        values[..from.len()].copy_from_slice(from);
        Self::load_i32(&values)
    }

    /// Stores as many lanes as `to` has room for.
    #[inline(always)]
    fn store_partial(a: Self::Ints, to: &mut [i32]) {
        if to.len() >= Self::WIDTH {
            return Self::store_i32(a, to);
        }
        let mut values = [0; MAX_WIDTH];
        Self::store_i32(a, &mut values);
        to.copy_from_slice(&values[..to.len()]);
    }

    /// `from[index]`. An index past the end, or a negative one, reads the last value; an empty slice reads 0.
    /// `from` has at most `i32::MAX` values.
    #[inline(always)]
    fn gather(from: &[i32], indices: Self::Ints) -> Self::Ints {
        let Some(last) = from.len().checked_sub(1) else { return Self::splat_i32(0) };
        let mut values = [0; MAX_WIDTH];
        Self::store_i32(indices, &mut values);
        for value in &mut values[..Self::WIDTH] {
            *value = from[(*value as u32 as usize).min(last)];
        }
        Self::load_i32(&values)
    }

    /// `from[index..index + 4]`, a vector for each of the four. An index too near the end, or a negative one, reads
    /// the last four. `from` has from 4 to `i32::MAX` values. Loading each lane's four at once and transposing them
    /// is several times faster than four gathers.
    #[inline(always)]
    fn gather_quads(from: &[i32], indices: Self::Ints) -> [Self::Ints; 4] {
        let mut starts = [0; MAX_WIDTH];
        let mut values = [[0; MAX_WIDTH]; 4];
        Self::store_i32(indices, &mut starts);
        for (lane, &start) in starts[..Self::WIDTH].iter().enumerate() {
            let quad = &from[(start as u32 as usize).min(from.len() - 4)..][..4];
            [values[0][lane], values[1][lane], values[2][lane], values[3][lane]] =
                [quad[0], quad[1], quad[2], quad[3]];
        }
        [
            Self::load_i32(&values[0]),
            Self::load_i32(&values[1]),
            Self::load_i32(&values[2]),
            Self::load_i32(&values[3]),
        ]
    }

    /// Lane `i` becomes `a[indices[i] & (WIDTH - 1)]`.
    #[inline(always)]
    fn permute(a: Self::Ints, indices: Self::Ints) -> Self::Ints {
        let mut values = [0; MAX_WIDTH];
        Self::store_i32(a, &mut values);
        Self::gather(&values, Self::and_i32(indices, Self::splat_i32(Self::WIDTH as i32 - 1)))
    }

    /// Writes the lanes whose bit is set to the front of `to`, in order. The rest of the first `WIDTH` values
    /// of `to` become unspecified. `bits` comes from [`flag_bits`](Self::flag_bits).
    #[inline(always)]
    fn compress_store(a: Self::Ints, bits: u32, to: &mut [i32]) {
        let to = &mut to[..Self::WIDTH];
        let mut values = [0; MAX_WIDTH];
        Self::store_i32(a, &mut values);
        let mut count = 0;
        for (lane, &value) in values[..Self::WIDTH].iter().enumerate() {
            to[count] = value;
            count += (bits >> lane & 1) as usize;
        }
    }
}
