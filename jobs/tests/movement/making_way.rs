//! Idle bodies step aside, doors work both ways, and no crowd locks.

use fastrand::Rng;
use throng::MovementEventKind::{Arrived, ForcedOverlap};
use throng::{BodyDef, Vec3, WorldDef};

use crate::rig::{DT, Rig, at, wall_with_door, yard};

#[test]
fn an_idler_in_a_door_lets_a_walker_by_and_goes_back() {
    for (width, depth, tier) in [
        (1.0, 0.2, 0),
        (0.8, 0.2, 3),
        (1.0, 3.0, 0),
        (1.15, 1.0, 2),
        (0.7, 0.05, 0),
        (0.9, 0.5, 1),
        (1.3, 0.4, 0),
    ] {
        let mut rig = Rig::new(&WorldDef::default(), wall_with_door(width, depth));
        let idler = rig.add(Vec3::ZERO, BodyDef::default());
        rig.walker(at(-5.0, 0.0), &[at(6.0, 0.0)]);
        rig.pin_all(tier);
        rig.run(25.0);
        assert_eq!(rig.count(Arrived), 1, "{width} by {depth}: {:?}", rig.all_feet());
        assert!(rig.feet(idler).length() < 0.05, "{width} by {depth}: {}", rig.feet(idler));
        assert_eq!(rig.world.velocity(idler).unwrap().with_y(0.0), Vec3::ZERO);
    }
}

#[test]
fn a_door_for_one_lets_two_crowds_through_each_other() {
    for (seed, (width, each, tier)) in (0..).zip([(0.9, 20, 0), (0.9, 20, 3), (0.75, 12, 0), (1.1, 20, 1)]) {
        let mut rng = Rng::with_seed(seed);
        let mut rig = Rig::new(&WorldDef::default(), wall_with_door(width, 0.2));
        for (side, index) in
            [-1.0, 1.0].into_iter().flat_map(|side| (0..each).map(move |index| (side, index)))
        {
            let row = (index / 5) as f32;
            let column = (index % 5) as f32 - 2.0;
            let from = at(side * (3.0 + row + 0.3 * rng.f32()), column);
            let goal = at(-side * (8.0 + row), column);
            if seed % 2 == 0 {
                rig.walker(from, &[Vec3::ZERO, goal]);
            } else {
                rig.walker(from, &[at(0.6 * side, 0.0), at(-0.6 * side, 0.0), goal]);
            }
        }
        rig.pin_all(tier);
        rig.run_until_all_arrive(120.0);
    }
}

#[test]
fn everyone_reaches_a_random_goal_at_three_to_the_square_metre() {
    let mut rng = Rng::with_seed(5);
    let side = 14.0 / 3f32.sqrt();
    let walls = [
        [[-1.0, 0.0, -1.0], [0.0, 3.0, 20.0]],
        [[-1.0, 0.0, -1.0], [20.0, 3.0, 0.0]],
        [[side, 0.0, -1.0], [20.0, 3.0, 20.0]],
        [[-1.0, 0.0, side], [20.0, 3.0, 20.0]],
    ];
    for (walls, renewed) in [(&walls[..], false), (&[], true)] {
        let mut rig = Rig::new(&WorldDef::default(), yard(walls));
        let mut goal = || at(0.3 + rng.f32() * (side - 0.6), 0.3 + rng.f32() * (side - 0.6));
        for index in 0..196 {
            let from = at((index / 14) as f32 + 0.5, (index % 14) as f32 + 0.5) * (side / 14.0);
            let agent = rig.add(from, BodyDef::default().size(0.25, 1.8));
            rig.world.set_path(agent, &[goal()]).unwrap();
        }
        // In the open, whoever arrives gets another goal, so the crowd never thins.
        let mut waiting = rig.agents.clone();
        while !waiting.is_empty() {
            assert!(
                rig.world.time() < 180.0,
                "{renewed}: {:?}",
                waiting
                    .iter()
                    .map(|&it| (rig.feet(it), rig.world.body_state(it).unwrap().stuck))
                    .collect::<Vec<_>>()
            );
            rig.step(DT);
            for (_, event) in std::mem::take(&mut rig.events).into_iter().filter(|(_, it)| it.kind == Arrived)
            {
                waiting.retain(|&agent| agent != event.agent);
                if renewed {
                    rig.world.set_path(event.agent, &[goal()]).unwrap();
                }
            }
        }
    }
}

#[test]
fn those_under_a_body_that_has_dropped_on_them_make_room() {
    for (side, spacing, tier) in [(5, 0.65, 0), (5, 0.65, 3), (9, 0.61, 0)] {
        let mut rig = Rig::open();
        for index in 0..side * side {
            rig.add(
                at((index / side - side / 2) as f32, (index % side - side / 2) as f32) * spacing,
                BodyDef::default(),
            );
        }
        let faller = rig.add(Vec3::new(0.2, 5.0, 0.1), BodyDef::default());
        rig.pin_all(tier);
        rig.run_until(15.0, |rig| rig.feet(faller).y < 0.01);
        assert_eq!(rig.count(ForcedOverlap), 0);
    }
}
