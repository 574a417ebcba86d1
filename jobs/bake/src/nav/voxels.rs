//! Finds the cells of a tile on which a body can stand, with rerecast's voxels.

use std::ops::Range;

use glam::{IVec2, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, Heightfield, HeightfieldBuilder, Span, SpanKey};

use super::plan::{Plan, Rect, Tile};

/// The X and Z step of each of rerecast's directions.
pub const STEPS: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// The axes and the diagonals, each as two directions that are taken in turn.
const LINES: [[usize; 2]; 4] = [[0, 0], [1, 1], [0, 1], [1, 2]];

const FLOOR: AreaType = AreaType::DEFAULT_WALKABLE;
/// Too steep to stand on, though it may be the face of a step. A floor in the same voxel wins.
const STEEP: AreaType = AreaType(1);

/// Voxels by which a steep face may stand above a floor in its cell, and leave that a floor.
const FLUSH: u16 = 2;

/// One floor of one cell.
#[derive(Clone, Copy, PartialEq)]
pub struct Spot {
    /// Counted from the tile's corner.
    pub cell: IVec2,
    pub index: usize,
}

pub struct Voxels {
    field: CompactHeightfield,
    border: i32,
}

impl Voxels {
    pub fn new(plan: &Plan, tile: &Tile, triangles: &[[Vec3; 3]]) -> Result<Self, String> {
        let (floors, others): (Vec<_>, Vec<_>) =
            triangles.iter().partition(|&&corners| plan.is_floor(corners));
        let mut solid = empty_field(plan, &floors)?;
        let headroom = libm::floorf(plan.height / solid.cell_height + 1e-3) as u16;
        let climb = libm::floorf(plan.climb / solid.cell_height + 1e-3) as u16;
        // Floors go first: one that came after a wall would make the wall's top walkable.
        for (triangles, area) in [(floors, FLOOR), (others, STEEP)] {
            for corners in triangles {
                let added = solid.rasterize_triangle(corners.map(Vec3A::from), area, FLUSH);
                added.map_err(|error| error.to_string())?;
            }
        }
        extend_past_bounds(&mut solid, plan, tile);
        let field = solid.into_compact(headroom, climb).map_err(|error| error.to_string())?;
        let mut voxels = Self { field, border: plan.border() };
        voxels.settle_steep_spots(plan);
        voxels.field.erode_walkable_area(plan.radius as u16);
        Ok(voxels)
    }

    /// More than any [`Spot::index`].
    pub fn len(&self) -> usize {
        self.field.spans.len()
    }

    fn column(&self, cell: IVec2) -> Range<usize> {
        let at = cell + self.border;
        self.field.cells[(at.y * i32::from(self.field.width) + at.x) as usize].index_range()
    }

    pub fn spots(&self, cell: IVec2) -> impl Iterator<Item = Spot> {
        self.column(cell).map(move |index| Spot { cell, index })
    }

    pub fn is_walkable(&self, spot: Spot) -> bool {
        self.field.areas[spot.index] == FLOOR
    }

    /// The neighbour within a step and with headroom, walkable or not.
    pub fn beside(&self, spot: Spot, direction: usize) -> Option<Spot> {
        let layer = self.field.spans[spot.index].con(direction as u8 % 4)?;
        let cell = spot.cell + STEPS[direction % 4];
        Some(Spot { cell, index: self.column(cell).start + usize::from(layer) })
    }

    /// In metres.
    pub fn height(&self, spot: Spot) -> f32 {
        self.field.aabb.min.y + f32::from(self.field.spans[spot.index].y) * self.field.cell_height
    }

    /// The height of the corner between a direction and the next, on which all four cells there agree.
    pub fn corner_height(&self, spot: Spot, direction: usize) -> f32 {
        let side = self.beside(spot, direction);
        let across = side.and_then(|side| self.beside(side, direction + 1));
        let around = [side, across, self.beside(spot, direction + 1)];
        around.into_iter().flatten().map(|other| self.height(other)).fold(self.height(spot), f32::max)
    }

    /// A steep spot is walkable if it is only the face of a step, such as a bevelled stair or a kerb.
    fn settle_steep_spots(&mut self, plan: &Plan) {
        let all = Rect { min: IVec2::splat(-self.border), max: IVec2::splat(plan.side + self.border) };
        let steep = all.cells().flat_map(|cell| self.spots(cell)).filter(|spot| !self.is_walkable(*spot));
        let verdicts: Vec<_> = steep
            .map(|spot| (spot.index, LINES.iter().any(|&line| self.is_in_step(spot, line, plan.radius))))
            .collect();
        for (index, is_step) in verdicts {
            self.field.areas[index] = if is_step { FLOOR } else { AreaType::NOT_WALKABLE };
        }
    }

    /// Whether floors lie within `reach` cells on both sides, with no more than one step's rise between them.
    fn is_in_step(&self, spot: Spot, line: [usize; 2], reach: i32) -> bool {
        let mut low = self.field.spans[spot.index].y;
        let mut high = low;
        let steps = if line[0] == line[1] { reach } else { reach * 3 / 2 };
        [0, 2].into_iter().all(|back| {
            let directions = line.into_iter().cycle().take(steps as usize);
            let mut line = directions.scan(spot, |at, direction| {
                *at = self.beside(*at, direction + back)?;
                Some(*at)
            });
            line.any(|at| {
                low = low.min(self.field.spans[at.index].y);
                high = high.max(self.field.spans[at.index].y);
                self.is_walkable(at)
            })
        }) && high - low <= self.field.walkable_climb
    }
}

/// Spans the tile, its border, and the heights from its lowest floor to a body above its highest.
fn empty_field(plan: &Plan, floors: &[&[Vec3; 3]]) -> Result<Heightfield, String> {
    let heights = floors.iter().copied().flatten().map(|corner| corner.y);
    let low = heights.clone().reduce(f32::min).unwrap_or(0.0);
    let high = heights.fold(low, f32::max) + plan.height + plan.climb;
    // rerecast counts headroom in 8 bits and heights in 16.
    let cell_height = (plan.height / 250.0).max((high - low) / 65_000.0).max(0.01);
    // The odd fraction keeps floors at round heights off the lines between voxels, where rounding would decide.
    let bottom = (libm::floorf(low / cell_height) - 1.87) * cell_height;
    let min = -plan.border() as f32 * plan.cell;
    let max = (plan.side + plan.border()) as f32 * plan.cell;
    let aabb = Aabb3d { min: Vec3::new(min, bottom, min), max: Vec3::new(max, high, max) };
    HeightfieldBuilder { aabb, cell_size: plan.cell, cell_height }.build().map_err(|error| error.to_string())
}

/// Fills the empty columns outside the bounds from the nearest inside, so that a piece's rim is not a ledge.
fn extend_past_bounds(solid: &mut Heightfield, plan: &Plan, tile: &Tile) {
    let border = plan.border();
    let column = |cell: IVec2| ((cell.y + border) * (plan.side + 2 * border) + cell.x + border) as usize;
    let all = Rect { min: IVec2::splat(-border), max: IVec2::splat(plan.side + border) };
    for cell in all.cells().filter(|&cell| !tile.bounds.contains(cell)) {
        if solid.spans[column(cell)].is_none() {
            let nearest = solid.spans[column(cell.clamp(tile.bounds.min, tile.bounds.max - 1))];
            solid.spans[column(cell)] = copy_column(solid, nearest);
        }
    }
}

fn copy_column(solid: &mut Heightfield, lowest: Option<SpanKey>) -> Option<SpanKey> {
    let keys: Vec<_> = std::iter::successors(lowest, |&key| solid.span(key).next).collect();
    keys.into_iter().rev().fold(None, |next, key| {
        let span = Span { next, ..*solid.span(key) };
        Some(solid.allocated_spans.insert(span))
    })
}
