//! Nodes and leaves as they lie in memory.

use bytemuck::{Pod, Zeroable};

use super::Bounds;

/// No path from a root to a leaf passes more nodes than this, both levels together.
pub const MAX_DEPTH: usize = 64;
/// Entries that a depth-first walk can need, with room to store eight children at once.
pub const STACK_LEN: usize = 8 * MAX_DEPTH;
/// The most triangles in one piece: a leaf has 24 bits for a triangle's index.
pub const MAX_PIECE_TRIANGLES: usize = 1 << 24;

/// What a node's slot points at: a node's index, or a leaf's with the top bit set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Child(pub u32);

impl Child {
    /// The bit that marks a leaf.
    pub const LEAF: u32 = 1 << 31;

    /// Points at a leaf.
    #[inline(always)]
    pub const fn leaf(index: u32) -> Self {
        Self(index | Self::LEAF)
    }

    /// Whether it points at a leaf.
    #[inline(always)]
    pub const fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// The index of the node or leaf.
    #[inline(always)]
    pub const fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// Up to eight children, one a lane: 256 bytes. Walks visit the highest slot first.
///
/// An unused slot has no layers and [`Bounds::EMPTY`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Node {
    /// `[axis][0]` holds the children's lower bounds and `[axis][1]` the upper, [padded](Bounds::padded).
    pub bounds: [[[f32; 8]; 2]; 3],
    /// Each a [`Child`].
    pub children: [u32; 8],
    /// The union of the layers below each child.
    pub layers: [u32; 8],
}

impl Node {
    /// A node with no children.
    pub const EMPTY: Self =
        Self { bounds: [[[f32::MAX; 8], [f32::MIN; 8]]; 3], children: [0; 8], layers: [0; 8] };

    /// Fills one slot.
    #[inline]
    pub fn set(&mut self, slot: usize, child: Child, bounds: Bounds, layers: u32) {
        for (axis, [lower, upper]) in self.bounds.iter_mut().enumerate() {
            lower[slot] = bounds.min[axis];
            upper[slot] = bounds.max[axis];
        }
        self.children[slot] = child.0;
        self.layers[slot] = layers;
    }

    /// The box of one slot.
    #[inline]
    pub fn child_bounds(&self, slot: usize) -> Bounds {
        Bounds { min: self.bounds.map(|axis| axis[0][slot]), max: self.bounds.map(|axis| axis[1][slot]) }
    }

    /// The box around every slot.
    pub fn total_bounds(&self) -> Bounds {
        (0..8).fold(Bounds::EMPTY, |total, slot| total.union(self.child_bounds(slot)))
    }

    /// The union of every slot's layers.
    pub fn total_layers(&self) -> u32 {
        self.layers.iter().fold(0, |total, layers| total | layers)
    }
}

/// Up to eight triangles of one piece, one a lane: 320 bytes.
///
/// The lanes from `len` up hold triangles shrunk to the first corner of lane 0. A freed leaf has no layers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Leaf {
    /// `[corner][axis][lane]`, exactly as the mesh gave them.
    pub corners: [[[f32; 8]; 3]; 3],
    /// The piece's layers.
    pub layers: u32,
    /// The piece's slot in the arena.
    pub piece: u16,
    /// Lanes in use.
    pub len: u16,
    /// Each lane's index in the piece's mesh, little-endian.
    pub indices: [[u8; 3]; 8],
}

impl Leaf {
    /// The corners of one lane's triangle.
    #[inline]
    pub fn triangle(&self, lane: usize) -> [[f32; 3]; 3] {
        self.corners.each_ref().map(|[x, y, z]| [x[lane], y[lane], z[lane]])
    }

    /// One lane's index in the piece's mesh.
    #[inline]
    pub fn index(&self, lane: usize) -> u32 {
        let [low, middle, high] = self.indices[lane];
        u32::from_le_bytes([low, middle, high, 0])
    }
}

/// A borrowed hierarchy. Node 0 is the root, and is always there.
#[derive(Clone, Copy, Debug)]
pub struct Bvh<'a> {
    /// The nodes.
    pub nodes: &'a [Node],
    /// The leaves, freed ones included.
    pub leaves: &'a [Leaf],
}
