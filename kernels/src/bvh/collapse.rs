//! Turns a binary tree into the 8-wide one with the least expected node visits.
//!
//! The dynamic programme is from Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
//! Compressed Wide BVHs", 2017.

use alloc::vec::Vec;

use super::memory::{self, OutOfMemory};
use super::split::Branch;
use super::{Child, Node};
use crate::lanes::{max, min};

/// What every node costs, as a share of the mean leaf's area. It stops tiny nodes from wasting memory.
const NODE_MEMORY_COST: f32 = 0.05;

/// A finished subtree, as its parent needs to know it.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub child: Child,
    pub layers: u32,
    /// The blocking area of its triangles.
    pub blocking: f32,
    /// Expected tests for a ray that enters it, in node tests.
    pub cost: f32,
}

/// The best ways to spread one branch over 1 to 8 slots of its parent.
#[derive(Clone, Copy, Default)]
struct Spread {
    costs: [f32; 8],
    /// With `i + 1` slots, how many go to the first child. With one slot, how many of its own node's eight do.
    firsts: [u8; 8],
}

/// Returns the nodes, root first. `leaf` is called once for each leaf of the binary tree.
pub(super) fn collapse(
    branches: &[Branch],
    leaf: impl FnMut(&Branch) -> Subtree,
) -> Result<Vec<Node>, OutOfMemory> {
    let nodes = memory::with_capacity(branches.len() / 10 + 1)?;
    let mut collapser = Collapser { branches, spreads: spreads(branches)?, nodes, leaf };
    collapser.node(0)?;
    Ok(collapser.nodes)
}

fn spreads(branches: &[Branch]) -> Result<Vec<Spread>, OutOfMemory> {
    let leaf_area: f32 = branches.iter().filter(|b| b.second == 0).map(|b| b.extent.area()).sum();
    let node_cost = NODE_MEMORY_COST * leaf_area / branches.len().div_ceil(2) as f32 + 1e-12;
    let mut spreads = memory::collect(branches.iter().map(|_| Spread::default()))?;
    for (index, branch) in branches.iter().enumerate().rev().filter(|(_, branch)| branch.second != 0) {
        let first = spreads[index + 1].costs;
        let second = spreads[branch.second as usize].costs;
        let spread = &mut spreads[index];
        for slots in 2..=8 {
            let mut best = (f32::INFINITY, 1);
            for taken in 1..slots {
                let cost = first[taken - 1] + second[slots - taken - 1];
                best = if cost < best.0 { (cost, taken as u8) } else { best };
            }
            (spread.costs[slots - 1], spread.firsts[slots - 1]) = best;
        }
        spread.costs[0] = spread.costs[7] + branch.extent.area() + node_cost;
        spread.firsts[0] = spread.firsts[7];
        for slots in 2..=8 {
            if spread.costs[0] < spread.costs[slots - 1] {
                spread.costs[slots - 1] = spread.costs[0];
                spread.firsts[slots - 1] = 0;
            }
        }
    }
    Ok(spreads)
}

struct Collapser<'a, F> {
    branches: &'a [Branch],
    spreads: Vec<Spread>,
    nodes: Vec<Node>,
    leaf: F,
}

impl<F: FnMut(&Branch) -> Subtree> Collapser<'_, F> {
    /// Lists the branches that stand for `index` in up to `slots` slots, `taken` of them for its first child.
    fn spread(&self, index: usize, slots: u8, taken: u8, members: &mut [usize; 8], len: &mut usize) {
        if taken == 0 {
            members[*len] = index;
            *len += 1;
            return;
        }
        for (child, slots) in [(index + 1, taken), (self.branches[index].second as usize, slots - taken)] {
            let taken = if slots == 1 { 0 } else { self.spreads[child].firsts[slots as usize - 1] };
            self.spread(child, slots, taken, members, len);
        }
    }

    fn node(&mut self, index: usize) -> Result<Subtree, OutOfMemory> {
        let branches = self.branches;
        let mut members = [0; 8];
        let mut len = 0;
        self.spread(index, 8, self.spreads[index].firsts[0], &mut members, &mut len);
        let mut whole =
            Subtree { child: Child(self.nodes.len() as u32), layers: 0, blocking: 0.0, cost: 1.0 };
        memory::push(&mut self.nodes, Node::EMPTY)?;

        let whole_area = max(branches[index].extent.area(), 1e-20);
        let mut ranked = [(0.0, whole, 0); 8];
        for (rank, &member) in ranked.iter_mut().zip(&members[..len]) {
            let branch = &branches[member];
            let subtree = if branch.second == 0 { (self.leaf)(branch) } else { self.node(member)? };
            let area = max(branch.extent.area(), 1e-20);
            let cover = min(subtree.blocking / area, 1e6);
            *rank = (cover / (1.0 + cover) / subtree.cost, subtree, member);
            whole.layers |= subtree.layers;
            whole.blocking += subtree.blocking;
            whole.cost += subtree.cost * area / whole_area;
        }
        // The likeliest cheap blocker goes in the highest slot, which is visited first.
        ranked[..len].sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        let node = &mut self.nodes[whole.child.index()];
        for (slot, &(_, subtree, member)) in ranked[..len].iter().enumerate() {
            node.set(slot, subtree.child, branches[member].extent.bounds().padded(), subtree.layers);
        }
        Ok(whole)
    }
}
