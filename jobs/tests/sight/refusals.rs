//! Bad input names its cause and changes nothing.

use throng::{
    AgentDef, Error, Faction, Ray, SightBudget, SightDef, TargetDef, TargetPoints, Vec3, World, WorldDef,
};

use crate::stage::*;

fn refused_field<T: std::fmt::Debug>(result: Result<T, Error>) -> &'static str {
    match result {
        Err(Error::InvalidValue { field, .. } | Error::Full { setting: field, .. }) => field,
        other => panic!("not refused for a value: {other:?}"),
    }
}

#[test]
fn bad_sight_names_the_field_and_the_agent() {
    type Edit = fn(&mut SightDef);
    let cases: [(&str, Edit); 8] = [
        ("sight.range", |def| def.range = f32::NAN),
        ("sight.lose_range", |def| def.lose_range = Some(29.0)),
        ("sight.fov_degrees", |def| def.fov_degrees = 361.0),
        ("sight.vertical_fov_degrees", |def| def.vertical_fov_degrees = Some(-1.0)),
        ("sight.near_radius", |def| def.near_radius = 31.0),
        ("sight.eye_height", |def| def.eye_height = f32::INFINITY),
        ("sight.memory_seconds", |def| def.memory_seconds = -1.0),
        ("sight.hearing", |def| def.hearing = f32::NAN),
    ];
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let hash = world.state_hash();
    for (field, edit) in cases {
        let mut def = SightDef::default();
        edit(&mut def);
        assert_eq!(refused_field(world.spawn(&AgentDef::default().sight(def))), field);
        let message = world.set_sight(guard, &def).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{guard}: `{field}`")), "{message}");
    }
    assert_eq!((world.state_hash(), world.sight(guard)), (hash, Ok(SightDef::default())));
}

#[test]
fn other_bad_calls_change_nothing() {
    let mut world = world_with(EVERY_FRAME, |def| {
        def.capacity.perceivers = Some(1);
        def.perception.reports_per_frame = 0;
        def.perception.queries_per_frame = 0;
    });
    let guard = guard(&mut world);
    let thief = thief(&mut world, Vec3::X);
    (0..256).for_each(|_| _ = thief_with(&mut world, Vec3::X, player()));
    let hash = world.state_hash();
    let mut unknown_kind = TargetDef::default();
    unknown_kind.kind = 16;

    for heights in [&[][..], &[1.0; 7], &[f32::NAN]] {
        assert_eq!(refused_field(TargetPoints::heights(heights)), "target.points");
    }
    assert_eq!(refused_field(world.set_target(thief, &unknown_kind)), "target.kind");
    assert_eq!(refused_field(world.set_target(thief, &player())), "target.priority");
    assert_eq!(refused_field(world.set_sight(thief, &SightDef::default())), "capacity.perceivers");
    assert_eq!(refused_field(world.set_wants_to_see(GUARDS, Faction(64), true)), "targets");
    assert_eq!(
        refused_field(world.set_sight_budget(SightBudget::MaxAgeFrames(0))),
        "perception.max_age_frames"
    );
    assert_eq!(refused_field(world.report_noise(thief, Vec3::NAN, 1.0)), "position");
    assert_eq!(refused_field(world.report_noise(thief, Vec3::X, -1.0)), "radius");
    assert_eq!(refused_field(world.report_noise(thief, Vec3::X, 1.0)), "perception.reports_per_frame");
    assert_eq!(refused_field(world.queue_line_of_sight(&Ray::new(Vec3::X, Vec3::NAN))), "ray.to");
    assert_eq!(refused_field(world.queue_line_of_sight(&Ray::default())), "perception.queries_per_frame");
    assert_eq!(world.sighting(thief, guard), Err(Error::MissingPart { agent: thief, part: "sight" }));
    assert_eq!(world.remove_target(guard), Err(Error::MissingPart { agent: guard, part: "target" }));
    assert!(!world.wants_to_see(Faction(200), GUARDS) && !world.wants_to_see(GUARDS, Faction(65)));
    assert_eq!(world.state_hash(), hash);

    let mut def = WorldDef::default();
    def.perception.tracked_targets = 65;
    assert_eq!(refused_field(World::new(&def)), "perception.tracked_targets");
}

#[test]
fn the_largest_and_smallest_settings_work() {
    let mut world = world_with(EVERY_FRAME, |def| {
        let perception = &mut def.perception;
        perception.tracked_targets = 64;
        perception.priority_targets = 16;
        perception.cell_size = 0.5;
    });
    let far = Vec3::splat(99_000.0);
    let mut instant = SightDef::new(10_000.0, 360.0);
    instant.memory_seconds = 0.0;
    instant.notice_seconds = 0.0;
    instant.calm_seconds = 0.0;
    let guards = [instant, instant, SightDef::new(0.0, 0.0)].map(|def| guard_with(&mut world, far, def));
    world.set_facing(guards[0], Vec3::Y).unwrap();
    for i in 0..100 {
        let mut def = TargetDef::new(TargetPoints::heights(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]).unwrap());
        def.priority = i < 20;
        thief_with(&mut world, far - at(i as f32 * 90.0, 1.0), def);
    }
    assert_eq!(run(&mut world, 2).len(), 160);
    assert!(world.sightings(guards[0]).unwrap().all(|sighting| sighting.awareness == 1.0));
    world.set_wants_to_see(GUARDS, THIEVES, false).unwrap();
    assert_eq!(run(&mut world, 1).len(), 320, "each is lost and forgotten at once");
}

#[test]
fn animating_a_stance_reuses_its_room() {
    let mut world = world(EVERY_FRAME);
    let guard = guard(&mut world);
    let bytes = world.memory_used();
    for step in 0..2000 {
        let mut def = SightDef::default();
        def.eye_height = step as f32 * 0.001;
        world.set_sight(guard, &def).unwrap();
        assert_eq!(world.sight(guard), Ok(def));
    }
    assert_eq!(world.memory_used(), bytes);
}
