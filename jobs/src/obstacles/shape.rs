//! What a moving obstacle looks like.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use bytemuck::cast_slice;
use glam::Vec3;
use parry3d::shape::{ShapeType, SharedShape};
use throng_runtime::{Heap, HeapVec, OutOfMemory};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::collider;
use super::part::Part;
use super::rigid::Rigid;
use crate::base::{Error, check, standard_floats};
use crate::level::{Aabb, Mesh, Ray, piece_hash};

const SIZE: &str = "from 0 to 10000 m";
const MAX_SIZE: f32 = 10_000.0;

/// The form of a moving obstacle, around its own origin. Any number of obstacles can share one.
///
/// Primitives are solid: a ray that starts inside one is blocked. A mesh is only its surface.
#[derive(Clone)]
pub struct Shape {
    kind: ShapeType,
    /// In its own space.
    bounds: Aabb,
    /// Of its mesh, or else its kind.
    content_hash: u64,
    pub(super) parts: Arc<HeapVec<Part>>,
}

impl Shape {
    /// A box that reaches this far from its centre along each axis.
    pub fn cuboid(half_extents: Vec3) -> Result<Self, Error> {
        standard_floats(|| {
            let [x, y, z] = half_extents.to_array();
            [x, y, z]
                .into_iter()
                .try_for_each(|half| check::range("half_extents", half, 0.0..=MAX_SIZE, SIZE))?;
            Self::from_parry(SharedShape::cuboid(x, y, z))
        })
    }

    /// A sphere.
    pub fn ball(radius: f32) -> Result<Self, Error> {
        standard_floats(|| {
            check::range("radius", radius, 0.0..=MAX_SIZE, SIZE)?;
            Self::from_parry(SharedShape::ball(radius))
        })
    }

    /// A capsule whose axis runs from `-half_height` to `half_height` in y.
    pub fn capsule(half_height: f32, radius: f32) -> Result<Self, Error> {
        standard_floats(|| {
            check::range("half_height", half_height, 0.0..=MAX_SIZE, SIZE)?;
            check::range("radius", radius, 0.0..=MAX_SIZE, SIZE)?;
            Self::from_parry(SharedShape::capsule_y(half_height, radius))
        })
    }

    /// A mesh of at least one triangle.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, Error> {
        standard_floats(|| {
            let empty = Error::InvalidValue {
                agent: None,
                field: "mesh.triangles",
                value: 0.0,
                expected: "1 or more",
            };
            let bounds = check_bounds(mesh.bounds().ok_or(empty)?)?;
            let part =
                Part::new(mesh.triangles().len(), |index| mesh.triangle(index), 0.0, Vec::new(), None)?;
            let parts = Arc::new(alloc::vec![part].into());
            Ok(Self { kind: ShapeType::TriMesh, bounds, content_hash: piece_hash(mesh, u32::MAX), parts })
        })
    }

    /// Any parry3d shape that stays within 10 km of its origin.
    pub fn from_parry(shape: SharedShape) -> Result<Self, Error> {
        standard_floats(|| {
            let bounds = shape.compute_local_aabb();
            let bounds = check_bounds(Aabb { min: bounds.mins, max: bounds.maxs })?;
            let kind = shape.shape_type();
            Ok(Self {
                kind,
                bounds,
                content_hash: kind as u64,
                parts: Arc::new(collider::parts_of(&shape)?.into()),
            })
        })
    }

    /// The box around it, in its own space.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Its surface in its own space, for drawing: triangles, each thickened by so many metres. A ball is a point, and a
    /// capsule a line.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.parts.iter().flat_map(|part| {
            let lanes = part
                .bvh()
                .leaves
                .iter()
                .flat_map(|leaf| (0..leaf.len.into()).map(|lane| leaf.triangle(lane)));
            lanes.map(|corners| (corners.map(Vec3::from), part.margin))
        })
    }

    /// The same shape, held in `heap`.
    pub(crate) fn held_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        if !heap.must_copy_from(self.parts.heap()) {
            return Ok(self.clone());
        }
        let parts = HeapVec::collect(self.parts.iter().map(|part| part.copy_in(heap)), heap)?;
        Ok(Self { parts: Arc::new(parts), ..*self })
    }

    /// Chains a hash of its kind, its bounds and any mesh onto `seed`.
    pub(super) fn hash(&self, seed: u64) -> u64 {
        xxh3_64_with_seed(
            cast_slice(&[self.bounds.min, self.bounds.max]),
            seed.rotate_left(1) ^ self.content_hash,
        )
    }

    pub(super) fn bounds_at(&self, pose: &Rigid) -> Aabb {
        let boxes = self.parts.iter().map(|part| part.bounds_at(pose));
        boxes.reduce(Aabb::union).unwrap_or(Aabb { min: pose.origin, max: pose.origin })
    }

    /// The fraction of the ray at which it is first hit, and the normal there, of any length.
    pub(super) fn cast(&self, pose: &Rigid, ray: &Ray) -> Option<(f32, Vec3)> {
        let from = pose.local_point(ray.from);
        let to = pose.local_point(ray.to);
        if from.distance_squared(to) < 1e-20 {
            return None;
        }
        let hits = self.parts.iter().filter_map(|part| part.cast(from, to));
        let (fraction, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (fraction < 1.0).then(|| (fraction, pose.rotate(normal)))
    }
}

fn check_bounds(bounds: Aabb) -> Result<Aabb, Error> {
    for (min, max) in bounds.min.to_array().into_iter().zip(bounds.max.to_array()) {
        let expected = "within 10000 m of the shape's origin, with no negative size";
        check::range("shape.bounds", min, -MAX_SIZE..=MAX_SIZE, expected)?;
        check::range("shape.bounds", max, min..=MAX_SIZE, expected)?;
    }
    Ok(bounds)
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Shape").field(&self.kind).finish()
    }
}
