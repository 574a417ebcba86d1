//! Upright capsules swept against a [BVH](crate::bvh), and moved over a [ground map](crate::ground).

mod advance;
mod advance_reference;
mod case;
mod contact;
mod gather;
mod glide;
mod reference;
mod traverse;

use bytemuck::{Pod, Zeroable};

use crate::bvh::{Leaf, Node};
use crate::ground::{GroundMoves, GroundParams, GroundPatch, GroundRests, look_up};
use crate::lanes::MAX_WIDTH;
use crate::table::kernels;

/// A gap of at most this many metres is a contact.
pub const TOUCHING: f32 = 1e-4;
/// The most triangles in a [`TriangleSet`].
pub const SET_CAPACITY: usize = 112;
/// The most indices in an [`IndexList`].
pub const LIST_CAPACITY: usize = 39;
/// The most areas in one call of [`find_leaves`](SweepKernels::find_leaves()).
pub const MAX_AREAS: usize = 16;
/// Stands for the number of leaves or triangles when they do not fit.
pub const TOO_MANY: u32 = u32::MAX;

/// An upright capsule and its straight move: 36 bytes. Every number must be finite.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sweep {
    /// The capsule's lowest point at the start.
    pub feet: [f32; 3],
    /// Above zero.
    pub radius: f32,
    /// The whole move. Zero makes an overlap test.
    pub motion: [f32; 3],
    /// From the feet to the top. Less than twice the radius makes a ball.
    pub height: f32,
    /// It meets only triangles that share one of these layers.
    pub layers: u32,
}

/// The deepest overlap at the start of a sweep, or else its first contact: 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Impact {
    /// Of unit length, from the triangle towards the capsule's axis.
    pub normal: [f32; 3],
    /// The share of the motion before the contact: 0 to 1, and 0 for an overlap.
    pub fraction: f32,
    /// On the triangle.
    pub point: [f32; 3],
    /// How far along `normal` ends the overlap; 0 for a contact.
    pub depth: f32,
}

impl Impact {
    /// Nothing is in the way.
    pub const NONE: Self = Self { normal: [0.0; 3], fraction: f32::INFINITY, point: [0.0; 3], depth: 0.0 };
}

/// What all sweeps of a call share.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SweepParams {
    /// Where the BVH's origin lies in the sweeps' space. It is added to each corner first.
    pub offset: [f32; 3],
}

/// A box to gather triangles from.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Area {
    /// The least corner.
    pub min: [f32; 3],
    /// The greatest corner.
    pub max: [f32; 3],
    /// Only triangles that share one of these layers are gathered.
    pub layers: u32,
}

/// Indices of leaves or of nodes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct IndexList {
    /// How many there are, or [`TOO_MANY`].
    pub len: u32,
    /// With room to store eight at once.
    pub indices: [u32; LIST_CAPACITY + 8],
}

/// An area, and where the BVH lies.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GatherParams {
    /// Its layers are not read.
    pub area: Area,
    /// As in [`SweepParams`].
    pub offset: [f32; 3],
}

/// A sweep against the first `count` triangles of a set. Its layers are not read.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct SetSweep {
    pub sweep: Sweep,
    pub count: u32,
}

/// The triangles near one character, which all its sweeps then share.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct TriangleSet {
    /// `[corner][axis][triangle]`, with room to load a whole vector at the last triangle.
    pub corners: [[[f32; SET_CAPACITY + MAX_WIDTH]; 3]; 3],
}

/// What all glides of a call share.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GlideParams {
    /// As in [`SweepParams`].
    pub offset: [f32; 3],
    /// The least `y` of a walkable unit normal. Above zero.
    pub min_up: f32,
}

/// An upright capsule, and its move along a plane: 40 bytes. Every number must be finite.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Glide {
    /// The capsule's lowest point at the start.
    pub feet: [f32; 3],
    /// Above zero.
    pub radius: f32,
    /// From the feet to the top.
    pub height: f32,
    /// In x and z.
    pub motion: [f32; 2],
    /// The plane's rise per metre of x and of z.
    pub slope: [f32; 2],
    /// Metres by which the capsule may sink into a triangle, or end above the one that holds it.
    pub tolerance: f32,
}

/// Where a glide ends: 20 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Landing {
    /// The height of the feet.
    pub feet_y: f32,
    /// The rise of the face under them, per metre of x and of z.
    pub slope: [f32; 2],
    /// The height of the point of contact above the feet.
    pub contact_height: f32,
    /// 1 if the move is clear.
    pub found: u32,
}

impl Landing {
    /// The move needs sweeps.
    pub const NONE: Self = Self { feet_y: 0.0, slope: [0.0; 2], contact_height: 0.0, found: 0 };
}

kernels! {
    /// Upright capsules against a level.
    pub struct SweepKernels;

    /// Sweeps each capsule through a BVH.
    ///
    /// - **Layout.** `nodes` and `leaves` are a [`Bvh`](crate::bvh::Bvh), aligned to 64 bytes. `impacts` is as long
    ///   as `sweeps`, and is only written. There is no padding.
    /// - **Hits.** Both sides of a triangle count; one without area counts as its edges. A capsule that starts
    ///   overlapping reports the deepest overlap, whichever way it moves. A contact is never late, and is early by at
    ///   most [`TOUCHING`], unless 16 steps towards it were not enough. On an edge, its normal and point are
    ///   those found before the last step.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    /// - **Ties.** The first triangle of a depth-first walk that takes the highest slot first, then the lowest lane.
    ///   The walk shortens its reach only after a leaf has brought the untested triangles to 16 or more.
    fn sweep_capsules(SweepParams) reads(nodes: Node, leaves: Leaf, sweeps: Sweep) writes(impacts: Impact) {
        lanes: traverse::sweep_capsules, reference: reference::sweep_capsules, case: case::sweep_capsules
    }

    /// Lists the leaves whose boxes touch each of up to [`MAX_AREAS`] areas, and starts loading them.
    ///
    /// - **Layout.** `found` and `queues` are as long as `areas`; `queues` is working memory. `leaves` is only
    ///   prefetched, and is empty when `nodes` is the tree of obstacles.
    /// - **Result.** Leaves come in the order of a breadth-first walk that takes the lowest slot first. The walk gives
    ///   up with [`TOO_MANY`] once it has met more than [`LIST_CAPACITY`] leaves or nodes. The places after the last
    ///   leaf are zero.
    fn find_leaves(SweepParams) reads(nodes: Node, leaves: Leaf, areas: Area)
        writes(found: IndexList, queues: IndexList as Scratch)
    {
        lanes: gather::find_leaves, reference: reference::find_leaves, case: case::find_leaves
    }

    /// Copies the triangles of the `listed` leaves whose bounds touch a box into `set[0]`, in order, with the offset
    /// added.
    ///
    /// Returns their number, or [`TOO_MANY`] on reaching a leaf with more than `SET_CAPACITY - 8` already copied.
    /// The eight places after the last triangle become zero, and those beyond stay as they were.
    fn gather_triangles(GatherParams) reads(leaves: Leaf, listed: u32) writes(set: TriangleSet) -> u32 {
        lanes: gather::gather_triangles, reference: reference::gather_triangles, case: case::gather_triangles
    }

    /// Sweeps one capsule against `set[0]`, and writes `impact[0]`.
    ///
    /// Hits and rounding are those of [`sweep_capsules`](Self::sweep_capsules()). The lowest index wins a tie.
    fn sweep_set(SetSweep) reads(set: TriangleSet) writes(impact: Impact) {
        lanes: traverse::sweep_set, reference: reference::sweep_set, case: case::sweep_set
    }

    /// Finds where capsules rest after a move along a plane, wherever that plainly touches nothing.
    ///
    /// - **Layout.** `lists` and `landings` are as long as `glides`. Each list holds the leaves around its move, as
    ///   [`find_leaves`](Self::find_leaves()) gives them. `landings` is only written.
    /// - **Result.** A move is found if a separating axis clears each listed triangle, and it ends on the face of a
    ///   walkable one. The axes are x, y, z, the plane's normal and the triangle's. A list of [`TOO_MANY`] finds nothing.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    /// - **Ties.** It rests on the first such face in the list, and of a leaf on the lowest lane.
    fn glide_capsules(GlideParams) reads(leaves: Leaf, glides: Glide, lists: IndexList) writes(landings: Landing) {
        lanes: glide::lanes, reference: glide::reference, case: case::glide_capsules
    }

    /// Finds where capsules rest after a level move, wherever a ground map shows that nothing is in the way.
    ///
    /// - **Layout.** `cells` has `columns * rows` indices into `patches`, x fastest: each cell's lowest floor.
    ///   `patches` is aligned to 64 bytes, has fewer than 2²⁷ entries, and its last has no
    ///   [`MORE`](GroundPatch::MORE). `rests` is as long as `moves`, and is only written.
    /// - **Result.** A move is found on a patch of the cell where it ends if the clear disc of the nearest sample
    ///   holds the capsule at both ends, the feet start at that floor's height, and its slope, headroom and layers
    ///   suit. The capsule then rests on the plane under its axis. A move with a NaN is not found.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    /// - **Ties.** Only the lowest patch at the feet's height is tried. A point on a diagonal belongs to the half along the side z = 0.
    fn walk_ground(GroundParams) reads(cells: u32, patches: GroundPatch, moves: GroundMoves) writes(rests: GroundRests) {
        lanes: look_up::lanes, reference: look_up::reference, case: crate::ground::case
    }
}
