//! The list that workers append their spans to during a frame, without a lock.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use throng_runtime::JobId;

use crate::Span;

const WAIT: u32 = u32::MAX;

/// Relaxed ordering is enough: the executor has joined its workers before the frame ends.
#[derive(Debug)]
pub(crate) struct ZoneLog {
    slots: Box<[[AtomicU64; 4]]>,
    pushed: AtomicUsize,
}

impl ZoneLog {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { slots: (0..capacity).map(|_| Default::default()).collect(), pushed: AtomicUsize::new(0) }
    }

    #[inline]
    pub(crate) fn push(&self, span: Span) {
        let Some(slot) = self.slots.get(self.pushed.fetch_add(1, Relaxed)) else { return };
        let who = u64::from(span.job.map_or(WAIT, |job| job.0)) << 32 | u64::from(span.worker);
        for (word, value) in slot.iter().zip([who, u64::from(span.items), span.start_ns, span.end_ns]) {
            word.store(value, Relaxed);
        }
    }

    /// Moves the spans to `spans`, timed from `frame_start_ns` and sorted by their ends.
    /// Returns how many did not fit.
    pub(crate) fn drain(&self, frame_start_ns: u64, spans: &mut Vec<Span>) -> usize {
        let pushed = self.pushed.swap(0, Relaxed);
        spans.clear();
        spans.extend(self.slots.iter().take(pushed).map(|slot| {
            let [who, items, start, end] = slot.each_ref().map(|word| word.load(Relaxed));
            let job = (who >> 32) as u32;
            Span {
                job: (job != WAIT).then_some(JobId(job)),
                worker: who as u32,
                items: items as u32,
                start_ns: start.saturating_sub(frame_start_ns),
                end_ns: end.saturating_sub(frame_start_ns),
            }
        }));
        spans.sort_unstable_by_key(|span| span.end_ns);
        pushed - spans.len()
    }
}
