//! The parts that a level is streamed in.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use glam::Vec3;
use throng_kernels::bvh::Tree;
use throng_runtime::wire::{Format, Reader, Writer};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Aabb, Mesh};
use crate::base::{Error, GeometryError, PieceId, standard_floats};

const FORMAT: Format = Format { name: "throng level piece", magic: *b"THRNGPCE", version: 1 };

/// A mesh with its hierarchy built, ready to add to a [`Level`](super::Level).
///
/// Building is slow, and needs no level: do it on a loading thread, or offline with [`to_bytes`](Self::to_bytes).
/// A clone is cheap.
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
    pub(super) tree: Arc<Tree>,
    pub(super) layers: u32,
    pub(super) triangles: usize,
    pub(super) hash: u64,
}

impl Piece {
    /// Builds a piece. A ray or a body meets it only if their masks share a bit with `layers`.
    ///
    /// # Panics
    /// If memory runs out.
    pub fn new(mesh: &Mesh, layers: u32) -> Self {
        Self::try_new(mesh, layers).expect("no memory for a piece")
    }

    /// As [`new`](Self::new), with an error if memory runs out.
    pub fn try_new(mesh: &Mesh, layers: u32) -> Result<Self, GeometryError> {
        standard_floats(|| {
            let triangles = mesh.triangles().len();
            let tree = Tree::try_build(triangles, |index| mesh.triangle(index).map(Vec3::into), layers)?;
            Ok(Self { tree: Arc::new(tree), layers, triangles, hash: piece_hash(mesh, layers) })
        })
    }

    /// The saved form: versioned, checksummed, and the same on every CPU.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(&FORMAT);
        writer.u32(self.layers);
        writer.u32(self.triangles as u32);
        writer.u64(self.hash);
        self.tree.sections().into_iter().for_each(|section| writer.bytes(section));
        writer.finish()
    }

    /// Reads the saved form, at about the cost of copying it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        standard_floats(|| {
            let mut reader = Reader::open(&FORMAT, bytes)?;
            let layers = reader.u32()?;
            let triangles = reader.u32()? as usize;
            let hash = reader.u64()?;
            let sections = [reader.bytes()?, reader.bytes()?, reader.bytes()?];
            let tree = Tree::from_sections(sections, triangles)
                .map_err(GeometryError::from)?
                .ok_or(reader.damaged())?;
            reader.finish()?;
            Ok(Self { tree: Arc::new(tree), layers, triangles, hash })
        })
    }

    pub(super) fn info(&self, id: PieceId) -> PieceInfo {
        let Self { layers, triangles, hash, .. } = *self;
        PieceInfo { id, layers, triangles, bounds: Aabb::from_bounds(self.tree.bounds()), hash }
    }
}

pub(crate) fn piece_hash(mesh: &Mesh, layers: u32) -> u64 {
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
