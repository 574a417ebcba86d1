//! Kernels for crowds: distance ranking, neighbour search, local avoidance and body-to-body contact.

mod aim;
mod avoid;
mod avoid_layout;
mod avoid_reference;
mod circle;
mod commit;
mod contact;
mod nearby;
mod neighbours;
mod ranking;

pub use aim::{AimParams, Aims};
pub use avoid_layout::{AvoidBlock, AvoidParams, Avoided, NEIGHBOURS, NOTICE, NeighbourLanes};
pub use circle::Circle;
pub use commit::{CommitParams, Committed, Moves, Trails};
pub use contact::{ContactBlock, ContactParams, hit};
pub use nearby::{Circles, Near, NearbyParams};
pub use neighbours::{Body, BodyLanes, Clearance, HEADROOM, Lookers, NeighbourParams};
pub use ranking::RankingParams;

use crate::table::kernels;

/// The bodies or pairs in one block, whatever the width of the lanes.
pub const BLOCK: usize = 16;

kernels! {
    /// The kernels of LOD ranking and of movement among other bodies.
    pub struct CrowdKernels;

    /// For each point, the distance to the nearest of `viewers` and that viewer's index.
    ///
    /// The squared distance is `(dx * dx + dy * dy) + dz * dz`, and the first of equals wins. Without viewers the
    /// answers are infinity and 0. All slices but `viewers` have one length, without padding.
    fn nearest_viewer(RankingParams) reads(viewers: [f32; 3], x: f32, y: f32, z: f32)
        writes(distance: f32, viewer: u32)
    {
        lanes: ranking::lanes, reference: ranking::reference, case: ranking::case
    }

    /// Lists in rising order the index of each point with `dx * dx + dz * dz < range * range`, and returns how many.
    ///
    /// `x` and `z` have one length, without padding. `found` has room for 16 more than that.
    fn points_in_circle(Circle) reads(x: f32, z: f32) writes(found: u32 as Counted) -> u32 {
        lanes: circle::lanes, reference: circle::reference, case: circle::case
    }

    /// Turns each body's order into a heading and a speed, and finds the circle in which it looks for neighbours.
    ///
    /// - **Layout.** All slices have one length. Of a block, it reads `previous` and `seconds`, and writes `heading`,
    ///   `speed` and `horizon`. It writes the `reach` of a clearance, and all of a circle but its key.
    /// - **The circle** holds all that the step can touch, and stretches ahead to [`Aims::look_range`].
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    fn aim_bodies(AimParams) reads(aims: Aims) writes(blocks: AvoidBlock, circles: Circles, rooms: Clearance) {
        lanes: aim::lanes, reference: aim::reference, case: aim::case
    }

    /// Lists the points of a loose grid with `dx * dx + dz * dz < range * range` for each searched circle, but for the one
    /// with its own key, and returns how many.
    ///
    /// - **Layout.** `circles` and `complete` have one element. Points are in the [grid's](crate::cells::GridParams)
    ///   cell order, and keys are below 2^28. `x`, `z` and `keys` go on for 16 values, which may hold anything.
    /// - **Order.** By the row of cells, counted from each circle's first; then the cells before the grid's edge and
    ///   those past it; then by circle; then by point.
    /// - **Giving up.** `complete[0]` becomes 1. It becomes 0, and so does the count, if `found` has no room for
    ///   the list and 16 more. It has room for 16.
    fn nearby_bodies(NearbyParams) reads(circles: Circles, cell_start: u32, x: f32, z: f32, keys: u32)
        writes(found: Near as Counted, complete: u32) -> u32
    {
        lanes: nearby::lanes, reference: nearby::reference, case: nearby::case
    }

    /// Fills in the `neighbours` of each block from the records of the bodies found, and which are `present`: those
    /// that collide with the looker and are level with it, or press on it from above. `rooms` is updated with them.
    ///
    /// There is a block and a room for each of `lookers`. Every lane of the slots below the block's greatest `count`
    /// is worked out, so its key must name a body and its feet be finite. The other slots are left alone.
    fn gather_bodies(NeighbourParams) reads(lookers: Lookers, bodies: Body)
        writes(blocks: AvoidBlock, rooms: Clearance)
    {
        lanes: neighbours::lanes, reference: neighbours::reference, case: neighbours::case
    }

    /// Turns each body's wanted velocity into one that dodges, gives way to and slides round its neighbours.
    ///
    /// A lane is a body, and lanes never mix. The neighbours that are `present` are taken in order; the rest are
    /// ignored but must be finite. There is one `avoided` for each of `blocks`. The arithmetic, with its order, is
    /// that of the reference.
    fn avoid_bodies(AvoidParams) reads(blocks: AvoidBlock) writes(avoided: Avoided) {
        lanes: avoid::lanes, reference: avoid_reference::reference, case: avoid_layout::case
    }

    /// For each pair of upright cylinders, which combinations of their moves collide, as [`hit`] bits.
    ///
    /// Each combination has a point test of the end positions and a swept test of the way there. Exchanging the two
    /// bodies exchanges `FIRST_ALONE` and `SECOND_ALONE` and changes nothing else. There is one row of `hits` for
    /// each of `pairs`, and every lane must be finite.
    fn contacts(ContactParams) reads(pairs: ContactBlock) writes(hits: [u32; BLOCK]) {
        lanes: contact::lanes, reference: contact::reference, case: contact::case
    }

    /// Works out each body's velocity, facing and drawn trail from the move that it has made, and whether anything may
    /// have happened to it.
    ///
    /// All slices have one length, and every lane must be finite. Rounding is as the reference orders its operations.
    fn commit_moves(CommitParams) reads(moves: Moves) writes(committed: Committed) {
        lanes: commit::lanes, reference: commit::reference, case: commit::case
    }
}
