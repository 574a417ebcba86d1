//! The difference between two states of one store.

use alloc::vec::Vec;

use super::{Snapshot, Store, StoreError};
use crate::wire::{FormatError, Reader, Writer};

/// Bytes. Changes are found in blocks of this size, and neighbouring blocks join into one edit.
const BLOCK: usize = 16;

/// The bytes that changed since a [`Snapshot`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    rows: Vec<u32>,
    edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Edit {
    /// Counts state buffers only, as a snapshot does.
    buffer: u32,
    offset: u64,
    bytes: Vec<u8>,
}

impl Patch {
    /// Appends the row counts, then each edit's buffer number, byte offset and bytes.
    pub fn write(&self, writer: &mut Writer) {
        writer.list(&self.rows, |writer, &rows| writer.u32(rows));
        writer.list(&self.edits, |writer, edit| {
            writer.u32(edit.buffer);
            writer.u64(edit.offset);
            writer.bytes(&edit.bytes);
        });
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let rows = reader.list(Reader::u32)?;
        let edits = reader.list(|reader| {
            Ok(Edit { buffer: reader.u32()?, offset: reader.u64()?, bytes: reader.bytes()?.into() })
        })?;
        Ok(Self { rows, edits })
    }
}

impl Store {
    /// What has changed since this store was saved into `snapshot`.
    pub fn changes_since(&self, snapshot: &Snapshot) -> Patch {
        let mut edits: Vec<Edit> = Vec::new();
        for (buffer, (index, _)) in (0u32..).zip(self.state_buffers()) {
            let before = snapshot.buffers.get(buffer as usize).map_or(&[][..], |saved| &saved.bytes);
            let now = self.live_bytes(index);
            if before == now {
                continue;
            }
            for (offset, block) in (0..).step_by(BLOCK).zip(now.chunks(BLOCK)) {
                if before.get(offset..offset + block.len()) == Some(block) {
                    continue;
                }
                match edits.last_mut() {
                    Some(last)
                        if last.buffer == buffer && last.offset as usize + last.bytes.len() == offset =>
                    {
                        last.bytes.extend_from_slice(block);
                    }
                    _ => edits.push(Edit { buffer, offset: offset as u64, bytes: block.into() }),
                }
            }
        }
        Patch { rows: self.rows.clone(), edits }
    }

    /// Makes the same changes to a store that is in the snapshot's state.
    pub fn apply(&mut self, patch: &Patch) -> Result<(), StoreError> {
        self.check_rows(&patch.rows)?;
        let state: Vec<usize> = self.state_buffers().map(|(index, _)| index).collect();
        for edit in &patch.edits {
            let index =
                state.get(edit.buffer as usize).ok_or(StoreError::Mismatch("the list of buffers".into()))?;
            let info = &self.layout.buffers[*index];
            let len = info
                .table
                .map_or(info.capacity, |table| patch.rows[table.0 as usize] as usize * info.per_row);
            if edit.offset.saturating_add(edit.bytes.len() as u64) > (len * info.element_size) as u64 {
                return Err(StoreError::DoesNotFit(info.name.clone()));
            }
        }
        self.set_rows(&patch.rows);
        for edit in &patch.edits {
            let bytes = self.blocks[state[edit.buffer as usize]].bytes_mut();
            bytes[edit.offset as usize..][..edit.bytes.len()].copy_from_slice(&edit.bytes);
        }
        Ok(())
    }
}
