//! What a steady frame takes from the global allocator. One test, since the count is the whole process's.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::parry3d::shape::SharedShape;
use throng::runtime::bevy_tasks::TaskPoolBuilder;
use throng::{Executor, Mesh, ObstacleDef, Quat, Serial, Shape, Threaded, Vec3};
use throng_scenes::{SceneOptions, Simulation, builtin};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const FRAMES: usize = 120;

fn allocations(work: impl FnOnce()) -> usize {
    let region = Region::new(ALLOCATOR);
    work();
    region.change().allocations + region.change().reallocations
}

/// The scene's own game logic is not counted.
fn in_frames(simulation: &mut Simulation, executor: &dyn Executor) -> usize {
    let frame = |_| {
        simulation.prepare().unwrap();
        allocations(|| simulation.step(executor).unwrap())
    };
    (0..FRAMES).map(frame).sum()
}

/// Obstacles of several kinds turn and plough through the walkers.
fn among_moving_obstacles(mut simulation: Simulation, executor: &dyn Executor) -> usize {
    let starts: Vec<_> = simulation.world().positions().take(20).collect();
    let world = simulation.world_mut();
    let shapes = [
        Shape::cuboid(Vec3::new(2.0, 1.5, 0.2)),
        Shape::ball(1.0),
        Shape::from_parry(SharedShape::cylinder(1.0, 0.7)),
        Shape::from_mesh(&Mesh::cuboid(-Vec3::ONE, Vec3::ONE).unwrap()),
    ];
    let shapes = shapes.map(|shape| world.add_shape(shape.unwrap()));
    let add = |(&start, &shape)| world.add_obstacle(&ObstacleDef::new(shape, start)).unwrap();
    let obstacles: Vec<_> = starts.iter().zip(shapes.iter().cycle()).map(add).collect();
    let frame = |frame: u8| {
        let time = f32::from(frame) * simulation.dt();
        simulation.prepare().unwrap();
        allocations(|| {
            for (&obstacle, &start) in obstacles.iter().zip(&starts) {
                let position = start + Vec3::X * (3.0 * time);
                simulation
                    .world_mut()
                    .set_obstacle_pose(obstacle, position, Quat::from_rotation_y(time))
                    .unwrap();
            }
            simulation.step(executor).unwrap();
        })
    };
    (0..200).map(frame).sum()
}

#[test]
fn frames_and_rollback_allocate_nothing_on_any_executor() {
    assert_eq!(allocations(|| drop(std::hint::black_box(vec![1]))), 1, "the allocator is not counting");
    let start =
        |name| Simulation::new(builtin(name, &SceneOptions::default().agents(1500)).unwrap()).unwrap();
    for name in ["town", "town-full", "horde", "doorway"] {
        let mut simulation = start(name);
        assert_eq!(in_frames(&mut simulation, &Serial), 0, "{name}");

        let world = simulation.world_mut();
        let mut snapshot = world.snapshot().unwrap();
        let rollback = || {
            world.save(&mut snapshot).unwrap();
            world.step(0.02, &Serial).unwrap();
            world.restore(&snapshot).unwrap();
            std::hint::black_box(world.state_hash());
        };
        assert_eq!(allocations(rollback), 0, "{name}");
    }

    assert_eq!(among_moving_obstacles(start("town"), &Serial), 0);

    // Threads allocate as they start.
    let mut town = start("town-full");
    let own = Threaded::with_threads(3);
    in_frames(&mut town, &own);
    assert_eq!(in_frames(&mut town, &own), 0);
    assert_eq!(among_moving_obstacles(start("town"), &own), 0);

    // A pool's own queue takes a block for every 31 tasks that are woken.
    let shared = Threaded::new(TaskPoolBuilder::new().num_threads(1).build());
    in_frames(&mut town, &shared);
    assert!(in_frames(&mut town, &shared) <= FRAMES.div_ceil(31));
}
