//! Where each buffer's live elements are. Jobs and the host's calls ask often, so it is worked out when it changes.
#![allow(unsafe_code)]

use core::any::{TypeId, type_name};

use bytemuck::Pod;

use super::{Block, Buffer, BufferInfo, LANE_PADDING, Store, Table};

/// `start` is that of a block of the store, and `bytes` lie within it.
#[derive(Clone, Copy)]
pub(super) struct View {
    element: TypeId,
    start: *mut u8,
    bytes: usize,
    row_bytes: usize,
}

// SAFETY: it only points into a block of the same store, which is `Send`.
unsafe impl Send for View {}
// SAFETY: as above, and a block is `Sync`.
unsafe impl Sync for View {}

impl Store {
    /// After the blocks or the layout have changed.
    pub(super) fn renew_views(&mut self) {
        let view = |(info, block): (&BufferInfo, &Block)| {
            let len = info.table.map_or(info.capacity, |table| self.rows(table) * info.per_row);
            let bytes = block.bytes()[..len * info.element_size].len();
            View { element: info.element, start: block.as_ptr(), bytes, row_bytes: info.row_bytes() }
        };
        self.views = self.layout.buffers.iter().zip(&self.blocks).map(view).collect();
    }

    /// The only way in which a row count changes.
    pub(super) fn set_row_count(&mut self, table: Table, rows: usize) {
        assert!(rows <= self.layout.capacity(table) as usize);
        self.rows[table.0 as usize] = rows as u32;
        for &index in &self.sized_by[table.0 as usize] {
            let view = &mut self.views[index as usize];
            view.bytes = rows * view.row_bytes;
        }
    }

    #[inline(always)]
    fn view_of<T: Pod>(&self, buffer: Buffer<T>) -> Option<&View> {
        let is_readable =
            |view: &&View| view.element == TypeId::of::<T>() || TypeId::of::<T>() == TypeId::of::<u8>();
        self.views.get(buffer.index()).filter(is_readable)
    }

    #[inline(always)]
    fn checked<T: Pod>(&self, buffer: Buffer<T>) -> &View {
        self.view_of(buffer).unwrap_or_else(|| refuse_foreign(buffer.index(), type_name::<T>()))
    }

    /// Whether `buffer` can be used with this store.
    #[inline]
    pub fn holds<T: Pod>(&self, buffer: Buffer<T>) -> bool {
        self.view_of(buffer).is_some()
    }

    /// A buffer's elements; for a column, those of the live rows.
    #[inline(always)]
    pub fn get<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        let view = self.checked(buffer);
        // SAFETY: the bytes are ours and initialised, and a block is aligned for its elements, which are `T` or are
        // read as bytes.
        unsafe { core::slice::from_raw_parts(view.start.cast(), view.bytes / size_of::<T>()) }
    }

    /// As [`get`](Self::get), for writing.
    #[inline(always)]
    pub fn get_mut<T: Pod>(&mut self, buffer: Buffer<T>) -> &mut [T] {
        let view = self.checked(buffer);
        // SAFETY: as in `get`, and `&mut self` excludes other views.
        unsafe { core::slice::from_raw_parts_mut(view.start.cast(), view.bytes / size_of::<T>()) }
    }

    /// As [`get`](Self::get), with the padding. The padding of state is zero.
    #[inline]
    pub fn get_padded<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        let bytes = self.checked(buffer).bytes;
        let size = self.layout.buffers[buffer.index()].element_size;
        let len = (bytes / size).next_multiple_of(LANE_PADDING) + LANE_PADDING;
        bytemuck::cast_slice(&self.blocks[buffer.index()].bytes()[..len * size])
    }

    #[inline]
    pub(super) fn live_bytes(&self, index: usize) -> &[u8] {
        self.get(Buffer::at(index))
    }

    /// For jobs, which share the store: the first element, the live length, and the elements a row.
    #[inline(always)]
    pub(crate) fn raw_parts<T: Pod>(&self, buffer: Buffer<T>) -> (*mut T, usize, usize) {
        let view = self.checked(buffer);
        (view.start.cast(), view.bytes / size_of::<T>(), view.row_bytes / size_of::<T>())
    }
}

/// Out of line, so that the accessors are small enough to be inlined.
#[cold]
#[inline(never)]
fn refuse_foreign(index: usize, element: &str) -> ! {
    panic!("buffer {index} of {element} belongs to another store")
}
