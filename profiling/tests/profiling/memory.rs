//! What a world tells its profiler of its buffers.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use throng::{Serial, World, WorldDef};
use throng_profiling::{Both, FrameStats};
use throng_runtime::{Allocation, Profiler, Zone, ZoneToken};

/// An owner, and its bytes by name.
type Report = (usize, BTreeMap<String, usize>);

#[derive(Default)]
struct Reports(Mutex<Vec<Report>>);

impl Reports {
    fn take<const COUNT: usize>(&self) -> [Report; COUNT] {
        std::mem::take(&mut *self.0.lock().unwrap()).try_into().unwrap()
    }
}

impl Profiler for Reports {
    fn begin_zone(&self, _: &Zone<'_>) -> ZoneToken {
        ZoneToken::default()
    }

    fn end_zone(&self, _: &Zone<'_>, _: ZoneToken, _: u32) {}

    fn memory(&self, owner: usize, allocations: &[Allocation<'_>]) {
        let bytes = allocations.iter().map(|held| (held.name.to_owned(), held.bytes)).collect();
        self.0.lock().unwrap().push((owner, bytes));
    }
}

#[test]
fn a_world_lists_its_buffers_at_first_when_it_grows_and_when_it_goes() {
    let reports = Arc::new(Reports::default());
    let def = WorldDef::with_capacity(100);
    let [mut world, _other] = [(); 2].map(|()| {
        let mut world = World::new(&def).unwrap();
        world.set_profiler(Some(Arc::new(Both::new(reports.clone(), Arc::new(FrameStats::default())))));
        world
    });
    let [(owner, first), (other_owner, _)] = reports.take();
    assert_ne!(owner, other_owner);
    assert_eq!(first.values().sum::<usize>(), def.memory_needs().unwrap());
    assert!(world.buffers().iter().all(|buffer| first[buffer.name()] == buffer.allocated_bytes()));

    world.step(1.0 / 60.0, &Serial).unwrap();
    let [] = reports.take();

    world.add_column::<[u64; 4]>("game.mood").unwrap();
    world.step(1.0 / 60.0, &Serial).unwrap();
    let [(same_owner, grown)] = reports.take();
    assert_eq!(same_owner, owner);
    assert!(grown["game.mood"] >= 100 * 32);

    drop(world);
    assert_eq!(reports.take(), [(owner, BTreeMap::new())]);
}
