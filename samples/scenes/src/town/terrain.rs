//! The town's rolling ground: value noise, sampled on a square lattice.

use glam::Vec2;

use crate::geometry::Geometry;

/// Metres between terrain vertices.
pub(super) const SPACING: f32 = 4.0;

/// Lattice steps from crest to trough, and metres from mean to crest.
const HILLS: [(u32, f32); 2] = [(16, 2.5), (7, 0.5)];

/// A square centred on the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terrain {
    /// Squares along a side.
    pub cells: u32,
    pub seed: u64,
}

impl Terrain {
    pub fn side(&self) -> f32 {
        self.cells as f32 * SPACING
    }

    /// The height of the meshed surface. Outside the town, that of its nearest edge.
    pub fn height(&self, point: Vec2) -> f32 {
        let lattice =
            ((point + self.side() / 2.0) / SPACING).max(Vec2::ZERO).min(Vec2::splat(self.cells as f32));
        let [x, z] = lattice.to_array().map(|steps| (steps as u32).min(self.cells - 1));
        let u = lattice.x - x as f32;
        let v = lattice.y - z as f32;
        let start = self.vertex_height(x, z);
        let end = self.vertex_height(x + 1, z + 1);
        let (middle, first, second) =
            if u >= v { (self.vertex_height(x + 1, z), u, v) } else { (self.vertex_height(x, z + 1), v, u) };
        start + (middle - start) * first + (end - middle) * second
    }

    /// Bounds on the height over a rectangle: those of the lattice squares that it touches.
    pub fn height_range(&self, min: Vec2, max: Vec2) -> (f32, f32) {
        let [min, max] = [min, max]
            .map(|corner| ((corner + self.side() / 2.0) / SPACING).to_array().map(|steps| steps as u32));
        let heights =
            (min[1]..=max[1] + 1).flat_map(|z| (min[0]..=max[0] + 1).map(move |x| self.vertex_height(x, z)));
        heights.fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)))
    }

    pub fn mesh(&self, out: &mut Geometry) {
        let first = out.vertices.len() as u32;
        let row = self.cells + 1;
        let along = |steps: u32| steps as f32 * SPACING - self.side() / 2.0;
        for z in 0..row {
            out.vertices.extend((0..row).map(|x| [along(x), self.vertex_height(x, z), along(z)]));
        }
        for corner in (0..self.cells).flat_map(|z| (0..self.cells).map(move |x| first + z * row + x)) {
            out.triangles
                .extend([[corner, corner + row + 1, corner + 1], [corner, corner + row, corner + row + 1]]);
        }
    }

    fn vertex_height(&self, x: u32, z: u32) -> f32 {
        HILLS.iter().map(|&(period, amplitude)| amplitude * self.noise(x, z, period)).sum()
    }

    /// Smooth, and within -1..1.
    fn noise(&self, x: u32, z: u32, period: u32) -> f32 {
        let knot = |dx: u32, dz: u32| {
            let place =
                u64::from(x / period + dx) << 40 | u64::from(z / period + dz) << 16 | u64::from(period);
            (crate::random::mix(self.seed, place) >> 40) as f32 / (1 << 23) as f32 - 1.0
        };
        let [u, v] =
            [x, z].map(|steps| (steps % period) as f32 / period as f32).map(|t| t * t * (3.0 - 2.0 * t));
        let blend = |from: f32, to: f32, t: f32| from + (to - from) * t;
        blend(blend(knot(0, 0), knot(1, 0), u), blend(knot(0, 1), knot(1, 1), u), v)
    }
}
