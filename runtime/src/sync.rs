//! The atomics of the scheduling protocol, swapped for loom's when it is model-checked.

#[cfg(not(throng_loom))]
pub(crate) use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
#[cfg(throng_loom)]
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

/// Waits by spinning, then by yielding, so that more workers than cores still make progress.
#[derive(Default)]
pub(crate) struct Backoff {
    spins: u32,
}

impl Backoff {
    const SPINS_BEFORE_YIELD: u32 = 512;

    pub(crate) fn pause(&mut self) {
        self.spins = self.spins.saturating_add(1);
        if cfg!(throng_loom) || self.spins > Self::SPINS_BEFORE_YIELD {
            yield_now();
        } else {
            core::hint::spin_loop();
        }
    }
}

#[cfg(all(not(throng_loom), not(feature = "std")))]
use core::hint::spin_loop as yield_now;
#[cfg(throng_loom)]
use loom::thread::yield_now;
#[cfg(all(not(throng_loom), feature = "std"))]
use std::thread::yield_now;
