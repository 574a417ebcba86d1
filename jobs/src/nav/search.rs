//! A* and Dijkstra's search over cells, a few at a time.
//!
//! Each node carries the end of a taut string: its last turn, and the wedge that is in view from there. So a cost is the
//! length of a way at any angle, and not of a zigzag between the middles of edges.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::lanes::{max, min};

use super::ground::{Flow, Ground, Portal, Spot, miss};
use super::polygon::{distance, share_nearest, side};

/// A* overrates what is left by this much. It then ignores most of the ways that are only as good.
const GREED: f32 = 1.03;
/// In place of a node's place in the heap.
const SETTLED: u32 = u32::MAX;

/// The end of a taut string.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wedge {
    /// Its last turn, and the cost up to there.
    apex: Vec2,
    cost: f32,
    /// The corners that bound the view from there. Both are the apex if nothing does.
    right: Vec2,
    left: Vec2,
}

impl Wedge {
    fn open(apex: Vec2, cost: f32) -> Self {
        Self { apex, cost, right: apex, left: apex }
    }

    /// The cost up to `point`, at `rate` a metre from the apex on.
    #[inline]
    fn cost_at(&self, point: Vec2, rate: f32) -> f32 {
        let turn = match point {
            _ if side(self.apex, self.right, point) < 0.0 => self.right,
            _ if side(self.apex, self.left, point) > 0.0 => self.left,
            _ => return self.cost + rate * distance(self.apex, point),
        };
        self.cost + rate * (distance(self.apex, turn) + distance(turn, point))
    }

    #[inline]
    fn through(&self, right: Vec2, left: Vec2, rate: f32) -> Self {
        let turned =
            |apex: Vec2| Self { apex, cost: self.cost + rate * distance(self.apex, apex), right, left };
        if side(self.apex, self.right, left) < 0.0 {
            turned(self.right)
        } else if side(self.apex, self.left, right) > 0.0 {
            turned(self.left)
        } else {
            Self {
                right: if side(self.apex, self.right, right) >= 0.0 { right } else { self.right },
                left: if side(self.apex, self.left, left) <= 0.0 { left } else { self.left },
                ..*self
            }
        }
    }
}

/// A cell that has been reached.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub cell: u32,
    /// The node that it was reached from, or itself.
    pub parent: u32,
    wedge: Wedge,
    /// Of two ways into the cell, the one with less is kept.
    score: f32,
    heap_place: u32,
    table_place: u32,
}

/// What a search keeps between its slices, beside its nodes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Progress {
    nodes: u32,
    open: u32,
    /// For A*: the goal, the cell that holds it, and the least that a metre costs.
    pub goal: Vec3,
    goal_cell: u32,
    least_rate: f32,
    /// The node that comes nearest to the goal, and its [`miss`].
    pub nearest: u32,
    least_miss: f32,
}

/// `nodes` and `heap` have one length, and `table` is longer unless it has a place for every cell. None needs clearing.
pub(crate) struct Search<'a> {
    pub progress: &'a mut Progress,
    pub nodes: &'a mut [Node],
    /// A cost above a node.
    pub heap: &'a mut [u64],
    /// From cells to nodes, by open addressing. An entry counts only if its node points back at it.
    pub table: &'a mut [u32],
}

impl Search<'_> {
    /// Starts Dijkstra's search, with no [`seed`](Self::seed) yet.
    pub fn start_flood(&mut self) {
        *self.progress = Progress { goal_cell: u32::MAX, ..Progress::zeroed() };
    }

    /// Starts A*.
    pub fn start(&mut self, ground: &Ground<'_>, from: Spot, to: Spot) {
        let least_rate = GREED * ground.costs.iter().fold(f32::MAX, |least, &cost| min(least, cost));
        *self.progress = Progress {
            goal: to.at,
            goal_cell: to.cell,
            least_rate,
            least_miss: f32::INFINITY,
            ..Progress::zeroed()
        };
        self.seed(ground, from, 0.0);
    }

    /// Makes a place a start, unless its cell has been reached.
    pub fn seed(&mut self, ground: &Ground<'_>, spot: Spot, cost: f32) {
        let (cell, _) = ground.cell(spot.cell);
        if let Err(place) = self.find(spot.cell) {
            let score = cost + rate_in(ground, spot.cell) * distance(spot.at.xz(), cell.centre);
            self.open(place, spot.cell, self.progress.nodes, Wedge::open(spot.at.xz(), cost), score, cost);
        }
    }

    /// Makes a goal the start of a flood, unless its area is closed.
    pub fn seed_open(&mut self, ground: &Ground<'_>, goal: Spot) {
        if ground.cost(ground.cell(goal.cell).0).is_finite() {
            self.seed(ground, goal, 0.0);
        }
    }

    /// A cell's node, or else its free place in the table.
    #[inline]
    fn find(&self, cell: u32) -> Result<usize, usize> {
        let len = self.table.len();
        let mut place = if (cell as usize) < len { cell as usize } else { cell as usize % len };
        loop {
            let index = self.table[place] as usize;
            match self.nodes[..self.progress.nodes as usize].get(index) {
                Some(node) if node.cell == cell => return Ok(index),
                Some(node) if node.table_place as usize == place => place = (place + 1) % len,
                _ => return Err(place),
            }
        }
    }

    pub fn has_settled(&self, cell: u32) -> bool {
        self.find(cell).is_ok_and(|index| self.nodes[index].heap_place == SETTLED)
    }

    /// The cost of the way to a place whose cell has been reached.
    pub fn cost_at(&self, ground: &Ground<'_>, spot: Spot) -> Option<f32> {
        Some(self.nodes[self.find(spot.cell).ok()?].wedge.cost_at(spot.at.xz(), rate_in(ground, spot.cell)))
    }

    /// The least cost of those still to be settled.
    pub fn frontier(&self) -> Option<f32> {
        (self.progress.open > 0).then(|| f32::from_bits((self.heap[0] >> 32) as u32))
    }

    /// Goes on with A* for up to `budget` cells. Once it is over, returns whether it has reached the goal.
    pub fn approach(&mut self, ground: &Ground<'_>, budget: &mut u32) -> Option<bool> {
        while *budget > 0 {
            *budget -= 1;
            let Some(index) = self.settle(ground, Flow::Outward) else { return Some(false) };
            let cell = self.nodes[index].cell;
            let progress = &mut *self.progress;
            if cell == progress.goal_cell {
                progress.nearest = index as u32;
                return Some(true);
            }
        }
        None
    }

    /// After A* has failed: looks through up to `budget` of its nodes for the one that comes nearest to the goal.
    /// `looked` counts them. Returns whether it is done.
    pub fn find_nearest(&mut self, ground: &Ground<'_>, looked: &mut u32, budget: &mut u32) -> bool {
        let progress = &mut *self.progress;
        while *looked < progress.nodes && *budget > 0 {
            let cell = self.nodes[*looked as usize].cell;
            let (shape, _) = ground.cell(cell);
            let gap = max(distance(shape.centre, progress.goal.xz()) - shape.reach, 0.0);
            if gap * gap < progress.least_miss
                && let Some(spot) = ground.nearest_in(cell, progress.goal)
                && miss(progress.goal, spot.at) < progress.least_miss
            {
                progress.least_miss = miss(progress.goal, spot.at);
                progress.nearest = *looked;
            }
            *looked += 1;
            *budget -= u32::from(looked.is_multiple_of(4));
        }
        *looked == progress.nodes
    }

    /// Turns the way to `nearest` round, so that parents lead there from node 0.
    pub fn reverse(&mut self) {
        let mut index = self.progress.nearest;
        let mut next = index;
        loop {
            let parent = core::mem::replace(&mut self.nodes[index as usize].parent, next);
            if parent == index {
                return;
            }
            next = core::mem::replace(&mut index, parent);
        }
    }

    /// Takes the cheapest open node, reaches its neighbours, and returns it.
    #[inline]
    pub fn settle(&mut self, ground: &Ground<'_>, flow: Flow) -> Option<usize> {
        let index = self.pop()?;
        let node = self.nodes[index];
        let rate = rate_in(ground, node.cell);
        let back = self.nodes[node.parent as usize].cell;
        ground.for_each_portal(node.cell, flow, |portal| {
            if portal.to != back {
                self.reach(ground, index as u32, &node.wedge, rate, portal);
            }
        });
        Some(index)
    }

    #[inline]
    fn reach(&mut self, ground: &Ground<'_>, parent: u32, wedge: &Wedge, rate: f32, portal: Portal) {
        let known = self.find(portal.to);
        if known.is_ok_and(|index| self.nodes[index].heap_place == SETTLED) {
            return;
        }
        let (cell, _) = ground.cell(portal.to);
        let next_rate = ground.cost(cell);
        if next_rate == f32::INFINITY {
            return;
        }
        let [right, left] = [portal.right.xz(), portal.left.xz()];
        let Progress { goal, goal_cell, least_rate, .. } = *self.progress;
        let mut wedge = *wedge;
        let mut entry = left;
        if let Some(link) = portal.link {
            let link_rate = ground.costs[usize::from(ground.graph.links[link as usize].area)];
            let length = libm::sqrtf(portal.right.distance_squared(portal.left));
            wedge = Wedge::open(left, wedge.cost_at(right, rate) + link_rate * length);
        } else {
            wedge = wedge.through(right, left, rate);
            let towards = (least_rate > 0.0).then_some(goal.xz());
            entry = right + (left - right) * crossing(wedge.apex, [right, left], towards);
            if next_rate != rate {
                wedge = Wedge::open(entry, wedge.cost_at(entry, rate));
            }
        }
        let is_last = portal.to == goal_cell;
        let score = wedge.cost_at(if is_last { goal.xz() } else { cell.centre }, next_rate);
        if known.is_ok_and(|index| self.nodes[index].score <= score) {
            return;
        }
        let key = if is_last {
            score
        } else {
            wedge.cost_at(entry, next_rate) + least_rate * distance(entry, goal.xz())
        };
        match known {
            Err(place) => self.open(place, portal.to, parent, wedge, score, key),
            Ok(index) => {
                self.nodes[index] = Node { parent, wedge, score, ..self.nodes[index] };
                let place = self.nodes[index].heap_place as usize;
                self.raise(place, self.heap[place].min(entry_of(key, index)));
            }
        }
    }

    /// A search that has filled its nodes reaches no further.
    #[inline]
    fn open(&mut self, table_place: usize, cell: u32, parent: u32, wedge: Wedge, score: f32, key: f32) {
        let index = self.progress.nodes as usize;
        let Some(node) = self.nodes.get_mut(index) else { return };
        *node = Node { cell, parent, wedge, score, heap_place: 0, table_place: table_place as u32 };
        self.table[table_place] = index as u32;
        self.progress.nodes += 1;
        self.progress.open += 1;
        self.raise(self.progress.open as usize - 1, entry_of(key, index));
    }

    #[inline]
    fn put(&mut self, place: usize, entry: u64) {
        self.heap[place] = entry;
        self.nodes[entry as u32 as usize].heap_place = place as u32;
    }

    #[inline]
    fn raise(&mut self, mut place: usize, entry: u64) {
        while place > 0 && self.heap[(place - 1) / 2] > entry {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, entry);
    }

    #[inline]
    fn pop(&mut self) -> Option<usize> {
        self.progress.open = self.progress.open.checked_sub(1)?;
        let len = self.progress.open as usize;
        let top = self.heap[0] as u32 as usize;
        let last = self.heap[len];
        // The gap sinks to the bottom without a branch to mispredict, and the last entry rises from there.
        let mut place = 0;
        while 2 * place + 1 < len {
            let child = 2 * place + 1 + usize::from(self.heap[2 * place + 2] < self.heap[2 * place + 1]);
            if child == len {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.raise(place, last);
        self.nodes[top].heap_place = SETTLED;
        Some(top)
    }
}

/// Costs are never negative, so their bits sort as they do.
#[inline]
fn entry_of(key: f32, node: usize) -> u64 {
    u64::from(key.to_bits()) << 32 | node as u64
}

/// One who starts in a closed area may leave it.
#[inline]
fn rate_in(ground: &Ground<'_>, cell: u32) -> f32 {
    let rate = ground.cost(ground.cell(cell).0);
    if rate == f32::INFINITY { 1.0 } else { rate }
}

/// Where along a portal the shortest way from `from` to `goal` touches it; or with no goal, the nearest point.
#[inline]
fn crossing(from: Vec2, [right, left]: [Vec2; 2], goal: Option<Vec2>) -> f32 {
    let Some(goal) = goal else { return share_nearest(right, left, from) };
    let line = left - right;
    let [before, after] = [from, goal].map(|point| side(right, left, point).abs() + 1e-12);
    let along = (from - right).dot(line) * after + (goal - right).dot(line) * before;
    min(max(along / ((before + after) * line.length_squared()), 0.0), 1.0)
}
