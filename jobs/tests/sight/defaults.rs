//! The default settings, with bodies, tick rates and crowds other than the usual.

use throng::SightEventKind::*;
use throng::{
    AgentDef, AgentId, BodyDef, Level, LostReason, Mesh, Serial, SightBudget, SightDef, TargetDef, Vec3,
    Visibility, World,
};

use crate::stage::*;

fn body(radius: f32, height: f32) -> BodyDef {
    let mut body = BodyDef::default().size(radius, height);
    body.host_moved = true;
    body
}

fn thief_of(world: &mut World, position: Vec3, body: BodyDef) -> AgentId {
    world.spawn(&AgentDef::at(position).faction(THIEVES).body(body).target(TargetDef::default())).unwrap()
}

#[test]
fn a_wide_body_is_seen_round_a_thin_pillar_however_it_faces() {
    for (radius, pillar) in [(2.5, 0.6), (0.8, 0.4), (8.0, 3.0)] {
        for degrees in (0..90).step_by(15) {
            let mut world = world(EVERY_FRAME);
            let half = at(pillar, pillar) / 2.0;
            world.set_level(Level::new(
                &Mesh::cuboid(at(11.0, 0.0) - half, (at(11.0, 0.0) + half).with_y(50.0)).unwrap(),
            ));
            let _ = guard(&mut world);
            let slim = thief_of(&mut world, at(14.0, 0.0), body(0.3, 1.8));
            let wide = thief_of(&mut world, at(12.0 + pillar + radius, 0.0), body(radius, 2.5 * radius));
            world.set_facing(wide, bearing(degrees as f32, 1.0)).unwrap();
            assert_eq!(run(&mut world, 3), [(Seen, wide)], "{radius} m at {degrees} degrees, and not {slim}");
        }
    }
}

#[test]
fn a_small_body_hides_behind_a_low_wall_until_it_grows() {
    let mut world = world(EVERY_FRAME);
    build_wall(&mut world, 9.0, 1.0);
    let _ = guard(&mut world);
    let thief = thief_of(&mut world, at(10.0, 0.0), body(0.2, 0.5));
    assert_eq!(run(&mut world, 2), []);
    world.set_body(thief, &body(0.3, 1.8)).unwrap();
    assert_eq!(run(&mut world, 2), [(Seen, thief)]);
    world.set_body(thief, &body(0.2, 0.9)).unwrap();
    assert_eq!(run(&mut world, 2), [(Lost(LostReason::Blocked), thief)]);
    assert_eq!(world.target(thief), Ok(TargetDef::default()));
}

#[test]
fn a_small_body_sees_from_its_own_height_unless_told_otherwise() {
    let mut world = world(EVERY_FRAME);
    build_wall(&mut world, 1.0, 1.0);
    let rat =
        world.spawn(&AgentDef::at(Vec3::ZERO).body(body(0.2, 0.45)).sight(SightDef::default())).unwrap();
    let thief = thief(&mut world, at(10.0, 0.0));
    assert_eq!(run(&mut world, 2), []);
    assert!((world.eye(rat).unwrap().y - 0.4).abs() < 1e-6);
    let mut periscope = SightDef::default();
    periscope.eye_height = 1.6;
    world.set_sight(rat, &periscope).unwrap();
    assert_eq!(run(&mut world, 2), [(Seen, thief)]);
}

#[test]
fn a_fifth_of_a_second_in_view_is_seen_at_any_tick_rate_and_phase() {
    for hertz in [2, 5, 10, 20, 30, 50, 60, 144] {
        let frames = (hertz / 5).max(1);
        for phase in 0..frames + 2 {
            let mut world = world(SightBudget::default());
            (0..50).for_each(|_| _ = guard(&mut world));
            let thief = thief(&mut world, at(-9.0, 0.0));
            let mut seen = 0;
            for frame in 0..phase + frames {
                world.set_position(thief, at(if frame < phase { -9.0 } else { 9.0 }, 0.0)).unwrap();
                world.step(1.0 / hertz as f32, &Serial).unwrap();
                seen += world.sight_events().count();
            }
            assert_eq!(seen, 50, "at {hertz} Hz from frame {phase}");
        }
    }
}

#[test]
fn a_long_frame_in_a_large_world_lets_everyone_look() {
    let mut world = world_with(SightBudget::default(), |def| def.capacity.agents = 5000);
    (0..5000).for_each(|row| _ = guard_with(&mut world, at(row as f32, 0.0), SightDef::default()));
    run(&mut world, 2);
    world.step(0.5, &Serial).unwrap();
    assert_eq!(world.sight_stats().looks, 5000);
}

#[test]
fn no_query_lists_a_despawned_target() {
    let mut world = world(SightBudget::default());
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(9.0, 0.0));
    run(&mut world, 120);
    assert_eq!(world.threats(GUARDS).unwrap().count(), 1);
    world.despawn(thief).unwrap();
    let mut events = Vec::new();
    for _ in 0..24 {
        assert_eq!(visibility(&world, guard, thief), Visibility::NotTracked);
        assert_eq!(world.sightings(guard).unwrap().count() + world.memories(guard).unwrap().count(), 0);
        assert_eq!(world.threats(GUARDS).unwrap().count(), 0);
        events.extend(run(&mut world, 1));
    }
    assert_eq!(events, [(Lost(LostReason::Despawned), thief)]);
}

#[test]
fn every_noise_reaches_every_listener_and_each_memory_is_forgotten_once() {
    let mut world = world_with(SightBudget::default(), |def| def.capacity.agents = 3100);
    let mut guards: Vec<_> = (0..3000)
        .map(|row| guard_with(&mut world, at((row % 50) as f32, (row / 50) as f32), SightDef::default()))
        .collect();
    // One more than a memory holds.
    let thieves: Vec<_> = (0..13).map(|_| thief(&mut world, at(-500.0, 0.0))).collect();
    thieves.iter().for_each(|&thief| world.report_noise(thief, Vec3::ZERO, 200.0).unwrap());
    world.step(DT, &Serial).unwrap();
    // Events stay whole when rows move.
    world.despawn(guards[5]).unwrap();
    guards.sort();
    for thief in thieves {
        let heard = world.sight_events().filter(|event| (event.kind, event.target) == (Heard, thief));
        let mut heard: Vec<_> = heard.map(|event| event.observer).collect();
        heard.sort();
        assert_eq!(heard, guards);
    }
    let last = world.sight_events().filter(|event| event.observer == guards[2999]).map(|event| event.kind);
    assert_eq!(last.collect::<Vec<_>>(), [&[Heard; 13][..], &[Forgotten]].concat());
    world.overflows(|overflow| panic!("{overflow:?}"));
}
