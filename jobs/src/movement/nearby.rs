//! Finds the bodies round a block of movers.

use throng_kernels::KernelTable;
use throng_kernels::crowd::{BLOCK, Circles, Near, NearbyParams};
use throng_kernels::lanes::MAX_WIDTH;
use throng_runtime::{Arena, JobContext};

use super::Movement;
use super::def::MAX_SEARCH_LIMIT;
use crate::inputs::StageFrame;

/// Room for what a whole block finds, in any crowd that does not overlap.
const USUAL_ROOM: usize = 512;
/// Metres added to a search for contacts. It covers rounding up to the largest coordinate.
const SLACK: f32 = 0.04;

/// How far a body must look to find every body that its step could meet, if it is the one with the longer step.
/// The other finds it otherwise, so one fast body widens no search but its own.
#[inline]
pub(super) fn contact_range(radius: f32, largest_radius: f32, step: f32) -> f32 {
    radius + largest_radius + 2.0 * step + SLACK
}

/// The grid of bodies as a job reads it. A key is a row of the bodies table.
pub(super) struct Finder<'a> {
    job: &'a JobContext<'a>,
    kernels: &'a KernelTable,
    params: NearbyParams,
    cell_starts: &'a [u32],
    x: &'a [f32],
    z: &'a [f32],
    rows: &'a [u32],
}

/// A finder's working memory.
pub(super) struct SearchRoom<'a>(&'a mut [Near; MAX_SEARCH_LIMIT + MAX_WIDTH]);

impl<'a> SearchRoom<'a> {
    #[inline]
    pub(super) fn new(arena: &mut Arena<'a>) -> Self {
        Self(arena.take_one_dirty())
    }
}

impl<'a> Finder<'a> {
    #[inline]
    pub(super) fn new(job: &'a JobContext<'_>, frame: &StageFrame<'a>, stage: &Movement) -> Self {
        let grid = &stage.state.grid;
        Self {
            job,
            kernels: frame.kernels,
            params: NearbyParams { grid: grid.shape(job), searched: 0, limit: stage.def.search_limit },
            cell_starts: grid.starts(job),
            x: job.read_padded(grid.x),
            z: job.read_padded(grid.z),
            rows: job.read_padded(grid.rows),
        }
    }

    /// Shows `visit` the bodies inside the first `count` circles, in one list or several. Returns a bit for each
    /// circle that is left out because its cells hold more than the search limit.
    #[inline]
    pub(super) fn search(
        &self,
        circles: &Circles,
        count: usize,
        room: &mut SearchRoom<'_>,
        visit: &mut dyn FnMut(&[Near]),
    ) -> u32 {
        match self.find(circles, (1 << count) - 1, &mut room.0[..USUAL_ROOM]) {
            Some(found) => visit(found),
            None => return self.search_singly(circles, count, room.0, visit),
        }
        0
    }

    #[cold]
    #[inline(never)]
    fn search_singly(
        &self,
        circles: &Circles,
        count: usize,
        room: &mut [Near],
        visit: &mut dyn FnMut(&[Near]),
    ) -> u32 {
        let zone = self.job.zone("movement.crowded_search");
        zone.set_items(count);
        let mut left_out = 0;
        for lane in 0..count.min(BLOCK) {
            self.find(circles, 1 << lane, room).map_or_else(|| left_out |= 1 << lane, &mut *visit);
        }
        left_out
    }

    #[inline]
    fn find<'room>(
        &self,
        circles: &Circles,
        searched: u32,
        room: &'room mut [Near],
    ) -> Option<&'room [Near]> {
        let Self { kernels, params, cell_starts, x, z, rows, .. } = *self;
        let (params, circles, mut complete) =
            (NearbyParams { searched, ..params }, core::slice::from_ref(circles), [0]);
        let count =
            kernels.crowd.nearby_points(&params, circles, cell_starts, x, z, rows, room, &mut complete);
        (complete != [0]).then(|| &room[..count as usize])
    }
}
