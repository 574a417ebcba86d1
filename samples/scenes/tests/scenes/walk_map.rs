use glam::{Vec3, vec3};
use throng_scenes::{FlowField, Geometry, Ground, Random, WalkDef, WalkMap};

use crate::{Oracle, assert_refused};

fn yard(side: f32) -> Geometry {
    let mut yard = Geometry::default();
    yard.add_floor(vec3(-side / 2.0, 0.0, -side / 2.0), side, side);
    yard
}

fn map(geometry: &Geometry) -> WalkMap {
    WalkMap::new(geometry, &WalkDef::default()).unwrap()
}

fn has_ground(map: &WalkMap, point: Vec3) -> bool {
    map.nearest(point).is_some_and(|nearest| nearest.distance(point) < 0.3)
}

fn walking_distance(map: &WalkMap, from: Vec3, to: Vec3) -> Option<f32> {
    let mut field = FlowField::new(map);
    field.aim(map, &[to]);
    field.distance(map, from)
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
fn floors_join_by_gentle_ramps_only_and_need_head_room() {
    let start = vec3(-8.0, 0.0, 0.0);
    let below = vec3(7.0, 0.0, 0.0);
    let above = vec3(7.0, 3.0, 0.0);
    let gentle = map(&deck(3.0, 40.0));
    assert!((walking_distance(&gentle, start, below).unwrap() - 15.0).abs() < 0.3);
    assert!(walking_distance(&gentle, start, above).unwrap() > 25.0);
    let steep = map(&deck(3.0, 50.0));
    assert!(has_ground(&steep, below) && !has_ground(&steep, above));
    assert!(!has_ground(&map(&deck(1.9, 30.0)), below));
}

#[test]
fn steps_are_climbed_up_to_the_limit() {
    for (height, climbed) in [(0.25, true), (0.35, false)] {
        let mut level = yard(20.0);
        level.add_box(vec3(0.0, 0.0, -10.0), vec3(10.0, height, 10.0));
        let distance = walking_distance(&map(&level), vec3(-5.0, 0.0, 0.0), vec3(5.0, height, 0.0));
        assert_eq!(distance.is_some(), climbed, "{height}");
    }
}

#[test]
fn nobody_stands_in_a_solid_or_on_its_roof() {
    // The last block is sunk into the yard and covers most of it, so its top is taken for the level's main floor.
    for (half, bottom, highest) in [(4.0, 0.0, 0.0), (9.0, -1.0, 0.0), (13.0, -1.0, 4.0)] {
        let mut level = yard(32.0);
        level.add_box(vec3(-half, bottom, -half), vec3(half, 4.0, half));
        let map = map(&level);
        let outside = |point: Vec3| point.y == 4.0 || point.abs().max_element() > half + 0.29;
        assert!(map.points().all(|point| point.y <= highest && outside(point)), "{half}");
    }
}

#[test]
fn a_crowd_takes_the_streets_although_the_rooftops_are_larger() {
    let mut level = yard(40.0);
    level.add_box(vec3(-20.0, -1.0, -20.0), vec3(20.0, 6.0, 5.0));
    level.add_box(vec3(-20.0, -1.0, 17.0), vec3(20.0, 3.0, 20.0));
    let map = map(&level);
    assert!(map.points().all(|point| point.y == 0.0 && (5.0..17.0).contains(&point.z)));
}

#[test]
fn floors_may_be_wound_either_way_and_lie_far_out() {
    let mut level = deck(3.0, 30.0);
    let area = map(&level).area();
    level
        .vertices
        .iter_mut()
        .for_each(|vertex| *vertex = (Vec3::from(*vertex) + vec3(5000.0, 0.0, -5000.0)).into());
    assert!((map(&level).area() / area - 1.0).abs() < 0.01);
    level.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    assert!((map(&level).area() / area - 1.0).abs() < 0.01);
}

#[test]
fn a_vast_plane_is_cut_down_to_where_the_detail_is() {
    let mut level = yard(4000.0);
    for house in 0..16 {
        let corner = vec3(700.0 + 20.0 * (house % 4) as f32, 0.0, -300.0 + 20.0 * (house / 4) as f32);
        level.add_box(corner, corner + 8.0);
    }
    let map = map(&level);
    assert!(map.area() > 2000.0 && map.points().all(|point| point.distance(vec3(734.0, 0.0, -266.0)) < 55.0));
}

#[test]
fn routes_and_strolls_go_through_a_door_and_never_through_a_wall() {
    let mut level = yard(20.0);
    level.add_box(vec3(-0.02, 0.0, -10.0), vec3(0.03, 3.0, 4.0));
    level.add_box(vec3(-0.02, 0.0, 5.2), vec3(0.03, 3.0, 10.0));
    let mut map = map(&level);
    let oracle = Oracle::new(&level);
    assert!(map.points().all(|point| oracle.distance(point + Vec3::Y) >= 0.3));

    let mut field = FlowField::new(&map);
    let mut route = Vec::new();
    let mut random = Random::new(0, "test");
    let goal = vec3(4.0, 0.0, -4.0);
    field.aim(&map, &[goal]);
    // Two straight lines that meet in the door, each 4 m by 8.6 m. A step along a diagonal costs 1.4, so 20.4 m.
    let distance = field.distance(&map, vec3(-4.0, 0.0, -4.0)).unwrap();
    assert!((distance - 20.4).abs() < 0.5, "{distance}");
    let mut at = goal;
    let mut crossings = 0;
    for _ in 0..500 {
        assert!(field.route(&map, at, &mut route) && route.len() <= 6, "{at} {route:?}");
        let length: f32 = [at].iter().chain(&route).zip(&route).map(|(from, to)| from.distance(*to)).sum();
        assert!(length < field.distance(&map, at).unwrap() + 0.2, "{at} {route:?}");
        assert!(oracle.is_open(at, &route) && route[route.len() - 1].distance(goal) < 0.2);
        route.clear();
        map.wander(at, &mut random, &mut route);
        assert!(oracle.is_open(at, &route));
        crossings += usize::from(at.x * route[route.len() - 1].x < 0.0);
        at = route[route.len() - 1];
    }
    assert!(crossings >= 5, "{crossings}");
}

#[test]
fn hopeless_input_is_an_error() {
    let mut wall = Geometry::default();
    assert_refused(WalkMap::new(&wall, &WalkDef::default()), "no walkable ground");
    wall.add_quad([Vec3::ZERO, Vec3::X * 9.0, vec3(9.0, 9.0, 0.0), Vec3::Y * 9.0]);
    wall.add_quad([Vec3::NAN, Vec3::ZERO, Vec3::INFINITY, Vec3::ZERO]);
    assert_refused(WalkMap::new(&wall, &WalkDef::default()), "no walkable ground");
    let mut def = WalkDef::default();
    def.radius = f32::NAN;
    assert_refused(WalkMap::new(&yard(10.0), &def), "radius");
}
