//! Streaming without a stall: the slow work is done away from the world, which then only swaps pointers.

use alloc::vec::Vec;

use throng_runtime::Heap;

use super::World;
use crate::base::{Error, GeometryError, NavMeshId, PieceId};
use crate::level::{Level, Piece};
use crate::nav::{NavMesh, NavMeshes};

/// Changes to a world's level and navigation meshes, made on any thread while the world runs.
///
/// The first change copies the level, so two are in memory until the edit is dropped. Its calls are those of [`World`].
///
/// ```
/// use throng::{Mesh, Piece, Serial, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let district = Mesh::cuboid(Vec3::ZERO, Vec3::ONE)?;
///
/// let mut edit = world.begin_level_edit();
/// let loading = std::thread::spawn(move || edit.add_piece(Piece::new(&district, u32::MAX)).map(|_| edit));
/// while !loading.is_finished() {
///     world.step(1.0 / 60.0, &Serial)?;
/// }
/// let edit = loading.join().unwrap()?;
/// world.apply_level_edit(&edit)?;
/// assert_eq!(world.level().triangle_count(), 12);
/// # Ok::<(), throng::Error>(())
/// ```
pub struct LevelEdit {
    level: Level,
    nav: NavMeshes,
    /// What the world had. Holding it keeps the world from freeing it in a frame.
    before: (Level, NavMeshes),
    heap: Heap,
}

impl LevelEdit {
    /// The level as it will be.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The id holds in the world once the edit is applied.
    pub fn add_piece(&mut self, piece: Piece) -> Result<PieceId, Error> {
        Ok(self.replace_pieces(&[], alloc::vec![piece])?[0])
    }

    /// See [`World::remove_piece`].
    pub fn remove_piece(&mut self, piece: PieceId) -> Result<(), Error> {
        self.replace_pieces(&[piece], Vec::new()).map(drop)
    }

    /// See [`World::replace_pieces`].
    pub fn replace_pieces(&mut self, remove: &[PieceId], add: Vec<Piece>) -> Result<Vec<PieceId>, Error> {
        let nav = self.nav.without_pieces(|piece| remove.contains(&piece), &self.heap)?;
        let added = self.level.replace_pieces(remove, add)?;
        self.nav = nav;
        Ok(added)
    }

    /// See [`World::add_nav_mesh`].
    pub fn add_nav_mesh(&mut self, mesh: &NavMesh) -> Result<NavMeshId, Error> {
        self.add_to_nav(mesh, None)
    }

    /// See [`World::add_piece_nav_mesh`].
    pub fn add_piece_nav_mesh(&mut self, piece: PieceId, mesh: &NavMesh) -> Result<NavMeshId, Error> {
        self.level.piece(piece).ok_or(GeometryError::StalePiece(piece))?;
        self.add_to_nav(mesh, Some(piece))
    }

    fn add_to_nav(&mut self, mesh: &NavMesh, piece: Option<PieceId>) -> Result<NavMeshId, Error> {
        let (nav, id) = self.nav.with(mesh, piece, &self.heap)?;
        self.nav = nav;
        Ok(id)
    }

    /// See [`World::remove_nav_mesh`].
    pub fn remove_nav_mesh(&mut self, id: NavMeshId) -> Result<(), Error> {
        self.nav = self.nav.without(id, &self.heap)?;
        Ok(())
    }
}

impl core::fmt::Debug for LevelEdit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("LevelEdit").field("level", &self.level).finish_non_exhaustive()
    }
}

impl World {
    /// Starts from the present level and navigation meshes. It copies nothing yet.
    pub fn begin_level_edit(&self) -> LevelEdit {
        let before = (self.level.clone(), self.nav.clone());
        LevelEdit { level: self.level.clone(), nav: self.nav.clone(), before, heap: self.store.heap() }
    }

    /// Takes the edit's level and meshes, in a time that does not depend on their triangles. Dropping the edit then
    /// frees the old ones, so drop it on a loading thread.
    ///
    /// It is refused if either has changed since the edit began; a shift of the origin does not count. The world grows
    /// if the meshes have more than [`Capacity::nav_polygons`](crate::Capacity::nav_polygons).
    pub fn apply_level_edit(&mut self, edit: &LevelEdit) -> Result<(), Error> {
        if !(self.level.is_clone_of(&edit.before.0) && self.nav.is_clone_of(&edit.before.1)) {
            return Err(GeometryError::StaleEdit.into());
        }
        let mut level = edit.level.clone();
        level.set_offset(self.level.offset())?;
        self.make_room_for_nav(&edit.nav)?;
        self.install_level(level, edit.nav.clone());
        Ok(())
    }
}
