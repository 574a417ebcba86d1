//! The parts that a level is streamed in.

use core::fmt;

use glam::Vec3;
use throng_kernels::bvh::Tree;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Aabb, Mesh};
use crate::base::PieceId;

/// A mesh with its hierarchy built, ready to add to a [`Level`](super::Level).
///
/// Building is the slow part of streaming, and needs no level: do it on a loading thread.
///
/// ```
/// use throng::{Level, Mesh, Piece, Vec3};
///
/// let mut level = Level::default();
/// let hut = level.add_piece(Piece::new(&Mesh::cuboid(Vec3::ZERO, Vec3::splat(3.0))?, u32::MAX))?;
/// assert_eq!(level.triangle_count(), 12);
/// level.remove_piece(hut)?;
/// # Ok::<(), throng::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Piece {
    pub(crate) tree: Tree,
    pub(super) layers: u32,
    pub(super) triangles: usize,
    pub(crate) hash: u64,
}

impl Piece {
    /// Builds a piece. A ray or a body meets it only if their masks share a bit with `layers`.
    pub fn new(mesh: &Mesh, layers: u32) -> Self {
        let triangles = mesh.triangles().len();
        let tree = Tree::build(triangles, |index| mesh.triangle(index).map(Vec3::into), layers);
        Self { tree, layers, triangles, hash: hash(mesh, layers) }
    }
}

fn hash(mesh: &Mesh, layers: u32) -> u64 {
    let mut hasher = Xxh3Default::new();
    hasher.update(&layers.to_le_bytes());
    let mut block = [[Vec3::ZERO; 3]; 128];
    let mut corners = mesh.corners();
    while corners.len() > 0 {
        let len = block.iter_mut().zip(&mut corners).map(|(slot, triangle)| *slot = triangle).count();
        hasher.update(bytemuck::cast_slice(&block[..len]));
    }
    hasher.digest()
}

/// What a level knows of one of its pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PieceInfo {
    /// Its id.
    pub id: PieceId,
    /// Its layer mask.
    pub layers: u32,
    /// How many triangles it has.
    pub triangles: usize,
    /// The box around them in the level's own space, if there are any.
    pub bounds: Option<Aabb>,
    /// A hash of its triangles and layers.
    pub hash: u64,
}

/// Names a triangle for as long as its piece is in the level, whatever other pieces come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriangleId {
    /// Its piece.
    pub piece: PieceId,
    /// Its index in that piece's mesh.
    pub index: u32,
}

impl fmt::Display for TriangleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "triangle {} of {}", self.index, self.piece)
    }
}

/// One triangle of a level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelTriangle {
    /// Its id.
    pub id: TriangleId,
    /// Its piece's layer mask.
    pub layers: u32,
    /// Its corners in the world.
    pub corners: [Vec3; 3],
}
