//! Arrays as the page reads them: base64 of their little-endian bytes.

use std::collections::HashMap;
use std::hash::Hash;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};

/// A longer name is cut off.
const NAME_CHARS: usize = 200;

pub fn array<T: Pod>(values: &[T]) -> String {
    const { assert!(cfg!(target_endian = "little")) };
    STANDARD.encode(bytemuck::cast_slice::<T, u8>(values))
}

/// Each coordinate is `origin + steps * step`, with 16 bits across the points' bounds.
pub fn points(points: &[Vec3]) -> Value {
    let bound = |pick| points.iter().copied().reduce(pick).unwrap_or_default();
    let origin = bound(Vec3::min as fn(Vec3, Vec3) -> Vec3);
    let step = ((bound(Vec3::max) - origin) / f32::from(u16::MAX)).max(Vec3::splat(1e-5));
    let steps =
        points.iter().map(|&point| ((point - origin) / step).to_array().map(|steps| steps.round() as u16));
    json!({ "origin": origin.to_array(), "step": step.to_array(), "steps": array(&steps.collect::<Vec<_>>()) })
}

pub fn name(name: &str) -> String {
    name.chars().take(NAME_CHARS).collect()
}

/// Values that are stored once, and referred to by their places.
pub struct Table<K> {
    places: HashMap<K, u16>,
    pub values: Vec<Value>,
}

impl<K: Hash + Eq> Table<K> {
    pub fn new() -> Self {
        Self { places: HashMap::new(), values: Vec::new() }
    }

    /// Once `most` values are stored, every new one gets the last place.
    pub fn place(&mut self, key: K, most: u16, value: impl FnOnce() -> Value) -> u16 {
        if let Some(&place) = self.places.get(&key) {
            return place;
        }
        if self.values.len() < most.into() {
            self.places.insert(key, self.values.len() as u16);
            self.values.push(value());
        }
        self.values.len() as u16 - 1
    }
}
