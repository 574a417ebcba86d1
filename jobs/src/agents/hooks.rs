//! What the agents table does between frames.

use glam::Vec3;
use throng_runtime::Store;

use super::state::Agents;
use crate::base::{Capacity, Columns, Error, Loading, Stage, check};

impl Stage for Agents {
    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        for (&agent, position) in self.ids(store).iter().zip(self.positions(store)) {
            check::position("shifted position", position - origin).map_err(|error| error.for_agent(agent))?;
        }
        Ok(())
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        for (axis, shift) in [(self.x, origin.x), (self.y, origin.y), (self.z, origin.z)] {
            store.get_mut(axis).iter_mut().for_each(|value| *value -= shift);
        }
    }

    fn counters(&self, store: &Store, _: u64, report: &mut dyn FnMut(&'static str, f64)) {
        report("agents", store.rows(self.table()) as f64);
    }

    fn save(&self, store: &Store, columns: &mut Columns) {
        self.save_rows(store, columns);
    }

    fn room_to_load(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        self.room_for_rows(columns, capacity)
    }

    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.load_rows(store, loading)
    }

    fn validate(&self, store: &Store) -> Result<(), Error> {
        self.check_invariants(store)
    }
}
