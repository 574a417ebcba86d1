//! Lends a frame to pool tasks that may start at any time, or never.
//!
//! A scope would wait for its tasks to *start*, which stalls the frame behind unrelated work in a
//! shared pool. Here the owner waits only for helpers that are inside; a late one finds the gate shut.
#![allow(unsafe_code)]

#[cfg(not(throng_loom))]
use core::sync::atomic::AtomicPtr;

#[cfg(throng_loom)]
use loom::sync::atomic::AtomicPtr;

use crate::Run;
use crate::sync::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::sync::{AtomicU32, Backoff};

/// Some thread is inside `lend`.
const OWNED: u32 = 1 << 31;
/// Helpers may enter.
const OPEN: u32 = 1 << 30;

pub(super) struct Gate {
    /// The two flags, and below them the number of helpers inside.
    state: AtomicU32,
    run: AtomicPtr<()>,
}

/// Shuts the gate and waits for the helpers to leave, on a panic too.
struct Shut<'a>(&'a AtomicU32);

impl Drop for Shut<'_> {
    fn drop(&mut self) {
        self.0.fetch_and(!OPEN, AcqRel);
        let mut backoff = Backoff::default();
        while self.0.load(Acquire) != OWNED {
            backoff.pause();
        }
        self.0.store(0, Release);
    }
}

struct Leave<'a>(&'a AtomicU32);

impl Drop for Leave<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Release);
    }
}

impl Gate {
    pub(super) fn new() -> Self {
        Self { state: AtomicU32::new(0), run: AtomicPtr::new(core::ptr::null_mut()) }
    }

    /// Lets helpers at `run` while `owner` runs. Does nothing and returns `false` if another frame has the gate.
    pub(super) fn lend(&self, run: &Run<'_>, owner: impl FnOnce()) -> bool {
        if self.state.compare_exchange(0, OWNED, Acquire, Relaxed).is_err() {
            return false;
        }
        self.run.store(core::ptr::from_ref(run).cast_mut().cast(), Relaxed);
        let _shut = Shut(&self.state);
        self.state.store(OWNED | OPEN, Release);
        owner();
        true
    }

    /// Works on the frame that is lent, if there is one.
    pub(super) fn help(&self) {
        let enter = |state: u32| (state & OPEN != 0).then_some(state + 1);
        let Ok(before) = self.state.fetch_update(Acquire, Relaxed, enter) else { return };
        let _leave = Leave(&self.state);
        // SAFETY: the gate was open, so the pointer is to the lent `Run`, which is `Sync`, and
        // `lend` does not return until we have left.
        let run = unsafe { &*self.run.load(Relaxed).cast::<Run<'_>>() };
        run.work((before & !(OWNED | OPEN)) + 1);
    }
}
