//! A table of one frame, which is stored as its changes from the last.

use crate::record::{Record, gaps};

/// Rows of any length. An empty one stands for something that is not there.
#[derive(Default)]
pub struct Rows {
    values: Vec<i64>,
    ends: Vec<usize>,
}

impl Rows {
    /// Adds to the row that is open.
    pub fn extend(&mut self, values: impl IntoIterator<Item = i64>) {
        self.values.extend(values);
    }

    pub fn end_row(&mut self) {
        self.ends.push(self.values.len());
    }

    pub fn push_row(&mut self, values: impl IntoIterator<Item = i64>) {
        self.extend(values);
        self.end_row();
    }

    /// It is empty past the last.
    pub fn row(&self, row: usize) -> &[i64] {
        let Some(&end) = self.ends.get(row) else { return &[] };
        &self.values[row.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// Writes which rows differ from `earlier`'s, their lengths, and then their changes column by column.
    pub fn write_changes(&self, earlier: &Self, record: &mut Record) {
        let rows = (0..self.ends.len()).map(|row| (row, self.row(row), earlier.row(row)));
        let mut changed: Vec<_> = rows.filter(|(_, now, before)| now != before).collect();
        record.int(self.ends.len() as i64);
        record.list(gaps(changed.iter().map(|&(row, ..)| row as i64)));
        record.section(changed.iter().map(|(_, now, _)| now.len() as i64));
        for column in 0.. {
            changed.retain(|(_, now, _)| column < now.len());
            if changed.is_empty() {
                break;
            }
            record.section(
                changed.iter().map(|(_, now, before)| now[column] - before.get(column).unwrap_or(&0)),
            );
        }
    }
}
