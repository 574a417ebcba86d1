//! Obstacles stop and push bodies, and never pass through them.

use throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
use throng::glam::vec3;
use throng::parry3d::math::Pose;
use throng::parry3d::query;
use throng::parry3d::shape::{Capsule, SharedShape};
use throng::{BodyDef, MovementEventKind, Quat, Shape, Vec3, World, WorldDef};

use crate::rig::{DT, Rig, at, yard};
use crate::{TIERS, add_obstacle, box_shapes};

#[test]
fn a_bus_pushes_everyone_in_its_way() {
    for (half_thickness, speed, dt) in [(0.25, 10.0, DT), (0.01, 60.0, DT), (0.05, 20.0, 0.1)] {
        for (shape, tier) in box_shapes(vec3(half_thickness, 1.5, 15.0)).into_iter().zip([3, 0]) {
            let mut rig = Rig::open();
            let bus = add_obstacle(&mut rig.world, shape, vec3(-5.0, 1.5, 0.0));
            for index in 0..20 {
                rig.add(at((index % 3) as f32, index as f32 - 10.0), BodyDef::default());
            }
            rig.pin_all(tier);
            let mut x = -5.0;
            while x < 30.0 {
                x += speed * dt;
                rig.world.set_obstacle_pose(bus, vec3(x, 1.5, 0.0), Quat::IDENTITY).unwrap();
                rig.step(dt);
                for (index, feet) in rig.all_feet().into_iter().enumerate() {
                    let expected =
                        at((x + half_thickness + 0.3).max((index % 3) as f32), index as f32 - 10.0);
                    assert!(
                        feet.distance(expected) < 0.01,
                        "{speed} m/s, tier {tier}: {feet}, not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_door_that_swings_fast_keeps_a_body_in_front_of_it() {
    for (shape, tier) in box_shapes(vec3(3.0, 1.5, 0.02)).into_iter().zip(TIERS) {
        let mut rig = Rig::open();
        let door = add_obstacle(&mut rig.world, shape, Vec3::Y * 1.5);
        let body = rig.add(at(1.0, -1.0), BodyDef::default());
        rig.pin_all(tier);
        for frame in 1..=6 {
            let rotation = Quat::from_rotation_y(frame as f32 * 0.35);
            rig.world.set_obstacle_pose(door, Vec3::Y * 1.5, rotation).unwrap();
            rig.step(DT);
            assert!((rotation.inverse() * rig.feet(body)).z < -0.31, "frame {frame}");
        }
    }
}

#[test]
fn those_who_wait_at_a_door_go_through_when_it_opens() {
    for (tier, by_removal) in TIERS.into_iter().zip([true, false]) {
        let walls = [[[4.9, 0.0, -30.0], [5.1, 3.0, -1.0]], [[4.9, 0.0, 1.0], [5.1, 3.0, 30.0]]];
        let mut rig = Rig::new(&WorldDef::default(), yard(&walls));
        let closed = vec3(5.0, 1.5, 0.0);
        let door = add_obstacle(&mut rig.world, Shape::cuboid(vec3(0.05, 1.5, 1.0)).unwrap(), closed);
        for index in 0..4 {
            rig.walker(at(index as f32, 0.0), &[at(6.0, 0.0), at(9.0, index as f32)]);
        }
        rig.pin_all(tier);
        rig.run(60.0);
        assert!(rig.all_feet().iter().all(|feet| feet.x < 4.66));
        if by_removal {
            rig.world.remove_obstacle(door).unwrap();
        } else {
            rig.world.set_obstacle_pose(door, closed + Vec3::Y * 3.0, Quat::IDENTITY).unwrap();
        }
        rig.run_until_all_arrive(70.0);
    }
}

#[test]
fn a_wall_wins_over_a_bus_and_a_teleport_sweeps_nobody() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[3.0, 0.0, -9.0], [3.02, 3.0, 9.0]]]));
    let bus = add_obstacle(&mut rig.world, Shape::cuboid(vec3(1.0, 1.5, 3.0)).unwrap(), vec3(40.0, 1.5, 0.0));
    let body = rig.add(Vec3::ZERO, BodyDef::default());
    rig.pin_all(3);
    for frame in 0..=10 {
        rig.world.set_obstacle_pose(bus, vec3(frame as f32 * 0.5 - 3.0, 1.5, 0.0), Quat::IDENTITY).unwrap();
        rig.step(DT);
        assert!(frame > 0 || rig.feet(body) == Vec3::ZERO);
    }
    assert!(rig.feet(body).distance(at(2.7, 0.0)) < 0.01, "{}", rig.feet(body));
    assert_eq!(rig.count(MovementEventKind::Squeezed), 1);
}

#[test]
fn nobody_runs_into_a_long_thin_obstacle() {
    for (shape, yaw) in box_shapes(vec3(1000.0, 1.5, 0.05)).into_iter().zip([0.7, 0.0]) {
        let floor = crate::level_of(&[[[-1100.0, -1.0, -1100.0], [1100.0, 0.0, 1100.0]]]);
        let mut rig = Rig::new(&WorldDef::default(), floor);
        let rotation = Quat::from_rotation_y(yaw);
        let wall = add_obstacle(&mut rig.world, shape, Vec3::Y * 1.5);
        rig.world.set_obstacle_pose(wall, Vec3::Y * 1.5, rotation).unwrap();
        rig.step(DT);
        for index in 0..100 {
            let runner = rig.add(rotation * at(index as f32 * 19.0 - 950.0, -2.0), BodyDef::default());
            rig.world.set_desired_velocity(runner, rotation * at((index % 5) as f32 - 2.0, 6.0)).unwrap();
        }
        let depths = |rig: &Rig| rig.all_feet().into_iter().map(|feet| (rotation.inverse() * feet).z + 0.35);
        for _ in 0..180 {
            rig.step(DT);
            assert!(depths(&rig).all(|depth| depth < 0.003));
        }
        assert!(depths(&rig).all(|depth| depth > -0.05));
    }
}

#[test]
fn a_body_inside_a_solid_takes_the_shortest_way_out() {
    let mut rig = Rig::open();
    add_obstacle(&mut rig.world, Shape::cuboid(vec3(2.0, 9.0, 5.0)).unwrap(), Vec3::ZERO);
    let body = rig.add(at(1.0, 1.0), BodyDef::default());
    rig.step(DT);
    assert!(rig.feet(body).distance(at(2.3, 1.0)) < 0.01, "{}", rig.feet(body));
}

/// Each kind of shape, with the convex parts that parry3d measures in its place.
fn shapes() -> Vec<(SharedShape, Vec<(Pose, SharedShape)>)> {
    let corners = [vec3(1.0, 0.0, 0.0), vec3(-1.0, 0.2, 0.5), vec3(0.0, 1.3, -0.4), vec3(0.1, -0.8, -1.0)];
    let convex = [
        SharedShape::ball(0.8),
        SharedShape::capsule_x(0.7, 0.3),
        SharedShape::cuboid(0.4, 1.0, 0.7),
        SharedShape::round_cuboid(0.4, 0.5, 0.7, 0.2),
        SharedShape::cylinder(0.6, 0.9),
        SharedShape::round_cone(0.8, 0.7, 0.1),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::triangle(corners[0], corners[1], corners[2]),
    ];
    let moved = |x, y, z| Pose::from_translation(vec3(x, y, z));
    let tilted = Pose::from_parts(Vec3::Y, Quat::from_rotation_z(0.5));
    let parts = vec![(moved(0.8, 0.0, 0.0), convex[0].clone()), (tilted, convex[2].clone())];
    let centres = [vec3(0.5, 0.5, 0.5), vec3(-0.5, 0.5, 0.5), vec3(0.5, -0.5, -0.5)];
    let cubes = centres.map(|at| (moved(at.x, at.y, at.z), SharedShape::cuboid(0.5, 0.5, 0.5)));
    let mut shapes: Vec<_> = convex.map(|shape| (shape.clone(), vec![(Pose::IDENTITY, shape)])).into();
    shapes.push((SharedShape::compound(parts.clone()), parts));
    shapes.push((SharedShape::voxels_from_points(Vec3::ONE, &centres), cubes.into()));
    shapes
}

#[test]
fn sweeps_of_every_kind_of_shape_end_where_parry_finds_no_gap() {
    /// Metres. parry3d's distance to a rounded shape is itself some millimetres out.
    const TOLERANCE: f32 = 0.01;
    let mut rng = fastrand::Rng::with_seed(7);
    let mut vector = move || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    for (shape, parts) in shapes() {
        let kind = shape.shape_type();
        let mut world = World::new(&WorldDef::default()).unwrap();
        let obstacle = add_obstacle(&mut world, Shape::from_parry(shape).unwrap(), Vec3::ZERO);
        let mut hits = 0;
        for _ in 0..150 {
            let pose = Pose::from_parts(vector(), Quat::from_scaled_axis(vector() * 2.0));
            world.set_obstacle_pose(obstacle, pose.translation, pose.rotation).unwrap();
            let feet = vector().normalize() * 7.0;
            let sweep = CapsuleSweep::new(feet, (vector() - Vec3::Y - feet) * 1.5, 0.3, 1.8);
            let gap = |fraction: f32| {
                let center = Pose::from_translation(sweep.center() + sweep.motion * fraction);
                let gap_to = |(inner, part): &(Pose, SharedShape)| {
                    query::distance(&(pose * *inner), &**part, &center, &Capsule::new_y(0.6, 0.1))
                        .unwrap()
                        .distance
                        - 0.2
                };
                parts.iter().map(gap_to).fold(f32::MAX, f32::min)
            };
            let mut hit = [SweepHit::MISS];
            world.scene().sweep_capsules(&[sweep], &mut hit);
            let end = hit[0].fraction.min(1.0);
            assert!((0..=20).all(|step| gap(end * step as f32 / 20.0) > -TOLERANCE), "{kind:?} is passed");
            assert!(!hit[0].is_hit() || gap(end) < TOLERANCE, "{kind:?} is hit {} m early", gap(end));
            hits += u32::from(hit[0].is_hit());
        }
        assert!(hits > 0 && hits < 150, "{kind:?}: {hits}");
    }
}
