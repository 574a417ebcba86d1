//! What movement does between frames.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Store;

use super::Movement;
use super::body::{Order, level};
use crate::base::{Capacity, Columns, DebugKind, DebugLine, Error, Loading, Overflow, Stage, check};

impl Stage for Movement {
    fn created(&self, store: &mut Store) {
        store.get_mut(self.state.shared)[0].kill_height = self.def.kill_height;
    }

    fn despawning(&self, store: &mut Store, row: usize) {
        self.detach_body(store, row);
    }

    fn moved(&self, store: &mut Store, _: &KernelTable, row: usize, from: Vec3) {
        if let Some(body) = self.agents.bodies.row(store, row) {
            let feet = self.agents.position(store, row);
            self.state.upkeep.follow(&self.state.grid, store, body, level(from), level(feet));
            self.body_was_moved(store, body, feet);
        }
    }

    fn rows_sorted(&self, store: &mut Store) {
        self.discard_grid(store);
    }

    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        let walkers = store.get(self.state.walkers).iter();
        let mut proposals = walkers.filter(|walker| walker.order == Order::PROPOSAL);
        proposals.try_for_each(|walker| check::position("shifted proposal", walker.target - origin))
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        self.discard_grid(store);
        let movement = self.state;
        let shared = &mut store.get_mut(movement.shared)[0];
        shared.kill_height -= origin.y;
        let touched = shared.pool.touched as usize;
        store.get_mut(movement.waypoints)[..touched].iter_mut().for_each(|waypoint| waypoint.at -= origin);
        for goal in store.get_mut(movement.goals) {
            goal.at -= origin;
            goal.from -= origin;
        }
        for walker in store.get_mut(movement.walkers) {
            walker.leg_start -= level(origin);
            walker.thought_at -= level(origin);
            walker.leg_height -= origin.y;
            if matches!(walker.order, Order::PATH | Order::PROPOSAL) {
                walker.target -= origin;
            }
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
        self.created(store);
        self.discard_grid(store);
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
