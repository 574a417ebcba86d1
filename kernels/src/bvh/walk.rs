//! Visits the leaves that one box or segment touches.

use super::{Bounds, Child, Node, STACK_LEN};
use crate::lanes::{F32x8, I32x8, Lanes, Mask8, max};

/// Picks a node's children.
pub trait Probe {
    /// The slots to visit.
    fn test<L: Lanes>(&self, node: &Node) -> Mask8<L>;
}

#[inline(always)]
fn in_layers<L: Lanes>(node: &Node, layers: u32) -> Mask8<L> {
    (I32x8::<L>::load(&node.layers) & layers as i32).ne(0)
}

/// Picks the children that overlap a box and share a layer with it.
#[derive(Clone, Copy, Debug)]
pub struct BoxProbe {
    /// The box.
    pub bounds: Bounds,
    /// The layers to look in.
    pub layers: u32,
}

impl Probe for BoxProbe {
    #[inline(always)]
    fn test<L: Lanes>(&self, node: &Node) -> Mask8<L> {
        let mut hit = in_layers::<L>(node, self.layers);
        for (axis, [lower, upper]) in node.bounds.iter().enumerate() {
            hit &= F32x8::<L>::load(lower).le(self.bounds.max[axis]);
            hit &= F32x8::<L>::load(upper).ge(self.bounds.min[axis]);
        }
        hit
    }
}

/// Picks the children that a segment crosses and that share a layer with it. Rounding never drops one.
#[derive(Clone, Copy, Debug)]
pub struct SegmentProbe {
    /// The start.
    pub from: [f32; 3],
    /// One over each component of the segment, which is first moved to at least [`Self::LEAST_STEP`] from zero.
    pub inverse: [f32; 3],
    /// How much of the segment counts, from 0 to 1.
    pub reach: f32,
    /// The layers to look in.
    pub layers: u32,
}

impl SegmentProbe {
    /// Keeps `inverse` finite, so that no NaN arises.
    pub const LEAST_STEP: f32 = 1e-30;
    /// Where a segment leaves a box is multiplied by this, which outweighs every rounding error on the way.
    pub const SLACK: f32 = 1.0 + 16.0 * f32::EPSILON;

    /// The whole segment.
    #[inline(always)]
    pub fn new(from: [f32; 3], to: [f32; 3], layers: u32) -> Self {
        let inverse = |axis: usize| {
            let step = to[axis] - from[axis];
            1.0 / max(step.abs(), Self::LEAST_STEP).copysign(step)
        };
        Self { from, inverse: [inverse(0), inverse(1), inverse(2)], reach: 1.0, layers }
    }

    /// [`Probe::test`], given for each axis whether `inverse` is negative, in that axis's bit of `backwards`.
    #[inline(always)]
    pub(crate) fn test_facing<L: Lanes>(&self, node: &Node, backwards: u32) -> Mask8<L> {
        let [mut near, mut far] = [[F32x8::<L>::splat(0.0); 3]; 2];
        for (axis, faces) in node.bounds.iter().enumerate() {
            let from = self.from[axis];
            let inverse = self.inverse[axis];
            let side = (backwards >> axis & 1) as usize;
            near[axis] = (F32x8::<L>::load(&faces[side]) - from) * inverse;
            far[axis] = (F32x8::<L>::load(&faces[side ^ 1]) - from) * inverse;
        }
        // In pairs, which shortens the chain of dependent instructions.
        let enter = near[0].max(near[1]).max(near[2].max(0.0));
        let leave = far[0].min(far[1]).min(far[2].min(self.reach));
        enter.le(leave * Self::SLACK) & in_layers::<L>(node, self.layers)
    }
}

impl Probe for SegmentProbe {
    #[inline(always)]
    fn test<L: Lanes>(&self, node: &Node) -> Mask8<L> {
        let [x, y, z] = self.inverse;
        self.test_facing::<L>(node, x.to_bits() >> 31 | y.to_bits() >> 31 << 1 | z.to_bits() >> 31 << 2)
    }
}

/// A depth-first walk from node 0, highest slot first. It can be restarted, which saves clearing its 2 KB.
///
/// ```
/// use throng_kernels::bvh::{Bounds, BoxProbe, Tree, Walk};
/// use throng_kernels::lanes::Wide;
///
/// let tree = Tree::build(1, |_| [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], 1);
/// let probe = BoxProbe { bounds: Bounds { min: [0.0; 3], max: [0.5; 3] }, layers: 1 };
/// let mut walk = Walk::new();
/// assert_eq!(walk.next_leaf::<Wide>(tree.bvh().nodes, &probe), Some(0));
/// assert_eq!(walk.next_leaf::<Wide>(tree.bvh().nodes, &probe), None);
/// ```
#[derive(Clone, Debug)]
pub struct Walk {
    stack: [u32; STACK_LEN],
    len: usize,
}

impl Default for Walk {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl Walk {
    /// A walk at the root.
    #[inline(always)]
    pub fn new() -> Self {
        Self { stack: [0; STACK_LEN], len: 1 }
    }

    /// Goes back to the root.
    #[inline(always)]
    pub fn restart(&mut self) {
        self.stack[0] = 0;
        self.len = 1;
    }

    /// The index of the next leaf that the probe picks.
    #[inline(always)]
    pub fn next_leaf<L: Lanes>(&mut self, nodes: &[Node], probe: &impl Probe) -> Option<usize> {
        while self.len > 0 {
            self.len -= 1;
            let child = Child(self.stack[self.len]);
            if child.is_leaf() {
                return Some(child.index());
            }
            let node = &nodes[child.index()];
            let children = I32x8::<L>::load(&node.children);
            self.len += children.compress_store(probe.test::<L>(node), &mut self.stack[self.len..]);
        }
        None
    }
}
