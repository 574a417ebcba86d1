//! Crowds keep flowing. The rig checks at every step that nobody overlaps.

use fastrand::Rng;
use throng::MovementEventKind::{Arrived, Stuck};
use throng::{BodyDef, CollisionMode, Vec3, WorldDef};

use crate::rig::{Rig, at, wall_with_door, yard};

const MODES: [CollisionMode; 2] = [CollisionMode::Propagate, CollisionMode::Simple];

/// For a hundred to pass a door of 1.2 m at one a metre a second, which real crowds beat.
const DOOR_SECONDS: f32 = 100.0 / 1.2;

fn def_with(mode: CollisionMode) -> WorldDef {
    let mut def = WorldDef::default();
    def.movement.collision = mode;
    def
}

#[test]
fn two_agents_swap_places_exactly_head_on() {
    for (mode, tier, half) in
        MODES.into_iter().flat_map(|mode| [(mode, 0, 5.0), (mode, 3, 5.0), (mode, 0, 0.31)])
    {
        let mut rig = Rig::new(&def_with(mode), yard(&[]));
        let a = rig.walker(at(-half, 0.0), &[at(half, 0.0)]);
        let b = rig.walker(at(half, 0.0), &[at(-half, 0.0)]);
        rig.pin_all(tier);
        rig.run_until_all_arrive(2.0 * half / 1.5 + 2.0);
        rig.run(4.0);
        // Where the goals nearly touch, the second to come settles for being near.
        let miss = rig.feet(a).distance(at(half, 0.0)).max(rig.feet(b).distance(at(-half, 0.0)));
        assert!(miss < if half > 1.0 { 0.01 } else { 0.3 }, "{miss}");
    }
}

#[test]
fn a_walker_goes_round_one_who_stands_and_does_not_move_it() {
    let mut rig = Rig::open();
    let post = rig.add(at(0.0, 0.0), BodyDef::default());
    rig.walker(at(-5.0, 0.0), &[at(5.0, 0.0)]);
    rig.run_until(7.5, |rig| rig.count(Arrived) == 1);
    assert_eq!(rig.feet(post), Vec3::ZERO);
}

#[test]
fn a_hundred_agents_pass_a_door_of_1_2_m() {
    let mut rng = Rng::with_seed(1);
    for (mode, tier) in MODES.into_iter().flat_map(|mode| [(mode, 0), (mode, 3)]) {
        let mut rig = Rig::new(&def_with(mode), wall_with_door(1.2, 0.2));
        for index in 0..100 {
            let row = (index / 10) as f32;
            let column = (index % 10) as f32 - 4.5;
            let goal = at(15.0 + 2.0 * row, 2.0 * column);
            rig.walker(at(-3.0 - row + 0.2 * rng.f32(), column), &[at(0.0, 0.0), goal]);
        }
        rig.pin_all(tier);
        let time = rig.run_until(DOOR_SECONDS, |rig| rig.all_feet().iter().all(|feet| feet.x > 0.4));
        rig.run_until_all_arrive(time + 40.0);
    }
}

#[test]
fn a_hundred_agents_with_one_goal_straight_behind_the_door_pass_it() {
    let mut rig = Rig::new(&WorldDef::default(), wall_with_door(1.2, 0.2));
    for index in 0..100 {
        let from = at(-2.0 - 0.7 * (index / 10) as f32, 0.7 * ((index % 10) as f32 - 4.5));
        rig.walker(from, &[at(-0.5, 0.0), at(0.5, 0.0), at(12.0, 0.0)]);
    }
    rig.run_until(DOOR_SECONDS, |rig| rig.all_feet().iter().all(|feet| feet.x > 0.4));
}

#[test]
fn two_crowds_pass_one_door_in_opposite_directions() {
    let mut rig = Rig::new(&WorldDef::default(), wall_with_door(1.6, 0.2));
    for (side, index) in [-1.0, 1.0].into_iter().flat_map(|side| (0..20).map(move |index| (side, index))) {
        let row = (index / 5) as f32;
        let column = (index % 5) as f32 - 2.0;
        rig.walker(
            at(side * (3.0 + row), column),
            &[at(0.0, 0.0), at(-side * (10.0 + 2.0 * row), 2.0 * column)],
        );
    }
    rig.run_until_all_arrive(45.0);
}

#[test]
fn one_of_two_backs_out_of_a_corridor_too_narrow_for_both() {
    let level = yard(&[[[-3.0, 0.0, -1.5], [3.0, 3.0, -0.45]], [[-3.0, 0.0, 0.45], [3.0, 3.0, 1.5]]]);
    let mut rig = Rig::new(&WorldDef::default(), level);
    for side in [-1.0, 1.0] {
        rig.walker(at(2.0 * side, 0.0), &[at(3.3 * -side, 0.0), at(8.0 * -side, 0.0)]);
    }
    rig.run_until_all_arrive(20.0);
}

#[test]
fn a_ring_of_agents_crosses_through_its_centre() {
    for tier in [0, 3] {
        let mut rig = Rig::open();
        for index in 0..100 {
            let (sin, cos) = (index as f32 / 100.0 * std::f32::consts::TAU).sin_cos();
            rig.walker(at(cos, sin) * 15.0, &[at(cos, sin) * -15.0]);
        }
        rig.pin_all(tier);
        // 20 s with nobody in the way.
        rig.run_until_all_arrive(50.0);
    }
}

#[test]
fn packed_crowds_walk_through_each_other() {
    let mut rig = Rig::open();
    // Two blocks at 3 to the square metre.
    for (side, index) in [-1.0, 1.0].into_iter().flat_map(|side| (0..100).map(move |index| (side, index))) {
        let from = at(side * (1.0 + 0.577 * (index / 10) as f32), 0.577 * (index % 10) as f32);
        let agent = rig.add(from, BodyDef::default().size(0.25, 1.8));
        rig.world.set_desired_velocity(agent, Vec3::X * (-1.5 * side)).unwrap();
    }
    let through =
        |rig: &Rig| rig.all_feet().iter().enumerate().all(|(index, feet)| (feet.x > 0.0) == (index < 100));
    rig.run_until(30.0, through);
}

#[test]
fn two_hundred_agents_press_against_a_wall_and_none_enters_it() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[0.0, 0.0, -100.0], [0.05, 3.0, 100.0]]]));
    for index in 0..200 {
        let agent =
            rig.add(at(-1.0 - 0.7 * (index / 20) as f32, 0.7 * (index % 20) as f32), BodyDef::default());
        rig.world.set_desired_velocity(agent, Vec3::X * 3.0).unwrap();
        rig.world.pin_tier(agent, Some((index % 4) as u8)).unwrap();
    }
    for _ in 0..600 {
        rig.step(crate::rig::DT);
        // A body may reach into a wall by its skin of 2 mm.
        assert!(rig.all_feet().iter().all(|feet| feet.x <= -0.2979));
    }
    assert!(rig.all_feet().iter().filter(|feet| feet.x > -0.35).count() >= 20);
    assert!(rig.count(Stuck) >= 100, "{}", rig.count(Stuck));
}

#[test]
fn only_those_who_make_way_let_a_walker_out_of_a_ring() {
    for makes_way in [false, true] {
        let mut rig = Rig::open();
        let mut body = BodyDef::default();
        body.makes_way = makes_way;
        for index in 0..10 {
            let (sin, cos) = (index as f32 / 10.0 * std::f32::consts::TAU).sin_cos();
            rig.add(at(cos, sin) * 1.1, body);
        }
        let walker = rig.walker(Vec3::ZERO, &[at(5.0, 1.0)]);
        rig.run(10.0);
        assert_eq!(rig.times(walker, Arrived).len(), usize::from(makes_way));
        assert_eq!(rig.world.body_state(walker).unwrap().stuck, !makes_way);
    }
}
