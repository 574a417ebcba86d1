//! Float lanes.

use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{cast_slice, cast_slice_mut};

use super::mask::{Select, operator};
use super::{I32, Lanes, MAX_WIDTH, Mask, Operand};

/// `L::WIDTH` floats. Has `+ - * /`; the right side of an operator or comparison may be a plain `f32`.
#[derive(Clone, Copy)]
pub struct F32<L: Lanes>(pub(super) L::Floats);

impl<L: Lanes> F32<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(L::splat_f32(value))
    }

    /// The first `L::WIDTH` values. Panics if there are fewer.
    #[inline(always)]
    pub fn load(from: &[f32]) -> Self {
        Self(L::load_f32(from))
    }

    /// Up to `L::WIDTH` values, then zeros.
    #[inline(always)]
    pub fn load_partial(from: &[f32]) -> Self {
        Self::from_bits(I32(L::load_partial(cast_slice(from))))
    }

    /// `from[index]` in each lane. An index out of range reads the last value.
    #[inline(always)]
    pub fn gather(from: &[f32], indices: I32<L>) -> Self {
        Self::from_bits(I32(L::gather(cast_slice(from), indices.0)))
    }

    /// Overwrites the first `L::WIDTH` values. Panics if there are fewer.
    #[inline(always)]
    pub fn store(self, to: &mut [f32]) {
        L::store_f32(self.0, to);
    }

    /// Stores as many lanes as `to` has room for.
    #[inline(always)]
    pub fn store_partial(self, to: &mut [f32]) {
        L::store_partial(self.to_bits().0, cast_slice_mut(to));
    }

    /// See [`I32::compress_store`].
    #[inline(always)]
    pub fn compress_store(self, mask: Mask<L>, to: &mut [f32]) -> usize {
        self.to_bits().compress_store::<i32>(mask, cast_slice_mut(to))
    }

    /// The lanes, then zeros.
    #[inline(always)]
    pub fn to_array(self) -> [f32; MAX_WIDTH] {
        let mut values = [0.0; MAX_WIDTH];
        self.store(&mut values);
        values
    }

    /// See [`I32::permute`].
    #[inline(always)]
    pub fn permute(self, indices: I32<L>) -> Self {
        Self::from_bits(self.to_bits().permute(indices))
    }

    /// The square root, correctly rounded: `libm::sqrtf`.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(L::sqrt_f32(self.0))
    }

    /// Rounds down: `libm::floorf`.
    #[inline(always)]
    pub fn floor(self) -> Self {
        Self(L::floor_f32(self.0))
    }

    /// Clears the sign bit.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::from_bits(self.to_bits() & i32::MAX)
    }

    /// `if self < other { self } else { other }`: [`min`](super::min).
    #[inline(always)]
    pub fn min(self, other: impl Operand<Self>) -> Self {
        Self(L::min_f32(self.0, other.lanes().0))
    }

    /// `if self > other { self } else { other }`: [`max`](super::max).
    #[inline(always)]
    pub fn max(self, other: impl Operand<Self>) -> Self {
        Self(L::max_f32(self.0, other.lanes().0))
    }

    /// `self < other`; false for NaN.
    #[inline(always)]
    pub fn lt(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::lt_f32(self.0, other.lanes().0))
    }

    /// `self <= other`; false for NaN.
    #[inline(always)]
    pub fn le(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::le_f32(self.0, other.lanes().0))
    }

    /// `self > other`; false for NaN.
    #[inline(always)]
    pub fn gt(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::lt_f32(other.lanes().0, self.0))
    }

    /// `self >= other`; false for NaN.
    #[inline(always)]
    pub fn ge(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::le_f32(other.lanes().0, self.0))
    }

    /// `self == other`; false for NaN.
    #[inline(always)]
    pub fn eq(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::eq_f32(self.0, other.lanes().0))
    }

    /// The same bits as integers.
    #[inline(always)]
    pub fn to_bits(self) -> I32<L> {
        I32(L::to_bits(self.0))
    }

    /// The same bits as floats.
    #[inline(always)]
    pub fn from_bits(bits: I32<L>) -> Self {
        Self(L::from_bits(bits.0))
    }

    /// Rounds towards zero: [`to_i32`](super::to_i32).
    #[inline(always)]
    pub fn to_i32(self) -> I32<L> {
        I32(L::to_i32(self.0))
    }
}

operator!(F32, Add::add, AddAssign::add_assign, add_f32);
operator!(F32, Sub::sub, SubAssign::sub_assign, sub_f32);
operator!(F32, Mul::mul, MulAssign::mul_assign, mul_f32);
operator!(F32, Div::div, DivAssign::div_assign, div_f32);

impl<L: Lanes> Neg for F32<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_bits(self.to_bits() ^ i32::MIN)
    }
}

impl<L: Lanes> Operand<Self> for F32<L> {
    #[inline(always)]
    fn lanes(self) -> Self {
        self
    }
}

impl<L: Lanes> Operand<F32<L>> for f32 {
    #[inline(always)]
    fn lanes(self) -> F32<L> {
        F32::splat(self)
    }
}

impl<L: Lanes> Select<L> for F32<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::select_f32(mask.0, yes.0, no.0))
    }
}
