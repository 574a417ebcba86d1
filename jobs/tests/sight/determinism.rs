//! The same hashes and events on any threads and back end, and after a restore.

use throng::{Backend, Executor, KernelTable, Serial, SightBudget, SightEvent, Threaded, World};

use crate::random_world::RandomWorld;
use crate::stage::DT;

const BUDGETS: [SightBudget; 2] = [SightBudget::MaxAgeFrames(4), SightBudget::RaysPerFrame(9000)];

/// Large enough for several chunks in every job, and for turns to be grouped.
fn history(budget: SightBudget, backend: Backend, executor: &dyn Executor) -> (u64, Vec<SightEvent>) {
    let mut scene = RandomWorld::new(1, 5500, budget);
    scene.world.set_kernels(KernelTable::new(backend).unwrap());
    let mut events = Vec::new();
    for _ in 0..8 {
        scene.stir(3);
        let (&source, def) = scene.agents.first_key_value().unwrap();
        scene.world.report_noise(source, def.position, 25.0).unwrap();
        scene.step(executor);
        events.extend(scene.world.sight_events());
    }
    (scene.world.state_hash(), events)
}

#[test]
fn threads_and_back_ends_change_nothing() {
    for budget in BUDGETS {
        let expected = history(budget, Backend::best(), &Serial);
        assert!(expected.1.len() > 5000);
        for backend in Backend::available() {
            assert!(history(budget, backend, &Serial) == expected, "{backend} under {budget:?}");
        }
        for threads in [2, 3, 8] {
            assert!(
                history(budget, Backend::best(), &Threaded::with_threads(threads)) == expected,
                "{threads} threads"
            );
        }
    }
}

#[test]
fn a_restored_world_carries_on_the_same() {
    for budget in [SightBudget::default(), SightBudget::RaysPerFrame(37)] {
        let mut scene = RandomWorld::new(2, 200, SightBudget::MaxAgeFrames(50));
        scene.world.set_sight_budget(budget).unwrap();
        for _ in 0..30 {
            scene.step(&Serial);
            scene.stir(10);
        }
        let (&source, def) = scene.agents.first_key_value().unwrap();
        scene.world.report_noise(source, def.position, 25.0).unwrap();

        let mut copy = World::new(scene.world.def()).unwrap();
        copy.set_level(scene.world.level().clone());
        copy.restore(&scene.world.snapshot().unwrap()).unwrap();
        for _ in 0..30 {
            scene.step(&Serial);
            copy.step(DT, &Serial).unwrap();
            assert!(copy.sight_events().eq(scene.world.sight_events()));
            assert_eq!(copy.state_hash(), scene.world.state_hash());
        }
    }
}
