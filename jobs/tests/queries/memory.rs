//! Queries take memory only in a world that has enabled them.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use throng::{AgentDef, Error, Search, Serial, Vec3, World, WorldDef};

use crate::crowd::{Crowd, DT};

fn bytes_for_queries(world: &World) -> usize {
    let buffers = world.buffers().iter().filter(|buffer| buffer.name().starts_with("queries."));
    buffers.map(|buffer| buffer.allocated_bytes()).sum()
}

fn agents_found(world: &World) -> usize {
    world.queries().unwrap().within(&Search::sphere(Vec3::ZERO, 1e4), &mut []).unwrap().total()
}

#[test]
fn neither_a_definition_nor_a_snapshot_brings_their_memory() {
    let mut with = Crowd::new(4).world;
    let mut without = World::new(with.def()).unwrap();
    without.set_level(with.level().clone());
    without.restore(&with.snapshot().unwrap()).unwrap();
    // Even an empty buffer has some padding.
    let padding = bytes_for_queries(&World::new(&WorldDef::with_capacity(0)).unwrap());
    assert_eq!(bytes_for_queries(&without), padding);
    assert_eq!(without.memory_used(), with.def().memory_needs().unwrap());
    assert!(bytes_for_queries(&with) > padding);

    without.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    without.step(DT, &Serial).unwrap();
    with.restore(&without.snapshot().unwrap()).unwrap();
    assert_eq!(with.state_hash(), without.state_hash());
    assert_eq!(agents_found(&with), without.agent_count());
}

#[derive(Default)]
struct Refusing(AtomicBool);

// SAFETY: it returns null, or passes the call to the system's allocator.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if self.0.load(Ordering::Relaxed) { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_world_with_no_room_for_them_stays_as_it_was() {
    let allocator = Arc::new(Refusing::default());
    let mut world = World::with_allocator(&WorldDef::default(), allocator.clone()).unwrap();
    world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    allocator.0.store(true, Ordering::Relaxed);
    assert!(matches!(world.enable_queries(), Err(Error::Store(_))));
    assert_eq!(world.queries().err(), Some(Error::QueriesDisabled));
    world.step(DT, &Serial).unwrap();

    allocator.0.store(false, Ordering::Relaxed);
    world.enable_queries().unwrap();
    assert_eq!(agents_found(&world), 1);
}
