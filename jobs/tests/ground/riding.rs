//! Platforms carry and turn their riders, in every tier.

use throng::glam::vec3;
use throng::{BodyDef, Level, Mesh, MovementEventKind, Quat, Serial, Shape, Vec3, World, WorldDef};

use crate::rig::{DT, Rig, at, yard};
use crate::{TIERS, add_obstacle, box_shapes};

const DECK: Vec3 = vec3(4.0, 0.1, 4.0);
const HOME: Vec3 = vec3(0.0, 120.0, 0.0);

/// Riders keep their spots on a deck that has `pose` at each time. Returns the rig, with the riders in it.
fn ride(level: &Level, shape: Shape, tier: u8, dt: f32, pose: impl Fn(f32) -> (Vec3, Quat)) -> Rig {
    let mut rig = Rig::new(&WorldDef::default(), level.clone());
    let deck = add_obstacle(&mut rig.world, shape, HOME);
    // Of the round bottom's centre, which a deck that tilts keeps at the same height.
    let spots = [vec3(0.0, 0.4, 0.0), vec3(0.61, 0.4, 0.0), vec3(3.5, 0.4, -3.0)];
    for spot in spots {
        rig.add(HOME + spot - Vec3::Y * 0.3, BodyDef::default());
    }
    rig.pin_all(tier);
    rig.unchecked = true;
    for frame in 1..=(10.0 / dt).round() as u32 {
        let (offset, rotation) = pose(frame as f32 * dt);
        rig.world.set_obstacle_pose(deck, HOME + offset, rotation).unwrap();
        rig.step(dt);
        for (feet, spot) in rig.all_feet().into_iter().zip(spots) {
            let expected = HOME + offset + rotation * spot - Vec3::Y * 0.3;
            assert!(feet.distance(expected) < 0.02, "tier {tier}, frame {frame}: {feet}, not {expected}");
        }
    }
    rig
}

#[test]
fn a_platform_carries_its_riders_in_every_direction() {
    for level in [yard(&[]), Level::default()] {
        for velocity in [Vec3::X, Vec3::Y * 10.0, Vec3::Y * -10.0, vec3(-20.0, 3.0, 30.0)] {
            for ((shape, tier), dt) in box_shapes(DECK).into_iter().zip(TIERS).zip([0.1, DT]) {
                let rig = ride(&level, shape, tier, dt, |time| (velocity * time, Quat::IDENTITY));
                assert!(rig.events.is_empty(), "{:?}", rig.events);
            }
        }
    }
}

#[test]
fn a_turntable_turns_its_riders_and_a_ship_rolls_under_them() {
    for (shape, tier) in box_shapes(DECK).into_iter().zip(TIERS) {
        let rig = ride(&yard(&[]), shape.clone(), tier, DT, |time| (Vec3::ZERO, Quat::from_rotation_y(time)));
        let facing = Quat::from_rotation_y(10.0) * throng::AgentDef::default().facing;
        assert!(rig.agents.iter().all(|&rider| rig.world.facing(rider).unwrap().distance(facing) < 1e-3));
        ride(&yard(&[]), shape, tier, DT, |time| (Vec3::Z * time, Quat::from_rotation_x(0.3 * time.sin())));
    }
}

#[test]
fn riders_walk_on_a_fast_deck_and_never_overlap() {
    for tier in TIERS {
        let mut rig = Rig::new(&WorldDef::default(), yard(&[]));
        let deck = add_obstacle(&mut rig.world, Shape::cuboid(vec3(20.0, 0.1, 20.0)).unwrap(), HOME);
        for index in 0..12 {
            let side = if index % 2 == 0 { 1.0 } else { -1.0 };
            let rider = rig.add(HOME + vec3(3.0 * side, 0.1, (index / 2) as f32 * 0.9), BodyDef::default());
            rig.world.set_desired_velocity(rider, Vec3::X * -side).unwrap();
        }
        rig.pin_all(tier);
        let starts = rig.all_feet();
        let travel = vec3(15.0, 2.0, -9.0);
        for frame in 1..=720 {
            rig.world.set_obstacle_pose(deck, HOME + travel * (frame as f32 * DT), Quat::IDENTITY).unwrap();
            rig.world.step(DT, &Serial).unwrap();
            assert_eq!(rig.overlapping_pairs(), 0);
        }
        for (start, end) in starts.into_iter().zip(rig.all_feet()) {
            let end = end - travel * 12.0;
            assert!((end.y - start.y).abs() < 0.01 && end.x * start.x < 0.0, "from {start} to {end}");
        }
    }
}

#[test]
fn a_wall_sweeps_a_rider_off_its_platform() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[5.0, 2.2, -9.0], [5.05, 9.0, 9.0]]]));
    let deck = add_obstacle(&mut rig.world, Shape::cuboid(DECK).unwrap(), Vec3::Y * 2.0);
    let rider = rig.add(Vec3::Y * 2.1, BodyDef::default());
    rig.pin_all(3);
    for frame in 1..=180 {
        rig.world.set_obstacle_pose(deck, vec3(frame as f32 * 0.7, 2.0, 0.0), Quat::IDENTITY).unwrap();
        rig.step(DT);
    }
    assert!(rig.feet(rider).distance(at(4.7, 0.0)) < 0.3, "{}", rig.feet(rider));
}

#[test]
fn a_move_waits_through_a_pause_and_a_save() {
    let new_world = || {
        let mut world = World::new(&WorldDef::default()).unwrap();
        let deck = add_obstacle(&mut world, Shape::cuboid(DECK).unwrap(), Vec3::ZERO);
        (world, deck)
    };
    let (mut world, deck) = new_world();
    let rider = world.spawn(&throng::AgentDef::at(Vec3::Y * 0.1).body(BodyDef::default())).unwrap();
    world.set_obstacle_pose(deck, Vec3::X * 0.5, Quat::IDENTITY).unwrap();
    world.step(0.0, &Serial).unwrap();
    assert_eq!(world.position(rider).unwrap().x, 0.0);
    let (mut loaded, _) = new_world();
    loaded.load(&world.snapshot().unwrap()).unwrap();
    for mut world in [world, loaded] {
        world.step(DT, &Serial).unwrap();
        assert_eq!(world.position(rider).unwrap().x, 0.5);
    }
}

#[test]
fn feet_stay_on_a_vast_mesh_deck() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[]));
    let deck = Mesh::from_height_field(vec3(-200.0, 0.0, -200.0), 400.0, 2, &[0.0; 4]).unwrap();
    add_obstacle(&mut rig.world, Shape::from_mesh(&deck).unwrap(), Vec3::Y * 50.0);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let start = vec3(rng.f32() * 360.0 - 180.0, 50.0, rng.f32() * 360.0 - 180.0);
        rig.walker(start, &[start + at(rng.f32() * 9.0, 4.0)]);
    }
    rig.run_until(9.0, |rig| {
        assert!(rig.all_feet().iter().all(|feet| (feet.y - 50.0).abs() < 0.001));
        rig.count(MovementEventKind::Arrived) == 50
    });
}
