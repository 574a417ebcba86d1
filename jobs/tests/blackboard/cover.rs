//! Cover: validity, claims and events, in scenes worked out on paper.

use throng::Stance::{Crouched, Standing};
use throng::Validity::{Exposed, NotCheckedYet, Valid};
use throng::fields::Field;
use throng::glam::vec3;
use throng::{
    AgentDef, CoverDef, CoverEventKind, CoverId, DebugKind, Error, ObstacleDef, Quat, Shape, Validity, Vec3,
};

use crate::{GUARDS, HIDERS, Yard, wall};

/// With one point, at the origin, that is checked every frame.
fn yard_with_cover(boxes: &[(Vec3, Vec3)]) -> (Yard, CoverId) {
    let mut yard = Yard::new(boxes, |def| def.blackboard.cover.max_age_frames = 1);
    let cover = yard.world.add_cover(&CoverDef::at(Vec3::ZERO)).unwrap();
    (yard, cover)
}

/// Crouched and standing, after one more frame.
fn next(yard: &mut Yard, cover: CoverId) -> [Validity; 2] {
    yard.run(1);
    [Crouched, Standing].map(|stance| yard.world.cover_status(cover, HIDERS, stance).unwrap().validity)
}

#[test]
fn a_low_wall_hides_only_those_who_crouch_and_a_sign_nobody() {
    let sign = (vec3(0.9, 1.3, -5.0), vec3(1.1, 3.0, 5.0));
    for (shelter, expected) in [(wall(1.2), [Valid, Exposed]), (wall(2.0), [Valid; 2]), (sign, [Exposed; 2])]
    {
        let (mut yard, cover) = yard_with_cover(&[shelter]);
        yard.guard(Vec3::X * 10.0);
        let status = yard.world.cover_status(cover, HIDERS, Crouched).unwrap();
        assert_eq!((status.validity, status.age_frames), (NotCheckedYet, None));
        assert_eq!(yard.world.nearest_cover(HIDERS, Crouched, Vec3::ZERO, 5.0), Ok(None));
        assert_eq!(next(&mut yard, cover), expected);
        assert_eq!(yard.world.cover_status(cover, GUARDS, Standing).unwrap().validity, Valid);
    }
}

#[test]
fn a_far_threat_counts_as_much_as_the_nearest_until_it_is_out_of_range() {
    let (mut yard, cover) = yard_with_cover(&[wall(2.0)]);
    yard.guard(Vec3::X * 2.0);
    let far = yard.guard(Vec3::X * -30.0);
    assert_eq!(next(&mut yard, cover), [Exposed; 2]);
    assert_eq!(yard.world.cover_status(cover, HIDERS, Crouched).unwrap().exposed_to, Some(far));
    yard.hear(far, Vec3::X * -30.01);
    assert_eq!(next(&mut yard, cover), [Valid; 2]);
}

#[test]
fn cover_is_judged_by_where_threats_are_believed_to_be() {
    let (mut yard, cover) = yard_with_cover(&[wall(2.0)]);
    let guard = yard.guard(Vec3::X * 10.0);
    yard.world.set_position(guard, Vec3::X * -3.0).unwrap();
    assert_eq!(next(&mut yard, cover), [Valid; 2]);
    yard.world.set_position(guard, Vec3::X * 10.0).unwrap();
    yard.hear(guard, Vec3::X * -3.0);
    assert_eq!(next(&mut yard, cover), [Exposed; 2]);
}

#[test]
fn the_last_exposer_settles_a_point_with_one_line() {
    let (mut yard, cover) = yard_with_cover(&[wall(2.0)]);
    for z in 0..40 {
        yard.guard(vec3(5.0, 0.0, z as f32 * 0.1));
    }
    yard.guard(Vec3::X * -25.0);
    for _ in 0..2 {
        assert_eq!(next(&mut yard, cover), [Exposed; 2]);
    }
    assert_eq!(yard.world.blackboard_stats().cover_queries, 1);
}

#[test]
fn a_field_answers_for_the_level_and_a_door_still_blocks() {
    // The file was baked for this box, from 1.6 m above the origin.
    let (mut yard, cover) = yard_with_cover(&[(vec3(5.0, 0.0, -4.0), vec3(6.0, 4.0, 4.0))]);
    yard.world.set_field(Field::from_bytes(include_bytes!("../data/wall-exact-v1.field")).unwrap()).unwrap();
    let guard = yard.guard(Vec3::X * 9.0);
    assert_eq!(next(&mut yard, cover), [Valid; 2]);
    assert_eq!(yard.world.blackboard_stats().answered_by_field, 1);

    yard.hear(guard, Vec3::X * 3.0);
    let shape = yard.world.add_shape(Shape::cuboid(vec3(0.1, 2.0, 1.0)).unwrap());
    let door = yard.world.add_obstacle(&ObstacleDef::new(shape, Vec3::X)).unwrap();
    assert_eq!(next(&mut yard, cover), [Valid; 2]);
    assert_eq!(yard.world.blackboard_stats().answered_by_field, 1);
    yard.world.set_obstacle_pose(door, vec3(1.0, 0.0, 3.0), Quat::IDENTITY).unwrap();
    assert_eq!(next(&mut yard, cover), [Exposed; 2]);
}

#[test]
fn a_claimant_is_told_once_of_each_exposure() {
    let (mut yard, cover) = yard_with_cover(&[wall(1.2)]);
    let hider = yard.lookout;
    let guard = yard.guard(Vec3::X * 10.0);
    let events_in_three_frames = |yard: &mut Yard| {
        let frame = |_| {
            yard.run(1);
            yard.world.cover_events().map(|event| (event.agent, event.cover, event.kind)).collect::<Vec<_>>()
        };
        (0..3).flat_map(frame).collect::<Vec<_>>()
    };
    let exposure = [(hider, cover, CoverEventKind::Exposed(guard))];
    yard.world.claim_cover(hider, cover, Crouched).unwrap();
    for _ in 0..2 {
        assert_eq!(events_in_three_frames(&mut yard), []);
        yard.hear(guard, Vec3::X * -5.0);
        assert_eq!(events_in_three_frames(&mut yard), exposure);
        yard.hear(guard, Vec3::X * 10.0);
    }
    yard.world.claim_cover(hider, cover, Standing).unwrap();
    assert_eq!(events_in_three_frames(&mut yard), exposure);
}

#[test]
fn a_point_has_one_claimant_and_an_agent_one_point() {
    let (mut yard, near) = yard_with_cover(&[]);
    let far = yard.world.add_cover(&CoverDef::at(Vec3::X * 900.0)).unwrap();
    yard.run(1);
    let world = &mut yard.world;
    let [first, second] = [(); 2].map(|()| world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap());
    world.claim_cover(first, near, Crouched).unwrap();
    assert_eq!(
        world.claim_cover(second, near, Standing),
        Err(Error::CoverTaken { cover: near, claimant: first })
    );
    assert_eq!(world.nearest_cover(HIDERS, Crouched, Vec3::ZERO, f32::INFINITY), Ok(Some(far)));

    world.claim_cover(first, far, Standing).unwrap();
    assert_eq!([near, far].map(|id| world.cover(id).unwrap().claim), [None, Some((first, Standing))]);
    world.despawn(first).unwrap();
    let heir = world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    assert_eq!((world.cover(far).unwrap().claim, world.release_cover(heir)), (None, Ok(None)));

    world.claim_cover(second, near, Crouched).unwrap();
    assert_eq!(world.remove_cover(near), Ok(Some(second)));
    let replacement = world.add_cover(&CoverDef::at(Vec3::ZERO)).unwrap();
    assert_eq!((world.claimed_cover(second), world.cover(near)), (Ok(None), Err(Error::StaleCover(near))));
    assert_eq!(world.cover_status(replacement, HIDERS, Crouched).unwrap().validity, NotCheckedYet);
}

#[test]
fn a_world_with_no_room_for_cover_runs_and_can_grow() {
    let mut yard =
        Yard::new(&[], |def| (def.capacity.cover_points, def.blackboard.cover.factions) = (0, 0b01));
    yard.guard(Vec3::X);
    yard.world.set_seeks_cover(yard.lookout, true).unwrap();
    yard.run(2);
    assert_eq!(yard.world.nearest_cover(HIDERS, Standing, Vec3::ZERO, f32::INFINITY), Ok(None));
    let full = Error::Full { setting: "capacity.cover_points", capacity: 0 };
    assert_eq!(yard.world.add_cover(&CoverDef::default()), Err(full));

    let mut capacity = yard.world.def().capacity;
    capacity.cover_points = 1;
    yard.world.grow(capacity).unwrap();
    let cover = yard.world.add_cover(&CoverDef::default()).unwrap();
    assert_eq!(next(&mut yard, cover), [Exposed; 2]);
    assert_eq!(yard.world.cover_status(cover, GUARDS, Standing).unwrap().validity, NotCheckedYet);
}

#[test]
fn each_stance_is_drawn_in_the_colour_of_its_answer() {
    let (mut yard, _) = yard_with_cover(&[wall(1.2)]);
    yard.guard(Vec3::X * 10.0);
    yard.run(1);
    let mut parts = Vec::new();
    yard.world.debug_lines(DebugKind::Cover, |line| parts.push((line.to.y, line.color[1] > line.color[0])));
    assert_eq!(parts, [(0.9, true), (1.6, false)]);
}
