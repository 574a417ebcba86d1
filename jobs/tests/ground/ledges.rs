//! Only its own order takes a body over a drop.

use throng::MovementEventKind::Arrived;
use throng::glam::{Affine3A, vec3};
use throng::{BodyDef, HostPhysics, KernelTable, Level, Scene, Serial, Vec3, WorldDef};

use crate::rig::{DT, Rig, at};
use crate::{TIERS, boxes, finish_within, level_of};

/// Two banks, and a bridge 20 m long between them with no rails. Returns when all have crossed.
fn cross_bridge(width: f32, each_way: usize, place: Affine3A, tier: u8) {
    let mesh = boxes(&[
        [[-30.0, -1.0, -10.0], [-10.0, 0.0, 10.0]],
        [[-10.0, -0.2, -width / 2.0], [10.0, 0.0, width / 2.0]],
        [[10.0, -1.0, -10.0], [30.0, 0.0, 10.0]],
    ]);
    let mut rig = Rig::new(&WorldDef::default(), Level::new(&mesh.transformed(place).unwrap()));
    for side in [-1.0, 1.0] {
        for index in 0..each_way {
            let x = 13.0 + (index / 5) as f32 * 1.2;
            let z = (index % 5) as f32 * 1.2 - 2.4;
            let route = [
                at(side * x, z),
                at(side * 10.5, 0.0),
                at(side * -10.5, 0.0),
                at(side * (1.5 * x - 48.0), 3.0 * z),
            ];
            let route = route.map(|point| place.transform_point3(point));
            rig.walker(route[0], &route[1..]);
        }
    }
    rig.pin_all(tier);
    finish_within(&mut rig, 180.0, |rig| {
        for feet in rig.all_feet().into_iter().map(|feet| place.inverse().transform_point3(feet)) {
            assert!(feet.y > -0.05, "over the edge at {feet}, in tier {tier}");
        }
        rig.count(Arrived) == 2 * each_way
    });
}

#[test]
fn two_crowds_cross_a_bridge_with_no_rails() {
    TIERS.into_iter().for_each(|tier| cross_bridge(3.0, 40, Affine3A::IDENTITY, tier));
}

#[test]
fn the_bridge_may_be_narrow_askew_and_sloping() {
    let askew = Affine3A::from_rotation_y(0.6);
    cross_bridge(1.5, 10, askew, 0);
    cross_bridge(2.0, 15, askew * Affine3A::from_rotation_z(0.3), 0);
    cross_bridge(2.0, 15, askew * Affine3A::from_rotation_z(-0.2), 3);
}

/// A table 4 m square at height 0, over a floor `drop` metres down.
fn table(drop: f32) -> Level {
    level_of(&[[[-2.0, -drop, -2.0], [2.0, 0.0, 2.0]], [[-50.0, -drop - 1.0, -50.0], [50.0, -drop, 50.0]]])
}

#[test]
fn a_pile_that_parts_on_a_table_stays_on_it() {
    for (drop, tier, by_host) in [(0.45, 0, false), (0.45, 3, false), (5.0, 3, false), (5.0, 0, true)] {
        let level = table(drop);
        let kernels = KernelTable::best();
        let scene = Scene::new(&level, &kernels);
        let host = if by_host { HostPhysics::default().sweeps(&scene) } else { HostPhysics::default() };
        let mut rig = Rig::new(&WorldDef::default(), level.clone());
        for index in 0..30 {
            rig.add(at(1.7 - 0.01 * index as f32, 1.7 - 0.02 * (index % 7) as f32), BodyDef::default());
        }
        rig.pin_all(tier);
        for _ in 0..600 {
            rig.world.step_with_physics(DT, &Serial, host).unwrap();
            for feet in rig.all_feet() {
                assert!(feet.y > -0.01 && feet.x.max(feet.z) < 2.01, "{feet}: {drop} m, tier {tier}");
            }
        }
    }
}

#[test]
fn a_path_or_a_velocity_that_leads_over_a_drop_is_followed() {
    for (drop, tier) in [(0.5, 0), (1.0, 3), (4.0, 0), (4.0, 3)] {
        let mut rig = Rig::new(&WorldDef::default(), table(drop));
        // They share a leg, so most are beside it when they come to the edge.
        for index in 0..9 {
            let start = at((index / 3) as f32 * -0.7, (index % 3) as f32 * 0.7 - 0.7);
            rig.walker(start, &[at(0.8, 0.0), vec3(7.0, -drop, 1.0), vec3(12.0, -drop, index as f32)]);
        }
        let runners =
            [(at(-1.5, 1.7), at(-1.0, 0.08)), (at(1.5, -1.8), at(-1.0, -0.1))].map(|(start, velocity)| {
                let runner = rig.add(start, BodyDef::default());
                rig.world.set_desired_velocity(runner, velocity).unwrap();
                runner
            });
        rig.pin_all(tier);
        finish_within(&mut rig, 25.0, |rig| rig.count(Arrived) == 9);
        assert!(
            runners.iter().all(|&runner| (rig.feet(runner).y + drop).abs() < 0.01),
            "{:?}",
            rig.all_feet()
        );
    }
}

#[test]
fn an_impulse_throws_a_body_over_the_edge() {
    let mut rig = Rig::new(&WorldDef::default(), table(4.0));
    let body = rig.add(at(1.5, 0.0), BodyDef::default());
    rig.world.add_impulse(body, at(8.0, 0.0)).unwrap();
    rig.run(3.0);
    assert!((rig.feet(body).y + 4.0).abs() < 0.01, "{}", rig.feet(body));
}

#[test]
fn stairs_and_the_gaps_between_planks_are_no_ledges() {
    let stairs = (0..12).map(|step| {
        let x = step as f32 * 0.28;
        [[x - 0.28, -4.0, -9.0], [x, step as f32 * -0.2, 9.0]]
    });
    let planks = (0..8).map(|plank| {
        let x = 3.08 + plank as f32 * 0.5;
        [[x, -2.5, -9.0], [x + 0.3, -2.4, 9.0]]
    });
    let ends = [[[-9.0, -4.0, -9.0], [0.0, 0.0, 9.0]], [[7.0, -4.0, -9.0], [19.0, -2.4, 9.0]]];
    let level = level_of(&stairs.chain(planks).chain(ends).collect::<Vec<_>>());
    for tier in TIERS {
        let mut rig = Rig::new(&WorldDef::default(), level.clone());
        let goal = vec3(15.0, -2.4, 0.0);
        let walker = rig.walker(at(-2.0, 0.0), &[at(-1.9, 0.0), goal]);
        rig.pin_all(tier);
        // A partner on each side of its leg crowds it off that line.
        rig.walker(Vec3::new(15.0, -2.4, 0.1), &[at(-5.0, 0.1)]);
        let beside = rig.walker(at(-2.0, 0.61), &[at(-1.9, 0.0), goal + Vec3::X]);
        rig.run_until_all_arrive(20.0);
        assert!(rig.feet(walker).x > 14.0 && rig.feet(beside).x > 14.0);
    }
}
