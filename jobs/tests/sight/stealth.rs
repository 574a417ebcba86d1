//! Visibility factors, what a faction learns and when, and noises that rouse or mislead.

use throng::SightEventKind::*;
use throng::{AgentId, Decision, LostReason, MemorySource, Serial, SightBudget, SightDef, Vec3, World};

use crate::stage::*;

fn belief(world: &World, target: AgentId) -> Option<(Vec3, MemorySource)> {
    world
        .threats(GUARDS)
        .unwrap()
        .find(|threat| threat.target == target)
        .map(|threat| (threat.position, threat.source))
}

#[test]
fn visibility_scales_the_ranges() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let thieves = [at(14.9, 0.0), at(15.1, 0.0), at(0.1, 0.0)].map(|position| thief(&mut world, position));
    world.set_visibilities(&thieves, &[0.5, 0.5, 0.0]).unwrap();
    assert_eq!(run(&mut world, 2), [(Seen, thieves[0])]);
    let decision = world.explain(guard, thieves[1]).unwrap().decision;
    assert_eq!(decision, Decision::OutOfRange { distance: 15.1, limit: 15.0 });
    // The lose-sight range is half of 33 m.
    world.set_position(thieves[0], at(16.4, 0.0)).unwrap();
    assert_eq!(run(&mut world, 2), []);
    world.set_visibility(thieves[0], 0.49).unwrap();
    assert_eq!(run(&mut world, 2), [(Lost(LostReason::OutOfRange), thieves[0])]);
}

#[test]
fn visibility_scales_how_fast_awareness_rises() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(11.0, 0.0));
    world.set_visibility(thief, 0.4).unwrap();
    run(&mut world, 61);
    // At 11 m of 33, the gain is 3/4 a second.
    assert!((world.sighting(guard, thief).unwrap().awareness - 0.3).abs() < 0.002);
}

#[test]
fn a_bad_factor_is_refused_alone_and_factors_are_saved() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let [a, b] = [5.0, 6.0].map(|x| thief(&mut world, at(x, 0.0)));
    let error = world.set_visibilities(&[a, guard, b], &[f32::NAN, 0.5, 0.25]).unwrap_err();
    assert!(error.to_string().contains("visibility"), "{error}");
    let mut patched = world_with(EVERY_FRAME, |def| def.perception.tracked_targets = 3);
    patched.load(&world.snapshot().unwrap()).unwrap();
    assert_eq!([a, b].map(|thief| patched.visibility(thief).unwrap()), [1.0, 0.25]);
}

#[test]
fn a_faction_learns_of_a_target_when_a_member_becomes_aware() {
    let mut world = world(SightBudget::default());
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(22.0, 0.0));
    for _ in 0..120 {
        run(&mut world, 1);
        assert_eq!(belief(&world, thief).is_some(), world.sighting(guard, thief).unwrap().awareness >= 0.5);
    }
    assert_eq!(belief(&world, thief), Some((at(22.0, 0.0), MemorySource::Sight)));
}

#[test]
fn with_no_time_to_notice_the_faction_learns_at_once() {
    let mut world = world(EVERY_FRAME);
    let mut alert = SightDef::default();
    alert.notice_seconds = 0.0;
    guard_with(&mut world, Vec3::ZERO, alert);
    let thief = thief(&mut world, at(22.0, 0.0));
    run(&mut world, 1);
    assert!(belief(&world, thief).is_some());
}

#[test]
fn soft_noises_add_up_until_the_faction_knows() {
    let mut world = world_with(EVERY_FRAME, |def| def.perception.noise_awareness = 0.2);
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(-5.0, 0.0));
    for expected in [0.2, 0.4, 0.6] {
        world.report_noise(thief, at(-5.0, 0.0), 9.0).unwrap();
        world.step(0.0, &Serial).unwrap();
        assert!((world.memory(guard, thief).unwrap().unwrap().awareness - expected).abs() < 1e-4);
        assert_eq!(belief(&world, thief).is_some(), expected > 0.5);
    }
}

#[test]
fn a_thrown_stone_is_heard_remembered_and_forgotten() {
    let mut world = world(SightBudget::default());
    let guard = guard(&mut world);
    guard_with(&mut world, at(50.0, 0.0), SightDef::default());
    for place in [at(3.0, 4.0), at(-3.0, 4.0)] {
        world.report_noise(AgentId::NONE, place, 9.0).unwrap();
        assert_eq!(run(&mut world, 1), [(Heard, AgentId::NONE)]);
        let known: Vec<_> =
            world.memories(guard).unwrap().map(|memory| (memory.target, memory.position)).collect();
        assert_eq!(known, [(AgentId::NONE, place)]);
    }
    assert_eq!(world.threats(GUARDS).unwrap().count(), 0);
    assert_eq!(run(&mut world, 400), [(Forgotten, AgentId::NONE)]);
}

#[test]
fn a_decoy_moves_no_belief_while_the_thief_is_in_view() {
    for budget in [SightBudget::default(), SightBudget::MaxAgeFrames(30), SightBudget::RaysPerFrame(1)] {
        let mut world = world(budget);
        let _ = guard(&mut world);
        // He hears the decoy, and never sees the thief.
        guard_with(&mut world, at(12.0, 20.0), SightDef::default());
        let thief = thief(&mut world, at(8.0, 0.0));
        let decoy = at(8.0, 17.0);
        run(&mut world, 120);
        for frame in 0..240 {
            if frame % 29 == 0 {
                world.report_noise(thief, decoy, 40.0).unwrap();
            }
            run(&mut world, 1);
            assert_eq!(belief(&world, thief), Some((at(8.0, 0.0), MemorySource::Sight)), "{budget:?}");
        }
        world.set_position(thief, at(-8.0, 0.0)).unwrap();
        run(&mut world, 60);
        world.report_noise(thief, decoy, 40.0).unwrap();
        run(&mut world, 1);
        assert_eq!(belief(&world, thief), Some((decoy, MemorySource::Noise)));
    }
}
