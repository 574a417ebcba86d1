//! What obstacles do between frames.

use glam::Vec3;
use throng_runtime::Store;

use super::Obstacles;
use crate::base::{Capacity, Columns, Error, GeometryError, Loading, Stage, check};
use crate::level::in_range;

impl Stage for Obstacles {
    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        let offset = store.get(self.level_offset)[0] - origin;
        if !in_range(offset) {
            return Err(GeometryError::Offset(offset).into());
        }
        let mut rows = store.get(self.rows).iter();
        rows.try_for_each(|row| check::position("shifted obstacle position", row.now.position - origin))
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        store.get_mut(self.level_offset)[0] -= origin;
        for row in store.get_mut(self.rows) {
            row.now.position -= origin;
            row.last.position -= origin;
        }
    }

    fn cleared(&self, store: &mut Store) {
        while let Some(&id) = self.ids(store).last() {
            self.keys.remove(store, id.0);
        }
        store.get_mut(self.level_offset)[0] = Vec3::ZERO;
        self.rows_changed(store);
        self.unloaded.forget(store);
    }

    fn save(&self, store: &Store, columns: &mut Columns) {
        self.save_rows(store, columns);
        self.unloaded.save(store, columns);
    }

    fn room_to_load(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        self.room_for_rows(columns, capacity)
    }

    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.unloaded.load(store, loading.columns)?;
        self.load_rows(store, loading)
    }

    fn validate(&self, store: &Store) -> Result<(), Error> {
        self.check_invariants(store)
    }
}
