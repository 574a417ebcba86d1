//! Adding, changing and removing obstacles.

use bytemuck::Zeroable;
use glam::Quat;
use throng_runtime::Store;

use super::Obstacles;
use super::def::ObstacleDef;
use super::shapes::Shapes;
use super::state::{ObstacleRow, Upkeep};
use crate::base::{Error, ObstacleId, ShapeId};

impl Obstacles {
    pub fn add(&self, store: &mut Store, shapes: &Shapes, def: &ObstacleDef) -> Result<ObstacleId, Error> {
        let contents = def.to_row(shapes)?;
        let full =
            Error::Full { setting: "capacity.obstacles", capacity: store.layout().capacity(self.keys.table) };
        let (handle, row) = self.keys.insert(store).or(Err(full))?;
        store.get_mut(self.rows)[row] = contents;
        self.rows_changed(store);
        Ok(ObstacleId(handle))
    }

    pub fn remove(&self, store: &mut Store, id: ObstacleId) -> Result<(), Error> {
        self.keys.remove(store, id.0).ok_or(Error::StaleObstacle(id))?;
        self.rows_changed(store);
        Ok(())
    }

    pub fn get(&self, store: &Store, id: ObstacleId) -> Result<ObstacleDef, Error> {
        let ObstacleRow { shape, now, layers, user_data, .. } = store.get(self.rows)[self.row(store, id)?];
        Ok(ObstacleDef {
            shape,
            position: now.position,
            rotation: Quat::from_array(now.rotation),
            layers,
            user_data,
        })
    }

    pub fn set(
        &self,
        store: &mut Store,
        shapes: &Shapes,
        id: ObstacleId,
        def: &ObstacleDef,
    ) -> Result<(), Error> {
        let row = self.row(store, id)?;
        let new = def.to_row(shapes)?;
        let old = &mut store.get_mut(self.rows)[row];
        // Another shape has made no move to get there.
        *old = if new.shape == old.shape {
            ObstacleRow { last: old.last, moved: old.moved, ..new }
        } else {
            new
        };
        let upkeep = &mut store.get_mut(self.upkeep)[0];
        upkeep.fitted = 0;
        upkeep.at_rest = 0;
        Ok(())
    }

    pub fn ids<'a>(&self, store: &'a Store) -> &'a [ObstacleId] {
        bytemuck::cast_slice(store.get(self.keys.handles))
    }

    /// An obstacle that has this shape.
    pub fn user_of(&self, store: &Store, shape: ShapeId) -> Option<ObstacleId> {
        store.get(self.rows).iter().position(|row| row.shape == shape).map(|row| self.ids(store)[row])
    }

    /// After the poses have been shifted or loaded.
    pub fn update_bounds(&self, store: &mut Store, shapes: &Shapes) {
        store.get_mut(self.rows).iter_mut().for_each(|row| row.update_bounds(shapes));
        self.rows_changed(store);
    }

    /// Has the next frame build the tree again.
    pub(super) fn rows_changed(&self, store: &mut Store) {
        store.get_mut(self.upkeep)[0] = Upkeep::zeroed();
    }

    fn row(&self, store: &Store, id: ObstacleId) -> Result<usize, Error> {
        self.keys.row(store, id.0).ok_or(Error::StaleObstacle(id))
    }
}
