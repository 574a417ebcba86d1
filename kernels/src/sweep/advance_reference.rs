//! An upright capsule against one triangle, in plain Rust. `advance.rs` explains the method.

use super::TOUCHING;
use super::contact::{Capsule, Contact, MAX_STEPS, TINY, VERTICAL};
use crate::lanes::{max, min};

pub(super) type Vector = [f32; 3];

#[inline(always)]
pub(super) fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(super) fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(super) fn scale(a: Vector, by: f32) -> Vector {
    [a[0] * by, a[1] * by, a[2] * by]
}

#[inline(always)]
pub(super) fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn clamp(value: f32, high: f32) -> f32 {
    min(max(value, 0.0), high)
}

struct Edge {
    start: Vector,
    along: Vector,
    level_length_squared: f32,
    length_squared: f32,
}

struct Nearest {
    point: Vector,
    axis_y: f32,
    distance_squared: f32,
}

impl Edge {
    fn new(from: Vector, to: Vector, center: Vector) -> Self {
        let along = sub(to, from);
        let level_length_squared = along[0] * along[0] + along[2] * along[2];
        let length_squared = level_length_squared + along[1] * along[1];
        Self { start: sub(from, center), along, level_length_squared, length_squared }
    }

    fn nearest(&self, travelled: Vector, axis: f32) -> Nearest {
        let start = sub(self.start, travelled);
        let along = self.along;
        let level_reach = -(start[0] * along[0] + start[2] * along[2]);
        let share = clamp(level_reach * (1.0 / max(self.level_length_squared, TINY)), 1.0);
        let axis_y = clamp(start[1] + along[1] * share, axis);
        let reach = level_reach + (axis_y - start[1]) * along[1];
        let point = add(start, scale(along, clamp(reach * (1.0 / max(self.length_squared, TINY)), 1.0)));
        let axis_y = clamp(point[1], axis);
        let apart = [point[0], point[1] - axis_y, point[2]];
        Nearest { point, axis_y, distance_squared: dot(apart, apart) }
    }
}

struct Triangle {
    edges: [Edge; 3],
    winding: Vector,
    /// The unit normal, turned upwards. A triangle without area has none.
    up: Option<Vector>,
    width_squared: f32,
}

struct Separation {
    /// From the axis; negative where the axis pierces the face.
    distance: f32,
    normal: Vector,
    axis_y: f32,
    on_face: bool,
}

impl Triangle {
    fn new([a, b, c]: [Vector; 3], center: Vector) -> Self {
        let edges = [Edge::new(a, b, center), Edge::new(b, c, center), Edge::new(c, a, center)];
        let winding = cross(edges[0].along, edges[1].along);
        let area_squared = dot(winding, winding);
        let longest = max(max(edges[0].length_squared, edges[1].length_squared), edges[2].length_squared);
        let up = (area_squared > TINY).then(|| {
            let per_length = 1.0 / libm::sqrtf(area_squared);
            scale(winding, if winding[1] < 0.0 { -per_length } else { per_length })
        });
        Self { edges, winding, up, width_squared: area_squared / max(longest, TINY) }
    }

    fn is_under(&self, point: Vector) -> bool {
        self.edges.iter().all(|edge| dot(cross(self.winding, edge.along), sub(point, edge.start)) >= 0.0)
    }

    fn separation(&self, travelled: Vector, axis: f32) -> Separation {
        let mut edge = self.edges[0].nearest(travelled, axis);
        for other in self.edges[1..].iter().map(|edge| edge.nearest(travelled, axis)) {
            if other.distance_squared < edge.distance_squared {
                edge = other;
            }
        }
        let up = self.up.unwrap_or([0.0, 1.0, 0.0]);
        let bottom_above = -dot(up, edge.point);
        let top_below = -(bottom_above + up[1] * axis);
        let face_distance = max(bottom_above, top_below);
        let face_normal = scale(up, if bottom_above >= top_below { 1.0 } else { -1.0 });
        let face_y = if up[1] < VERTICAL { axis } else { clamp(-bottom_above * (1.0 / up[1]), axis) };
        let on_axis = [travelled[0], travelled[1] + face_y, travelled[2]];
        if self.up.is_some()
            && self.is_under(on_axis)
            && edge.distance_squared - face_distance * face_distance <= self.width_squared
        {
            return Separation {
                distance: face_distance,
                normal: face_normal,
                axis_y: face_y,
                on_face: true,
            };
        }
        let distance = libm::sqrtf(edge.distance_squared);
        let from_edge = [-edge.point[0], edge.axis_y - edge.point[1], -edge.point[2]];
        let normal =
            if edge.distance_squared <= TINY { face_normal } else { scale(from_edge, 1.0 / distance) };
        Separation { distance, normal, axis_y: edge.axis_y, on_face: false }
    }
}

/// Lowers `best` to the first contact with this triangle, whose number is `number`.
pub(super) fn sweep(capsule: &Capsule, corners: [Vector; 3], number: u32, best: &mut Contact) {
    let triangle = Triangle::new(corners, capsule.center);
    let mut fraction = 0.0;
    for step in 0..MAX_STEPS {
        let travelled = scale(capsule.motion, fraction);
        let Separation { distance, normal, axis_y, on_face } = triangle.separation(travelled, capsule.axis);
        let gap = distance - capsule.radius;
        let approach = -dot(normal, capsule.motion);
        fraction += max(gap, 0.0) / max(approach, TINY);
        let order = if step == 0 && gap < 0.0 { gap } else { fraction };
        if !((gap < 0.0 || approach > 0.0) && order <= best.order) {
            return;
        }
        let mut stepped = scale(capsule.motion, fraction);
        stepped[1] += axis_y;
        if on_face && gap >= 0.0 && triangle.is_under(stepped) {
            let point = sub(stepped, scale(normal, capsule.radius));
            return best.offer(Contact { order, triangle: number, normal, point });
        }
        if gap <= TOUCHING || step + 1 == MAX_STEPS {
            let on_axis = [travelled[0], travelled[1] + axis_y, travelled[2]];
            let point = sub(on_axis, scale(normal, max(distance, 0.0)));
            return best.offer(Contact { order, triangle: number, normal, point });
        }
    }
}
