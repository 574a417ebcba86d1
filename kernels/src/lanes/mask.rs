//! One flag a lane.

use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use super::{I32, Lanes, Operand};

/// One flag a lane: the result of a comparison. Has `&`, `|` and `!`.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(pub(super) L::Flags);

impl<L: Lanes> Mask<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        I32::splat(value.into()).eq(1)
    }

    /// The first `count` lanes, or all if there are fewer: the valid part of a slice's last vector.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        I32::iota().lt(count.min(L::WIDTH) as i32)
    }

    /// Lane `i` from bit `i`.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        const BITS: [i32; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];
        (I32::load(&BITS) & bits as i32).ne(0)
    }

    /// Lane `i` in bit `i`.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        L::flag_bits(self.0)
    }

    /// How many lanes are set.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.bits().count_ones() as usize
    }

    /// Whether any lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    /// Whether every lane is set.
    #[inline(always)]
    pub fn all(self) -> bool {
        self.bits() == (1 << L::WIDTH) - 1
    }

    /// `yes` where set and `no` elsewhere, for floats, integers or vectors of three.
    #[inline(always)]
    pub fn select<T: Select<L>>(self, yes: T, no: T) -> T {
        T::select(self, yes, no)
    }
}

/// What [`Mask::select`] can choose between.
pub trait Select<L: Lanes> {
    fn select(mask: Mask<L>, yes: Self, no: Self) -> Self;
}

impl<L: Lanes> Not for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(L::not_flags(self.0))
    }
}

/// Implements an operator and its assigning form by a [`Lanes`] function. The right side may be a scalar.
macro_rules! operator {
    ($Type:ident, $Op:ident::$op:ident, $Assign:ident::$assign:ident, $lanes:ident) => {
        impl<L: Lanes, R: Operand<$Type<L>>> $Op<R> for $Type<L> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: R) -> Self {
                Self(L::$lanes(self.0, other.lanes().0))
            }
        }
        impl<L: Lanes, R: Operand<$Type<L>>> $Assign<R> for $Type<L> {
            #[inline(always)]
            fn $assign(&mut self, other: R) {
                self.0 = L::$lanes(self.0, other.lanes().0);
            }
        }
    };
}
pub(super) use operator;

operator!(Mask, BitAnd::bitand, BitAndAssign::bitand_assign, and_flags);
operator!(Mask, BitOr::bitor, BitOrAssign::bitor_assign, or_flags);

impl<L: Lanes> Operand<Self> for Mask<L> {
    #[inline(always)]
    fn lanes(self) -> Self {
        self
    }
}
