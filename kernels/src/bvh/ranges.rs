//! A vector whose ranges can be freed and used again.

use alloc::vec::Vec;
use core::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Ranges<T> {
    pub items: Vec<T>,
    /// In rising order. None touches another, or the end of `items`.
    free: Vec<Range<usize>>,
}

impl<T: Copy> Ranges<T> {
    pub fn new(items: Vec<T>) -> Self {
        Self { items, free: Vec::new() }
    }

    /// Puts the items in the smallest gap that holds them, or else at the end.
    pub fn insert(&mut self, items: Vec<T>) -> Range<usize> {
        let len = items.len();
        let fitting = self.free.iter().enumerate().filter(|(_, gap)| gap.len() >= len);
        if let Some((index, gap)) = fitting.min_by_key(|(_, gap)| gap.len()) {
            let range = gap.start..gap.start + len;
            self.items[range.clone()].copy_from_slice(&items);
            self.free[index].start = range.end;
            self.free.retain(|gap| !gap.is_empty());
            return range;
        }
        let start = self.items.len();
        if start == 0 && self.items.capacity() < len {
            self.items = items;
        } else {
            self.items.extend_from_slice(&items);
        }
        start..start + len
    }

    pub fn remove(&mut self, mut range: Range<usize>) {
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
        if range.end == self.items.len() {
            self.items.truncate(range.start);
        } else {
            self.free.insert(index, range);
        }
    }
}
