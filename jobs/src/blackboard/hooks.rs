//! What the blackboard does between frames.

use glam::Vec3;
use throng_runtime::Store;

use super::Blackboard;
use super::state::BlackboardState;
use crate::base::{Capacity, Columns, DebugKind, DebugLine, Error, Loading, Stage, check};

impl Stage for Blackboard {
    fn despawning(&self, store: &mut Store, row: usize) {
        let BlackboardState { threats, cover } = self.state;
        let agent = self.agents.ids(store)[row];
        threats.last_row_moves_to(store, row);
        cover.release(store, agent);
        cover.set_seeking(store, agent, false);
    }

    fn faction_changed(&self, store: &mut Store, row: usize) {
        let cover = self.state.cover;
        let agent = self.agents.ids(store)[row];
        let faction = store.get(self.agents.faction)[row];
        self.forget_if_unwanted(store, row, faction);
        cover.claimant_joins(store, agent, faction);
    }

    fn rows_sorted(&self, store: &mut Store) {
        self.state.threats.reindex(store);
    }

    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        let points = store.get(self.state.cover.points);
        points.iter().try_for_each(|point| check::position("cover.position", point.position - origin))
    }

    fn shift_origin(&self, store: &mut Store, origin: Vec3) {
        let BlackboardState { threats, cover } = self.state;
        threats.shift(store, origin);
        cover.shift(store, origin);
    }

    fn counters(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(&'static str, f64)) {
        self.report_counters(store, stamp, report);
    }

    fn draw(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        self.draw_lines(store, kind, line);
    }

    fn cleared(&self, store: &mut Store) {
        while let Some(&id) = self.cover_ids(store).last() {
            let removed = self.remove_cover(store, id);
            debug_assert!(removed.is_ok());
        }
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
