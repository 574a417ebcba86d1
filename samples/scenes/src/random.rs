//! Seeded numbers for scenes. They are made here, and not by a library, because every scene's state hash
//! depends on them: they must not change with a dependency's version or with the width of `usize`.

use glam::Vec2;

/// SplitMix64 (Steele, Lea and Flood, 2014): the `index`th number of the sequence that `seed` starts.
pub(crate) fn mix(seed: u64, index: u64) -> u64 {
    let mut bits = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A stream of numbers that is the same on every platform.
#[derive(Clone, Debug)]
pub struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    /// Streams with the same seed and different `purpose` are unrelated.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self { seed: purpose.bytes().fold(seed, |seed, byte| mix(seed, byte.into())), drawn: 0 }
    }

    fn bits(&mut self) -> u32 {
        self.drawn += 1;
        (mix(self.seed, self.drawn) >> 32) as u32
    }

    /// A whole number in `0..bound`, or 0 if that is empty.
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.bits()) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 8) as f32 / (1 << 24) as f32)
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// A point in a rectangle.
    pub fn point_in(&mut self, min: Vec2, max: Vec2) -> Vec2 {
        Vec2::new(self.between(min.x, max.x), self.between(min.y, max.y))
    }

    /// A unit vector in any direction.
    pub fn direction(&mut self) -> Vec2 {
        let (sin, cos) = libm::sincosf(self.between(0.0, core::f32::consts::TAU));
        Vec2::new(cos, sin)
    }
}
