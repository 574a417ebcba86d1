//! Generational handles, which stay valid while rows move.

use alloc::format;

use bytemuck::{Pod, Zeroable};

use super::{Buffer, Layout, Store, StoreError, Table};

/// Names a row of a [`KeyedTable`] until it is removed. The zeroed handle names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Handle {
    /// Never changes while the row lives, so a round-robin cursor over slots survives reordering.
    pub slot: u32,
    /// Odd. Tells apart the rows that have used one slot.
    pub generation: u32,
}

/// Where the row of one slot is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// Odd while the slot is in use.
    generation: u32,
    /// While the slot is free, the next free slot plus one, or 0.
    row: u32,
}

impl Slot {
    /// The row that uses this slot, if any.
    #[inline]
    pub fn row(self) -> Option<usize> {
        (self.generation & 1 == 1).then_some(self.row as usize)
    }
}

impl Handle {
    /// The handle's row, given its table's [`slots`](KeyedTable::slots); `None` if it is stale.
    #[inline]
    pub fn row_in(self, slots: &[Slot]) -> Option<usize> {
        slots.get(self.slot as usize).filter(|slot| slot.generation == self.generation)?.row()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FreeList {
    /// The most recently freed slot plus one, or 0.
    head: u32,
    /// Slots from here on have never been used.
    used: u32,
}

/// A table whose rows have [`Handle`]s. Change its rows through these methods, not the store's.
#[derive(Clone, Copy, Debug)]
pub struct KeyedTable {
    /// The table, for declaring columns and counting rows.
    pub table: Table,
    /// Each row's handle.
    pub handles: Buffer<Handle>,
    /// Each slot's row.
    pub slots: Buffer<Slot>,
    free: Buffer<FreeList>,
}

impl KeyedTable {
    /// Declares the table and its buffers `NAME.handles`, `NAME.slots` and `NAME.free`.
    pub fn declare(layout: &mut Layout, name: &str, capacity: u32) -> Self {
        let table = layout.table(name, capacity);
        Self {
            table,
            handles: layout.column(table, format!("{name}.handles")),
            slots: layout.state(format!("{name}.slots"), capacity as usize),
            free: layout.state(format!("{name}.free"), 1),
        }
    }

    /// The handle's row; `None` if it is stale.
    #[inline]
    pub fn row(&self, store: &Store, handle: Handle) -> Option<usize> {
        handle.row_in(store.get(self.slots))
    }

    /// One more than the highest slot ever used: where a cursor over slots wraps.
    pub fn slots_used(&self, store: &Store) -> usize {
        store.get(self.free)[0].used as usize
    }

    /// Appends a row of zeros, in constant time.
    pub fn insert(&self, store: &mut Store) -> Result<(Handle, usize), StoreError> {
        let row = store.push_row(self.table)?;
        let mut free = store.get(self.free)[0];
        let slots = store.get_mut(self.slots);
        let slot = if let Some(slot) = free.head.checked_sub(1) {
            free.head = slots[slot as usize].row;
            slot
        } else {
            free.used += 1;
            free.used - 1
        };
        let generation = slots[slot as usize].generation | 1;
        slots[slot as usize] = Slot { generation, row: row as u32 };
        let handle = Handle { slot, generation };
        store.get_mut(self.free)[0] = free;
        store.get_mut(self.handles)[row] = handle;
        Ok((handle, row))
    }

    /// Removes a row, in constant time, and returns where it was. The last row takes its place.
    pub fn remove(&self, store: &mut Store, handle: Handle) -> Option<usize> {
        let row = self.row(store, handle)?;
        store.swap_remove_row(self.table, row);
        if row < store.rows(self.table) {
            self.point_slot_at(store, row);
        }
        let next = core::mem::replace(&mut store.get_mut(self.free)[0].head, handle.slot + 1);
        store.get_mut(self.slots)[handle.slot as usize] =
            Slot { generation: handle.generation.wrapping_add(1), row: next };
        Some(row)
    }

    /// Exchanges two rows. Their handles follow them.
    pub fn swap_rows(&self, store: &mut Store, a: usize, b: usize) {
        store.swap_rows(self.table, a, b);
        self.point_slot_at(store, a);
        self.point_slot_at(store, b);
    }

    /// For each free slot, in the order in which they will be used, the handle that its next row will get.
    pub fn next_handles<'a>(&self, store: &'a Store) -> impl Iterator<Item = Handle> + use<'a> {
        let slots = store.get(self.slots);
        let first = store.get(self.free)[0].head.checked_sub(1);
        core::iter::successors(first, |&slot| slots[slot as usize].row.checked_sub(1))
            .map(|slot| Handle { slot, generation: slots[slot as usize].generation | 1 })
    }

    /// Gives a table that has never had a row one of zeros for each of `live`, and these
    /// [`next_handles`](Self::next_handles). `None`, with the table part-filled, unless they name each slot up to
    /// the last just once, and fit.
    pub fn fill(&self, store: &mut Store, live: &[Handle], next: &[Handle]) -> Option<()> {
        let used = live.len() + next.len();
        let mut named = alloc::vec![false; used];
        for handle in live.iter().chain(next) {
            let repeated = core::mem::replace(named.get_mut(handle.slot as usize)?, true);
            (!repeated && handle.generation & 1 == 1 && used <= store.get(self.slots).len()).then_some(())?;
        }
        for &handle in live {
            let row = store.push_row(self.table).ok()?;
            store.get_mut(self.handles)[row] = handle;
            store.get_mut(self.slots)[handle.slot as usize] =
                Slot { generation: handle.generation, row: row as u32 };
        }
        let head = next.iter().rev().fold(0, |following, handle| {
            store.get_mut(self.slots)[handle.slot as usize] =
                Slot { generation: handle.generation - 1, row: following };
            handle.slot + 1
        });
        store.get_mut(self.free)[0] = FreeList { head, used: used as u32 };
        Some(())
    }

    /// Whether each row's handle leads back to it, and every other slot that has been used is free.
    pub fn is_consistent(&self, store: &Store) -> bool {
        let handles = store.get(self.handles);
        let used = self.slots_used(store);
        handles.iter().enumerate().all(|(row, &handle)| self.row(store, handle) == Some(row))
            && handles.len() + self.next_handles(store).take(used + 1).count() == used
    }

    fn point_slot_at(&self, store: &mut Store, row: usize) {
        let slot = store.get(self.handles)[row].slot;
        store.get_mut(self.slots)[slot as usize].row = row as u32;
    }
}
