//! A bake's settings in cells, and the tiles that it covers.

use std::collections::BTreeSet;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use throng::{Aabb, Level};

use super::{MAX_TILES, NavBakeDef, NavBakeError};

/// The side of a tile, in metres. Tiles lie on a lattice through the level's origin.
pub const TILE: f32 = 16.0;

const EVERYWHERE: Aabb = Aabb { min: Vec3::splat(-1e9), max: Vec3::splat(1e9) };

/// The cells from `min` up to but not including `max`, counted from a tile's corner.
#[derive(Clone, Copy)]
pub struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y).flat_map(move |z| (self.min.x..self.max.x).map(move |x| IVec2::new(x, z)))
    }

    /// Cut across its longer side.
    pub fn halves(self) -> [Self; 2] {
        let axis = (self.max - self.min).max_position();
        let mut halves = [self; 2];
        halves[0].max[axis] = (self.min[axis] + self.max[axis]) >> 1;
        halves[1].min[axis] = halves[0].max[axis];
        halves
    }
}

pub struct Plan {
    /// Cells along a tile.
    pub side: i32,
    /// The side of a cell, in metres.
    pub cell: f32,
    /// The body's radius, in cells.
    pub radius: i32,
    /// The body's height, in metres.
    pub height: f32,
    /// The most that neighbouring cells differ in height, in metres.
    pub climb: f32,
    /// Metres that an edge or a triangle may lie above or below the voxels.
    pub sag: f32,
    pub bounds: Aabb,
    pub layers: u32,
    /// The least upward part of a floor's normal.
    flatness: f32,
}

impl Plan {
    pub fn new(def: &NavBakeDef) -> Self {
        // Keeps a quotient that is whole but for rounding from going up.
        let whole = |cells: f32| libm::ceilf(cells - 1e-3) as i32;
        let side = whole(TILE / def.cell_size.unwrap_or((def.radius / 3.0).clamp(0.05, 0.25)));
        let cell = TILE / side as f32;
        let slope = def.max_slope_degrees.to_radians();
        let height = def.height.max(2.0 * def.radius);
        Self {
            side,
            cell,
            radius: whole(def.radius / cell),
            height,
            // Voxels make a slope into steps. Past 2 in 1, allowing for that would let real ledges through.
            climb: def.step_height.max(cell * (libm::tanf(slope) + 0.1).min(2.0)),
            sag: (height / 6.0).min(0.25),
            bounds: def.bounds.unwrap_or(EVERYWHERE),
            layers: def.layers,
            flatness: libm::cosf(slope) - 1e-4,
        }
    }

    /// Whether a triangle is flat enough to walk on, whichever way it is wound.
    pub fn is_floor(&self, [a, b, c]: [Vec3; 3]) -> bool {
        (b - a).cross(c - a).try_normalize().is_some_and(|normal| normal.y.abs() >= self.flatness)
    }

    /// The cells beyond a tile that decide what is walkable in it: a radius, and as much again for a step's face.
    pub fn border(&self) -> i32 {
        2 * self.radius + 1
    }

    /// The tiles that may hold a floor, row by row.
    pub fn tiles(&self, level: &Level) -> Result<Vec<Tile>, NavBakeError> {
        let mut found = BTreeSet::new();
        let triangles = level.triangles_in(self.bounds, self.layers).map(|triangle| triangle.corners);
        for [a, b, c] in triangles.filter(|&corners| self.is_floor(corners)) {
            let min = (a.min(b).min(c).max(self.bounds.min).xz() / TILE).floor().as_ivec2();
            let max = (a.max(b).max(c).min(self.bounds.max).xz() / TILE).ceil().as_ivec2();
            if (max - min).as_vec2().element_product() > MAX_TILES as f32 {
                return Err(NavBakeError::TooLarge);
            }
            found.extend(Rect { min, max }.cells().map(|tile| (tile.y, tile.x)));
            if found.len() > MAX_TILES {
                return Err(NavBakeError::TooLarge);
            }
        }
        let tiles = found.into_iter().map(|(z, x)| self.tile(IVec2::new(x, z).as_vec2() * TILE));
        Ok(tiles.filter(|tile| tile.rect.min.cmplt(tile.rect.max).all()).collect())
    }

    fn tile(&self, corner: Vec2) -> Tile {
        let line = |point: Vec3| ((point.xz() - corner) / self.cell).round().as_ivec2();
        let bounds = Rect { min: line(self.bounds.min), max: line(self.bounds.max) };
        let rect = Rect { min: bounds.min.max(IVec2::ZERO), max: bounds.max.min(IVec2::splat(self.side)) };
        Tile { corner: Vec3::new(corner.x, 0.0, corner.y), rect, bounds }
    }

    /// The triangles over a tile and its border, measured from its corner so that far tiles are as exact as near.
    pub fn triangles(&self, level: &Level, tile: &Tile) -> Vec<[Vec3; 3]> {
        let border = self.border() as f32 * self.cell;
        let min = (tile.corner - border).with_y(EVERYWHERE.min.y);
        let max = (tile.corner + TILE + border).with_y(EVERYWHERE.max.y);
        let triangles = level.triangles_in(Aabb { min, max }, self.layers);
        triangles.map(|triangle| triangle.corners.map(|corner| corner - tile.corner)).collect()
    }

    /// A point of the cells' lattice, in metres from the tile's corner. Exact on the tile's sides.
    pub fn metres(&self, point: IVec2) -> Vec2 {
        point.as_vec2() * TILE / self.side as f32
    }
}

pub struct Tile {
    /// Its least X and Z, in metres.
    pub corner: Vec3,
    /// The cells to bake.
    pub rect: Rect,
    /// The bake's bounds, which may reach far beyond the tile.
    pub bounds: Rect,
}
