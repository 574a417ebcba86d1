//! The workers' arenas: how their number grows.

use std::sync::Barrier;

use throng::runtime::{ARENA_BYTES, Run};
use throng::{Executor, JobDef, Serial, Threaded, World, WorldDef};

use crate::allocators::Budget;

const THREADS: usize = 6;

/// An executor that gives no hint.
struct Unannounced;

impl Executor for Unannounced {
    fn execute(&self, run: &Run<'_>) {
        std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(|| run.work(9))));
    }
}

/// Adds a job whose chunks all hold an arena at one moment.
fn crowded(mut world: World) -> World {
    let barrier = Barrier::new(THREADS);
    let job = JobDef::new("game.crowd").chunked(
        |_, _| THREADS,
        move |job, _| {
            job.arena();
            barrier.wait();
        },
    );
    world.add_job(job).unwrap();
    world
}

fn overflows(world: &World) -> Vec<(&'static str, u64)> {
    let mut found = Vec::new();
    world.overflows(|overflow| found.push((overflow.setting, overflow.count)));
    found
}

#[test]
fn a_hint_grows_the_world_before_its_step() {
    let def = WorldDef::default();
    let mut world = World::new(&def).unwrap();
    let start = world.snapshot().unwrap();
    world.step(0.1, &Threaded::with_threads(THREADS)).unwrap();
    assert_eq!(world.memory_used(), def.memory_needs().unwrap() + 2 * ARENA_BYTES);
    world.grow(def.capacity).unwrap();
    world.restore(&start).unwrap();
    assert_eq!(world.def().capacity.workers, 6);
    assert_eq!(world.def().memory_needs(), Ok(world.memory_used()));

    let mut other = World::new(&def).unwrap();
    other.restore(&world.snapshot().unwrap()).unwrap();
    other.step(0.1, &Serial).unwrap();
    assert_eq!(other.def().capacity.workers, 4);
}

#[test]
fn without_a_hint_one_frame_overflows() {
    let mut world = crowded(World::new(&WorldDef::default()).unwrap());
    world.step(0.1, &Unannounced).unwrap();
    assert_eq!(overflows(&world), [("capacity.workers", 2)]);
    world.step(0.1, &Unannounced).unwrap();
    assert_eq!(overflows(&world), []);
    assert_eq!(world.def().capacity.workers, 6);
}

#[test]
fn an_exact_budget_stops_the_growth_but_not_the_step() {
    let def = WorldDef::default();
    let budget = Budget::of(def.memory_needs().unwrap());
    let mut world = crowded(World::with_allocator(&def, budget).unwrap());
    for _ in 0..3 {
        world.step(0.1, &Unannounced).unwrap();
        assert_eq!(overflows(&world), [("capacity.workers", 2)]);
    }
    assert_eq!(world.def().capacity.workers, 4);
    world.restore(&world.snapshot().unwrap()).unwrap();
    assert_eq!(overflows(&world), []);
}

#[test]
fn too_many_workers_are_refused() {
    let mut def = WorldDef::default();
    def.capacity.workers = 1025;
    assert!(World::new(&def).unwrap_err().to_string().contains("capacity.workers"));
}
