//! A walker that has been put off its path finds its way back.

use throng::MovementEventKind::{Arrived, Stuck, Unreachable};
use throng::{Vec3, WorldDef};

use crate::rig::{DT, Rig, at, yard};

/// Walks from (0, 0) by (1, 0) to (20, 0), and is put at `astray` on the way.
fn strayed(boxes: &[[[f32; 3]; 2]], astray: Vec3, tier: u8) -> Rig {
    let mut rig = Rig::new(&WorldDef::default(), yard(boxes));
    let agent = rig.walker(at(0.0, 0.0), &[at(1.0, 0.0), at(20.0, 0.0)]);
    rig.pin_all(tier);
    rig.run(1.5);
    rig.world.set_position(agent, astray).unwrap();
    rig
}

#[test]
fn it_comes_out_of_a_pocket_even_if_its_path_is_renewed_in_every_frame() {
    let pocket = [[[7.0, 0.0, 1.0], [12.0, 3.0, 1.2]], [[12.0, 0.0, 1.0], [12.2, 3.0, 9.0]]];
    for (tier, renews) in [(0, false), (3, false), (0, true)] {
        let mut rig = strayed(&pocket, at(9.0, 2.0), tier);
        while rig.count(Arrived) == 0 {
            assert!(rig.world.time() < 40.0, "tier {tier}, {renews}: {}", rig.all_feet()[0]);
            if renews {
                rig.world.set_path(rig.agents[0], &[at(20.0, 0.0)]).unwrap();
            }
            rig.step(DT);
        }
        assert!(rig.all_feet()[0].distance(at(20.0, 0.0)) < 0.01);
    }
}

#[test]
fn it_goes_back_down_the_stairs_rather_than_over_the_edge() {
    let step = |step: u8| [[5.0 + 0.5 * f32::from(step), 0.0, 1.0], [14.0, 0.25 * f32::from(step + 1), 4.0]];
    for tier in [0, 3] {
        let mut rig = Rig::new(&WorldDef::default(), yard(&[0, 1, 2, 3, 4, 5].map(step)));
        let agent = rig.walker(at(0.0, 0.0), &[at(1.0, 0.0), at(20.0, 0.0)]);
        rig.pin_all(tier);
        rig.run(2.0);
        rig.world.set_velocity(agent, Vec3::new(5.0, 7.0, 1.8)).unwrap();
        rig.run(1.5);
        assert!((rig.feet(agent).y - 1.5).abs() < 0.01, "it has landed on top: {}", rig.feet(agent));
        rig.run_until(40.0, |rig| {
            assert!(rig.world.body_state(rig.agents[0]).unwrap().grounded, "{}", rig.all_feet()[0]);
            rig.count(Arrived) == 1
        });
    }
}

#[test]
fn one_that_is_shut_in_says_so_once_and_stands() {
    let walls = [
        [[7.0, 0.0, 1.0], [12.0, 3.0, 1.2]],
        [[7.0, 0.0, 5.0], [12.0, 3.0, 5.2]],
        [[7.0, 0.0, 1.0], [7.2, 3.0, 5.2]],
        [[12.0, 0.0, 1.0], [12.2, 3.0, 5.2]],
    ];
    let mut rig = strayed(&walls, at(9.0, 2.0), 0);
    rig.run(10.0);
    let place = rig.all_feet()[0];
    for _ in 0..600 {
        rig.step(DT);
        assert!(rig.all_feet()[0].distance(place) < 0.01);
    }
    assert_eq!([Stuck, Arrived, Unreachable].map(|kind| rig.count(kind)), [1, 0, 0]);
}
