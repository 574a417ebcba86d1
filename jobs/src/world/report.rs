//! Counters and warnings about the last frame.

use core::fmt;

use crate::World;
use crate::stages::STAGES;

/// Something did not fit in the last frame. No invariant was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overflow {
    /// What did not fit, and what became of it.
    pub what: &'static str,
    /// How many.
    pub count: u64,
    /// The field of [`WorldDef`](crate::WorldDef) to raise.
    pub setting: &'static str,
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: raise `{}`", self.count, self.what, self.setting)
    }
}

impl World {
    /// Calls `report` with the name and value of each of the last frame's counters.
    pub fn counters(&self, mut report: impl FnMut(&'static str, f64)) {
        report("agents", self.agent_count() as f64);
        report("memory_bytes", self.memory_used() as f64);
        STAGES.iter().for_each(|stage| stage.counters(self, &mut report));
    }

    /// Calls `report` for each thing that did not fit in the last frame.
    pub fn overflows(&self, mut report: impl FnMut(Overflow)) {
        let mut unless_none = |overflow: Overflow| {
            if overflow.count > 0 {
                report(overflow);
            }
        };
        STAGES.iter().for_each(|stage| stage.overflows(self, &mut unless_none));
    }

    /// Whether part of the last frame ran on a thread that flushes denormal floats to zero.
    /// Its bits may then differ from a machine that does not; see docs/determinism.md.
    pub fn denormals_flushed(&self) -> bool {
        self.denormals_flushed
    }

    pub(super) fn report_to_profiler(&self) {
        let Some(profiler) = &self.profiler else { return };
        self.counters(|name, value| profiler.plot(name, value));
        self.overflows(|overflow| profiler.message(format_args!("{overflow}")));
        if self.denormals_flushed {
            profiler.message(format_args!(
                "a worker flushes denormals to zero: results may differ between machines"
            ));
        }
    }
}
