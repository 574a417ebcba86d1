//! What a level reader is asked for, and what it gives back.

use std::path::PathBuf;
use std::str::FromStr;

use glam::Vec3;

use super::error::{ImportError, ImportErrorKind};
use super::number::coordinate;
use super::precise::{Vector, area_vector, dot};

/// The axis that points up in a file. Levels are turned, never mirrored, so that Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in throng and glTF.
    #[default]
    Y,
    /// As in Blender and 3ds Max: `(x, y, z)` becomes `(x, z, -y)`.
    Z,
}

impl FromStr for UpAxis {
    type Err = ImportError;

    fn from_str(name: &str) -> Result<Self, ImportError> {
        match name {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err(ImportError::malformed("the up axis must be y or z")),
        }
    }
}

/// How a file's coordinates become metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Metres per unit of the file: 0.01 for centimetres. Positive.
    pub scale: f64,
    /// The file's up axis.
    pub up: UpAxis,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { scale: 1.0, up: UpAxis::Y }
    }
}

impl ImportOptions {
    /// Sets [`scale`](Self::scale).
    #[must_use]
    pub fn scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Sets [`up`](Self::up).
    #[must_use]
    pub fn up(self, up: UpAxis) -> Self {
        Self { up, ..self }
    }

    pub(super) fn check(&self) -> Result<(), ImportError> {
        if self.scale > 0.0 && self.scale.is_finite() {
            return Ok(());
        }
        Err(ImportError::malformed(format!("the scale must be a positive number, not {}", self.scale)))
    }

    pub(super) fn to_metres(self, point: Vector) -> Result<[f32; 3], ImportError> {
        let [x, y, z] = point.map(|value| value * self.scale);
        let [x, y, z] = match self.up {
            UpAxis::Y => [x, y, z],
            UpAxis::Z => [x, z, 0.0 - y],
        };
        Ok([coordinate(x)?, coordinate(y)?, coordinate(z)?])
    }
}

/// A level as plain triangles, in metres with Y up. It has at least one triangle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportedLevel {
    /// Finite positions.
    pub vertices: Vec<[f32; 3]>,
    /// Indices into `vertices`, in the file's order. A face of n corners always gives n - 2.
    pub triangles: Vec<[u32; 3]>,
    /// What was skipped or looks wrong, for a person to read.
    pub warnings: Vec<String>,
    /// The other files that were read: a glTF's buffers.
    pub companions: Vec<PathBuf>,
}

impl ImportedLevel {
    pub(super) fn new(
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
        warnings: Vec<String>,
    ) -> Result<Self, ImportError> {
        if triangles.is_empty() {
            let reasons: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
            return Err(ImportError::new(
                ImportErrorKind::Empty,
                format!("the file has no triangles{reasons}"),
            ));
        }
        let mut level = Self { vertices, triangles, warnings, companions: Vec::new() };
        level.warn_of_odd_shape();
        Ok(level)
    }

    /// The least and greatest corner of the box around the triangles.
    pub fn bounds(&self) -> ([f32; 3], [f32; 3]) {
        let grow = |(min, max): (Vec3, Vec3), corner| (min.min(corner), max.max(corner));
        let (min, max) =
            self.corners().flatten().map(Vec3::from).fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
        (min.into(), max.into())
    }

    /// The area of all triangles, in m².
    pub fn area(&self) -> f64 {
        self.corners().map(area_vector).map(|normal| dot(normal, normal).sqrt()).sum()
    }

    fn corners(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        let vertex = |index: u32| self.vertices.get(index as usize).copied();
        self.triangles.iter().filter_map(move |&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
    }

    fn warn_of_odd_shape(&mut self) {
        /// Few walls are taller in metres, and few are lower in centimetres.
        const TALL_WALL: f64 = 80.0;
        let mut ground = 0.0;
        let mut walls = 0usize;
        let mut tall_walls = 0usize;
        for corners in self.corners() {
            let normal = area_vector(corners);
            let area = dot(normal, normal).sqrt();
            if normal[1].abs() >= 0.7 * area {
                ground += area;
            } else if normal[1].abs() < 0.2 * area {
                let [a, b, c] = corners.map(|corner| f64::from(corner[1]));
                walls += 1;
                tall_walls += usize::from(a.max(b).max(c) - a.min(b).min(c) > TALL_WALL);
            }
        }
        let (min, max) = self.bounds();
        let [width, height, depth] = (Vec3::from(max) - Vec3::from(min)).to_array();
        let size = format!("{width:.1} x {height:.1} x {depth:.1} m");
        let broad = width.max(depth) > 300.0;
        if broad && (tall_walls * 10 > walls || (walls > 0 && height > 250.0 && width.max(depth) > 2500.0)) {
            self.warnings.push(format!(
                "the level measures {size} and looks like centimetres; if so, scale it by 0.01"
            ));
        }
        if ground < 0.5 {
            self.warnings
                .push(format!("the level ({size}) has no walkable ground; check its scale and up axis"));
        } else if height > 4.0 * depth && width > 4.0 * depth && height > 10.0 {
            self.warnings
                .push(format!("the level measures {size} and seems to stand on edge; try the other up axis"));
        }
    }
}
