//! Texts that are stored once, and referred to by their places.

use std::collections::HashMap;
use std::hash::Hash;

use serde_json::Value;

const NAME_CHARS: usize = 200;
/// The place of every name past this many is -1.
const MAX_NAMES: usize = 4096;

pub fn shortened(name: &str) -> String {
    name.chars().take(NAME_CHARS).collect()
}

#[derive(Clone)]
pub struct Names<K> {
    places: HashMap<K, i64>,
    pub values: Vec<Value>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self { places: HashMap::new(), values: Vec::new() }
    }
}

impl<K: Hash + Eq> Names<K> {
    pub fn place<V: Into<Value>>(&mut self, key: K, value: impl FnOnce() -> V) -> i64 {
        if let Some(&place) = self.places.get(&key) {
            return place;
        }
        if self.values.len() == MAX_NAMES {
            return -1;
        }
        let place = self.values.len() as i64;
        self.places.insert(key, place);
        self.values.push(value().into());
        place
    }
}
