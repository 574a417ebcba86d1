//! Traces a batch of segments.

use super::{Nearest, RayParams, Segment, single};
use crate::bvh::{Bvh, Leaf, Node, Walk};
use crate::lanes::Lanes;

#[inline(always)]
pub(super) fn any_hit<L: Lanes>(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    blockers: &mut [u32],
) {
    let mut walk = Walk::new();
    for (segment, blocker) in segments.iter().zip(blockers) {
        *blocker = single::any_hit::<L>(params, Bvh { nodes, leaves }, segment, *blocker, &mut walk);
    }
}

#[inline(always)]
pub(super) fn closest_hit<L: Lanes>(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    nearest: &mut [Nearest],
) {
    let mut walk = Walk::new();
    for (segment, nearest) in segments.iter().zip(nearest) {
        *nearest = single::closest_hit::<L>(params, Bvh { nodes, leaves }, segment, &mut walk);
    }
}
