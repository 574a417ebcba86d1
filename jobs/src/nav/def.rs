//! A navigation mesh as an engine or a baker hands it over.

use alloc::vec::Vec;

use glam::Vec3;

/// Areas are numbered below this.
pub const MAX_AREAS: usize = 64;

/// Where the feet of a body of one size may be, as plain polygons.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavMeshDef {
    /// In the level's own space, as its meshes are.
    pub vertices: Vec<Vec3>,
    /// The corners of each polygon, one polygon after another, in either winding.
    pub indices: Vec<u32>,
    /// How many corners each polygon has. If this is empty, all are triangles.
    pub corner_counts: Vec<u32>,
    /// The area of each polygon, which sets its cost. If this is empty, all are 0.
    pub areas: Vec<u8>,
    /// Ways between polygons that are not walked.
    pub links: Vec<NavLink>,
    /// Metres that the polygons keep from walls: the radius of the largest body that they suit. 0.3 by default.
    pub radius: f32,
    /// Metres of headroom above them. 1.8 by default.
    pub height: f32,
    /// Edges that lie along each other, seen from above, are joined if their heights differ by no more than this
    /// many metres. 0.4 by default.
    pub climb: f32,
}

impl Default for NavMeshDef {
    fn default() -> Self {
        Self {
            vertices: Vec::new(),
            indices: Vec::new(),
            corner_counts: Vec::new(),
            areas: Vec::new(),
            links: Vec::new(),
            radius: 0.3,
            height: 1.8,
            climb: 0.4,
        }
    }
}

impl NavMeshDef {
    /// Adds a polygon with corners of its own. Polygons need not share vertices to be joined.
    pub fn push_polygon(&mut self, corners: &[Vec3], area: u8) {
        if self.corner_counts.is_empty() {
            self.corner_counts.resize(self.indices.len() / 3, 3);
        }
        self.areas.resize(self.corner_counts.len(), 0);
        self.indices.extend((self.vertices.len() as u32..).take(corners.len()));
        self.vertices.extend(corners);
        self.corner_counts.push(corners.len() as u32);
        self.areas.push(area);
    }
}

/// How a body gets along a [`NavLink`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// In an arc.
    Jump,
    /// Out over the edge, and then down.
    Drop,
    /// Upright at the lower end, and level at the upper.
    Ladder,
}

/// A jump, a drop or a ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavLink {
    /// Where it starts: within a metre of a polygon.
    pub from: Vec3,
    /// Where it ends: likewise, though the polygon may be in a part that is added later.
    pub to: Vec3,
    /// How a body moves along it.
    pub kind: LinkKind,
    /// Whether it also leads from `to` to `from`. Drops do not, by default.
    pub both_ways: bool,
    /// It costs its length times this area's cost.
    pub area: u8,
    /// For the host, which gets it back in events.
    pub user_data: u64,
}

impl NavLink {
    /// In area 0.
    pub fn new(kind: LinkKind, from: Vec3, to: Vec3) -> Self {
        Self { from, to, kind, both_ways: kind != LinkKind::Drop, area: 0, user_data: 0 }
    }
}
