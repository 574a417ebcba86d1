//! Turns, priorities and level frames.

use throng::SightEventKind::*;
use throng::{AgentId, LostReason, SightBudget, SightDef, TargetDef, TargetPoints, Visibility, World};

use crate::stage::*;

fn looked(world: &World, guard: AgentId) -> bool {
    world.sighting(guard, guard).unwrap().age_frames == Some(0)
}

/// How often each guard finishes a look.
fn count_looks(world: &mut World, guards: &[AgentId], frames: u32) -> Vec<u32> {
    let mut counts = vec![0; guards.len()];
    for _ in 0..frames {
        run(world, 1);
        counts.iter_mut().zip(guards).for_each(|(count, &guard)| *count += u32::from(looked(world, guard)));
    }
    counts
}

#[test]
fn comings_and_goings_neither_skip_nor_repeat_a_look() {
    for budget in [SightBudget::MaxAgeFrames(10), SightBudget::RaysPerFrame(4)] {
        let mut world = world(budget);
        thief(&mut world, at(5.0, 0.0));
        let mut visitors = Vec::new();
        let mut regulars = Vec::new();
        for _ in 0..20 {
            visitors.push(guard(&mut world));
            regulars.push(guard(&mut world));
        }
        let mut counts = [0; 20];
        for frame in 0..100 {
            world.despawn(visitors[frame % 20]).unwrap();
            visitors[frame % 20] = guard(&mut world);
            counts
                .iter_mut()
                .zip(count_looks(&mut world, &regulars, 1))
                .for_each(|(sum, count)| *sum += count);
        }
        assert_eq!(counts, [10; 20], "{budget:?}");
    }
}

#[test]
fn frames_stay_level_while_a_large_crowd_is_regrouped() {
    let mut world = world_with(SightBudget::default(), |def| def.capacity.agents = 6000);
    run(&mut world, 1);
    let mut rng = fastrand::Rng::with_seed(1);
    let spawn = |_| guard_with(&mut world, at(rng.f32(), rng.f32()) * 300.0, SightDef::default());
    let guards: Vec<_> = (0..6000).map(spawn).collect();
    for frame in 0..150 {
        run(&mut world, 1);
        assert!((480..=520).contains(&world.sight_stats().looks), "{:?}", world.sight_stats());
        let fresh =
            |&guard: &AgentId| world.sighting(guard, guard).unwrap().age_frames.is_some_and(|age| age < 12);
        assert!(frame < 11 || guards.iter().all(fresh));
    }
}

#[test]
fn turns_even_out_after_a_lopsided_despawn() {
    let mut world = world(SightBudget::MaxAgeFrames(4));
    let guards: Vec<_> = (0..400).map(|_| guard(&mut world)).collect();
    run(&mut world, 4);
    let others: Vec<_> = guards.into_iter().filter(|&guard| !looked(&world, guard)).collect();
    others.into_iter().for_each(|guard| world.despawn(guard).unwrap());
    run(&mut world, 4);
    for _ in 0..8 {
        run(&mut world, 1);
        assert!((24..=26).contains(&world.sight_stats().looks));
    }
}

#[test]
fn priority_adds_looks_and_takes_no_turn_away() {
    let mut world = world_with(SightBudget::default(), |def| def.perception.priority.age_frames = 3);
    let guards = [0.0, 100.0, 200.0, 300.0].map(|z| guard_with(&mut world, at(0.0, z), SightDef::default()));
    world.set_sight_boost(guards[0], true).unwrap();
    thief_with(&mut world, at(5.0, 100.0), player());
    thief(&mut world, at(5.0, 200.0));
    run(&mut world, 12);
    assert_eq!(count_looks(&mut world, &guards, 48), [16, 16, 4, 4]);
    world.set_sight_boost(guards[0], false).unwrap();
    run(&mut world, 12);
    assert_eq!(count_looks(&mut world, &guards, 48), [4, 16, 4, 4]);
}

#[test]
fn priority_can_go_to_those_near_a_viewer_and_those_that_see_anything() {
    let mut world = world_with(SightBudget::default(), |def| {
        def.perception.priority.viewer_distance = 20.0;
        def.perception.priority.seeing_any_target = true;
    });
    world.set_viewers(&[at(0.0, 0.0)]).unwrap();
    let guards = [19.0, 21.0, 200.0].map(|z| guard_with(&mut world, at(0.0, z), SightDef::default()));
    thief(&mut world, at(5.0, 200.0));
    run(&mut world, 12);
    assert_eq!(count_looks(&mut world, &guards, 48), [12, 4, 12]);
}

#[test]
fn extra_looks_past_the_limit_are_reported() {
    let mut world =
        world_with(SightBudget::MaxAgeFrames(12), |def| def.perception.priority.looks_per_frame = 2);
    let guards: Vec<_> = (0..120).map(|_| guard(&mut world)).collect();
    guards.iter().for_each(|&guard| world.set_sight_boost(guard, true).unwrap());
    assert!(count_looks(&mut world, &guards, 24).iter().all(|&count| count >= 2));
    let mut overflows = Vec::new();
    world.overflows(|overflow| overflows.push((overflow.setting, overflow.count)));
    assert_eq!(
        (world.sight_stats().looks, overflows),
        (12, vec![("perception.priority.looks_per_frame", 18)])
    );
}

#[test]
fn priority_takes_at_most_half_of_the_rays() {
    let mut world = world_with(SightBudget::RaysPerFrame(4), |def| def.perception.priority.age_frames = 1);
    thief(&mut world, at(5.0, 0.0));
    let guards: Vec<_> = (0..40).map(|_| guard(&mut world)).collect();
    guards[..10].iter().for_each(|&guard| world.set_sight_boost(guard, true).unwrap());
    let counts = count_looks(&mut world, &guards, 200);
    assert!(counts[..10].iter().all(|&count| count >= 40) && counts[10..] == [10; 30], "{counts:?}");
}

#[test]
fn one_ray_a_frame_gets_through_six_points() {
    let mut world = world(SightBudget::RaysPerFrame(1));
    build_wall(&mut world, 9.7, 1.0);
    let points = TargetPoints::heights(&[0.2, 1.7, 0.4, 0.6, 1.4, 0.8]).unwrap();
    let guard = guard(&mut world);
    let thief = thief_with(&mut world, at(10.0, 0.0), TargetDef::new(points));
    assert_eq!(run(&mut world, 5), []);
    assert_eq!(visibility(&world, guard, thief), Visibility::NotCheckedYet);
    assert_eq!(run(&mut world, 1), [(Seen, thief)]);
    let sighting = world.sighting(guard, thief).unwrap();
    assert_eq!((sighting.visible_fraction, sighting.age_frames), (2.0 / 6.0, Some(5)));
}

#[test]
fn nearer_npcs_never_crowd_out_a_player() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let player = thief_with(&mut world, at(25.0, 0.0), player());
    let bystander = thief(&mut world, at(24.0, 1.0));
    assert_eq!(run(&mut world, 1).len(), 2);
    for i in 0..20 {
        thief(&mut world, at(2.0 + i as f32 * 0.5, 0.3));
    }
    let events = run(&mut world, 1);
    assert_eq!((events.len(), events[0]), (9, (Lost(LostReason::Displaced), bystander)));
    assert_eq!(visibility(&world, guard, player), Visibility::Seen);
}

#[test]
fn the_budget_can_change_and_each_reports_the_other() {
    let mut world = world_with(SightBudget::MaxAgeFrames(100), |def| {
        def.capacity.agents = 401;
        def.perception.priority.looks_per_frame = 0;
    });
    thief(&mut world, at(5.0, 0.0));
    for i in 0..400 {
        guard_with(&mut world, at(0.0, i as f32 * 0.01), SightDef::default());
    }
    for (budget, rays, age) in
        [(SightBudget::MaxAgeFrames(2), 200, 2), (SightBudget::RaysPerFrame(40), 40, 10)]
    {
        world.set_sight_budget(budget).unwrap();
        run(&mut world, 25);
        let stats = world.sight_stats();
        assert_eq!((world.sight_budget(), stats.rays, stats.oldest_age_frames), (budget, rays, age));
    }
}

#[test]
fn age_percentiles_count_every_reading() {
    let mut world = world(SightBudget::MaxAgeFrames(200));
    guard(&mut world);
    thief(&mut world, at(5.0, 0.0));
    run(&mut world, 600);
    let totals = world.sight_totals();
    assert_eq!((totals.pairs_checked, totals.age_p50, totals.age_p99, totals.age_max), (3, 99, 197, 199));
}

#[test]
fn a_heap_on_one_point_is_bounded_and_reported() {
    let mut world = world_with(EVERY_FRAME, |def| def.perception.targets_per_cell = 100);
    guard(&mut world);
    for _ in 0..900 {
        thief(&mut world, at(5.0, 1.0));
    }
    assert_eq!(run(&mut world, 3).len(), 8);
    let mut overflows = Vec::new();
    world.overflows(|overflow| overflows.push((overflow.setting, overflow.count)));
    assert_eq!(overflows, [("perception.targets_per_cell", 800)]);
}
