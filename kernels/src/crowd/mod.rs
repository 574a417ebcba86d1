//! Kernels for crowds: distance ranking, neighbour search, local avoidance and body-to-body contact.

mod avoid;
mod avoid_layout;
mod avoid_reference;
mod contact;
mod nearby;
mod ranking;

pub use avoid_layout::{AvoidBlock, AvoidParams, Avoided, NEIGHBOURS, NeighbourLanes};
pub use contact::{ContactBlock, ContactParams, hit};
pub use nearby::{NearbyParams, Span};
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

    /// Span by span, lists in rising order each index of the span whose point has
    /// `dx * dx + dz * dz < range * range`. `ends[s]` is the length of the list after span `s`; the whole length is
    /// returned.
    ///
    /// `x` and `z` go on for 16 values past every span; those may hold anything. `found` has room for every index
    /// of every span, plus 16.
    fn nearby_points(NearbyParams) reads(spans: Span, x: f32, z: f32)
        writes(found: u32 as Counted, ends: u32) -> u32
    {
        lanes: nearby::lanes, reference: nearby::reference, case: nearby::case
    }

    /// Turns each body's wanted velocity into one that dodges, gives way to and slides round its neighbours.
    ///
    /// A lane is a body, and lanes never mix. Neighbours are taken in order up to the lane's `count`; the rest are
    /// ignored but must be finite. There is one `avoided` for each of `blocks`. The arithmetic, with its order, is
    /// that of the reference.
    fn avoid(AvoidParams) reads(blocks: AvoidBlock) writes(avoided: Avoided) {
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
}
