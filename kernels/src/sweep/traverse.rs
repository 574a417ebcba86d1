//! Sweeps through a BVH or a gathered set, a whole vector of triangles at a time.

use super::contact::{Capsule, Contact, MovingBox, TEST_AT};
use super::gather::{Corners, collect};
use super::{Impact, SET_CAPACITY, SetSweep, Sweep, SweepParams, TriangleSet, advance};
use crate::bvh::{Leaf, Node, Probe, Walk};
use crate::lanes::{F32, F32x8, I32x8, Lanes, MAX_WIDTH, Mask, Mask8, Vec3s, max};

impl Probe for MovingBox {
    #[inline(always)]
    fn test<L: Lanes>(&self, node: &Node) -> Mask8<L> {
        let mut enter = F32x8::<L>::splat(0.0);
        let mut leave = F32x8::<L>::splat(self.reach);
        for (axis, [lower, upper]) in node.bounds.iter().enumerate() {
            let to_lower = (F32x8::<L>::load(lower) - self.start.max[axis]) * self.inverse[axis];
            let to_upper = (F32x8::<L>::load(upper) - self.start.min[axis]) * self.inverse[axis];
            enter = enter.max(to_lower.min(to_upper));
            leave = leave.min(to_lower.max(to_upper));
        }
        enter.le(leave * Self::SLACK) & (I32x8::<L>::load(&node.layers) & self.layers as i32).ne(0)
    }
}

#[inline(always)]
fn load<L: Lanes, const N: usize>([x, y, z]: &[[f32; N]; 3], at: usize) -> Vec3s<L> {
    Vec3s { x: F32::load(&x[at..]), y: F32::load(&y[at..]), z: F32::load(&z[at..]) }
}

/// Tests the first `count` triangles, numbering them from `first`.
#[inline(always)]
fn test<L: Lanes, const N: usize>(
    capsule: &Capsule,
    [a, b, c]: &Corners<N>,
    count: usize,
    first: u32,
    best: &mut Contact,
) {
    for at in (0..count).step_by(L::WIDTH) {
        let corners = [load::<L, N>(a, at), load(b, at), load(c, at)];
        advance::sweep(capsule, corners, Mask::<L>::first(count - at).bits(), first + at as u32, best);
    }
}

#[inline(always)]
pub(super) fn sweep_capsules<L: Lanes>(
    params: &SweepParams,
    nodes: &[Node],
    leaves: &[Leaf],
    sweeps: &[Sweep],
    impacts: &mut [Impact],
) {
    let mut walk = Walk::new();
    let mut corners = [[[0.0; TEST_AT + MAX_WIDTH]; 3]; 3];
    for (sweep, impact) in sweeps.iter().zip(impacts) {
        let capsule = Capsule::new(sweep);
        let bounds = capsule.bounds();
        let mut probe = MovingBox::new(&capsule, params.offset, sweep.layers);
        let mut best = Contact::NONE;
        let mut count = 0;
        let mut tested = 0;
        walk.restart();
        loop {
            let leaf = walk.next_leaf::<L>(nodes, &probe);
            if let Some(leaf) = leaf {
                count = collect::<L, _>(&leaves[leaf], &bounds, params.offset, &mut corners, count);
                if count < TEST_AT {
                    continue;
                }
            }
            test::<L, _>(&capsule, &corners, count, tested, &mut best);
            if leaf.is_none() {
                break;
            }
            tested += count as u32;
            count = 0;
            probe.reach = max(best.order, 0.0);
        }
        *impact = best.impact(&capsule);
    }
}

#[inline(always)]
pub(super) fn sweep_set<L: Lanes>(params: &SetSweep, set: &[TriangleSet], impact: &mut [Impact]) {
    let capsule = Capsule::new(&params.sweep);
    let mut best = Contact::NONE;
    test::<L, _>(&capsule, &set[0].corners, (params.count as usize).min(SET_CAPACITY), 0, &mut best);
    impact[0] = best.impact(&capsule);
}
