//! The layout of a ground map, and the look-up that moves a capsule over it without a sweep.
//!
//! The map is a grid of square cells seen from above. A cell holds one [`GroundPatch`] for each floor in it.

mod case;
pub(crate) mod look_up;

use bytemuck::{Pod, Zeroable};

/// Moves in a [`GroundMoves`].
pub const BLOCK: usize = 16;
/// A cell's clearance is sampled this many times along each side.
pub const SAMPLES: usize = 8;
/// A stored clearance `n` above 0 means `n + CLEARANCE_BIAS` units; 0 means none.
pub const CLEARANCE_BIAS: i32 = 2;
/// The feet must start within this many metres of the height that the map expects.
const HEIGHT_SLACK: f32 = 0.02;

/// One floor within one cell: two planes that meet on a diagonal, and the room around them.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct GroundPatch {
    /// Above the map's origin, at the corners (0, 0), (1, 0), (0, 1) and (1, 1) in (x, z).
    pub heights: [f32; 4],
    /// Four bits for each sample, a word for each z and the lowest bits for the least x: the radius of a
    /// disc around the sample that has only smooth floor under it and nothing below `headroom` over it.
    pub clearance: [u32; SAMPLES],
    /// The free height over those discs.
    pub headroom: f32,
    /// The greatest rise per metre within them.
    pub steepest: f32,
    /// The layers that all of their floor is on.
    pub layers: u32,
    /// [`Self::FLIPPED`] and [`Self::MORE`].
    pub flags: u32,
}

impl GroundPatch {
    /// The diagonal joins (1, 0) and (0, 1), rather than (0, 0) and (1, 1).
    pub const FLIPPED: u32 = 1;
    /// The next patch is a higher floor of the same cell.
    pub const MORE: u32 = 2;
}

/// The grid, and what all moves share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct GroundParams {
    /// The corner of the first cell, and the zero of heights.
    pub origin: [f32; 3],
    /// The side of a cell in metres.
    pub cell_size: f32,
    /// Cells along x.
    pub columns: u32,
    /// Cells along z.
    pub rows: u32,
    /// Metres in a unit of clearance.
    pub clearance_unit: f32,
    /// The steepest walkable rise per metre.
    pub max_rise: f32,
}

/// Sixteen capsules and their level moves. An unused place has no layers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct GroundMoves {
    pub feet: [[f32; BLOCK]; 3],
    pub move_x: [f32; BLOCK],
    pub move_z: [f32; BLOCK],
    pub radius: [f32; BLOCK],
    pub height: [f32; BLOCK],
    pub layers: [u32; BLOCK],
}

/// Where sixteen capsules come to rest. All is zero for a move that the map cannot vouch for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GroundRests {
    /// The height of the feet.
    pub feet_y: [f32; BLOCK],
    /// The ground's rise per metre of x.
    pub slope_x: [f32; BLOCK],
    /// The ground's rise per metre of z.
    pub slope_z: [f32; BLOCK],
    /// The height of the point of contact above the feet.
    pub contact_height: [f32; BLOCK],
    /// 1 if the move is clear.
    pub found: [u32; BLOCK],
}

pub(crate) use case::case;
