//! What the world asks of every stage between frames.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Store;

use super::capacity::{Capacity, Overflow};
use super::columns::Columns;
use super::debug::{DebugKind, DebugLine};
use super::error::Error;
use super::loading::Loading;

/// A stage's hooks. Each is handed the store, in which the stage touches only the buffers that it holds ids of.
/// `row` is always a row of the agents table, and `stamp` is that of the last frame's chunk lists.
#[allow(unused_variables)]
pub(crate) trait Stage {
    /// Writes whatever state must not start as zeros.
    fn created(&self, store: &mut Store) {}

    /// The agent's row has been written.
    fn spawned(&self, store: &mut Store, kernels: &KernelTable, row: usize) {}
    /// The agent is about to go, so its part goes first.
    fn despawning(&self, store: &mut Store, row: usize) {}
    /// The host has written the agent's position, which was `from`.
    fn moved(&self, store: &mut Store, kernels: &KernelTable, row: usize, from: Vec3) {}
    /// The host has changed the agent's faction.
    fn faction_changed(&self, store: &mut Store, row: usize) {}
    /// The host has had all rows sorted.
    fn rows_sorted(&self, store: &mut Store) {}

    /// Refuses a shift that would put something of this stage's out of range.
    fn check_shift(&self, store: &Store, origin: Vec3) -> Result<(), Error> {
        Ok(())
    }
    /// Subtracts `origin` from every position that the stage holds.
    fn shift_origin(&self, store: &mut Store, origin: Vec3) {}

    /// Every agent is gone, for a new level. Drops whatever else belongs to the old one.
    fn cleared(&self, store: &mut Store) {}

    /// Writes all that the host could set or read, and whatever else cannot be derived.
    fn save(&self, store: &Store, columns: &mut Columns) {}
    /// Raises `capacity` to what `load` needs.
    fn room_to_load(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        Ok(())
    }
    /// Reads what `save` wrote, in any release, into a store that is as `created` left it. Lower stages have loaded.
    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Checks every invariant of the stage's state, without allocating.
    fn validate(&self, store: &Store) -> Result<(), Error> {
        Ok(())
    }

    /// Reports the last frame's counters. Called each frame while a profiler is set, so it must be cheap.
    fn counters(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(&'static str, f64)) {}
    /// Reports what did not fit in the last frame. As cheap as `counters`.
    fn overflows(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(Overflow)) {}
    /// Draws the lines of `kind`, if it is this stage's.
    fn draw(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {}
}

/// One check of [`Stage::validate`].
pub(crate) fn ensure(holds: bool, invariant: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BrokenInvariant(invariant)) }
}
