//! Beliefs: how they are formed, and how they end.

use throng::glam::vec3;
use throng::{
    AgentDef, AgentId, CoverDef, Error, Faction, LoadReport, MemorySource, Recorder, Serial, SightDef,
    Snapshot, Stance, TargetDef, Vec3, World, WorldDef,
};

use crate::{DT, GUARDS, HIDERS, Yard, wall};

#[test]
fn a_belief_stays_where_the_threat_was_last_seen_until_it_is_forgotten() {
    let mut yard = Yard::new(&[wall(3.0)], |def| def.blackboard.memory_seconds = 2.0);
    yard.world.spawn(&AgentDef::at(Vec3::ZERO).sight(SightDef::new(30.0, 360.0))).unwrap();
    let seen_at = vec3(-7.0, 0.0, 1.0);
    let velocity = vec3(0.3, 0.0, -1.1);
    let guard =
        yard.world.spawn(&AgentDef::at(seen_at).faction(GUARDS).target(TargetDef::default())).unwrap();
    yard.world.set_velocity(guard, velocity).unwrap();
    assert_eq!(yard.world.threat(HIDERS, guard), Ok(None));
    yard.run(1);
    assert_eq!(yard.world.threat(HIDERS, guard).unwrap().unwrap().age_seconds, 0.0);
    assert_eq!(yard.world.threat(GUARDS, guard), Ok(None));

    yard.world.set_position(guard, Vec3::X * 9.0).unwrap();
    yard.run(119);
    let threat = yard.world.threat(HIDERS, guard).unwrap().unwrap();
    assert_eq!((threat.position, threat.velocity, threat.source), (seen_at, velocity, MemorySource::Sight));
    assert!((threat.age_seconds - 119.0 * DT).abs() < 1e-3);
    yard.run(1);
    assert_eq!(yard.world.threat(HIDERS, guard), Ok(None));
    assert_eq!(yard.world.blackboard_stats().threats, 0);
}

#[test]
fn noise_and_damage_give_the_reported_place() {
    let mut yard = Yard::new(&[], |_| {});
    let guard = yard.guard(Vec3::X * 20.0);
    yard.hear(guard, Vec3::Z * 3.0);
    yard.run(1);
    let belief = |yard: &Yard| yard.world.threat(HIDERS, guard).unwrap().map(|it| (it.position, it.source));
    assert_eq!(belief(&yard), Some((Vec3::Z * 3.0, MemorySource::Noise)));
    yard.world.report_damage(yard.lookout, guard, Vec3::ONE).unwrap();
    yard.run(1);
    assert_eq!(belief(&yard), Some((Vec3::ONE, MemorySource::Damage)));
}

#[test]
fn a_reused_slot_inherits_nothing() {
    let mut yard = Yard::new(&[], |_| {});
    let guard = yard.guard(Vec3::X);
    yard.run(1);
    yard.hear(guard, Vec3::Z);
    yard.world.despawn(guard).unwrap();
    let newcomer = yard.world.spawn(&AgentDef::at(Vec3::X).faction(GUARDS)).unwrap();
    assert_eq!(newcomer.slot(), guard.slot());
    for _ in 0..2 {
        assert_eq!(yard.world.threats(HIDERS).unwrap().count(), 0);
        yard.run(1);
    }
    assert_eq!(yard.world.threat(HIDERS, guard), Err(Error::StaleAgent(guard)));
}

#[test]
fn an_agent_that_is_no_longer_wanted_is_no_threat() {
    let mut yard = Yard::new(&[], |_| {});
    let [defector, guard] = [1.0, 2.0].map(|x| yard.guard(Vec3::X * x));
    yard.run(1);
    yard.world.set_faction(defector, HIDERS).unwrap();
    assert_eq!(yard.world.threats(HIDERS).unwrap().map(|it| it.target).collect::<Vec<_>>(), [guard]);
    yard.world.set_wants_to_see(HIDERS, GUARDS, false).unwrap();
    yard.run(1);
    assert_eq!(yard.world.threats(HIDERS).unwrap().count(), 0);
}

/// A watcher of `faction`, who notices at once all round the origin.
fn watch(world: &mut World, faction: Faction) {
    world.set_wants_to_see(faction, GUARDS, true).unwrap();
    let mut sight = SightDef::new(9.0, 360.0);
    sight.notice_seconds = 0.0;
    world.spawn(&AgentDef::at(Vec3::X).faction(faction).sight(sight)).unwrap();
}

fn knowing(world: &World, target: AgentId) -> usize {
    (0..64).filter(|&faction| world.threat(Faction(faction), target).unwrap().is_some()).count()
}

fn world_with_guard() -> (World, AgentId) {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let guard = world.spawn(&AgentDef::at(Vec3::ZERO).faction(GUARDS).target(TargetDef::default())).unwrap();
    (world, guard)
}

#[test]
fn any_number_of_factions_know_one_agent_and_open_ground_hides_none_of_them() {
    let (mut world, guard) = world_with_guard();
    let cover = world.add_cover(&CoverDef::at(Vec3::Z * 5.0)).unwrap();
    for count in 1..=64 {
        watch(&mut world, Faction(count - 1));
        for frame in 0..48 {
            world.step(DT, &Serial).unwrap();
            // The newcomer needs a look, and then a check.
            let settled = if frame < 32 { count - 1 } else { count };
            for faction in (0..settled).map(Faction) {
                assert_eq!(world.threat(faction, guard).unwrap().unwrap().position, Vec3::ZERO);
                assert_eq!(
                    world.cover_status(cover, faction, Stance::Crouched).unwrap().exposed_to,
                    Some(guard)
                );
            }
        }
        assert_eq!(world.blackboard_stats().threats, u64::from(count));
        assert!(world.blackboard_stats().cover_queries <= 1, "factions that agree share a line");
    }
}

#[test]
fn rollback_replay_and_loading_cross_the_growth_for_factions_and_viewers() {
    let (mut world, guard) = world_with_guard();
    watch(&mut world, HIDERS);
    (0..20).for_each(|_| world.step(DT, &Serial).unwrap());
    let before = world.snapshot().unwrap();
    let hash_before = world.state_hash();
    let play = |world: &mut World| {
        let mut recorder = Recorder::new(world).unwrap();
        for frame in 0..40 {
            if frame < 20 {
                watch(world, Faction(frame + 2));
                world.set_viewers(&vec![Vec3::Y; usize::from(frame) * 20]).unwrap();
            }
            recorder.step(world, DT, &Serial).unwrap();
        }
        recorder.finish()
    };
    let recording = play(&mut world);
    let after = Snapshot::from_bytes(&world.snapshot().unwrap().to_bytes()).unwrap();
    let hash_after = world.state_hash();
    assert_eq!(knowing(&world, guard), 21);

    world.restore(&before).unwrap();
    assert_eq!((world.state_hash(), knowing(&world, guard)), (hash_before, 1));
    assert_eq!(play(&mut world).diff(&recording), Ok(None));
    assert_eq!(world.state_hash(), hash_after);

    let fresh = || World::new(&WorldDef::default()).unwrap();
    assert_eq!(recording.replay(&mut fresh(), &Serial), Ok(None));
    let mut restored = fresh();
    restored.restore(&after).unwrap();
    assert_eq!(restored.state_hash(), hash_after);
    let mut loaded = fresh();
    assert_eq!(loaded.load(&after), Ok(LoadReport::default()));
    assert_eq!((knowing(&loaded, guard), loaded.viewers().len()), (21, 380));
}

#[test]
fn a_save_from_before_anyone_looked_brings_room_for_its_factions() {
    let mut def = WorldDef::default();
    def.blackboard.factions_per_threat = 64;
    let mut roomy = World::new(&def).unwrap();
    let guard = roomy.spawn(&AgentDef::at(Vec3::ZERO).faction(GUARDS).target(TargetDef::default())).unwrap();
    (0..9).for_each(|faction| watch(&mut roomy, Faction(faction)));
    let mut world = World::new(&WorldDef::default()).unwrap();
    world.load(&roomy.snapshot().unwrap()).unwrap();
    (0..20).for_each(|_| world.step(DT, &Serial).unwrap());
    assert_eq!(knowing(&world, guard), 9);
}

#[test]
fn ages_hold_when_the_clock_wraps() {
    let mut yard = Yard::new(&[], |def| def.blackboard.memory_seconds = 3600.0);
    let run = |yard: &mut Yard, seconds: u32| {
        (0..seconds / 10).for_each(|_| yard.world.step(10.0, &Serial).unwrap())
    };
    run(&mut yard, 3000);
    let guard = yard.guard(Vec3::X);
    run(&mut yard, 3600);
    assert_eq!(yard.world.threat(HIDERS, guard).unwrap().unwrap().age_seconds, 3590.0);
    run(&mut yard, 10);
    assert_eq!(yard.world.threat(HIDERS, guard), Ok(None));
}

#[test]
fn bad_settings_and_look_ups_name_their_field() {
    fn field<T>(result: Result<T, Error>) -> &'static str {
        if let Err(Error::InvalidValue { field, .. }) = result { field } else { "accepted" }
    }
    let refused = |edit: fn(&mut WorldDef)| {
        let mut def = WorldDef::default();
        edit(&mut def);
        field(World::new(&def))
    };
    assert_eq!(refused(|def| def.blackboard.memory_seconds = f32::NAN), "blackboard.memory_seconds");
    assert_eq!(refused(|def| def.blackboard.factions_per_threat = 0), "blackboard.factions_per_threat");
    assert_eq!(refused(|def| def.blackboard.cover.max_age_frames = 0), "blackboard.cover.max_age_frames");
    assert_eq!(refused(|def| def.blackboard.cover.crouched_height = 2.0), "blackboard.cover.crouched_height");
    assert_eq!(refused(|def| def.blackboard.cover.factions = 0), "blackboard.cover.factions");
    assert_eq!(refused(|def| def.capacity.cover_points = u32::MAX), "capacity.cover_points");
    let world = World::new(&WorldDef::default()).unwrap();
    assert_eq!(field(world.threats(Faction(64))), "faction");
    assert_eq!(field(world.threats_near(HIDERS, Vec3::NAN, 1.0)), "point");
    assert_eq!(field(world.threats_near(HIDERS, Vec3::ZERO, -1.0)), "radius");
}
