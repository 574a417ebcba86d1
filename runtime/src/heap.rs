//! Memory from the host's allocator, in a vector that reports a refusal and never aborts.
#![allow(unsafe_code)]

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::fmt;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Global};

use crate::Allocator;

/// An allocator refused a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the allocator refused {bytes} bytes")]
pub struct OutOfMemory {
    /// The size of the block.
    pub bytes: usize,
}

/// The host's [`Allocator`], or by default the program's global one. Two are equal if they are one allocator.
#[derive(Clone, Default)]
pub struct Heap(Option<Allocator>);

impl Heap {
    /// The program's global allocator.
    pub const GLOBAL: Self = Self(None);

    /// `allocator`, or else the global one.
    pub fn new(allocator: Option<Allocator>) -> Self {
        Self(allocator)
    }

    /// Whether what lies in `other` must be copied to be held here. The global heap takes anything as it is.
    pub fn must_copy_from(&self, other: &Self) -> bool {
        self.0.is_some() && self != other
    }
}

impl PartialEq for Heap {
    fn eq(&self, other: &Self) -> bool {
        let address = |heap: &Self| heap.0.as_ref().map(|allocator| Arc::as_ptr(allocator).cast::<()>());
        address(self) == address(other)
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "the host's heap" } else { "the global heap" })
    }
}

// SAFETY: each block goes back to the allocator that gave it, which clones share. Empty blocks reach neither.
unsafe impl allocator_api2::alloc::Allocator for Heap {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let Some(host) = self.0.as_ref().filter(|_| layout.size() > 0) else {
            return Global.allocate(layout);
        };
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { host.alloc(layout) }).ok_or(AllocError)?;
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: `allocate` made the same choice for this layout.
        unsafe {
            match self.0.as_ref().filter(|_| layout.size() > 0) {
                Some(host) => host.dealloc(start.as_ptr(), layout),
                None => Global.deallocate(start, layout),
            }
        }
    }
}

/// A vector in a [`Heap`]. A call that is refused leaves it as it was.
///
/// ```
/// use throng_runtime::{Heap, HeapVec};
///
/// let mut numbers = HeapVec::copy_of(&[1, 2], &Heap::GLOBAL)?;
/// numbers.push(3)?;
/// assert!(numbers.reserve(usize::MAX).is_err());
/// assert_eq!(*numbers, [1, 2, 3]);
/// # Ok::<(), throng_runtime::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct HeapVec<T>(allocator_api2::vec::Vec<T, Heap>);

impl<T> HeapVec<T> {
    /// An empty one, which has taken nothing yet.
    pub fn new(heap: &Heap) -> Self {
        Self(allocator_api2::vec::Vec::new_in(heap.clone()))
    }

    /// An empty one with room for exactly `capacity` items.
    pub fn with_capacity(capacity: usize, heap: &Heap) -> Result<Self, OutOfMemory> {
        let mut vec = Self::new(heap);
        vec.0.try_reserve_exact(capacity).map_err(|_| vec.refusal(capacity))?;
        Ok(vec)
    }

    /// The items, unless one of them is refused.
    pub fn collect(
        items: impl ExactSizeIterator<Item = Result<T, OutOfMemory>>,
        heap: &Heap,
    ) -> Result<Self, OutOfMemory> {
        let mut vec = Self::with_capacity(items.len(), heap)?;
        for item in items {
            vec.push(item?)?;
        }
        Ok(vec)
    }

    /// Where it lies.
    pub fn heap(&self) -> &Heap {
        self.0.allocator()
    }

    fn refusal(&self, more: usize) -> OutOfMemory {
        OutOfMemory { bytes: self.len().saturating_add(more).saturating_mul(size_of::<T>()) }
    }

    /// Makes room for at least `more` items.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        self.0.try_reserve(more).map_err(|_| self.refusal(more))
    }

    /// Appends an item.
    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        self.reserve(1)?;
        self.0.push(item);
        Ok(())
    }

    /// Removes the last item.
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Cuts it to `len` items, or appends what `make` gives.
    pub fn resize_with(&mut self, len: usize, make: impl FnMut() -> T) -> Result<(), OutOfMemory> {
        self.reserve(len.saturating_sub(self.len()))?;
        self.0.resize_with(len, make);
        Ok(())
    }

    /// Drops the items, and keeps their room.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T: Copy> HeapVec<T> {
    /// A copy of `items`, with no room to spare.
    pub fn copy_of(items: &[T], heap: &Heap) -> Result<Self, OutOfMemory> {
        let mut vec = Self::with_capacity(items.len(), heap)?;
        vec.extend_from_slice(items)?;
        Ok(vec)
    }

    /// `len` times `item`.
    pub fn filled(item: T, len: usize, heap: &Heap) -> Result<Self, OutOfMemory> {
        let mut vec = Self::with_capacity(len, heap)?;
        vec.0.resize(len, item);
        Ok(vec)
    }

    /// Appends the items.
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), OutOfMemory> {
        self.reserve(items.len())?;
        // SAFETY: there is room for them, past the end. The vector's own method copies one item at a time.
        unsafe {
            self.0.as_mut_ptr().add(self.0.len()).copy_from_nonoverlapping(items.as_ptr(), items.len());
            self.0.set_len(self.0.len() + items.len());
        }
        Ok(())
    }
}

impl<T> Default for HeapVec<T> {
    fn default() -> Self {
        Self::new(&Heap::GLOBAL)
    }
}

/// Takes over its memory, in the global heap.
impl<T> From<Vec<T>> for HeapVec<T> {
    fn from(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        let len = vec.len();
        let capacity = vec.capacity();
        // SAFETY: the parts are those of a vector in the global allocator, which will not free them.
        Self(unsafe {
            allocator_api2::vec::Vec::from_raw_parts_in(vec.as_mut_ptr(), len, capacity, Heap::GLOBAL)
        })
    }
}

impl<T> Deref for HeapVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for HeapVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: PartialEq> PartialEq for HeapVec<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
