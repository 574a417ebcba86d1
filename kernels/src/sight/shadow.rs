//! The shadow that a triangle casts from an eye: three planes through the eye, and the triangle's own.
//!
//! With the corners `a`, `b` and `c` measured from the eye, the planes' normals are `b x c`, `c x a` and `a x b`. They
//! add up to the triangle's normal, so the fourth test needs no product of its own.

use super::{ChooseParams, OCCLUDERS, Search};
use crate::bvh::Leaf;
use crate::lanes::{F32, Lanes, Mask, Vec3s, max, min};

/// Of the product of three lengths: more than this test and the ray kernels' can round by together.
const MARGIN: f32 = 2e-6;

#[derive(Clone, Copy, Default)]
struct Shadow {
    /// Facing inwards, and scaled so that the margin of each is the length of the tested line.
    sides: [[f32; 3]; 3],
    /// What the three products add up to on the triangle, with its margin.
    depth: f32,
    /// Its occluder's.
    bit: u32,
}

/// The shadows of one search's occluders.
#[derive(Default)]
pub(super) struct Shadows {
    list: [Shadow; OCCLUDERS],
    len: usize,
    level_offset: [f32; 3],
    /// From the level's origin.
    eye: [f32; 3],
}

/// Lengths are sums of the axes' sizes, which is never too little.
#[inline(always)]
fn length([x, y, z]: [f32; 3]) -> f32 {
    x.abs() + y.abs() + z.abs()
}

#[inline(always)]
fn minus(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

impl Shadows {
    #[inline(always)]
    pub fn cast(&mut self, params: &ChooseParams, search: &Search, leaves: &[Leaf]) {
        let eye = minus(search.view.eye, params.level_offset);
        self.level_offset = params.level_offset;
        self.eye = eye;
        self.len = 0;
        let mut kept =
            (0..OCCLUDERS).fold(0u32, |kept, at| kept | u32::from(search.occluders[at].0 != 0) << at);
        while kept != 0 {
            let at = kept.trailing_zeros() as usize % OCCLUDERS;
            kept &= kept - 1;
            let occluder = search.occluders[at].0 as usize;
            let Some(leaf) = leaves.get((occluder / 8).wrapping_sub(1)) else { continue };
            if leaf.layers & search.layers == 0 {
                continue;
            }
            let corner =
                |[x, y, z]: &[[f32; 8]; 3]| minus([x[occluder % 8], y[occluder % 8], z[occluder % 8]], eye);
            let [a, b, c] = [corner(&leaf.corners[0]), corner(&leaf.corners[1]), corner(&leaf.corners[2])];
            let size = max(max(length(a), length(b)), length(c));
            let volume = dot(a, cross(b, c));
            let scale = (1.0 / (MARGIN * size * size)).copysign(volume);
            let scaled = |[x, y, z]: [f32; 3]| [x * scale, y * scale, z * scale];
            let sides = [scaled(cross(b, c)), scaled(cross(c, a)), scaled(cross(a, b))];

            // From an eye that is nearly in the triangle's plane, the sign is not to be trusted.
            if volume * scale > size {
                self.list[self.len] = Shadow { sides, depth: volume * scale + size, bit: 1 << at };
                self.len += 1;
            }
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A bit for each occluder that hides `point`.
    pub fn hiding(&self, point: [f32; 3]) -> u32 {
        let line = minus(minus(point, self.level_offset), self.eye);
        let margin = length(line);
        let hides = |shadow: &&Shadow| {
            let [u, v, w] = shadow.sides.map(|side| dot(line, side));
            min(min(u, v), w) > margin && u + v + w - margin * 3.0 > shadow.depth
        };
        self.list[..self.len].iter().filter(hides).fold(0, |bits, shadow| bits | shadow.bit)
    }

    /// Those of the `tested` points that are hidden. Adds their occluders to `useful`.
    #[inline(always)]
    pub fn hide<L: Lanes>(&self, points: Vec3s<L>, tested: Mask<L>, useful: &mut u32) -> Mask<L> {
        let line = points - Vec3s::splat(self.level_offset) - Vec3s::splat(self.eye);
        let margin = tested.select(line.x.abs() + line.y.abs() + line.z.abs(), F32::splat(f32::INFINITY));
        let margins = margin * 3.0;
        let mut hidden = Mask::splat(false);
        for shadow in &self.list[..self.len] {
            let u = line.dot(Vec3s::splat(shadow.sides[0]));
            let v = line.dot(Vec3s::splat(shadow.sides[1]));
            let w = line.dot(Vec3s::splat(shadow.sides[2]));
            let inside = u.min(v).min(w).gt(margin) & (u + v + w - margins).gt(shadow.depth);
            *useful |= shadow.bit * u32::from(inside.any());
            hidden |= inside;
        }
        hidden
    }
}
