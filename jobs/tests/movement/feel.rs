//! Acceleration, impulses and proposals.

use throng::MovementEventKind::SentBack;
use throng::{BodyDef, Level, Vec3, WorldDef};

use crate::rig::{DT, Rig, at, yard};

#[test]
fn two_blocks_walk_through_each_other_smoothly() {
    for (spacing, shift) in [(1.0, 0.0), (0.8, 0.3)] {
        let mut rig = Rig::open();
        for (side, index) in [-1.0, 1.0].into_iter().flat_map(|side| (0..60).map(move |index| (side, index)))
        {
            let from =
                at(side * (4.0 + spacing * (index / 6) as f32), spacing * (index % 6) as f32 + side * shift);
            rig.walker(from, &[from - Vec3::X * 37.0 * side]);
        }
        let starts = rig.all_feet();
        let mut velocities = vec![Vec3::ZERO; 120];
        let mut accelerations = Vec::new();
        for _ in 0..(37.0 / 1.5 / DT) as u32 {
            let before = rig.all_feet();
            rig.step(DT);
            for ((velocity, now), before) in velocities.iter_mut().zip(rig.all_feet()).zip(before) {
                let last = std::mem::replace(velocity, (now - before) / DT);
                accelerations.push(velocity.distance(last) / DT);
            }
        }
        accelerations.sort_by(f32::total_cmp);
        let covered =
            starts.iter().zip(rig.all_feet()).map(|(start, end)| (end.x - start.x).abs()).sum::<f32>();
        let p99 = accelerations[accelerations.len() * 99 / 100];
        assert!(p99 <= 12.0 && covered / 120.0 >= 28.0, "{p99} m/s², {} m", covered / 120.0);
    }
}

#[test]
fn a_body_starts_and_stops_at_its_acceleration() {
    for (acceleration, expected) in [(None, 10.0), (Some(2.0), 2.0)] {
        let mut rig = Rig::open();
        let mut body = BodyDef::default();
        body.acceleration = acceleration;
        let agent = rig.add(Vec3::ZERO, body);
        rig.world.set_desired_velocity(agent, Vec3::X * 3.0).unwrap();
        rig.run(0.2);
        assert!((rig.world.velocity(agent).unwrap().x - 0.2 * expected).abs() < 1e-3);
        rig.run(2.0);
        rig.world.stop(agent).unwrap();
        rig.run(0.2);
        assert!((rig.world.velocity(agent).unwrap().x - (3.0 - 0.2 * expected)).abs() < 1e-3);
    }
}

#[test]
fn an_impulse_wears_off_over_the_same_distance_in_every_tier() {
    for tier in 0..4 {
        let mut rig = Rig::open();
        let [knocked, set] = [0.0, 9.0].map(|z| rig.add(at(0.0, z), BodyDef::default()));
        rig.pin_all(tier);
        rig.run(0.1);
        rig.world.add_impulse(knocked, Vec3::X * 6.0).unwrap();
        rig.world.set_velocity(set, Vec3::X * 6.0).unwrap();
        rig.run(3.0);
        // v² / 2a, less half a frame at the first speed.
        for agent in [knocked, set] {
            assert!((rig.feet(agent).x - (1.8 - 3.0 * DT)).abs() < 0.01, "tier {tier}: {}", rig.feet(agent));
        }
    }
}

#[test]
fn a_thrown_body_flies_and_meets_walls_ceilings_and_bodies() {
    let level = yard(&[[[3.0, 0.0, 5.0], [3.02, 9.0, 15.0]], [[-2.0, 2.3, 28.0], [2.0, 2.4, 32.0]]]);
    let mut rig = Rig::new(&WorldDef::default(), level);
    let [free, walled, blocked, roofed] =
        [0.0, 10.0, 20.0, 30.0].map(|z| rig.add(at(0.0, z), BodyDef::default()));
    rig.add(at(3.0, 20.0), BodyDef::host_moved());
    rig.world.add_impulse(free, Vec3::new(2.0, 4.905, 0.0)).unwrap();
    rig.world.add_impulse(walled, Vec3::X * 90.0).unwrap();
    rig.world.add_impulse(blocked, Vec3::X * 90.0).unwrap();
    rig.world.add_impulse(roofed, Vec3::Y * 20.0).unwrap();
    rig.run(0.5);
    assert!(rig.feet(free).distance(Vec3::new(1.0, 4.905 * 0.25, 0.0)) < 0.02, "{}", rig.feet(free));
    rig.run(2.0);
    assert!(rig.feet(free).distance(at(2.2, 0.0)) < 0.06, "{}", rig.feet(free));
    assert!(rig.feet(walled).distance(at(2.7, 10.0)) < 0.01, "{}", rig.feet(walled));
    assert!(rig.feet(blocked).distance(at(2.4, 20.0)) < 0.02, "{}", rig.feet(blocked));
    assert!(rig.feet(roofed).distance(at(0.0, 30.0)) < 0.01, "{}", rig.feet(roofed));
}

#[test]
fn a_proposal_slides_round_a_body() {
    for (step, other_step) in [(0.03, 0.0), (0.5, 0.0), (0.03, -0.03)] {
        let mut rig = Rig::new(&WorldDef::default(), Level::default());
        let pair = [at(-2.0, 0.2), Vec3::ZERO].map(|feet| rig.add(feet, BodyDef::host_moved()));
        for _ in 0..(6.0 / step) as u32 {
            let ends = [rig.feet(pair[0]) + Vec3::X * step, rig.feet(pair[1]) + Vec3::X * other_step];
            rig.world.propose_positions(&pair, &ends).unwrap();
            rig.step(DT);
            let reported = rig.world.movement_events().any(|it| it.agent == pair[0] && it.kind == SentBack);
            assert_eq!(reported, rig.feet(pair[0]) != ends[0]);
        }
        let apart = rig.feet(pair[0]) - rig.feet(pair[1]);
        assert!(apart.x > 2.0 && apart.z >= 0.59, "{step}: {apart}");
    }
}

#[test]
fn a_jump_goes_as_high_and_as_far_in_every_tier() {
    for (tier, wait) in [(0, 0.1), (3, 0.1), (3, 0.15), (3, 0.2)] {
        let mut rig = Rig::open();
        let agent = rig.add(at(0.0, 0.0), BodyDef::default());
        rig.pin_all(tier);
        rig.run(wait);
        rig.world.add_impulse(agent, Vec3::new(2.0, 5.0, 0.0)).unwrap();
        rig.run(0.5);
        let expected = Vec3::new(2.0 * 0.5, 5.0 * 0.5 - 0.5 * 9.81 * 0.25, 0.0);
        assert!(rig.feet(agent).distance(expected) < 0.01, "tier {tier}: {}", rig.feet(agent));
    }
}
