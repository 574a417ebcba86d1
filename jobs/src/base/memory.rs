//! Plain vectors whose size follows the host's input, so that a lack of memory is an error.

use alloc::vec::Vec;

use throng_runtime::OutOfMemory;

pub(crate) fn vec_with_capacity<T>(capacity: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    items
        .try_reserve_exact(capacity)
        .map_err(|_| OutOfMemory { bytes: capacity.saturating_mul(size_of::<T>()) })?;
    Ok(items)
}
