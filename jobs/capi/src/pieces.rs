//! The pieces that the built-in level is made of.

use alloc::boxed::Box;

use throng::{Mesh, Piece, PieceId};

use crate::space::{Space, ThrongConvention};
use crate::status::{Outcome, ThrongError, ThrongStatus, answer, array, call, give, need};
use crate::types::{ThrongBytes, ThrongVec3};
use crate::world::{ThrongWorld, edit};

/// Two-sided triangles. They are copied.
#[repr(C)]
pub struct ThrongMesh {
    pub vertices: *const ThrongVec3,
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: *const u32,
    pub triangle_count: usize,
}

pub(crate) unsafe fn mesh_from(space: Space, mesh: Option<&ThrongMesh>) -> Outcome<Mesh> {
    let mesh = need(mesh, "mesh")?;
    // SAFETY: the header's contract.
    let (vertices, triangles) = unsafe {
        let triangles = array(mesh.indices.cast::<[u32; 3]>(), mesh.triangle_count, "indices")?;
        (array(mesh.vertices, mesh.vertex_count, "vertices")?, triangles)
    };
    Ok(Mesh::from_host(bytemuck::cast_slice(vertices), triangles, space.0)?)
}

/// Part of a level, ready to be added to a world.
pub struct ThrongPiece {
    piece: Piece,
    /// `None` if it was loaded, and so suits any world.
    origin: Option<Space>,
}

/// The piece, if it suits a world with this convention.
pub(crate) fn piece_for(space: Space, piece: Option<&ThrongPiece>) -> Outcome<Piece> {
    let ThrongPiece { piece, origin } = need(piece, "piece")?;
    space.check_origin(*origin, "piece").map(|()| piece.clone())
}

unsafe fn build(space: Space, mesh: Option<&ThrongMesh>, layers: u32) -> Outcome<ThrongPiece> {
    // SAFETY: the header's contract.
    let mesh = unsafe { mesh_from(space, mesh) }?;
    Ok(ThrongPiece { piece: Piece::try_new(&mesh, layers)?, origin: Some(space) })
}

/// Builds a piece's BVH. It is slow, touches no world, and can run on a loading thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_piece_create(
    mesh: Option<&ThrongMesh>,
    layers: u32,
    piece: Option<&mut *mut ThrongPiece>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    call(error, || give(piece, || unsafe { build(Space::default(), mesh, layers) }))
}

/// As `throng_piece_create`, for a world that has this convention.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_piece_create_in(
    convention: Option<&ThrongConvention>,
    mesh: Option<&ThrongMesh>,
    layers: u32,
    piece: Option<&mut *mut ThrongPiece>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    call(error, || give(piece, || unsafe { build(Space::new(convention)?, mesh, layers) }))
}

/// The saved form, for a tool that builds pieces offline: versioned, checksummed, and the same on every CPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_piece_to_bytes(
    piece: Option<&ThrongPiece>,
    bytes: Option<&mut *mut ThrongBytes>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(bytes, || Ok(ThrongBytes(need(piece, "piece")?.piece.to_bytes()))))
}

/// Loads a piece, at about the cost of copying it. It touches no world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_piece_from_bytes(
    bytes: *const u8,
    size: usize,
    piece: Option<&mut *mut ThrongPiece>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    let load = || Ok(Piece::from_bytes(unsafe { array(bytes, size, "bytes") }?)?);
    call(error, || give(piece, || load().map(|piece| ThrongPiece { piece, origin: None })))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_piece_destroy(piece: Option<Box<ThrongPiece>>) {
    drop(piece);
}

/// Names a piece in a world's level.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongPieceId {
    pub bits: u64,
}

/// Copies `piece` into the level at once, which is slow: a running game uses a `ThrongLevelEdit`. The caller still
/// destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_piece(
    world: Option<&mut ThrongWorld>,
    piece: Option<&ThrongPiece>,
    id: Option<&mut ThrongPieceId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(id, || Ok(ThrongPieceId { bits: world.add_piece(piece_for(space, piece)?)?.to_bits() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_piece(
    world: Option<&mut ThrongWorld>,
    id: ThrongPieceId,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_piece(PieceId::from_bits(id.bits))?))
}

/// Says that the pieces removed so far will not be back. Bodies that wait on them fall.
#[unsafe(no_mangle)]
pub extern "C" fn throng_forget_unloaded_pieces(
    world: Option<&mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.forget_unloaded_pieces();
        Ok(())
    })
}
