//! The lane interface: all that a kernel knows of SIMD, and all that a port has to supply.
//!
//! A back end implements [`Lanes`]. Kernels use it through [`F32`], [`I32`] and [`Mask`], which add operators.
//! Every operation gives the same bits on every back end, apart from the sign and payload of a NaN.
//!
//! ```
//! use throng_kernels::lanes::{F32, Lanes, Wide};
//!
//! #[inline(always)]
//! fn count_within<L: Lanes>(x: &[f32], limit: f32) -> usize {
//!     let mut count = 0;
//!     for block in x.chunks_exact(L::WIDTH) {
//!         count += F32::<L>::load(block).abs().lt(limit).count();
//!     }
//!     count
//! }
//! assert_eq!(count_within::<Wide>(&[-0.5; 16], 1.0), 16);
//! ```
//!
//! Mark every function that touches lanes `#[inline(always)]`, and keep lanes out of closures. Code that is
//! not inlined into the kernel's entry point is compiled without AVX, and runs many times slower.

#[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
pub(crate) mod avx2;
#[cfg(all(target_arch = "x86_64", feature = "std", not(feature = "fixed-backend")))]
pub(crate) mod avx512;
mod float;
mod integer;
mod interface;
mod mask;
mod prefetch;
mod scalar;
mod vec3;
mod wide;

pub use self::wide::Wide;
pub use float::F32;
pub use integer::{I32, Word};
pub use interface::Lanes;
pub use mask::Mask;
pub use prefetch::prefetch;
pub use scalar::Scalar;
pub use vec3::Vec3s;

/// The right side of a lane operation: a vector `V`, or a scalar that stands for the same value in every lane.
pub trait Operand<V> {
    /// The value as a vector.
    fn lanes(self) -> V;
}

/// No back end is wider. A slice padded to a multiple of this suits them all.
pub const MAX_WIDTH: usize = 16;

/// Exactly eight floats, whatever the width of `L`.
pub type F32x8<L> = F32<<L as Lanes>::Eight>;
/// Exactly eight integers, whatever the width of `L`.
pub type I32x8<L> = I32<<L as Lanes>::Eight>;
/// Exactly eight flags, whatever the width of `L`.
pub type Mask8<L> = Mask<<L as Lanes>::Eight>;

/// [`F32::min`] for scalar references: `b` on a tie or a NaN, unlike `f32::min`.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// [`F32::max`] for scalar references: `b` on a tie or a NaN, unlike `f32::max`.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// [`F32::to_i32`] for scalar references: towards zero, and `i32::MIN` for NaN or what does not fit.
#[inline(always)]
pub fn to_i32(a: f32) -> i32 {
    if a.abs() < 2_147_483_648.0 { a as i32 } else { i32::MIN }
}

/// For each 8-bit mask, the positions of its set bits in rising order, then zeros.
pub(crate) static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut rest = mask as u32;
        let mut count = 0;
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros() as u8;
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    table
};

/// Writes one-line [`Lanes`] functions, each inlined, so that a back end reads as a table.
#[macro_export]
macro_rules! lane_functions {
    ($($name:ident($($argument:ident: $Type:ty),*) $(-> $Result:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $Type),*) $(-> $Result)? {
            $body
        }
    )*};
}
