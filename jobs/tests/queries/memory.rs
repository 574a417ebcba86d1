//! Queries take memory only in a world that has enabled them.

use throng::{AgentDef, Error, Search, Serial, Vec3, World, WorldDef};

use crate::allocators::Budget;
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

#[test]
fn a_world_with_no_room_for_them_stays_as_it_was() {
    let allocator = Budget::of(usize::MAX);
    let mut world = World::with_allocator(&WorldDef::default(), allocator.clone()).unwrap();
    world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    allocator.allow_blocks(0);
    assert!(matches!(world.enable_queries(), Err(Error::Store(_))));
    assert_eq!(world.queries().err(), Some(Error::QueriesDisabled));
    world.step(DT, &Serial).unwrap();

    allocator.allow_blocks(usize::MAX);
    world.enable_queries().unwrap();
    assert_eq!(agents_found(&world), 1);
}
