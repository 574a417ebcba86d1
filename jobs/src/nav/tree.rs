//! A hierarchy of boxes over polygons. Every node but the last of its level is full, so none needs a pointer.

use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;
use throng_runtime::{Heap, HeapVec, OutOfMemory};

/// A power of two.
const CHILDREN: usize = 8;

/// The boxes of its children, by axis.
#[derive(Clone, Copy)]
struct Node {
    low: [[f32; CHILDREN]; 3],
    high: [[f32; CHILDREN]; 3],
    count: u32,
}

impl Node {
    fn new(boxes: &[[Vec3; 2]]) -> Self {
        let end = |end: usize| {
            [0, 1, 2].map(|axis| {
                core::array::from_fn(|child| boxes.get(child).map_or(0.0, |ends| ends[end][axis]))
            })
        };
        Self { low: end(0), high: end(1), count: boxes.len() as u32 }
    }

    /// A bit for each child that overlaps a box.
    #[inline]
    fn overlaps(&self, low: Vec3, high: Vec3) -> u32 {
        let bit = |child: usize| {
            let meets =
                |axis: usize| (self.low[axis][child] <= high[axis]) & (self.high[axis][child] >= low[axis]);
            if meets(0) & meets(1) & meets(2) { 1 << child } else { 0 }
        };
        (0..CHILDREN).fold(0, |bits, child| bits | bit(child)) & ((1 << self.count) - 1)
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// From the parents of the polygons up to the root.
    levels: Vec<HeapVec<Node>>,
    polygons: Range<u32>,
}

impl Tree {
    /// Sorts `items` so that neighbours in space are neighbours in it. They are then numbered from `first`.
    pub fn new<T: Copy>(items: &mut [([Vec3; 2], T)], first: u32) -> Result<Self, OutOfMemory> {
        let entry = |&item| Ok(Entry { item, place: 0 });
        let mut entries = HeapVec::collect(items.iter().map(entry), &Heap::GLOBAL)?;
        sort(&mut entries);
        items.iter_mut().zip(&*entries).for_each(|(item, entry)| *item = entry.item);
        let mut levels = Vec::new();
        let mut boxes = HeapVec::collect(items.iter().map(|item| Ok(item.0)), &Heap::GLOBAL)?;
        while boxes.len() > usize::from(!levels.is_empty()) {
            levels.push(HeapVec::collect(boxes.chunks(CHILDREN).map(Node::new).map(Ok), &Heap::GLOBAL)?);
            let parents = boxes.chunks(CHILDREN).map(|children| Ok(around(children.iter().copied())));
            boxes = HeapVec::collect(parents, &Heap::GLOBAL)?;
        }
        Ok(Self { levels, polygons: first..first + items.len() as u32 })
    }

    pub fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        let levels =
            self.levels.iter().map(|level| HeapVec::copy_of(level, heap)).collect::<Result<_, _>>()?;
        Ok(Self { levels, polygons: self.polygons() })
    }

    pub fn polygons(&self) -> Range<u32> {
        self.polygons.clone()
    }

    /// Visits the polygons that may be within `reach` of `centre` along each axis, in order. `visit` may lower `reach`.
    #[inline]
    pub fn search(&self, centre: Vec3, mut reach: Vec3, mut visit: impl FnMut(u32, &mut Vec3)) {
        if let Some(top) = self.levels.len().checked_sub(1) {
            self.search_below(top, 0, centre, &mut reach, &mut visit);
        }
    }

    fn search_below(
        &self,
        level: usize,
        index: usize,
        centre: Vec3,
        reach: &mut Vec3,
        visit: &mut impl FnMut(u32, &mut Vec3),
    ) {
        let mut children = self.levels[level][index].overlaps(centre - *reach, centre + *reach);
        while children != 0 {
            let child = index * CHILDREN + children.trailing_zeros() as usize;
            children &= children - 1;
            match level.checked_sub(1) {
                Some(below) => self.search_below(below, child, centre, reach, visit),
                None => visit(self.polygons.start + child as u32, reach),
            }
        }
    }
}

fn around(boxes: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    boxes.fold([Vec3::MAX, Vec3::MIN], |[low, high], ends| [low.min(ends[0]), high.max(ends[1])])
}

struct Entry<T> {
    item: ([Vec3; 2], T),
    /// Breaks ties, so that the numbers do not depend on the standard library's version. A stable sort would allocate.
    place: u32,
}

/// Splits at powers of two, so that each node's polygons are one of the parts.
fn sort<T>(entries: &mut [Entry<T>]) {
    if entries.len() > 2 {
        let [low, high] = around(entries.iter().map(|entry| entry.item.0));
        let axis = (high - low).max_position();
        let middle = |entry: &Entry<T>| entry.item.0[0][axis] + entry.item.0[1][axis];
        entries.iter_mut().zip(0..).for_each(|(entry, place)| entry.place = place);
        entries.sort_unstable_by(|a, b| middle(a).total_cmp(&middle(b)).then(a.place.cmp(&b.place)));
        let (left, right) = entries.split_at_mut(entries.len().next_power_of_two() / 2);
        sort(left);
        sort(right);
    }
}
