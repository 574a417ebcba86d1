//! One body and its orders.

use throng::MovementEventKind::{Arrived, Fell, Stuck};
use throng::{BodyDef, Vec3, WorldDef};

use crate::rig::{DT, Rig, at, trip_lag, yard};

#[test]
fn a_path_is_walked_once_facing_the_way() {
    let mut rig = Rig::open();
    let agent = rig.walker(Vec3::ZERO, &[at(6.0, 0.0), at(6.0, -6.0)]);
    rig.run(2.0);
    assert!(rig.world.velocity(agent).unwrap().distance(Vec3::X * 1.5) < 1e-3);
    assert_eq!(rig.world.body_state(agent).unwrap().waypoints_left, 2);
    let mut facing = Vec3::X;
    let time = rig.run_until(9.0, |rig| {
        let now = rig.world.facing(agent).unwrap();
        // 720 degrees a second is 12 a frame.
        assert!(now.dot(facing) >= 12.01f32.to_radians().cos() && now.is_normalized());
        facing = now;
        rig.count(Arrived) == 1
    });
    // The corner is cut 0.3 m early: 5.7 m, then the hypotenuse of 0.3 and 6.
    // Turning at 10 m/s² takes no longer than stopping and starting again.
    let late = time - (5.7 + 6.0075) / 1.5 - trip_lag(1.5);
    assert!((0.0..trip_lag(1.5)).contains(&late), "{time}");
    assert!(facing.distance(Vec3::NEG_Z) < 0.06);
    rig.run(1.0);
    assert!(rig.feet(agent).distance(at(6.0, -6.0)) < 0.006);
    assert_eq!((rig.events.len(), rig.world.velocity(agent).unwrap()), (1, Vec3::ZERO));
    assert!(!rig.world.body_state(agent).unwrap().walking);
}

#[test]
fn a_wall_5_cm_thick_stops_steps_of_half_a_second_at_10_m_s_in_every_tier() {
    for (tier, longest_step) in (0..4).flat_map(|tier| [(tier, 2.0), (tier, 16.0)]) {
        let mut def = WorldDef::default();
        def.movement.longest_step = longest_step;
        let mut rig = Rig::new(&def, yard(&[[[33.0, 0.0, -50.0], [33.05, 3.0, 50.0]]]));
        let agent = rig.add(Vec3::ZERO, BodyDef::default().speed(10.0));
        rig.world.set_path(agent, &[at(90.0, 0.0)]).unwrap();
        rig.pin_all(tier);
        (0..40).for_each(|_| rig.step(0.5));
        assert!((32.6..=32.7).contains(&rig.feet(agent).x), "tier {tier}: {}", rig.feet(agent));
        assert_eq!((rig.count(Stuck), rig.count(Arrived)), (1, 0));
    }
}

#[test]
fn a_walker_pushed_beside_a_door_goes_back_for_it() {
    let level = yard(&[[[-0.1, 0.0, -20.0], [0.1, 3.0, -0.6]], [[-0.1, 0.0, 0.6], [0.1, 3.0, 20.0]]]);
    let mut def = WorldDef::default();
    def.movement.waypoint_distance = 1.2;
    let mut rig = Rig::new(&def, level);
    // It counts the door as passed while the wall is still in the way.
    rig.walker(at(-0.5, 5.0), &[at(0.0, 0.0), at(5.0, 1.5)]);
    rig.run_until_all_arrive(12.0);
    assert_eq!(rig.count(Stuck), 0);
}

#[test]
fn an_agent_that_walks_off_the_world_stops_at_the_kill_height() {
    let mut def = WorldDef::default();
    def.movement.kill_height = -20.0;
    let mut rig = Rig::new(&def, yard(&[]));
    let agent = rig.walker(at(199.0, 0.0), &[at(300.0, 0.0)]);
    let memory = rig.world.memory_used();
    rig.world.shift_origin(Vec3::Y * 100.0).unwrap();
    rig.run(5.0);
    let rest = rig.feet(agent);
    rig.run(1.0);
    assert!((-120.5..=-120.0).contains(&rest.y) && rig.feet(agent) == rest, "{rest}");
    assert_eq!((rig.count(Fell), rig.world.memory_used()), (1, memory));

    rig.world.set_position(agent, Vec3::Y * -99.0).unwrap();
    rig.run(1.0);
    let state = rig.world.body_state(agent).unwrap();
    assert!(state.grounded && !state.fallen && (rig.feet(agent).y + 100.0).abs() < 0.01);
}

#[test]
fn a_swap_5_km_out_ends_as_it_does_at_the_origin() {
    let times = [Vec3::ZERO, Vec3::new(-5000.0, 20.0, 5000.0)].map(|origin| {
        let mut rig = Rig::open();
        let agent = rig.walker(at(-5.0, 0.0), &[at(4.0, 0.0), at(5.0, 0.0)]);
        rig.walker(at(5.0, 0.0), &[at(-5.0, 0.0)]);
        rig.run(1.0);
        rig.world.shift_origin(origin).unwrap();
        let time = rig.run_until_all_arrive(10.0);
        assert!(rig.feet(agent).distance(at(5.0, 0.0) - origin) < 0.01);
        time
    });
    assert!((times[0] - times[1]).abs() < 0.1, "{times:?}");
}

#[test]
fn frames_of_no_time_move_nobody() {
    let mut rig = Rig::open();
    rig.walker(Vec3::ZERO, &[at(5.0, 0.0)]);
    rig.walker(at(0.2, 0.0), &[at(-5.0, 0.0)]);
    rig.step(DT);
    let state = |rig: &Rig| {
        let each = |&agent| (rig.feet(agent), rig.world.velocity(agent), rig.world.body_state(agent));
        rig.agents.iter().map(each).collect::<Vec<_>>()
    };
    let before = state(&rig);
    (0..10).for_each(|_| rig.step(0.0));
    assert_eq!(state(&rig), before);
    assert_ne!(before[0].1, Ok(Vec3::ZERO));
    rig.run_until_all_arrive(6.0);
}
