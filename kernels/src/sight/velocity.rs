//! The velocity that a perceiver remembers.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{max, min};

/// Adding 1.5 x 2^23 leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// A velocity in four bytes: three signed 9-bit parts from the bottom, and a shared power of two. Each part is
/// within 0.4% of the largest one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedVelocity(pub u32);

impl PackedVelocity {
    /// The f32 exponent field that the stored exponent 0 stands for: speeds of 2^-12 m/s.
    const LOWEST_EXPONENT: i32 = 115;
    /// Less a stored exponent, the exponent field of the steps in 1 m/s.
    const PER_STEP: i32 = 254 + 7 - Self::LOWEST_EXPONENT;

    /// From metres a second.
    #[inline]
    pub fn new(velocity: [f32; 3]) -> Self {
        let [x, y, z] = velocity.map(|part| part.abs().to_bits() as i32);
        let exponent = ((x.max(y).max(z) >> 23) - Self::LOWEST_EXPONENT).clamp(0, 31);
        let per_step = f32::from_bits(((Self::PER_STEP - exponent) << 23) as u32);
        let [x, y, z] =
            velocity.map(|part| (min(max(part * per_step, -255.0), 255.0) + ROUNDER).to_bits() & 511);
        Self(x | y << 9 | z << 18 | (exponent as u32) << 27)
    }

    /// Metres a second.
    pub fn get(self) -> [f32; 3] {
        let step = f32::from_bits(((self.0 >> 27) + Self::LOWEST_EXPONENT as u32 - 7) << 23);
        [0, 9, 18].map(|shift| ((self.0 << (23 - shift)) as i32 >> 23) as f32 * step)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::PackedVelocity;

    #[test]
    fn velocities_keep_their_stated_precision() {
        let round_trip = |velocity: Vec3| Vec3::from(PackedVelocity::new(velocity.into()).get());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let size = libm::exp2f(rng.f32() * 20.0 - 8.0);
            let velocity = Vec3::from_array([(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * size));
            let error = (round_trip(velocity) - velocity).abs().max_element();
            assert!(error <= velocity.abs().max_element() * 0.004 + 1e-6, "{velocity} is off by {error}");
        }
        assert_eq!(round_trip(Vec3::new(1.5, 0.0, -0.25)), Vec3::new(1.5, 0.0, -0.25));
        assert_eq!(PackedVelocity::default().get(), [0.0; 3]);
    }
}
