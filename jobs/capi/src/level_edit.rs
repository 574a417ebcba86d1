//! Streaming without a stall.

use alloc::boxed::Box;

use throng::{LevelEdit, NavMeshId, PieceId};

use crate::nav::{ThrongNavMesh, ThrongNavMeshId, nav_mesh_for};
use crate::pieces::{ThrongPiece, ThrongPieceId, piece_for};
use crate::space::Space;
use crate::status::{ThrongError, ThrongStatus, answer, call, give, need};
use crate::world::{self, ThrongWorld, read};

/// Changes to a world's level and navigation meshes, made on any one thread while the world runs. The first change
/// copies the level. Its ids hold in the world once it is applied.
pub struct ThrongLevelEdit {
    edit: LevelEdit,
    space: Space,
}

/// Starts from the world's present level and meshes. It copies nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_create(
    world: Option<&ThrongWorld>,
    edit: Option<&mut *mut ThrongLevelEdit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| give(edit, || Ok(ThrongLevelEdit { edit: world.begin_level_edit(), space })))
}

/// After `throng_apply_level_edit` this frees the old level, so call it on a loading thread.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_destroy(edit: Option<Box<ThrongLevelEdit>>) {
    drop(edit);
}

/// Copies `piece` in. The caller still destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_add_piece(
    edit: Option<&mut ThrongLevelEdit>,
    piece: Option<&ThrongPiece>,
    id: Option<&mut ThrongPieceId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        let ThrongLevelEdit { edit, space } = need(edit, "edit")?;
        answer(id, || Ok(ThrongPieceId { bits: edit.add_piece(piece_for(*space, piece)?)?.to_bits() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_remove_piece(
    edit: Option<&mut ThrongLevelEdit>,
    id: ThrongPieceId,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || Ok(need(edit, "edit")?.edit.remove_piece(PieceId::from_bits(id.bits))?))
}

/// The mesh goes when `piece` does. With a `piece` of 0 it stays until it is removed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_add_nav_mesh(
    edit: Option<&mut ThrongLevelEdit>,
    piece: ThrongPieceId,
    mesh: Option<&ThrongNavMesh>,
    id: Option<&mut ThrongNavMeshId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        let ThrongLevelEdit { edit, space } = need(edit, "edit")?;
        let mesh = nav_mesh_for(*space, mesh)?;
        answer(id, || {
            let added = match piece.bits {
                0 => edit.add_nav_mesh(mesh),
                bits => edit.add_piece_nav_mesh(PieceId::from_bits(bits), mesh),
            };
            Ok(ThrongNavMeshId { number: added?.0 })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_level_edit_remove_nav_mesh(
    edit: Option<&mut ThrongLevelEdit>,
    id: ThrongNavMeshId,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || Ok(need(edit, "edit")?.edit.remove_nav_mesh(NavMeshId(id.number))?))
}

/// Takes the edit's level and meshes, in a time that does not depend on their triangles. It is refused if the world's
/// have changed since the edit began.
#[unsafe(no_mangle)]
pub extern "C" fn throng_apply_level_edit(
    world: Option<&mut ThrongWorld>,
    edit: Option<&ThrongLevelEdit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    world::edit(world, error, |world| Ok(world.apply_level_edit(&need(edit, "edit")?.edit)?))
}
