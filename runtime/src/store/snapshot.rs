//! Copies and hashes of a store's state.

use alloc::string::String;
use alloc::vec::Vec;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{BufferInfo, Store, StoreError, Table};
use crate::wire::{FormatError, Reader, Writer};

/// A copy of every state buffer. Saving into one that has been used before allocates nothing,
/// unless the state has grown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub(super) rows: Vec<u32>,
    pub(super) buffers: Vec<SavedBuffer>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SavedBuffer {
    name: String,
    element_size: u32,
    pub(super) bytes: Vec<u8>,
}

impl Snapshot {
    /// The bytes of state that it holds.
    pub fn state_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.bytes.len()).sum()
    }

    /// Each buffer's name, element size and bytes, in the order of declaration.
    pub fn buffers(&self) -> impl Iterator<Item = (&str, u32, &[u8])> {
        self.buffers.iter().map(|buffer| (buffer.name.as_str(), buffer.element_size, &buffer.bytes[..]))
    }

    /// The first buffer whose contents differ from `other`'s.
    pub fn first_difference(&self, other: &Self) -> Option<&str> {
        let same = |a: &SavedBuffer, b: &SavedBuffer| {
            without_trailing_zeros(&a.bytes) == without_trailing_zeros(&b.bytes)
        };
        let differs =
            |&(index, a): &(usize, &SavedBuffer)| other.buffers.get(index).is_none_or(|b| !same(a, b));
        self.buffers.iter().enumerate().find(differs).map(|(_, buffer)| buffer.name.as_str())
    }

    /// Appends the row counts, then each buffer's name, element size and bytes.
    pub fn write(&self, writer: &mut Writer) {
        writer.list(&self.rows, |writer, &rows| writer.u32(rows));
        writer.list(&self.buffers, |writer, buffer| {
            writer.bytes(buffer.name.as_bytes());
            writer.u32(buffer.element_size);
            writer.bytes(&buffer.bytes);
        });
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let rows = reader.list(Reader::u32)?;
        let buffers = reader.list(|reader| {
            Ok(SavedBuffer {
                name: reader.text()?.into(),
                element_size: reader.u32()?,
                bytes: reader.bytes()?.into(),
            })
        })?;
        Ok(Self { rows, buffers })
    }
}

/// Spare capacity is zero, and must not change a hash.
fn without_trailing_zeros(bytes: &[u8]) -> &[u8] {
    let zero_lines = bytes.as_rchunks::<64>().1.iter().rev().take_while(|&line| *line == [0; 64]).count();
    let bytes = &bytes[..bytes.len() - 64 * zero_lines];
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

impl Store {
    pub(super) fn state_buffers(&self) -> impl Iterator<Item = (usize, &BufferInfo)> {
        self.layout.buffers.iter().enumerate().filter(|(_, info)| info.is_state())
    }

    /// A hash of all state, the same on every CPU and at every capacity.
    pub fn hash(&self) -> u64 {
        let rows = xxh3_64_with_seed(bytemuck::cast_slice(&self.rows), 0);
        self.state_buffers().fold(rows, |hash, (index, _)| self.hash_buffer(index, hash))
    }

    /// Each state buffer's name, and a function that hashes it alone.
    pub fn buffer_hashes(&self) -> impl Iterator<Item = (&str, impl Fn() -> u64)> {
        self.state_buffers().map(move |(index, info)| (info.name(), move || self.hash_buffer(index, 0)))
    }

    pub(crate) fn hash_buffer(&self, index: usize, seed: u64) -> u64 {
        xxh3_64_with_seed(without_trailing_zeros(self.live_bytes(index)), seed)
    }

    /// Copies all state into `snapshot`. If the global allocator has no room for that, `snapshot` is as it was.
    pub fn save(&self, snapshot: &mut Snapshot) -> Result<(), StoreError> {
        let count = self.state_buffers().count();
        let held = snapshot.buffers.len();
        snapshot.buffers.resize_with(count.max(held), SavedBuffer::default);
        let make_room = |((index, info), saved): ((usize, &BufferInfo), &mut SavedBuffer)| {
            let bytes = self.live_bytes(index).len();
            let refused = |_| StoreError::OutOfMemory { buffer: info.name.clone(), bytes };
            saved.bytes.try_reserve(bytes.saturating_sub(saved.bytes.len())).map_err(refused)
        };
        let room = self.state_buffers().zip(&mut snapshot.buffers).try_for_each(make_room);
        snapshot.buffers.truncate(if room.is_ok() { count } else { held });
        room?;
        snapshot.rows.clone_from(&self.rows);
        for ((index, info), saved) in self.state_buffers().zip(&mut snapshot.buffers) {
            saved.name.clone_from(&info.name);
            saved.element_size = info.element_size as u32;
            saved.bytes.clear();
            saved.bytes.extend_from_slice(self.live_bytes(index));
        }
        Ok(())
    }

    /// Replaces all state with a snapshot of a store with the same buffers, without allocating. A column that had
    /// width 0 there becomes zeros.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), StoreError> {
        match snapshot.buffers.get(self.state_buffers().count()) {
            Some(extra) => Err(StoreError::Mismatch(extra.name.clone())),
            None => self.restore_declared(snapshot),
        }
    }

    /// As [`restore`](Self::restore), from a store that may have declared more buffers after these.
    pub fn restore_declared(&mut self, snapshot: &Snapshot) -> Result<(), StoreError> {
        self.check_fits(snapshot)?;
        self.set_rows(&snapshot.rows);
        let state = self.layout.buffers.iter().zip(&mut self.blocks).filter(|(info, _)| info.is_state());
        for ((info, block), saved) in state.zip(&snapshot.buffers) {
            let (front, rest) = block.bytes_mut().split_at_mut(saved.bytes.len());
            front.copy_from_slice(&saved.bytes);
            if info.table.is_none() || front.is_empty() {
                rest.fill(0);
            }
        }
        Ok(())
    }

    /// Empties every table and zeroes all other state, as in a new store.
    pub fn clear(&mut self) {
        self.set_rows(&alloc::vec![0; self.rows.len()]);
        for (info, block) in self.layout.buffers.iter().zip(&mut self.blocks) {
            if info.is_state() && info.table.is_none() {
                block.bytes_mut().fill(0);
            }
        }
    }

    fn check_fits(&self, snapshot: &Snapshot) -> Result<(), StoreError> {
        let mut saved_buffers = snapshot.buffers.iter();
        self.check_rows(&snapshot.rows)?;
        for (_, info) in self.state_buffers() {
            let mismatch = || StoreError::Mismatch(info.name.clone());
            let saved = saved_buffers.next().ok_or_else(mismatch)?;
            let column_bytes =
                info.table.map(|table| snapshot.rows[table.0 as usize] as usize * info.row_bytes());
            if saved.name != info.name
                || saved.element_size as usize != info.element_size
                || column_bytes.is_some_and(|bytes| bytes != saved.bytes.len() && !saved.bytes.is_empty())
            {
                return Err(mismatch());
            }
            if saved.bytes.len() > info.capacity * info.element_size {
                return Err(StoreError::DoesNotFit(info.name.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn check_rows(&self, rows: &[u32]) -> Result<(), StoreError> {
        if rows.len() != self.rows.len() {
            return Err(StoreError::Mismatch("the list of tables".into()));
        }
        match self.layout.tables.iter().zip(rows).find(|&(table, &rows)| rows > table.capacity) {
            Some((table, _)) => Err(StoreError::DoesNotFit(table.name.clone())),
            None => Ok(()),
        }
    }

    /// Changes every table's row count, and zeroes the rows that this drops.
    pub(super) fn set_rows(&mut self, rows: &[u32]) {
        for (index, &new) in rows.iter().enumerate() {
            let old = self.rows[index] as usize;
            self.set_row_count(Table(index as u32), new as usize);
            if old > new as usize {
                let table = Table(index as u32);
                self.for_each_column(table, |bytes, size| bytes[new as usize * size..old * size].fill(0));
            }
        }
    }
}
