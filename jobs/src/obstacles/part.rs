//! One part of a shape: what bodies are swept against, and rays are cast at.
//!
//! parry3d is asked only in a shape's own space. Its rotations go through glam's SIMD types, whose rounding depends on
//! the CPU and on the features that the host has chosen.

use alloc::vec::Vec;

use glam::Vec3;
use parry3d::shape::SharedShape;
use throng_kernels::bvh::{Bounds, Bvh, Leaf, Node, Tree};
use throng_kernels::rays::{RayParams, one_closest_hit};
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use super::footprints::fills_its_box;
use super::rigid::Rigid;
use crate::base::GeometryError;
use crate::level::{Aabb, Ray};

/// A solid lies where `normal.dot(point) <= offset`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

/// The shape that a part's triangles stand for, and where it lies in the whole.
#[derive(Clone)]
pub(super) struct Exact {
    pub shape: SharedShape,
    pub place: Rigid,
}

/// In the shape's own space.
pub(crate) struct Part {
    nodes: HeapVec<Node>,
    leaves: HeapVec<Leaf>,
    /// Of the triangles, without the margin.
    pub bounds: Bounds,
    pub margin: f32,
    /// The faces of a convex solid. A surface has none.
    pub planes: HeapVec<Plane>,
    /// Whether routes go round its box.
    pub is_solid: bool,
    /// `None` for a mesh, which is its triangles.
    exact: Option<Exact>,
    /// With the margin, it holds the part. In the space of `exact`, if there is one.
    core: Aabb,
}

impl Part {
    /// There must be at least one triangle.
    pub(super) fn new(
        count: usize,
        triangle: impl Fn(usize) -> [Vec3; 3],
        margin: f32,
        planes: Vec<Plane>,
        exact: Option<Exact>,
    ) -> Result<Self, GeometryError> {
        let tree = Tree::try_build(count, |index| triangle(index).map(Vec3::into), u32::MAX)?;
        let bounds = Bounds::around((0..count).flat_map(triangle).map(Vec3::into));
        let core = exact.as_ref().map_or(Aabb { min: bounds.min.into(), max: bounds.max.into() }, |exact| {
            let outer = exact.shape.compute_local_aabb();
            Aabb { min: outer.mins + margin, max: outer.maxs - margin }
        });
        let nodes = HeapVec::copy_of(tree.bvh().nodes, &Heap::GLOBAL)?;
        let leaves = HeapVec::copy_of(tree.bvh().leaves, &Heap::GLOBAL)?;
        let part =
            Self { nodes, leaves, bounds, margin, planes: planes.into(), is_solid: false, exact, core };
        let is_convex = part.exact.as_ref().is_some_and(|exact| exact.shape.is_convex());
        let is_solid = is_convex || fills_its_box(core, |from, to| part.cast_in_place(from, to).is_some());
        Ok(Self { is_solid, ..part })
    }

    pub(super) fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self {
            nodes: HeapVec::copy_of(&self.nodes, heap)?,
            leaves: HeapVec::copy_of(&self.leaves, heap)?,
            planes: HeapVec::copy_of(&self.planes, heap)?,
            exact: self.exact.clone(),
            ..*self
        })
    }

    #[inline]
    pub fn bvh(&self) -> Bvh<'_> {
        Bvh { nodes: &self.nodes, leaves: &self.leaves }
    }

    fn place(&self) -> &Rigid {
        self.exact.as_ref().map_or(&Rigid::IDENTITY, |exact| &exact.place)
    }

    /// A box around it, when its shape lies at `pose`.
    pub(super) fn bounds_at(&self, pose: &Rigid) -> Aabb {
        let pose = pose.after(self.place());
        let centre = pose.point(0.5 * (self.core.min + self.core.max));
        let half = (0.5 * (self.core.max - self.core.min)).abs();
        let reach = Rigid { axes: pose.axes.map(Vec3::abs), ..pose }.rotate(half) + self.margin;
        Aabb { min: centre - reach, max: centre + reach }
    }

    /// The fraction of the way at which it is first hit, and the normal there.
    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<(f32, Vec3)> {
        let place = self.place();
        let (fraction, normal) = self.cast_in_place(place.local_point(from), place.local_point(to))?;
        Some((fraction, place.rotate(normal)))
    }

    fn cast_in_place(&self, from: Vec3, to: Vec3) -> Option<(f32, Vec3)> {
        if let Some(exact) = &self.exact {
            let hit = exact.shape.cast_local_ray_and_get_normal(
                &parry3d::query::Ray::new(from, to - from),
                1.0,
                true,
            )?;
            return Some((hit.time_of_impact, hit.normal));
        }
        let nearest =
            one_closest_hit(&RayParams::default(), self.bvh(), bytemuck::cast_ref(&Ray::new(from, to)));
        let leaf = self.leaves.get(nearest.leaf.checked_sub(1)? as usize)?;
        let [a, b, c] = leaf.triangle(nearest.lane as usize).map(Vec3::from);
        Some((nearest.fraction, (b - a).cross(c - a)))
    }
}
