//! Finds the bodies round many points, a batch of grid runs at a time.

use bytemuck::Zeroable;
use glam::Vec2;
use throng_kernels::KernelTable;
use throng_kernels::crowd::{NearbyParams, Span};
use throng_kernels::lanes::{MAX_WIDTH, prefetch};
use throng_runtime::JobContext;

use super::MovementBuffers;
use super::body::Presence;
use super::def::MAX_SEARCH_LIMIT;
use crate::Frame;
use crate::grid::GridView;

/// Enough for the widest search in the finest grid.
const SPANS: usize = 256;
/// Circles that are searched in one call of the kernel.
const BATCH: usize = 32;
/// Metres added to a search for contacts. It covers rounding up to the largest coordinate.
const SLACK: f32 = 0.04;

/// How far a body must look to find every body that its step could meet, if it is the one with the longer step.
/// The other finds it otherwise, so one fast body widens no search but its own.
#[inline]
pub(super) fn contact_range(radius: f32, largest_radius: f32, step: f32) -> f32 {
    radius + largest_radius + 2.0 * step + SLACK
}

#[derive(Clone, Copy, Default)]
pub(super) struct Circle {
    pub(super) centre: Vec2,
    pub(super) range: f32,
}

/// The grid as a job reads it. A *place* is an index into its slices.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    pub(super) rows: &'a [u32],
    x: &'a [f32],
    z: &'a [f32],
}

impl Places<'_> {
    #[inline]
    pub(super) fn at(&self, place: u32) -> Vec2 {
        Vec2::new(self.x[place as usize], self.z[place as usize])
    }
}

pub(super) struct Finder<'a> {
    pub(super) places: Places<'a>,
    /// Whoever searches reads this next.
    presence: &'a [Presence],
    view: GridView<'a>,
    kernels: &'a KernelTable,
    limit: usize,
    room: &'a mut SearchRoom,
}

/// A finder's working memory. It is apart so that it is cleared in place, and never copied.
#[derive(Zeroable)]
pub(super) struct SearchRoom {
    spans: [Span; SPANS],
    /// After a leading 0, the end of each span's finds.
    ends: [u32; SPANS + 1],
    found: [u32; MAX_SEARCH_LIMIT + MAX_WIDTH],
}

impl<'a> Finder<'a> {
    #[inline(always)]
    pub(super) fn new(
        job: &'a JobContext<'_>,
        frame: &Frame<'a>,
        movement: &MovementBuffers,
        room: &'a mut SearchRoom,
    ) -> Self {
        let grid = &movement.grid;
        Self {
            places: Places {
                rows: job.read(grid.rows),
                x: job.read_padded(grid.x),
                z: job.read_padded(grid.z),
            },
            presence: job.read(movement.presence),
            view: grid.view(job),
            kernels: frame.kernels,
            limit: frame.def.movement.search_limit as usize,
            room,
        }
    }

    /// Calls `visit` in order with each circle's index and the places inside it, or `None` if its cells hold more
    /// than the search limit.
    #[inline]
    pub(super) fn search(&mut self, circles: &[Circle], mut visit: impl FnMut(usize, Option<&[u32]>)) {
        let mut first = 0;
        while first < circles.len() {
            let mut span_ends = [0; BATCH + 1];
            let taken = self.run_batch(&circles[first..], &mut span_ends);
            for &place in &self.room.found[..self.room.ends[usize::from(span_ends[taken])] as usize] {
                prefetch(&self.presence[self.places.rows[place as usize] as usize]);
            }
            for index in 0..taken {
                let [start, end] =
                    [index, index + 1].map(|index| self.room.ends[usize::from(span_ends[index])] as usize);
                visit(first + index, Some(&self.room.found[start..end]));
            }
            if taken == 0 {
                visit(first, None);
            }
            first += taken.max(1);
        }
    }

    /// Searches as many of the first circles as fit, and returns how many that was.
    fn run_batch(&mut self, circles: &[Circle], span_ends: &mut [u16; BATCH + 1]) -> usize {
        let (mut taken, mut spans, mut candidates) = (0, 0, 0);
        for &Circle { centre, range } in circles.iter().take(BATCH) {
            let before = candidates;
            self.view.runs((centre - range).to_array(), (centre + range).to_array(), |run| {
                let span =
                    Span { x: centre.x, z: centre.y, range, start: run.start as u32, end: run.end as u32 };
                self.room.spans[spans.min(SPANS - 1)] = span;
                (spans, candidates) = (spans + 1, candidates + run.len());
            });
            if spans >= SPANS || candidates > MAX_SEARCH_LIMIT || candidates - before > self.limit {
                break;
            }
            taken += 1;
            span_ends[taken] = spans as u16;
        }
        let (params, Places { x, z, .. }) = (NearbyParams { spans: span_ends[taken].into() }, self.places);
        let spans = &self.room.spans[..params.spans as usize];
        self.kernels.crowd.nearby_points(
            &params,
            spans,
            x,
            z,
            &mut self.room.found,
            &mut self.room.ends[1..],
        );
        taken
    }
}
