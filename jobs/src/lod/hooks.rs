//! What level of detail does between frames.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Store;

use super::Lod;
use super::save::SavedViewer;
use crate::base::{Capacity, Columns, DebugKind, DebugLine, Error, Loading, Stage, check};

impl Stage for Lod {
    fn created(&self, store: &mut Store) {
        self.set_move_budget(store, None);
    }

    fn spawned(&self, store: &mut Store, kernels: &KernelTable, row: usize) {
        self.rank_at_once(store, kernels, row, false);
    }

    fn moved(&self, store: &mut Store, kernels: &KernelTable, row: usize, _: Vec3) {
        self.rank_at_once(store, kernels, row, true);
    }

    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        self.viewers(store).iter().try_for_each(|&viewer| check::position("shifted viewer", viewer - origin))
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        let count = self.viewers(store).len();
        store.get_mut(self.state.viewers)[..count].iter_mut().for_each(|viewer| *viewer -= origin);
    }

    fn counters(&self, store: &Store, _: u64, report: &mut dyn FnMut(&'static str, f64)) {
        self.report_counters(store, report);
    }

    fn draw(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        self.draw_lines(store, kind, line);
    }

    fn cleared(&self, store: &mut Store) {
        store.get_mut(self.state.control)[0].viewers = 0;
    }

    fn save(&self, store: &Store, columns: &mut Columns) {
        self.save_rows(store, columns);
    }

    fn room_to_load(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        *capacity = self.room_for_viewers(*capacity, columns.count::<SavedViewer>() as usize)?;
        Ok(())
    }

    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.load_rows(store, loading)
    }

    fn validate(&self, store: &Store) -> Result<(), Error> {
        self.check_invariants(store)
    }
}
