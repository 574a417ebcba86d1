//! The scalar references: one segment, one box and one triangle at a time.

use core::ops::ControlFlow;

use super::triangle::{Sheared, prepare};
use super::{Nearest, RayParams, Segment};
use crate::bvh::{Child, Leaf, Node, SegmentProbe};
use crate::lanes::{max, min};

pub(super) fn any_hit(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    blockers: &mut [u32],
) {
    for (segment, blocker) in segments.iter().zip(blockers) {
        let hint = core::mem::take(blocker);
        let Some((mut probe, ray)) = prepare(params, segment) else { continue };
        let blocks = |leaf: &Leaf| (0..8).any(|lane| fraction(leaf, lane, &ray).is_some());
        let hinted = leaves.get(hint.wrapping_sub(1) as usize);
        if hinted.is_some_and(|leaf| leaf.layers & segment.layers != 0 && blocks(leaf)) {
            *blocker = hint;
            continue;
        }
        let found = walk(nodes, 0, &mut probe, &mut |index, _| match blocks(&leaves[index]) {
            true => ControlFlow::Break(index as u32 + 1),
            false => ControlFlow::Continue(()),
        });
        *blocker = found.break_value().unwrap_or(0);
    }
}

pub(super) fn closest_hit(
    params: &RayParams,
    nodes: &[Node],
    leaves: &[Leaf],
    segments: &[Segment],
    nearest: &mut [Nearest],
) {
    for (segment, nearest) in segments.iter().zip(nearest) {
        *nearest = Nearest::NONE;
        let Some((mut probe, ray)) = prepare(params, segment) else { continue };
        let _ = walk(nodes, 0, &mut probe, &mut |index, probe| {
            for lane in 0..8 {
                if let Some(fraction) = fraction(&leaves[index], lane, &ray).filter(|&f| f < nearest.fraction)
                {
                    *nearest = Nearest { fraction, leaf: index as u32 + 1, lane: lane as u32 };
                }
            }
            probe.reach = nearest.fraction;
            ControlFlow::Continue(())
        });
    }
}

/// Tests all of a node's boxes, then visits those that passed, highest slot first.
fn walk(
    nodes: &[Node],
    index: usize,
    probe: &mut SegmentProbe,
    visit: &mut impl FnMut(usize, &mut SegmentProbe) -> ControlFlow<u32>,
) -> ControlFlow<u32> {
    let node = &nodes[index];
    let entered: [bool; 8] = core::array::from_fn(|slot| enters(node, slot, probe));
    for slot in (0..8).rev().filter(|&slot| entered[slot]) {
        let child = Child(node.children[slot]);
        if child.is_leaf() { visit(child.index(), probe)? } else { walk(nodes, child.index(), probe, visit)? }
    }
    ControlFlow::Continue(())
}

fn enters(node: &Node, slot: usize, probe: &SegmentProbe) -> bool {
    let mut enter = 0.0;
    let mut leave = probe.reach;
    for (axis, faces) in node.bounds.iter().enumerate() {
        let from = probe.from[axis];
        let inverse = probe.inverse[axis];
        let near = usize::from(inverse.is_sign_negative());
        enter = max(enter, (faces[near][slot] - from) * inverse);
        leave = min(leave, (faces[near ^ 1][slot] - from) * inverse);
    }
    enter <= leave * SegmentProbe::SLACK && node.layers[slot] & probe.layers != 0
}

/// How far along the segment it crosses one triangle, if it does.
fn fraction(leaf: &Leaf, lane: usize, ray: &Sheared) -> Option<f32> {
    let [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = leaf.corners.each_ref().map(|corner| {
        let [x, y, z] = [0, 1, 2].map(|i| corner[ray.axes[i]][lane] - ray.from[i]);
        [x - z * ray.slopes[0], y - z * ray.slopes[1], z]
    });
    let u = cx * by - cy * bx;
    let v = ax * cy - ay * cx;
    let w = bx * ay - by * ax;
    let inside = min(min(u, v), w) >= 0.0 || max(max(u, v), w) <= 0.0;
    let along = u * az + v * bz + w * cz;
    let whole = (u + v + w) * ray.length;
    (inside && along * (whole - along) > 0.0).then(|| along / whole)
}
