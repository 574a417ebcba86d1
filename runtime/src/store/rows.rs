//! Adding, removing and reordering a table's rows, each in time proportional to its columns.

use super::{Store, StoreError, Table};

impl Store {
    /// How many rows `table` has.
    #[inline]
    pub fn rows(&self, table: Table) -> usize {
        self.rows[table.0 as usize] as usize
    }

    /// Fails if `table` has no free row.
    pub fn check_room(&self, table: Table) -> Result<(), StoreError> {
        let info = &self.layout.tables[table.0 as usize];
        if self.rows(table) < info.capacity as usize {
            return Ok(());
        }
        Err(StoreError::Full { table: info.name.clone(), capacity: info.capacity })
    }

    /// Appends a row of zeros and returns its number.
    pub fn push_row(&mut self, table: Table) -> Result<usize, StoreError> {
        self.check_room(table)?;
        self.set_row_count(table, self.rows(table) + 1);
        Ok(self.rows(table) - 1)
    }

    /// Removes a row by moving the last one into its place.
    pub fn swap_remove_row(&mut self, table: Table, row: usize) {
        assert!(row < self.rows(table), "row {row} is past the end of the table");
        let last = self.rows(table) - 1;
        self.for_each_column(table, |bytes, size| {
            bytes.copy_within(last * size..(last + 1) * size, row * size);
            bytes[last * size..(last + 1) * size].fill(0);
        });
        self.set_row_count(table, last);
    }

    /// Exchanges two rows.
    pub fn swap_rows(&mut self, table: Table, a: usize, b: usize) {
        let low = a.min(b);
        let high = a.max(b);
        assert!(high < self.rows(table), "row {high} is past the end of the table");
        if low == high {
            return;
        }
        self.for_each_column(table, |bytes, size| match size {
            1 => bytes.swap(low, high),
            4 => bytes.as_chunks_mut::<4>().0.swap(low, high),
            8 => bytes.as_chunks_mut::<8>().0.swap(low, high),
            12 => bytes.as_chunks_mut::<12>().0.swap(low, high),
            _ => {
                let (front, back) = bytes.split_at_mut(high * size);
                front[low * size..][..size].swap_with_slice(&mut back[..size]);
            }
        });
    }

    /// Visits each column's bytes, with the size of a row.
    pub(super) fn for_each_column(&mut self, table: Table, mut visit: impl FnMut(&mut [u8], usize)) {
        for &index in &self.columns[table.0 as usize] {
            visit(self.blocks[index as usize].bytes_mut(), self.layout.buffers[index as usize].row_bytes());
        }
    }
}
