//! Time in four bytes.

use bytemuck::{Pod, Zeroable};

/// A moment of simulated time, in 1/4096 s. It wraps every 12 days, so only moments less than
/// 6 days apart can be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Moment(u32);

impl Moment {
    const TICKS_PER_SECOND: f32 = 4096.0;

    pub fn at(seconds: f64) -> Self {
        Self((seconds * f64::from(Self::TICKS_PER_SECOND)) as u64 as u32)
    }

    /// One tick short, so that a sum of rounded time steps does not arrive a frame late.
    pub fn after(self, seconds: f32) -> Self {
        Self(self.0.wrapping_add(((seconds * Self::TICKS_PER_SECOND) as u32).saturating_sub(1)))
    }

    /// The moment that is `seconds` earlier.
    pub fn back(self, seconds: f64) -> Self {
        Self(self.0.wrapping_sub(Self::at(seconds).0))
    }

    /// The reverse of [`back`](Self::back).
    pub fn exact_seconds_since(self, earlier: Self) -> f64 {
        f64::from(self.ticks_since(earlier)) / f64::from(Self::TICKS_PER_SECOND)
    }

    #[inline]
    pub fn ticks_since(self, earlier: Self) -> u32 {
        self.0.wrapping_sub(earlier.0)
    }

    #[inline]
    pub fn seconds_since(self, earlier: Self) -> f32 {
        self.ticks_since(earlier) as f32 / Self::TICKS_PER_SECOND
    }

    #[inline]
    pub fn earlier(self, other: Self) -> Self {
        core::hint::select_unpredictable(self.has_reached(other), other, self)
    }

    #[inline]
    pub fn has_reached(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) as i32 >= 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_compare_across_the_wrap() {
        let before = Moment::at(1_048_575.0);
        let after = Moment::at(1_048_580.0);
        assert!(after.0 < before.0);
        assert!(after.has_reached(before.after(5.0)) && !after.has_reached(before.after(5.01)));
        assert_eq!(after.seconds_since(before), 5.0);
    }
}
