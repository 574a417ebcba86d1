//! A hierarchy of boxes over polygons, laid out in the order in which it is walked.

use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;

const LEAF: usize = 2;

#[derive(Clone, Copy)]
struct Node {
    low: Vec3,
    /// The node that follows all of its descendants.
    skip: u32,
    high: Vec3,
    /// Its first polygon.
    first: u32,
}

#[derive(Default)]
pub(super) struct Tree {
    /// The last only marks the end of the polygons.
    nodes: Vec<Node>,
}

impl Tree {
    /// Sorts `items` so that neighbours in space are neighbours in it. They are then numbered from `first`.
    pub fn new<T>(items: &mut [([Vec3; 2], T)], first: u32) -> Self {
        let mut tree = Self::default();
        if !items.is_empty() {
            tree.add(items, first);
        }
        tree.nodes.push(Node {
            low: Vec3::ZERO,
            skip: 0,
            high: Vec3::ZERO,
            first: first + items.len() as u32,
        });
        tree
    }

    fn add<T>(&mut self, items: &mut [([Vec3; 2], T)], first: u32) {
        let low = items.iter().fold(Vec3::MAX, |low, item| low.min(item.0[0]));
        let high = items.iter().fold(Vec3::MIN, |high, item| high.max(item.0[1]));
        let index = self.nodes.len();
        self.nodes.push(Node { low, skip: 0, high, first });
        if items.len() > LEAF {
            let axis = (high - low).max_position();
            let middle = |item: &([Vec3; 2], T)| item.0[0][axis] + item.0[1][axis];
            // A stable sort, so that the numbers do not depend on the standard library's version.
            items.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
            let (left, right) = items.split_at_mut(items.len() / 2);
            self.add(left, first);
            self.add(right, first + left.len() as u32);
        }
        self.nodes[index].skip = self.nodes.len() as u32;
    }

    pub fn polygons(&self) -> Range<u32> {
        self.nodes[0].first..self.nodes[self.nodes.len() - 1].first
    }

    /// Visits the polygons that may be within `reach` of `centre` along each axis. `visit` may lower `reach`.
    #[inline]
    pub fn search(&self, centre: Vec3, mut reach: Vec3, mut visit: impl FnMut(u32, &mut Vec3)) {
        let mut index = 0;
        while index + 1 < self.nodes.len() {
            let node = &self.nodes[index];
            let gap = (node.low - centre).max(centre - node.high);
            if gap.cmpgt(reach).any() {
                index = node.skip as usize;
                continue;
            }
            index += 1;
            if node.skip as usize == index {
                (node.first..self.nodes[index].first).for_each(|polygon| visit(polygon, &mut reach));
            }
        }
    }
}
