//! Validated triangles.

use alloc::vec::Vec;

use glam::{Affine3A, Vec3};
use throng_kernels::bvh::{Bounds, MAX_PIECE_TRIANGLES};
use throng_runtime::OutOfMemory;

use super::in_range;
use crate::base::{Convention, GeometryError, standard_floats};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// `None` for a box around nothing.
    pub(crate) fn from_bounds(Bounds { min, max }: Bounds) -> Option<Self> {
        (min[0] <= max[0]).then(|| Self { min: min.into(), max: max.into() })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn moved(self, by: Vec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }
}

/// Triangles whose coordinates are finite and whose indices are in range. Metres, Y up; winding does not matter.
///
/// ```
/// use throng::{Mesh, glam::Vec3};
///
/// let mut yard = Mesh::from_height_field(Vec3::ZERO, 10.0, 2, &[0.0; 4])?;
/// yard.append(&Mesh::cuboid(Vec3::new(4.0, 0.0, 0.0), Vec3::new(5.0, 2.0, 10.0))?)?;
/// assert_eq!(yard.triangles().len(), 2 + 12);
/// # Ok::<(), throng::GeometryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The most triangles in one mesh. A level may have many meshes, as pieces.
    pub const MAX_TRIANGLES: usize = MAX_PIECE_TRIANGLES;

    /// Checks the vertices and indices. Triangles with no area are kept, and are harmless.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, GeometryError> {
        standard_floats(|| {
            check_size(vertices.len(), triangles.len())?;
            if let Some(index) = vertices.iter().position(|&vertex| !in_range(vertex)) {
                return Err(GeometryError::Vertex { index, position: vertices[index] });
            }
            let indices = triangles.as_flattened();
            if let Some(at) = indices.iter().position(|&vertex| vertex as usize >= vertices.len()) {
                return Err(GeometryError::Index {
                    triangle: at / 3,
                    vertex: indices[at],
                    vertices: vertices.len(),
                });
            }
            Ok(Self { vertices, triangles })
        })
    }

    /// As [`new`](Self::new), from a host's own arrays, in its axes and units.
    pub fn from_host(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        convention: Convention,
    ) -> Result<Self, GeometryError> {
        check_size(vertices.len(), triangles.len())?;
        let mut vertices = copy_of(vertices)?;
        standard_floats(|| vertices.iter_mut().for_each(|vertex| *vertex = convention.vector_in(*vertex)));
        Self::new(vertices, copy_of(triangles)?)
    }

    /// A mesh of separate triangles.
    pub fn from_triangles(triangles: &[[Vec3; 3]]) -> Result<Self, GeometryError> {
        check_size(0, triangles.len())?;
        let indices =
            (0..triangles.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
        Self::new(triangles.as_flattened().to_vec(), indices.collect())
    }

    /// The twelve triangles of a box between two opposite corners.
    pub fn cuboid(min: Vec3, max: Vec3) -> Result<Self, GeometryError> {
        const FACES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |bits: usize| Vec3::from([0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]));
        let triangles = FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::new((0..8).map(corner).collect(), triangles.collect())
    }

    /// Terrain from a grid of heights, `columns` to a row. Height `row * columns + column` stands at
    /// `corner + (column * spacing, height, row * spacing)`. Each cell is cut from its lowest x and z to its highest.
    pub fn from_height_field(
        corner: Vec3,
        spacing: f32,
        columns: usize,
        heights: &[f32],
    ) -> Result<Self, GeometryError> {
        standard_floats(|| {
            if columns < 2 || heights.len() / columns < 2 || !heights.len().is_multiple_of(columns) {
                return Err(GeometryError::HeightFieldShape { heights: heights.len(), columns });
            }
            if !(spacing > 0.0 && spacing.is_finite()) {
                return Err(GeometryError::HeightFieldSpacing(spacing));
            }
            let cells = (columns - 1) * (heights.len() / columns - 1);
            check_size(heights.len(), 2 * cells)?;
            let vertices = heights.iter().enumerate().map(|(index, &height)| {
                corner
                    + Vec3::new(
                        (index % columns) as f32 * spacing,
                        height,
                        (index / columns) as f32 * spacing,
                    )
            });
            let triangles = (0..cells).flat_map(|cell| {
                let near = (cell + cell / (columns - 1)) as u32;
                let far = near + columns as u32;
                [[near, far, far + 1], [near, far + 1, near + 1]]
            });
            Self::new(vertices.collect(), triangles.collect())
        })
    }

    /// Adds another mesh's triangles after this one's.
    pub fn append(&mut self, other: &Self) -> Result<(), GeometryError> {
        check_size(self.vertices.len() + other.vertices.len(), self.triangles.len() + other.triangles.len())?;
        let first = self.vertices.len() as u32;
        self.vertices.extend_from_slice(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first)));
        Ok(())
    }

    /// A copy with every vertex transformed.
    pub fn transformed(&self, transform: Affine3A) -> Result<Self, GeometryError> {
        standard_floats(|| {
            let vertices = self.vertices.iter().map(|&vertex| transform.transform_point3(vertex));
            Self::new(vertices.collect(), self.triangles.clone())
        })
    }

    /// The vertices.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Three vertex indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The corners of each triangle, in order.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + Clone {
        (0..self.triangles.len()).map(|index| self.triangle(index))
    }

    #[inline]
    pub(crate) fn triangle(&self, index: usize) -> [Vec3; 3] {
        self.triangles[index].map(|vertex| self.vertices[vertex as usize])
    }

    /// The box around the triangles, if there are any. Unused vertices do not count.
    pub fn bounds(&self) -> Option<Aabb> {
        standard_floats(|| Aabb::from_bounds(Bounds::around(self.corners().flatten().map(Vec3::into))))
    }

    /// The area of the triangles, in square metres.
    pub fn area(&self) -> f64 {
        standard_floats(|| {
            let area = |[a, b, c]: [Vec3; 3]| {
                let [u, v] = [b, c].map(|to| [0, 1, 2].map(|axis| f64::from(to[axis]) - f64::from(a[axis])));
                let normal =
                    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
                0.5 * libm::sqrt(normal.iter().map(|part| part * part).sum())
            };
            self.corners().map(area).fold(0.0, |total, area| total + area)
        })
    }
}

fn copy_of<T: Copy>(items: &[T]) -> Result<Vec<T>, OutOfMemory> {
    let mut copy = crate::base::vec_with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

fn check_size(vertices: usize, triangles: usize) -> Result<(), GeometryError> {
    if triangles > Mesh::MAX_TRIANGLES {
        return Err(GeometryError::TooManyTriangles(triangles));
    }
    u32::try_from(vertices).map(drop).map_err(|_| GeometryError::TooManyVertices(vertices))
}
