//! What obstacles leave of the polygons that they stand on.
//!
//! A cut polygon is replaced by convex cells, whose edges still name the polygon beyond. So nothing changes in its
//! neighbours, and cells find each other by their edges when a search passes.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use throng_runtime::Arena;

use super::graph::Cell;
use super::polygon::{Edge, area, clip, distance, side};

/// Cells and edges are given out in pages of this many.
pub(crate) const PAGE_CELLS: usize = 4;
pub(crate) const PAGE_EDGES: usize = 20;
/// The most that one polygon can be cut into.
const MOST_CELLS: usize = 256;
const MOST_EDGES: usize = 5 * MOST_CELLS;
/// Square metres. A smaller cell is dropped.
const LEAST_AREA: f32 = 1e-4;

/// Where a polygon's cells are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cut {
    pub first_page: u32,
    /// 0 if it is whole.
    pub pages: u16,
    pub cells: u16,
}

/// All are empty while nothing is cut.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cuts<'a> {
    /// By polygon.
    pub cuts: &'a [Cut],
    pub cells: &'a [Cell],
    pub edges: &'a [Edge],
}

/// An obstacle's shadow on the ground: convex and counter-clockwise.
pub(crate) struct Outline(ArrayVec<Vec2, 8>);

impl Outline {
    /// The hull of a box's corners, seen from above.
    pub fn around(corners: [Vec3; 8]) -> Self {
        let points = corners.map(|corner| Vec2::new(corner.x, corner.z));
        let first = points.into_iter().fold(points[0], |first, point| {
            if (point.x, point.y) < (first.x, first.y) { point } else { first }
        });
        let mut hull = ArrayVec::new();
        let mut here = first;
        while hull.try_push(here).is_ok() {
            let others = points.into_iter().filter(|&point| distance(point, here) > 0.005);
            let next = others.reduce(|best, point| {
                let turn = side(here, best, point) / distance(here, best);
                let is_further = distance(here, point) > distance(here, best);
                if turn < -0.002 || (turn <= 0.002 && is_further) { point } else { best }
            });
            match next.filter(|&next| distance(next, first) > 0.005) {
                Some(next) => here = next,
                None => break,
            }
        }
        Self(hull)
    }

    /// Its edges, moved out by `margin` metres.
    fn lines(&self, margin: f32) -> impl Iterator<Item = [Vec2; 2]> + Clone {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(move |(&from, &to)| {
            let along = (to - from) / distance(from, to);
            let from = from - along.perp() * margin;
            [from, from + along * 16.0]
        })
    }
}

/// Polygons, one after another.
struct Pieces<'a> {
    edges: &'a mut [Edge],
    /// Where each ends.
    ends: &'a mut [u32],
    len: usize,
}

impl<'a> Pieces<'a> {
    fn new(arena: &mut Arena<'a>, cells: usize) -> Self {
        Self { edges: arena.take_dirty(MOST_EDGES), ends: arena.take_dirty(cells), len: 0 }
    }

    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn get(&self, index: usize) -> &[Edge] {
        &self.edges[self.start(index)..self.ends[index] as usize]
    }

    /// Adds the polygon that `write` hands over, unless it is tiny. `None` if there is no room.
    fn push(&mut self, write: impl FnOnce(&mut dyn FnMut(Edge))) -> Option<()> {
        let start = self.start(self.len);
        let mut end = start;
        write(&mut |edge| {
            self.edges.get_mut(end).into_iter().for_each(|place| *place = edge);
            end += 1;
        });
        if area(self.edges.get(start..end)?) > LEAST_AREA {
            *self.ends.get_mut(self.len)? = end as u32;
            self.len += 1;
        }
        Some(())
    }

    fn push_whole(&mut self, edges: &[Edge]) -> Option<()> {
        self.push(|keep| edges.iter().copied().for_each(keep))
    }
}

/// Takes outlines out of one polygon. It needs 84 KB of an arena.
pub(crate) struct Cutter<'a> {
    cell: Cell,
    pieces: Pieces<'a>,
    next: Pieces<'a>,
    /// What is left of the piece in hand, and room to clip that.
    rest: [Pieces<'a>; 2],
    pub is_cut: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(cell: Cell, edges: &[Edge], mut arena: Arena<'a>) -> Option<Self> {
        let [mut pieces, next, rest @ ..] =
            [MOST_CELLS, MOST_CELLS, 1, 1].map(|cells| Pieces::new(&mut arena, cells));
        pieces.push_whole(edges)?;
        Some(Self { cell, pieces, next, rest, is_cut: false })
    }

    /// Takes out `outline` and `margin` metres round it. `None` if that makes too many cells; nothing is then taken.
    pub fn cut(&mut self, outline: &Outline, margin: f32) -> Option<()> {
        let polygon = self.cell.polygon;
        self.next.len = 0;
        for piece in (0..self.pieces.len).map(|index| self.pieces.get(index)) {
            let before = self.next.len;
            let [rest, spare] = &mut self.rest;
            rest.len = 0;
            rest.push_whole(piece)?;
            for [from, to] in outline.lines(margin) {
                if rest.len > 0 {
                    self.next.push(|keep| clip(rest.get(0), [to, from], polygon, keep))?;
                    spare.len = 0;
                    spare.push(|keep| clip(rest.get(0), [from, to], polygon, keep))?;
                    core::mem::swap(rest, spare);
                }
            }
            // Nothing of it was inside.
            if rest.len == 0 {
                self.next.len = before;
                self.next.push_whole(piece)?;
            }
            self.is_cut |= rest.len > 0;
        }
        core::mem::swap(&mut self.pieces, &mut self.next);
        Some(())
    }

    pub fn pages(&self) -> usize {
        let edges = self.pieces.start(self.pieces.len);
        self.pieces.len.div_ceil(PAGE_CELLS).max(edges.div_ceil(PAGE_EDGES)).max(1)
    }

    /// Writes the cells to their [`pages`](Self::pages).
    pub fn write(&self, first_page: usize, cells: &mut [Cell], edges: &mut [Edge]) -> Cut {
        for index in 0..self.pieces.len {
            let piece = self.pieces.get(index);
            let first_edge = first_page * PAGE_EDGES + self.pieces.start(index);
            edges[first_edge..][..piece.len()].copy_from_slice(piece);
            cells[first_page * PAGE_CELLS + index] = self.cell.outlined(piece, first_edge);
        }
        Cut { first_page: first_page as u32, pages: self.pages() as u16, cells: self.pieces.len as u16 }
    }
}
