//! The kernels of sight: for each view, the nearest wanted targets inside its cone, and what it notices of them.

mod case;
mod extent;
mod nearest;
mod notice;
mod reference;
mod view;

use bytemuck::{Pod, Zeroable};

use crate::cells::GridParams;
use crate::table::kernels;

pub use notice::{Glimpse, NoticeParams, Observer, PackedVelocity};
pub use view::{Cone, Tag, Verdict, View};

/// The most targets that a view can keep.
pub const MAX_KEPT: usize = 64;

/// The grid of targets, and how many of them each view keeps.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CullParams {
    /// The grid of targets.
    pub grid: GridParams,
    /// Only the first this many targets of a cell are considered, which bounds the work.
    pub cell_limit: u32,
    /// From 1 to [`MAX_KEPT`].
    pub keep: u32,
}

/// What the cull found for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    /// How many targets it kept.
    pub count: u32,
    /// The squared distance to the last of them, or 0.
    pub farthest_squared: f32,
}

kernels! {
    /// The kernels of the sight stage.
    pub struct SightKernels;

    /// For each view, keeps the nearest `keep` targets that it [wants](View::wants), [covers](View::judge) and
    /// whose key is not its own.
    ///
    /// - **Layout.** Targets are in the [grid's](GridParams) cell order. View `v` gets
    ///   `kept[v * keep..][..keep]`: keys, nearest first, then `u32::MAX`. `found` has one element a view.
    /// - **Alignment and padding.** No alignment. The five target slices have 16 more elements than there are
    ///   targets, of any value.
    /// - **Rounding.** As in [`View::judge`]. [`View::first_radius`] changes the time taken, never the result.
    /// - **Ties.** The smaller key is nearer. Keys are distinct and below 2^31.
    fn cull(CullParams)
        reads(views: View, cell_start: u32, x: f32, y: f32, z: f32, tags: u32, keys: u32)
        writes(kept: u32, found: Found)
    {
        lanes: nearest::cull, reference: reference::cull, case: case::cull
    }

    /// For each glimpse, the awareness that its observer gains, to the nearest whole number, and the target's velocity.
    ///
    /// The observer's gain is multiplied by `1 - distance * fading` and by `(1 + cos angle) / 2`, in the reference's
    /// order. The outputs are as long as `glimpses`. `velocities` are finite, and go on for one element past every key.
    fn notice(NoticeParams) reads(glimpses: Glimpse, observers: Observer, velocities: [f32; 3])
        writes(gains: u32, packed: PackedVelocity)
    {
        lanes: notice::lanes, reference: notice::reference, case: notice::case
    }
}
