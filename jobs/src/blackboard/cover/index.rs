//! Finds cover points by position: a grid that wraps, with a linked list in each cell.

use glam::Vec3;
use throng_kernels::cells::cell_coordinate;
use throng_runtime::{JobContext, Slot, Store};

use super::{CoverBuffers, Point};
use crate::blackboard::def::with_rounding_room;

const SIDE: usize = 128;
pub(super) const CELLS: usize = SIDE * SIDE;
/// Metres.
pub(super) const CELL_SIZE: f32 = 8.0;

fn coordinate(metres: f32) -> usize {
    cell_coordinate(metres, 1.0 / CELL_SIZE) as u32 as usize
}

fn cell_of(position: Vec3) -> usize {
    coordinate(position.z) % SIDE * SIDE + coordinate(position.x) % SIDE
}

/// The row that a link (a slot plus one, or 0) leads to.
#[inline]
pub(super) fn follow(slots: &[Slot], link: u32) -> Option<usize> {
    slots[link.checked_sub(1)? as usize].row()
}

#[derive(Clone, Copy)]
pub(super) struct CoverIndex<'a> {
    heads: &'a [u32],
    slots: &'a [Slot],
    points: &'a [Point],
}

impl<'a> CoverIndex<'a> {
    pub(super) fn between_frames(cover: &CoverBuffers, store: &'a Store) -> Self {
        Self {
            heads: store.get(cover.cell_heads),
            slots: store.get(cover.keys.slots),
            points: store.get(cover.points),
        }
    }

    pub(super) fn in_job(cover: &CoverBuffers, job: &'a JobContext<'_>) -> Self {
        Self {
            heads: job.read(cover.cell_heads),
            slots: job.read(cover.keys.slots),
            points: job.read(cover.points),
        }
    }

    /// The row and the squared distance of every point within `radius`.
    pub(super) fn near(self, point: Vec3, radius: f32) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let reach = with_rounding_room(radius);
        let cells_along = move |middle: f32| {
            let first = coordinate(middle - reach);
            let last = coordinate(middle + reach);
            let count = (last.wrapping_sub(first) as u32 as usize).min(SIDE - 1) + 1;
            (first % SIDE..first % SIDE + count).map(|cell| cell % SIDE)
        };
        let cells = cells_along(point.z).flat_map(move |z| cells_along(point.x).map(move |x| z * SIDE + x));
        let rows = cells.flat_map(move |cell| {
            let first = self.heads.get(cell).and_then(|&head| follow(self.slots, head));
            core::iter::successors(first, move |&row| follow(self.slots, self.points[row].next))
        });
        let distances = rows.map(move |row| (row, self.points[row].position.distance_squared(point)));
        distances.filter(move |&(_, squared)| squared <= radius * radius)
    }
}

impl CoverBuffers {
    /// Puts a point at the head of its cell's list.
    pub(super) fn link(&self, store: &mut Store, row: usize, position: Vec3) {
        let link = store.get(self.keys.handles)[row].slot + 1;
        let next = core::mem::replace(&mut store.get_mut(self.cell_heads)[cell_of(position)], link);
        store.get_mut(self.points)[row] = Point { position, previous: 0, next };
        if let Some(next) = follow(store.get(self.keys.slots), next) {
            store.get_mut(self.points)[next].previous = link;
        }
    }

    pub(super) fn unlink(&self, store: &mut Store, row: usize) {
        let Point { position, previous, next } = store.get(self.points)[row];
        match follow(store.get(self.keys.slots), previous) {
            Some(previous) => store.get_mut(self.points)[previous].next = next,
            None => store.get_mut(self.cell_heads)[cell_of(position)] = next,
        }
        if let Some(next) = follow(store.get(self.keys.slots), next) {
            store.get_mut(self.points)[next].previous = previous;
        }
    }

    pub fn shift(&self, store: &mut Store, origin: Vec3) {
        store.get_mut(self.cell_heads).fill(0);
        for row in 0..store.rows(self.keys.table) {
            self.link(store, row, store.get(self.points)[row].position - origin);
        }
    }
}
