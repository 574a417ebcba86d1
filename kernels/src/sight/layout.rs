//! The arguments of sight's kernels, as they lie in memory.

use bytemuck::{Pod, Zeroable};

use super::{PackedVelocity, View};
use crate::cells::GridParams;

/// The most targets in a [`Shortlist`].
pub const MAX_CHOSEN: usize = 64;
/// The places that one element of `factions` sums up.
pub const SUMMED_PLACES: usize = 64;
/// The triangles that a perceiver keeps.
pub const OCCLUDERS: usize = 8;

/// One target in this frame: four quads, which are one cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Target {
    /// Where range and angles are measured to.
    pub aim: [f32; 3],
    /// Its [key](Self::key), and perhaps [`PLAIN`](Self::PLAIN).
    pub marked_key: u32,
    /// Where it stands.
    pub feet: [f32; 3],
    /// From 0 to 1.
    pub visibility: f32,
    /// What a watch list holds of it.
    pub id: [u32; 2],
    /// Likewise.
    pub velocity: PackedVelocity,
    /// The caller's own; kernels do not read it.
    pub row: u32,
    /// The x and z of a horizontal unit vector.
    pub heading: [f32; 2],
    /// Where its points start in `offsets`: three floats each, from the feet of a target that faces +X.
    pub first_offset: u32,
    /// How many it has: from 1 to 7.
    pub points: u32,
}

impl Target {
    /// Says that its visibility is 1 and its only point is `aim`, so the other quads need not be read.
    pub const PLAIN: u32 = 1 << 31;
    /// Words in one.
    pub(super) const WORDS: i32 = 16;

    /// Names it among the living: distinct, and below 2^31.
    #[inline(always)]
    pub fn key(&self) -> u32 {
        self.marked_key & !Self::PLAIN
    }

    /// See [`PLAIN`](Self::PLAIN).
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.marked_key & Self::PLAIN != 0
    }

    /// Where one of its points is.
    #[inline(always)]
    pub fn point(&self, offsets: &[f32], point: usize) -> [f32; 3] {
        let offset = &offsets[self.first_offset as usize + 3 * point..][..3];
        let [x, z] = self.heading;
        [
            self.feet[0] + (offset[0] * x - offset[2] * z),
            self.feet[1] + offset[1],
            self.feet[2] + (offset[0] * z + offset[2] * x),
        ]
    }
}

/// A target's place in the order of nearness. The smaller key wins a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Rank {
    /// The bits of the squared distance, which are ordered as it is.
    pub squared: i32,
    /// See [`Target::key`].
    pub key: i32,
}

impl Rank {
    /// Before every target.
    pub const FIRST: Self = Self { squared: 0, key: -1 };
    /// After every target.
    pub const LAST: Self = Self { squared: i32::MAX, key: i32::MAX };

    /// From a squared distance.
    #[inline(always)]
    pub fn new(squared: f32, key: u32) -> Self {
        Self { squared: squared.to_bits() as i32, key: key as i32 }
    }

    /// Metres.
    #[inline(always)]
    pub fn distance(self) -> f32 {
        libm::sqrtf(f32::from_bits(self.squared as u32))
    }
}

/// A triangle of the level that has blocked a perceiver: one more than its leaf, above its lane in three bits. 0 is
/// none. Any value is valid, so the level may change under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Occluder(pub u32);

impl Occluder {
    /// From the numbers of a [`Nearest`](crate::rays::Nearest).
    #[inline]
    pub fn new(leaf: u32, lane: u32) -> Self {
        Self(leaf << 3 | lane)
    }
}

/// What all searches of a call share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChooseParams {
    /// The grid of targets.
    pub grid: GridParams,
    /// 1 or 2. With 2, `cell_start` is that of a grid of the even factions, and then of one of the odd factions.
    pub planes: u32,
    /// Only the first this many targets of a cell are considered, which bounds the work.
    pub cell_limit: u32,
    /// Added to every `cell_start`.
    pub first_place: u32,
    /// As in [`RayParams`](crate::rays::RayParams).
    pub level_offset: [f32; 3],
}

/// One perceiver's request for targets.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Search {
    /// Its range is that out to which a seen target is kept.
    pub view: View,
    /// Metres within which other targets count. Below 0, none counts. A target's visibility multiplies both ranges.
    pub open_range: f32,
    /// Only targets after this count.
    pub after: Rank,
    /// Metres: the first ring.
    pub radius: f32,
    /// The search widens until it has this many.
    pub wanted: u32,
    /// It lists no more than this many: from `wanted` to [`MAX_CHOSEN`], and at least 1.
    pub keep: u32,
    /// The layers of the level that block it.
    pub layers: u32,
    /// Its watch list: the first block, and the length.
    pub watched: [u32; 2],
    /// Tested before any ray is.
    pub occluders: [Occluder; OCCLUDERS],
}

/// What a search found.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shortlist {
    /// How many `places` there are.
    pub len: u32,
    /// 1 if no other candidate is left in the whole range, and otherwise 0.
    pub complete: u32,
    /// The candidates in its rings that the occluders hid.
    pub hidden: u32,
    /// A bit for each occluder that hid a point. A candidate's points are tested in order, until one is clear.
    pub useful: u32,
    /// Nearest first.
    pub places: [u32; MAX_CHOSEN],
}

/// What the last check of a target found.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(4))]
pub struct WatchState {
    /// In 65,535ths. 0 unless it is seen.
    pub awareness: u16,
    /// The points that were clear. It is seen if any was.
    pub visible: u8,
    /// The points that were tried: none until its first check.
    pub points: u8,
}

/// Eight entries of a watch list, one a lane. Lanes past the list's length are zeros.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WatchBlock {
    /// Each word of [`Target::id`].
    pub id: [[u32; 8]; 2],
    /// How it stands.
    pub state: [WatchState; 8],
    /// While it is seen: each axis of its feet at the last check.
    pub feet: [[f32; 8]; 3],
    /// Likewise.
    pub velocity: [PackedVelocity; 8],
}

/// What a look found of one target. From the bottom: 3 bits for its clear points, 3 for the points tried, one that is
/// set if it was not checked, and from bit 8 its place.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Answer(pub u32);

impl Answer {
    pub(super) const UNCHECKED: u32 = 1 << 6;

    /// `visible` of its `points` are clear.
    #[inline]
    pub fn new(place: u32, visible: u32, points: u32) -> Self {
        Self(place << 8 | points << 3 | visible)
    }

    /// The target keeps the entry that it has, if any.
    #[inline]
    pub fn unchecked(place: u32) -> Self {
        Self(place << 8 | Self::UNCHECKED)
    }

    /// Its target's.
    #[inline]
    pub fn place(self) -> u32 {
        self.0 >> 8
    }
}

/// What all observers of a call share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MergeParams {
    /// The most blocks in a watch list: from 1 to 16.
    pub blocks: u32,
    /// The least share of the gain that distance leaves, and likewise the angle.
    pub least_share: f32,
    /// The [awareness](WatchState::awareness) from which a target counts in [`Changes::aware`].
    pub aware_at: u32,
}

/// A perceiver at the end of a look.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Observer {
    /// Where it stands.
    pub feet: [f32; 3],
    /// The [awareness](WatchState::awareness) that it gains of a close target dead ahead. Finite, and not negative.
    pub gain: f32,
    /// The x and z of a horizontal unit vector.
    pub heading: [f32; 2],
    /// The share of the gain that is lost with each metre.
    pub fading: f32,
    /// Its watch list: the first block, and the length.
    pub watched: [u32; 2],
    /// How many answers it has, each of another target.
    pub answers: u32,
}

/// The events of one block of a watch list, a bit for each lane.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Changes {
    /// Of the old list: those that were seen, and are not.
    pub lost: u8,
    /// Of the new list: those that are seen, and were not.
    pub seen: u8,
    /// Of the new list: those that were checked and are seen, with enough awareness.
    pub aware: u8,
    /// Of the new list: those that were checked.
    pub checked: u8,
}
