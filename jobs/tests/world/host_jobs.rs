//! The host's own jobs and buffers.

use throng::{AgentDef, Error, JobDef, Serial, Threaded, Vec3, World, WorldDef};

#[test]
fn a_conflicting_job_is_refused_by_name_and_the_graph_is_kept() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let score = world.add_state::<u32>("game.score", 1).unwrap();
    let add = |name: &str, points| {
        JobDef::new(name).writes(score).once(move |job, _| job.write(score)[0] += points)
    };
    world.add_job(add("game.one", 1)).unwrap();
    assert_eq!(
        world.add_job(add("game.ten", 10)).unwrap_err().to_string(),
        "jobs `game.one` and `game.ten` both touch `game.score` and one writes it, but neither is after the other"
    );
    world.add_job(add("game.ten", 10).after("game.one")).unwrap();
    world.replace_job("game.one", add("ignored", 100)).unwrap();
    assert_eq!(world.replace_job("game.two", add("", 0)), Err(Error::UnknownJob("game.two".into())));
    world.step(0.1, &Serial).unwrap();
    assert_eq!(world.buffer(score), Ok(&[110][..]));
}

#[test]
fn a_column_survives_growth_and_built_in_ones_are_read_only() {
    let mut world = World::new(&WorldDef::with_capacity(1)).unwrap();
    let ammo = world.add_wide_column::<u16>("game.ammo", 2).unwrap();
    assert!(world.add_column::<u8>("agents.x").is_err());
    world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    world.buffer_mut(ammo).unwrap().copy_from_slice(&[3, 4]);
    world.grow(WorldDef::with_capacity(5000).capacity).unwrap();
    world.spawn(&AgentDef::at(Vec3::X)).unwrap();
    assert_eq!(world.buffer(ammo), Ok(&[3, 4, 0, 0][..]));
    let x = world.agent_columns().x;
    assert_eq!(world.buffer(x), Ok(&[0.0, 1.0][..]));
    assert_eq!(world.buffer_mut(x), Err(Error::ForeignBuffer));
    assert_eq!(World::new(&WorldDef::default()).unwrap().buffer(ammo), Err(Error::ForeignBuffer));
}

#[test]
fn after_a_job_panics_the_world_waits_to_be_restored() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let fragile = JobDef::new("game.fragile").once(|_, frame| assert!(frame.dt < 1.0, "too long"));
    world.add_job(fragile).unwrap();
    let snapshot = world.snapshot().unwrap();
    let pool = Threaded::with_threads(3);
    assert_eq!(world.step(2.0, &pool).unwrap_err().to_string(), "job `game.fragile` panicked: too long");
    assert_eq!(world.step(0.1, &pool), Err(Error::Poisoned));
    assert_eq!(world.snapshot().err(), Some(Error::Poisoned));
    world.restore(&snapshot).unwrap();
    assert_eq!(world.step(0.1, &pool), Ok(()));
}

#[test]
fn a_job_reads_what_the_world_says_of_sight_after_the_frame() {
    use throng::{Faction, SightDef, TargetDef};

    let mut world = World::new(&WorldDef::default()).unwrap();
    world.set_wants_to_see(Faction(0), Faction(0), true).unwrap();
    let guard = world.spawn(&AgentDef::at(Vec3::ZERO).sight(SightDef::default())).unwrap();
    let thief = world.spawn(&AgentDef::at(Vec3::X).target(TargetDef::default())).unwrap();
    let sight = world.sight_access();
    let (sender, receiver) = std::sync::mpsc::channel();
    let job = sight.declare(JobDef::new("game.watch")).once(move |job, frame| {
        let results = sight.results(job, frame);
        let events: Vec<_> = results.events().collect();
        let sightings: Vec<_> = results.sightings(guard).unwrap().collect();
        let memories: Vec<_> = results.memories(guard).unwrap().collect();
        sender.send((events, sightings, memories, results.sighting(thief, guard))).unwrap();
    });
    world.add_job(job).unwrap();

    let mut all_events = 0;
    for frame in 0..60 {
        world.set_position(thief, Vec3::X * (3.0 - frame as f32 * 0.1)).unwrap();
        world.step(1.0 / 60.0, &Serial).unwrap();
        let (events, sightings, memories, refusal) = receiver.recv().unwrap();
        all_events += events.len();
        assert!(world.sight_events().eq(events) && world.sightings(guard).unwrap().eq(sightings));
        assert!(world.memories(guard).unwrap().eq(memories) && world.sighting(thief, guard) == refusal);
    }
    assert_eq!(all_events, 2, "seen, and then lost");
}

#[test]
fn validation_names_what_a_replaced_job_has_broken() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let tier = world.lod_columns().tier;
    world.spawn(&AgentDef::default()).unwrap();
    world
        .replace_job("lod.tiers", JobDef::new("").writes(tier).once(move |job, _| job.write(tier).fill(7)))
        .unwrap();
    let stepped = world.step(0.1, &Serial);
    assert_eq!(world.validate(), Err(throng::Error::BrokenInvariant("every agent's tier exists")));
    assert_eq!(stepped.is_err(), cfg!(debug_assertions));
}
