//! An upright capsule against a vector of triangles, by conservative advancement.
//!
//! The gap between two convex shapes is a convex function of the distance travelled, so a Newton
//! step on it never passes the first contact. A face takes one step, an edge a few, and most
//! triangles are rejected by the first. `advance_reference.rs` is the same arithmetic, one triangle at a time.

use super::TOUCHING;
use super::contact::{Capsule, Contact, MAX_STEPS, TINY, VERTICAL};
use crate::lanes::{F32, Lanes, Mask, Vec3s};

/// One side of each triangle, relative to the capsule's lower centre at the start.
#[derive(Clone, Copy)]
struct Edge<L: Lanes> {
    start: Vec3s<L>,
    along: Vec3s<L>,
    length_squared: F32<L>,
    per_length_squared: F32<L>,
    per_level_length_squared: F32<L>,
}

/// The point of an edge nearest to the axis, and the height on the axis that it is nearest to.
#[derive(Clone, Copy)]
struct Nearest<L: Lanes> {
    point: Vec3s<L>,
    axis_y: F32<L>,
    distance_squared: F32<L>,
}

impl<L: Lanes> Edge<L> {
    #[inline(always)]
    fn new(from: Vec3s<L>, to: Vec3s<L>, center: Vec3s<L>) -> Self {
        let along = to - from;
        let level_length_squared = along.x * along.x + along.z * along.z;
        let length_squared = level_length_squared + along.y * along.y;
        Self {
            start: from - center,
            along,
            length_squared,
            per_length_squared: F32::splat(1.0) / length_squared.max(TINY),
            per_level_length_squared: F32::splat(1.0) / level_length_squared.max(TINY),
        }
    }

    /// Takes the nearest point seen from above, then corrects it for the ends of the axis.
    #[inline(always)]
    fn nearest(&self, travelled: Vec3s<L>, axis: f32) -> Nearest<L> {
        let start = self.start - travelled;
        let along = self.along;
        let level_reach = -(start.x * along.x + start.z * along.z);
        let share = clamp(level_reach * self.per_level_length_squared, 1.0);
        let axis_y = clamp(start.y + along.y * share, axis);
        let share = clamp((level_reach + (axis_y - start.y) * along.y) * self.per_length_squared, 1.0);
        let point = start + along * share;
        let axis_y = clamp(point.y, axis);
        let apart = Vec3s { y: point.y - axis_y, ..point };
        Nearest { point, axis_y, distance_squared: apart.dot(apart) }
    }

    /// Not negative where `point`, relative to the start of the sweep, is on the triangle's side.
    #[inline(always)]
    fn side(&self, point: Vec3s<L>, winding: Vec3s<L>) -> F32<L> {
        winding.cross(self.along).dot(point - self.start)
    }
}

impl<L: Lanes> Nearest<L> {
    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        let nearer = other.distance_squared.lt(self.distance_squared);
        Self {
            point: nearer.select(other.point, self.point),
            axis_y: nearer.select(other.axis_y, self.axis_y),
            distance_squared: nearer.select(other.distance_squared, self.distance_squared),
        }
    }
}

#[inline(always)]
fn clamp<L: Lanes>(value: F32<L>, high: f32) -> F32<L> {
    value.max(0.0).min(high)
}

/// Whether `point`, relative to the start of the sweep, lies over the triangle.
#[inline(always)]
fn is_within<L: Lanes>([ab, bc, ca]: [&Edge<L>; 3], point: Vec3s<L>, winding: Vec3s<L>) -> Mask<L> {
    ab.side(point, winding).ge(0.0) & bc.side(point, winding).ge(0.0) & ca.side(point, winding).ge(0.0)
}

/// Lowers `best` to the first contact with any of the triangles whose bit is set in `live`.
/// Lane `i` is triangle number `first + i`; of two equal contacts the lower number wins.
#[inline(always)]
pub(super) fn sweep<L: Lanes>(
    capsule: &Capsule,
    [a, b, c]: [Vec3s<L>; 3],
    mut live: u32,
    first: u32,
    best: &mut Contact,
) {
    let center = Vec3s::<L>::splat(capsule.center);
    let motion = Vec3s::<L>::splat(capsule.motion);
    let ab = Edge::new(a, b, center);
    let bc = Edge::new(b, c, center);
    let ca = Edge::new(c, a, center);
    let winding = ab.along.cross(bc.along);
    let area_squared = winding.dot(winding);
    let has_face = area_squared.gt(TINY);
    let width_squared =
        area_squared / ab.length_squared.max(bc.length_squared).max(ca.length_squared).max(TINY);
    let scale = F32::splat(1.0) / area_squared.max(TINY).sqrt();
    let up =
        has_face.select(winding * winding.y.lt(0.0).select(-scale, scale), Vec3s::splat([0.0, 1.0, 0.0]));
    let per_up = F32::splat(1.0) / up.y.max(VERTICAL);

    let mut fraction = F32::<L>::splat(0.0);
    for step in 0..MAX_STEPS {
        let travelled = motion * fraction;
        let edge = ab
            .nearest(travelled, capsule.axis)
            .or_nearer(bc.nearest(travelled, capsule.axis))
            .or_nearer(ca.nearest(travelled, capsule.axis));

        // Measured from the nearest edge point, so that a sliver's uncertain normal does no harm.
        let bottom_above = -up.dot(edge.point);
        let top_below = -(bottom_above + up.y * capsule.axis);
        let face_distance = bottom_above.max(top_below);
        let face_y =
            up.y.lt(VERTICAL).select(F32::splat(capsule.axis), clamp(-bottom_above * per_up, capsule.axis));
        let on_axis = Vec3s { y: travelled.y + face_y, ..travelled };
        let aside_squared = edge.distance_squared - face_distance * face_distance;
        let on_face =
            has_face & is_within([&ab, &bc, &ca], on_axis, winding) & aside_squared.le(width_squared);

        let edge_distance = edge.distance_squared.sqrt();
        let from_edge = Vec3s { x: -edge.point.x, y: edge.axis_y - edge.point.y, z: -edge.point.z };
        let edge_normal = from_edge * (F32::splat(1.0) / edge_distance.max(TINY));
        let face_normal = up * bottom_above.ge(top_below).select(F32::splat(1.0), F32::splat(-1.0));
        let normal = (on_face | edge.distance_squared.le(TINY)).select(face_normal, edge_normal);
        let distance = on_face.select(face_distance, edge_distance);

        let gap = distance - capsule.radius;
        let approach = -normal.dot(motion);
        let overlaps = gap.lt(0.0);
        fraction += gap.max(0.0) / approach.max(TINY);
        let order = if step == 0 { overlaps.select(gap, fraction) } else { fraction };
        live &= ((overlaps | approach.gt(0.0)) & order.le(best.order)).bits();
        if live == 0 {
            return;
        }
        // A step that starts and ends over the face is exact.
        let mut stepped = motion * fraction;
        stepped.y += face_y;
        let lands = on_face & !overlaps & is_within([&ab, &bc, &ca], stepped, winding);
        let mut arrived = if step + 1 == MAX_STEPS { live } else { live & (lands | gap.le(TOUCHING)).bits() };
        live &= !arrived;
        if arrived != 0 {
            let on_axis = Vec3s { y: travelled.y + on_face.select(face_y, edge.axis_y), ..travelled };
            let point = lands.select(stepped - normal * capsule.radius, on_axis - normal * distance.max(0.0));
            let orders = order.to_array();
            let normals = [normal.x.to_array(), normal.y.to_array(), normal.z.to_array()];
            let points = [point.x.to_array(), point.y.to_array(), point.z.to_array()];
            while arrived != 0 {
                let lane = arrived.trailing_zeros() as usize % L::WIDTH;
                arrived &= arrived - 1;
                best.offer(Contact {
                    order: orders[lane],
                    triangle: first + lane as u32,
                    normal: [normals[0][lane], normals[1][lane], normals[2][lane]],
                    point: [points[0][lane], points[1][lane], points[2][lane]],
                });
            }
            live &= order.le(best.order).bits();
        }
        if live == 0 {
            return;
        }
        // Finished lanes go back to the start, where their arithmetic stays finite.
        fraction = fraction.le(1.0).select(fraction, F32::splat(0.0));
    }
}
