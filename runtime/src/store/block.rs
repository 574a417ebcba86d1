//! One aligned, zeroed allocation.
#![allow(unsafe_code)]

use alloc::sync::Arc;
use core::alloc::{GlobalAlloc, Layout};
use core::ptr::NonNull;

/// Where a store takes its buffers from, if not from the program's global allocator.
pub type Allocator = Arc<dyn GlobalAlloc + Send + Sync>;

/// Bytes. A cache line, and the widest vector.
pub(super) const ALIGNMENT: usize = 64;

pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
    /// Unused bytes at the front.
    skew: usize,
    allocator: Option<Allocator>,
}

// SAFETY: a block owns its bytes as a `Box<[u8]>` does, and its allocator is `Send + Sync`.
unsafe impl Send for Block {}
// SAFETY: as above. Writes through `&Block` happen only in jobs, whose accesses the graph keeps apart.
unsafe impl Sync for Block {}

impl Block {
    /// `size` counts the `skew`, and both are multiples of the alignment.
    pub(super) fn zeroed(size: usize, skew: usize, allocator: Option<&Allocator>) -> Option<Self> {
        assert!(skew < size && skew.is_multiple_of(ALIGNMENT));
        let layout = Layout::from_size_align(size, ALIGNMENT).ok()?;
        // SAFETY: the layout is not empty.
        let start = unsafe {
            match allocator {
                Some(allocator) => allocator.alloc_zeroed(layout),
                None => alloc::alloc::alloc_zeroed(layout),
            }
        };
        Some(Self { start: NonNull::new(start)?, layout, skew, allocator: allocator.cloned() })
    }

    #[inline]
    pub(super) fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr().wrapping_add(self.skew)
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: the bytes are ours and initialised.
        unsafe { core::slice::from_raw_parts(self.as_ptr(), self.layout.size() - self.skew) }
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are ours and initialised, and `&mut self` excludes other views.
        unsafe { core::slice::from_raw_parts_mut(self.as_ptr(), self.layout.size() - self.skew) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: this allocator gave us the pointer, for this layout.
        unsafe {
            match &self.allocator {
                Some(allocator) => allocator.dealloc(self.start.as_ptr(), self.layout),
                None => alloc::alloc::dealloc(self.start.as_ptr(), self.layout),
            }
        }
    }
}
