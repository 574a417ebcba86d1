//! The lane interface in plain Rust: the definition that the other back ends are checked against.

use core::array::from_fn;

use super::Lanes;
use crate::lane_functions;

/// `N` lanes in plain arrays, with no SIMD of its own. A good file to copy for a new back end.
#[derive(Clone, Copy, Debug)]
pub struct Scalar<const N: usize>;

impl<const N: usize> Lanes for Scalar<N> {
    const NAME: &'static str = "scalar lanes";
    const WIDTH: usize = N;
    type Eight = Scalar<8>;
    type Floats = [f32; N];
    type Ints = [i32; N];
    type Flags = [bool; N];

    lane_functions! {
        splat_f32(value: f32) -> [f32; N] = [value; N];
        load_f32(from: &[f32]) -> [f32; N] = from_fn(|i| from[i]);
        store_f32(a: [f32; N], to: &mut [f32]) = to[..N].copy_from_slice(&a);
        add_f32(a: [f32; N], b: [f32; N]) -> [f32; N] = from_fn(|i| a[i] + b[i]);
        sub_f32(a: [f32; N], b: [f32; N]) -> [f32; N] = from_fn(|i| a[i] - b[i]);
        mul_f32(a: [f32; N], b: [f32; N]) -> [f32; N] = from_fn(|i| a[i] * b[i]);
        div_f32(a: [f32; N], b: [f32; N]) -> [f32; N] = from_fn(|i| a[i] / b[i]);
        sqrt_f32(a: [f32; N]) -> [f32; N] = a.map(libm::sqrtf);
        floor_f32(a: [f32; N]) -> [f32; N] = a.map(libm::floorf);
        lt_f32(a: [f32; N], b: [f32; N]) -> [bool; N] = from_fn(|i| a[i] < b[i]);
        le_f32(a: [f32; N], b: [f32; N]) -> [bool; N] = from_fn(|i| a[i] <= b[i]);
        eq_f32(a: [f32; N], b: [f32; N]) -> [bool; N] = from_fn(|i| a[i] == b[i]);
        select_f32(flags: [bool; N], a: [f32; N], b: [f32; N]) -> [f32; N] =
            from_fn(|i| if flags[i] { a[i] } else { b[i] });

        to_bits(a: [f32; N]) -> [i32; N] = a.map(|a| a.to_bits() as i32);
        from_bits(a: [i32; N]) -> [f32; N] = a.map(|a| f32::from_bits(a as u32));
        to_i32(a: [f32; N]) -> [i32; N] = a.map(super::to_i32);
        to_f32(a: [i32; N]) -> [f32; N] = a.map(|a| a as f32);

        splat_i32(value: i32) -> [i32; N] = [value; N];
        load_i32(from: &[i32]) -> [i32; N] = from_fn(|i| from[i]);
        store_i32(a: [i32; N], to: &mut [i32]) = to[..N].copy_from_slice(&a);
        add_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i].wrapping_add(b[i]));
        sub_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i].wrapping_sub(b[i]));
        mul_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i].wrapping_mul(b[i]));
        and_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i] & b[i]);
        or_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i] | b[i]);
        xor_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i] ^ b[i]);
        shl_i32(a: [i32; N], bits: u32) -> [i32; N] = a.map(|a| a << bits);
        shr_i32(a: [i32; N], bits: u32) -> [i32; N] = a.map(|a| a >> bits);
        shr_u32(a: [i32; N], bits: u32) -> [i32; N] = a.map(|a| (a as u32 >> bits) as i32);
        lt_i32(a: [i32; N], b: [i32; N]) -> [bool; N] = from_fn(|i| a[i] < b[i]);
        eq_i32(a: [i32; N], b: [i32; N]) -> [bool; N] = from_fn(|i| a[i] == b[i]);
        select_i32(flags: [bool; N], a: [i32; N], b: [i32; N]) -> [i32; N] =
            from_fn(|i| if flags[i] { a[i] } else { b[i] });
        min_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i].min(b[i]));
        max_i32(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| a[i].max(b[i]));
        dot_i16(a: [i32; N], b: [i32; N]) -> [i32; N] = from_fn(|i| dot_i16(a[i], b[i]));
        dot_i8(sum: [i32; N], a: [i32; N], b: [i32; N]) -> [i32; N] =
            from_fn(|i| sum[i].wrapping_add(dot_i8(a[i], b[i])));

        and_flags(a: [bool; N], b: [bool; N]) -> [bool; N] = from_fn(|i| a[i] & b[i]);
        or_flags(a: [bool; N], b: [bool; N]) -> [bool; N] = from_fn(|i| a[i] | b[i]);
        not_flags(a: [bool; N]) -> [bool; N] = a.map(|a| !a);
        flag_bits(a: [bool; N]) -> u32 = (0..N).map(|i| u32::from(a[i]) << i).sum();
    }
}

fn dot_i16(a: i32, b: i32) -> i32 {
    (i32::from(a as i16) * i32::from(b as i16)).wrapping_add((a >> 16) * (b >> 16))
}

fn dot_i8(a: i32, b: i32) -> i32 {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| i32::from(a) * i32::from(b as i8)).sum()
}
