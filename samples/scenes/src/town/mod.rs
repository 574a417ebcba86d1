//! The generated level of the reference workload.

mod building;
mod streets;
mod terrain;

use glam::{Vec2, Vec3};

pub use self::building::{Building, Doorway};
use self::terrain::{SPACING, Terrain};
use crate::geometry::Geometry;
use crate::random::Random;

const SQUARE_METRES_PER_AGENT: f64 = 10.0;
/// The greatest side of a block, in terrain squares. One building in it keeps the town above 2 triangles an agent.
const BLOCK_CELLS: u32 = 8;
/// The side of the smallest town, in terrain squares.
const MIN_CELLS: u32 = 6;

/// Rolling terrain meshed at 4 m and centred on the origin, with buildings on a fifth of it.
/// The same arguments give the same bits on every platform.
///
/// ```
/// let town = throng_scenes::Town::new(10_000, 0);
/// assert_eq!(town.side(), 316.0); // 10 m² an agent
/// assert!(town.geometry().triangles.len() >= 20_000);
/// ```
#[derive(Clone, Debug)]
pub struct Town {
    terrain: Terrain,
    /// Blocks along a side.
    blocks: u32,
    /// One a block, row by row.
    buildings: Vec<Building>,
}

impl Town {
    /// The town stops growing at this many agents.
    pub const MAX_AGENTS: usize = 4_000_000;

    /// Lays out a town with 10 m² for each of `agents`, and at least 24 m a side.
    pub fn new(agents: usize, seed: u64) -> Self {
        let side = libm::sqrt(agents.min(Self::MAX_AGENTS) as f64 * SQUARE_METRES_PER_AGENT);
        let cells = (libm::round(side / f64::from(SPACING)) as u32).max(MIN_CELLS);
        let terrain = Terrain { cells, seed };
        let blocks = cells.div_ceil(BLOCK_CELLS);
        let pitch = terrain.side() / blocks as f32;
        let mut random = Random::new(seed, "buildings");
        let buildings = (0..blocks * blocks).map(|block| {
            let centre = (Vec2::new((block % blocks) as f32, (block / blocks) as f32) + 0.5) * pitch;
            Building::in_block(centre - terrain.side() / 2.0, pitch, &terrain, &mut random)
        });
        Self { terrain, blocks, buildings: buildings.collect() }
    }

    /// In metres. X and Z run from minus half of it to plus half.
    pub fn side(&self) -> f32 {
        self.terrain.side()
    }

    /// Every building, with its doorways.
    pub fn buildings(&self) -> &[Building] {
        &self.buildings
    }

    /// The point of the terrain's surface at `x` and `z`.
    pub fn ground_at(&self, x: f32, z: f32) -> Vec3 {
        Vec3::new(x, self.terrain.height(Vec2::new(x, z)), z)
    }

    /// The workload's four viewers: on the ground, at 30% and 70% of each side.
    pub fn viewers(&self) -> [Vec3; 4] {
        let offset = 0.2 * self.side();
        [(-offset, -offset), (offset, -offset), (-offset, offset), (offset, offset)]
            .map(|(x, z)| self.ground_at(x, z))
    }

    /// The terrain's triangles, then the buildings'.
    pub fn geometry(&self) -> Geometry {
        let mut geometry = Geometry::default();
        self.terrain.mesh(&mut geometry);
        self.buildings.iter().for_each(|building| building.mesh(&mut geometry));
        geometry
    }
}
