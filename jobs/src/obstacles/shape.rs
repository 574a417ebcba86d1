//! What a moving obstacle looks like.

use alloc::sync::Arc;
use core::fmt;

use bytemuck::cast_slice;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::shape::SharedShape;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::collider::{self, Part};
use crate::base::{Error, check};
use crate::level::{Aabb, Level, Mesh, Ray};

const SIZE: &str = "from 0 to 10000 m";
const MAX_SIZE: f32 = 10_000.0;

/// The form of a moving obstacle, around its own origin. Any number of obstacles can share one.
///
/// Primitives are solid: a ray that starts inside one is blocked. A mesh is only its surface.
#[derive(Clone)]
pub struct Shape {
    pub(crate) parry: SharedShape,
    /// A mesh's own hierarchy, which keeps rays watertight.
    mesh: Option<Arc<Level>>,
    /// What bodies are swept against.
    pub(super) parts: Arc<[Part]>,
}

impl Shape {
    /// A box that reaches this far from its centre along each axis.
    pub fn cuboid(half_extents: Vec3) -> Result<Self, Error> {
        let [x, y, z] = half_extents.to_array();
        [x, y, z]
            .into_iter()
            .try_for_each(|half| check::range("half_extents", half, 0.0..=MAX_SIZE, SIZE))?;
        Self::from_parry(SharedShape::cuboid(x, y, z))
    }

    /// A sphere.
    pub fn ball(radius: f32) -> Result<Self, Error> {
        check::range("radius", radius, 0.0..=MAX_SIZE, SIZE)?;
        Self::from_parry(SharedShape::ball(radius))
    }

    /// A capsule whose axis runs from `-half_height` to `half_height` in y.
    pub fn capsule(half_height: f32, radius: f32) -> Result<Self, Error> {
        check::range("half_height", half_height, 0.0..=MAX_SIZE, SIZE)?;
        check::range("radius", radius, 0.0..=MAX_SIZE, SIZE)?;
        Self::from_parry(SharedShape::capsule_y(half_height, radius))
    }

    /// A mesh of at least one triangle.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, Error> {
        let empty =
            Error::InvalidValue { agent: None, field: "mesh.triangles", value: 0.0, expected: "1 or more" };
        let parry =
            SharedShape::trimesh(mesh.vertices().to_vec(), mesh.triangles().to_vec()).or(Err(empty))?;
        Ok(Self { mesh: Some(Arc::new(Level::new(mesh))), ..Self::from_parry(parry)? })
    }

    /// Any parry3d shape that stays within 10 km of its origin.
    pub fn from_parry(shape: SharedShape) -> Result<Self, Error> {
        let bounds = shape.compute_local_aabb();
        for (min, max) in bounds.mins.to_array().into_iter().zip(bounds.maxs.to_array()) {
            let expected = "within 10000 m of the shape's origin, with no negative size";
            check::range("shape.bounds", min, -MAX_SIZE..=MAX_SIZE, expected)?;
            check::range("shape.bounds", max, min..=MAX_SIZE, expected)?;
        }
        Ok(Self { parts: collider::parts_of(&*shape).into(), parry: shape, mesh: None })
    }

    /// The box around it, in its own space.
    pub fn bounds(&self) -> Aabb {
        let bounds = self.parry.compute_local_aabb();
        Aabb { min: bounds.mins, max: bounds.maxs }
    }

    /// Chains a hash of its kind, its bounds and any mesh onto `seed`.
    pub(super) fn hash(&self, seed: u64) -> u64 {
        let bounds = self.parry.compute_local_aabb();
        let kind = self.mesh.as_deref().map_or(self.parry.shape_type() as u64, Level::hash);
        xxh3_64_with_seed(cast_slice(&[bounds.mins, bounds.maxs]), seed.rotate_left(1) ^ kind)
    }

    /// The fraction of the ray at which it is first hit, and the normal there.
    pub(super) fn cast(&self, pose: &Pose, ray: &Ray) -> Option<(f32, Vec3)> {
        let local = Ray::new(pose.inverse_transform_point(ray.from), pose.inverse_transform_point(ray.to));
        let step = local.to - local.from;
        if step.length_squared() < 1e-20 {
            return None;
        }
        let (fraction, normal) = if let Some(mesh) = &self.mesh {
            mesh.cast_ray(&local).map(|hit| (hit.distance / step.length(), hit.normal))?
        } else {
            let hit = self.parry.cast_local_ray_and_get_normal(
                &parry3d::query::Ray::new(local.from, step),
                1.0,
                true,
            )?;
            (hit.time_of_impact, hit.normal)
        };
        (fraction < 1.0).then(|| (fraction, pose.rotation * normal))
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Shape").field(&self.parry.shape_type()).finish()
    }
}
