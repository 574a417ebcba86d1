//! The static geometry, and rays through it and the obstacles.

use alloc::vec::Vec;

use throng_runtime::Heap;

use super::World;
use crate::base::{Error, GeometryError, PieceId, standard_floats};
use crate::frame::SceneAccess;
use crate::level::{Aabb, Blocker, Level, Piece, PieceInfo, Ray, RayHit, RayPhysics};
use crate::nav::NavMeshes;
use crate::obstacles::Scene;

impl World {
    /// The static geometry. A new world's is empty.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Replaces the static geometry, and its offset with it. An edited clone of the present level counts as streaming.
    ///
    /// A world [with an allocator](Self::with_allocator) copies the level there. If there is no room, the level stays in
    /// the memory that it has.
    pub fn set_level(&mut self, level: Level) {
        let held = self.set_level_in(&level, &self.store.heap());
        held.or_else(|_| self.set_level_in(&level, &Heap::GLOBAL))
            .expect("no memory to join navigation meshes");
    }

    /// As [`set_level`](Self::set_level), with an error if the world's allocator has no room.
    pub fn try_set_level(&mut self, level: &Level) -> Result<(), Error> {
        Ok(self.set_level_in(level, &self.store.heap())?)
    }

    fn set_level_in(&mut self, level: &Level, heap: &Heap) -> Result<(), GeometryError> {
        let is_streamed = level.descends_from(&self.level);
        let nav = self.nav.without_pieces(|piece| !is_streamed || level.piece(piece).is_none(), heap)?;
        self.install_level(level.held_in(heap)?, nav);
        self.store.get_mut(self.stages.obstacles.level_offset)[0] = level.offset();
        Ok(())
    }

    pub(super) fn install_level(&mut self, level: Level, nav: NavMeshes) {
        let old = core::mem::replace(&mut self.level, level);
        self.set_nav(nav);
        self.match_field();
        if self.level.descends_from(&old) {
            self.note_streaming(&old.pieces().copied().collect::<Vec<_>>());
        } else {
            self.forget_unloaded_pieces();
        }
    }

    /// Adds a piece at once, which takes as long as [`Level::add_piece`]. In a running game, use a [`LevelEdit`](crate::LevelEdit).
    pub fn add_piece(&mut self, piece: Piece) -> Result<PieceId, Error> {
        Ok(self.replace_pieces(&[], alloc::vec![piece])?[0])
    }

    /// Streams a piece out of the level. Bodies on it, and those that walk up to it, wait until it is back.
    pub fn remove_piece(&mut self, piece: PieceId) -> Result<(), Error> {
        self.replace_pieces(&[piece], Vec::new()).map(drop)
    }

    /// Streams many pieces out and in at once. See [`Level::replace_pieces`].
    pub fn replace_pieces(&mut self, remove: &[PieceId], add: Vec<Piece>) -> Result<Vec<PieceId>, Error> {
        let old: Vec<_> = self.level.pieces().copied().collect();
        let nav = self.nav.without_pieces(|piece| remove.contains(&piece), &self.store.heap())?;
        let added = self.level.replace_pieces(remove, add)?;
        self.set_nav(nav);
        self.match_field();
        self.note_streaming(&old);
        Ok(added)
    }

    /// Says that the pieces removed so far will not be back, as when a bridge is destroyed. Those who wait on them fall.
    pub fn forget_unloaded_pieces(&mut self) {
        self.stages.obstacles.unloaded.forget(&mut self.store);
    }

    fn note_streaming(&mut self, old: &[PieceInfo]) {
        standard_floats(|| {
            let offset = self.level.offset();
            self.stages.obstacles.unloaded.note_edit(&mut self.store, old, &self.level, |store, gap| {
                let around = |feet| Aabb { min: feet - offset - 1.0, max: feet - offset + 1.0 };
                self.stages.agents.positions(store).any(|feet: glam::Vec3| gap.touches(around(feet)))
            });
        })
    }

    /// Gives the level the offset that the store holds: after a shift, and after a restore.
    pub(crate) fn sync_level_offset(&mut self) {
        // Only a damaged snapshot holds an offset that is refused; the level then stays where it is.
        let _ = self.level.set_offset(self.store.get(self.stages.obstacles.level_offset)[0]);
    }

    /// The level and the obstacles as they stand, for batches of rays between frames.
    pub fn scene(&self) -> Scene<'_> {
        let obstacles = self.stages.obstacles.between_frames(&self.store, &self.shapes);
        Scene { obstacles, ..Scene::new(&self.level, &self.kernels) }
    }

    /// What a job of the host's needs to cast rays.
    pub fn scene_access(&self) -> SceneAccess {
        SceneAccess(self.stages.obstacles)
    }

    /// Whether neither the level nor an obstacle blocks one ray, at once.
    pub fn line_of_sight(&self, ray: &Ray) -> Result<bool, Error> {
        standard_floats(|| {
            ray.check()?;
            let mut blocker = [Blocker::NONE];
            self.scene().any_hits(core::slice::from_ref(ray), &mut blocker);
            Ok(!blocker[0].is_blocked())
        })
    }

    /// The first triangle or obstacle along one ray, at once.
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<RayHit>, Error> {
        standard_floats(|| {
            ray.check()?;
            Ok(self.scene().first_hit(ray))
        })
    }
}
