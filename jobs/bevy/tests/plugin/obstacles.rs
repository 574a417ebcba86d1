//! Doors and platforms.

use crate::*;

#[test]
fn a_door_on_a_hinge_blocks_sight_and_bodies_until_it_swings() {
    let mut app = yard();
    let hinge = spawn(&mut app, Transform::from_xyz(-2.0, 0.0, -3.0));
    let leaf = Transform::from_xyz(2.0, 1.5, 0.0).with_scale(Vec3::new(4.0, 3.0, 0.2));
    spawn(&mut app, (Obstacle::default(), leaf, ChildOf(hinge)));
    let guard = spawn(&mut app, (Agent::default(), Perceiver::default(), Transform::from_xyz(1.0, 0.0, 0.0)));
    let enemy =
        spawn(&mut app, (thief(Vec3::new(1.5, 0.0, -5.0)), Body::default(), DesiredVelocity(Vec3::Z * 2.0)));
    steps(&mut app, 96);
    assert_near(position(&app, enemy), Vec3::new(1.5, 0.0, -3.4), 0.02);
    assert!(!ask(&mut app, |crowd| crowd.sees(guard, enemy)));

    for turn in 1..=32 {
        let rotation = Quat::from_rotation_y(-0.05 * turn as f32);
        app.world_mut().get_mut::<Transform>(hinge).unwrap().rotation = rotation;
        steps(&mut app, 1);
    }
    assert!(position(&app, enemy).z > -3.0 && ask(&mut app, |crowd| crowd.sees(guard, enemy)));
    assert_eq!(throng(&app).shapes().len(), 1, "it has kept its shape");
}

#[test]
fn a_platform_carries_its_rider_whichever_schedule_moves_it() {
    use bevy_ecs::schedule::ScheduleLabel;
    for schedule in [FixedPreUpdate.intern(), Update.intern()] {
        let mut app = yard();
        let lift = spawn(&mut app, (Obstacle::cuboid(3.0, 0.2, 3.0), Transform::from_xyz(0.0, 0.9, 0.0)));
        let rider = walker(&mut app, Vec3::new(0.5, 1.0, 0.0), ());
        steps(&mut app, 10);
        app.add_systems(schedule, |mut lift: Single<&mut Transform, With<Obstacle>>, time: Res<Time>| {
            lift.translation += Vec3::new(2.0, 1.0, 0.0) * time.delta_secs();
        });
        steps(&mut app, 128);
        assert_near(translation(&app, lift), Vec3::new(4.0, 2.9, 0.0), 0.01);
        assert_near(position(&app, rider), Vec3::new(4.5, 3.0, 0.0), 0.05);
    }
}

#[test]
fn routes_go_round_an_obstacle_as_it_is_resized() {
    let mut app = yard();
    let wall = spawn(&mut app, (Obstacle::cuboid(0.4, 2.0, 4.0), Transform::from_xyz(3.0, 1.0, 0.0)));
    let widest = |app: &mut App| {
        steps(app, 32);
        let route = throng(app).find_route(Vec3::ZERO, Vec3::X * 6.0, &BodyDef::default()).unwrap();
        route.waypoints.iter().map(|at| at.z.abs()).fold(0.0, f32::max)
    };
    assert!((widest(&mut app) - 2.3).abs() < 0.15);
    insert(&mut app, wall, Obstacle::cuboid(0.4, 2.0, 8.0));
    assert!((widest(&mut app) - 4.3).abs() < 0.15);
    insert(&mut app, wall, Obstacle::sphere(f32::NAN));
    assert_eq!(run::<Refused>(&mut app, 4).len(), 1);
    insert(&mut app, wall, Disabled);
    assert_eq!(widest(&mut app), 0.0);
}

#[test]
fn an_obstacle_of_no_size_is_absent_and_one_of_no_place_is_refused_once() {
    let mut app = yard();
    let parent = spawn(&mut app, Transform::default());
    let door = spawn(&mut app, (Obstacle::default(), ChildOf(parent)));
    for scale in [0.0, 1.0, 0.0, 2.0] {
        insert(&mut app, parent, Transform::from_scale(Vec3::splat(scale)));
        steps(&mut app, 2);
        assert_eq!(throng(&app).obstacle_id(door).is_some(), scale > 0.0);
    }
    place(&mut app, parent, Vec3::NAN);
    assert_eq!(run::<Refused>(&mut app, 9).len(), 1);
}
