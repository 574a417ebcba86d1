use glam::{Vec3, vec3};
use throng::BodyDef;
use throng_scenes::{Geometry, Ground, LevelGround, Random, SceneError};

use crate::{Oracle, assert_refused};

fn yard(side: f32) -> Geometry {
    let mut yard = Geometry::default();
    yard.add_floor(vec3(-side / 2.0, 0.0, -side / 2.0), side, side);
    yard
}

fn ground_for(geometry: &Geometry, body: &BodyDef, walkers: usize) -> Result<LevelGround, SceneError> {
    LevelGround::new(&geometry.level()?, body, &Default::default(), walkers)
}

fn ground(geometry: &Geometry) -> LevelGround {
    ground_for(geometry, &BodyDef::default(), 0).unwrap()
}

fn spots(ground: &LevelGround) -> impl Iterator<Item = Vec3> {
    let mut random = Random::new(0, "test");
    (0..4000).map(move |_| ground.spot(&mut random))
}

/// A deck on the +X half of a yard, and a ramp up to it along the -Z edge.
fn deck(rise: f32, degrees: f32) -> Geometry {
    let mut level = yard(30.0);
    let run = rise / degrees.to_radians().tan();
    level.add_box(vec3(0.0, rise - 0.2, -14.0), vec3(14.0, rise, 14.0));
    level.add_quad([
        vec3(-run, 0.0, -14.0),
        vec3(-run, 0.0, -10.0),
        vec3(0.0, rise, -10.0),
        vec3(0.0, rise, -14.0),
    ]);
    level
}

#[test]
fn a_floor_with_no_way_up_is_taken_only_by_a_crowd_that_needs_it() {
    let upstairs = |degrees, walkers| {
        let ground = ground_for(&deck(3.0, degrees), &BodyDef::default(), walkers).unwrap();
        spots(&ground).any(|spot| spot.y > 2.9)
    };
    assert_eq!([upstairs(40.0, 10), upstairs(50.0, 10), upstairs(50.0, 1400)], [true, false, true]);
}

#[test]
fn spots_are_drawn_evenly() {
    let mut level = yard(20.0);
    level.add_box(vec3(3.0, 0.0, 3.0), vec3(3.5, 1.0, 3.5));
    let mut counts = [0; 4];
    spots(&ground(&level))
        .for_each(|spot| counts[usize::from(spot.x > 0.0) + 2 * usize::from(spot.z > 0.0)] += 1);
    // Four standard deviations.
    assert!(counts.iter().all(|count| (890..1110).contains(count)), "{counts:?}");
}

#[test]
fn nobody_stands_in_a_solid_or_on_its_roof() {
    // The last block is sunk into the yard and covers most of it, so its top is taken for the level's main floor.
    for (half, bottom, highest) in [(4.0, 0.0, 0.0), (9.0, -1.0, 0.0), (13.0, -1.0, 4.0)] {
        let mut level = yard(32.0);
        level.add_box(vec3(-half, bottom, -half), vec3(half, 4.0, half));
        let ground = ground(&level);
        let outside = |point: Vec3| point.y > 3.9 || point.abs().max_element() > half + 0.29;
        assert!(spots(&ground).all(|point| point.y < highest + 0.02 && outside(point)), "{half}");
    }
}

#[test]
fn a_crowd_takes_the_streets_although_the_rooftops_are_larger() {
    let mut level = yard(40.0);
    level.add_box(vec3(-20.0, -1.0, -20.0), vec3(20.0, 6.0, 5.0));
    level.add_box(vec3(-20.0, -1.0, 17.0), vec3(20.0, 3.0, 20.0));
    let ground = ground(&level);
    assert!(spots(&ground).all(|point| point.y.abs() < 0.02 && (5.0..17.0).contains(&point.z)));
}

#[test]
fn floors_may_be_wound_either_way_and_lie_far_out() {
    let mut level = deck(3.0, 30.0);
    let area = ground(&level).area();
    level
        .vertices
        .iter_mut()
        .for_each(|vertex| *vertex = (Vec3::from(*vertex) + vec3(5000.0, 0.0, -5000.0)).into());
    assert!((ground(&level).area() / area - 1.0).abs() < 0.01);
    level.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    assert!((ground(&level).area() / area - 1.0).abs() < 0.01);
}

#[test]
fn a_vast_plane_is_cut_down_to_where_the_detail_is() {
    let mut level = yard(4000.0);
    for house in 0..16 {
        let corner = vec3(700.0 + 20.0 * (house % 4) as f32, 0.0, -300.0 + 20.0 * (house / 4) as f32);
        level.add_box(corner, corner + 8.0);
    }
    let ground = ground(&level);
    assert!(
        ground.area() > 2000.0 && spots(&ground).all(|point| point.distance(vec3(734.0, 0.0, -266.0)) < 55.0)
    );
}

#[test]
fn strolls_go_through_a_door_and_never_through_a_wall() {
    let mut level = yard(20.0);
    level.add_box(vec3(-0.02, 0.0, -10.0), vec3(0.03, 3.0, 4.0));
    level.add_box(vec3(-0.02, 0.0, 5.2), vec3(0.03, 3.0, 10.0));
    let mut ground = ground(&level);
    let oracle = Oracle::new(&level);
    assert!(spots(&ground).all(|point| oracle.distance(point + Vec3::Y) >= 0.3));

    let mut route = Vec::new();
    let mut random = Random::new(0, "test");
    let mut at = vec3(4.0, 0.0, -4.0);
    let mut crossings = 0;
    for _ in 0..500 {
        route.clear();
        ground.wander(at, &mut random, &mut route);
        assert!(oracle.is_open(at, &route));
        crossings += usize::from(at.x * route[route.len() - 1].x < 0.0);
        at = route[route.len() - 1];
    }
    assert!(crossings >= 5, "{crossings}");
}

#[test]
fn hopeless_input_is_an_error() {
    let body = BodyDef::default();
    let mut wall = Geometry::default();
    assert_refused(ground_for(&wall, &body, 1), "no walkable ground");
    wall.add_quad([Vec3::ZERO, Vec3::X * 9.0, vec3(9.0, 9.0, 0.0), Vec3::Y * 9.0]);
    assert_refused(ground_for(&wall, &body, 1), "no walkable ground");
    let mut blob = body;
    blob.radius = f32::NAN;
    assert_refused(ground_for(&yard(10.0), &blob, 1), "radius");
}
