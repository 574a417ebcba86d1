//! What a steady frame takes from the global allocator. One test, since the count is the whole process's.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::{Executor, Serial, Threaded};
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

#[test]
fn frames_and_rollback_allocate_nothing_and_a_pool_only_its_tasks() {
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

    let mut town = start("town-full");
    let pool = Threaded::with_threads(3);
    in_frames(&mut town, &pool);
    let per_frame = in_frames(&mut town, &pool) as f32 / FRAMES as f32;
    assert!(per_frame <= 5.0, "{per_frame} allocations a frame for two helper threads");
}
