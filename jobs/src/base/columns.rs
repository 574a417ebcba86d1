//! A world as tables of named, plain columns: the part of a save that every later release can read.

use alloc::string::String;
use alloc::vec::Vec;

use throng_runtime::wire::{FormatError, Reader, Writer};

use super::error::Error;
use super::record::{Stored, TableRecord, Visitor};

/// One field of every row, or one of the host's buffers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: String,
    pub element_size: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct SavedTable {
    name: String,
    rows: usize,
    columns: Vec<Column>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Columns {
    tables: Vec<SavedTable>,
    /// A column of the host's is in the order of the `agents` table.
    pub host: Vec<Column>,
}

/// The error for a save that contradicts itself.
pub(crate) const DAMAGED: Error = Error::Format(FormatError::Damaged("throng snapshot"));

struct RowWriter<'a> {
    columns: &'a mut Vec<Column>,
    next: usize,
}

impl Visitor for RowWriter<'_> {
    fn field<T: Stored>(&mut self, name: &'static str, value: &mut T) {
        if self.next == self.columns.len() {
            debug_assert!(self.columns.iter().all(|column| column.name != name));
            self.columns.push(Column {
                name: name.into(),
                element_size: size_of::<T::Plain>() as u32,
                bytes: Vec::new(),
            });
        }
        self.columns[self.next].bytes.extend_from_slice(bytemuck::bytes_of(&value.to_plain()));
        self.next += 1;
    }
}

/// Finds each field's column, if it has one.
struct ColumnFinder<'a> {
    table: &'a SavedTable,
    found: Vec<Option<&'a [u8]>>,
    sizes_agree: bool,
}

impl Visitor for ColumnFinder<'_> {
    fn field<T: Stored>(&mut self, name: &'static str, _: &mut T) {
        let column = self.table.columns.iter().find(|column| column.name == name);
        self.sizes_agree &= column.is_none_or(|column| column.element_size as usize == size_of::<T::Plain>());
        self.found.push(column.map(|column| &column.bytes[..]));
    }
}

struct RowReader<'a> {
    columns: core::slice::Iter<'a, Option<&'a [u8]>>,
    row: usize,
}

impl Visitor for RowReader<'_> {
    fn field<T: Stored>(&mut self, _: &'static str, value: &mut T) {
        if let Some(Some(bytes)) = self.columns.next() {
            let size = size_of::<T::Plain>();
            *value = T::from_plain(bytemuck::pod_read_unaligned(&bytes[self.row * size..][..size]));
        }
    }
}

impl Columns {
    /// Adds a row to its table.
    pub fn push<R: TableRecord>(&mut self, mut row: R) {
        let place = self.tables.iter().rposition(|table| table.name == R::TABLE).unwrap_or_else(|| {
            self.tables.push(SavedTable { name: R::TABLE.into(), rows: 0, columns: Vec::new() });
            self.tables.len() - 1
        });
        let table = &mut self.tables[place];
        row.visit(&mut RowWriter { columns: &mut table.columns, next: 0 });
        table.rows += 1;
    }

    pub fn extend<R: TableRecord>(&mut self, rows: impl IntoIterator<Item = R>) {
        rows.into_iter().for_each(|row| self.push(row));
    }

    fn table<R: TableRecord>(&self) -> Option<&SavedTable> {
        self.tables.iter().find(|table| table.name == R::TABLE)
    }

    pub fn count<R: TableRecord>(&self) -> u32 {
        self.table::<R>().map_or(0, |table| table.rows as u32)
    }

    /// A table's rows: none if the save lacks it.
    pub fn rows<R: TableRecord>(&self) -> Result<Vec<R>, Error> {
        let Some(table) = self.table::<R>() else { return Ok(Vec::new()) };
        let mut finder = ColumnFinder { table, found: Vec::new(), sizes_agree: true };
        R::default().visit(&mut finder);
        let read = |row| {
            let mut record = R::default();
            record.visit(&mut RowReader { columns: finder.found.iter(), row });
            record
        };
        finder.sizes_agree.then(|| (0..table.rows).map(read).collect()).ok_or(DAMAGED)
    }

    /// The only row of a table.
    pub fn one<R: TableRecord>(&self) -> Result<R, Error> {
        Ok(self.rows()?.pop().unwrap_or_default())
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.list(&self.tables, |writer, table| {
            writer.bytes(table.name.as_bytes());
            writer.list(&table.columns, Column::write);
        });
        writer.list(&self.host, Column::write);
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let tables = reader.list(|reader| {
            let name = reader.text()?.into();
            let columns = reader.list(Column::read)?;
            let rows = columns.first().map_or(0, Column::len);
            let level = columns.iter().all(|column| column.len() == rows);
            level.then_some(SavedTable { name, rows, columns }).ok_or(reader.damaged())
        })?;
        Ok(Self { tables, host: reader.list(Column::read)? })
    }
}

impl Column {
    pub fn new((name, element_size, bytes): (&str, u32, &[u8])) -> Self {
        Self { name: name.into(), element_size, bytes: bytes.into() }
    }

    fn len(&self) -> usize {
        self.bytes.len() / self.element_size as usize
    }

    fn write(writer: &mut Writer, column: &Self) {
        writer.bytes(column.name.as_bytes());
        writer.u32(column.element_size);
        writer.bytes(&column.bytes);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let column = Self::new((reader.text()?, reader.u32()?, reader.bytes()?));
        (column.element_size > 0).then_some(column).ok_or(reader.damaged())
    }
}
