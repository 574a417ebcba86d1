//! The sweep kernels in plain Rust.

use core::array::from_fn;
use core::ops::ControlFlow;

use super::contact::{Capsule, Contact, MovingBox, TEST_AT, stored_bounds};
use super::{
    GatherParams, Impact, SET_CAPACITY, SetSweep, Sweep, SweepParams, TOO_MANY, TriangleSet,
    advance_reference,
};
use crate::bvh::{Bounds, Child, Leaf, Node};
use crate::lanes::{max, min};

type Triangle = [[f32; 3]; 3];

trait Visitor {
    fn enters(&self, bounds: &Bounds, layers: u32) -> bool;
    fn visit(&mut self, leaf: &Leaf) -> ControlFlow<()>;
}

fn walk(nodes: &[Node], leaves: &[Leaf], child: Child, visitor: &mut impl Visitor) -> ControlFlow<()> {
    if child.is_leaf() {
        return visitor.visit(&leaves[child.index()]);
    }
    let node = &nodes[child.index()];
    let entered: [bool; 8] = from_fn(|slot| visitor.enters(&node.child_bounds(slot), node.layers[slot]));
    let mut slots = (0..8).rev().filter(|&slot| entered[slot]);
    slots.try_for_each(|slot| walk(nodes, leaves, Child(node.children[slot]), visitor))
}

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

impl Visitor for Sweeper {
    fn enters(&self, bounds: &Bounds, layers: u32) -> bool {
        let MovingBox { start, inverse, reach, .. } = self.probe;
        let (mut enter, mut leave) = (0.0, reach);
        for (axis, inverse) in inverse.into_iter().enumerate() {
            let to_lower = (bounds.min[axis] - start.max[axis]) * inverse;
            let to_upper = (bounds.max[axis] - start.min[axis]) * inverse;
            enter = max(enter, min(to_lower, to_upper));
            leave = min(leave, max(to_lower, to_upper));
        }
        enter <= leave * MovingBox::SLACK && layers & self.probe.layers != 0
    }

    fn visit(&mut self, leaf: &Leaf) -> ControlFlow<()> {
        for triangle in touching(leaf, self.capsule.bounds(), self.offset) {
            advance_reference::sweep(&self.capsule, triangle, self.tested, &mut self.best);
            self.tested += 1;
            self.since_shortened += 1;
        }
        if self.since_shortened >= TEST_AT {
            (self.probe.reach, self.since_shortened) = (max(self.best.order, 0.0), 0);
        }
        ControlFlow::Continue(())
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
        let _ = walk(nodes, leaves, Child(0), &mut sweeper);
        *impact = sweeper.best.impact(&sweeper.capsule);
    }
}

struct Gatherer<'a> {
    params: &'a GatherParams,
    stored: Bounds,
    set: &'a mut TriangleSet,
    count: usize,
}

impl Visitor for Gatherer<'_> {
    fn enters(&self, bounds: &Bounds, layers: u32) -> bool {
        bounds.overlaps(&self.stored) && layers & self.params.layers != 0
    }

    fn visit(&mut self, leaf: &Leaf) -> ControlFlow<()> {
        if self.count + 8 > SET_CAPACITY {
            return ControlFlow::Break(());
        }
        let GatherParams { min, max, offset, .. } = *self.params;
        for triangle in touching(leaf, Bounds { min, max }, offset) {
            for (row, &value) in self.set.corners.as_flattened_mut().iter_mut().zip(triangle.as_flattened()) {
                row[self.count] = value;
            }
            self.count += 1;
        }
        ControlFlow::Continue(())
    }
}

pub(super) fn gather_triangles(
    params: &GatherParams,
    nodes: &[Node],
    leaves: &[Leaf],
    set: &mut [TriangleSet],
) -> u32 {
    let stored = stored_bounds(&Bounds { min: params.min, max: params.max }, params.offset);
    let mut gatherer = Gatherer { params, stored, set: &mut set[0], count: 0 };
    let fits = walk(nodes, leaves, Child(0), &mut gatherer).is_continue();
    let Gatherer { set, count, .. } = gatherer;
    for row in set.corners.as_flattened_mut() {
        row[count..count + 8].fill(0.0);
    }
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
