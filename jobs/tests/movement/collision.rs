//! Hard collision: forced overlaps, floors, limits, and collision alone on the host's positions.

use throng::MovementEventKind::{Arrived, ForcedOverlap, SentBack, Squeezed};
use throng::{
    AgentDef, AgentId, BodyDef, CollisionMode, DebugKind, Level, ObstacleDef, Overflow, Quat, Serial, Shape,
    Vec3, World, WorldDef,
};

use crate::rig::{DT, Rig, at, start_lag, trip_lag, yard};

fn overflows(world: &World) -> Vec<Overflow> {
    let mut found = Vec::new();
    world.overflows(|overflow| found.push(overflow));
    found
}

#[test]
fn fifty_agents_on_one_point_part_at_a_bounded_speed() {
    let mut rig = Rig::open();
    (0..50).for_each(|_| _ = rig.add(at(3.0, 4.0), BodyDef::default()));
    let distant = rig.walker(at(30.0, 0.0), &[at(30.0, 100.0)]);
    let mut before = rig.all_feet();
    let time = rig.run_until(8.0, |rig| {
        let now = rig.all_feet();
        let fastest = (0..50).map(|index| now[index].distance(before[index]) / DT).fold(0.0, f32::max);
        assert!(fastest <= 1.001, "{fastest} m/s");
        before = now;
        rig.overlapping_pairs() == 0
    });
    assert_eq!(rig.count(ForcedOverlap), 50);
    assert!(rig.feet(distant).distance(at(30.0, 1.5 * (time - start_lag(1.5)))) < 0.01);
    rig.run(2.0);
    let settled = rig.all_feet();
    rig.run(0.5);
    assert_eq!(rig.all_feet()[..50], settled[..50]);
}

#[test]
fn agents_on_different_floors_do_not_interact() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[-10.0, 1.9, -10.0], [10.0, 2.0, 10.0]]]));
    let below = rig.walker(at(-5.0, 0.0), &[at(5.0, 0.0)]);
    let above = rig.walker(Vec3::new(5.0, 2.0, 0.0), &[Vec3::new(-5.0, 2.0, 0.0)]);
    let time = rig.run_until(10.0, |rig| {
        assert_eq!([rig.feet(below).z, rig.feet(above).z], [0.0; 2]);
        rig.count(Arrived) == 2
    });
    assert!((time - 10.0 / 1.5 - trip_lag(1.5)).abs() <= 2.0 * DT && rig.events.len() == 2);
}

#[test]
fn a_body_that_falls_on_another_slides_off_it() {
    for tier in [0, 3] {
        let mut rig = Rig::open();
        let under = rig.add(Vec3::ZERO, BodyDef::default());
        let faller = rig.add(Vec3::Y * 6.0, BodyDef::default());
        rig.pin_all(tier);
        rig.run_until(5.0, |rig| rig.feet(faller).y < 0.01);
        assert_eq!((rig.feet(under), rig.count(ForcedOverlap)), (Vec3::ZERO, 0));
    }
}

#[test]
fn groups_choose_who_collides() {
    let mut rig = Rig::open();
    let mut ghost = BodyDef::default();
    ghost.groups = 2;
    ghost.collides_with = 2;
    rig.add(Vec3::ZERO, BodyDef::default());
    let solid_to_it = rig.add(at(4.0, 0.0), ghost);
    let walker = rig.add(at(-3.0, 0.0), ghost);
    rig.world.set_path(walker, &[at(8.0, 0.0)]).unwrap();
    rig.run(2.0);
    assert!(rig.feet(walker).distance(at(-1.5 * start_lag(1.5), 0.0)) < 1e-3);
    rig.run_until(9.0, |rig| rig.feet(walker).x > 4.0);
    assert!(rig.feet(walker).distance(rig.feet(solid_to_it)) >= 0.6 && rig.count(ForcedOverlap) == 0);
}

#[test]
fn the_wall_wins_when_a_player_pushes_an_agent_against_it() {
    let mut rig = Rig::new(&WorldDef::default(), yard(&[[[1.0, 0.0, -5.0], [1.1, 3.0, 5.0]]]));
    let agent = rig.add(Vec3::ZERO, BodyDef::default());
    let player = rig.add(at(-1.0, 0.0), BodyDef::host_moved());
    for frame in 0..200 {
        let feet = at((-1.0 + 0.01 * frame as f32).min(0.4), 0.0);
        rig.world.set_position(player, feet).unwrap();
        rig.step(DT);
        assert!(rig.feet(agent).x <= 0.7 && rig.feet(player) == feet);
    }
    assert!(rig.feet(agent).x > 0.65);
    assert_eq!(rig.times(agent, Squeezed).len(), 1);
    assert!((1..=2).contains(&rig.times(agent, ForcedOverlap).len()), "{:?}", rig.events);
    let mut lines = 0;
    rig.world.debug_lines(DebugKind::Contacts, |_| lines += 1);
    assert_eq!(lines, 16);

    rig.world.set_position(player, at(-3.0, 0.0)).unwrap();
    rig.step(DT);
    assert!(!rig.world.body_state(agent).unwrap().squeezed);
}

#[test]
fn a_moving_obstacle_may_force_an_overlap_which_then_parts() {
    let mut rig = Rig::open();
    let pushed = rig.add(Vec3::ZERO, BodyDef::default());
    rig.add(at(0.7, 0.05), BodyDef::default());
    let shape = rig.world.add_shape(Shape::cuboid(Vec3::new(0.5, 1.5, 3.0)).unwrap());
    let ram = rig.world.add_obstacle(&ObstacleDef::new(shape, Vec3::new(-1.0, 1.5, 0.0))).unwrap();
    rig.unchecked = true;
    for frame in 0..30 {
        let x = -1.0 + 0.05 * frame as f32;
        rig.world.set_obstacle_pose(ram, Vec3::new(x, 1.5, 0.0), Quat::IDENTITY).unwrap();
        rig.step(DT);
        assert!(rig.feet(pushed).x >= x + 0.79, "frame {frame}");
    }
    assert!(rig.count(ForcedOverlap) >= 2);
    rig.run_until(3.0, |rig| rig.overlapping_pairs() == 0);
}

#[test]
fn long_steps_do_not_pass_through_each_other() {
    // Both end points are clear: only a swept test sees the meeting.
    for (from, to) in [(at(3.0, 0.0), at(-3.0, 0.0)), (at(0.0, -3.0), at(0.0, 3.1)), (Vec3::ZERO, Vec3::ZERO)]
    {
        let mut rig = Rig::new(&WorldDef::default(), Level::default());
        let pair = [at(-3.0, 0.0), from].map(|feet| rig.add(feet, BodyDef::host_moved()));
        rig.world.propose_positions(&pair, &[at(3.0, 0.0), to]).unwrap();
        rig.step(DT);
        assert!(rig.count(SentBack) >= 1);
    }
}

#[test]
fn a_heap_comes_apart_and_never_enters_a_bystander() {
    let mut rig = Rig::open();
    rig.world.grow(WorldDef::with_capacity(2102).capacity).unwrap();
    let post = rig.add(at(1.5, 0.0), BodyDef::host_moved());
    let idler = rig.add(at(0.0, 3.0), BodyDef::default());
    (0..2100).for_each(|_| _ = rig.add(Vec3::ZERO, BodyDef::default()));
    rig.unchecked = true;
    for _ in 0..300 {
        rig.step(2.0 * DT);
        let feet = rig.all_feet();
        for bystander in [rig.feet(post), rig.feet(idler)] {
            assert!(feet[2..].iter().all(|feet| feet.distance(bystander) >= 0.6 - 1e-5));
        }
    }
    let away = rig.all_feet().iter().filter(|feet| feet.length() > 1.0).count();
    assert!(away >= 1890, "{away}");
    assert_eq!(overflows(&rig.world), []);
}

#[test]
fn a_pile_in_a_corner_parts_to_the_last_pair() {
    let walls = [[[-1.0, 0.0, -1.0], [0.0, 3.0, 50.0]], [[-1.0, 0.0, -1.0], [50.0, 3.0, 0.0]]];
    let mut rig = Rig::new(&WorldDef::default(), yard(&walls));
    (0..150).for_each(|_| _ = rig.add(at(0.5, 0.5), BodyDef::default()));
    rig.unchecked = true;
    rig.run(40.0);
    assert_eq!(rig.overlapping_pairs(), 0);
    assert!(rig.all_feet().iter().all(|feet| feet.x > 0.29 && feet.z > 0.29));
}

#[test]
fn camps_that_share_cells_do_not_share_a_search_limit() {
    let mut def = WorldDef::default();
    def.movement.search_limit = 16;
    let mut rig = Rig::new(&def, Level::default());
    // The smallest grid wraps round every 64 m.
    let pairs: Vec<_> = (0..40).map(|camp| [0.0, 0.65].map(|z| at(64.0 * camp as f32, z))).collect();
    for &from in pairs.as_flattened() {
        rig.walker(from, &[from + Vec3::X * 2.0]);
    }
    rig.run_until_all_arrive(3.0);
}

#[test]
fn a_giant_walks_through_a_crowd_and_overlaps_nobody() {
    let mut rig = Rig::open();
    for index in 0..100 {
        rig.add(at(2.0 * (index / 10) as f32, 2.0 * (index % 10) as f32 - 9.0), BodyDef::default());
    }
    let giant = rig.add(at(-12.0, 0.0), BodyDef::default().size(8.0, 20.0));
    rig.world.set_path(giant, &[at(40.0, 0.0)]).unwrap();
    rig.run_until(120.0, |rig| rig.count(Arrived) == 1);
}

#[test]
fn a_hundred_thousand_agents_on_one_point_start_to_part() {
    let mut world = World::new(&WorldDef::with_capacity(100_001)).unwrap();
    let def = AgentDef::default().body(BodyDef::default());
    (0..100_000).for_each(|_| _ = world.spawn(&def).unwrap());
    let distant = world.spawn(&AgentDef::at(at(50.0, 50.0)).body(BodyDef::default())).unwrap();
    world.set_desired_velocity(distant, Vec3::X).unwrap();
    (0..2).for_each(|_| world.step(0.5, &Serial).unwrap());
    assert_eq!((world.movement_stats().pairs_tested, overflows(&world)), (0, vec![]));
    assert!(world.positions().all(|feet| feet.length() > 0.04));
    assert!(world.position(distant).unwrap().distance(at(51.0, 50.0)) < 1e-4);

    let giant = world.set_body(distant, &BodyDef::default().size(1e6, 2.0)).unwrap_err().to_string();
    assert!(giant.contains("`body.radius` is 1000000, but must be from 0.01 to 8 m"), "{giant}");
}

/// A queue along x, each proposing to step into the place of the next. A post may stand in front.
fn step_queue(def: &WorldDef, length: usize, post: bool) -> (World, usize) {
    let mut world = World::new(def).unwrap();
    let place = |index: usize| at((index as f32 - 50_000.0) * 0.0625, 0.0);
    let mut spawn = |index| {
        world.spawn(&AgentDef::at(place(index)).body(BodyDef::host_moved().size(0.025, 1.0))).unwrap()
    };
    let queue: Vec<AgentId> = (0..length).map(&mut spawn).collect();
    if post {
        spawn(length);
    }
    let proposals: Vec<Vec3> = (0..length).map(|index| place(index) + Vec3::X * 0.03125).collect();
    world.propose_positions(&queue, &proposals).unwrap();
    world.step(DT, &Serial).unwrap();
    let moved =
        (0..length).filter(|&index| world.position(queue[index]).unwrap() == proposals[index]).count();
    assert_eq!(world.movement_events().filter(|event| event.kind == SentBack).count(), length - moved);
    (world, moved)
}

#[test]
fn a_queue_of_a_hundred_thousand_goes_back_with_its_front() {
    let def = WorldDef::with_capacity(100_001);
    // A stack this small would not hold the recursion.
    let small_stack = std::thread::Builder::new().stack_size(512 * 1024);
    let (world, moved) = small_stack.spawn(move || step_queue(&def, 100_000, true)).unwrap().join().unwrap();
    // The first goes up to the post. The second collides with it, and the rest follow that one back.
    let counters = world.movement_stats();
    assert_eq!((moved, counters.collisions, counters.dependencies), (0, 1, 99_998));
    assert_eq!((counters.propagated, counters.propagation_depth), (99_998, 99_998));
    assert_eq!(overflows(&world), []);
}

#[test]
fn a_close_queue_advances_together_only_with_propagation() {
    let mut def = WorldDef::default();
    assert_eq!(step_queue(&def, 600, false).1, 600);

    def.movement.dependencies_per_body = 0;
    let (world, moved) = step_queue(&def, 600, false);
    assert_eq!((moved, overflows(&world)[0].setting), (1, "movement.dependencies_per_body"));

    def.movement.collision = CollisionMode::Simple;
    let (world, moved) = step_queue(&def, 600, false);
    assert_eq!((moved, world.movement_stats().propagated, overflows(&world).len()), (1, 0, 0));
}

/// From 512 rows up they are reordered under the kept grid, which `validate` checks after every step.
#[test]
fn the_kept_grid_follows_reordering_teleports_and_departures() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut rig = Rig::open();
    for index in 0..640 {
        let place = index * 389 % 640;
        let agent = rig.add(at((place / 32) as f32, (place % 32) as f32) * 1.5, BodyDef::default());
        rig.world.set_desired_velocity(agent, at(rng.f32() - 0.5, rng.f32() - 0.5) * 4.0).unwrap();
        rig.world.pin_tier(agent, Some(index as u8 % 4)).unwrap();
    }
    for frame in 0..240 {
        let place = rng.usize(..rig.agents.len());
        match frame % 60 {
            20 => rig.world.despawn(rig.agents.swap_remove(place)).unwrap(),
            30 => rig
                .world
                .set_position(rig.agents[place], rig.feet(rig.agents[place]) + Vec3::X * 0.2)
                .unwrap(),
            40 => rig.world.set_position(rig.agents[place], at(-9.0, frame as f32 * 0.1)).unwrap(),
            _ => {}
        }
        rig.step(DT);
        rig.world.validate().unwrap();
    }
}

#[test]
fn a_body_that_a_hosts_job_has_moved_blocks_where_it_is_now() {
    let mut rig = Rig::open();
    let post = rig.add(at(30.0, 0.0), BodyDef::host_moved());
    let mover = rig.add(at(0.0, 0.0), BodyDef::host_moved());
    rig.run(0.1);
    let x = rig.world.agent_columns().x;
    let row = rig.world.row(post).unwrap();
    let job = throng::JobDef::new("game.move").after("movement.commit").writes(x);
    rig.world.add_job(job.once(move |job, _| job.write(x)[row] = 2.0)).unwrap();
    rig.unchecked = true;
    rig.step(DT);
    rig.world.propose_position(mover, at(2.0, 0.0)).unwrap();
    rig.step(DT);
    assert!(rig.feet(mover).x <= 1.4, "{}", rig.feet(mover));
}
