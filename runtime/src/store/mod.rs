//! The store: every buffer of a simulation, in one list.

mod allocations;
mod arenas;
mod block;
mod handles;
mod layout;
mod patch;
mod rows;
mod snapshot;

use alloc::string::String;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use bytemuck::Pod;

use arenas::ArenaSlot;
pub(crate) use arenas::{ArenaClaim, ArenaOverflow};
pub use block::Allocator;
use block::Block;
pub use handles::{Handle, KeyedTable, Slot};
pub use layout::{Buffer, BufferInfo, LANE_PADDING, Layout, Role, Table};
pub use patch::Patch;
pub use snapshot::Snapshot;

use crate::{ARENA_BYTES, Heap};

/// Why a store refused a call. The store is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StoreError {
    /// The allocator had no room.
    #[error("no memory for the {bytes} bytes of buffer `{buffer}`")]
    OutOfMemory { buffer: String, bytes: usize },
    /// Two buffers have one name.
    #[error("there is already a buffer named `{0}`")]
    DuplicateName(String),
    /// A table has no free row.
    #[error("table `{table}` is full at {capacity} rows")]
    Full { table: String, capacity: u32 },
    /// A layout, snapshot or patch does not have this store's buffers.
    #[error("`{0}` is missing on one side, or has another element size")]
    Mismatch(String),
    /// A layout would shrink a buffer, or a snapshot or patch holds more than fits.
    #[error("`{0}` would need more capacity than it has")]
    DoesNotFit(String),
}

/// Owns the buffers that a [`Layout`] declares: 64-byte aligned, zeroed and padded by [`LANE_PADDING`].
///
/// Like indexing a slice, using an id from another store or a row past the end panics.
pub struct Store {
    layout: Layout,
    blocks: Vec<Block>,
    /// The row count of each table. Columns hold zeros past it.
    rows: Vec<u32>,
    /// For each table, the buffers that move with its rows.
    columns: Vec<Vec<u32>>,
    arenas: Vec<ArenaSlot>,
    allocator: Option<Allocator>,
    /// Whether workers may call the allocator, for a temporary arena.
    allocator_in_frames: bool,
}

impl Store {
    /// Allocates every buffer, from `allocator` if one is given.
    pub fn new(layout: Layout, allocator: Option<Allocator>) -> Result<Self, StoreError> {
        let mut store = Self {
            layout: Layout::new(),
            blocks: Vec::new(),
            rows: Vec::new(),
            columns: Vec::new(),
            arenas: Vec::new(),
            allocator,
            allocator_in_frames: true,
        };
        store.grow(layout)?;
        Ok(store)
    }

    /// Where its buffers come from.
    pub fn heap(&self) -> Heap {
        Heap::new(self.allocator.clone())
    }

    /// What the store holds.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Moves to a layout that repeats this one, with the same or larger capacities, and may add to it.
    /// A column of width 0 may take any width. Contents and ids are kept, and so are arenas beyond the layout's count.
    pub fn grow(&mut self, mut layout: Layout) -> Result<(), StoreError> {
        self.check_extends(&layout)?;
        let mut fresh = Vec::new();
        for (index, info) in layout.buffers.iter().enumerate() {
            if self.layout.buffers.get(index).is_none_or(|old| old.capacity != info.capacity) {
                let bytes = info.allocated_bytes();
                let block = Block::zeroed(bytes, info.skew(), self.allocator.as_ref());
                fresh.push((
                    index,
                    block.ok_or(StoreError::OutOfMemory { buffer: info.name.clone(), bytes })?,
                ));
            }
        }
        let arenas = (self.layout.arenas..layout.arenas).map(|_| ArenaSlot::new(self.allocator.as_ref()));
        let arenas: Option<Vec<_>> = arenas.collect();
        let refused = || StoreError::OutOfMemory { buffer: "arena".into(), bytes: ARENA_BYTES };
        self.arenas.extend(arenas.ok_or_else(refused)?);
        layout.arenas = self.arenas.len() as u32;
        for (index, mut block) in fresh {
            if index < self.blocks.len() {
                let old = self.live_bytes(index);
                block.bytes_mut()[..old.len()].copy_from_slice(old);
                self.blocks[index] = block;
            } else {
                self.blocks.push(block);
            }
        }
        self.rows.resize(layout.tables.len(), 0);
        self.columns = alloc::vec![Vec::new(); layout.tables.len()];
        for (index, info) in layout.buffers.iter().enumerate() {
            if let (Role::Column, Some(table), 1..) = (info.role, info.table, info.per_row) {
                self.columns[table.0 as usize].push(index as u32);
            }
        }
        self.layout = layout;
        Ok(())
    }

    fn check_extends(&self, layout: &Layout) -> Result<(), StoreError> {
        for (index, old) in self.layout.tables.iter().enumerate() {
            let new = layout.tables.get(index).ok_or_else(|| StoreError::Mismatch(old.name.clone()))?;
            if new.capacity < old.capacity {
                return Err(StoreError::DoesNotFit(old.name.clone()));
            }
        }
        let shape = |info: &BufferInfo| (info.role, info.element, info.table);
        for (index, old) in self.layout.buffers.iter().enumerate() {
            let new = layout.buffers.get(index).filter(|new| {
                new.name == old.name
                    && shape(new) == shape(old)
                    && (old.per_row == 0 || old.per_row == new.per_row)
            });
            if new.ok_or_else(|| StoreError::Mismatch(old.name.clone()))?.capacity < old.capacity {
                return Err(StoreError::DoesNotFit(old.name.clone()));
            }
        }
        let mut names: Vec<&str> = layout.buffers.iter().map(BufferInfo::name).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(StoreError::DuplicateName(pair[0].into())),
            None => Ok(()),
        }
    }

    /// The buffer of this name, if its elements are `T`. Any buffer can be found as bytes, with `u8`.
    pub fn find<T: Pod>(&self, name: &str) -> Option<Buffer<T>> {
        let index = self.layout.buffers.iter().position(|info| info.name == name)?;
        Some(Buffer::at(index)).filter(|&buffer| self.holds(buffer))
    }

    /// Whether `buffer` can be used with this store.
    #[inline]
    pub fn holds<T: Pod>(&self, buffer: Buffer<T>) -> bool {
        let readable = |info: &BufferInfo| info.holds::<T>() || TypeId::of::<T>() == TypeId::of::<u8>();
        self.layout.buffers.get(buffer.index as usize).is_some_and(readable)
    }

    /// A buffer's elements; for a column, those of the live rows.
    #[inline]
    pub fn get<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        bytemuck::cast_slice(self.live_bytes(self.checked(buffer)))
    }

    /// As [`get`](Self::get), for writing.
    #[inline]
    pub fn get_mut<T: Pod>(&mut self, buffer: Buffer<T>) -> &mut [T] {
        let index = self.checked(buffer);
        let bytes = self.live_len(index) * self.layout.buffers[index].element_size;
        bytemuck::cast_slice_mut(&mut self.blocks[index].bytes_mut()[..bytes])
    }

    /// As [`get`](Self::get), with the padding. The padding of state is zero.
    #[inline]
    pub fn get_padded<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        let index = self.checked(buffer);
        let len = self.live_len(index).next_multiple_of(LANE_PADDING) + LANE_PADDING;
        bytemuck::cast_slice(&self.blocks[index].bytes()[..len * self.layout.buffers[index].element_size])
    }

    /// Sets every byte of scratch and of the arenas. Tests use this to show that no result depends on them.
    pub fn fill_scratch(&mut self, byte: u8) {
        for (info, block) in self.layout.buffers.iter().zip(&mut self.blocks) {
            if !info.is_state() {
                block.bytes_mut().fill(byte);
            }
        }
        self.arenas.iter_mut().for_each(|arena| arena.block.bytes_mut().fill(byte));
    }

    #[inline]
    fn checked<T: Pod>(&self, buffer: Buffer<T>) -> usize {
        if !self.holds(buffer) {
            refuse_foreign(buffer.index(), type_name::<T>());
        }
        buffer.index as usize
    }

    #[inline]
    fn live_len(&self, index: usize) -> usize {
        let info = &self.layout.buffers[index];
        info.table.map_or(info.capacity, |table| self.rows(table) * info.per_row)
    }

    #[inline]
    fn live_bytes(&self, index: usize) -> &[u8] {
        &self.blocks[index].bytes()[..self.live_len(index) * self.layout.buffers[index].element_size]
    }

    /// For jobs, which share the store: the first element, the live length, and the elements a row.
    #[inline]
    pub(crate) fn raw_parts<T: Pod>(&self, buffer: Buffer<T>) -> (*mut T, usize, usize) {
        let index = self.checked(buffer);
        let info = &self.layout.buffers[index];
        let per_element = info.element_size / size_of::<T>();
        (self.blocks[index].as_ptr().cast(), self.live_len(index) * per_element, info.per_row * per_element)
    }
}

/// Out of line, so that the accessors are small enough to be inlined.
#[cold]
#[inline(never)]
fn refuse_foreign(index: usize, element: &str) -> ! {
    panic!("buffer {index} of {element} belongs to another store")
}
