//! Declarations of tables and buffers. A layout knows its size before anything is allocated.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;

use bytemuck::Pod;

use super::block::ALIGNMENT;
use crate::ARENA_BYTES;

/// Elements. Buffers are padded to a multiple of this, plus this many more, so that a vector load
/// that starts at any element stays inside the allocation.
pub const LANE_PADDING: usize = 16;

/// Names a buffer of `T` in a [`Store`](crate::Store).
pub struct Buffer<T> {
    pub(crate) index: u32,
    element: PhantomData<fn() -> T>,
}

impl<T> Buffer<T> {
    /// Its place in [`Layout::buffers`].
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(super) fn at(index: usize) -> Self {
        Self { index: index as u32, element: PhantomData }
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Buffer<T> {}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({})", self.index)
    }
}

/// Names a table: a set of columns that share a row count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table(pub(super) u32);

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// State with a fixed number of elements a row, which move with the row.
    Column,
    /// State outside any table. It must stay valid when zeros are appended.
    State,
    /// Written each frame before it is read. Left out of snapshots and hashes.
    Scratch,
}

/// Describes a buffer.
#[derive(Clone, Debug)]
pub struct BufferInfo {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) element: TypeId,
    pub(super) element_size: usize,
    /// The table whose row count is the buffer's length.
    pub(super) table: Option<Table>,
    pub(super) per_row: usize,
    /// Elements.
    pub(super) capacity: usize,
}

impl BufferInfo {
    /// Its unique name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is for.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Bytes an element.
    pub fn element_size(&self) -> usize {
        self.element_size
    }

    /// Bytes taken from the allocator, padding included.
    pub fn allocated_bytes(&self) -> usize {
        let padded = (self.capacity.div_ceil(LANE_PADDING) + 1).saturating_mul(LANE_PADDING);
        let lines = padded.saturating_mul(self.element_size).div_ceil(ALIGNMENT);
        lines.saturating_mul(ALIGNMENT).saturating_add(self.skew())
    }

    /// Allocators give large blocks the same offset in a page, which would put the same row of every
    /// column in one cache set. A skew that depends on the name spreads them.
    pub(super) fn skew(&self) -> usize {
        let large = self.capacity.saturating_mul(self.element_size) >= 32 * 1024;
        if large { xxhash_rust::xxh3::xxh3_64(self.name.as_bytes()) as usize % 64 * ALIGNMENT } else { 0 }
    }

    #[inline]
    pub(crate) fn holds<T: Pod>(&self) -> bool {
        self.element == TypeId::of::<T>()
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.per_row * self.element_size
    }

    pub(crate) fn is_state(&self) -> bool {
        self.role != Role::Scratch
    }
}

#[derive(Clone, Debug)]
pub(super) struct TableInfo {
    pub(super) name: String,
    pub(super) capacity: u32,
}

/// The tables and buffers that a [`Store`](crate::Store) will hold. All start zeroed.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(super) tables: Vec<TableInfo>,
    pub(super) buffers: Vec<BufferInfo>,
    pub(super) arenas: u32,
}

impl Layout {
    /// An empty layout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a table of up to `capacity` rows.
    pub fn table(&mut self, name: impl Into<String>, capacity: u32) -> Table {
        self.tables.push(TableInfo { name: name.into(), capacity });
        Table(self.tables.len() as u32 - 1)
    }

    /// The most rows that `table` holds.
    pub fn capacity(&self, table: Table) -> u32 {
        self.tables[table.0 as usize].capacity
    }

    /// Declares a column with one element a row.
    pub fn column<T: Pod>(&mut self, table: Table, name: impl Into<String>) -> Buffer<T> {
        self.wide_column(table, name, 1)
    }

    /// Declares a column with `per_row` consecutive elements a row. With 0 it is empty until the store
    /// [grows](crate::Store::grow) to a layout that gives it a width; empty and all zeros hash alike.
    pub fn wide_column<T: Pod>(
        &mut self,
        table: Table,
        name: impl Into<String>,
        per_row: usize,
    ) -> Buffer<T> {
        let capacity = (self.capacity(table) as usize).saturating_mul(per_row);
        self.declare(name.into(), Role::Column, Some(table), per_row, capacity)
    }

    /// Declares scratch that is as long as a table. It does not move with the rows.
    pub fn scratch_column<T: Pod>(&mut self, table: Table, name: impl Into<String>) -> Buffer<T> {
        self.declare(name.into(), Role::Scratch, Some(table), 1, self.capacity(table) as usize)
    }

    /// Declares `len` elements of state.
    pub fn state<T: Pod>(&mut self, name: impl Into<String>, len: usize) -> Buffer<T> {
        self.declare(name.into(), Role::State, None, 1, len)
    }

    /// Declares `len` elements of scratch.
    pub fn scratch<T: Pod>(&mut self, name: impl Into<String>, len: usize) -> Buffer<T> {
        self.declare(name.into(), Role::Scratch, None, 1, len)
    }

    /// Declares `count` scratch arenas of [`ARENA_BYTES`]: one for each chunk that may hold
    /// [`JobContext::arena`](crate::JobContext::arena) at once. They are not among the buffers.
    pub fn set_arenas(&mut self, count: u32) {
        self.arenas = count;
    }

    /// How many arenas there are.
    pub fn arenas(&self) -> u32 {
        self.arenas
    }

    /// Every buffer, in the order of declaration.
    pub fn buffers(&self) -> &[BufferInfo] {
        &self.buffers
    }

    /// Exactly the bytes that a store of this layout takes from its allocator.
    pub fn allocated_bytes(&self) -> usize {
        let arenas = (self.arenas as usize).saturating_mul(ARENA_BYTES);
        self.buffers.iter().fold(arenas, |sum, buffer| sum.saturating_add(buffer.allocated_bytes()))
    }

    fn declare<T: Pod>(
        &mut self,
        name: String,
        role: Role,
        table: Option<Table>,
        per_row: usize,
        capacity: usize,
    ) -> Buffer<T> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= ALIGNMENT) };
        let element = TypeId::of::<T>();
        let element_size = size_of::<T>();
        self.buffers.push(BufferInfo { name, role, element, element_size, table, per_row, capacity });
        Buffer::at(self.buffers.len() - 1)
    }
}
