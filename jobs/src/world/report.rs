//! Counters, warnings and debug lines of the last frame.

use throng_runtime::FloatMode;

use super::World;
use crate::base::{DebugKind, DebugLine, Overflow, standard_floats};

impl World {
    /// Calls `report` with the name and value of each of the last frame's counters.
    pub fn counters(&self, report: impl FnMut(&'static str, f64)) {
        self.counters_with(self.memory_used(), report);
    }

    pub(super) fn counters_with(&self, memory_used: usize, mut report: impl FnMut(&'static str, f64)) {
        let host = FloatMode::current();
        let mut report = |name, value| host.run(|| report(name, value));
        standard_floats(|| {
            report("memory_bytes", memory_used as f64);
            self.stages.each().for_each(|stage| stage.counters(&self.store, self.stamp, &mut report));
        });
    }

    /// Calls `report` for each thing that did not fit in the last frame.
    pub fn overflows(&self, mut report: impl FnMut(Overflow)) {
        let mut unless_none = |overflow: Overflow| {
            if overflow.count > 0 {
                report(overflow);
            }
        };
        self.stages.each().for_each(|stage| stage.overflows(&self.store, self.stamp, &mut unless_none));
        unless_none(self.arena_overflow());
    }

    /// Calls `line` for every line of `kind`. It takes time in proportion to the agents.
    pub fn debug_lines(&self, kind: DebugKind, mut line: impl FnMut(DebugLine)) {
        let host = FloatMode::current();
        let mut line = |drawn| host.run(|| line(drawn));
        standard_floats(|| {
            self.stages.each().for_each(|stage| stage.draw(&self.store, kind, &mut line));
            self.stages.routes.draw_lines(&self.store, &self.nav.graph, self.level.offset(), kind, &mut line);
        });
    }

    /// Whether one of the host's own jobs ran, in the last frame, on a thread that flushes denormal floats to zero.
    /// What it computed may then differ on a machine that does not. throng's own jobs are not affected.
    pub fn denormals_flushed(&self) -> bool {
        self.denormals_flushed
    }
}
