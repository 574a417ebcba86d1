//! Bodies on ground that ends, moves or is streamed out.

mod ledges;
mod pushing;
mod riding;
#[allow(dead_code)]
#[path = "../movement/rig.rs"]
mod rig;
mod streaming;

use throng::{Level, Mesh, ObstacleDef, ObstacleId, Shape, Vec3, World};

/// The fastest tier and the slowest.
const TIERS: [u8; 2] = [0, 3];

/// Fails with the places of those who are still walking, if `done` takes more than `limit` seconds.
#[track_caller]
fn finish_within(rig: &mut rig::Rig, limit: f32, mut done: impl FnMut(&rig::Rig) -> bool) {
    while !done(rig) {
        let walkers = rig.agents.iter().filter(|&&agent| rig.world.body_state(agent).unwrap().walking);
        let places = || walkers.map(|&agent| format!("{:.2}", rig.feet(agent))).collect::<Vec<_>>().join(" ");
        assert!(rig.world.time() < limit.into(), "still on the way after {limit} s: {}", places());
        rig.step(rig::DT);
    }
}

fn boxes(boxes: &[[[f32; 3]; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    for &[min, max] in boxes {
        mesh.append(&Mesh::cuboid(min.into(), max.into()).unwrap()).unwrap();
    }
    mesh
}

fn level_of(corners: &[[[f32; 3]; 2]]) -> Level {
    Level::new(&boxes(corners))
}

fn add_obstacle(world: &mut World, shape: Shape, position: Vec3) -> ObstacleId {
    let shape = world.add_shape(shape);
    world.add_obstacle(&ObstacleDef::new(shape, position)).unwrap()
}

/// A box as a primitive and as a mesh.
fn box_shapes(half_extents: Vec3) -> [Shape; 2] {
    let mesh = Mesh::cuboid(-half_extents, half_extents).unwrap();
    [Shape::cuboid(half_extents).unwrap(), Shape::from_mesh(&mesh).unwrap()]
}
