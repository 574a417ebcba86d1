//! Integer lanes.

use core::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Mul, MulAssign, Shl, Shr,
    Sub, SubAssign,
};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::mask::{Select, operator};
use super::{F32, Lanes, MAX_WIDTH, Mask, Operand};

/// `i32` or `u32`: [`I32`] loads and stores either.
pub trait Word: Pod {}
impl Word for i32 {}
impl Word for u32 {}

/// `L::WIDTH` 32-bit integers, signed unless a method says otherwise. Has wrapping `+ - *`, `& | ^`, `<<` and
/// signed `>>`; the right side of an operator or comparison may be a plain `i32`.
#[derive(Clone, Copy)]
pub struct I32<L: Lanes>(pub(super) L::Ints);

impl<L: Lanes> I32<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: i32) -> Self {
        Self(L::splat_i32(value))
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn iota() -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    /// The first `L::WIDTH` values. Panics if there are fewer.
    #[inline(always)]
    pub fn load<T: Word>(from: &[T]) -> Self {
        Self(L::load_i32(cast_slice(from)))
    }

    /// Up to `L::WIDTH` values, then zeros.
    #[inline(always)]
    pub fn load_partial<T: Word>(from: &[T]) -> Self {
        Self(L::load_partial(cast_slice(from)))
    }

    /// The first `L::WIDTH` bytes, each sign-extended to a lane. Panics if there are fewer.
    #[inline(always)]
    pub fn load_i8(from: &[i8]) -> Self {
        Self(L::load_i8(from))
    }

    /// `from[index]` in each lane. An index out of range reads the last value.
    #[inline(always)]
    pub fn gather<T: Word>(from: &[T], indices: Self) -> Self {
        Self(L::gather(cast_slice(from), indices.0))
    }

    /// `from[index..index + 4]` in each lane, as four vectors. An index out of range reads the last four values.
    #[inline(always)]
    pub fn gather_quads<T: Word>(from: &[T], indices: Self) -> [Self; 4] {
        let [a, b, c, d] = L::gather_quads(cast_slice(from), indices.0);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    /// Overwrites the first `L::WIDTH` values. Panics if there are fewer.
    #[inline(always)]
    pub fn store<T: Word>(self, to: &mut [T]) {
        L::store_i32(self.0, cast_slice_mut(to));
    }

    /// Stores as many lanes as `to` has room for.
    #[inline(always)]
    pub fn store_partial<T: Word>(self, to: &mut [T]) {
        L::store_partial(self.0, cast_slice_mut(to));
    }

    /// Writes the lanes that `mask` selects to the front of `to`, in order, and returns their number. `to` needs
    /// room for `L::WIDTH` values, and those past the count become unspecified.
    #[inline(always)]
    pub fn compress_store<T: Word>(self, mask: Mask<L>, to: &mut [T]) -> usize {
        self.compress_store_bits(mask.bits(), to)
    }

    /// [`compress_store`](Self::compress_store) for a mask that was kept as its [`bits`](Mask::bits).
    #[inline(always)]
    pub fn compress_store_bits<T: Word>(self, bits: u32, to: &mut [T]) -> usize {
        L::compress_store(self.0, bits, cast_slice_mut(to));
        bits.count_ones() as usize
    }

    /// The lanes, then zeros.
    #[inline(always)]
    pub fn to_array(self) -> [i32; MAX_WIDTH] {
        let mut values = [0; MAX_WIDTH];
        self.store(&mut values);
        values
    }

    /// Lane `i` becomes `self[indices[i] & (L::WIDTH - 1)]`.
    #[inline(always)]
    pub fn permute(self, indices: Self) -> Self {
        Self(L::permute(self.0, indices.0))
    }

    /// Shifts right with zeros shifted in, by less than 32.
    #[inline(always)]
    pub fn shr_unsigned(self, bits: u32) -> Self {
        Self(L::shr_u32(self.0, bits))
    }

    /// The smaller in each lane.
    #[inline(always)]
    pub fn min(self, other: impl Operand<Self>) -> Self {
        Self(L::min_i32(self.0, other.lanes().0))
    }

    /// The larger in each lane.
    #[inline(always)]
    pub fn max(self, other: impl Operand<Self>) -> Self {
        Self(L::max_i32(self.0, other.lanes().0))
    }

    /// `self < other`.
    #[inline(always)]
    pub fn lt(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::lt_i32(self.0, other.lanes().0))
    }

    /// `self < other`, read as `u32`.
    #[inline(always)]
    pub fn lt_unsigned(self, other: impl Operand<Self>) -> Mask<L> {
        (self ^ i32::MIN).lt(other.lanes() ^ i32::MIN)
    }

    /// `self > other`.
    #[inline(always)]
    pub fn gt(self, other: impl Operand<Self>) -> Mask<L> {
        other.lanes().lt(self)
    }

    /// `self <= other`.
    #[inline(always)]
    pub fn le(self, other: impl Operand<Self>) -> Mask<L> {
        !self.gt(other)
    }

    /// `self >= other`.
    #[inline(always)]
    pub fn ge(self, other: impl Operand<Self>) -> Mask<L> {
        !self.lt(other)
    }

    /// `self == other`.
    #[inline(always)]
    pub fn eq(self, other: impl Operand<Self>) -> Mask<L> {
        Mask(L::eq_i32(self.0, other.lanes().0))
    }

    /// `self != other`.
    #[inline(always)]
    pub fn ne(self, other: impl Operand<Self>) -> Mask<L> {
        !self.eq(other)
    }

    /// Rounds to nearest: `as f32`.
    #[inline(always)]
    pub fn to_f32(self) -> F32<L> {
        F32(L::to_f32(self.0))
    }

    /// Reads each lane as two `i16`: `self.low * other.low + self.high * other.high`.
    #[inline(always)]
    pub fn dot_i16(self, other: impl Operand<Self>) -> Self {
        Self(L::dot_i16(self.0, other.lanes().0))
    }

    /// Adds the four products of the bytes in each lane of `small` (0..=127 each) and of `signed`.
    #[inline(always)]
    pub fn add_dot_i8(self, small: Self, signed: Self) -> Self {
        Self(L::dot_i8(self.0, small.0, signed.0))
    }

    /// The smallest lane.
    #[inline(always)]
    pub fn reduce_min(self) -> i32 {
        self.to_array()[..L::WIDTH].iter().fold(i32::MAX, |a, &b| a.min(b))
    }

    /// The largest lane.
    #[inline(always)]
    pub fn reduce_max(self) -> i32 {
        self.to_array()[..L::WIDTH].iter().fold(i32::MIN, |a, &b| a.max(b))
    }

    /// The wrapping sum of the lanes.
    #[inline(always)]
    pub fn reduce_sum(self) -> i32 {
        self.to_array()[..L::WIDTH].iter().fold(0, |a, &b| a.wrapping_add(b))
    }
}

operator!(I32, Add::add, AddAssign::add_assign, add_i32);
operator!(I32, Sub::sub, SubAssign::sub_assign, sub_i32);
operator!(I32, Mul::mul, MulAssign::mul_assign, mul_i32);
operator!(I32, BitAnd::bitand, BitAndAssign::bitand_assign, and_i32);
operator!(I32, BitOr::bitor, BitOrAssign::bitor_assign, or_i32);
operator!(I32, BitXor::bitxor, BitXorAssign::bitxor_assign, xor_i32);

impl<L: Lanes> Shl<u32> for I32<L> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(L::shl_i32(self.0, bits))
    }
}

impl<L: Lanes> Shr<u32> for I32<L> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(L::shr_i32(self.0, bits))
    }
}

impl<L: Lanes> Operand<Self> for I32<L> {
    #[inline(always)]
    fn lanes(self) -> Self {
        self
    }
}

impl<L: Lanes> Operand<I32<L>> for i32 {
    #[inline(always)]
    fn lanes(self) -> I32<L> {
        I32::splat(self)
    }
}

impl<L: Lanes> Select<L> for I32<L> {
    #[inline(always)]
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self(L::select_i32(mask.0, yes.0, no.0))
    }
}
