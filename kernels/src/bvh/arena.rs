//! Many pieces' trees in one pair of slices, under a top level.

use core::ops::Range;

use allocator_api2::alloc::{Allocator, Global};
use allocator_api2::vec::Vec;
use bytemuck::Zeroable;

use super::build::{Summary, TOP_DEPTH};
use super::collapse::{Subtree, collapse};
use super::memory::{self, OutOfMemory};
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

/// Where everything lies. An edit plans a new one before it moves a byte.
#[derive(Debug)]
struct Plan<A: Allocator> {
    nodes: Ranges,
    leaves: Ranges,
    /// By slot.
    pieces: Vec<Option<Placed>, A>,
    /// The top level's nodes. Node 0 is a copy of its root.
    top: Range<usize>,
}

/// A two-level hierarchy. Adding a piece copies its tree in, and no other piece's tree is touched.
#[derive(Debug)]
pub struct Arena<A: Allocator = Global> {
    nodes: Vec<Node, A>,
    leaves: Vec<Leaf, A>,
    plan: Plan<A>,
}

impl<A: Allocator + Clone + Default> Default for Arena<A> {
    fn default() -> Self {
        Self::new(A::default())
    }
}

impl Arena {
    /// The trees in slots from 0, for a generated case.
    pub(crate) fn of(trees: &[Tree]) -> Self {
        let mut arena = Self::default();
        arena.edit(&[], &(0..).zip(trees).collect::<Vec<_>>()).expect("no memory for a case");
        arena
    }
}

impl<A: Allocator + Clone> Arena<A> {
    /// An empty one, which has taken nothing from `allocator` yet.
    pub fn new(allocator: A) -> Self {
        let pieces = Vec::new_in(allocator.clone());
        let plan = Plan { nodes: Ranges::new(1), leaves: Ranges::new(0), pieces, top: 0..0 };
        Self { nodes: Vec::new_in(allocator.clone()), leaves: Vec::new_in(allocator), plan }
    }

    /// A copy in `allocator`, with room for the trees of `coming`.
    pub fn copy_in(&self, allocator: A, coming: &[&Tree]) -> Result<Self, OutOfMemory> {
        // The top level has fewer nodes than pieces.
        let nodes: usize = coming.iter().map(|tree| tree.nodes.len() + 2).sum();
        let leaves: usize = coming.iter().map(|tree| tree.leaves.len()).sum();
        Ok(Self {
            nodes: copy_of(&self.nodes, nodes, &allocator)?,
            leaves: copy_of(&self.leaves, leaves, &allocator)?,
            plan: self.plan.copy_in(0, &allocator)?,
        })
    }

    /// Its nodes and leaves.
    #[inline]
    pub fn bvh(&self) -> Bvh<'_> {
        Bvh { nodes: if self.nodes.is_empty() { &[Node::EMPTY] } else { &self.nodes }, leaves: &self.leaves }
    }

    /// The leaves of the piece in a slot; none if the slot is empty.
    pub fn piece_leaves(&self, slot: u16) -> &[Leaf] {
        self.plan.piece(slot).map_or(&[], |placed| &self.leaves[placed.leaves.clone()])
    }

    /// Makes room for this many more nodes and leaves, so that adding them moves nothing.
    pub fn reserve(&mut self, nodes: usize, leaves: usize) -> Result<(), OutOfMemory> {
        reserve(&mut self.nodes, nodes)?;
        reserve(&mut self.leaves, leaves)
    }

    /// Empties the slots in `remove`, puts each tree of `add` in its slot, which must then be empty, and rebuilds the
    /// top level once. If memory runs out, nothing changes.
    pub fn edit(&mut self, remove: &[u16], add: &[(u16, &Tree)]) -> Result<(), OutOfMemory> {
        let mut plan = self.plan.edited(remove, add)?;
        let top = plan.build_top()?;
        plan.top = plan.nodes.take(top.len());
        grow(&mut self.nodes, plan.nodes.end)?;
        grow(&mut self.leaves, plan.leaves.end)?;

        // A ray's hint may still name a removed leaf.
        for placed in remove.iter().filter_map(|&slot| self.plan.piece(slot)) {
            self.leaves[placed.leaves.clone()].iter_mut().for_each(|leaf| leaf.layers = 0);
        }
        self.nodes.resize(plan.nodes.end, Node::EMPTY);
        self.leaves.resize(plan.leaves.end, Leaf::zeroed());
        for (slot, tree, placed) in
            add.iter().filter_map(|&(slot, tree)| Some((slot, tree, plan.piece(slot)?)))
        {
            for (leaf, source) in self.leaves[placed.leaves.clone()].iter_mut().zip(&tree.leaves) {
                *leaf = Leaf { piece: slot, ..*source };
            }
            let start_of =
                |child: Child| if child.is_leaf() { placed.leaves.start } else { placed.nodes.start };
            self.place(&tree.nodes, &placed.nodes, |child| child.0 + start_of(child) as u32);
        }
        self.place(&top, &plan.top, |child| {
            (child.index() + if child.is_leaf() { 0 } else { plan.top.start }) as u32
        });
        let root =
            if top.is_empty() { plan.solid_pieces().next().map(|only| &only.nodes) } else { Some(&plan.top) };
        self.nodes[0] = root.map_or(Node::EMPTY, |nodes| self.nodes[nodes.start]);
        self.plan = plan;
        Ok(())
    }

    fn place(&mut self, nodes: &[Node], range: &Range<usize>, relink: impl Fn(Child) -> u32) {
        for (node, source) in self.nodes[range.clone()].iter_mut().zip(nodes) {
            *node = Node { children: source.children.map(|child| relink(Child(child))), ..*source };
        }
    }
}

impl<A: Allocator + Clone> Plan<A> {
    fn piece(&self, slot: u16) -> Option<&Placed> {
        self.pieces.get(usize::from(slot))?.as_ref()
    }

    fn solid_pieces(&self) -> impl Iterator<Item = &Placed> + Clone {
        self.pieces.iter().flatten().filter(|piece| !piece.leaves.is_empty())
    }

    fn copy_in(&self, more_slots: usize, allocator: &A) -> Result<Self, OutOfMemory> {
        let pieces = copy_of(&self.pieces, more_slots, allocator)?;
        Ok(Self { nodes: self.nodes.clone(), leaves: self.leaves.clone(), pieces, top: self.top.clone() })
    }

    /// It has no top level yet.
    fn edited(&self, remove: &[u16], add: &[(u16, &Tree)]) -> Result<Self, OutOfMemory> {
        let slots = add.iter().map(|&(slot, _)| usize::from(slot) + 1).fold(self.pieces.len(), usize::max);
        let mut plan = self.copy_in(slots - self.pieces.len(), self.pieces.allocator())?;
        plan.pieces.resize(slots, None);
        plan.nodes.free(core::mem::take(&mut plan.top));
        for &slot in remove {
            if let Some(placed) = plan.pieces.get_mut(usize::from(slot)).and_then(Option::take) {
                plan.leaves.free(placed.leaves);
                plan.nodes.free(placed.nodes);
            }
        }
        for &(slot, tree) in add {
            let leaves = plan.leaves.take(tree.leaves.len());
            let nodes = plan.nodes.take(tree.nodes.len());
            let old = plan.pieces[usize::from(slot)].replace(Placed { nodes, leaves, summary: tree.summary });
            debug_assert!(old.is_none(), "slot {slot} is in use");
        }
        Ok(plan)
    }

    /// Root first, with the pieces' roots marked as leaves. One piece needs none.
    fn build_top(&self) -> Result<alloc::vec::Vec<Node>, OutOfMemory> {
        let mut pieces = memory::with_capacity(self.solid_pieces().count())?;
        pieces.extend(self.solid_pieces());
        if pieces.len() < 2 {
            return Ok(alloc::vec::Vec::new());
        }
        let extents = memory::collect(pieces.iter().map(|piece| Extent::new(piece.summary.bounds)))?;
        let (branches, order) = split(extents, Shape { leaf_shift: 0, max_depth: TOP_DEPTH })?;
        collapse(&branches, |branch| {
            let Placed { nodes, leaves, summary } = pieces[order[branch.start as usize] as usize];
            let cost = 2.0 + leaves.len().ilog2() as f32;
            let child = Child::leaf(nodes.start as u32);
            Subtree { child, layers: summary.layers, blocking: summary.blocking, cost }
        })
    }
}

fn reserve<T, A: Allocator>(items: &mut Vec<T, A>, more: usize) -> Result<(), OutOfMemory> {
    items.try_reserve_exact(more).map_err(|_| OutOfMemory::of::<T>(items.len() + more))
}

/// Makes room for `len` items. It grows by a quarter or more, so that many small pieces cost linear time.
fn grow<T, A: Allocator>(items: &mut Vec<T, A>, len: usize) -> Result<(), OutOfMemory> {
    if len <= items.capacity() { Ok(()) } else { reserve(items, (len - items.len()).max(items.len() / 4)) }
}

fn copy_of<T: Clone, A: Allocator + Clone>(
    items: &[T],
    spare: usize,
    allocator: &A,
) -> Result<Vec<T, A>, OutOfMemory> {
    let mut copy = Vec::new_in(allocator.clone());
    reserve(&mut copy, items.len() + spare)?;
    copy.extend_from_slice(items);
    Ok(copy)
}
