//! A level's triangles as an edit will leave them. The map is built first, since that may run out of memory.

use throng_kernels::bvh::{Arena, Bounds, BoxProbe, Bvh, Leaf, Walk};
use throng_kernels::lanes::Wide;
use throng_runtime::Heap;

use crate::level::{Aabb, Piece, PieceInfo};

pub(crate) struct Triangles<'a> {
    pub arena: &'a Arena<Heap>,
    /// By slot, the arena's pieces that stay.
    pub kept: &'a [Option<PieceInfo>],
    pub added: &'a [Piece],
}

/// One piece, whether it is kept or added.
pub(super) struct Part<'a> {
    pub hash: u64,
    pub triangles: usize,
    pub bounds: Aabb,
    pub leaves: &'a [Leaf],
}

impl<'a> Triangles<'a> {
    /// The pieces that have any triangles.
    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'a>> {
        let kept =
            self.kept.iter().flatten().filter_map(|&PieceInfo { id, hash, triangles, bounds, .. }| {
                Some(Part { hash, triangles, bounds: bounds?, leaves: self.arena.piece_leaves(id.slot()) })
            });
        let added = self.added.iter().filter_map(|&Piece { ref tree, hash, triangles, .. }| {
            Some(Part {
                hash,
                triangles,
                bounds: Aabb::from_bounds(tree.bounds())?,
                leaves: tree.bvh().leaves,
            })
        });
        kept.chain(added)
    }

    /// Each leaf that may reach into `bounds`, with its piece's hash.
    pub(super) fn leaves_in(&self, bounds: Bounds) -> impl Iterator<Item = (u64, &'a Leaf)> {
        let kept = leaves_in(self.arena.bvh(), bounds)
            .filter_map(|leaf| Some((self.kept[usize::from(leaf.piece)]?.hash, leaf)));
        let near = self.added.iter().filter(move |piece| piece.tree.bounds().padded().overlaps(&bounds));
        kept.chain(
            near.flat_map(move |piece| leaves_in(piece.tree.bvh(), bounds).map(|leaf| (piece.hash, leaf))),
        )
    }
}

fn leaves_in(bvh: Bvh<'_>, bounds: Bounds) -> impl Iterator<Item = &Leaf> {
    let probe = BoxProbe { bounds, layers: u32::MAX };
    let mut walk = Walk::new();
    core::iter::from_fn(move || Some(&bvh.leaves[walk.next_leaf::<Wide>(bvh.nodes, &probe)?]))
}
