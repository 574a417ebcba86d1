//! The executor on a bevy_tasks pool.

use alloc::sync::Arc;
use core::borrow::Borrow;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bevy_tasks::{TaskPool, TaskPoolBuilder};

use super::Executor;
use super::gate::Gate;
use crate::Run;

struct Helpers {
    gate: Gate,
    /// Tasks spawned but not started. They will serve a later frame, so a busy pool gets no more.
    queued: AtomicUsize,
}

impl Helpers {
    fn new() -> Arc<Self> {
        Arc::new(Self { gate: Gate::new(), queued: AtomicUsize::new(0) })
    }
}

/// Runs a frame on the calling thread and whichever threads of a [`TaskPool`] are free.
///
/// The caller never waits for a task to start, so long tasks in a shared pool cost the frame
/// their threads and nothing more. Keep one for as long as the pool: it remembers its queued tasks.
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
    pool: P,
    helper_count: usize,
    helpers: Arc<Helpers>,
}

impl Threaded {
    /// Owns a pool, sized so that `threads` work on each frame. The caller is one of them.
    pub fn with_threads(threads: usize) -> Self {
        let builder = TaskPoolBuilder::new().num_threads(threads.saturating_sub(1));
        Self::new(builder.thread_name("throng worker".into()).build())
    }
}

impl<P: Borrow<TaskPool>> Threaded<P> {
    /// Uses every thread of `pool`, which may be a `&TaskPool`, an `Arc` of one, or one by value.
    pub fn new(pool: P) -> Self {
        // On wasm the pool has no threads, whatever it reports.
        let helper_count = if cfg!(target_family = "wasm") { 0 } else { pool.borrow().thread_num() };
        Self { pool, helper_count, helpers: Helpers::new() }
    }

    /// Uses no more than `threads`, counting the caller.
    #[must_use]
    pub fn at_most(mut self, threads: usize) -> Self {
        self.helper_count = self.helper_count.min(threads.saturating_sub(1));
        self
    }

    /// How many threads can work on a frame, counting the caller.
    pub fn threads(&self) -> usize {
        self.helper_count + 1
    }

    fn execute_with(&self, helpers: &Arc<Helpers>, run: &Run<'_>) -> bool {
        helpers.gate.lend(run, || {
            for _ in helpers.queued.load(SeqCst)..self.helper_count {
                helpers.queued.fetch_add(1, SeqCst);
                let helpers = Arc::clone(helpers);
                let task = async move {
                    helpers.queued.fetch_sub(1, SeqCst);
                    helpers.gate.help();
                };
                self.pool.borrow().spawn(task).detach();
            }
            run.work(0);
        })
    }
}

impl<P: Borrow<TaskPool>> Executor for Threaded<P> {
    fn execute(&self, run: &Run<'_>) {
        if !self.execute_with(&self.helpers, run) {
            // Another thread is stepping another world through this executor.
            self.execute_with(&Helpers::new(), run);
        }
    }

    fn worker_hint(&self) -> usize {
        self.threads()
    }
}
