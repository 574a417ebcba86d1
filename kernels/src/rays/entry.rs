//! A stand-in for the root that lets segments which lie close together skip the top of the tree.

use crate::bvh::{Bounds, BoxProbe, Child, Node, Probe};
use crate::lanes::Lanes;

/// A slot of a node.
#[derive(Clone, Copy, Default)]
struct Member {
    node: u32,
    slot: u32,
    /// It is a leaf, or its children did not fit.
    is_final: bool,
}

/// Up to eight subtrees, as deep as can be, that hold every leaf near `area`. They keep the order of a walk from
/// the root, so a segment inside `area` visits the same leaves in the same order from either.
#[inline(always)]
pub(super) fn entry_node<L: Lanes>(nodes: &[Node], area: Bounds) -> Node {
    let mut probe = BoxProbe { bounds: area, layers: u32::MAX };
    for axis in 0..3 {
        // Far more than the slack of a segment's box test.
        let margin = 1e-5 * area.min[axis].abs() + 1e-5 * area.max[axis].abs() + 1e-10;
        probe.bounds.min[axis] -= margin;
        probe.bounds.max[axis] += margin;
    }
    let mut members = [Member::default(); 8];
    let mut len = 0;
    append(&mut members, &mut len, nodes, 0, probe.test::<L>(&nodes[0]).bits());
    while members[..len].iter().any(|member| !member.is_final) {
        let before = members;
        let mut waiting = core::mem::take(&mut len);
        for &member in &before[..waiting] {
            waiting -= 1;
            if !member.is_final {
                let child = nodes[member.node as usize].children[member.slot as usize];
                let near = probe.test::<L>(&nodes[child as usize]).bits();
                if len + near.count_ones() as usize + waiting <= 8 {
                    append(&mut members, &mut len, nodes, child, near);
                    continue;
                }
            }
            members[len] = Member { is_final: true, ..member };
            len += 1;
        }
    }
    let mut entry = Node::EMPTY;
    for (index, member) in members[..len].iter().enumerate() {
        let node = &nodes[member.node as usize];
        let slot = member.slot as usize % 8;
        entry.set(index, Child(node.children[slot]), node.child_bounds(slot), node.layers[slot]);
    }
    entry
}

#[inline(always)]
fn append(members: &mut [Member; 8], len: &mut usize, nodes: &[Node], node: u32, mut slots: u32) {
    while slots != 0 {
        let slot = slots.trailing_zeros() % 8;
        members[*len] =
            Member { node, slot, is_final: Child(nodes[node as usize].children[slot as usize]).is_leaf() };
        *len += 1;
        slots &= slots - 1;
    }
}
