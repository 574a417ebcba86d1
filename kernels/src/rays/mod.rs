//! Segments against a [BVH](crate::bvh): watertight, two-sided and batched.

mod batch;
mod case;
mod entry;
mod reference;
mod single;
mod triangle;
mod wave;

use bytemuck::{Pod, Zeroable};

use crate::bvh::{Bvh, Leaf, Node, Walk};
use crate::lanes::Wide;
use crate::table::kernels;

/// No coordinate of a segment or a triangle may be further from zero than this, in metres.
pub const MAX_COORDINATE: f32 = 1e7;

/// A segment to trace: 48 bytes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    /// The start.
    pub from: [f32; 3],
    /// It meets only triangles that share one of these layers.
    pub layers: u32,
    /// The end.
    pub to: [f32; 3],
    /// The caller's own; kernels do not read it.
    pub spare: [u32; 5],
}

/// What all segments of a call share.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RayParams {
    /// Where the BVH's origin lies in the segments' space. It is subtracted from both ends first.
    pub offset: [f32; 3],
}

/// The first triangle along a segment.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Nearest {
    /// How far along the segment it lies, from 0 to 1.
    pub fraction: f32,
    /// One more than the index of its leaf, or 0 for none.
    pub leaf: u32,
    /// Its lane in that leaf.
    pub lane: u32,
}

impl Nearest {
    /// No triangle.
    pub const NONE: Self = Self { fraction: 1.0, leaf: 0, lane: 0 };
}

kernels! {
    /// Segments against a BVH.
    pub struct RayKernels;

    /// Finds a triangle that blocks each segment.
    ///
    /// - **Layout.** `nodes` and `leaves` are a [`Bvh`], aligned to 64 bytes. `blockers` is as long
    ///   as `segments`. There is no padding.
    /// - **Result.** `blockers[i]` becomes 0 if the segment is clear, or one more than the index of a leaf that
    ///   blocks it. Its old value is a hint, and may be anything: if it names a leaf, that leaf is tried first.
    /// - **Hits.** Both sides of a triangle block, edges and corners included, strictly between the segment's ends.
    ///   A segment in a triangle's plane passes. One with a coordinate that is NaN or beyond [`MAX_COORDINATE`] is
    ///   clear.
    /// - **Rounding.** As the reference orders its operations, with nothing fused.
    /// - **Ties.** The hint, then the first blocking leaf of a depth-first walk that takes the highest slot first.
    fn any_hit(RayParams) reads(nodes: Node, leaves: Leaf, segments: Segment) writes(blockers: u32) {
        lanes: batch::any_hit, reference: reference::any_hit, case: case::any_hit
    }

    /// Finds the first triangle along each segment.
    ///
    /// Layout, hits and rounding are those of [`any_hit`](Self::any_hit()). `nearest` is as long as `segments`, and
    /// is only written. Of equally near triangles, the first leaf of the walk wins, and then the lowest lane.
    fn closest_hit(RayParams) reads(nodes: Node, leaves: Leaf, segments: Segment) writes(nearest: Nearest) {
        lanes: batch::closest_hit, reference: reference::closest_hit, case: case::closest_hit
    }
}

/// [`RayKernels::any_hit`] for one segment, without a table or a hint.
pub fn one_any_hit(params: &RayParams, bvh: Bvh, segment: &Segment) -> u32 {
    single::any_hit::<Wide>(params, bvh, segment, 0, &mut Walk::new())
}

/// [`RayKernels::closest_hit`] for one segment, without a table.
pub fn one_closest_hit(params: &RayParams, bvh: Bvh, segment: &Segment) -> Nearest {
    single::closest_hit::<Wide>(params, bvh, segment, &mut Walk::new())
}

/// The first triangle of one leaf along a segment. `leaf` is an answer of [`RayKernels::any_hit`], or any other number.
#[inline]
pub fn hit_in_leaf(params: &RayParams, leaves: &[Leaf], leaf: u32, segment: &Segment) -> Nearest {
    let mut nearest = Nearest::NONE;
    let index = leaf.wrapping_sub(1) as usize;
    if let Some(leaf) = leaves.get(index)
        && let Some((_, ray)) = triangle::prepare(params, segment)
    {
        triangle::cross::<Wide>(leaf, &ray).improve(index, &mut nearest);
    }
    nearest
}
