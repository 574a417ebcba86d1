//! A partition in memory.

use core::ops::Deref;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use super::index::Index;
use super::paper;
use crate::base::standard_floats;

/// A load of weights that straddles two cache lines costs twice as much.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; 16]);

/// It dereferences to the words as they are stored, and is empty while the partition is not loaded.
#[derive(Default)]
pub(super) struct Words {
    stored: HeapVec<u32>,
    copy: HeapVec<Line>,
}

impl Words {
    /// `bytes` must have the partition's size.
    pub fn new(index: &Index, partition: usize, bytes: &[u8], heap: &Heap) -> Result<Self, OutOfMemory> {
        let sources = index.positions(partition).len();
        let mut stored = HeapVec::filled(0, bytes.len() / 4, heap)?;
        cast_slice_mut(&mut stored).copy_from_slice(bytes);
        let mut copy = HeapVec::filled(Line::zeroed(), paper::copy_words(&index.layout, sources) / 16, heap)?;
        if !copy.is_empty() {
            standard_floats(|| paper::write_copy(&index.layout, sources, &stored, cast_slice_mut(&mut copy)));
        }
        Ok(Self { stored, copy })
    }

    /// The [paper kind's](paper) network, as its kernel reads it.
    pub fn network(&self) -> &[u32] {
        cast_slice(&self.copy)
    }

    pub fn heap(&self) -> &Heap {
        self.stored.heap()
    }

    pub fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self { stored: HeapVec::copy_of(&self.stored, heap)?, copy: HeapVec::copy_of(&self.copy, heap)? })
    }
}

impl Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.stored
    }
}
