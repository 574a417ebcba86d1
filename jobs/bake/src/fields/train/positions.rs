//! The paper's two encodings of a source's position.
//!
//! Sources never move, so a field stores each one's encoded inputs and drops the hash table after training.

use std::collections::HashMap;

use glam::Vec3;

use super::adam::Parameters;

const FREQUENCIES: u32 = 6;
const HASH_LEVELS: usize = 16;
const HASH_TABLE: u32 = 1 << 16;

pub struct Positions {
    /// `[source][feature]`.
    pub codes: Vec<f32>,
    /// For the hash encoding, `[source][level]`: eight entries of `table`, and their weights.
    taps: Vec<[(usize, f32); 8]>,
    /// Two floats for each table entry that some source touches.
    pub table: Parameters,
}

impl Positions {
    /// Positional encoding (Mildenhall et al., 2020) of places from 0 to 1.
    pub fn frequencies(places: &[Vec3]) -> Self {
        let angles = places.iter().flat_map(|place| place.to_array()).flat_map(|coordinate| {
            (0..FREQUENCIES).map(move |octave| coordinate * std::f32::consts::PI * (1 << octave) as f32)
        });
        let codes = angles.flat_map(|angle| [libm::sinf(angle), libm::cosf(angle)]).collect();
        Self { codes, taps: Vec::new(), table: Parameters::new(Vec::new()) }
    }

    /// Multi-resolution hash encoding (Müller et al., 2022), with 2 to 256 cells a side.
    pub fn hashed(places: &[Vec3], rng: &mut fastrand::Rng) -> Self {
        let mut entries = HashMap::new();
        let mut taps = Vec::new();
        for place in places {
            for level in 0..HASH_LEVELS {
                let scaled = *place * libm::exp2f(1.0 + 7.0 * level as f32 / (HASH_LEVELS - 1) as f32);
                taps.push(std::array::from_fn(|corner| {
                    let node = scaled.floor() + Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32));
                    let [x, y, z] = node.to_array().map(|coordinate| coordinate as u32);
                    let hash = x ^ y.wrapping_mul(2_654_435_761) ^ z.wrapping_mul(805_459_861);
                    let next = entries.len();
                    let weights = 1.0 - (scaled - node).abs();
                    (
                        *entries.entry((level, hash % HASH_TABLE)).or_insert(next),
                        weights.x * weights.y * weights.z,
                    )
                }));
            }
        }
        let table = Parameters::random(2 * entries.len(), 0.1, rng);
        let mut positions = Self { codes: vec![0.0; 2 * taps.len()], taps, table };
        positions.interpolate();
        positions
    }

    pub fn is_learned(&self) -> bool {
        !self.taps.is_empty()
    }

    /// Recomputes the hash encoding's codes from its table.
    pub fn interpolate(&mut self) {
        for (code, taps) in self.codes.chunks_exact_mut(2).zip(&self.taps) {
            for (feature, code) in code.iter_mut().enumerate() {
                *code =
                    taps.iter().map(|&(entry, weight)| self.table.values[2 * entry + feature] * weight).sum();
            }
        }
    }

    /// Passes gradients at the codes back to the table.
    pub fn backward(&mut self, code_gradients: &[f32]) {
        for (gradient, taps) in code_gradients.chunks_exact(2).zip(&self.taps) {
            for &(entry, weight) in taps {
                self.table.gradients[2 * entry] += gradient[0] * weight;
                self.table.gradients[2 * entry + 1] += gradient[1] * weight;
            }
        }
    }
}
