//! What a store holds, by name, for a profiler.

use super::Store;
use crate::{ARENA_BYTES, Allocation};

impl Store {
    /// Every buffer, and then the arenas. Their sizes add up to [`Layout::allocated_bytes`](crate::Layout::allocated_bytes).
    pub fn allocations(&self) -> impl Iterator<Item = Allocation<'_>> {
        let buffers = self.layout.buffers().iter().enumerate().map(|(index, info)| Allocation {
            name: info.name(),
            address: self.live_bytes(index).as_ptr().addr(),
            bytes: info.allocated_bytes(),
        });
        let bytes = self.layout.arenas() as usize * ARENA_BYTES;
        buffers.chain([Allocation { name: "arenas", address: self.arenas.as_ptr().addr(), bytes }])
    }
}
