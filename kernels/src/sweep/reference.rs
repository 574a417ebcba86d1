//! The sweep kernels in plain Rust.

use core::array::from_fn;

use bytemuck::Zeroable;

use super::contact::{Capsule, Contact, MovingBox, TEST_AT, stored_bounds};
use super::{
    Area, GatherParams, Impact, IndexList, LIST_CAPACITY, SET_CAPACITY, SetSweep, Sweep, SweepParams,
    TOO_MANY, TriangleSet, advance_reference,
};
use crate::bvh::{Bounds, Child, Leaf, Node};
use crate::lanes::{max, min};

type Triangle = [[f32; 3]; 3];

/// The leaf's triangles whose bounds touch `bounds`, with the offset added.
fn touching(leaf: &Leaf, bounds: Bounds, offset: [f32; 3]) -> impl Iterator<Item = Triangle> {
    let place = move |lane| leaf.triangle(lane).map(|corner| from_fn(|axis| corner[axis] + offset[axis]));
    (0..leaf.len.into()).map(place).filter(move |&triangle| Bounds::around(triangle).overlaps(&bounds))
}

struct Sweeper {
    capsule: Capsule,
    probe: MovingBox,
    offset: [f32; 3],
    best: Contact,
    tested: u32,
    since_shortened: usize,
}

impl Sweeper {
    fn walk(&mut self, nodes: &[Node], leaves: &[Leaf], child: Child) {
        if child.is_leaf() {
            return self.visit(&leaves[child.index()]);
        }
        let node = &nodes[child.index()];
        let entered: [bool; 8] = from_fn(|slot| self.enters(&node.child_bounds(slot), node.layers[slot]));
        for slot in (0..8).rev().filter(|&slot| entered[slot]) {
            self.walk(nodes, leaves, Child(node.children[slot]));
        }
    }

    fn enters(&self, bounds: &Bounds, layers: u32) -> bool {
        let MovingBox { start, inverse, reach, .. } = self.probe;
        let mut enter = 0.0;
        let mut leave = reach;
        for (axis, inverse) in inverse.into_iter().enumerate() {
            let to_lower = (bounds.min[axis] - start.max[axis]) * inverse;
            let to_upper = (bounds.max[axis] - start.min[axis]) * inverse;
            enter = max(enter, min(to_lower, to_upper));
            leave = min(leave, max(to_lower, to_upper));
        }
        enter <= leave * MovingBox::SLACK && layers & self.probe.layers != 0
    }

    fn visit(&mut self, leaf: &Leaf) {
        for triangle in touching(leaf, self.capsule.bounds(), self.offset) {
            advance_reference::sweep(&self.capsule, triangle, self.tested, &mut self.best);
            self.tested += 1;
            self.since_shortened += 1;
        }
        if self.since_shortened >= TEST_AT {
            self.probe.reach = max(self.best.order, 0.0);
            self.since_shortened = 0;
        }
    }
}

pub(super) fn sweep_capsules(
    &SweepParams { offset }: &SweepParams,
    nodes: &[Node],
    leaves: &[Leaf],
    sweeps: &[Sweep],
    impacts: &mut [Impact],
) {
    for (sweep, impact) in sweeps.iter().zip(impacts) {
        let capsule = Capsule::new(sweep);
        let probe = MovingBox::new(&capsule, offset, sweep.layers);
        let mut sweeper =
            Sweeper { capsule, probe, offset, best: Contact::NONE, tested: 0, since_shortened: 0 };
        sweeper.walk(nodes, leaves, Child(0));
        *impact = sweeper.best.impact(&sweeper.capsule);
    }
}

pub(super) fn find_leaves(
    params: &SweepParams,
    nodes: &[Node],
    _: &[Leaf],
    areas: &[Area],
    found: &mut [IndexList],
    _: &mut [IndexList],
) {
    for (&Area { min, max, layers }, found) in areas.iter().zip(found) {
        let listed = leaves_in(nodes, &stored_bounds(&Bounds { min, max }, params.offset), layers);
        *found = listed.unwrap_or(IndexList { len: TOO_MANY, ..IndexList::zeroed() });
    }
}

fn leaves_in(nodes: &[Node], bounds: &Bounds, layers: u32) -> Option<IndexList> {
    let mut found = IndexList::zeroed();
    let mut queue = IndexList { len: 1, ..IndexList::zeroed() };
    let mut turn = 0;
    while turn < queue.len as usize {
        let node = &nodes[queue.indices[turn] as usize];
        for slot in
            (0..8).filter(|&slot| node.child_bounds(slot).overlaps(bounds) && node.layers[slot] & layers != 0)
        {
            let child = Child(node.children[slot]);
            let list = if child.is_leaf() { &mut found } else { &mut queue };
            *list.indices[..LIST_CAPACITY].get_mut(list.len as usize)? = child.index() as u32;
            list.len += 1;
        }
        turn += 1;
    }
    Some(found)
}

pub(super) fn gather_triangles(
    &GatherParams { area: Area { min, max, .. }, offset }: &GatherParams,
    leaves: &[Leaf],
    listed: &[u32],
    set: &mut [TriangleSet],
) -> u32 {
    let rows = set[0].corners.as_flattened_mut();
    let mut count = 0;
    let mut fits = true;
    for &leaf in listed {
        fits = count + 8 <= SET_CAPACITY;
        if !fits {
            break;
        }
        for triangle in touching(&leaves[leaf as usize], Bounds { min, max }, offset) {
            rows.iter_mut().zip(triangle.as_flattened()).for_each(|(row, &value)| row[count] = value);
            count += 1;
        }
    }
    rows.iter_mut().for_each(|row| row[count..count + 8].fill(0.0));
    if fits { count as u32 } else { TOO_MANY }
}

pub(super) fn sweep_set(params: &SetSweep, set: &[TriangleSet], impact: &mut [Impact]) {
    let capsule = Capsule::new(&params.sweep);
    let mut best = Contact::NONE;
    for index in 0..(params.count as usize).min(SET_CAPACITY) {
        let triangle = set[0].corners.each_ref().map(|[x, y, z]| [x[index], y[index], z[index]]);
        advance_reference::sweep(&capsule, triangle, index as u32, &mut best);
    }
    impact[0] = best.impact(&capsule);
}
