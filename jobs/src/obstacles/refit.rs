//! `obstacles.refit`: finds the obstacles that have moved, and keeps the broad phase up to date.
//!
//! One tree holds every obstacle, and is kept from frame to frame. No result depends on its shape. Another holds the
//! room that this frame's moves pass through.

use glam::Vec3;
use throng_kernels::bvh::{Bounds, Child, Node};
use throng_runtime::{Environment, JobDef};

use super::Obstacles;
use super::state::{ObstacleRow, Placement, Upkeep};

/// A move of more than this many metres a second, plus [`JUMP_SLACK`] metres, is a teleport.
const JUMP_SPEED: f32 = 100.0;
const JUMP_SLACK: f32 = 1.0;
/// The tree is built again once moves have made its boxes this many times as large.
const MAX_GROWTH: f32 = 1.3;

/// Every node but the last of each level is full.
pub(super) fn nodes_for(obstacles: usize) -> usize {
    obstacles / 7 + 8
}

impl Obstacles {
    /// `dt` gives the seconds that a frame covers.
    pub fn refit_job<E: Environment>(self, dt: fn(&E::Shared<'_>) -> f32) -> JobDef<E> {
        JobDef::default()
            .writes(self.rows)
            .writes(self.upkeep)
            .writes(self.tree)
            .writes(self.order)
            .writes(self.starts)
            .writes(self.moves)
            .once(move |job, frame| {
                let rows = job.write(self.rows);
                let upkeep = &mut job.write(self.upkeep)[0];
                let order = job.write(self.order);
                upkeep.moved = 0;
                if upkeep.fitted == 0 {
                    job.set_items(rows.len());
                    let _zone = job.zone("obstacles.fit_tree").with_items(rows.len());
                    fit_or_build(rows, order, job.write(self.tree), upkeep);
                }
                if upkeep.at_rest == 0 && dt(frame) > 0.0 {
                    let starts = job.write(self.starts);
                    let zone = job.zone("obstacles.find_moves").with_items(rows.len());
                    let moved = find_moves(rows, dt(frame), starts, order);
                    drop(zone);
                    let _zone = job.zone("obstacles.index_moves").with_items(moved);
                    let leaf = |row: usize| (starts[row].bounds, rows[row].layers);
                    Builder { leaf, nodes: job.write(self.moves), used: 0 }.node(&mut order[..moved]);
                    upkeep.moved = moved as u32;
                    upkeep.at_rest = u32::from(moved == 0);
                }
            })
    }
}

/// Lists the rows that have moved in `order`, and returns their number. Each gets the pose that it left in `starts`,
/// with the bounds of its whole move.
fn find_moves(rows: &mut [ObstacleRow], dt: f32, starts: &mut [Placement], order: &mut [u64]) -> usize {
    let mut count = 0;
    for (index, row) in rows.iter_mut().enumerate() {
        row.moved = u32::from(!row.now.has_pose_of(&row.last));
        if row.moved != 0 {
            let jumped = row.now.position.distance(row.last.position) > JUMP_SPEED * dt + JUMP_SLACK;
            let start = if jumped { row.now } else { row.last };
            starts[index] = Placement { bounds: swept_bounds(&start, &row.now), ..start };
            row.last = row.now;
            order[count] = index as u64;
            count += 1;
        }
    }
    count
}

fn swept_bounds(from: &Placement, to: &Placement) -> Bounds {
    let Bounds { min, max } = to.bounds;
    let radius = (Vec3::from(max) - to.position).max(to.position - Vec3::from(min)).length();
    // An arc leaves its chord by the radius times one less the cosine of half its angle.
    let cosine: f32 = from.rotation.iter().zip(to.rotation).map(|(from, to)| from * to).sum();
    let bulge = radius * (1.0 - cosine.abs()).max(0.0);
    let Bounds { min, max } = from.bounds.union(to.bounds);
    Bounds { min: min.map(|side| side - bulge), max: max.map(|side| side + bulge) }
}

/// `order` is scratch, as long as `rows`.
fn fit_or_build(rows: &[ObstacleRow], order: &mut [u64], nodes: &mut [Node], upkeep: &mut Upkeep) {
    upkeep.fitted = 1;
    if upkeep.built != 0 && fit(rows, &mut nodes[..upkeep.nodes as usize]) <= MAX_GROWTH * upkeep.built_size {
        return;
    }
    order.iter_mut().zip(0..).for_each(|(item, row)| *item = row);
    let mut builder = Builder { leaf: |row: usize| (rows[row].now.bounds, rows[row].layers), nodes, used: 0 };
    builder.node(order);
    let used = builder.used;
    upkeep.built = 1;
    upkeep.nodes = used as u32;
    upkeep.built_size = fit(rows, &mut nodes[..used]);
}

/// Gives every node its children's boxes, and returns the summed sides of all but the root's.
fn fit(rows: &[ObstacleRow], nodes: &mut [Node]) -> f32 {
    let mut size = 0.0;
    for index in (0..nodes.len()).rev() {
        // An unused slot points at the root.
        for (slot, child) in nodes[index].children.map(Child).into_iter().enumerate() {
            if child.is_leaf() {
                let row = &rows[child.index()];
                nodes[index].set(slot, child, row.now.bounds, row.layers);
            } else if child.index() != 0 {
                let bounds = nodes[child.index()].total_bounds();
                let layers = nodes[child.index()].total_layers();
                nodes[index].set(slot, child, bounds, layers);
                size += (Vec3::from(bounds.max) - Vec3::from(bounds.min)).element_sum();
            }
        }
    }
    size
}

/// Fills `nodes`, parents first; its leaves are rows. Items have a sort key in their upper half and a row in their
/// lower, so no two are equal.
struct Builder<'a, F> {
    /// A row's box and layers.
    leaf: F,
    nodes: &'a mut [Node],
    used: usize,
}

impl<F: Fn(usize) -> (Bounds, u32)> Builder<'_, F> {
    fn node(&mut self, items: &mut [u64]) -> usize {
        let index = self.used;
        self.used += 1;
        let mut group = 1;
        while group * 8 < items.len() {
            group *= 8;
        }
        self.arrange(items, group);
        let mut node = Node::EMPTY;
        for (slot, items) in items.chunks_mut(group).enumerate() {
            if let [item] = *items {
                let (bounds, layers) = (self.leaf)(item as u32 as usize);
                node.set(slot, Child::leaf(item as u32), bounds, layers);
            } else {
                let child = self.node(items);
                let below = &self.nodes[child];
                node.set(slot, Child(child as u32), below.total_bounds(), below.total_layers());
            }
        }
        self.nodes[index] = node;
        index
    }

    /// Makes each run of `group` items compact, by halving along the longest axis.
    fn arrange(&self, items: &mut [u64], group: usize) {
        if group == 1 {
            return items.sort_unstable();
        }
        if items.len() <= group {
            return;
        }
        let corner = |item: u64| (self.leaf)(item as u32 as usize).0.min;
        let Bounds { min, max } = Bounds::around(items.iter().map(|&item| corner(item)));
        let axis = (1..3)
            .fold(0, |best, axis| if max[axis] - min[axis] > max[best] - min[best] { axis } else { best });
        for item in &mut *items {
            let key = (corner(*item)[axis] - min[axis]).abs().to_bits();
            *item = u64::from(key) << 32 | u64::from(*item as u32);
        }
        let middle = items.len().div_ceil(group) / 2 * group;
        items.select_nth_unstable(middle);
        let (first, second) = items.split_at_mut(middle);
        self.arrange(first, group);
        self.arrange(second, group);
    }
}
