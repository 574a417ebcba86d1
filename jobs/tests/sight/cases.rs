//! Faults that users of other engines have met.

use throng::LostReason::*;
use throng::SightEventKind::*;
use throng::{
    AgentId, ObstacleDef, Quat, Shape, SightBudget, SightDef, TargetDef, TargetPoints, Vec3, Visibility,
    World,
};

use crate::stage::*;

/// 60 guards, each with the same 8 thieves in view.
fn watched_crowd(rays: u32) -> (World, Vec<AgentId>, Vec<AgentId>) {
    let mut world = world(SightBudget::RaysPerFrame(rays));
    let guards =
        (0..60).map(|i| guard_with(&mut world, at(0.0, i as f32 * 0.1), SightDef::default())).collect();
    let thieves = (0..8).map(|i| thief(&mut world, at(15.0, i as f32))).collect();
    (world, guards, thieves)
}

#[test]
fn sixty_rays_a_frame_check_480_pairs_in_every_8_frames() {
    let (mut world, guards, thieves) = watched_crowd(60);
    // The first round finds out what each look costs.
    assert_eq!(run(&mut world, 16).len(), 480);
    for _ in 0..40 {
        assert_eq!(run(&mut world, 1), []);
        assert_eq!((world.sight_stats().rays, world.sight_stats().pairs_checked), (60, 60));
    }
    for (&guard, &thief) in guards.iter().flat_map(|guard| thieves.iter().map(move |thief| (guard, thief))) {
        let sighting = world.sighting(guard, thief).unwrap();
        // A look that is split over two frames has the age of the first.
        assert!(sighting.visibility == Visibility::Seen && sighting.age_frames <= Some(8));
    }
}

#[test]
fn one_ray_a_frame_reaches_every_pair() {
    let (mut world, ..) = watched_crowd(1);
    // Unfinished looks have every other ray, so a first round takes up to twice as long.
    let events = run(&mut world, 2 * 480);
    assert!(events.len() == 480 && events.iter().all(|event| event.0 == Seen), "{}", events.len());
    assert_eq!(world.sight_totals().rays, 2 * 480);
    assert_eq!(run(&mut world, 500), []);
}

#[test]
fn no_rays_a_frame_casts_none() {
    let (mut world, guards, thieves) = watched_crowd(0);
    assert_eq!(run(&mut world, 50), []);
    assert_eq!(world.sight_totals().rays, 0);
    assert_eq!(visibility(&world, guards[59], thieves[0]), Visibility::NotCheckedYet);
    assert_eq!(world.sight_stats().backlog, 40);
}

#[test]
fn a_newcomer_in_a_despawned_targets_slot_inherits_nothing() {
    let mut world = world(SightBudget::default());
    build_wall(&mut world, 20.0, 3.0);
    let guard = guard(&mut world);
    let first = thief(&mut world, at(5.0, 0.0));
    assert_eq!(run(&mut world, 60), [(Seen, first)]);
    world.despawn(first).unwrap();
    let second = thief(&mut world, at(25.0, 0.0));
    assert_eq!(second.slot(), first.slot());
    assert_eq!(run(&mut world, 60), [(Lost(Despawned), first)]);
    let sighting = world.sighting(guard, second).unwrap();
    assert_eq!((sighting.visibility, sighting.awareness), (Visibility::Hidden, 0.0));
    assert_eq!(world.memory(guard, second), Ok(None));
}

#[test]
fn a_target_enters_leaves_and_returns() {
    let mut world = world(SightBudget::default());
    let _ = guard(&mut world);
    let thief = thief(&mut world, bearing(90.0, 9.0));
    let mut events = Vec::new();
    for degrees in [90.0, 50.0, 70.0, 100.0, 0.0] {
        world.set_position(thief, bearing(degrees, 9.0)).unwrap();
        events.extend(run(&mut world, 12));
    }
    assert_eq!(events, [(Seen, thief), (Lost(OutOfCone), thief), (Seen, thief)]);
}

#[test]
fn wide_cones_see_behind() {
    for (fov, degrees, seen) in
        [(270.0, 130.0, true), (270.0, 140.0, false), (360.0, 180.0, true), (360.0, 97.0, true)]
    {
        for side in [-1.0, 1.0] {
            let mut world = world(EVERY_FRAME);
            guard_with(&mut world, Vec3::ZERO, SightDef::new(30.0, fov));
            thief(&mut world, bearing(side * degrees, 20.0));
            assert_eq!(run(&mut world, 1).len(), usize::from(seen), "{degrees} degrees off a cone of {fov}");
        }
    }
}

#[test]
fn a_low_wall_shows_a_standing_head_and_hides_a_crouch() {
    let stance = |heights: &[f32]| TargetDef::new(TargetPoints::heights(heights).unwrap());
    let mut world = world(EVERY_FRAME);
    build_wall(&mut world, 9.0, 1.2);
    let guard = guard(&mut world);
    let thief = thief_with(&mut world, at(10.0, 0.0), stance(&[1.7, 1.0, 0.5]));
    assert_eq!(run(&mut world, 2), [(Seen, thief)]);
    assert_eq!(world.sighting(guard, thief).unwrap().visible_fraction, 1.0 / 3.0);
    world.set_target(thief, &stance(&[1.0, 0.5])).unwrap();
    assert_eq!(run(&mut world, 2), [(Lost(Blocked), thief)]);

    // From higher up, the crouched head shows over the wall: 1 + 4 x 0.08 > 1.2.
    let mut raised = SightDef::default();
    raised.eye_height = 5.0;
    world.set_sight(guard, &raised).unwrap();
    assert_eq!(run(&mut world, 2), [(Seen, thief)]);
}

#[test]
fn a_closing_door_leaves_the_last_known_position() {
    let mut world = world(SightBudget::default());
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(10.0, 0.5));
    world.set_velocity(thief, at(0.0, -1.5)).unwrap();
    let shape = world.add_shape(Shape::cuboid(Vec3::new(0.05, 2.0, 2.0)).unwrap());
    let door = world.add_obstacle(&ObstacleDef::new(shape, at(5.0, 9.0))).unwrap();
    assert_eq!(run(&mut world, 12), [(Seen, thief)]);

    world.set_obstacle_pose(door, at(5.0, 0.0), Quat::IDENTITY).unwrap();
    world.set_position(thief, at(11.0, -0.5)).unwrap();
    assert_eq!(run(&mut world, 60), [(Lost(Blocked), thief)]);
    let memory = world.memory(guard, thief).unwrap().unwrap();
    assert_eq!((memory.position, memory.velocity, memory.seen), (at(10.0, 0.5), at(0.0, -1.5), false));
    assert!((memory.age_seconds - 1.0).abs() < 0.01);
}

#[test]
fn a_memory_of_five_seconds_is_forgotten_once_and_on_time() {
    let mut world = world(SightBudget::MaxAgeFrames(7));
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(10.0, 0.0));
    run(&mut world, 7);
    world.set_position(thief, at(100.0, 0.0)).unwrap();
    assert_eq!(run(&mut world, 1), [(Lost(OutOfRange), thief)]);
    assert_eq!(run(&mut world, 299), []);
    assert_eq!(run(&mut world, 1), [(Forgotten, thief)]);
    assert_eq!(run(&mut world, 700), []);
    assert_eq!(world.memory(guard, thief), Ok(None));
}

#[test]
fn swaying_across_the_range_does_not_flicker() {
    let mut world = world(EVERY_FRAME);
    let _ = guard(&mut world);
    let thief = thief(&mut world, at(31.0, 0.0));
    let mut events = run(&mut world, 3);
    assert_eq!(events, []);
    for frame in 0..200 {
        world.set_position(thief, at(30.0 + (frame as f32).sin(), 0.0)).unwrap();
        events.extend(run(&mut world, 1));
    }
    assert_eq!(events, [(Seen, thief)]);
    world.set_position(thief, at(33.1, 0.0)).unwrap();
    assert_eq!(run(&mut world, 1), [(Lost(OutOfRange), thief)]);
}
