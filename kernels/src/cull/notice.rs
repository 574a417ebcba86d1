//! What a perceiver takes from a target in view: awareness, and a velocity to remember.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes, max, min, to_i32};
use crate::table::{Case, awkward_f32};

/// Metres. Keeps a target at the observer's feet dead ahead.
const TINY: f32 = 1e-6;
/// Adding 1.5 x 2^23 leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// What `notice` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NoticeParams {
    /// The least share of the gain that distance leaves, and likewise the angle.
    pub least_share: f32,
    /// The greatest gain. Below 2^31.
    pub most_gain: f32,
}

/// A perceiver at one look: 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Observer {
    /// Where it stands.
    pub feet: [f32; 3],
    /// The awareness that it gains of a close target dead ahead. Finite, and not negative.
    pub gain: f32,
    /// The x and z of a horizontal unit vector.
    pub heading: [f32; 2],
    /// The share of the gain that is lost with each metre.
    pub fading: f32,
    /// The caller's own; the kernel does not read it.
    pub spare: u32,
}

/// A target as one observer sees it: 16 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Glimpse {
    /// Where the target stands.
    pub feet: [f32; 3],
    /// The target's index among the velocities, above the observer's index in the low byte. Below 2^31.
    pub key: u32,
}

/// A velocity in four bytes: three signed 9-bit parts from the bottom, and a shared power of two. Each part is
/// within 0.4% of the largest one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct PackedVelocity(u32);

impl PackedVelocity {
    /// The f32 exponent field that the stored exponent 0 stands for: speeds of 2^-12 m/s.
    const LOWEST_EXPONENT: i32 = 115;
    /// Less a stored exponent, the exponent field of the steps in 1 m/s.
    const PER_STEP: i32 = 254 + 7 - Self::LOWEST_EXPONENT;

    /// From metres a second.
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

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &NoticeParams,
    glimpses: &[Glimpse],
    observers: &[Observer],
    velocities: &[[f32; 3]],
    gains: &mut [u32],
    packed: &mut [PackedVelocity],
) {
    let observers = cast_slice::<_, u32>(observers);
    let velocities = cast_slice::<_, u32>(velocities);
    let packed = bytemuck::cast_slice_mut::<_, u32>(packed);
    for at in (0..glimpses.len()).step_by(L::WIDTH) {
        let [x, y, z, key] =
            I32::<L>::gather_quads(cast_slice::<_, u32>(glimpses), (I32::iota() + at as i32) << 2);
        let [own_x, own_y, own_z, gain] = I32::<L>::gather_quads(observers, (key & 255) << 3);
        let [heading_x, heading_z, fading, _] = I32::<L>::gather_quads(observers, ((key & 255) << 3) + 4);
        let dx = F32::from_bits(x) - F32::from_bits(own_x);
        let dy = F32::from_bits(y) - F32::from_bits(own_y);
        let dz = F32::from_bits(z) - F32::from_bits(own_z);
        let distance = (dx * dx + dy * dy + dz * dz).sqrt() + TINY;
        let cosine = (dx * F32::from_bits(heading_x) + dz * F32::from_bits(heading_z) + TINY) / distance;
        let nearness = (F32::splat(1.0) - distance * F32::from_bits(fading)).max(params.least_share);
        let gain = F32::from_bits(gain) * nearness * (cosine * 0.5 + 0.5).max(params.least_share);
        (gain + 0.5).min(params.most_gain).to_i32().store_partial(&mut gains[at..]);

        let parts = I32::<L>::gather_quads(velocities, (key >> 8) * 3);
        let largest = (parts[0] & i32::MAX).max(parts[1] & i32::MAX).max(parts[2] & i32::MAX);
        let exponent = ((largest >> 23) - PackedVelocity::LOWEST_EXPONENT).max(0).min(31);
        let per_step = F32::from_bits((I32::splat(PackedVelocity::PER_STEP) - exponent) << 23);
        let mut bits = exponent << 27;
        for axis in 0..3 {
            let steps = (F32::from_bits(parts[axis as usize]) * per_step).max(-255.0).min(255.0);
            bits |= ((steps + ROUNDER).to_bits() & 511) << (9 * axis);
        }
        bits.store_partial(&mut packed[at..]);
    }
}

pub(super) fn reference(
    params: &NoticeParams,
    glimpses: &[Glimpse],
    observers: &[Observer],
    velocities: &[[f32; 3]],
    gains: &mut [u32],
    packed: &mut [PackedVelocity],
) {
    for ((glimpse, gain), packed) in glimpses.iter().zip(gains).zip(packed) {
        let observer = &observers[glimpse.key as usize & 255];
        let [dx, dy, dz] = [0, 1, 2].map(|axis| glimpse.feet[axis] - observer.feet[axis]);
        let distance = libm::sqrtf(dx * dx + dy * dy + dz * dz) + TINY;
        let cosine = (dx * observer.heading[0] + dz * observer.heading[1] + TINY) / distance;
        let nearness = max(1.0 - distance * observer.fading, params.least_share);
        let centrality = max(cosine * 0.5 + 0.5, params.least_share);
        *gain = to_i32(min(observer.gain * nearness * centrality + 0.5, params.most_gain)) as u32;
        *packed = PackedVelocity::new(velocities[glimpse.key as usize >> 8]);
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let observer = |_| Observer {
        feet: [(); 3].map(|()| awkward_f32(rng, 3.0)),
        gain: awkward_f32(rng, 2e5).abs(),
        heading: libm::sincosf(awkward_f32(rng, 3.2)).into(),
        fading: awkward_f32(rng, 0.3).abs(),
        spare: rng.u32(..),
    };
    let observers: Vec<Observer> = (0..5).map(observer).collect();
    let velocity = |_| {
        let size = [1e-5, 2.0, 2.0, 1e7][rng.u32(..4) as usize];
        [(); 3].map(|()| awkward_f32(rng, size))
    };
    let velocities: Vec<[f32; 3]> = (0..len + 2).map(velocity).collect();
    let glimpse = |_| Glimpse {
        feet: [(); 3].map(|()| awkward_f32(rng, 3.0)),
        key: rng.u32(..=len as u32) << 8 | rng.u32(..5),
    };
    Case::new(&NoticeParams { least_share: 0.25, most_gain: 1e5 })
        .input(&(0..len).map(glimpse).collect::<Vec<_>>())
        .input(&observers)
        .input(&velocities)
        .blank_output::<u32>(len)
        .blank_output::<PackedVelocity>(len)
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
