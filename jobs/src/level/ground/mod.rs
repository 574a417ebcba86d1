//! The ground map: where a character can move by a height look-up alone.
//!
//! It is derived from the level's triangles, tile by tile. In each cell `surface` finds the floors,
//! `floor` finds what obstructs them, and `clearance` measures the room that is left. The result depends
//! only on the level's contents, so an edit keeps every tile whose surroundings are as they were.

mod clearance;
mod floor;
mod lattice;
mod polygon;
mod surface;
mod tile;
mod triangles;

use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};
use throng_kernels::KernelTable;
use throng_kernels::ground::{GroundMoves, GroundParams, GroundPatch, GroundRests};
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use self::lattice::Lattice;
use self::tile::TileBuilder;
use crate::level::Aabb;

pub(super) use triangles::Triangles;

/// Cells along the side of a tile.
const TILE: i32 = 16;

fn clearance_unit(cell_size: f32) -> f32 {
    (cell_size / 40.0).max(0.1)
}

/// A range of cells or tiles in x and z, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Rect {
    first: [i32; 2],
    last: [i32; 2],
}

impl Rect {
    fn of(lattice: &Lattice, bounds: Aabb) -> Self {
        let [first, last] = lattice.cells(bounds.min.xz().as_dvec2(), bounds.max.xz().as_dvec2());
        Self { first, last }
    }

    fn side(&self, axis: usize) -> usize {
        (self.last[axis] - self.first[axis] + 1) as usize
    }

    fn len(&self) -> usize {
        self.side(0) * self.side(1)
    }

    fn index(&self, [x, z]: [i32; 2]) -> usize {
        (z - self.first[1]) as usize * self.side(0) + (x - self.first[0]) as usize
    }

    fn cells(self) -> impl Iterator<Item = [i32; 2]> {
        (self.first[1]..=self.last[1]).flat_map(move |z| (self.first[0]..=self.last[0]).map(move |x| [x, z]))
    }

    fn grown(self) -> Self {
        Self { first: self.first.map(|cell| cell - 1), last: self.last.map(|cell| cell + 1) }
    }

    fn overlap(self, other: Self) -> Option<Self> {
        let first = [0, 1].map(|axis| self.first[axis].max(other.first[axis]));
        let last = [0, 1].map(|axis| self.last[axis].min(other.last[axis]));
        (first[0] <= last[0] && first[1] <= last[1]).then_some(Self { first, last })
    }

    fn tiles(self) -> Self {
        let tile = |cell: i32| cell.div_euclid(TILE);
        Self { first: self.first.map(tile), last: self.last.map(tile) }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Tile {
    cells: Rect,
    /// The sum of the hashes of the pieces that reach it.
    surroundings: u64,
    first_patch: usize,
    patches: usize,
}

/// In the level's own space.
#[derive(Default, PartialEq)]
pub(crate) struct GroundMap {
    lattice: Lattice,
    grid: Rect,
    tiles: HeapVec<Tile>,
    /// Each cell's lowest patch. Patch 0 has no clearance, and stands for none.
    cells: HeapVec<u32>,
    patches: HeapVec<GroundPatch>,
}

impl GroundMap {
    /// The map of a level after an edit.
    pub(super) fn updated(&self, triangles: &Triangles<'_>, heap: &Heap) -> Result<Self, OutOfMemory> {
        let boxes = triangles.parts().map(|part| part.bounds);
        let Some(bounds) = boxes.reduce(Aabb::union) else {
            return Ok(Self::default());
        };
        let lattice = Lattice::choose(triangles, (bounds.max - bounds.min).xz().as_dvec2())?;
        // Grown, because a wall on the level's very edge may fall in the next cell.
        let grid = Rect::of(&lattice, bounds).grown();
        let mut map = Self {
            lattice,
            grid,
            tiles: HeapVec::with_capacity(grid.tiles().len(), heap)?,
            cells: HeapVec::filled(0, grid.len(), heap)?,
            patches: HeapVec::with_capacity(self.patches.len(), &Heap::GLOBAL)?,
        };
        map.patches.push(GroundPatch::zeroed())?;

        let mut surroundings = HeapVec::filled(0u64, grid.tiles().len(), &Heap::GLOBAL)?;
        for part in triangles.parts() {
            let reached = Rect::of(&lattice, part.bounds).grown().grown().overlap(grid);
            for index in reached.unwrap_or(grid).tiles().cells().map(|tile| grid.tiles().index(tile)) {
                surroundings[index] = surroundings[index].wrapping_add(part.hash);
            }
        }
        let mut builder = TileBuilder::default();
        for (place, &surroundings) in grid.tiles().cells().zip(&*surroundings) {
            let first = place.map(|tile| tile * TILE);
            let cells = grid.overlap(Rect { first, last: first.map(|cell| cell + TILE - 1) }).unwrap_or(grid);
            let first_patch = map.patches.len();
            let is_same =
                |old: &&Tile| (self.lattice, old.cells, old.surroundings) == (lattice, cells, surroundings);
            match self.tile(place).filter(is_same) {
                Some(old) => map.copy_tile(self, old)?,
                None => builder
                    .build(triangles, &lattice, cells, |cell, patches| map.add(cell, patches, first_patch))?,
            }
            map.tiles.push(Tile {
                cells,
                surroundings,
                first_patch,
                patches: map.patches.len() - first_patch,
            })?;
        }
        Ok(Self { patches: HeapVec::copy_of(&map.patches, heap)?, ..map })
    }

    pub(super) fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self {
            tiles: HeapVec::copy_of(&self.tiles, heap)?,
            cells: HeapVec::copy_of(&self.cells, heap)?,
            patches: HeapVec::copy_of(&self.patches, heap)?,
            ..*self
        })
    }

    fn tile(&self, place: [i32; 2]) -> Option<&Tile> {
        let tiles = self.grid.tiles();
        tiles.overlap(Rect { first: place, last: place }).and_then(|_| self.tiles.get(tiles.index(place)))
    }

    fn copy_tile(&mut self, old_map: &Self, old: &Tile) -> Result<(), OutOfMemory> {
        let shift = (self.patches.len() as u32).wrapping_sub(old.first_patch as u32);
        self.patches.extend_from_slice(&old_map.patches[old.first_patch..][..old.patches])?;
        for cell in old.cells.cells() {
            let first = old_map.cells[old_map.grid.index(cell)];
            self.cells[self.grid.index(cell)] = if first == 0 { 0 } else { first.wrapping_add(shift) };
        }
        Ok(())
    }

    /// Cells of an open plain repeat the one before, and share its patches.
    fn add(&mut self, cell: [i32; 2], patches: &[GroundPatch], tile_start: usize) -> Result<(), OutOfMemory> {
        if !self.patches[tile_start..].ends_with(patches) {
            self.patches.extend_from_slice(patches)?;
        }
        self.cells[self.grid.index(cell)] = (self.patches.len() - patches.len()) as u32;
        Ok(())
    }

    /// Looks the moves up in a level that lies at `offset`.
    pub fn walk(
        &self,
        kernels: &KernelTable,
        offset: Vec3,
        max_rise: f32,
        moves: &[GroundMoves],
        rests: &mut [GroundRests],
    ) {
        let corner = (self.lattice.corner(self.grid.first) + offset.xz().as_dvec2()).as_vec2();
        let cell_size = self.lattice.size as f32;
        let params = GroundParams {
            origin: [corner.x, offset.y, corner.y],
            cell_size,
            columns: self.grid.side(0) as u32,
            rows: self.grid.side(1) as u32,
            clearance_unit: clearance_unit(cell_size),
            max_rise,
        };
        kernels.sweeps.walk_ground(&params, &self.cells, &self.patches, moves, rests);
    }

    /// Whether the level has no triangles.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells) + size_of_val(&*self.patches) + size_of_val(&*self.tiles)
    }
}
