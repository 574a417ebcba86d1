//! One segment at a time: for small batches, and for segments that outgrow a batch's short stacks.

use super::triangle::{cross, prepare};
use super::{Nearest, RayParams, Segment};
use crate::bvh::{Bvh, Walk};
use crate::lanes::Lanes;

#[inline(always)]
pub(super) fn any_hit<L: Lanes>(
    params: &RayParams,
    bvh: Bvh,
    segment: &Segment,
    hint: u32,
    walk: &mut Walk,
) -> u32 {
    let Some((probe, ray)) = prepare(params, segment) else { return 0 };
    if let Some(leaf) = bvh.leaves.get(hint.wrapping_sub(1) as usize)
        && leaf.layers & probe.layers != 0
        && cross::<L>(leaf, &ray).hit.any()
    {
        return hint;
    }
    walk.restart();
    while let Some(index) = walk.next_leaf::<L>(bvh.nodes, &probe) {
        if cross::<L>(&bvh.leaves[index], &ray).hit.any() {
            return index as u32 + 1;
        }
    }
    0
}

#[inline(always)]
pub(super) fn closest_hit<L: Lanes>(
    params: &RayParams,
    bvh: Bvh,
    segment: &Segment,
    walk: &mut Walk,
) -> Nearest {
    let mut nearest = Nearest::NONE;
    let Some((mut probe, ray)) = prepare(params, segment) else { return nearest };
    walk.restart();
    while let Some(index) = walk.next_leaf::<L>(bvh.nodes, &probe) {
        cross::<L>(&bvh.leaves[index], &ray).improve(index, &mut nearest);
        probe.reach = nearest.fraction;
    }
    nearest
}
