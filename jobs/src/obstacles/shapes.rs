//! A world's shapes, by id.

use alloc::vec::Vec;

use super::shape::Shape;
use crate::base::ShapeId;

/// No id is used twice, so a removed shape's stays unknown.
#[derive(Default)]
pub(crate) struct Shapes(pub Vec<Option<Shape>>);

impl Shapes {
    pub const NONE: &Self = &Self(Vec::new());

    pub fn add(&mut self, shape: Shape) -> ShapeId {
        self.0.push(Some(shape));
        ShapeId(self.0.len() as u32 - 1)
    }

    pub fn remove(&mut self, id: ShapeId) -> Option<Shape> {
        self.0.get_mut(id.0 as usize)?.take()
    }

    #[inline]
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.0.get(id.0 as usize)?.as_ref()
    }

    /// By id, and 0 for a removed shape.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|shape| shape.as_ref().map_or(0, |shape| shape.hash(0)))
    }

    /// Chains every shape onto `seed`. A removed one counts only if it shifts the id of a later one.
    pub fn hash(&self, seed: u64) -> u64 {
        let used = self.0.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.0[..used]
            .iter()
            .fold(seed, |hash, shape| shape.as_ref().map_or(hash.wrapping_add(1), |shape| shape.hash(hash)))
    }
}
