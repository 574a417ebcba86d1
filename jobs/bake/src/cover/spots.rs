//! The points found so far, kept apart from each other.

use std::collections::HashMap;

use glam::{Vec3, Vec3Swizzles};

use super::{CoverSearch, CoverSpot};

pub(super) struct Spots {
    list: Vec<CoverSpot>,
    /// Indices into `list`. A cell is twice as large as the distances that matter.
    cells: HashMap<[i32; 3], Vec<usize>>,
    spacing: f32,
    width: f32,
    height: f32,
}

impl Spots {
    pub(super) fn new(search: &CoverSearch) -> Self {
        let width = 2.0 * search.radius;
        let height = search.height;
        Self { list: Vec::new(), cells: HashMap::new(), spacing: search.spacing.max(width), width, height }
    }

    fn cell(&self, point: Vec3) -> [i32; 3] {
        (point / (2.0 * self.reach())).floor().to_array().map(|cell| cell as i32)
    }

    fn reach(&self) -> Vec3 {
        Vec3::new(self.spacing, self.height, self.spacing)
    }

    /// Whether a new point would be too near another. Those that face different ways, as on two
    /// sides of a crate, need only room for their bodies.
    pub(super) fn crowds(&self, point: Vec3, toward_wall: Vec3) -> bool {
        let [x, y, z] = self.cell(point - self.reach());
        let cells =
            (0..8).filter_map(|bits| self.cells.get(&[x + (bits & 1), y + (bits >> 1 & 1), z + (bits >> 2)]));
        cells.flatten().map(|&index| &self.list[index]).any(|other| {
            let apart = if other.toward_wall.dot(toward_wall) > 0.5 { self.spacing } else { self.width };
            let offset = other.position - point;
            offset.y.abs() < self.height && offset.xz().length_squared() < apart * apart
        })
    }

    pub(super) fn add(&mut self, spot: CoverSpot) {
        self.cells.entry(self.cell(spot.position)).or_default().push(self.list.len());
        self.list.push(spot);
    }

    pub(super) fn into_list(self) -> Vec<CoverSpot> {
        self.list
    }
}
