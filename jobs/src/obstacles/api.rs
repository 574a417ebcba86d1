//! Adding, changing and removing obstacles.

use glam::Quat;
use throng_runtime::Store;

use super::Obstacles;
use super::def::ObstacleDef;
use super::shapes::Shapes;
use super::state::ObstacleRow;
use crate::base::{Error, ObstacleId, ShapeId};

impl Obstacles {
    pub fn add(&self, store: &mut Store, shapes: &Shapes, def: &ObstacleDef) -> Result<ObstacleId, Error> {
        let contents = def.to_row(shapes)?;
        let full =
            Error::Full { setting: "capacity.obstacles", capacity: store.layout().capacity(self.keys.table) };
        let (handle, row) = self.keys.insert(store).or(Err(full))?;
        store.get_mut(self.rows)[row] = contents;
        Ok(ObstacleId(handle))
    }

    pub fn remove(&self, store: &mut Store, id: ObstacleId) -> Result<(), Error> {
        self.keys.remove(store, id.0).map(drop).ok_or(Error::StaleObstacle(id))
    }

    pub fn get(&self, store: &Store, id: ObstacleId) -> Result<ObstacleDef, Error> {
        let ObstacleRow { shape, position, rotation, layers, user_data, .. } =
            store.get(self.rows)[self.row(store, id)?];
        Ok(ObstacleDef { shape, position, rotation: Quat::from_array(rotation), layers, user_data })
    }

    pub fn set(
        &self,
        store: &mut Store,
        shapes: &Shapes,
        id: ObstacleId,
        def: &ObstacleDef,
    ) -> Result<(), Error> {
        let row = self.row(store, id)?;
        store.get_mut(self.rows)[row] = def.to_row(shapes)?;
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
    }

    fn row(&self, store: &Store, id: ObstacleId) -> Result<usize, Error> {
        self.keys.row(store, id.0).ok_or(Error::StaleObstacle(id))
    }
}
