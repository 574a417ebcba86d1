//! Transforms in and out, and hierarchies.

use std::f32::consts::FRAC_PI_2;

use bevy_ecs::schedule::ScheduleLabel;

use crate::*;

const VELOCITY: Vec3 = Vec3::new(3.0, 0.0, -1.0);

#[derive(Component)]
struct Driven;

fn drive(mut driven: Query<&mut Transform, With<Driven>>, time: Res<Time>) {
    driven.iter_mut().for_each(|mut transform| transform.translation += VELOCITY * time.delta_secs());
}

#[test]
fn a_host_moved_agent_has_its_true_velocity_whatever_schedule_moves_it_at_whatever_rate() {
    let schedules = [
        PreUpdate.intern(),
        FixedPreUpdate.intern(),
        FixedPostUpdate.intern(),
        Update.intern(),
        PostUpdate.intern(),
    ];
    let frame_microseconds: [&[u64]; 4] =
        [&[6944], &[16_667], &[50_000], &[3000, 41_000, 9000, 17_000, 1000]];
    for schedule in schedules {
        for frames in frame_microseconds {
            let mut app = app();
            app.add_systems(schedule, drive);
            let player = spawn(&mut app, (Agent::default(), Body(BodyDef::host_moved()), Driven));
            let cart = spawn(&mut app, (Transform::from_xyz(0.0, 0.0, 9.0), Driven));
            let rider = spawn(&mut app, (Agent::default(), ChildOf(cart)));
            let play = |app: &mut App, expected: Vec3| {
                let start = throng(app).time();
                for &frame in frames.iter().cycle().take(120) {
                    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(frame)))
                        .update();
                    for entity in [player, rider].into_iter().filter(|_| throng(app).time() > start + 0.2) {
                        let velocity = throng(app).velocity(agent(app, entity)).unwrap();
                        assert!(
                            velocity.distance(expected) < 0.02,
                            "{velocity} from {schedule:?} at {frames:?}"
                        );
                    }
                }
            };
            play(&mut app, VELOCITY);
            remove::<Driven>(&mut app, player);
            remove::<Driven>(&mut app, cart);
            play(&mut app, Vec3::ZERO);
        }
    }
}

#[test]
fn a_jump_across_the_map_is_no_velocity() {
    let mut app = app();
    let player = spawn(&mut app, Agent::default());
    steps(&mut app, 2);
    place(&mut app, player, Vec3::X * 50.0);
    for _ in 0..3 {
        steps(&mut app, 1);
        assert_eq!(throng(&app).velocity(agent(&app, player)), Ok(Vec3::ZERO));
        assert_eq!(position(&app, player), Vec3::X * 50.0);
    }
}

/// Takes local (1, 0, 0) to (10, 0, 18), and local forward to -X.
fn turned_and_doubled(app: &mut App) -> Entity {
    let outer =
        spawn(app, Transform::from_xyz(10.0, 0.0, 20.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)));
    spawn(app, (Transform::from_scale(Vec3::splat(2.0)), ChildOf(outer)))
}

#[test]
fn children_start_at_their_places_in_the_world() {
    let mut app = app();
    let parent = turned_and_doubled(&mut app);
    let local = || (Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(parent));
    let turret = spawn(&mut app, (Agent::default(), local()));
    let body = spawn(&mut app, (Agent::default(), Body::default(), local()));
    let things = spawn(&mut app, (Viewer, CoverPoint, Obstacle::sphere(0.1).with_layers(0), local()));
    steps(&mut app, 1);
    let expected = Vec3::new(10.0, 0.0, 18.0);
    let throng = throng(&app);
    for entity in [turret, body] {
        assert_near(position(&app, entity), expected, 1e-4);
        assert_near(throng.facing(agent(&app, entity)).unwrap(), Vec3::NEG_X, 1e-4);
    }
    assert_near(throng.viewers()[0], expected, 1e-4);
    assert_near(throng.cover(throng.cover_id(things).unwrap()).unwrap().position, expected, 1e-4);
    assert_near(throng.obstacle(throng.obstacle_id(things).unwrap()).unwrap().position, expected, 1e-4);
}

#[test]
fn a_child_walks_in_the_world_and_is_drawn_in_its_parent() {
    let mut app = app();
    let parent = turned_and_doubled(&mut app);
    let child = walker(&mut app, Vec3::X, (ChildOf(parent), Path(vec![Vec3::new(10.0, 0.0, 16.0)])));
    steps(&mut app, 128);
    assert_near(translation(&app, child), Vec3::X * 2.0, 0.01);
    assert_near(*app.world().get::<Transform>(child).unwrap().forward(), Vec3::X, 1e-3);

    place(&mut app, parent, Vec3::X * 2.0);
    steps(&mut app, 2);
    assert_near(position(&app, child), Vec3::new(10.0, 0.0, 16.0), 0.01);
    assert_near(translation(&app, child), Vec3::X, 0.01);
    place(&mut app, child, Vec3::ZERO);
    steps(&mut app, 2);
    assert_near(position(&app, child), Vec3::new(10.0, 0.0, 18.0), 1e-4);
}

#[test]
fn writing_a_walkers_translation_teleports_it_at_any_point_between_steps() {
    for updates in 0..4 {
        let mut app = app();
        let entity = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
        steps(&mut app, 20);
        (0..updates).for_each(|_| app.update());
        place(&mut app, entity, Vec3::Z * 30.0);
        steps(&mut app, 64);
        assert_near(translation(&app, entity), Vec3::new(1.0, 0.0, 30.0), 0.05);

        place(&mut app, entity, Vec3::NAN);
        assert_eq!(run::<Refused>(&mut app, 64).len(), 1);
        assert_near(translation(&app, entity), Vec3::new(2.0, 0.0, 30.0), 0.05);
    }
}

#[test]
fn writing_its_scale_does_not_disturb_it() {
    let hash = |scale: f32| {
        let mut app = app();
        let entity = walker(&mut app, Vec3::ZERO, Path(vec![Vec3::X * 5.0]));
        app.add_systems(Update, move |mut transform: Single<&mut Transform, With<Body>>| {
            if scale != 1.0 {
                transform.scale = Vec3::splat(scale);
            }
        });
        steps(&mut app, 30);
        assert_eq!(app.world().get::<Transform>(entity).unwrap().scale.x, scale);
        throng(&app).state_hash()
    };
    assert_eq!(hash(1.0), hash(1.5));
}

#[test]
fn the_game_can_aim_a_walker_and_take_it_over() {
    let mut app = app();
    let entity = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    app.world_mut().get_mut::<Body>(entity).unwrap().0.turn_degrees_per_second = 0.0;
    steps(&mut app, 10);
    app.world_mut().get_mut::<Transform>(entity).unwrap().look_to(Vec3::Z, Vec3::Y);
    steps(&mut app, 54);
    assert_near(throng(&app).facing(agent(&app, entity)).unwrap(), Vec3::Z, 1e-4);
    assert_near(translation(&app, entity), Vec3::X * 0.95, 0.05);

    insert(&mut app, entity, (Body(BodyDef::host_moved()), Transform::from_xyz(0.0, 0.0, 5.0)));
    steps(&mut app, 10);
    assert_eq!(position(&app, entity), Vec3::Z * 5.0);
    insert(&mut app, entity, (Body::default(), Transform::from_xyz(0.0, 0.0, 8.0)));
    steps(&mut app, 64);
    assert_near(translation(&app, entity), Vec3::new(0.95, 0.0, 8.0), 0.05);
}

#[test]
fn a_transform_is_written_as_often_as_its_tier_says_and_not_while_it_stands() {
    let mut app = app();
    spawn(&mut app, Viewer);
    let near = walker(&mut app, Vec3::Z * 5.0, DesiredVelocity(Vec3::X));
    let standing = walker(&mut app, Vec3::Z * 9.0, ());
    let far: Vec<_> =
        (0..300).map(|n| walker(&mut app, Vec3::Z * (200 + n) as f32, DesiredVelocity(Vec3::X))).collect();
    steps(&mut app, 64);
    let mut changed = SystemState::<Query<Entity, Changed<Transform>>>::new(app.world_mut());
    changed.get(app.world()).unwrap();
    let mut written = Vec::new();
    for _ in 0..24 {
        app.update();
        written.extend(changed.get(app.world()).unwrap());
    }
    let count = |entity| written.iter().filter(|&&it| it == entity).count() as u32;
    let interval = throng(&app).def().lod.tiers.last().unwrap().draw_interval;
    assert_eq!((count(near), count(standing)), (24, 0));
    assert!(interval > 1 && far.iter().all(|&entity| count(entity) == 24 / interval));

    // Most of these are between their turns.
    far.iter()
        .for_each(|&entity| app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x = -50.0);
    steps(&mut app, 2);
    assert!(far.iter().all(|&entity| position(&app, entity).x < -49.0));
}

#[test]
fn what_hangs_from_a_walker_lets_no_frame_rate_into_the_hash() {
    let hash = |frames_a_second: u32| {
        let mut app = yard();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / frames_a_second));
        let bearer = walker(&mut app, Vec3::ZERO, (Viewer, DesiredVelocity(Vec3::X)));
        let hung = |z| (ChildOf(bearer), Transform::from_xyz(0.0, 1.0, z));
        let banner = spawn(&mut app, (CoverPoint, hung(3.0)));
        spawn(&mut app, (Obstacle::sphere(0.2), hung(-2.0)));
        let lookout = spawn(&mut app, (Agent::default(), hung(0.0)));
        walker(&mut app, Vec3::new(-5.0, 0.0, -5.0), Follow(banner));
        while throng(&app).frame() < 64 {
            app.update();
        }
        assert_near(position(&app, lookout), position(&app, bearer) + Vec3::Y, 0.03);
        throng(&app).state_hash()
    };
    assert_eq!(hash(256), hash(32));
}

#[test]
fn nor_does_a_walker_that_falls_asleep_or_loses_its_body() {
    let changes: [fn(&mut EntityCommands); 2] = [|it| _ = it.insert(Disabled), |it| _ = it.remove::<Body>()];
    for change in changes {
        let hash = |frames_a_second: u32| {
            let mut app = yard();
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / frames_a_second));
            let player = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
            spawn(&mut app, (Viewer, ChildOf(player)));
            app.add_systems(FixedPreUpdate, move |throng: Res<Throng>, mut commands: Commands| {
                if throng.frame() == 33 {
                    change(&mut commands.entity(player));
                }
            });
            while throng(&app).frame() < 64 {
                app.update();
            }
            throng(&app).state_hash()
        };
        assert_eq!(hash(256), hash(32));
    }
}
