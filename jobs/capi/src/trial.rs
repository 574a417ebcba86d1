//! The scene of the whole-frame check: two factions cross among pillars, a ramp, a sliding door and cover.
//!
//! Its numbers are written out or small integers, so that every compiler sets it up alike.

use alloc::vec;

use throng::{
    AgentDef, BodyDef, CoverDef, Error, Executor, Faction, KernelTable, Level, Mesh, ObstacleDef, Quat,
    Recorder, Recording, Shape, SightDef, TargetDef, Vec3, World, WorldDef,
};

pub(crate) const FRAMES: usize = 90;
/// Seconds.
const DT: f32 = 0.1;
/// Agents along each side of the yard, 2 m apart.
const SIDE: u32 = 12;

fn at(x: u32, z: u32) -> Vec3 {
    Vec3::new(x as f32, 0.0, z as f32)
}

fn level() -> Result<Level, Error> {
    let mut mesh = Mesh::cuboid(Vec3::new(-8.0, -1.0, -8.0), Vec3::new(32.0, 0.0, 32.0))?;
    for pillar in 0..9 {
        let corner = at(2 + 8 * (pillar % 3), 2 + 8 * (pillar / 3)) + Vec3::new(0.5, 0.0, 0.5);
        mesh.append(&Mesh::cuboid(corner, corner + Vec3::new(1.0, 3.0, 1.0))?)?;
    }
    let rise = Vec3::new(1.0, 0.25, 0.0);
    let ramp = vec![at(6, 6), at(6, 16), at(6, 6) + rise, at(6, 16) + rise];
    mesh.append(&Mesh::new(ramp, vec![[0, 1, 3], [0, 3, 2]])?)?;
    Ok(Level::new(&mesh))
}

fn world() -> Result<World, Error> {
    let mut world = World::new(&WorldDef::with_capacity(SIDE * SIDE))?;
    world.set_level(level()?);
    world.set_viewers(&[at(0, 0), at(22, 11)])?;
    world.set_wants_to_see(Faction(0), Faction(1), true)?;
    world.set_wants_to_see(Faction(1), Faction(0), true)?;
    for index in 0..SIDE * SIDE {
        let column = index % SIDE;
        let row = index / SIDE;
        let def = AgentDef::at(at(2 * column, 2 * row)).faction(Faction(u8::from(column >= SIDE / 2)));
        let def = def.body(BodyDef::default()).sight(SightDef::default()).target(TargetDef::default());
        let agent = world.spawn(&def)?;
        world.set_path(agent, &[at(2 * (SIDE - 1 - column), 2 * ((5 * row + 1) % SIDE))])?;
        if index % 4 == 0 {
            world.add_cover(&CoverDef::at(at(2 * column + 2, 2 * row + 1)))?;
            world.set_seeks_cover(agent, true)?;
        }
    }
    Ok(world)
}

pub(crate) fn record(kernels: &KernelTable, executor: &dyn Executor) -> Result<Recording, Error> {
    let mut world = world()?;
    world.set_kernels(kernels.clone());
    let slab = world.add_shape(Shape::cuboid(Vec3::new(0.1, 2.0, 1.5))?);
    let door = world.add_obstacle(&ObstacleDef::new(slab, at(13, 0)))?;
    let askew = Quat::from_xyzw(0.0, 0.28, 0.0, 0.96);
    let mut recorder = Recorder::new(&world)?;
    for frame in 0..FRAMES {
        world.set_obstacle_pose(door, Vec3::new(13.0, 0.0, frame as f32 / 8.0), askew)?;
        recorder.step(&mut world, DT, executor)?;
    }
    Ok(recorder.finish())
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use throng::Serial;
    use throng::kernels::conform::Capture;

    use super::*;

    #[test]
    fn it_calls_every_kernel_that_a_frame_without_a_field_can() {
        let capture = Capture::default();
        record(&capture.table(&KernelTable::best()), &Serial).unwrap();
        let calls = capture.vectors();
        let names = KernelTable::signatures().map(|kernel| kernel.name);
        let missed: Vec<_> = names
            .filter(|name| !name.starts_with("probe_") && !name.starts_with("field_"))
            .filter(|name| calls.of_kernel(name).is_empty())
            .collect();
        // Only the host's own ray casts ask for the closest hit.
        assert_eq!(missed, ["closest_hit"]);
    }
}
