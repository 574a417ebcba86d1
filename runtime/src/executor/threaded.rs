//! The executor on threads of its own, or on a bevy_tasks pool.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::borrow::Borrow;

use bevy_tasks::TaskPool;

use super::Executor;
use super::gate::Gate;
use super::helper::Helper;
use crate::Run;

/// Runs a frame on the calling thread and on threads of its own, or whichever of a [`TaskPool`] are free.
///
/// The caller never waits for a task to start, so long tasks in a shared pool cost the frame
/// their threads and nothing more. Make it once and keep it: its helpers sleep between frames.
///
/// ```
/// use throng_runtime::{Threaded, bevy_tasks::TaskPool};
///
/// let own = Threaded::with_threads(4);
/// assert_eq!(own.threads(), 4);
///
/// let engine_pool = TaskPool::new();
/// let shared = Threaded::new(&engine_pool);
/// ```
pub struct Threaded<P = TaskPool> {
    gate: Arc<Gate>,
    helpers: Vec<Helper>,
    /// Outlives the helpers' tasks.
    _pool: Option<P>,
}

impl Threaded {
    /// Starts threads, so that `threads` work on each frame. The caller is one of them.
    pub fn with_threads(threads: usize) -> Self {
        let gate = Arc::new(Gate::new());
        let helpers = (1..threads).map_while(|_| Helper::thread(&gate)).collect();
        Self { gate, helpers, _pool: None }
    }
}

impl<P: Borrow<TaskPool>> Threaded<P> {
    /// Uses every thread of `pool`, which may be a `&TaskPool`, an `Arc` of one, or one by value.
    pub fn new(pool: P) -> Self {
        // On wasm the pool has no threads, whatever it reports.
        let count = if cfg!(target_family = "wasm") { 0 } else { pool.borrow().thread_num() };
        let gate = Arc::new(Gate::new());
        let helpers = (0..count).map(|_| Helper::task(&gate, pool.borrow())).collect();
        Self { gate, helpers, _pool: Some(pool) }
    }

    /// Uses no more than `threads`, counting the caller.
    #[must_use]
    pub fn at_most(mut self, threads: usize) -> Self {
        self.helpers.truncate(threads.saturating_sub(1));
        self
    }

    /// How many threads can work on a frame, counting the caller.
    pub fn threads(&self) -> usize {
        self.helpers.len() + 1
    }
}

impl<P: Borrow<TaskPool>> Executor for Threaded<P> {
    fn execute(&self, run: &Run<'_>) {
        let had_helpers = self.gate.lend(run, || {
            self.helpers.iter().for_each(Helper::wake);
            run.work(0);
        });
        if !had_helpers {
            // They are busy with another thread's world.
            run.work(0);
        }
    }

    fn worker_hint(&self) -> usize {
        self.threads()
    }
}
