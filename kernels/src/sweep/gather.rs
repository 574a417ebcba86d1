//! Finding the triangles around characters, and packing them into whole vectors.

use super::contact::stored_bounds;
use super::{
    Area, GatherParams, IndexList, LIST_CAPACITY, MAX_AREAS, SET_CAPACITY, SweepParams, TOO_MANY, TriangleSet,
};
use crate::bvh::{Bounds, BoxProbe, Child, Leaf, Node, Probe};
use crate::lanes::{F32x8, I32x8, Lanes, Mask8, prefetch};

pub(super) type Corners<const N: usize> = [[[f32; N]; 3]; 3];

/// The walks take turns, a node each, so that their cache misses overlap.
#[inline(always)]
pub(super) fn find_leaves<L: Lanes>(
    params: &SweepParams,
    nodes: &[Node],
    leaves: &[Leaf],
    areas: &[Area],
    found: &mut [IndexList],
    queues: &mut [IndexList],
) {
    let mut probes = [BoxProbe { bounds: Bounds::EMPTY, layers: 0 }; MAX_AREAS];
    for (index, &Area { min, max, layers }) in areas.iter().enumerate() {
        probes[index] = BoxProbe { bounds: stored_bounds(&Bounds { min, max }, params.offset), layers };
        found[index] = bytemuck::Zeroable::zeroed();
        queues[index].len = 1;
        queues[index].indices[0] = 0;
    }
    let mut walking = (1u32 << areas.len()) - 1;
    let mut turn = 0;
    while walking != 0 {
        let mut waiting = walking;
        while waiting != 0 {
            let index = waiting.trailing_zeros() as usize;
            waiting &= waiting - 1;
            let found = &mut found[index];
            let queue = &mut queues[index];
            let node = &nodes[queue.indices[turn] as usize];
            let touched = probes[index].test::<L>(node);
            let children = I32x8::<L>::load(&node.children);
            let is_leaf = children.lt(0);
            let children = children & !Child::LEAF as i32;
            found.len +=
                children.compress_store(touched & is_leaf, &mut found.indices[found.len as usize..]) as u32;
            queue.len +=
                children.compress_store(touched & !is_leaf, &mut queue.indices[queue.len as usize..]) as u32;
            if found.len.max(queue.len) as usize > LIST_CAPACITY {
                *found = IndexList { len: TOO_MANY, ..bytemuck::Zeroable::zeroed() };
            } else if turn + 1 < queue.len as usize {
                prefetch(&nodes[queue.indices[turn + 1] as usize]);
                continue;
            } else {
                let (listed, rest) = found.indices.split_at_mut(found.len as usize);
                listed.iter().filter_map(|&leaf| leaves.get(leaf as usize)).for_each(prefetch);
                rest[..8].fill(0);
            }
            walking &= !(1 << index);
        }
        turn += 1;
    }
}

/// Appends the leaf's triangles whose bounds touch `bounds` at `count`, and returns the new count.
#[inline(always)]
pub(super) fn collect<L: Lanes, const N: usize>(
    leaf: &Leaf,
    bounds: &Bounds,
    offset: [f32; 3],
    corners: &mut Corners<N>,
    count: usize,
) -> usize {
    let mut placed = [[F32x8::<L>::splat(0.0); 3]; 3];
    let mut touching = Mask8::<L>::first(leaf.len.into());
    for axis in 0..3 {
        for (placed, stored) in placed.iter_mut().zip(&leaf.corners) {
            placed[axis] = F32x8::<L>::load(&stored[axis]) + offset[axis];
        }
        let a = placed[0][axis];
        let b = placed[1][axis];
        let c = placed[2][axis];
        touching &= a.min(b).min(c).le(bounds.max[axis]) & a.max(b).max(c).ge(bounds.min[axis]);
    }
    for (row, values) in corners.as_flattened_mut().iter_mut().zip(placed.as_flattened()) {
        values.compress_store(touching, &mut row[count..]);
    }
    count + touching.count()
}

#[inline(always)]
pub(super) fn gather_triangles<L: Lanes>(
    params: &GatherParams,
    leaves: &[Leaf],
    listed: &[u32],
    set: &mut [TriangleSet],
) -> u32 {
    let corners = &mut set[0].corners;
    let bounds = Bounds { min: params.area.min, max: params.area.max };
    let mut count = 0;
    let mut fits = true;
    for &leaf in listed {
        fits = count + 8 <= SET_CAPACITY;
        if !fits {
            break;
        }
        count = collect::<L, _>(&leaves[leaf as usize], &bounds, params.offset, corners, count);
    }
    for row in corners.as_flattened_mut() {
        row[count..count + 8].fill(0.0);
    }
    if fits { count as u32 } else { TOO_MANY }
}
