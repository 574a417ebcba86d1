//! Keeps the first few of many results in the caller's buffer, whatever order they come in.

use super::{Contact, Found, Neighbour};
use crate::base::AgentId;

pub(super) trait Ranked: Copy {
    /// No two results of a query have the same.
    type Rank: Ord;

    fn rank(&self) -> Self::Rank;
}

impl Ranked for Neighbour {
    type Rank = (u32, AgentId);

    /// The bits of distances, which are never negative, are in their order.
    #[inline]
    fn rank(&self) -> Self::Rank {
        (self.distance.abs().to_bits(), self.agent)
    }
}

impl Ranked for Contact {
    type Rank = (AgentId, AgentId);

    #[inline]
    fn rank(&self) -> Self::Rank {
        (self.agent, self.other)
    }
}

/// Once the buffer has overflowed, it is a heap with the worst result on top.
pub(super) struct Best<'a, T> {
    items: &'a mut [T],
    total: usize,
}

impl<'a, T: Ranked> Best<'a, T> {
    #[inline]
    pub(super) fn new(items: &'a mut [T]) -> Self {
        Self { items, total: 0 }
    }

    #[inline]
    pub(super) fn offer(&mut self, item: T) {
        match self.items.get_mut(self.total) {
            Some(place) => *place = item,
            None => self.replace_worst(item),
        }
        self.total += 1;
    }

    fn replace_worst(&mut self, item: T) {
        if self.total == self.items.len() {
            (0..self.total / 2).rev().for_each(|parent| self.sift_down(parent));
        }
        if let Some(worst) = self.items.first_mut().filter(|worst| item.rank() < worst.rank()) {
            *worst = item;
            self.sift_down(0);
        }
    }

    fn sift_down(&mut self, mut parent: usize) {
        loop {
            let children = 2 * parent + 1..self.items.len().min(2 * parent + 3);
            match children.max_by_key(|&child| self.items[child].rank()) {
                Some(child) if self.items[child].rank() > self.items[parent].rank() => {
                    self.items.swap(parent, child);
                    parent = child;
                }
                _ => return,
            }
        }
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.total >= self.items.len()
    }

    pub(super) fn clear(&mut self) {
        self.total = 0;
    }

    #[inline]
    pub(super) fn finish(self) -> Found<'a, T> {
        let len = self.total.min(self.items.len());
        let items = &mut self.items[..len];
        items.sort_unstable_by_key(T::rank);
        Found { items, total: self.total }
    }
}
