//! Tells whether a body would overlap one that is already placed.

use glam::{Vec3, Vec3Swizzles};

use crate::random::mix;

/// Metres left between bodies.
const GAP: f32 = 0.02;
const NONE: u32 = u32::MAX;

/// An upright body that takes up room.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
}

impl Footprint {
    fn touches(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius + GAP;
        self.feet.xz().distance_squared(other.feet.xz()) < reach * reach
            && self.feet.y < other.feet.y + other.height + GAP
            && other.feet.y < self.feet.y + self.height + GAP
    }
}

/// The bodies placed so far, in a hash grid. A body is listed in every square that it covers.
pub(crate) struct Occupancy {
    square: f32,
    heads: Vec<u32>,
    /// A body, and the next entry in its list.
    entries: Vec<(Footprint, u32)>,
}

impl Occupancy {
    /// Sized for `count` bodies whose radius is mostly `radius`.
    pub fn new(count: usize, radius: f32) -> Self {
        let heads = vec![NONE; (2 * count).next_power_of_two()];
        Self { square: (8.0 * radius).max(1.0), heads, entries: Vec::with_capacity(2 * count) }
    }

    pub fn is_free(&self, body: &Footprint) -> bool {
        let entry = |index: u32| self.entries.get(index as usize);
        let mut near = self
            .lists(body)
            .flat_map(|list| std::iter::successors(entry(self.heads[list]), |(_, next)| entry(*next)));
        near.all(|(other, _)| !body.touches(other))
    }

    pub fn add(&mut self, body: Footprint) {
        for list in self.lists(&body) {
            self.entries.push((body, self.heads[list]));
            self.heads[list] = self.entries.len() as u32 - 1;
        }
    }

    fn lists(&self, body: &Footprint) -> impl Iterator<Item = usize> + use<> {
        let squares = |side: f32| ((body.feet.xz() + side * (body.radius + GAP)) / self.square).to_array();
        let [[x0, z0], [x1, z1]] =
            [-1.0, 1.0].map(|side| squares(side).map(|square| libm::floorf(square) as i32));
        let mask = self.heads.len() as u64 - 1;
        (z0..=z1).flat_map(move |z| (x0..=x1).map(move |x| (mix(mix(0, z as u64), x as u64) & mask) as usize))
    }
}
