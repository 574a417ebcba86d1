//! The store: every buffer of a simulation, in one list.

mod allocations;
mod arenas;
mod block;
mod handles;
mod layout;
mod patch;
mod rows;
mod snapshot;
mod view;

use alloc::string::String;
use alloc::vec::Vec;

use bytemuck::Pod;

use arenas::ArenaSlot;
pub(crate) use arenas::{ArenaClaim, ArenaOverflow};
pub use block::Allocator;
use block::Block;
pub use handles::{Handle, KeyedTable, Slot};
pub use layout::{Buffer, BufferInfo, LANE_PADDING, Layout, Role, Table};
pub use patch::Patch;
pub use snapshot::Snapshot;
use view::View;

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
    views: Vec<View>,
    /// The row count of each table. Columns hold zeros past it.
    rows: Vec<u32>,
    /// For each table, the buffers that move with its rows.
    columns: Vec<Vec<u32>>,
    /// And all that are as long as it is.
    sized_by: Vec<Vec<u32>>,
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
            views: Vec::new(),
            sized_by: Vec::new(),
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
        // The views point into these until they are renewed.
        let mut replaced = Vec::new();
        for (index, mut block) in fresh {
            if index < self.blocks.len() {
                let old = self.live_bytes(index);
                block.bytes_mut()[..old.len()].copy_from_slice(old);
                replaced.push(core::mem::replace(&mut self.blocks[index], block));
            } else {
                self.blocks.push(block);
            }
        }
        self.rows.resize(layout.tables.len(), 0);
        self.columns = alloc::vec![Vec::new(); layout.tables.len()];
        self.sized_by = self.columns.clone();
        for (index, info) in layout.buffers.iter().enumerate() {
            let (Some(table), 1..) = (info.table, info.per_row) else { continue };
            self.sized_by[table.0 as usize].push(index as u32);
            if info.role == Role::Column {
                self.columns[table.0 as usize].push(index as u32);
            }
        }
        self.layout = layout;
        self.renew_views();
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

    /// Sets every byte of scratch and of the arenas. Tests use this to show that no result depends on them.
    pub fn fill_scratch(&mut self, byte: u8) {
        for (info, block) in self.layout.buffers.iter().zip(&mut self.blocks) {
            if !info.is_state() {
                block.bytes_mut().fill(byte);
            }
        }
        self.arenas.iter_mut().for_each(|arena| arena.block.bytes_mut().fill(byte));
    }
}
