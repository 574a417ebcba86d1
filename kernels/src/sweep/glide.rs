//! Moves that stay on one plane and touch nothing, which separating axes can tell with no sweep.
//!
//! A triangle is out of the way if it is beyond the move's box, wholly under the ground's plane, or to one side of the
//! move along its own normal. Positions are relative to the centre of the capsule's round bottom at the start.

use core::array::from_fn;

use super::advance_reference::{Vector, add, cross, dot, scale, sub};
use super::contact::TINY;
use super::{Glide, GlideParams, IndexList, Landing};
use crate::bvh::Leaf;
use crate::lanes::{F32, Lanes, Mask, Vec3s, max, min};

/// What the tests of one move share.
struct Path {
    /// From the BVH's space to ours.
    shift: Vector,
    motion: Vector,
    axis: f32,
    /// A triangle may come this near to the axis.
    least_distance: f32,
    low: Vector,
    high: Vector,
    /// The normal of the ground's plane, with a `y` of 1, and how far along it the ground may reach.
    up: Vector,
    ground: f32,
}

impl Path {
    #[inline(always)]
    fn new(params: &GlideParams, glide: &Glide) -> Self {
        let Glide { feet, radius, height, motion: [x, z], slope, tolerance } = *glide;
        let motion = [x, x * slope[0] + z * slope[1], z];
        let axis = max(height - 2.0 * radius, 0.0);
        let reach = radius + tolerance;
        let up = [-slope[0], 1.0, -slope[1]];
        Self {
            shift: sub(params.offset, add(feet, [0.0, radius, 0.0])),
            motion,
            axis,
            least_distance: radius - tolerance,
            low: motion.map(|step| min(step, 0.0) - reach),
            high: add(motion.map(|step| max(step, 0.0) + reach), [0.0, axis, 0.0]),
            up,
            ground: (tolerance - radius) * libm::sqrtf(dot(up, up)),
        }
    }
}

/// Rests on a face with the unit `normal`, which the end of the move misses by `gap`.
#[inline(always)]
fn land(glide: &Glide, path: &Path, normal: Vector, gap: f32) -> Landing {
    let per_up = 1.0 / normal[1];
    Landing {
        feet_y: glide.feet[1] + (path.motion[1] - gap * per_up),
        slope: [-normal[0] * per_up, -normal[2] * per_up],
        contact_height: glide.radius * (1.0 - normal[1]),
        found: 1,
    }
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &GlideParams,
    leaves: &[Leaf],
    glides: &[Glide],
    lists: &[IndexList],
    landings: &mut [Landing],
) {
    for ((glide, list), landing) in glides.iter().zip(lists).zip(landings) {
        let path = Path::new(params, glide);
        *landing = Landing::NONE;
        for &leaf in list.indices.get(..list.len as usize).unwrap_or(&[]) {
            if !passes::<L::Eight>(params, glide, &path, &leaves[leaf as usize], landing) {
                *landing = Landing::NONE;
                break;
            }
        }
    }
}

/// Whether the move is clear of a leaf. Sets `landing` if it is still to be found, and the leaf has it.
#[inline(always)]
fn passes<L: Lanes>(
    params: &GlideParams,
    glide: &Glide,
    path: &Path,
    leaf: &Leaf,
    landing: &mut Landing,
) -> bool {
    let shift = Vec3s::<L>::splat(path.shift);
    let a = corner::<L>(leaf, 0) + shift;
    let b = corner::<L>(leaf, 1) + shift;
    let c = corner::<L>(leaf, 2) + shift;
    let near = Mask::<L>::first(leaf.len.into())
        & spans([a.x, b.x, c.x], path.low[0], path.high[0])
        & spans([a.y, b.y, c.y], path.low[1], path.high[1])
        & spans([a.z, b.z, c.z], path.low[2], path.high[2]);
    if !near.any() {
        return true;
    }
    let up = Vec3s::<L>::splat(path.up);
    let under = up.dot(a).max(up.dot(b)).max(up.dot(c)).le(path.ground);

    let winding = (b - a).cross(c - b);
    let area_squared = winding.dot(winding);
    let has_face = area_squared.gt(TINY);
    let per_length = F32::splat(1.0) / area_squared.max(TINY).sqrt();
    let normal = winding * winding.y.lt(0.0).select(-per_length, per_length);
    let lowest = normal.dot(a).min(normal.dot(b)).min(normal.dot(c));
    let highest = normal.dot(a).max(normal.dot(b)).max(normal.dot(c));
    let motion = Vec3s::<L>::splat(path.motion);
    let travel = normal.dot(motion);
    let over = travel.min(0.0) - highest;
    let beneath = lowest - (travel.max(0.0) + normal.y * path.axis);
    let aside = has_face & over.max(beneath).ge(path.least_distance);
    if (near & !under & !aside).any() {
        return false;
    }

    let gap = travel - highest - glide.radius;
    let touches = near & has_face & gap.abs().le(glide.tolerance) & normal.y.ge(params.min_up);
    if landing.found == 0 && touches.any() {
        let point = motion - normal * F32::splat(glide.radius);
        let inward = side(a, b, point) * winding.y;
        let inward = inward.min(side(b, c, point) * winding.y).min(side(c, a, point) * winding.y);
        let holds = (touches & inward.ge(0.0)).bits();
        if holds != 0 {
            let lane = holds.trailing_zeros() as usize % 8;
            let normal = [normal.x.to_array()[lane], normal.y.to_array()[lane], normal.z.to_array()[lane]];
            *landing = land(glide, path, normal, gap.to_array()[lane]);
        }
    }
    true
}

#[inline(always)]
fn corner<L: Lanes>(leaf: &Leaf, corner: usize) -> Vec3s<L> {
    let [x, y, z] = &leaf.corners[corner];
    Vec3s { x: F32::load(x), y: F32::load(y), z: F32::load(z) }
}

#[inline(always)]
fn spans<L: Lanes>([a, b, c]: [F32<L>; 3], low: f32, high: f32) -> Mask<L> {
    a.min(b).min(c).le(high) & a.max(b).max(c).ge(low)
}

/// Seen from above, it has the sign of the winding's `y` on the triangle's side of an edge.
#[inline(always)]
fn side<L: Lanes>(from: Vec3s<L>, to: Vec3s<L>, point: Vec3s<L>) -> F32<L> {
    (to.z - from.z) * (point.x - from.x) - (to.x - from.x) * (point.z - from.z)
}

pub(super) fn reference(
    params: &GlideParams,
    leaves: &[Leaf],
    glides: &[Glide],
    lists: &[IndexList],
    landings: &mut [Landing],
) {
    for ((glide, list), landing) in glides.iter().zip(lists).zip(landings) {
        let path = Path::new(params, glide);
        let listed = list.indices.get(..list.len as usize).unwrap_or(&[]);
        let leaves = listed.iter().map(|&leaf| &leaves[leaf as usize]);
        let mut triangles = leaves.flat_map(|leaf| (0..leaf.len.into()).map(|lane| leaf.triangle(lane)));
        let first = triangles.try_fold(Landing::NONE, |first, corners| {
            let next = pass_one(params, glide, &path, corners.map(|corner| add(corner, path.shift)))?;
            Some(if first.found == 0 { next } else { first })
        });
        *landing = first.unwrap_or(Landing::NONE);
    }
}

/// `None` if the triangle may be in the way.
fn pass_one(params: &GlideParams, glide: &Glide, path: &Path, [a, b, c]: [Vector; 3]) -> Option<Landing> {
    let range = |[a, b, c]: [f32; 3]| (min(min(a, b), c), max(max(a, b), c));
    let ranges: [_; 3] = from_fn(|axis| range([a[axis], b[axis], c[axis]]));
    if !(0..3).all(|axis| ranges[axis].0 <= path.high[axis] && ranges[axis].1 >= path.low[axis]) {
        return Some(Landing::NONE);
    }
    let under = range([a, b, c].map(|corner| dot(path.up, corner))).1 <= path.ground;
    let winding = cross(sub(b, a), sub(c, b));
    let area_squared = dot(winding, winding);
    if area_squared <= TINY {
        return under.then_some(Landing::NONE);
    }
    let per_length = 1.0 / libm::sqrtf(area_squared);
    let normal = scale(winding, if winding[1] < 0.0 { -per_length } else { per_length });
    let (lowest, highest) = range([a, b, c].map(|corner| dot(normal, corner)));
    let travel = dot(normal, path.motion);
    let over = min(travel, 0.0) - highest;
    let beneath = lowest - (max(travel, 0.0) + normal[1] * path.axis);
    if !under && max(over, beneath) < path.least_distance {
        return None;
    }
    let gap = travel - highest - glide.radius;
    let point = sub(path.motion, scale(normal, glide.radius));
    let is_inside = |(from, to): (Vector, Vector)| {
        ((to[2] - from[2]) * (point[0] - from[0]) - (to[0] - from[0]) * (point[2] - from[2])) * winding[1]
            >= 0.0
    };
    let holds = gap.abs() <= glide.tolerance
        && normal[1] >= params.min_up
        && [(a, b), (b, c), (c, a)].into_iter().all(is_inside);
    Some(if holds { land(glide, path, normal, gap) } else { Landing::NONE })
}
