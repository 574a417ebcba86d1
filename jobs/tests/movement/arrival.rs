//! `Arrived` means there, and a walker that cannot get there says so once.

use throng::MovementEventKind::{Arrived, Stuck, Unreachable};
use throng::{AgentDef, BodyDef, Vec3, World, WorldDef};

use crate::rig::{DT, Rig, at, yard};

#[test]
fn a_group_gathers_round_one_goal_and_rests() {
    for (count, tier) in [(50, 0), (50, 3), (80, 0), (2, 0)] {
        let mut rig = Rig::open();
        for index in 0..count {
            rig.walker(at(-10.0 - (index / 10) as f32, (index % 10) as f32 - 4.5), &[Vec3::ZERO]);
        }
        rig.pin_all(tier);
        let time = rig.run_until_all_arrive(35.0);
        rig.run(40.0 - time);
        let rest = rig.all_feet();
        rig.run(2.0);
        assert_eq!((rig.all_feet(), rig.count(Arrived)), (rest.clone(), count));
        // Twice the radius of a disc that gives each its own square, personal space included.
        let furthest = rest.iter().map(|feet| feet.length()).fold(0.0, f32::max);
        assert!(furthest < 2.0 * 0.7 * (count as f32 / std::f32::consts::PI).sqrt(), "{count}: {furthest}");
    }
}

#[test]
fn a_goal_belongs_to_the_floor_that_is_nearest_to_it() {
    let slab = [[2.0, 2.8, -3.0], [8.0, 3.0, 3.0]];
    for (from, goal, event) in [
        (0.0, 3.0, Unreachable),
        (0.0, 1.6, Unreachable),
        (0.0, 40.0, Unreachable),
        (0.0, 1.45, Arrived),
        (0.0, -9.0, Arrived),
        (3.0, 0.0, Unreachable),
        (3.0, 1.6, Arrived),
    ] {
        let mut rig = Rig::new(&WorldDef::default(), yard(&[slab]));
        let path = [Vec3::new(6.0, goal, 0.0)];
        let agent = rig.walker(Vec3::new(3.0, from, 0.0), &path);
        rig.run(4.0);
        if event == Unreachable {
            rig.world.set_path(agent, &path).unwrap();
        }
        rig.run(4.0);
        assert_eq!(rig.events.iter().map(|(_, it)| it.kind).collect::<Vec<_>>(), [event], "{from} to {goal}");
        assert_eq!(rig.world.body_state(agent).unwrap().unreachable, event == Unreachable);
        assert!(rig.feet(agent).distance(Vec3::new(6.0, from, 0.0)) < 0.01);
    }
}

#[test]
fn loose_heights_arrive_on_top_of_a_solid() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[-9.0, 0.0, -9.0], [9.0, 6.0, 9.0]]]));
    rig.walker(Vec3::Y * 6.0, &[at(3.0, 0.0), at(3.0, 3.0)]);
    rig.run_until_all_arrive(5.0);
}

#[test]
fn nobody_arrives_while_falling() {
    let mut rig = Rig::open();
    let agent = rig.walker(Vec3::Y * 20.0, &[at(0.5, 0.0)]);
    rig.run_until_all_arrive(3.0);
    assert!(rig.feet(agent).distance(at(0.5, 0.0)) < 0.01);
}

#[test]
fn a_hairpin_ends_on_the_far_side_of_the_wall() {
    for (radius, aside, tier) in [(0.05, 0.12, 0), (0.05, 0.12, 3), (0.02, 0.06, 0), (0.3, 0.35, 0)] {
        for tip in [&[at(aside, -aside), at(aside, aside)][..], &[at(2.0 * aside, 0.0)]] {
            for length in [aside, 3.0] {
                let mut rig = Rig::new(&WorldDef::default(), yard(&[[[-9.0, 0.0, -0.02], [0.0, 3.0, 0.02]]]));
                let agent = rig.add(at(-length, -aside), BodyDef::default().size(radius, 1.0));
                rig.world.set_path(agent, &[tip, &[at(-length, aside)]].concat()).unwrap();
                rig.pin_all(tier);
                rig.run_until_all_arrive(8.0);
                assert!(rig.feet(agent).distance(at(-length, aside)) < 0.01, "{radius}: {}", rig.feet(agent));
            }
        }
    }
}

#[test]
fn a_goal_just_behind_a_thin_wall_is_not_reached() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[0.0, 0.0, -9.0], [0.04, 3.0, 9.0]]]));
    let agent = rig.add(at(-1.0, 0.0), BodyDef::default().size(0.05, 1.0));
    rig.world.set_path(agent, &[at(0.12, 0.0)]).unwrap();
    rig.run(6.0);
    assert_eq!((rig.count(Arrived), rig.count(Stuck)), (0, 1));
}

#[test]
fn a_path_into_a_wall_is_reported_once_however_often_it_is_set() {
    for (period, goal) in [(0.5, at(5.0, 0.0)), (DT, at(5.0, 0.0)), (0.5, at(3.0, 2.0)), (10.0, at(3.0, 2.0))]
    {
        let mut rig = Rig::new(&WorldDef::default(), yard(&[[[1.5, 0.0, -9.0], [1.7, 3.0, 9.0]]]));
        let agent = rig.add(Vec3::ZERO, BodyDef::default());
        let mut places = Vec::new();
        for _ in 0..2 {
            for _ in 0..(10.0 / period).round() as u32 {
                rig.world.set_path(agent, &[goal]).unwrap();
                rig.run(period);
            }
            places.push(rig.feet(agent));
        }
        assert_eq!((rig.count(Stuck), rig.events.len()), (1, 1), "every {period} s to {goal}");
        assert!(places[0].distance(places[1]) < 0.05 && places[1].x > 1.19, "{places:?}");
    }
}

#[test]
fn close_waypoints_cost_no_time() {
    for (speed, dt, tier) in [(8.0, 0.1, 0), (8.0, 0.1, 3), (20.0, 0.25, 0), (3.0, DT, 3)] {
        let mut rig = Rig::open();
        let path: Vec<Vec3> = (1..=400).map(|index| at(0.25 * index as f32, 0.0)).collect();
        let agent = rig.walker(Vec3::ZERO, &path);
        rig.world.set_speed(agent, speed).unwrap();
        rig.pin_all(tier);
        while rig.count(Arrived) == 0 {
            assert!(rig.world.time() < (100.0 / speed + 1.0).into(), "{speed} m/s: {}", rig.feet(agent));
            rig.step(dt);
        }
        assert!(rig.world.time() >= (100.0 / speed).into());
    }
}

#[test]
fn the_default_capacity_takes_long_paths_for_everyone() {
    let mut world = World::new(&WorldDef::with_capacity(1000)).unwrap();
    for index in 0..1000 {
        let agent = world.spawn(&AgentDef::at(at(index as f32, 0.0)).body(BodyDef::default())).unwrap();
        let path: Vec<Vec3> = (1..=40).map(|step| at(index as f32, step as f32)).collect();
        world.set_path(agent, &path).unwrap();
    }
    assert!(world.agent_ids().iter().all(|&agent| world.body_state(agent).unwrap().waypoints_left == 40));
}

#[test]
fn another_way_to_an_unreachable_goal_is_taken() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[2.0, 2.8, -3.0], [8.0, 3.0, 3.0]]]));
    let goal = Vec3::new(6.0, 3.0, 0.0);
    let agent = rig.walker(at(3.0, 0.0), &[goal]);
    rig.run_until(5.0, |rig| rig.count(Unreachable) == 1);
    rig.world.set_path(agent, &[at(6.0, 6.0), goal]).unwrap();
    rig.run_until(12.0, |rig| rig.feet(agent).z > 5.5);
    rig.run_until(20.0, |rig| rig.count(Unreachable) == 2);
}
