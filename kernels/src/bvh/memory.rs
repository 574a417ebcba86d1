//! Builds report a lack of memory, where a plain vector would abort.

use alloc::vec::Vec;

/// An allocator refused a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the allocator refused {bytes} bytes")]
pub struct OutOfMemory {
    /// The size of the block.
    pub bytes: usize,
}

impl OutOfMemory {
    pub(super) fn of<T>(len: usize) -> Self {
        Self { bytes: len.saturating_mul(size_of::<T>()) }
    }
}

pub(super) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(capacity).map_err(|_| OutOfMemory::of::<T>(capacity))?;
    Ok(vec)
}

pub(super) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut vec = with_capacity(items.len())?;
    vec.extend(items);
    Ok(vec)
}

#[inline]
pub(super) fn push<T>(vec: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    vec.try_reserve(1).map_err(|_| OutOfMemory::of::<T>(2 * vec.len()))?;
    vec.push(item);
    Ok(())
}
