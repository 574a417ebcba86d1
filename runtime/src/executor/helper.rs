//! A thread or a pool task that sleeps between frames. It lives as long as its executor, so waking it allocates nothing.

use alloc::sync::Arc;
use core::future::poll_fn;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use core::task::{Poll, Waker};
use std::sync::OnceLock;
use std::thread::{self, JoinHandle};

use bevy_tasks::{Task, TaskPool};

use super::gate::Gate;

pub(super) enum Helper {
    Thread(OwnThread),
    /// A task that has no waker yet is still in the pool's queue.
    Task {
        _task: Task<()>,
        waker: Arc<OnceLock<Waker>>,
    },
}

pub(super) struct OwnThread {
    thread: Option<JoinHandle<()>>,
    dismissed: Arc<AtomicBool>,
}

impl Helper {
    /// `None` if the system has no thread to give.
    pub(super) fn thread(gate: &Arc<Gate>) -> Option<Self> {
        let dismissed = Arc::new(AtomicBool::new(false));
        let serve = {
            let dismissed = dismissed.clone();
            let gate = gate.clone();
            move || {
                while !dismissed.load(SeqCst) {
                    gate.help();
                    thread::park();
                }
            }
        };
        let thread = thread::Builder::new().name("throng worker".into()).spawn(serve).ok()?;
        Some(Self::Thread(OwnThread { thread: Some(thread), dismissed }))
    }

    pub(super) fn task(gate: &Arc<Gate>, pool: &TaskPool) -> Self {
        let waker = Arc::new(OnceLock::new());
        let serve = {
            let waker = waker.clone();
            let gate = gate.clone();
            poll_fn(move |context| {
                waker.get_or_init(|| context.waker().clone());
                gate.help();
                Poll::Pending
            })
        };
        Self::Task { _task: pool.spawn(serve), waker }
    }

    /// A task that is already queued is not queued again, so a busy pool gets no backlog.
    pub(super) fn wake(&self) {
        match self {
            Self::Thread(own) => own.thread.iter().for_each(|handle| handle.thread().unpark()),
            Self::Task { waker, .. } => waker.get().into_iter().for_each(Waker::wake_by_ref),
        }
    }
}

impl Drop for OwnThread {
    fn drop(&mut self) {
        self.dismissed.store(true, SeqCst);
        if let Some(handle) = self.thread.take() {
            handle.thread().unpark();
            // A panic on it has already failed its frame.
            let _ = handle.join();
        }
    }
}
