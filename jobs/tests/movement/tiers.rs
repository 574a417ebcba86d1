//! What tiers do to movement: rates, speed, level frames, budgets and drawing.

use throng::MovementEventKind::Arrived;
use throng::{AgentDef, BodyDef, Serial, TimeQuota, Vec3, World, WorldDef};

use crate::rig::{DT, Rig, at, trip_lag};

#[test]
fn each_tier_updates_at_its_own_rate_while_the_viewer_stands_still() {
    let mut rig = Rig::open();
    rig.world.set_viewers(&[Vec3::ZERO]).unwrap();
    for x in [5.0, 30.0, 70.0, 150.0] {
        rig.walker(at(x, 0.0), &[at(x, 50.0)]);
    }
    let mut moves = [0; 4];
    for _ in 0..160 {
        let before = rig.all_feet();
        rig.step(DT);
        (0..4).for_each(|index| moves[index] += u32::from(rig.all_feet()[index] != before[index]));
    }
    assert_eq!(moves, [160, 80, 40, 20]);
}

#[test]
fn a_walk_of_100_m_takes_the_same_time_in_every_tier() {
    // At the higher speed a slow tier's step would pass several waypoints.
    for speed in [1.5, 10.0] {
        let mut def = WorldDef::default();
        def.capacity.waypoints = Some(4000);
        let mut rig = Rig::new(&def, crate::rig::yard(&[]));
        for tier in 0..4 {
            let z = 10.0 * f32::from(tier);
            let path: Vec<Vec3> = (1..=200).map(|step| at(0.5 * step as f32, z)).collect();
            let agent = rig.walker(at(0.0, z), &path);
            rig.world.set_speed(agent, speed).unwrap();
            rig.world.pin_tier(agent, Some(tier)).unwrap();
        }
        rig.run_until_all_arrive(70.0);
        for (&agent, interval) in rig.agents.iter().zip([1.0, 2.0, 4.0, 8.0]) {
            let late = rig.times(agent, Arrived)[0] - 100.0 / speed - trip_lag(speed);
            assert!(
                (-2.0 * DT..=(interval + 1.0) * DT).contains(&late),
                "every {interval} at {speed}: {late} s late"
            );
        }
    }
}

#[test]
fn time_spent_standing_is_not_walked_afterwards() {
    let mut rig = Rig::open();
    let agent = rig.add(Vec3::ZERO, BodyDef::default());
    rig.pin_all(3);
    (0..7).for_each(|_| rig.step(DT));
    rig.world.set_desired_velocity(agent, Vec3::X * 6.0).unwrap();
    let began = rig.world.time() as f32;
    let time = rig.run_until(1.0, |rig| rig.feet(agent).x > 0.0);
    // It gains 12 m/s², a frame at a time.
    assert!((rig.feet(agent).x - 6.0 * (time - began) * (time - began + DT)).abs() < 1e-4);
}

/// Walkers 3 m apart in a square with the viewer at a corner.
fn field_of_walkers(side: u32) -> World {
    let mut world = World::new(&WorldDef::with_capacity(side * side)).unwrap();
    world.set_viewers(&[Vec3::ZERO]).unwrap();
    for index in 0..side * side {
        let feet = at((index % side) as f32, (index / side) as f32) * 3.0;
        let agent = world.spawn(&AgentDef::at(feet).body(BodyDef::default())).unwrap();
        world.set_desired_velocity(agent, Vec3::X).unwrap();
    }
    world
}

fn moves(world: &mut World, frames: u32) -> Vec<u32> {
    let mut step = || world.step(DT, &Serial).map(|()| world.movement_stats().moves).unwrap();
    (0..frames).map(|_| step()).collect()
}

#[test]
fn frames_stay_level() {
    for side in [20, 100] {
        let mut world = field_of_walkers(side);
        let moves = moves(&mut world, 48).split_off(16);
        let due: u32 =
            world.agents_per_tier().iter().zip([1, 2, 4, 8]).map(|(count, interval)| count / interval).sum();
        assert!(moves.iter().all(|&moves| moves.abs_diff(due) < due / 8), "{due} due: {moves:?}");
    }
}

#[test]
fn a_budget_slows_far_tiers_first_and_costs_nobody_speed() {
    let mut world = field_of_walkers(60);
    let ids = world.agent_ids().to_vec();
    let starts: Vec<Vec3> = world.positions().collect();
    world.set_move_budget(Some(200));
    let moves = moves(&mut world, 200).split_off(72);
    let mean = moves.iter().sum::<u32>() / 128;
    assert!((170..=215).contains(&mean), "{mean}");
    assert_eq!(world.body_state(ids[0]).unwrap().frames_since_move, 0);
    for (&agent, start) in ids.iter().zip(starts) {
        let waiting = world.body_state(agent).unwrap().frames_since_move;
        let walked = world.position(agent).unwrap().x - start.x;
        assert!(
            waiting < 64 && (walked - (200 - waiting) as f32 * DT).abs() < 0.05,
            "{walked} m, waiting {waiting}"
        );
    }
}

#[test]
fn a_quota_settles_on_its_time_and_its_counts_replay() {
    // A machine on which a frame costs 0.2 ms, and each move 2 microseconds.
    let cost = |world: &World| 0.2 + 0.002 * world.movement_stats().moves as f32;
    let mut world = field_of_walkers(60);
    let mut quota = TimeQuota::new(0.8).unwrap();
    let mut budgets = Vec::new();
    let mut costs = Vec::new();
    for _ in 0..200 {
        world.step(DT, &Serial).unwrap();
        costs.push(cost(&world));
        budgets.push(quota.observe(cost(&world), &world).unwrap());
        world.set_move_budget(budgets[budgets.len() - 1]);
    }
    let mean = costs[100..].iter().sum::<f32>() / 100.0;
    assert!(costs[0] > 1.4 && (0.68..=0.84).contains(&mean), "from {} to {mean} ms", costs[0]);

    let mut replay = field_of_walkers(60);
    for budget in budgets {
        replay.step(DT, &Serial).unwrap();
        replay.set_move_budget(budget);
    }
    assert_eq!(replay.state_hash(), world.state_hash());

    TimeQuota::new(0.0).unwrap().step(&mut world, DT, &Serial).unwrap();
    assert_eq!(world.move_budget(), Some(0));
}

#[test]
fn drawn_positions_are_smooth_through_every_change_of_tier() {
    let mut rig = Rig::open();
    let agent = rig.walker(Vec3::ZERO, &[at(100.0, 0.0)]);
    let mut drawn = Vec3::ZERO;
    let third = 1.5 * DT / 3.0;
    for tier in [0, 3, 0, 2, 1, 3, 2, 0] {
        rig.pin_all(tier);
        for frame in 0..61 {
            rig.step(DT);
            for part in 0..3 {
                let now = rig.world.drawn_position(agent, part as f32 * DT / 3.0).unwrap();
                let pace = (now.x - std::mem::replace(&mut drawn, now).x) / third;
                let allowed = if frame > 50 { 0.98..=1.02 } else { -0.01..=1.3 };
                assert!(allowed.contains(&pace), "tier {tier}, frame {frame}: {pace} times its speed");
            }
        }
    }
    assert!((rig.feet(agent) - drawn).length() < 1.5 * DT);
    rig.world.set_position(agent, at(0.0, 50.0)).unwrap();
    assert_eq!(rig.world.drawn_positions(0.0).unwrap().collect::<Vec<_>>(), [at(0.0, 50.0)]);
}

#[test]
fn far_tiers_are_redrawn_less_often() {
    let mut rig = Rig::open();
    for tier in 0..4 {
        let agent = rig.walker(at(0.0, 5.0 * f32::from(tier)), &[at(100.0, 0.0)]);
        rig.world.pin_tier(agent, Some(tier)).unwrap();
    }
    rig.run(0.5);
    let mut draws = [0; 4];
    for (agent, feet) in (0..16).flat_map(|tick| rig.world.drawn_positions_due(0.01, tick).unwrap()) {
        assert_eq!(feet, rig.world.drawn_position(agent, 0.01).unwrap());
        draws[agent.slot()] += 1;
    }
    assert_eq!(draws, [16, 16, 8, 4]);
}

#[test]
fn short_orders_go_as_far_in_every_tier() {
    for (on, off, by_path) in [(3, 3, false), (3, 9, false), (1, 4, false), (20, 7, false), (3, 6, true)] {
        let mut rig = Rig::open();
        for tier in 0..4 {
            let agent = rig.add(at(0.0, 10.0 * f32::from(tier)), BodyDef::default().speed(4.0));
            rig.world.pin_tier(agent, Some(tier)).unwrap();
        }
        for frame in 0..20 * (on + off) {
            for agent in rig.agents.clone() {
                match frame % (on + off) {
                    0 if by_path => rig.world.set_path(agent, &[rig.feet(agent).with_x(99.0)]).unwrap(),
                    0 => rig.world.set_desired_velocity(agent, Vec3::X * 4.0).unwrap(),
                    phase if phase == on => rig.world.stop(agent).unwrap(),
                    _ => {}
                }
            }
            rig.step(DT);
        }
        rig.run(1.0);
        let feet = rig.all_feet();
        assert!(feet[0].x > 0.0 && feet.iter().all(|it| (it.x / feet[0].x - 1.0).abs() < 0.01), "{feet:?}");
    }
}

#[test]
fn a_file_keeps_its_pace_in_every_tier() {
    for (tier, (spacing, speed, dt)) in
        (0..4).flat_map(|tier| [(tier, (0.8, 5.0, 0.05)), (tier, (1.2, 7.0, DT))])
    {
        let mut rig = Rig::new(&WorldDef::default(), throng::Level::default());
        for index in 0..600 {
            let agent = rig.add(at(spacing * index as f32, 0.0), BodyDef::default());
            rig.world.set_desired_velocity(agent, Vec3::X * speed).unwrap();
        }
        rig.pin_all(tier);
        rig.unchecked = true;
        let starts = rig.all_feet();
        (0..(10.0 / dt) as u32).for_each(|_| rig.step(dt));
        let least =
            starts.iter().zip(rig.all_feet()).map(|(start, end)| end.x - start.x).fold(f32::MAX, f32::min);
        assert!(least > 0.9 * 10.0 * speed, "tier {tier} at {speed} m/s: {least} m");
    }
}

#[test]
fn a_slow_frame_rate_does_not_stretch_the_tiers() {
    let mut rig = Rig::open();
    let agent = rig.add(Vec3::ZERO, BodyDef::default());
    rig.pin_all(3);
    for dt in [0.05, 0.1, 1.0] {
        for _ in 0..20 {
            rig.step(dt);
            assert!(rig.world.body_state(agent).unwrap().frames_since_move as f32 * dt < 8.0 / 30.0);
        }
    }
}

#[test]
fn a_metre_is_walked_in_slow_motion_far_from_the_origin() {
    for tier in [0, 3] {
        let mut rig = Rig::open();
        let agent = rig.walker(Vec3::ZERO, &[at(1.0, 0.0)]);
        rig.world.shift_origin(at(-4500.0, 0.0)).unwrap();
        rig.pin_all(tier);
        (0..6000).for_each(|_| rig.step(1.0 / 6000.0));
        assert!(rig.feet(agent).distance(at(4501.0, 0.0)) < 0.006, "{}", rig.feet(agent));
        assert_eq!((rig.count(Arrived), rig.events.len()), (1, 1));
    }
}
