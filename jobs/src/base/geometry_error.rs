//! Why geometry is refused.

use glam::Vec3;
use throng_kernels::bvh::{MAX_PIECE_TRIANGLES, MAX_PIECES};
use throng_kernels::rays::MAX_COORDINATE;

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
}
