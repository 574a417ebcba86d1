//! The watertight test of a segment against a leaf's eight triangles.
//!
//! Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. Space is sheared so that the segment runs
//! along an axis. Two triangles then compute the same products for the edge they share, so no segment slips between.

use super::{MAX_COORDINATE, Nearest, RayParams, Segment};
use crate::bvh::{Leaf, SegmentProbe};
use crate::lanes::{F32x8, Lanes, Mask8, max};

/// A segment in the sheared frame. The last of `axes` is the one along which it is longest.
#[derive(Clone, Copy)]
pub(super) struct Sheared {
    pub axes: [usize; 3],
    /// The start, in the order of `axes`.
    pub from: [f32; 3],
    /// The segment along the first two axes, over its `length`.
    pub slopes: [f32; 2],
    /// The segment along the last axis, with its sign.
    pub length: f32,
}

/// Both forms of a segment, or `None` if it is out of range.
#[inline(always)]
pub(super) fn prepare(params: &RayParams, segment: &Segment) -> Option<(SegmentProbe, Sheared)> {
    let mut from = [0.0; 3];
    let mut to = [0.0; 3];
    let mut step = [0.0; 3];
    for axis in 0..3 {
        from[axis] = segment.from[axis] - params.offset[axis];
        to[axis] = segment.to[axis] - params.offset[axis];
        step[axis] = to[axis] - from[axis];
    }
    if !from.iter().chain(&to).all(|value| value.abs() <= MAX_COORDINATE) {
        return None;
    }
    let probe = SegmentProbe::new(from, to, segment.layers);
    let axes @ [x, y, z] = if step[2].abs() > max(step[0].abs(), step[1].abs()) {
        [0, 1, 2]
    } else if step[1].abs() > step[0].abs() {
        [2, 0, 1]
    } else {
        [1, 2, 0]
    };
    let slopes = [step[x] * probe.inverse[z], step[y] * probe.inverse[z]];
    Some((probe, Sheared { axes, from: [from[x], from[y], from[z]], slopes, length: step[z] }))
}

/// Where a segment's line meets eight triangles: `along / whole` of the way.
pub(super) struct Crossings<L: Lanes> {
    pub hit: Mask8<L>,
    along: F32x8<L>,
    whole: F32x8<L>,
}

#[inline(always)]
fn shear<L: Lanes>(corner: &[[f32; 8]; 3], ray: &Sheared) -> [F32x8<L>; 3] {
    let z = F32x8::<L>::load(&corner[ray.axes[2]]) - ray.from[2];
    let x = F32x8::<L>::load(&corner[ray.axes[0]]) - ray.from[0] - z * ray.slopes[0];
    let y = F32x8::<L>::load(&corner[ray.axes[1]]) - ray.from[1] - z * ray.slopes[1];
    [x, y, z]
}

#[inline(always)]
pub(super) fn cross<L: Lanes>(leaf: &Leaf, ray: &Sheared) -> Crossings<L> {
    let [ax, ay, az] = shear::<L>(&leaf.corners[0], ray);
    let [bx, by, bz] = shear::<L>(&leaf.corners[1], ray);
    let [cx, cy, cz] = shear::<L>(&leaf.corners[2], ray);
    let u = cx * by - cy * bx;
    let v = ax * cy - ay * cx;
    let w = bx * ay - by * ax;
    let inside = u.min(v).min(w).ge(0.0) | u.max(v).max(w).le(0.0);
    let along = u * az + v * bz + w * cz;
    let whole = (u + v + w) * ray.length;
    Crossings { hit: inside & (along * (whole - along)).gt(0.0), along, whole }
}

impl<L: Lanes> Crossings<L> {
    /// Replaces `nearest` if a triangle of the leaf at `index` is nearer.
    #[inline(always)]
    pub fn improve(&self, index: usize, nearest: &mut Nearest) {
        // A hit's fraction is not negative, so its bits sort as it does.
        let fractions = self.hit.select(self.along / self.whole, F32x8::<L>::splat(1.0)).to_bits();
        let least = fractions.reduce_min();
        let lane = fractions.eq(least).bits().trailing_zeros();
        let found = Nearest { fraction: f32::from_bits(least as u32), leaf: index as u32 + 1, lane };
        *nearest = core::hint::select_unpredictable(found.fraction < nearest.fraction, found, *nearest);
    }
}
