//! Walking distances over a [`WalkMap`], by Dijkstra's search with a bucket for each distance (Dial, 1969).

use glam::Vec3;

use super::{NONE, WalkMap};

/// The cost of a step along an axis and along a diagonal: 7 / 5 is nearly the square root of 2.
const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;
const BUCKETS: usize = DIAGONAL as usize + 1;

/// The way from everywhere on a [`WalkMap`] to the nearest of some goals. One search serves any number of
/// walkers. See [`WalkMap`] for an example.
#[derive(Clone, Debug, Default)]
pub struct FlowField {
    /// Per cell, the cost to a goal and the next cell on the way.
    steps: Vec<(u32, u32)>,
    /// The cells that the search reached, in the order in which it first saw them.
    reached: Vec<u32>,
    buckets: [Vec<u32>; BUCKETS],
}

impl FlowField {
    /// A field with no goals yet.
    pub fn new(map: &WalkMap) -> Self {
        Self { steps: vec![(NONE, NONE); map.cells.len()], ..Self::default() }
    }

    /// Replaces the goals. One with no walkable ground near it is ignored. The time grows with the area reached.
    pub fn aim(&mut self, map: &WalkMap, goals: &[Vec3]) {
        self.search(map, goals.iter().filter_map(|&goal| map.locate(goal)), usize::MAX);
    }

    /// Metres of walking from `from` to the nearest goal, or `None` if there is no way.
    pub fn distance(&self, map: &WalkMap, from: Vec3) -> Option<f32> {
        let (cost, _) = self.steps[self.reached_cell(map, from)? as usize];
        Some(cost as f32 / STRAIGHT as f32 * map.cell_size())
    }

    /// Replaces `route` with the waypoints from `from` to the nearest goal. Gives whether there is a way.
    pub fn route(&self, map: &WalkMap, from: Vec3, route: &mut Vec<Vec3>) -> bool {
        route.clear();
        if let Some(cell) = self.reached_cell(map, from) {
            map.straighten(&self.chain(cell), route);
        }
        !route.is_empty()
    }

    fn reached_cell(&self, map: &WalkMap, from: Vec3) -> Option<u32> {
        map.locate(from)
            .filter(|&cell| self.steps.len() == map.cells.len() && self.steps[cell as usize].0 != NONE)
    }

    /// The cells from `cell` to a goal.
    pub(super) fn chain(&self, cell: u32) -> Vec<u32> {
        std::iter::successors(Some(cell), |&cell| {
            Some(self.steps[cell as usize].1).filter(|&next| next != NONE)
        })
        .collect()
    }

    /// Searches outwards until about `most_cells` are reached, and gives those cells.
    pub(super) fn search(
        &mut self,
        map: &WalkMap,
        goals: impl Iterator<Item = u32>,
        most_cells: usize,
    ) -> &[u32] {
        self.reached.drain(..).for_each(|cell| self.steps[cell as usize] = (NONE, NONE));
        self.steps.resize(map.cells.len(), (NONE, NONE));
        self.buckets.iter_mut().for_each(Vec::clear);
        goals.for_each(|goal| self.offer(goal, 0, NONE));
        let mut cost = 0;
        while self.reached.len() < most_cells && self.buckets.iter().any(|bucket| !bucket.is_empty()) {
            while let Some(cell) = self.buckets[cost as usize % BUCKETS].pop() {
                if self.steps[cell as usize].0 != cost {
                    continue;
                }
                for direction in 0..4 {
                    let side = map.link(cell, direction);
                    self.offer(side, cost + STRAIGHT, cell);
                    // A diagonal must be open both ways round, or it would cut a corner.
                    let corner = map.link(side, direction + 1);
                    if corner == map.link(map.link(cell, direction + 1), direction) {
                        self.offer(corner, cost + DIAGONAL, cell);
                    }
                }
            }
            cost += 1;
        }
        &self.reached
    }

    fn offer(&mut self, cell: u32, cost: u32, next: u32) {
        let Some(step) = self.steps.get_mut(cell as usize).filter(|step| cost < step.0) else { return };
        if step.0 == NONE {
            self.reached.push(cell);
        }
        *step = (cost, next);
        self.buckets[cost as usize % BUCKETS].push(cell);
    }
}
