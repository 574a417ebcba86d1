//! `obstacles.refit`: the broad phase over moving obstacles, built afresh each frame so that it holds no state.

use throng_kernels::bvh::{Bounds, Child, Node};
use throng_runtime::{Environment, JobDef};

use super::Obstacles;
use super::state::ObstacleRow;

/// Every node but the last of each level is full.
pub(super) fn nodes_for(obstacles: usize) -> usize {
    obstacles / 7 + 8
}

impl Obstacles {
    pub fn refit_job<E: Environment>(self) -> JobDef<E> {
        JobDef::default().reads(self.rows).writes(self.order).writes(self.tree).once(move |job, _| {
            job.set_items(job.rows(self.keys.table));
            build(job.read(self.rows), job.write(self.order), job.write(self.tree));
        })
    }
}

/// Fills `nodes`, root first; its leaves are rows. `order` is scratch, as long as `rows`.
fn build(rows: &[ObstacleRow], order: &mut [u64], nodes: &mut [Node]) {
    order.iter_mut().zip(0..).for_each(|(item, row)| *item = row);
    Builder { rows, nodes, used: 0 }.node(order);
}

/// Items have a sort key in their upper half and a row in their lower, so no two are equal.
struct Builder<'a> {
    rows: &'a [ObstacleRow],
    nodes: &'a mut [Node],
    used: usize,
}

impl Builder<'_> {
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
                let row = &self.rows[item as u32 as usize];
                node.set(slot, Child::leaf(item as u32), row.bounds, row.layers);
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
        let corner = |item: u64| self.rows[item as u32 as usize].bounds.min;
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
