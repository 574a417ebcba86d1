//! Plain triangles, from which generated levels are put together.

use glam::Vec3;
use throng::{GeometryError, Level, Mesh};

/// A level as plain triangles, anticlockwise when seen from outside.
///
/// ```
/// use glam::vec3;
///
/// let mut yard = throng_scenes::Geometry::default();
/// yard.add_floor(vec3(-10.0, 0.0, -10.0), 20.0, 20.0);
/// yard.add_box(vec3(-3.0, 0.0, 0.0), vec3(3.0, 2.0, 0.2));
/// assert_eq!(yard.triangles.len(), 14);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Geometry {
    /// Positions in metres.
    pub vertices: Vec<[f32; 3]>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

impl Geometry {
    /// Adds a flat four-cornered face.
    pub fn add_quad(&mut self, corners: [Vec3; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.map(<[f32; 3]>::from));
        self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }

    /// Adds a level rectangle that runs from `corner` for `width` along X and `depth` along Z.
    pub fn add_floor(&mut self, corner: Vec3, width: f32, depth: f32) {
        let across = Vec3::X * width;
        let along = Vec3::Z * depth;
        self.add_quad([corner, corner + along, corner + along + across, corner + across]);
    }

    /// Adds a closed box, square to the axes.
    pub fn add_box(&mut self, min: Vec3, max: Vec3) {
        // Bits 0, 1 and 2 of a corner's number choose the greater X, Y and Z.
        const FACES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let first = self.vertices.len() as u32;
        let corner =
            |number: usize| [0, 1, 2].map(|axis| if number >> axis & 1 == 0 { min[axis] } else { max[axis] });
        self.vertices.extend((0..8).map(corner));
        for [a, b, c, d] in FACES.map(|face| face.map(|number| first + number)) {
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }

    /// Checks the triangles.
    pub fn mesh(&self) -> Result<Mesh, GeometryError> {
        Mesh::new(self.vertices.iter().copied().map(Vec3::from).collect(), self.triangles.clone())
    }

    /// Checks the triangles and builds their hierarchy.
    pub fn level(&self) -> Result<Level, GeometryError> {
        Ok(if self.triangles.is_empty() { Level::default() } else { Level::new(&self.mesh()?) })
    }

    /// The corners of each triangle. One that names a missing vertex is left out.
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone {
        let vertex = |index: u32| self.vertices.get(index as usize).copied().map(Vec3::from);
        self.triangles.iter().filter_map(move |&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
    }
}

impl From<throng_bake::import::ImportedLevel> for Geometry {
    fn from(level: throng_bake::import::ImportedLevel) -> Self {
        Self { vertices: level.vertices, triangles: level.triangles }
    }
}
