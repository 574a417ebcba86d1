//! Small encodings that keep a perceiver's records compact.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A velocity in four bytes: three signed 9-bit parts and a shared power of two. Each part is
/// within 0.4% of the largest one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct PackedVelocity(u32);

impl PackedVelocity {
    /// The f32 exponent field that the stored exponent 0 stands for: speeds of 2^-12 m/s.
    const LOWEST_EXPONENT: u32 = 115;

    #[inline]
    pub fn new(velocity: [f32; 3]) -> Self {
        let [x, y, z] = velocity.map(|part| part.abs().to_bits());
        let exponent = (x.max(y).max(z) >> 23).saturating_sub(Self::LOWEST_EXPONENT).min(31);
        let per_step = f32::from_bits((254 + 7 - Self::LOWEST_EXPONENT - exponent) << 23);
        // Adding 1.5 x 2^23 leaves the rounded integer in the low bits.
        let [x, y, z] =
            velocity.map(|part| ((part * per_step).clamp(-255.0, 255.0) + 12_582_912.0).to_bits() & 511);
        Self(x | y << 9 | z << 18 | exponent << 27)
    }

    pub fn get(self) -> Vec3 {
        let step = f32::from_bits(((self.0 >> 27) + Self::LOWEST_EXPONENT - 7) << 23);
        let part = |shift: u32| ((self.0 << (23 - shift)) as i32 >> 23) as f32 * step;
        Vec3::new(part(0), part(9), part(18))
    }
}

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

/// A level from 0 to 1 in two bytes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Awareness(u16);

impl Awareness {
    #[inline]
    pub fn new(level: f32) -> Self {
        Self((level * 65535.0 + 0.5) as u16)
    }

    #[inline]
    pub fn get(self) -> f32 {
        f32::from(self.0) * (1.0 / 65535.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn velocities_keep_their_stated_precision() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let size = libm::exp2f(rng.f32() * 20.0 - 8.0);
            let velocity = Vec3::from_array([(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * size));
            let error = (PackedVelocity::new(velocity.to_array()).get() - velocity).abs().max_element();
            assert!(error <= velocity.abs().max_element() * 0.004 + 1e-6, "{velocity} is off by {error}");
        }
        assert_eq!(PackedVelocity::new([1.5, 0.0, -0.25]).get(), Vec3::new(1.5, 0.0, -0.25));
        assert_eq!(PackedVelocity::default().get(), Vec3::ZERO);
    }

    #[test]
    fn moments_compare_across_the_wrap() {
        let before = Moment::at(1_048_575.0);
        let after = Moment::at(1_048_580.0);
        assert!(after.0 < before.0);
        assert!(after.has_reached(before.after(5.0)) && !after.has_reached(before.after(5.01)));
        assert_eq!(after.seconds_since(before), 5.0);
    }
}
