//! The static geometry of a world, and rays against it.

mod contents;
mod ground;
mod mesh;
mod piece;
mod rays;
mod sweeps;
mod trace;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use glam::Vec3;
use throng_kernels::bvh::{Bounds, BoxProbe, Bvh, Leaf, MAX_PIECES, Walk};
use throng_kernels::lanes::Wide;
use throng_runtime::Heap;

use self::contents::Contents;
use self::ground::GroundMap;
use crate::base::{GeometryError, PieceId, StandardItems, standard_floats};

pub use mesh::{Aabb, Mesh};
pub(crate) use piece::piece_hash;
pub use piece::{LevelTriangle, Piece, PieceInfo, TriangleId};
pub use rays::{Blocker, Ray, RayHit, RayPhysics, Surface};
pub use sweeps::{CapsuleSweep, SweepHit, SweepPhysics};
pub use trace::LevelRays;

/// Static geometry: pieces of triangles under a two-level hierarchy.
///
/// A clone shares the triangles, so many worlds can use one level. Changing a shared level copies it first.
///
/// ```
/// use throng::{Level, Mesh, Ray, glam::Vec3};
///
/// let level = Level::new(&Mesh::cuboid(Vec3::new(4.0, 0.0, -5.0), Vec3::new(5.0, 2.0, 5.0))?);
/// let across = |y| Ray::new(Vec3::new(0.0, y, 0.0), Vec3::new(8.0, y, 0.0));
/// assert!(level.line_of_sight(&across(2.5)));
/// assert_eq!(level.cast_ray(&across(1.6)).map(|hit| hit.distance), Some(4.0));
/// # Ok::<(), throng::GeometryError>(())
/// ```
#[derive(Clone, Default)]
pub struct Level {
    contents: Arc<Contents>,
    offset: Vec3,
}

impl Level {
    /// The most pieces in one level.
    pub const MAX_PIECES: usize = MAX_PIECES;

    /// A level of one piece, on every layer. [`Level::default`] has none.
    ///
    /// # Panics
    /// If memory runs out. [`add_piece`](Self::add_piece) reports that.
    pub fn new(mesh: &Mesh) -> Self {
        let mut level = Self::default();
        level.add_piece(Piece::new(mesh, u32::MAX)).expect("no memory for a level");
        level
    }

    pub(crate) fn empty_in(heap: &Heap) -> Self {
        Self { contents: Arc::new(Contents::empty_in(heap)), offset: Vec3::ZERO }
    }

    /// The same level, held in `heap`.
    pub(crate) fn held_in(&self, heap: &Heap) -> Result<Self, GeometryError> {
        if !heap.must_copy_from(self.contents.heap()) {
            return Ok(self.clone());
        }
        Ok(Self { contents: Arc::new(self.contents.copy_in(heap, &[])?), ..*self })
    }

    /// Whether they are clones, and neither has been edited since.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.contents, &other.contents)
    }

    /// Changes the contents, or a copy if they are shared. On an error the level keeps those that it had.
    fn change<R>(
        &mut self,
        coming: &[Piece],
        change: impl FnOnce(&mut Contents) -> Result<R, GeometryError>,
    ) -> Result<R, GeometryError> {
        if let Some(contents) = Arc::get_mut(&mut self.contents) {
            return change(contents);
        }
        let mut contents = self.contents.copy_in(self.contents.heap(), coming)?;
        let outcome = change(&mut contents)?;
        self.contents = Arc::new(contents);
        Ok(outcome)
    }

    /// Adds a piece, at the cost of copying it, and rebuilding the top level and the ground map around it.
    pub fn add_piece(&mut self, piece: Piece) -> Result<PieceId, GeometryError> {
        Ok(self.replace_pieces(&[], alloc::vec![piece])?[0])
    }

    /// Removes a piece. Later pieces use its memory again.
    pub fn remove_piece(&mut self, piece: PieceId) -> Result<(), GeometryError> {
        self.replace_pieces(&[piece], Vec::new()).map(drop)
    }

    /// Removes and adds many pieces, and rebuilds the top level once. Returns the new pieces' ids, in order.
    pub fn replace_pieces(
        &mut self,
        remove: &[PieceId],
        add: Vec<Piece>,
    ) -> Result<Vec<PieceId>, GeometryError> {
        if let Some(&stale) = remove.iter().find(|&&piece| self.piece(piece).is_none()) {
            return Err(GeometryError::StalePiece(stale));
        }
        let mut slots: Vec<_> = remove.iter().map(|piece| piece.slot as u16).collect();
        slots.sort_unstable();
        slots.dedup();
        if self.pieces().count() - slots.len() + add.len() > Self::MAX_PIECES {
            return Err(GeometryError::TooManyPieces);
        }
        standard_floats(|| self.change(&add, |contents| contents.edit(&slots, &add)))
    }

    /// Makes room for about this many more triangles, so that streaming them in never moves those already here.
    /// At most [`Mesh::MAX_TRIANGLES`] are reserved.
    pub fn reserve(&mut self, triangles: usize) -> Result<(), GeometryError> {
        let leaves = triangles.min(Mesh::MAX_TRIANGLES).div_ceil(5);
        self.change(&[], |contents| Ok(contents.arena.reserve(leaves.div_ceil(3), leaves)?))
    }

    /// One piece, unless its id is stale.
    pub fn piece(&self, id: PieceId) -> Option<&PieceInfo> {
        self.contents.pieces.get(id.slot as usize)?.as_ref().filter(|piece| piece.id == id)
    }

    /// Whether it may be `earlier`, or a clone of it, after some edits. Edits never give an id twice.
    pub(crate) fn descends_from(&self, earlier: &Self) -> bool {
        let newest = earlier.contents.last_serial;
        let is_kept_or_new =
            |piece: &PieceInfo| piece.id.serial > newest || earlier.piece(piece.id) == Some(piece);
        self.contents.last_serial >= newest && self.pieces().all(is_kept_or_new)
    }

    /// Every piece.
    pub fn pieces(&self) -> impl Iterator<Item = &PieceInfo> {
        self.contents.pieces.iter().flatten()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pieces().next().is_none()
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.pieces().map(|piece| piece.triangles).sum()
    }

    /// One triangle, such as [what a ray hit](Surface::Level), unless its piece is stale or has no such index.
    pub fn triangle(&self, id: TriangleId) -> Option<LevelTriangle> {
        standard_floats(|| {
            let slot = self.piece(id.piece)?.id.slot();
            let leaf = *self.contents.triangle_leaves[usize::from(slot)].get(id.index as usize)?;
            let leaf = self.contents.arena.piece_leaves(slot).get(leaf as usize)?;
            self.leaf_triangles(leaf).find(|triangle| triangle.id == id)
        })
    }

    /// Every triangle, piece by piece, in the hierarchy's order.
    pub fn triangles(&self) -> impl Iterator<Item = LevelTriangle> {
        let leaves = self.pieces().flat_map(|piece| self.contents.arena.piece_leaves(piece.id.slot as u16));
        StandardItems::new(leaves.flat_map(|leaf| self.leaf_triangles(leaf)))
    }

    /// The triangles on `layers` whose own boxes overlap `area`.
    pub fn triangles_in(&self, area: Aabb, layers: u32) -> impl Iterator<Item = LevelTriangle> {
        let bounds = |area: Aabb| Bounds { min: area.min.into(), max: area.max.into() };
        let probe =
            BoxProbe { bounds: standard_floats(|| bounds(area.moved(-self.offset)).padded()), layers };
        let bvh = self.bvh();
        let mut walk = Walk::new();
        let found = core::iter::from_fn(move || walk.next_leaf::<Wide>(bvh.nodes, &probe))
            .flat_map(move |index| self.leaf_triangles(&bvh.leaves[index]))
            .filter(move |triangle| Bounds::around(triangle.corners.map(Vec3::into)).overlaps(&bounds(area)));
        StandardItems::new(found)
    }

    fn leaf_triangles(&self, leaf: &Leaf) -> impl Iterator<Item = LevelTriangle> {
        (0..usize::from(leaf.len)).filter_map(move |lane| {
            let corners = leaf.triangle(lane).map(|corner| Vec3::from(corner) + self.offset);
            Some(LevelTriangle { id: self.triangle_id(leaf, lane)?, layers: leaf.layers, corners })
        })
    }

    fn triangle_id(&self, leaf: &Leaf, lane: usize) -> Option<TriangleId> {
        let piece = self.contents.pieces.get(usize::from(leaf.piece))?.as_ref()?.id;
        Some(TriangleId { piece, index: leaf.index(lane) })
    }

    /// The box around every triangle in the world, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        standard_floats(|| {
            let boxes = self.pieces().filter_map(|piece| piece.bounds);
            let total = boxes.reduce(Aabb::union)?;
            Some(total.moved(self.offset))
        })
    }

    /// A hash of the pieces' triangles and layers. It does not depend on the pieces' order or on the offset.
    pub fn hash(&self) -> u64 {
        self.contents.hash
    }

    /// Where the level's own origin lies in the world. Pieces are always given in the level's own space.
    pub fn offset(&self) -> Vec3 {
        self.offset
    }

    /// Moves the whole level. No triangle is rewritten, so this is free and can be undone exactly.
    pub fn set_offset(&mut self, offset: Vec3) -> Result<(), GeometryError> {
        standard_floats(|| {
            if !in_range(offset) {
                return Err(GeometryError::Offset(offset));
            }
            self.offset = offset;
            Ok(())
        })
    }

    /// The hierarchy as kernels read it, in the level's own space.
    #[inline]
    pub fn bvh(&self) -> Bvh<'_> {
        self.contents.arena.bvh()
    }

    pub(crate) fn ground_map(&self) -> &GroundMap {
        &self.contents.ground
    }

    /// Bytes in the ground map, which lets characters cross open ground without sweeps.
    pub fn ground_map_bytes(&self) -> usize {
        self.contents.ground.bytes()
    }

    /// Bytes in the hierarchy, triangles included. Reserved room is not counted.
    pub fn bvh_bytes(&self) -> usize {
        size_of_val(self.bvh().nodes) + size_of_val(self.bvh().leaves)
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Level")
            .field("pieces", &self.pieces().count())
            .field("triangles", &self.triangle_count())
            .field("offset", &self.offset)
            .finish_non_exhaustive()
    }
}

/// Whether the ray kernels can take a point. False for NaN.
pub(crate) fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(throng_kernels::rays::MAX_COORDINATE)).all()
}
