//! Why geometry is refused.

use glam::Vec3;
use throng_kernels::bvh::{MAX_PIECE_TRIANGLES, MAX_PIECES};
use throng_kernels::rays::MAX_COORDINATE;

use throng_runtime::OutOfMemory;

use super::PieceId;

/// Why a mesh or a change to a level was refused. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum GeometryError {
    /// A vertex is NaN, infinite or too far out.
    #[error("vertex {index} is {position}: coordinates must be finite and within {MAX_COORDINATE} m of zero")]
    Vertex { index: usize, position: Vec3 },
    /// A triangle names a vertex that the mesh lacks.
    #[error("triangle {triangle} uses vertex {vertex}, but the mesh has {vertices} vertices")]
    Index { triangle: usize, vertex: u32, vertices: usize },
    /// A mesh would have more than [`Mesh::MAX_TRIANGLES`](crate::Mesh::MAX_TRIANGLES).
    #[error("{0} triangles are too many for one mesh: split it into pieces of at most {MAX_PIECE_TRIANGLES}")]
    TooManyTriangles(usize),
    /// A mesh would have more vertices than its indices can name.
    #[error("{0} vertices are too many for 32-bit indices")]
    TooManyVertices(usize),
    /// A height field is not a grid of at least 2 by 2 heights.
    #[error(
        "{heights} heights do not make at least 2 whole rows of `columns` = {columns}, which must be 2 or more"
    )]
    HeightFieldShape { heights: usize, columns: usize },
    /// A height field's spacing is not a positive number.
    #[error("`spacing` is {0}: it must be finite and above 0")]
    HeightFieldSpacing(f32),
    /// A level would have more than [`Level::MAX_PIECES`](crate::Level::MAX_PIECES).
    #[error("a level holds at most {MAX_PIECES} pieces")]
    TooManyPieces,
    /// The piece was removed, or belongs to another level.
    #[error("{0:?} is not in the level")]
    StalePiece(PieceId),
    /// A level's offset is NaN, infinite or too far out.
    #[error("the level's offset would be {0}: it must be finite and within {MAX_COORDINATE} m of zero")]
    Offset(Vec3),
    /// A polygon of a navigation mesh cannot be used. Polygons count from 0.
    #[error("polygon {polygon} of the navigation mesh {fault}")]
    Polygon { polygon: usize, fault: &'static str },
    /// A link of a navigation mesh cannot be used. Links count from 0.
    #[error("link {link} of the navigation mesh {fault}")]
    Link { link: usize, fault: &'static str },
    /// There would be more than [`MAX_POLYGONS`](crate::MAX_POLYGONS).
    #[error("a world's navigation meshes hold at most 4194304 polygons, none of them over 32 m wide")]
    TooManyPolygons,
    /// A world's navigation meshes would be for more than 16 sizes of body.
    #[error("a world has navigation meshes for at most 16 sizes of body")]
    TooManyBodySizes,
    /// An allocator had no room.
    #[error("no memory for the geometry: {0}")]
    OutOfMemory(#[from] OutOfMemory),
    /// The world's level or navigation meshes have changed since the [`LevelEdit`](crate::LevelEdit) began.
    #[error("the level or its navigation meshes have changed since this edit began: begin another")]
    StaleEdit,
}

impl From<throng_kernels::bvh::OutOfMemory> for GeometryError {
    fn from(refused: throng_kernels::bvh::OutOfMemory) -> Self {
        OutOfMemory { bytes: refused.bytes }.into()
    }
}
