//! Many pieces' trees in one pair of slices, under a top level.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::build::{Summary, TOP_DEPTH};
use super::collapse::{Subtree, collapse};
use super::ranges::Ranges;
use super::split::{Extent, Shape, split};
use super::{Bvh, Child, Leaf, Node, Tree};

/// The most pieces in an arena.
pub const MAX_PIECES: usize = 1 << 16;

#[derive(Clone, Debug)]
struct Placed {
    nodes: Range<usize>,
    leaves: Range<usize>,
    summary: Summary,
}

/// A two-level hierarchy. Adding a piece copies its tree in, and no other piece's tree is touched.
#[derive(Clone, Debug)]
pub struct Arena {
    nodes: Ranges<Node>,
    leaves: Ranges<Leaf>,
    pieces: Vec<Option<Placed>>,
    /// The top level's nodes. Node 0 is a copy of its root.
    top: Range<usize>,
}

impl Default for Arena {
    fn default() -> Self {
        let nodes = Ranges::new(vec![Node::EMPTY]);
        let leaves = Ranges::new(Vec::new());
        Self { nodes, leaves, pieces: Vec::new(), top: 0..0 }
    }
}

impl Arena {
    /// Its nodes and leaves.
    #[inline]
    pub fn bvh(&self) -> Bvh<'_> {
        Bvh { nodes: &self.nodes.items, leaves: &self.leaves.items }
    }

    /// The leaves of the piece in a slot; none if the slot is empty.
    pub fn piece_leaves(&self, slot: u16) -> &[Leaf] {
        let placed = self.pieces.get(usize::from(slot)).and_then(Option::as_ref);
        placed.map_or(&[], |placed| &self.leaves.items[placed.leaves.clone()])
    }

    /// Makes room for this many more nodes and leaves, so that adding them moves nothing.
    pub fn reserve(&mut self, nodes: usize, leaves: usize) {
        self.nodes.items.reserve_exact(nodes);
        self.leaves.items.reserve_exact(leaves);
    }

    /// Empties the slots in `remove`, puts each tree of `add` in its slot, and rebuilds the top level once.
    pub fn edit(&mut self, remove: &[u16], add: impl IntoIterator<Item = (u16, Tree)>) {
        self.nodes.remove(core::mem::take(&mut self.top));
        for &slot in remove {
            self.remove(slot);
        }
        for (slot, tree) in add {
            self.remove(slot);
            let leaves = self.leaves.insert(tree.leaves);
            self.leaves.items[leaves.clone()].iter_mut().for_each(|leaf| leaf.piece = slot);
            let nodes = self.nodes.insert(tree.nodes);
            for child in self.nodes.items[nodes.clone()].iter_mut().flat_map(|node| &mut node.children) {
                *child += if Child(*child).is_leaf() { leaves.start } else { nodes.start } as u32;
            }
            self.pieces.resize(self.pieces.len().max(usize::from(slot) + 1), None);
            self.pieces[usize::from(slot)] = Some(Placed { nodes, leaves, summary: tree.summary });
        }
        self.nodes.items[0] = self.build_top();
    }

    fn remove(&mut self, slot: u16) {
        let Some(placed) = self.pieces.get_mut(usize::from(slot)).and_then(Option::take) else { return };
        // A ray's hint may still name one of these leaves.
        self.leaves.items[placed.leaves.clone()].iter_mut().for_each(|leaf| leaf.layers = 0);
        self.leaves.remove(placed.leaves);
        self.nodes.remove(placed.nodes);
    }

    /// Returns the root.
    fn build_top(&mut self) -> Node {
        let pieces: Vec<_> = self.pieces.iter().flatten().filter(|piece| !piece.leaves.is_empty()).collect();
        match pieces[..] {
            [] => return Node::EMPTY,
            [only] => return self.nodes.items[only.nodes.start],
            _ => {}
        }
        let extents = pieces.iter().map(|piece| Extent::new(piece.summary.bounds)).collect();
        let (branches, order) = split(extents, Shape { leaf_shift: 0, max_depth: TOP_DEPTH });
        let top = collapse(&branches, |branch| {
            let Placed { nodes, leaves, summary } = pieces[order[branch.start as usize] as usize];
            let cost = 2.0 + leaves.len().ilog2() as f32;
            // Marked as a leaf until the top level has its place.
            let child = Child::leaf(nodes.start as u32);
            Subtree { child, layers: summary.layers, blocking: summary.blocking, cost }
        });
        self.top = self.nodes.insert(top);
        for child in self.nodes.items[self.top.clone()].iter_mut().flat_map(|node| &mut node.children) {
            let base = if Child(*child).is_leaf() { 0 } else { self.top.start };
            *child = (Child(*child).index() + base) as u32;
        }
        self.nodes.items[self.top.start]
    }
}
