//! What sight does between frames.

use glam::Vec3;
use throng_runtime::Store;

use super::Sight;
use crate::base::{Capacity, Columns, DebugKind, DebugLine, Error, Loading, Overflow, Stage};

impl Stage for Sight {
    fn created(&self, store: &mut Store) {
        self.write_sight_budget(store, self.def.budget);
    }

    fn despawning(&self, store: &mut Store, row: usize) {
        self.erase_sight(store, row);
        self.erase_target(store, row);
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        let sight = &self.state;
        for block in store.get_mut(sight.watches) {
            for lane in (0..8).filter(|&lane| block.state[lane].visible > 0) {
                block.feet.iter_mut().zip(origin.to_array()).for_each(|(axis, shift)| axis[lane] -= shift);
            }
        }
        let memories = store.get_mut(sight.memories).iter_mut().filter(|memory| !memory.is_empty());
        memories.for_each(|memory| memory.position -= origin);
        sight.reports.list.items_mut(store).iter_mut().for_each(|report| report.position -= origin);
        for ray in sight.queries.list.items_mut(store) {
            ray.from -= origin;
            ray.to -= origin;
        }
    }

    fn counters(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(&'static str, f64)) {
        self.report_counters(store, stamp, report);
    }

    fn overflows(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(Overflow)) {
        self.report_overflows(store, stamp, report);
    }

    fn draw(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        self.draw_lines(store, kind, line);
    }

    fn cleared(&self, store: &mut Store) {
        self.state.departures.clear(store);
        self.state.reports.list.clear(store);
        self.state.queries.list.clear(store);
        store.get_mut(self.state.departures_left_out)[0] = 0;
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
