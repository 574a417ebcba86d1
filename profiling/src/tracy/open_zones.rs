//! Each thread's open zones. While a thread is at work on a frame, chunks of one job in a row share a zone.

use std::cell::RefCell;

use throng_runtime::{InnerZone, JobId};

use super::client::Span;

/// A zone for one or more chunks of a job. Its value is the sum of their items.
struct Chunks {
    job: JobId,
    items: u64,
    span: Span,
}

impl Drop for Chunks {
    fn drop(&mut self) {
        if self.items > 0 {
            self.span.emit_value(self.items);
        }
    }
}

enum Open {
    Span(Span),
    Chunks(Chunks),
    /// No zone, but the place in which the last chunk's is left open for the next.
    Work(Option<Chunks>),
}

thread_local! {
    /// Innermost last.
    static OPEN: RefCell<Vec<Open>> = RefCell::new(Vec::with_capacity(8 + InnerZone::MAX_DEPTH));
}

/// A thread that is being torn down has no zones.
fn with_open(change: impl FnOnce(&mut Vec<Open>)) {
    _ = OPEN.try_with(|open| change(&mut open.borrow_mut()));
}

fn take_left_open(open: &mut [Open]) -> Option<Chunks> {
    if let Some(Open::Work(left_open)) = open.last_mut() { left_open.take() } else { None }
}

pub fn begin_frame(span: Span) {
    with_open(|open| open.push(Open::Span(span)));
}

pub fn begin_work() {
    with_open(|open| open.push(Open::Work(None)));
}

pub fn begin_span(begin: impl FnOnce() -> Span) {
    with_open(|open| {
        drop(take_left_open(open));
        open.push(Open::Span(begin()));
    });
}

pub fn begin_chunk(job: JobId, begin: impl FnOnce() -> Span) {
    with_open(|open| {
        let same_job = take_left_open(open).filter(|chunks| chunks.job == job);
        open.push(Open::Chunks(same_job.unwrap_or_else(|| Chunks { job, items: 0, span: begin() })));
    });
}

/// Ends whatever began last.
pub fn end(items: Option<u32>) {
    with_open(|open| match open.pop() {
        Some(Open::Span(span)) => items.into_iter().for_each(|items| span.emit_value(items.into())),
        Some(Open::Chunks(mut chunks)) => {
            chunks.items += u64::from(items.unwrap_or(0));
            if let Some(Open::Work(left_open)) = open.last_mut() {
                *left_open = Some(chunks);
            }
        }
        Some(Open::Work(_)) | None => {}
    });
}
