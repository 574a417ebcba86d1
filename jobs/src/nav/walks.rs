//! The cost of walking from one place to many.

use glam::{Vec3, Vec3Swizzles};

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

impl<'a> Walks<'a> {
    pub fn new(ground: Ground<'a>, size: u8, offset: Vec3, from: Vec3, limit: f32) -> Self {
        Self { ground, size, offset, limit, from: Some(from - offset), finder: RouteFinder::default() }
    }

    /// `None` if no way leads there within the limit.
    pub fn cost_to(&mut self, point: Vec3) -> Option<f32> {
        let ground = &self.ground;
        let point = point - self.offset;
        let cells = ground.cell_count();
        let mut search = self.finder.search(cells.min(MOST_CELLS), cells.min(2 * MOST_CELLS));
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
