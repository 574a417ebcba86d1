//! Executors: the things that put threads to work on a frame.

#[cfg(any(feature = "std", all(test, throng_loom)))]
mod gate;
#[cfg(feature = "std")]
mod helper;
#[cfg(all(test, throng_loom))]
mod model;
#[cfg(feature = "std")]
mod threaded;

#[cfg(feature = "std")]
pub use threaded::Threaded;

use crate::Run;

/// Runs a frame's chunks. Implement it to put the frame on a host's own job system; [`Run`] says how.
/// Results are the same bits whatever it does.
pub trait Executor {
    /// Runs the frame's chunks, and returns once no thread is using `run`.
    fn execute(&self, run: &Run<'_>);

    /// How many chunks may be in progress at once, suspended fibers included, so that each can be given
    /// an arena before the frame. Too low a hint costs allocations in the frame, and changes no result.
    fn worker_hint(&self) -> usize {
        1
    }

    /// Whether the whole frame is to run on the calling thread. It then runs with none of the atomics that workers share,
    /// and [`execute`](Self::execute) is not called.
    fn is_serial(&self) -> bool {
        false
    }
}

/// Runs everything on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {
    fn execute(&self, run: &Run<'_>) {
        run.work(0);
    }

    fn is_serial(&self) -> bool {
        true
    }
}
