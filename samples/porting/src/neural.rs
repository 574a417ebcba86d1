//! Two guards watch through a neural field as thieves walk round a wall and a turning door.

use std::error::Error;

use throng::fields::Field;
use throng::{
    AgentDef, BodyDef, Faction, KernelTable, Level, Mesh, ObstacleDef, Quat, Serial, Shape, SightDef,
    TargetDef, Vec3, World, WorldDef,
};

/// A compact network, baked for the wall below and the guards' two eyes.
const FIELD: &[u8] = include_bytes!("../../../jobs/tests/data/wall-compact-v1.field");

/// Returns the state hashes of all frames, folded together.
pub fn run(kernels: &KernelTable, frames: usize) -> Result<u64, Box<dyn Error>> {
    let guards = Faction(0);
    let thieves = Faction(1);
    let mut def = WorldDef::with_capacity(64);
    def.movement.limits.gravity = 0.0;
    let mut world = World::new(&def)?;
    world.set_kernels(kernels.clone());
    world.set_level(Level::new(&Mesh::cuboid(Vec3::new(5.0, 0.0, -4.0), Vec3::new(6.0, 4.0, 4.0))?));
    world.set_field(Field::from_bytes(FIELD)?)?;
    world.set_wants_to_see(guards, thieves, true)?;
    for x in [0.0, 20.0] {
        world.spawn(&AgentDef::at(Vec3::X * x).faction(guards).sight(SightDef::new(25.0, 360.0)))?;
    }
    for index in 0..12 {
        let start = Vec3::new(1.5 * index as f32, 0.0, if index % 2 == 0 { 6.0 } else { -6.0 });
        let thief =
            AgentDef::at(start).faction(thieves).body(BodyDef::default()).target(TargetDef::default());
        let thief = world.spawn(&thief)?;
        world.set_path(thief, &[Vec3::new(16.5 - start.x, 0.0, -start.z), start])?;
    }
    let hinge = Vec3::new(10.0, 1.0, 2.0);
    let slab = world.add_shape(Shape::cuboid(Vec3::new(1.5, 1.0, 0.05))?);
    let door = world.add_obstacle(&ObstacleDef::new(slab, hinge))?;

    let mut hash = 0u64;
    for frame in 0..frames {
        // glam's own sine depends on its features.
        let (sin, cos) = libm::sincosf(0.025 * frame as f32);
        world.set_obstacle_pose(door, hinge, Quat::from_xyzw(0.0, sin, 0.0, cos))?;
        world.step(0.1, &Serial)?;
        hash = hash.rotate_left(1) ^ world.state_hash();
    }
    Ok(hash)
}
