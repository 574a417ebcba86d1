//! The walkable ground of any level, as linked square cells on several floors.
//!
//! The level is cut into columns of solid spans (`spans`), whose tops become linked floor cells (`floors`).
//! Cells too near an edge are dropped, and so are regions where nobody should stand (`regions`).

mod floors;
mod flow_field;
mod regions;
mod spans;
mod strolls;
mod window;

use glam::{Vec2, Vec3, Vec3Swizzles};

use self::floors::Floors;
pub use self::flow_field::FlowField;
use self::spans::Spans;
use self::window::Window;
use crate::error::SceneError;
use crate::geometry::Geometry;

/// Who will walk on a [`WalkMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkDef {
    /// Of the widest walker, in metres: up to 16.
    pub radius: f32,
    /// Of the tallest walker, in metres.
    pub height: f32,
    /// The steepest ground, from 0 to 90.
    pub max_slope_degrees: f32,
    /// The highest step, in metres.
    pub step_height: f32,
    /// How many walkers there are. Only part of a vast level is mapped, and this decides how much.
    pub walkers: usize,
}

impl Default for WalkDef {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8, max_slope_degrees: 45.0, step_height: 0.3, walkers: 0 }
    }
}

impl WalkDef {
    fn check(&self) -> Result<(), SceneError> {
        let ranges = [
            ("radius", self.radius, 16.0),
            ("height", self.height, 1000.0),
            ("max_slope_degrees", self.max_slope_degrees, 90.0),
            ("step_height", self.step_height, 1000.0),
        ];
        match ranges.into_iter().find(|(_, value, max)| !(0.0..=*max).contains(value)) {
            Some((name, value, max)) => {
                Err(SceneError::Invalid(format!("{name} must be from 0 to {max}, not {value}")))
            }
            None => Ok(()),
        }
    }
}

/// Marks a missing cell.
const NONE: u32 = u32::MAX;
/// The X and Z step of each link. Each is a quarter turn from the last.
const STEPS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// One square of one floor.
#[derive(Clone, Copy, Debug)]
struct Cell {
    column: u32,
    /// The highest point of the floor in the square.
    y: f32,
    /// The neighbours that can be walked to, in the order of [`STEPS`].
    links: [u32; 4],
}

/// Where a walker can stand in a level and how those places join.
///
/// ```
/// use glam::vec3;
/// use throng_scenes::{FlowField, Geometry, WalkDef, WalkMap};
///
/// let mut yard = Geometry::default();
/// yard.add_floor(vec3(-10.0, 0.0, -10.0), 20.0, 20.0);
/// yard.add_box(vec3(-5.0, 0.0, -0.1), vec3(5.0, 2.0, 0.1));
/// let map = WalkMap::new(&yard, &WalkDef::default())?;
///
/// let mut field = FlowField::new(&map);
/// field.aim(&map, &[vec3(0.0, 0.0, 3.0)]);
/// let mut route = Vec::new();
/// assert!(field.route(&map, vec3(0.0, 0.0, -3.0), &mut route));
/// assert!(route[0].x.abs() > 5.0); // round the end of the wall
/// # Ok::<(), throng_scenes::SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct WalkMap {
    window: Window,
    /// Ordered by column, then upwards.
    cells: Vec<Cell>,
    /// Per column, its first cell; then the number of cells.
    starts: Vec<u32>,
    /// Scratch space for strolls round corners.
    search: FlowField,
}

impl WalkMap {
    /// Maps a level. It is an error if nobody can stand anywhere in it.
    pub fn new(geometry: &Geometry, def: &WalkDef) -> Result<Self, SceneError> {
        def.check()?;
        let window = Window::choose(geometry, def.walkers).ok_or(SceneError::NoGround)?;
        let mut floors = Floors::new(&Spans::new(geometry, &window, def)?, &window, def);
        floors.erode(&window, def);
        regions::keep_inhabitable(&mut floors, &window, def.walkers);
        let cells = floors.into_cells();
        if cells.is_empty() {
            return Err(SceneError::NoGround);
        }
        let mut starts = vec![0; window.columns() + 1];
        cells.iter().for_each(|cell| starts[cell.column as usize + 1] += 1);
        (1..starts.len()).for_each(|column| starts[column] += starts[column - 1]);
        Ok(Self { window, cells, starts, search: FlowField::default() })
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f32 {
        self.window.cell
    }

    /// The middle of every cell.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> {
        (0..self.cells.len() as u32).map(|cell| self.point(cell))
    }

    /// The middle of the nearest cell, if one is within 3 m sideways and 1 m up or down.
    pub fn nearest(&self, point: Vec3) -> Option<Vec3> {
        self.locate(point).map(|cell| self.point(cell))
    }

    fn point(&self, cell: u32) -> Vec3 {
        let Cell { column, y, .. } = self.cells[cell as usize];
        let Vec2 { x, y: z } = self.window.middle(column);
        Vec3::new(x, y, z)
    }

    fn link(&self, cell: u32, direction: usize) -> u32 {
        self.cells.get(cell as usize).map_or(NONE, |cell| cell.links[direction % 4])
    }

    fn locate(&self, point: Vec3) -> Option<u32> {
        let far = (3.0 / self.window.cell) as i32;
        [0, 3.min(far), far].into_iter().find_map(|reach| {
            let columns = self.window.around(point.xz(), reach);
            let cells = columns.flat_map(|column| self.starts[column]..self.starts[column + 1]);
            let level = cells.filter(|&cell| (self.cells[cell as usize].y - point.y).abs() <= 1.0);
            level.min_by_key(|&cell| self.point(cell).distance_squared(point).to_bits())
        })
    }

    /// Follows links along a straight line of `offset` metres from a cell's middle, as far as they go.
    /// Gives the last cell, and whether that is the line's end.
    fn march(&self, start: u32, offset: Vec2) -> (u32, bool) {
        let [x, z] = (offset / self.window.cell).to_array().map(|cells| libm::roundf(cells) as i64);
        let along_x = if x > 0 { 0 } else { 2 };
        let along_z = if z > 0 { 1 } else { 3 };
        let mut cell = start;
        let mut done_x = 0;
        let mut done_z = 0;
        while done_x < x.abs() || done_z < z.abs() {
            let next = if (2 * done_x + 1) * z.abs() < (2 * done_z + 1) * x.abs() {
                done_x += 1;
                self.link(cell, along_x)
            } else {
                done_z += 1;
                self.link(cell, along_z)
            };
            if next == NONE {
                return (cell, false);
            }
            cell = next;
        }
        (cell, true)
    }

    /// Appends the turning points of a chain of neighbouring cells, and its end.
    fn straighten(&self, chain: &[u32], route: &mut Vec<Vec3>) {
        let Some((&last, _)) = chain.split_last() else { return };
        let mut anchor = chain[0];
        // Every second cell, which is plenty and halves the marching.
        let mut previous = anchor;
        for &cell in chain.iter().step_by(2).chain([&last]) {
            let reached = self.march(anchor, (self.point(cell) - self.point(anchor)).xz());
            if reached != (cell, true) && previous != anchor {
                anchor = previous;
                route.push(self.point(anchor));
            }
            previous = cell;
        }
        route.push(self.point(last));
    }
}
