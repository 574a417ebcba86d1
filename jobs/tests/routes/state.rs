//! Routes in snapshots, saves, shifts of the origin and debug lines, and on any executor.

use throng::MovementEventKind::{Arrived, LinkEnded};
use throng::{
    BodyDef, DebugKind, Executor, LinkKind, ObstacleDef, Quat, Serial, Shape, Snapshot, Threaded, Vec3,
    World, WorldDef,
};

use crate::links::{ROOF, cliff, link};
use crate::plan::{Plan, send};
use crate::rig::{DT, Rig, at};

/// Lone goals, a chase and a door that slides, on budgets that spread every search over frames.
fn busy(capacity: u32) -> Rig {
    let plan = Plan::random(7, 30.0, 60);
    let mut def = WorldDef::with_capacity(capacity);
    def.routes.search_budget = 64;
    def.routes.field_budget = 64;
    let mut rig = plan.rig_with(&def);
    let mut random = fastrand::Rng::with_seed(7);
    for index in 0..60 {
        let agent = send(&mut rig, plan.spot(&mut random), plan.spot(&mut random));
        if index >= 30 {
            rig.world.follow(agent, rig.agents[0]).unwrap();
        }
    }
    let shape = rig.world.add_shape(Shape::cuboid(Vec3::new(3.0, 1.0, 0.1)).unwrap());
    rig.world.add_obstacle(&ObstacleDef::new(shape, Vec3::Y)).unwrap();
    rig
}

fn play(world: &mut World, frames: u32, executor: &dyn Executor) -> u64 {
    for _ in 0..frames {
        let position = Vec3::new((world.frame() / 40) as f32, 1.0, 0.0);
        world.set_obstacle_pose(world.obstacle_ids()[0], position, Quat::IDENTITY).unwrap();
        world.step(DT, executor).unwrap();
    }
    world.state_hash()
}

#[test]
fn threads_capacity_and_a_restore_in_mid_search_change_no_bit() {
    let mut world = busy(100).world;
    play(&mut world, 2, &Serial);
    assert!(world.route_stats().waiting > 0 && world.route_stats().flooded > 0);
    let saved = Snapshot::from_bytes(&world.snapshot().unwrap().to_bytes()).unwrap();
    let hash = play(&mut world, 200, &Serial);
    assert_eq!(play(&mut busy(3000).world, 202, &Threaded::with_threads(2)), hash);
    for mut world in [world, busy(2000).world] {
        world.restore(&saved).unwrap();
        assert_eq!(play(&mut world, 200, &Serial), hash);
    }
}

#[test]
fn a_save_on_a_ladder_loads_into_a_patched_world_and_goes_on() {
    let mut old = cliff(&[link(LinkKind::Ladder, 0.0)]);
    let climber = send(&mut old, at(-2.0, 0.0), ROOF);
    let follower = old.add(at(-9.0, 0.0), BodyDef::default());
    old.world.follow(follower, climber).unwrap();
    old.world.set_area_cost(5, 3.0).unwrap();
    old.run_until(10.0, |rig| rig.feet(climber).y > 1.0);

    let mut new = cliff(&[link(LinkKind::Ladder, 0.0), link(LinkKind::Drop, 9.0)]);
    let saved = Snapshot::from_bytes(&old.world.snapshot().unwrap().to_bytes()).unwrap();
    assert!(new.world.restore(&saved).is_err());
    assert_eq!(new.world.load(&saved).unwrap().dropped, []);
    new.agents = old.agents.clone();
    let [was, is] = [&old, &new].map(|rig| rig.world.route_state(climber).unwrap().unwrap());
    assert_eq!((is.goal, is.link, new.world.area_cost(5)), (was.goal, was.link, Ok(3.0)));
    new.run(20.0);
    assert!(new.feet(climber).distance(ROOF) < 0.01 && new.feet(follower).distance(ROOF) < 1.0);
    assert_eq!((new.count(LinkEnded), new.times(climber, Arrived).len()), (2, 1));
}

#[test]
fn a_shift_of_the_origin_takes_goals_and_links_along() {
    let mut rig = cliff(&[link(LinkKind::Ladder, 4.0)]);
    let agent = send(&mut rig, at(-5.0, 0.0), ROOF);
    let shift = Vec3::new(64.0, 8.0, -32.0);
    for _ in 0..4 {
        rig.run(1.7);
        rig.world.shift_origin(shift).unwrap();
    }
    rig.run_until_all_arrive(20.0);
    assert!(rig.feet(agent).distance(ROOF - 4.0 * shift) < 0.01);
}

#[test]
fn debug_lines_show_the_way_and_the_mesh() {
    let mut rig = cliff(&[link(LinkKind::Ladder, 4.0)]);
    let agent = send(&mut rig, at(-5.0, 0.0), ROOF);
    rig.run(0.1);
    let lines = |kind| {
        let mut lines = Vec::new();
        rig.world.debug_lines(kind, |line| lines.push([line.from, line.to]));
        lines
    };
    let [foot, top] = [at(-0.5, 4.0), Vec3::new(0.5, 3.0, 4.0)];
    assert_eq!(lines(DebugKind::Routes), [[rig.feet(agent), foot], [foot, top]]);
    // Each floor is too wide to be one polygon.
    assert_eq!(lines(DebugKind::NavMesh).len(), 4 * 4 + 1);
}
