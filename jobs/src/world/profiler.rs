//! The profiler that a world holds, and what it is told between frames.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use throng_runtime::{Profiler, Store};

use super::World;

pub(super) struct Attached {
    pub(super) profiler: Arc<dyn Profiler>,
    /// The bytes that it last heard of. The box's address names the world, which may move.
    reported: Box<usize>,
}

impl Attached {
    fn owner(&self) -> usize {
        (&raw const *self.reported).addr()
    }

    /// No buffer shrinks, so the same total means the same sizes.
    fn report_memory(&mut self, store: &Store, total: usize) {
        if core::mem::replace(&mut *self.reported, total) != total {
            self.profiler.memory(self.owner(), &store.allocations().collect::<Vec<_>>());
        }
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        self.profiler.memory(self.owner(), &[]);
    }
}

impl World {
    /// Sends every job's zones, each frame's counters and overflows, and the sizes of the buffers to `profiler`.
    pub fn set_profiler(&mut self, profiler: Option<Arc<dyn Profiler>>) {
        let total = self.memory_used();
        self.profiler = profiler.map(|profiler| Attached { profiler, reported: Box::new(0) });
        if let Some(attached) = &mut self.profiler {
            attached.report_memory(&self.store, total);
        }
    }

    pub(super) fn report_to_profiler(&mut self) {
        let Some(mut attached) = self.profiler.take() else { return };
        let total = self.memory_used();
        attached.report_memory(&self.store, total);
        let profiler = &attached.profiler;
        self.counters_with(total, |name, value| profiler.plot(name, value));
        self.overflows(|overflow| profiler.message(format_args!("{overflow}")));
        if self.denormals_flushed {
            profiler
                .message(format_args!("a job of the host's ran on a thread that flushes denormals to zero"));
        }
        self.profiler = Some(attached);
    }
}
