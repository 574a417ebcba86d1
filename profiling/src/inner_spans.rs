//! The zones inside chunks. They are kept apart from the spans, so that no job's time counts them twice.

use std::panic::Location;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use throng_runtime::JobId;

/// One zone that a job opened inside a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InnerSpan {
    /// The name that the job gave it.
    pub name: &'static str,
    /// Where the job opened it.
    pub location: &'static Location<'static>,
    /// The job's place in [`Timeline::jobs`](crate::Timeline::jobs).
    pub job: JobId,
    /// The executor's number for the thread that ran it.
    pub worker: u32,
    /// How many inner zones it lies in.
    pub depth: u32,
    /// The things that it worked on, or 0 if the job did not say.
    pub items: u32,
    /// Nanoseconds from the start of the frame to its start.
    pub start_ns: u64,
    /// Nanoseconds from the start of the frame to its end.
    pub end_ns: u64,
}

impl InnerSpan {
    /// How long it took.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.nanos())
    }

    pub(crate) fn nanos(&self) -> u64 {
        self.end_ns.saturating_sub(self.start_ns)
    }
}

/// The list that workers append to during a frame. A slot has one writer, so its lock never waits.
pub(crate) struct InnerLog {
    slots: Box<[Mutex<Option<InnerSpan>>]>,
    pushed: AtomicUsize,
}

impl InnerLog {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { slots: (0..capacity).map(|_| Mutex::default()).collect(), pushed: AtomicUsize::new(0) }
    }

    #[inline]
    pub(crate) fn push(&self, span: InnerSpan) {
        if let Some(slot) = self.slots.get(self.pushed.fetch_add(1, Relaxed)) {
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(span);
        }
    }

    /// Moves the spans to `spans`, timed from `frame_start_ns`. Returns how many did not fit.
    pub(crate) fn drain(&self, frame_start_ns: u64, spans: &mut Vec<InnerSpan>) -> usize {
        let pushed = self.pushed.swap(0, Relaxed);
        spans.clear();
        spans.extend(self.slots.iter().take(pushed).filter_map(|slot| {
            let span = slot.lock().unwrap_or_else(PoisonError::into_inner).take()?;
            let start_ns = span.start_ns.saturating_sub(frame_start_ns);
            let end_ns = span.end_ns.saturating_sub(frame_start_ns);
            Some(InnerSpan { start_ns, end_ns, ..span })
        }));
        pushed - spans.len()
    }
}
