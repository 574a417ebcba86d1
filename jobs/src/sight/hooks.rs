//! What sight does between frames.

use glam::Vec3;
use throng_runtime::Store;

use super::Sight;
use crate::base::{DebugKind, DebugLine, Overflow, Stage};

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
        for watch in store.get_mut(sight.watches).iter_mut().filter(|watch| watch.is_seen()) {
            watch.set_position(watch.position() - origin);
        }
        let memories = store.get_mut(sight.memories).iter_mut().filter(|memory| !memory.is_empty());
        memories.for_each(|memory| memory.position -= origin);
        sight.reports.list.items_mut(store).iter_mut().for_each(|report| report.position -= origin);
        for ray in sight.queries.list.items_mut(store) {
            (ray.from, ray.to) = (ray.from - origin, ray.to - origin);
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
}
