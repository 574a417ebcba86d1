//! Restoring within a release.

use throng::{AgentDef, BodyDef, SightBudget, SightDef, Snapshot, TargetDef, Vec3, World, WorldDef};

use crate::busy;

#[test]
fn a_saved_file_gives_the_same_bits_from_then_on() {
    for budget in [SightBudget::default(), SightBudget::RaysPerFrame(19)] {
        let (mut world, _) = busy::busy(&busy::def(), budget);
        let snapshot = world.snapshot().unwrap();
        let read = Snapshot::from_bytes(&snapshot.to_bytes()).unwrap();
        assert!(read == snapshot && read.to_bytes() == snapshot.to_bytes());
        let (mut copy, _) = busy::empty(&busy::def());
        copy.restore(&read).unwrap();
        for _ in 0..20 {
            assert_eq!(copy.state_hash(), world.state_hash());
            busy::run(&mut world, 3);
            busy::run(&mut copy, 3);
        }
    }
}

#[test]
fn a_restore_does_not_change_how_the_world_grows() {
    let mut large = WorldDef::with_capacity(40);
    large.capacity.waypoints = Some(1300);
    large.capacity.sight_definitions = 512;
    let mut def = WorldDef::with_capacity(10);
    let mut world = World::new(&def).unwrap();
    world.restore(&World::new(&large).unwrap().snapshot().unwrap()).unwrap();
    assert_eq!(world.def().capacity.agents, 40);

    // The game's own copy of the capacity knows nothing of the restore.
    def.capacity.agents = 200;
    world.grow(def.capacity).unwrap();
    let whole =
        AgentDef::default().body(BodyDef::default()).sight(SightDef::default()).target(TargetDef::default());
    for _ in 0..200 {
        let agent = world.spawn(&whole).unwrap();
        // 4 waypoints a body and 1,024 more.
        world.set_path(agent, &[Vec3::X; 9]).unwrap();
    }
}
