//! Keeps a scratch arena for each of the executor's workers.

use throng_runtime::RunReport;

use super::World;
use crate::base::{MAX_WORKERS, Overflow};

/// What the last frame that finished made of the arenas.
#[derive(Default)]
pub(super) struct ArenaUse {
    stamp: u64,
    temporary: u32,
    needed: u32,
}

impl World {
    /// For an allocator that workers must not call. A chunk that finds every arena in use then takes its
    /// temporary one from the global allocator.
    pub fn keep_allocator_out_of_frames(&mut self) {
        self.store.keep_allocator_out_of_frames();
    }

    /// A refusal is no error: the frame runs on temporary arenas, and reports them.
    pub(super) fn make_room_for_workers(&mut self, hint: usize) {
        let wanted = hint.max(self.arena_use.needed as usize).min(MAX_WORKERS as usize);
        self.def.capacity.workers = self.store.reserve_arenas(wanted as u32);
    }

    pub(super) fn note_arena_use(&mut self, report: &RunReport) {
        let needed = self.def.capacity.workers + report.missing_arenas;
        self.arena_use = ArenaUse { stamp: self.stamp, temporary: report.temporary_arenas, needed };
    }

    pub(super) fn arena_overflow(&self) -> Overflow {
        let count = if self.arena_use.stamp == self.stamp { self.arena_use.temporary.into() } else { 0 };
        Overflow {
            what: "chunks found every arena in use, and allocated one",
            count,
            setting: "capacity.workers",
        }
    }
}
