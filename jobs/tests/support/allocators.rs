//! Allocators that count and refuse.
#![allow(unsafe_code, dead_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Gives so many bytes at once, and so many blocks in all.
pub struct Budget {
    bytes: usize,
    blocks_left: AtomicUsize,
    held: AtomicUsize,
}

impl Budget {
    pub fn of(bytes: usize) -> Arc<Self> {
        Arc::new(Self { bytes, blocks_left: usize::MAX.into(), held: 0.into() })
    }

    pub fn allow_blocks(&self, count: usize) {
        self.blocks_left.store(count, Relaxed);
    }

    pub fn held(&self) -> usize {
        self.held.load(Relaxed)
    }
}

// SAFETY: what is not refused goes to the system's allocator.
unsafe impl GlobalAlloc for Budget {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let hold = |held: usize| held.checked_add(layout.size()).filter(|&held| held <= self.bytes);
        let is_granted = self.blocks_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
            && self.held.fetch_update(Relaxed, Relaxed, hold).is_ok();
        // SAFETY: the caller's promises are passed on.
        if is_granted { unsafe { System.alloc(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.held.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

thread_local! {
    /// How often this thread has called the global allocator.
    pub static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    /// The bytes that it has taken there, less those that it has freed.
    pub static GLOBAL_BYTES: Cell<isize> = const { Cell::new(0) };
    /// The global allocator refuses this thread's large blocks once it has given so many.
    pub static LARGE_BLOCKS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Bytes. Smaller blocks are names, lists of jobs and the like, whose size does not follow the input's.
pub const LARGE: usize = 128 * 1024;

struct Counting;

#[global_allocator]
static GLOBAL: Counting = Counting;

// SAFETY: what is not refused goes to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE {
            let Some(left) = LARGE_BLOCKS_LEFT.get().checked_sub(1) else { return std::ptr::null_mut() };
            LARGE_BLOCKS_LEFT.set(left);
        }
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        GLOBAL_BYTES.set(GLOBAL_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        GLOBAL_BYTES.set(GLOBAL_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}
