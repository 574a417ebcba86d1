//! The part of a level that is mapped, and its grid of columns.

use glam::{Vec2, Vec3Swizzles};

use crate::geometry::Geometry;

/// A level up to this many metres long is mapped whole.
const MODEST_SIDE: f32 = 256.0;
/// Columns are 0.25 m wide up to this many along a side, and then widen to 1 m.
const MAX_COLUMNS: f32 = 2048.0;
const FINEST_CELL: f32 = 0.25;
const COARSEST_CELL: f32 = 1.0;
/// What a vast level is cut down to, in metres, unless the crowd needs more.
const VAST_SIDE: f32 = 384.0;
const SQUARE_METRES_PER_WALKER: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    /// The least X and Z.
    pub corner: Vec2,
    /// The side of a column, in metres.
    pub cell: f32,
    /// Columns along X and Z.
    pub size: [i32; 2],
}

impl Window {
    /// A modest level whole. Of a larger one, the part that holds its detail: a backdrop plane of a few
    /// huge triangles is not where the game is played. `None` if there are no finite triangles.
    pub fn choose(geometry: &Geometry, walkers: usize) -> Option<Self> {
        let triangles = geometry.corners().filter(|corners| corners.iter().all(|corner| corner.is_finite()));
        let corners = triangles.clone().flatten().map(Vec3Swizzles::xz);
        let mut min = corners.clone().reduce(Vec2::min)?;
        let mut max = corners.reduce(Vec2::max)?;
        let wanted =
            libm::sqrtf(walkers as f32 * SQUARE_METRES_PER_WALKER).clamp(64.0, MAX_COLUMNS * COARSEST_CELL);
        if (max - min).max_element() > MODEST_SIDE {
            for axis in 0..2 {
                let mut middles: Vec<f32> =
                    triangles.clone().map(|[a, b, c]| (a + b + c).xz()[axis] / 3.0).collect();
                // Leaves out the outer 1% on each side, and at least the two triangles of a backdrop.
                let outer = (middles.len() / 100).max(2).min((middles.len() - 1) / 2);
                let ranks = [outer, middles.len() - 1 - outer];
                let [low, high] = ranks.map(|rank| *middles.select_nth_unstable_by(rank, f32::total_cmp).1);
                let side = (high - low).min(VAST_SIDE).max(wanted).min(max[axis] - min[axis]);
                min[axis] = ((low + high - side) / 2.0).min(max[axis] - side).max(min[axis]);
                max[axis] = min[axis] + side;
            }
        }
        let cell = ((max - min).max_element() / MAX_COLUMNS).clamp(FINEST_CELL, COARSEST_CELL);
        // Walls of a level built on a grid fall inside columns this way, not on the lines between them.
        let corner = min - cell / 2.0;
        Some(Self {
            corner,
            cell,
            size: ((max - corner) / cell).to_array().map(|cells| cells.min(MAX_COLUMNS) as i32 + 1),
        })
    }

    pub fn columns(&self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }

    pub fn column(&self, x: i32, z: i32) -> Option<usize> {
        ((0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&z))
            .then(|| (z * self.size[0] + x) as usize)
    }

    pub fn beside(&self, column: u32, [dx, dz]: [i32; 2]) -> Option<usize> {
        self.column(column as i32 % self.size[0] + dx, column as i32 / self.size[0] + dz)
    }

    pub fn middle(&self, column: u32) -> Vec2 {
        let x = column as i32 % self.size[0];
        let z = column as i32 / self.size[0];
        self.corner + (Vec2::new(x as f32, z as f32) + 0.5) * self.cell
    }

    /// The columns within `reach` of the one under `point`.
    pub fn around(&self, point: Vec2, reach: i32) -> impl Iterator<Item = usize> {
        let cells = ((point - self.corner) / self.cell).to_array();
        let [x, z] = cells.map(|cells| libm::floorf(cells.clamp(-MAX_COLUMNS, 2.0 * MAX_COLUMNS)) as i32);
        (-reach..=reach)
            .flat_map(move |dz| (-reach..=reach).filter_map(move |dx| self.column(x + dx, z + dz)))
    }
}
