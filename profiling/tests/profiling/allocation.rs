//! A steady frame allocates nothing in the profilers.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

use throng_profiling::{Both, FrameStats, FrameStatsDef};
use throng_runtime::{JobDef, Profiler, Serial};

use crate::{Frames, chunks};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: both calls go straight to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn only_the_first_frame_allocates() {
    let mut short_of_spans = FrameStatsDef::default();
    short_of_spans.spans_per_frame = 30;
    short_of_spans.timeline_spans = 100;
    short_of_spans.inner_spans_per_frame = 15;
    short_of_spans.timeline_inner_spans = 20;
    let both = Both::new(Arc::new(FrameStats::default()), Arc::new(FrameStats::new(&short_of_spans)));
    let zoned = JobDef::new("c").chunked(|_, _| 100, |job, _| job.zone("c.inner").set_items(1));
    let mut frames = Frames::of(vec![chunks("a", 40), chunks("b", 3).after("a"), zoned]);

    let at_start = ALLOCATIONS.get();
    frames.run(&Serial, &both);
    let after_first = ALLOCATIONS.get();
    for frame in 0..2000 {
        frames.run(&Serial, &both);
        (0..frame % 100).for_each(|_| both.plot("rays", 1.0));
    }
    assert!(after_first > at_start, "the allocator is not counting");
    assert_eq!(ALLOCATIONS.get(), after_first);
}
