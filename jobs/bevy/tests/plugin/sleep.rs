//! Disabled entities.

use crate::*;

#[test]
fn a_sleeper_is_out_of_the_world_and_walks_on_from_where_it_was() {
    #[derive(Component)]
    struct Pooled;
    fn check<Off: Component>(off: Off) {
        let mut app = app();
        app.world_mut().register_disabling_component::<Pooled>();
        let guard =
            spawn(&mut app, (Agent::default(), Perceiver::default(), Transform::from_xyz(2.0, 0.0, 9.0)));
        let path = Path(vec![Vec3::X, Vec3::new(1.0, 0.0, -2.0), Vec3::new(3.0, 0.0, -2.0)]);
        let sleeper = spawn(&mut app, (thief(Vec3::ZERO), Body::default(), path));
        steps(&mut app, 90);
        let before = position(&app, sleeper);
        assert!(before.z < -0.5, "it is on its second leg");

        insert(&mut app, sleeper, off);
        let lost: Vec<_> = run::<SightMessage>(&mut app, 20).iter().map(|it| (it.target, it.kind)).collect();
        assert!(lost.contains(&(sleeper, SightEventKind::Lost(LostReason::Despawned))));
        let found = ask(&mut app, |crowd| crowd.within(&Search::sphere(Vec3::ZERO, 99.0)).unwrap());
        assert_eq!(found.iter().map(|it| it.0).collect::<Vec<_>>(), [guard]);
        steps(&mut app, 200);

        remove::<Off>(&mut app, sleeper);
        steps(&mut app, 1);
        assert_near(position(&app, sleeper), before, 0.03);
        for _ in 0..20 {
            steps(&mut app, 10);
            assert!(position(&app, sleeper).z <= before.z, "it does not go back to its first waypoint");
        }
        assert_near(translation(&app, sleeper), Vec3::new(3.0, 0.0, -2.0), 0.01);
        assert!(ask(&mut app, |crowd| crowd.sees(guard, sleeper)));
    }
    check(Disabled);
    check(Pooled);
}

#[test]
fn no_sequence_of_disabling_and_removing_leaks_or_loses_anything() {
    type Everything = (Agent, Obstacle, CoverPoint);
    let everything = || (Agent::default(), Obstacle::default().with_layers(0), CoverPoint);
    let mut app = app();
    // Each digit of the number is an action.
    for number in 0..5u32.pow(4) {
        let entity = spawn(&mut app, (everything(), Body::default()));
        for place in 0..4 {
            match number / 5u32.pow(place) % 5 {
                0 => steps(&mut app, 1),
                1 => insert(&mut app, entity, Disabled),
                2 => remove::<Disabled>(&mut app, entity),
                3 => remove::<Everything>(&mut app, entity),
                _ => insert(&mut app, entity, everything()),
            }
        }
        let counts = |app: &App| {
            let throng = throng(app);
            [
                throng.agent_count(),
                throng.obstacle_ids().len(),
                throng.shapes().iter().flatten().count(),
                throng.cover_ids().len(),
            ]
        };
        steps(&mut app, 1);
        let state = app.world().entity(entity);
        let is_active = state.contains::<Agent>() && !state.contains::<Disabled>();
        assert_eq!(counts(&app), [usize::from(is_active); 4], "sequence {number}");
        assert_eq!(state.contains::<AgentHandle>(), is_active, "sequence {number}");
        app.world_mut().despawn(entity);
        assert_eq!(counts(&app), [0; 4], "sequence {number}");
    }
}

#[test]
fn it_wakes_with_what_it_knew_and_what_calls_gave_it() {
    let mut app = yard();
    let mana = throng_mut(&mut app).add_column::<f32>("game.mana").unwrap();
    let enemy = spawn(&mut app, thief(Vec3::NEG_Z * 5.0));
    let guard = walker(&mut app, Vec3::ZERO, Perceiver::default());
    steps(&mut app, 128);
    place(&mut app, enemy, Vec3::Z * 5.0);
    steps(&mut app, 16);
    let id = agent(&app, guard);
    let mut world = throng_mut(&mut app);
    let cover = world.add_cover(&throng::CoverDef::at(Vec3::X)).unwrap();
    world.claim_cover(id, cover, Stance::Standing).unwrap();
    world.set_goal(id, Vec3::NEG_Z * 9.0).unwrap();
    world.set_speed(id, 3.0).unwrap();
    world.set_user_data(id, 77).unwrap();
    world.pin_tier(id, Some(1)).unwrap();
    world.set_sight_boost(id, true).unwrap();
    let row = world.row(id).unwrap();
    world.buffer_mut(mana).unwrap()[row] = 2.5;
    let knew = world.memories(id).unwrap().next().unwrap();

    // Together, as a district would be. It is longer than a memory lasts.
    [guard, enemy].into_iter().for_each(|entity| insert(&mut app, entity, Disabled));
    steps(&mut app, 400);
    assert_eq!(throng(&app).cover(cover).unwrap().claim, None);
    [guard, enemy].into_iter().for_each(|entity| remove::<Disabled>(&mut app, entity));
    steps(&mut app, 1);

    let id = agent(&app, guard);
    let world = throng(&app);
    let knows = world.memory(id, agent(&app, enemy)).unwrap().unwrap();
    assert!(knew.awareness > 0.5 && (knows.awareness - knew.awareness).abs() < 0.02);
    assert_eq!(knows.position, Vec3::NEG_Z * 5.0);
    assert_eq!(world.cover(cover).unwrap().claim, Some((id, Stance::Standing)));
    assert_eq!(world.route_state(id).unwrap().unwrap().goal, Vec3::NEG_Z * 9.0);
    assert_eq!((world.body(id).unwrap().speed, world.user_data(id)), (3.0, Ok(77)));
    assert_eq!((world.lod(id).unwrap().tier, world.sight_boost(id)), (1, Ok(true)));
    assert_eq!(world.buffer(mana).unwrap()[world.row(id).unwrap()], 2.5);
    let forgotten = run::<SightMessage>(&mut app, 400);
    assert_eq!(forgotten.iter().map(|it| it.kind).collect::<Vec<_>>(), [SightEventKind::Forgotten]);
}

#[test]
fn a_pooled_entity_wakes_with_what_it_was_given_meanwhile() {
    let mut app = app();
    let entity = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    steps(&mut app, 10);
    insert(&mut app, entity, Disabled);
    steps(&mut app, 2);
    let body = Body(BodyDef::default().speed(4.0));
    insert(&mut app, entity, (Transform::from_xyz(0.0, 0.0, 20.0), body, Path(vec![Vec3::Z * 23.0])));
    steps(&mut app, 2);
    remove::<Disabled>(&mut app, entity);
    assert_eq!(movements(&mut app, 96), [(entity, MovementEventKind::Arrived)]);
    assert_near(position(&app, entity), Vec3::Z * 23.0, 0.01);
}

#[test]
fn a_follower_waits_for_its_leader_to_wake() {
    let mut app = yard();
    let leader = spawn(&mut app, thief(Vec3::X * 6.0));
    let dog = walker(&mut app, Vec3::ZERO, Follow(leader));
    steps(&mut app, 20);
    insert(&mut app, leader, Disabled);
    steps(&mut app, 256);
    assert!(position(&app, dog).x < 4.0);
    remove::<Disabled>(&mut app, leader);
    steps(&mut app, 320);
    assert_near(position(&app, dog), Vec3::X * 6.0, 0.7);
}

/// Disables the entity, lets `meanwhile` run, and enables it.
fn nap(app: &mut App, entity: Entity, meanwhile: impl FnOnce(&mut App)) {
    insert(app, entity, Disabled);
    steps(app, 2);
    meanwhile(app);
    steps(app, 2);
    remove::<Disabled>(app, entity);
}

#[test]
fn a_body_or_a_parent_that_comes_in_sleep_counts() {
    let mut app = yard();
    let bodiless = spawn(&mut app, (Agent::default(), Goal(Vec3::X * 3.0)));
    let homes = [5.0, -9.0].map(|z| spawn(&mut app, Transform::from_xyz(0.0, 0.0, z)));
    let pooled = walker(&mut app, Vec3::ZERO, ChildOf(homes[0]));
    steps(&mut app, 5);
    nap(&mut app, bodiless, |app| insert(app, bodiless, Body::default()));
    nap(&mut app, pooled, |app| insert(app, pooled, (ChildOf(homes[1]), Transform::IDENTITY)));
    steps(&mut app, 300);
    assert_near(position(&app, bodiless), Vec3::X * 3.0, 0.3);
    assert_near(position(&app, pooled), Vec3::Z * -9.0, 0.05);
}

#[test]
fn it_wakes_with_the_body_and_the_goal_that_were_in_force() {
    let mut app = yard();
    let leader = spawn(&mut app, thief(Vec3::X * 9.0));
    let sleeper = walker(&mut app, Vec3::ZERO, Follow(leader));
    steps(&mut app, 2);
    let id = agent(&app, sleeper);
    throng_mut(&mut app).set_goal(id, Vec3::X * -3.0).unwrap();
    app.world_mut().get_mut::<Body>(sleeper).unwrap().0.radius = -1.0;
    assert_eq!(run::<Refused>(&mut app, 1).len(), 1);
    nap(&mut app, sleeper, |_| {});
    assert_eq!(run::<Refused>(&mut app, 300).len(), 1);
    assert_near(position(&app, sleeper), Vec3::X * -3.0, 0.3);
}

#[test]
fn it_learns_on_waking_that_its_leader_has_gone_or_its_cover_is_taken() {
    let mut app = yard();
    let leader = spawn(&mut app, thief(Vec3::X * 9.0));
    let follower = walker(&mut app, Vec3::X * 3.0, Follow(leader));
    let point = spawn(&mut app, (CoverPoint, Transform::from_xyz(0.0, 0.0, 9.0)));
    let hide = TakeCover { point, stance: Stance::Crouched };
    let hider = walker(&mut app, Vec3::ZERO, hide);
    steps(&mut app, 2);
    nap(&mut app, follower, |app| _ = app.world_mut().despawn(leader));
    assert_eq!(movements(&mut app, 9), [(follower, MovementEventKind::Unreachable)]);
    nap(&mut app, hider, |app| _ = walker(app, Vec3::Z * 9.0, hide));
    let asleep_at = translation(&app, hider);
    assert_eq!(run::<Refused>(&mut app, 100).len(), 1);
    assert_near(position(&app, hider), asleep_at, 0.1);
}

#[test]
fn it_wakes_with_the_faction_and_the_visibility_that_were_in_force() {
    let mut app = yard();
    let sneak = spawn(&mut app, (thief(Vec3::ZERO), VisibilityFactor(0.25)));
    steps(&mut app, 1);
    insert(&mut app, sneak, (Agent { faction: Faction(200) }, VisibilityFactor(-1.0)));
    assert_eq!(run::<Refused>(&mut app, 1).len(), 2);
    nap(&mut app, sneak, |_| {});
    run::<Refused>(&mut app, 1);
    let id = agent(&app, sneak);
    assert_eq!((throng(&app).faction(id), throng(&app).visibility(id)), (Ok(Faction(1)), Ok(0.25)));
}
