//! All stages at once: one hash on any machine, rollback, and distance from the origin.

use throng::{Backend, Error, Executor, KernelTable, Recording, Serial, Snapshot, Threaded, Vec3, World};
use throng_scenes::{Courtyard, SceneOptions, Simulation, builtin};

/// Enough for several chunks in every job, and for sight to regroup its turns.
const AGENTS: usize = 4500;

fn full_town(agents: usize, seed: u64) -> Simulation {
    Simulation::new(builtin("town-full", &SceneOptions::default().agents(agents).seed(seed)).unwrap())
        .unwrap()
}

fn play(simulation: &mut Simulation, frames: usize) {
    (0..frames).for_each(|_| simulation.step(&Serial).unwrap());
}

/// Runs with no game logic, and returns each frame's hash and events.
fn coast(world: &mut World, executor: &dyn Executor) -> Vec<(u64, String)> {
    let frame = |_| {
        world.step(1.0 / 60.0, executor).unwrap();
        let sight: Vec<_> = world.sight_events().collect();
        (world.state_hash(), format!("{sight:?} {:?}", world.movement_events().collect::<Vec<_>>()))
    };
    (0..30).map(frame).collect()
}

#[test]
fn a_restored_world_replays_on_any_threads_and_back_end() {
    let mut town = full_town(AGENTS, 0);
    play(&mut town, 40);
    let world = town.world_mut();
    let snapshot = world.snapshot().unwrap();
    let expected = coast(world, &Serial);
    assert_ne!(expected[0].0, expected[1].0);

    for threads in [1, 2, 3, 8] {
        world.restore(&snapshot).unwrap();
        assert!(coast(world, &Threaded::with_threads(threads)) == expected, "{threads} threads");
    }
    let tables = Backend::available().map(|backend| KernelTable::new(backend).unwrap());
    for table in tables.chain([KernelTable::reference()]) {
        world.restore(&snapshot).unwrap();
        world.set_kernels(table);
        assert!(coast(world, &Serial) == expected, "{}", world.kernels().name());
    }
}

#[test]
fn a_saved_snapshot_carries_on_in_a_fresh_world_of_the_same_level_alone() {
    let mut town = full_town(600, 0);
    play(&mut town, 90);
    let bytes = town.world().snapshot().unwrap().to_bytes();
    let snapshot = Snapshot::from_bytes(&bytes).unwrap();

    let mut fresh = full_town(600, 0);
    fresh.world_mut().restore(&snapshot).unwrap();
    assert!(coast(fresh.world_mut(), &Serial) == coast(town.world_mut(), &Serial));

    let mut elsewhere = full_town(600, 1);
    let before = elsewhere.world().state_hash();
    assert!(matches!(elsewhere.world_mut().restore(&snapshot), Err(Error::OtherWorld { .. })));
    assert_eq!(elsewhere.world().state_hash(), before);

    for place in (0..bytes.len()).step_by(bytes.len() / 50) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 4;
        assert!(Snapshot::from_bytes(&damaged).is_err() && Snapshot::from_bytes(&bytes[..place]).is_err());
    }
}

#[test]
fn a_scene_5_km_from_the_origin_behaves_as_at_it() {
    // Metres walked and sightings, in ten seconds.
    let outcome = |offset: Vec3| {
        let scene = Courtyard { side: 16 };
        let mut world = scene.world().unwrap();
        world.shift_origin(-offset).unwrap();
        let agents = world.agent_ids().to_vec();
        let mut walked = 0.0;
        let mut sightings = 0;
        for _ in 0..640 {
            let before: Vec<_> = agents.iter().map(|&agent| world.position(agent).unwrap()).collect();
            world.step(Courtyard::DT, &Serial).unwrap();
            for (&agent, before) in agents.iter().zip(before) {
                let feet = world.position(agent).unwrap();
                assert!((feet.y - offset.y).abs() < 0.01, "{feet} is off the floor");
                assert!(world.positions().filter(|other| other.distance(feet) < 0.599).count() == 1);
                walked += f64::from(feet.distance(before));
            }
            sightings += world.sight_events().count();
        }
        [walked, sightings as f64]
    };
    let near = outcome(Vec3::ZERO);
    let far = outcome(Vec3::new(5000.0, 100.0, -5000.0));
    assert!(near.iter().zip(far).all(|(near, far)| (far / near - 1.0).abs() < 0.05), "{near:?} and {far:?}");
}

/// The files hold a courtyard of 9 agents: 4 frames recorded after its 200th, and the state after them.
#[test]
fn version_1_snapshots_and_recordings_open() {
    let scene = Courtyard { side: 3 };
    let mut replayed = scene.world().unwrap();
    let recording = Recording::from_bytes(include_bytes!("../data/courtyard-v1.recording")).unwrap();
    assert_eq!(recording.replay(&mut replayed, &Serial).unwrap().map(|parted| parted.frame), Some(200));
    assert_eq!((replayed.frame(), recording.state_hashes().len()), (200, 4));

    let mut restored = scene.world().unwrap();
    restored
        .restore(&Snapshot::from_bytes(include_bytes!("../data/courtyard-v1.snapshot")).unwrap())
        .unwrap();
    assert_eq!((restored.frame(), restored.agent_count()), (204, 9));
}
