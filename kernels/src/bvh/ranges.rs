//! Which ranges of an array are in use, so that freed ones are used again.

use alloc::vec::Vec;
use core::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Ranges {
    /// Where the last range in use ends.
    pub end: usize,
    /// In rising order. None touches another, or the end.
    free: Vec<Range<usize>>,
}

impl Ranges {
    /// With the first `used` items in use.
    pub const fn new(used: usize) -> Self {
        Self { end: used, free: Vec::new() }
    }

    /// Takes the start of the smallest gap that holds `len` items, or else adds to the end.
    pub fn take(&mut self, len: usize) -> Range<usize> {
        let fitting = self.free.iter().enumerate().filter(|(_, gap)| gap.len() >= len);
        if let Some((index, gap)) = fitting.min_by_key(|(_, gap)| gap.len()) {
            let range = gap.start..gap.start + len;
            self.free[index].start = range.end;
            self.free.retain(|gap| !gap.is_empty());
            return range;
        }
        self.end += len;
        self.end - len..self.end
    }

    pub fn free(&mut self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let mut index = self.free.partition_point(|gap| gap.start < range.start);
        if self.free.get(index).is_some_and(|next| next.start == range.end) {
            range.end = self.free.remove(index).end;
        }
        if index > 0 && self.free[index - 1].end == range.start {
            index -= 1;
            range.start = self.free.remove(index).start;
        }
        if range.end == self.end {
            self.end = range.start;
        } else {
            self.free.insert(index, range);
        }
    }
}
