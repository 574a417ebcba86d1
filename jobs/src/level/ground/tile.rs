//! Building one square of cells from the triangles around it.

use alloc::vec::Vec;
use core::ops::Range;

use glam::{DVec3, Vec3, Vec3Swizzles};
use throng_kernels::bvh::Bounds;
use throng_kernels::ground::GroundPatch;
use throng_runtime::{HeapVec, OutOfMemory};

use super::floor::{Floor, HAIRLINE, Survey};
use super::lattice::Lattice;
use super::polygon::Polygon;
use super::surface::{self, Fragment, Plane};
use super::{Rect, Triangles, clearance};

/// A cell with more triangles is left to sweeps.
const MAX_IN_CELL: usize = 2048;
/// So is a tile with more layers of large triangles, which keeps the time linear in the mesh.
const MAX_LARGE_PER_CELL: usize = 64;
/// A large triangle reaches more cells than this.
const SMALL: usize = 16;

struct Face {
    /// Its piece's hash and its index there, which order faces whatever the order of the pieces.
    key: (u64, u32),
    corners: [Vec3; 3],
    layers: u32,
    cells: Rect,
}

/// Working memory, kept from tile to tile. The plain vectors stay small whatever the level.
#[derive(Default)]
pub(super) struct TileBuilder {
    faces: HeapVec<Face>,
    faces_by_cell: HeapVec<HeapVec<u32>>,
    fragments: HeapVec<Fragment>,
    planes: Vec<Plane>,
    survey: Survey,
    floors: HeapVec<Floor>,
    floors_by_cell: Vec<Range<usize>>,
}

impl TileBuilder {
    /// Calls `emit` with the patches of each cell of `tile` that has any, from the lowest up.
    pub fn build(
        &mut self,
        triangles: &Triangles<'_>,
        lattice: &Lattice,
        tile: Rect,
        mut emit: impl FnMut([i32; 2], &[GroundPatch]) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let area = tile.grown();
        self.find_faces(triangles, lattice, area)?;
        let large: usize =
            self.faces.iter().map(|face| face.cells.len()).filter(|&cells| cells > SMALL).sum();
        if large > MAX_LARGE_PER_CELL * area.len() {
            return Ok(());
        }
        self.faces.sort_unstable_by_key(|face| face.key);
        self.faces_by_cell.resize_with(area.len(), HeapVec::default)?;
        self.faces_by_cell.iter_mut().for_each(HeapVec::clear);
        for (face, index) in self.faces.iter().zip(0..) {
            for cell in face.cells.cells() {
                let listed = &mut self.faces_by_cell[area.index(cell)];
                if listed.len() <= MAX_IN_CELL {
                    listed.push(index)?;
                }
            }
        }

        self.floors.clear();
        self.floors_by_cell.clear();
        self.survey.outlines.clear();
        for cell in area.cells() {
            let first = self.floors.len();
            self.cut_fragments(area.index(cell), lattice, cell)?;
            for surface in surface::find_floors(&self.fragments, lattice.size, &mut self.planes) {
                self.floors.push(self.survey.floor(surface, &self.fragments, lattice.size)?)?;
            }
            self.floors_by_cell.push(first..self.floors.len());
        }

        let mut patches = Vec::new();
        let size = lattice.size as f32;
        for [x, z] in tile.cells() {
            let floors = |step: [i32; 2]| {
                &self.floors[self.floors_by_cell[area.index([x + step[0], z + step[1]])].clone()]
            };
            let patch = |floor| {
                clearance::patch(floor, floors, &self.survey.outlines, size, super::clearance_unit(size))
            };
            patches.clear();
            patches.extend(floors([0, 0]).iter().filter_map(patch));
            if let Some((_, lower)) = patches.split_last_mut() {
                lower.iter_mut().for_each(|patch| patch.flags |= GroundPatch::MORE);
                emit([x, z], &patches)?;
            }
        }
        Ok(())
    }

    fn find_faces(
        &mut self,
        triangles: &Triangles<'_>,
        lattice: &Lattice,
        area: Rect,
    ) -> Result<(), OutOfMemory> {
        let low = lattice.corner(area.first).as_vec2();
        let high = lattice.corner(area.grown().last).as_vec2();
        let bounds = Bounds { min: [low.x, f32::MIN, low.y], max: [high.x, f32::MAX, high.y] };
        self.faces.clear();
        for (hash, leaf) in triangles.leaves_in(bounds) {
            for lane in 0..leaf.len.into() {
                let corners = leaf.triangle(lane).map(Vec3::from);
                let [a, b, c] = corners.map(|corner| corner.xz().as_dvec2());
                let [first, last] = lattice.cells(a.min(b).min(c), a.max(b).max(c));
                if let Some(cells) = area.overlap(Rect { first, last }) {
                    self.faces.push(Face {
                        key: (hash, leaf.index(lane)),
                        corners,
                        layers: leaf.layers,
                        cells,
                    })?;
                }
            }
        }
        Ok(())
    }

    fn cut_fragments(&mut self, index: usize, lattice: &Lattice, cell: [i32; 2]) -> Result<(), OutOfMemory> {
        self.fragments.clear();
        if self.faces_by_cell[index].len() > MAX_IN_CELL {
            return Ok(());
        }
        let corner = lattice.corner(cell);
        let origin = DVec3::new(corner.x, 0.0, corner.y);
        let far = lattice.size + HAIRLINE;
        for face in self.faces_by_cell[index].iter().map(|&face| &self.faces[face as usize]) {
            let triangle = face.corners.map(|corner| corner.as_dvec3() - origin);
            let mut within = Polygon::triangle(triangle);
            within.cut(|corner| corner.x + HAIRLINE);
            within.cut(|corner| far - corner.x);
            within.cut(|corner| corner.z + HAIRLINE);
            within.cut(|corner| far - corner.z);
            if !within.is_empty() {
                self.fragments.push(Fragment { triangle, within, layers: face.layers })?;
            }
        }
        Ok(())
    }
}
