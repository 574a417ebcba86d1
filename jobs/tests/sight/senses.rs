//! Awareness, memories, noises and damage.

use throng::SightEventKind::*;
use throng::{
    AgentDef, LostReason, MemorySource, Serial, SightBudget, SightDef, TargetDef, TargetPoints, Vec3,
    Visibility,
};

use crate::stage::*;

#[test]
fn awareness_builds_with_time_distance_angle_and_cover() {
    let half_hidden = TargetDef::new(TargetPoints::heights(&[1.6, -30.0]).unwrap());
    // The lose-sight range is 33 m, so 11 m gives 3/4 and 22 m gives 1/2. 60 degrees off gives 3/4.
    let cases = [
        (0.0, 11.0, None, 0.75),
        (0.0, 22.0, None, 0.5),
        (60.0, 22.0, None, 0.375),
        (0.0, 22.0, Some(half_hidden), 0.25),
    ];
    for budget in [EVERY_FRAME, SightBudget::default()] {
        for (degrees, metres, target, per_second) in cases {
            let mut world = world(budget);
            build_wall(&mut world, 1.0, 0.5);
            let guard = guard_with(&mut world, Vec3::ZERO, SightDef::new(30.0, 180.0));
            let thief = thief_with(&mut world, bearing(degrees, metres), target.unwrap_or_default());
            run(&mut world, 61);
            let awareness = world.sighting(guard, thief).unwrap().awareness;
            assert!((awareness - per_second).abs() < 0.002, "{awareness} for {per_second}");
            run(&mut world, 300);
            assert_eq!(world.sighting(guard, thief).unwrap().awareness, 1.0);
        }
    }
}

#[test]
fn awareness_decays_while_lost_and_resumes_from_there() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(2.0, 0.0));
    run(&mut world, 120);
    world.set_position(thief, at(-2.0, 0.0)).unwrap();
    run(&mut world, 120);
    assert!((world.sighting(guard, thief).unwrap().awareness - 0.6).abs() < 0.002);
    world.set_position(thief, at(2.0, 0.0)).unwrap();
    assert_eq!(run(&mut world, 1), [(Seen, thief)]);
    assert!((world.sighting(guard, thief).unwrap().awareness - 0.6).abs() < 0.002);
    assert_eq!(run(&mut world, 400), [], "seeing it again ends the memory");
}

#[test]
fn a_full_memory_gives_up_its_oldest_but_keeps_a_player() {
    let mut world = world_with(EVERY_FRAME, |def| {
        (def.perception.remembered_targets, def.perception.priority_targets) = (2, 1)
    });
    let guard = guard(&mut world);
    let player = thief_with(&mut world, at(9.0, 0.0), player());
    let [a, b, c] = [1.0, 2.0, 3.0].map(|z| thief(&mut world, at(9.0, z)));
    run(&mut world, 1);
    let mut forgotten = Vec::new();
    for target in [player, b, a, c] {
        world.set_faction(target, GUARDS).unwrap();
        let events = run(&mut world, 1);
        assert_eq!(events[0], (Lost(LostReason::NoLongerWanted), target));
        forgotten.extend_from_slice(&events[1..]);
    }
    assert_eq!(forgotten, [(Forgotten, b)]);
    assert_eq!(world.memories(guard).unwrap().count(), 3);
}

#[test]
fn a_removed_observer_loses_what_it_saw() {
    let mut world = world(EVERY_FRAME);
    let first = guard(&mut world);
    let second = guard(&mut world);
    let thief = thief(&mut world, at(9.0, 0.0));
    run(&mut world, 1);
    world.despawn(first).unwrap();
    world.remove_sight(second).unwrap();
    assert_eq!(world.sight_events().count(), 2, "the last frame's events stay readable");
    world.set_sight(second, &SightDef::default()).unwrap();
    world.step(DT, &Serial).unwrap();
    let events: Vec<_> =
        world.sight_events().map(|event| (event.observer, event.kind, event.target)).collect();
    let lost = Lost(LostReason::ObserverRemoved);
    assert_eq!(events, [(first, lost, thief), (second, lost, thief), (second, Seen, thief)]);
    assert_eq!(run(&mut world, 1), []);
}

#[test]
fn a_noise_reaches_those_in_earshot_who_want_its_source() {
    let mut world = world(SightBudget::default());
    let listener = |edit: fn(&mut SightDef)| {
        let mut def = SightDef::new(1.0, 10.0);
        edit(&mut def);
        def
    };
    let near = guard_with(&mut world, at(9.0, 0.0), listener(|_| {}));
    let keen = guard_with(&mut world, at(19.0, 0.0), listener(|def| def.hearing = 2.0));
    guard_with(&mut world, at(11.0, 0.0), listener(|_| {}));
    guard_with(&mut world, at(1.0, 0.0), listener(|def| def.hearing = 0.0));
    guard_with(&mut world, at(1.0, 0.0), listener(|def| def.kinds = 2));
    world.spawn(&AgentDef::at(Vec3::ZERO).faction(THIEVES).sight(SightDef::default())).unwrap();
    let thief = thief(&mut world, at(-50.0, 0.0));

    world.report_noise(thief, Vec3::Y, 10.0).unwrap();
    world.set_faction(thief, GUARDS).unwrap();
    world.step(DT, &Serial).unwrap();
    let heard: Vec<_> = world.sight_events().map(|event| (event.observer, event.kind)).collect();
    assert_eq!(heard, [(near, Heard), (keen, Heard)]);
    let memory = world.memory(near, thief).unwrap().unwrap();
    assert_eq!((memory.position, memory.source, memory.seen), (Vec3::Y, MemorySource::Noise, false));
    assert_eq!(run(&mut world, 299), []);
    assert_eq!(run(&mut world, 1), [(Forgotten, thief); 2]);
}

#[test]
fn damage_tells_the_victim_alone_and_only_of_enemies() {
    let mut world = world(EVERY_FRAME);
    let victim = guard(&mut world);
    let friend = guard(&mut world);
    let sniper = thief(&mut world, at(-90.0, 0.0));
    world.report_damage(victim, friend, Vec3::X).unwrap();
    world.report_damage(victim, sniper, at(-89.0, 0.0)).unwrap();
    assert_eq!(run(&mut world, 2), [(Hurt, sniper)]);
    let memory = world.memory(victim, sniper).unwrap().unwrap();
    assert_eq!((memory.position, memory.source), (at(-89.0, 0.0), MemorySource::Damage));
    assert_eq!(world.memory(friend, sniper), Ok(None));

    // What it sees, it knows better than any report.
    world.set_position(sniper, at(9.0, 0.0)).unwrap();
    world.report_damage(victim, sniper, at(-89.0, 0.0)).unwrap();
    run(&mut world, 1);
    let known: Vec<_> =
        world.memories(victim).unwrap().map(|memory| (memory.position, memory.source)).collect();
    assert_eq!(known, [(at(9.0, 0.0), MemorySource::Sight)]);
}

#[test]
fn forgetting_past_the_limit_is_put_off() {
    let mut world = world_with(EVERY_FRAME, |def| def.perception.memory_events = 4);
    (0..10).for_each(|_| _ = guard(&mut world));
    let thief = thief(&mut world, at(9.0, 0.0));
    run(&mut world, 1);
    world.remove_target(thief).unwrap();
    assert_eq!(run(&mut world, 300), [(Lost(LostReason::Despawned), thief); 10]);
    assert_eq!(run(&mut world, 1).len(), 4);
    assert_eq!(run(&mut world, 9), [(Forgotten, thief); 6]);
}

#[test]
fn an_origin_shift_moves_what_is_known_and_fires_nothing() {
    let mut world = world(SightBudget::default());
    build_wall(&mut world, 20.0, 3.0);
    let guard = guard(&mut world);
    let [seen, hidden, noisy] = [9.0, 10.0, -5.0].map(|x| thief(&mut world, at(x, 0.0)));
    run(&mut world, 12);
    world.set_position(hidden, at(25.0, 0.0)).unwrap();
    run(&mut world, 12);
    world.report_noise(noisy, at(-5.0, 0.0), 9.0).unwrap();
    world.shift_origin(at(5000.0, 0.0)).unwrap();
    assert_eq!(world.memory(guard, seen).unwrap().unwrap().position, at(-4991.0, 0.0));
    assert_eq!(run(&mut world, 24), [(Heard, noisy)]);
    let known = [hidden, noisy].map(|target| world.memory(guard, target).unwrap().unwrap().position.x);
    assert_eq!((known, visibility(&world, guard, hidden)), ([-4990.0, -5005.0], Visibility::Hidden));
}
