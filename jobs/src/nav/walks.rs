//! The cost of walking from one place to many.

use glam::{Vec3, Vec3Swizzles};
use throng_runtime::OutOfMemory;

use super::RouteFinder;
use super::ground::{Flow, Ground};
use super::polygon::distance;

/// The most cells that it reaches.
const MOST_CELLS: usize = 16_384;

/// A flood that goes only as far as the places that are asked about.
pub(crate) struct Walks<'a> {
    ground: Ground<'a>,
    size: u8,
    /// Of the level.
    offset: Vec3,
    limit: f32,
    /// In the level's own space, until the first question.
    from: Option<Vec3>,
    finder: RouteFinder,
}

fn room(ground: &Ground<'_>) -> [usize; 2] {
    [MOST_CELLS, 2 * MOST_CELLS].map(|most| most.min(ground.cell_count()))
}

impl<'a> Walks<'a> {
    pub fn new(
        ground: Ground<'a>,
        size: u8,
        offset: Vec3,
        from: Vec3,
        limit: f32,
    ) -> Result<Self, OutOfMemory> {
        let [nodes, table] = room(&ground);
        Ok(Self {
            ground,
            size,
            offset,
            limit,
            from: Some(from - offset),
            finder: RouteFinder::with_room(nodes, table)?,
        })
    }

    /// `None` if no way leads there within the limit.
    pub fn cost_to(&mut self, point: Vec3) -> Option<f32> {
        let ground = &self.ground;
        let point = point - self.offset;
        let [nodes, table] = room(ground);
        let mut search = self.finder.search(nodes, table);
        if let Some(from) = self.from.take() {
            search.start_flood();
            search.seed(ground.nearest(self.size, from, f32::INFINITY)?, 0.0);
        }
        let spot = ground.place_of_goal(self.size, point)?;
        if !ground.is_on_fringe(self.size, spot.at, point, point.y) {
            return None;
        }
        while !search.has_settled(spot.cell) {
            search.frontier().filter(|&cost| cost <= self.limit)?;
            search.settle(ground, Flow::Outward);
        }
        Some(search.cost_at(ground, spot)? + distance(spot.at.xz(), point.xz()))
            .filter(|&cost| cost <= self.limit)
    }
}
