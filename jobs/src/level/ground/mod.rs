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

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};
use throng_kernels::KernelTable;
use throng_kernels::bvh::Arena;
use throng_kernels::ground::{GroundMoves, GroundParams, GroundPatch, GroundRests};

use self::lattice::Lattice;
use self::tile::TileBuilder;
use crate::level::{Aabb, PieceInfo};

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

#[derive(Clone, Default, PartialEq)]
struct Tile {
    cells: Rect,
    /// The sum of the hashes of the pieces that reach it.
    surroundings: u64,
    patches: Range<usize>,
}

/// In the level's own space.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GroundMap {
    lattice: Lattice,
    grid: Rect,
    tiles: Vec<Tile>,
    /// Each cell's lowest patch. Patch 0 has no clearance, and stands for none.
    cells: Vec<u32>,
    patches: Vec<GroundPatch>,
}

impl GroundMap {
    /// The map of a level after an edit. `pieces` is by slot.
    pub fn updated(&self, arena: &Arena, pieces: &[Option<PieceInfo>]) -> Self {
        let present: Vec<_> = pieces.iter().flatten().collect();
        let boxes = present.iter().filter_map(|piece| piece.bounds);
        let Some(bounds) = boxes.reduce(|a, b| Aabb { min: a.min.min(b.min), max: a.max.max(b.max) }) else {
            return Self::default();
        };
        let lattice = Lattice::choose(arena, &present, (bounds.max - bounds.min).xz().as_dvec2());
        // Grown, because a wall on the level's very edge may fall in the next cell.
        let grid = Rect::of(&lattice, bounds).grown();
        let mut patches = Vec::with_capacity(self.patches.len());
        patches.push(GroundPatch::zeroed());
        let mut map = Self { lattice, grid, tiles: Vec::new(), cells: vec![0; grid.len()], patches };

        let mut surroundings = vec![0u64; grid.tiles().len()];
        for (hash, bounds) in present.iter().filter_map(|piece| Some((piece.hash, piece.bounds?))) {
            let reached = Rect::of(&lattice, bounds).grown().grown().overlap(grid);
            for index in reached.unwrap_or(grid).tiles().cells().map(|tile| grid.tiles().index(tile)) {
                surroundings[index] = surroundings[index].wrapping_add(hash);
            }
        }
        let mut builder = TileBuilder::default();
        for (place, surroundings) in grid.tiles().cells().zip(surroundings) {
            let first = place.map(|tile| tile * TILE);
            let cells = grid.overlap(Rect { first, last: first.map(|cell| cell + TILE - 1) }).unwrap_or(grid);
            let start = map.patches.len();
            match self
                .tile(place)
                .filter(|old| (self.lattice, old.cells, old.surroundings) == (lattice, cells, surroundings))
            {
                Some(old) => map.copy_tile(self, old),
                None => builder.build(arena.bvh(), pieces, &lattice, cells, |cell, patches| {
                    map.add(cell, patches, start)
                }),
            }
            map.tiles.push(Tile { cells, surroundings, patches: start..map.patches.len() });
        }
        map.patches.shrink_to_fit();
        map
    }

    fn tile(&self, place: [i32; 2]) -> Option<&Tile> {
        let tiles = self.grid.tiles();
        tiles.overlap(Rect { first: place, last: place }).and_then(|_| self.tiles.get(tiles.index(place)))
    }

    fn copy_tile(&mut self, old_map: &Self, old: &Tile) {
        let shift = (self.patches.len() as u32).wrapping_sub(old.patches.start as u32);
        self.patches.extend_from_slice(&old_map.patches[old.patches.clone()]);
        for cell in old.cells.cells() {
            let first = old_map.cells[old_map.grid.index(cell)];
            self.cells[self.grid.index(cell)] = if first == 0 { 0 } else { first.wrapping_add(shift) };
        }
    }

    /// Cells of an open plain repeat the one before, and share its patches.
    fn add(&mut self, cell: [i32; 2], patches: &[GroundPatch], tile_start: usize) {
        if !self.patches[tile_start..].ends_with(patches) {
            self.patches.extend_from_slice(patches);
        }
        self.cells[self.grid.index(cell)] = (self.patches.len() - patches.len()) as u32;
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
