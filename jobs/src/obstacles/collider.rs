//! A shape in the form that the sweep kernels take: triangles, each thickened by a margin.
//!
//! A ball is one point with a margin and a capsule one edge, so both are exact, as are boxes, hulls, meshes, voxels
//! and their rounded kinds. Cylinders and cones are cut into flat sides.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::{self, SharedShape, TypedShape};

use super::part::{Exact, Part, Plane};
use super::rigid::Rigid;
use crate::base::GeometryError;

/// Metres by which a flat side may lie within the curve that it stands for.
const FACET_ERROR: f32 = 0.001;
const MAX_SIDES: f32 = 512.0;

type Triangle = [Vec3; 3];

pub(super) fn parts_of(shape: &SharedShape) -> Result<Vec<Part>, GeometryError> {
    let mut parts = Vec::new();
    add_parts(shape, &Rigid::IDENTITY, &mut parts)?;
    Ok(parts)
}

fn add_parts(shape: &SharedShape, place: &Rigid, parts: &mut Vec<Part>) -> Result<(), GeometryError> {
    let (triangles, margin) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            for (pose, inner) in compound.shapes() {
                let inner_place = Rigid::new(pose.translation, pose.rotation.to_array());
                add_parts(inner, &place.after(&inner_place), parts)?;
            }
            return Ok(());
        }
        TypedShape::Ball(ball) => ([[Vec3::ZERO; 3]].into(), ball.radius),
        TypedShape::Capsule(capsule) => ([edge(&capsule.segment)].into(), capsule.radius),
        TypedShape::Segment(segment) => ([edge(segment)].into(), 0.0),
        TypedShape::Polyline(line) => (line.segments().map(|segment| edge(&segment)).collect(), 0.0),
        TypedShape::Triangle(triangle) => ([corners(*triangle)].into(), 0.0),
        TypedShape::RoundTriangle(round) => ([corners(round.inner_shape)].into(), round.border_radius),
        TypedShape::Cuboid(cuboid) => (indexed(cuboid.to_trimesh()), 0.0),
        TypedShape::RoundCuboid(round) => (indexed(round.inner_shape.to_trimesh()), round.border_radius),
        TypedShape::ConvexPolyhedron(hull) => (indexed(hull.to_trimesh()), 0.0),
        TypedShape::RoundConvexPolyhedron(round) => {
            (indexed(round.inner_shape.to_trimesh()), round.border_radius)
        }
        TypedShape::Cylinder(cylinder) => (cylinder_sides(cylinder), 0.0),
        TypedShape::RoundCylinder(round) => (cylinder_sides(&round.inner_shape), round.border_radius),
        TypedShape::Cone(cone) => (cone_sides(cone), 0.0),
        TypedShape::RoundCone(round) => (cone_sides(&round.inner_shape), round.border_radius),
        TypedShape::TriMesh(mesh) => (mesh.triangles().map(corners).collect(), 0.0),
        TypedShape::HeightField(field) => (field.triangles().map(corners).collect(), 0.0),
        TypedShape::Voxels(voxels) => (indexed(voxels.to_trimesh()), 0.0),
        TypedShape::Custom(_) | TypedShape::HalfSpace(_) => (outline(&**shape), 0.0),
    };
    let triangles: Vec<Triangle> =
        triangles.into_iter().map(|triangle| triangle.map(|corner| place.point(corner))).collect();
    if !triangles.is_empty() {
        let planes = if shape.is_convex() { planes_around(&triangles) } else { Vec::new() };
        let exact = Exact { shape: shape.clone(), place: *place };
        parts.push(Part::new(triangles.len(), |index| triangles[index], margin, planes, Some(exact))?);
    }
    Ok(())
}

fn corners(triangle: shape::Triangle) -> Triangle {
    [triangle.a, triangle.b, triangle.c]
}

fn edge(segment: &shape::Segment) -> Triangle {
    [segment.a, segment.b, segment.b]
}

fn indexed((vertices, indices): (Vec<Vec3>, Vec<[u32; 3]>)) -> Vec<Triangle> {
    indices.iter().map(|triangle| triangle.map(|index| vertices[index as usize])).collect()
}

fn cylinder_sides(cylinder: &shape::Cylinder) -> Vec<Triangle> {
    frustum(cylinder.half_height, cylinder.radius, cylinder.radius)
}

fn cone_sides(cone: &shape::Cone) -> Vec<Triangle> {
    frustum(cone.half_height, cone.radius, 0.0)
}

/// The sides and ends of an upright solid that is widest at the bottom.
fn frustum(half_height: f32, bottom_radius: f32, top_radius: f32) -> Vec<Triangle> {
    let needed = core::f32::consts::PI * libm::sqrtf(bottom_radius / (2.0 * FACET_ERROR));
    let sides = libm::ceilf(needed).clamp(8.0, MAX_SIDES) as u32;
    let top = Vec3::Y * half_height;
    let rims = |side: u32| {
        let (sin, cos) = libm::sincosf((side % sides) as f32 * core::f32::consts::TAU / sides as f32);
        let outward = Vec3::new(cos, 0.0, sin);
        [outward * bottom_radius - top, outward * top_radius + top]
    };
    let side = |side: u32| {
        let [low, high] = rims(side);
        let [next_low, next_high] = rims(side + 1);
        let triangles = [
            [-top, low, next_low],
            [low, high, next_low],
            [next_low, high, next_high],
            [top, next_high, high],
        ];
        triangles.into_iter().take(if top_radius > 0.0 { 4 } else { 2 })
    };
    (0..sides).flat_map(side).collect()
}

/// For a shape of the host's own: the hull of its farthest points in many directions, or else its box.
fn outline(shape: &dyn shape::Shape) -> Vec<Triangle> {
    const REACH: i32 = 6;
    let hull = shape.as_support_map().and_then(|support| {
        let steps = || -REACH..=REACH;
        let points: Vec<Vec3> = steps()
            .flat_map(|x| steps().flat_map(move |y| steps().map(move |z| [x, y, z])))
            .filter(|direction| direction.iter().any(|step| step.abs() == REACH))
            .map(|direction| support.local_support_point(direction.map(|step| step as f32).into()))
            .collect();
        parry3d::transformation::try_convex_hull(&points).ok()
    });
    indexed(hull.unwrap_or_else(|| shape.compute_local_aabb().to_trimesh()))
}

/// The faces of a convex mesh, or none if it is flat.
fn planes_around(triangles: &[Triangle]) -> Vec<Plane> {
    const THINNEST: f32 = 1e-4;
    let mut planes: Vec<Plane> = Vec::new();
    for &[a, b, c] in triangles {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        let mut low = f32::MAX;
        let mut high = f32::MIN;
        for corner in triangles.as_flattened() {
            low = low.min(normal.dot(*corner));
            high = high.max(normal.dot(*corner));
        }
        if high - low < THINNEST {
            return Vec::new();
        }
        let plane = if high - normal.dot(a) < normal.dot(a) - low {
            Plane { normal, offset: high }
        } else {
            Plane { normal: -normal, offset: -low }
        };
        if !planes.contains(&plane) {
            planes.push(plane);
        }
    }
    planes
}
