//! The scene that every host example builds through its own API, to compare hashes.
//!
//! It is made of whole metres only, so that samples/cpp/courtyard.h can repeat it exactly.

use glam::Vec3;
use throng::{
    AgentDef, BodyDef, Error, Executor, Faction, Level, Mesh, SightDef, TargetDef, World, WorldDef,
};

use crate::SceneAgent;

/// Metres between agents, and between pillars.
const LANE: u32 = 3;
const PILLAR_SPACING: u32 = 12;

/// The four walls of a pillar. Bit 0 of a corner is x, bit 1 is z and bit 2 is y.
const PILLAR_TRIANGLES: [[u32; 3]; 8] =
    [[0, 1, 5], [0, 5, 4], [1, 3, 7], [1, 7, 5], [3, 2, 6], [3, 6, 7], [2, 0, 4], [2, 4, 6]];

/// Two hostile factions stand on a lattice among pillars, and each agent walks two legs along it.
#[derive(Clone, Copy, Debug)]
pub struct Courtyard {
    /// Agents along each side.
    pub side: u32,
}

impl Default for Courtyard {
    fn default() -> Self {
        Self { side: 32 }
    }
}

impl Courtyard {
    /// Seconds. Exact in binary, and Bevy's default.
    pub const DT: f32 = 1.0 / 64.0;
    /// How many frames the examples run.
    pub const FRAMES: u32 = 120;
    /// The one viewer.
    pub const VIEWER: Vec3 = Vec3::ZERO;

    /// The defaults, with room for the agents.
    pub fn def(self) -> WorldDef {
        WorldDef::with_capacity(self.side * self.side)
    }

    /// A floor and its pillars.
    pub fn level(self) -> Result<Level, Error> {
        let near = -4.0;
        let far = (LANE * self.side + 4) as f32;
        let mut vertices =
            [[near, near], [far, near], [near, far], [far, far]].map(|[x, z]| Vec3::new(x, 0.0, z)).to_vec();
        let mut triangles = vec![[0, 1, 3], [0, 3, 2]];
        let places = || (1..LANE * self.side).step_by(PILLAR_SPACING as usize);
        for (x, z) in places().flat_map(|z| places().map(move |x| (x, z))) {
            triangles
                .extend(PILLAR_TRIANGLES.map(|corners| corners.map(|corner| corner + vertices.len() as u32)));
            let corner = |bits: u32| {
                Vec3::new((x + (bits & 1)) as f32, (3 * (bits >> 2)) as f32, (z + (bits >> 1 & 1)) as f32)
            };
            vertices.extend((0..8).map(corner));
        }
        Ok(Level::new(&Mesh::new(vertices, triangles)?))
    }

    /// Each agent and its path, in the order of spawning.
    pub fn agents(self) -> impl Iterator<Item = SceneAgent> {
        let side = self.side;
        let at = |column: u32, row: u32| Vec3::new((LANE * column) as f32, 0.0, (LANE * row) as f32);
        (0..side * side).map(move |index| {
            let column = index % side;
            let row = index / side;
            let to_column = (7 * column + 3) % side;
            let to_row = (5 * row + 1) % side;
            let def = AgentDef::at(at(column, row)).facing(Vec3::NEG_Z).faction(Faction((index % 2) as u8));
            let def = def.body(BodyDef::default()).sight(SightDef::default()).target(TargetDef::default());
            SceneAgent { def, path: vec![at(to_column, row), at(to_column, to_row)], goal: None }
        })
    }

    /// Gives a new world the level and the factions.
    pub fn furnish(self, world: &mut World) -> Result<(), Error> {
        world.set_level(self.level()?);
        world.set_wants_to_see(Faction(0), Faction(1), true)?;
        world.set_wants_to_see(Faction(1), Faction(0), true)
    }

    /// The world before its first frame.
    pub fn world(self) -> Result<World, Error> {
        let mut world = World::new(&self.def())?;
        self.furnish(&mut world)?;
        world.set_viewers(&[Self::VIEWER])?;
        for SceneAgent { def, path, .. } in self.agents() {
            let agent = world.spawn(&def)?;
            world.set_path(agent, &path)?;
        }
        Ok(world)
    }

    /// The state hash after [`FRAMES`](Self::FRAMES) frames.
    pub fn run(self, executor: &dyn Executor) -> Result<u64, Error> {
        let mut world = self.world()?;
        (0..Self::FRAMES).try_for_each(|_| world.step(Self::DT, executor))?;
        Ok(world.state_hash())
    }
}
