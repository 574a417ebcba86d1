//! Rollback and save games.

use bevy_ecs::entity::EntityHashMap;

use crate::*;

/// One of each thing that a snapshot has to hold.
struct Cast {
    walkers: Vec<Entity>,
    player: Entity,
    sleeper: Entity,
    door: Entity,
}

fn stage() -> (App, Cast) {
    let mut app = yard();
    let mut target = Target::default();
    target.0.points = throng::TargetPoints::heights(&[1.7, 0.4]).unwrap();
    let player = spawn(&mut app, (thief(Vec3::NEG_Z * 8.0), Body(BodyDef::host_moved())));
    insert(&mut app, player, target);
    let point = spawn(&mut app, (CoverPoint, Transform::from_xyz(-9.0, 0.0, 0.0)));
    let door = spawn(&mut app, (Obstacle::cuboid(2.0, 2.0, 0.2), Transform::from_xyz(3.0, 1.0, -3.0)));
    let walkers: Vec<_> =
        (0..6).map(|n| walker(&mut app, Vec3::X * 2.0 * n as f32, Perceiver::default())).collect();
    insert(&mut app, walkers[0], TakeCover { point, stance: Stance::Crouched });
    insert(&mut app, walkers[1], Follow(player));
    insert(&mut app, walkers[2], Goal(Vec3::NEG_Z * 15.0));
    insert(&mut app, walkers[3], Path(vec![Vec3::new(6.0, 0.0, 0.6), Vec3::new(15.0, 0.0, 5.0)]));
    insert(&mut app, walkers[4], DesiredVelocity(Vec3::Z));
    let sleeper = walker(&mut app, Vec3::Z * 9.0, Follow(walkers[4]));
    steps(&mut app, 30);
    insert(&mut app, sleeper, Disabled);
    steps(&mut app, 10);
    // These are unread when the snapshot is taken.
    insert(&mut app, walkers[5], Goal(Vec3::X * 18.0));
    place(&mut app, walkers[4], Vec3::new(8.0, 0.0, 4.0));
    walker(&mut app, Vec3::NEG_X * 5.0, DesiredVelocity(Vec3::NEG_Z));
    (app, Cast { walkers, player, sleeper, door })
}

/// Changes something of every kind, and returns the hash after each step.
fn play(app: &mut App, cast: &Cast) -> Vec<u64> {
    let mut hashes = Vec::new();
    for step in 0..40 {
        let at = translation(app, cast.player);
        place(app, cast.player, at + Vec3::X * 0.03);
        match step {
            3 => _ = app.world_mut().despawn(cast.walkers[2]),
            5 => _ = walker(app, Vec3::Z * 15.0, Follow(cast.walkers[1])),
            7 => remove::<Disabled>(app, cast.sleeper),
            9 => insert(app, cast.walkers[3], Disabled),
            11 => insert(app, cast.door, Obstacle::sphere(1.0)),
            13 => {
                _ = spawn(app, (Obstacle::capsule(0.5, 1.0), CoverPoint, Transform::from_xyz(-4.0, 1.0, 4.0)))
            }
            15 => insert(app, cast.walkers[0], (Body(BodyDef::default().speed(5.0)), Goal(Vec3::Z * 9.0))),
            17 => {
                app.world_mut().resource_mut::<ThrongSettings>().wants_to_see.push((Faction(0), Faction(0)))
            }
            19 => remove::<Perceiver>(app, cast.walkers[1]),
            21 => _ = app.world_mut().despawn(cast.door),
            _ => {}
        }
        steps(app, 1);
        hashes.push(throng(app).state_hash());
    }
    hashes
}

impl Cast {
    fn mapped(&self, map: &EntityHashMap<Entity>) -> Self {
        let live = |entity: &Entity| *map.get(entity).unwrap_or(entity);
        let walkers = self.walkers.iter().map(live).collect();
        Self { walkers, player: live(&self.player), sleeper: live(&self.sleeper), door: live(&self.door) }
    }
}

#[test]
fn a_rollback_replays_to_the_bit_and_saving_changes_nothing() {
    let (mut unsaved, cast) = stage();
    let expected = play(&mut unsaved, &cast);

    let (mut app, cast) = stage();
    let snapshot = ThrongSnapshot::new(app.world_mut()).unwrap();
    let drawn: Vec<_> = cast.walkers.iter().map(|&entity| translation(&app, entity)).collect();
    assert_eq!(play(&mut app, &cast), expected);
    let mut map = EntityHashMap::new();
    for _ in 0..2 {
        let restored = snapshot.restore(app.world_mut(), &mut map).unwrap();
        assert_eq!((restored.spawned.len(), restored.left_out.len()), (2, 2));
        restored.left_out.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
        let cast = cast.mapped(&map);
        assert_eq!(cast.walkers.iter().map(|&entity| translation(&app, entity)).collect::<Vec<_>>(), drawn);
        assert_eq!(play(&mut app, &cast), expected);
    }
}

#[test]
fn an_id_that_two_futures_share_goes_to_the_right_entity() {
    let mut app = app();
    let start = ThrongSnapshot::new(app.world_mut()).unwrap();
    let first = walker(&mut app, Vec3::X, ());
    steps(&mut app, 1);
    let id = agent(&app, first);
    let future = ThrongSnapshot::new(app.world_mut()).unwrap();
    assert_eq!(start.restore(app.world_mut(), &mut EntityHashMap::new()).unwrap().left_out, [first]);
    let second = walker(&mut app, Vec3::Z, ());
    steps(&mut app, 1);
    assert_eq!(agent(&app, second), id);

    assert_eq!(future.restore(app.world_mut(), &mut EntityHashMap::new()).unwrap().left_out, [second]);
    steps(&mut app, 2);
    assert_eq!((agent(&app, first), translation(&app, first)), (id, Vec3::X));
    assert_eq!((app.world().get::<AgentHandle>(second), translation(&app, second)), (None, Vec3::Z));
}

#[test]
fn a_saved_game_goes_on_to_the_bit_in_an_app_whose_entities_have_the_same_numbers() {
    let (mut app, cast) = stage();
    let file = ThrongSnapshot::new(app.world_mut()).unwrap().to_bytes();
    let target = app.world().get::<Target>(cast.player).cloned();
    let expected = play(&mut app, &cast);

    let mut later = yard();
    let scenery: Vec<_> = (0..200).map(|_| spawn(&mut later, Transform::from_xyz(1.0, 2.0, 3.0))).collect();
    assert!(scenery.contains(&cast.player));
    // The game has brought its player back itself.
    let player = spawn(&mut later, Name::new("player"));
    let mut map = EntityHashMap::from_iter([(cast.player, player)]);
    let restored = ThrongSnapshot::from_bytes(&file).unwrap().restore(later.world_mut(), &mut map).unwrap();
    assert_eq!((restored.spawned.len(), restored.left_out.len()), (10, 0));
    assert_eq!(later.world().get::<Target>(player).cloned(), target);
    assert_eq!(play(&mut later, &cast.mapped(&map)), expected);
    assert!(scenery.iter().all(|&entity| translation(&later, entity) == Vec3::new(1.0, 2.0, 3.0)));
}

#[test]
fn a_patched_game_refuses_to_restore_but_loads() {
    let (mut app, cast) = stage();
    let file = ThrongSnapshot::new(app.world_mut()).unwrap().to_bytes();
    let snapshot = ThrongSnapshot::from_bytes(&file).unwrap();
    assert!(ThrongSnapshot::from_bytes(&file[..file.len() - 1]).unwrap_err().to_string().contains("damaged"));

    let report = snapshot.load(yard().world_mut(), &mut EntityHashMap::new()).unwrap().report;
    assert!(!report.geometry_changed && report.dropped.is_empty(), "with no patch, nothing is lost");

    let mut patched = yard();
    throng_mut(&mut patched).add_shape(throng::Shape::ball(3.0).unwrap());
    let bystander = walker(&mut patched, Vec3::ONE, Obstacle::default().with_layers(0));
    steps(&mut patched, 1);
    let mut map = EntityHashMap::new();
    let before = throng(&patched).state_hash();
    assert!(matches!(snapshot.restore(patched.world_mut(), &mut map), Err(throng::Error::OtherWorld { .. })));
    assert!(map.is_empty() && throng(&patched).state_hash() == before);

    let restored = snapshot.load(patched.world_mut(), &mut map).unwrap();
    assert!(restored.report.geometry_changed && restored.left_out == [bystander]);
    assert_eq!(throng(&patched).shapes().iter().flatten().count(), 2, "the game's own, and the door's");
    let loaded = cast.mapped(&map);
    remove::<Disabled>(&mut app, cast.sleeper);
    remove::<Disabled>(&mut patched, loaded.sleeper);
    steps(&mut app, 64);
    steps(&mut patched, 64);
    for (&old, &new) in cast.walkers.iter().zip(&loaded.walkers).chain([(&cast.sleeper, &loaded.sleeper)]) {
        assert_near(position(&patched, new), position(&app, old), 0.3);
    }
    let at_door = Ray::new(Vec3::new(3.0, 1.0, -3.5), Vec3::new(3.0, 1.0, -2.5));
    let hit = throng(&patched).cast_ray(&at_door).unwrap().unwrap();
    assert_eq!(throng(&patched).surface_entity(hit.surface), Some(loaded.door));
}

#[test]
fn after_a_plain_restore_each_entity_has_an_agent_of_its_own() {
    let mut app = app();
    let gone = walker(&mut app, Vec3::Z * 3.0, CoverPoint);
    let kept = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    steps(&mut app, 10);
    let snapshot = throng(&app).snapshot().unwrap();
    let then = position(&app, kept);
    app.world_mut().despawn(gone);
    let newer = walker(&mut app, Vec3::Z * 7.0, ());
    steps(&mut app, 64);

    throng_mut(&mut app).restore(&snapshot).unwrap();
    steps(&mut app, 1);
    assert_eq!((throng(&app).agent_count(), throng(&app).cover_ids().len()), (2, 0));
    assert_near(translation(&app, kept), then, 0.02);
    assert_eq!((position(&app, newer), translation(&app, newer)), (Vec3::Z * 7.0, Vec3::Z * 7.0));

    throng_mut(&mut app).clear();
    steps(&mut app, 64);
    assert_near(position(&app, kept), then + Vec3::X * 0.95, 0.05);
}

#[test]
fn a_rollback_that_respawns_everything_replays_to_the_bit() {
    let mut app = yard();
    let at = |n: u8| Transform::from_xyz(3.0 * f32::from(n), 0.0, 5.0);
    let mut props = Vec::new();
    for n in 0..3 {
        props.push(spawn(&mut app, (CoverPoint, at(n))));
        props.push(spawn(&mut app, (Obstacle::default(), at(n))));
        props.push(spawn(&mut app, (Agent::default(), Viewer, at(n))));
    }
    let runner = walker(&mut app, Vec3::ZERO, ());
    steps(&mut app, 2);
    // The newer order is the one that would lose a tie.
    insert(&mut app, runner, Goal(Vec3::X * 9.0));
    app.world_mut().increment_change_tick();
    insert(&mut app, runner, DesiredVelocity(Vec3::NEG_X));
    let snapshot = ThrongSnapshot::new(app.world_mut()).unwrap();
    let play = |app: &mut App, props: &[Entity]| {
        for (n, &prop) in (2..).zip(props) {
            insert(app, prop, at(n / 2).with_scale(Vec3::splat(0.2 * f32::from(n))));
        }
        steps(app, 20);
        throng(app).state_hash()
    };
    let hash = play(&mut app, &props);

    // In the other order, so that their numbers are.
    let mut map = EntityHashMap::new();
    for &old in props.iter().chain([&runner]).rev() {
        map.insert(old, spawn(&mut app, ()));
    }
    map.keys().for_each(|&old| _ = app.world_mut().despawn(old));
    _ = snapshot.restore(app.world_mut(), &mut map).unwrap();
    let props: Vec<_> = props.iter().map(|old| map[old]).collect();
    assert_eq!(play(&mut app, &props), hash);
    assert!(position(&app, map[&runner]).x < 0.0 && throng(&app).viewers().len() == 3);
}

#[test]
fn one_who_has_boarded_a_vehicle_since_goes_back_to_his_place() {
    for rider_is_first in [true, false] {
        let mut app = yard();
        let [a, b] = [(); 2].map(|()| spawn(&mut app, ()));
        let (rider, car) = if rider_is_first { (a, b) } else { (b, a) };
        insert(&mut app, rider, thief(Vec3::X));
        insert(&mut app, car, (Obstacle::default(), Transform::from_xyz(5.0, 0.5, 0.0)));
        steps(&mut app, 2);
        let snapshot = ThrongSnapshot::new(app.world_mut()).unwrap();
        insert(&mut app, rider, ChildOf(car));
        place(&mut app, car, Vec3::X * 15.0);
        steps(&mut app, 2);
        _ = snapshot.restore(app.world_mut(), &mut EntityHashMap::new()).unwrap();
        steps(&mut app, 2);
        assert_near(position(&app, rider), Vec3::X, 1e-4);
    }
}

#[test]
fn settings_that_are_newer_than_a_plain_snapshot_hold_after_its_restore() {
    let mut app = app();
    let mut snapshot = throng::Snapshot::default();
    throng(&app).save(&mut snapshot).unwrap();
    let wants_to_see = vec![(Faction(2), Faction(1))];
    app.insert_resource(ThrongSettings { wants_to_see, move_budget: Some(7), ..Default::default() });
    steps(&mut app, 1);
    throng_mut(&mut app).restore(&snapshot).unwrap();
    steps(&mut app, 1);
    assert!(throng(&app).wants_to_see(Faction(2), Faction(1)) && throng(&app).move_budget() == Some(7));
}

#[test]
fn a_file_keeps_the_markers_and_the_order_of_viewers() {
    let camera = (Viewer, Transform::from_xyz(9.0, 0.0, 0.0));
    let mut first = yard();
    let player = walker(&mut first, Vec3::X, (Viewer, SeeksCover));
    let point = spawn(&mut first, CoverPoint);
    spawn(&mut first, camera);
    steps(&mut first, 2);
    let file = ThrongSnapshot::new(first.world_mut()).unwrap().to_bytes();

    let mut second = yard();
    spawn(&mut second, camera);
    let mut map = EntityHashMap::new();
    _ = ThrongSnapshot::from_bytes(&file).unwrap().restore(second.world_mut(), &mut map).unwrap();
    let [player, point] = [player, point].map(|saved| second.world().entity(map[&saved]));
    assert!(player.contains::<Viewer>() && player.contains::<SeeksCover>() && point.contains::<CoverPoint>());
    steps(&mut first, 5);
    steps(&mut second, 5);
    assert_eq!(throng(&second).state_hash(), throng(&first).state_hash());
}

#[test]
fn walkers_that_are_newer_than_a_plain_snapshot_keep_their_places_when_their_ids_cross() {
    let mut app = yard();
    let mut snapshot = throng::Snapshot::default();
    throng(&app).save(&mut snapshot).unwrap();
    let late = walker(&mut app, Vec3::X * -8.0, Disabled);
    let early = walker(&mut app, Vec3::X * 8.0, ());
    steps(&mut app, 2);
    remove::<Disabled>(&mut app, late);
    steps(&mut app, 2);
    throng_mut(&mut app).restore(&snapshot).unwrap();
    steps(&mut app, 2);
    assert_near(position(&app, late), Vec3::X * -8.0, 0.05);
    assert_near(position(&app, early), Vec3::X * 8.0, 0.05);
}
