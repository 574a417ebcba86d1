//! A* and Dijkstra's search over cells, a few at a time.
//!
//! Each node carries the end of a taut string: its last turn, and the wedge that is in view from there. So a cost is the
//! length of a way at any angle, and not of a zigzag between the middles of edges.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::lanes::{max, min};

use super::ground::{Flow, Ground, Portal, Spot, miss};
use super::polygon::{distance, share_nearest, side};
use super::wedge::Wedge;

/// A* overrates what is left by this much. It then ignores most of the ways that are only as good. More saves little
/// time, and 1.2 makes a town's routes 1% too long.
const GREED: f32 = 1.1;
/// A second way into a cell gets a node of its own if, where it enters, it saves this share of the whole route. A large
/// cell can be left on either side of a wall, and each side may have its own best way.
const RIVAL_GAIN: f32 = 0.03;
/// The nodes that A* needs for those, beyond one for each cell.
pub(crate) const MOST_RIVALS: usize = 256;
/// In place of a node's place in the heap.
const SETTLED: u32 = u32::MAX;

/// A cell that has been reached.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub cell: u32,
    /// The node that it was reached from, or itself.
    pub parent: u32,
    wedge: Wedge,
    /// Where the way enters the cell.
    entry: Vec2,
    heap_place: u32,
    table_place: u32,
}

/// A way into a cell.
#[derive(Clone, Copy)]
struct Way {
    parent: u32,
    wedge: Wedge,
    entry: Vec2,
    /// The cost up to `entry`, and for A* the guess at the rest.
    key: f32,
}

/// What a search keeps between its slices, beside its nodes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Progress {
    nodes: u32,
    open: u32,
    /// How many more cells may get a second node.
    rivals: u32,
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
        let least_rate = GREED * ground.least_cost();
        *self.progress = Progress {
            rivals: MOST_RIVALS as u32,
            goal: to.at,
            goal_cell: to.cell,
            least_rate,
            least_miss: f32::INFINITY,
            ..Progress::zeroed()
        };
        self.seed(from, 0.0);
    }

    /// Makes a place a start, unless its cell has been reached.
    pub fn seed(&mut self, spot: Spot, cost: f32) {
        if let Err(place) = self.find(spot.cell) {
            let entry = spot.at.xz();
            let way = Way { parent: self.progress.nodes, wedge: Wedge::open(entry, cost), entry, key: cost };
            self.open(place, spot.cell, way);
        }
    }

    /// Makes a goal the start of a flood, unless its area is closed.
    pub fn seed_open(&mut self, ground: &Ground<'_>, goal: Spot) {
        if ground.cost(ground.cell(goal.cell).0).is_finite() {
            self.seed(goal, 0.0);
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

    /// Takes the cheapest open node, reaches its neighbours unless it is the goal's, and returns it.
    #[inline]
    pub fn settle(&mut self, ground: &Ground<'_>, flow: Flow) -> Option<usize> {
        let key = self.frontier()?;
        let index = self.pop();
        let Node { cell: from, parent, .. } = self.nodes[index];
        if from == self.progress.goal_cell {
            return Some(index);
        }
        let rate = rate_in(ground, from);
        let back = self.nodes[parent as usize].cell;
        let least_gain = if self.progress.rivals > 0 { RIVAL_GAIN * key } else { f32::INFINITY };
        ground.for_each_portal_to(
            from,
            flow,
            |beyond| beyond != back,
            #[inline(always)]
            |portal| {
                let (cell, _) = ground.cell(portal.to);
                let next_rate = ground.cost(cell);
                let known = self.find(portal.to);
                // A small cell has no room for a rival to gain in.
                let is_final = |index: usize| {
                    self.nodes[index].heap_place == SETTLED && next_rate * cell.reach < least_gain
                };
                if next_rate == f32::INFINITY || known.is_ok_and(is_final) {
                    return;
                }
                let way = self.cross(ground, index, portal, [rate, next_rate]);
                match known {
                    Err(place) => self.open(place, portal.to, way),
                    Ok(known) => self.contest(known, way, cell.centre, next_rate, least_gain),
                }
            },
        );
        Some(index)
    }

    /// The way on from a node. The rates are those on each side of the portal.
    #[inline(always)]
    fn cross(&self, ground: &Ground<'_>, parent: usize, portal: Portal, [rate, next_rate]: [f32; 2]) -> Way {
        let [right, left] = [portal.right.xz(), portal.left.xz()];
        let Progress { goal, goal_cell, least_rate, .. } = *self.progress;
        let before = &self.nodes[parent].wedge;
        let (wedge, entry, cost) = if let Some(link) = portal.link {
            let link_rate = ground.costs[usize::from(ground.graph.links[link as usize].area)];
            let length = libm::sqrtf(portal.right.distance_squared(portal.left));
            let cost = before.cost_at(right, rate) + link_rate * length;
            (Wedge::open(left, cost), left, cost)
        } else {
            let wedge = before.through(right, left, rate);
            let towards = (least_rate > 0.0).then_some(goal.xz());
            let entry = right + (left - right) * crossing(wedge.apex, [right, left], towards);
            let cost = wedge.cost_at(entry, rate);
            (if next_rate == rate { wedge } else { Wedge::open(entry, cost) }, entry, cost)
        };
        let key = if portal.to == goal_cell {
            wedge.cost_at(goal.xz(), next_rate)
        } else {
            cost + least_rate * distance(entry, goal.xz())
        };
        Way { parent: parent as u32, wedge, entry, key }
    }

    /// Of two ways into a cell, keeps the one that is cheaper to its centre; or both, if each has a part of it where it
    /// saves `least_gain`.
    #[inline(always)]
    fn contest(&mut self, index: usize, way: Way, centre: Vec2, rate: f32, least_gain: f32) {
        let node = self.nodes[index];
        let gain = |point: Vec2| node.wedge.cost_at(point, rate) - way.wedge.cost_at(point, rate);
        let is_last = node.cell == self.progress.goal_cell;
        let may_rival = !is_last && self.progress.rivals > 0;
        let wins =
            node.heap_place != SETTLED && gain(if is_last { self.progress.goal.xz() } else { centre }) > 0.0;
        let losers_gain = || if wins { -gain(node.entry) } else { gain(way.entry) };
        if may_rival && losers_gain() > least_gain {
            self.progress.rivals -= 1;
            self.open(node.table_place as usize, node.cell, way);
            // Later ways meet the winner.
            if !wins {
                self.table[node.table_place as usize] = index as u32;
            }
        } else if wins {
            self.nodes[index] = Node { parent: way.parent, wedge: way.wedge, entry: way.entry, ..node };
            let place = node.heap_place as usize;
            self.raise(place, self.heap[place].min(entry_of(way.key, index)));
        }
    }

    /// A search that has filled its nodes reaches no further.
    #[inline(always)]
    fn open(&mut self, table_place: usize, cell: u32, Way { parent, wedge, entry, key }: Way) {
        let index = self.progress.nodes as usize;
        let Some(node) = self.nodes.get_mut(index) else { return };
        *node = Node { cell, parent, wedge, entry, heap_place: 0, table_place: table_place as u32 };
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

    #[inline(always)]
    fn raise(&mut self, mut place: usize, entry: u64) {
        while place > 0 && self.heap[(place - 1) / 2] > entry {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, entry);
    }

    #[inline]
    fn pop(&mut self) -> usize {
        self.progress.open -= 1;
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
        top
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
