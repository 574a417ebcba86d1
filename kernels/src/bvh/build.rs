//! The tree of one piece.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use super::collapse::{Subtree, collapse};
use super::memory::{self, OutOfMemory};
use super::split::{Extent, Shape, blocking_area, split};
use super::{Bounds, Bvh, Child, Leaf, MAX_DEPTH, MAX_PIECE_TRIANGLES, Node};

/// The top level's share of [`MAX_DEPTH`].
pub(super) const TOP_DEPTH: u32 = 22;
/// What a leaf test costs, in node tests.
const LEAF_COST: f32 = 3.0;

/// A hierarchy over one set of triangles. The same triangles give the same bytes on every machine.
///
/// ```
/// use throng_kernels::bvh::Tree;
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let tree = Tree::build(1, |_| corners, 1);
/// assert_eq!(tree.bvh().leaves[0].triangle(0), corners);
/// ```
#[derive(Clone, Debug)]
pub struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
    pub(super) summary: Summary,
}

/// What the top level needs to know of a tree.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    pub bounds: Bounds,
    pub layers: u32,
    pub blocking: f32,
}

impl Tree {
    /// Builds over `triangle(0)` to `triangle(len - 1)`, whose corners must be finite.
    ///
    /// # Panics
    /// If `len` exceeds [`MAX_PIECE_TRIANGLES`], or memory runs out.
    pub fn build(len: usize, triangle: impl Fn(usize) -> [[f32; 3]; 3], layers: u32) -> Self {
        Self::try_build(len, triangle, layers).expect("no memory for a tree")
    }

    /// As [`build`](Self::build), with an error if memory runs out.
    pub fn try_build(
        len: usize,
        triangle: impl Fn(usize) -> [[f32; 3]; 3],
        layers: u32,
    ) -> Result<Self, OutOfMemory> {
        assert!(len <= MAX_PIECE_TRIANGLES, "too many triangles for one piece");
        let mut summary = Summary { bounds: Bounds::EMPTY, layers, blocking: 0.0 };
        if len == 0 {
            return Ok(Self { nodes: vec![Node::EMPTY], leaves: Vec::new(), summary });
        }
        let extents = memory::collect((0..len).map(|index| Extent::new(Bounds::around(triangle(index)))))?;
        let (branches, order) =
            split(extents, Shape { leaf_shift: 3, max_depth: MAX_DEPTH as u32 - TOP_DEPTH })?;
        summary.bounds = branches[0].extent.bounds();

        let mut leaves = memory::with_capacity(branches.len().div_ceil(2))?;
        let nodes = collapse(&branches, |branch| {
            let indices = &order[branch.start as usize..][..branch.len as usize];
            let (leaf, blocking) = leaf(indices, &triangle, layers);
            leaves.push(leaf);
            summary.blocking += blocking;
            Subtree { child: Child::leaf(leaves.len() as u32 - 1), layers, blocking, cost: LEAF_COST }
        })?;
        Ok(Self { nodes: memory::collect(nodes.into_iter())?, leaves, summary })
    }

    /// Its nodes and leaves.
    pub fn bvh(&self) -> Bvh<'_> {
        Bvh { nodes: &self.nodes, leaves: &self.leaves }
    }

    /// The exact box around its triangles.
    pub fn bounds(&self) -> Bounds {
        self.summary.bounds
    }
}

/// A leaf, and the blocking area of its triangles.
fn leaf(indices: &[u32], triangle: &impl Fn(usize) -> [[f32; 3]; 3], layers: u32) -> (Leaf, f32) {
    let filler = triangle(indices[0] as usize)[0].map(|value| [value; 8]);
    let mut leaf = Leaf { corners: [filler; 3], layers, len: indices.len() as u16, ..Leaf::zeroed() };
    let mut blocking = 0.0;
    for (lane, &index) in (0..8).zip(indices) {
        let corners = triangle(index as usize);
        for (rows, corner) in leaf.corners.iter_mut().zip(corners) {
            [rows[0][lane], rows[1][lane], rows[2][lane]] = corner;
        }
        leaf.indices[lane].copy_from_slice(&index.to_le_bytes()[..3]);
        blocking += blocking_area(corners);
    }
    (leaf, blocking)
}
