//! Files of each format version. Each `.txt` is what the release that saved the world read from it.

use throng::{
    AgentDef, AgentId, Error, Level, LostReason, MovementEventKind, QueryId, Recording, Serial,
    SightEventKind, Snapshot, Vec3, World,
};

use crate::busy::{self, DT, Host};
use crate::describe::{assert_same, describe};

const BUSY_1: &[u8] = include_bytes!("../data/busy-v1.snapshot");

fn restored(bytes: &[u8]) -> (World, Host) {
    let (mut world, host) = busy::empty(&busy::def());
    world.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
    (world, host)
}

/// Without what was known of the three agents that had despawned, which queries no longer list.
fn lines(text: &str) -> Vec<&str> {
    let is_of_gone = |line: &str, slot| {
        ["sighting", "memory"].iter().any(|what| line.contains(&format!(" {what} agent {slot}v1 ")))
    };
    text.lines().filter(|line| ![3, 12, 20].iter().any(|slot| is_of_gone(line, slot))).collect()
}

/// The first agent to have had this slot.
fn agent(slot: u64) -> AgentId {
    AgentId::from_bits(1 << 32 | slot)
}

#[test]
fn a_snapshot_opens_whole() {
    let files = [
        (BUSY_1, include_str!("../data/busy-v1.txt")),
        (include_bytes!("../data/busy-v2.snapshot"), include_str!("../data/busy-v2.txt")),
    ];
    for (bytes, expected) in files {
        let (world, host) = restored(bytes);
        assert_same(&describe(&world, host), &lines(expected));
        assert_eq!(Snapshot::from_bytes(bytes).unwrap().to_bytes(), bytes);
    }
}

/// Agent 8 was part of the way through a look, under a budget of rays. It keeps every answer, at the age of the
/// last look that it finished.
#[test]
fn a_look_that_was_under_way_starts_again() {
    let (world, host) = restored(include_bytes!("../data/rationed-v1.snapshot"));
    let age = |line: &str| match line.starts_with("agent 8v1") && !line.contains(" lod ") {
        true => line.replace("Some(0)", "Some(15)").replace("true, 0.016601563", "true, 0.26660156"),
        false => line.into(),
    };
    let expected: Vec<_> = lines(include_str!("../data/rationed-v1.txt")).into_iter().map(age).collect();
    assert_same(&describe(&world, host), &expected);
}

#[test]
fn what_the_host_had_asked_for_happens_in_the_next_frame() {
    let (mut world, _) = restored(BUSY_1);
    let player = agent(28);
    let proposed = world.position(player).unwrap() + Vec3::X * 0.5;
    let query = QueryId::from_bits(world.frame() << 24);
    world.step(DT, &Serial).unwrap();
    assert_eq!(world.position(player), Ok(proposed));
    assert_eq!(world.queued_line_of_sight(query), Some(false));
    let of_kind = |kind| world.sight_events().filter(move |event| event.kind == kind);
    let heard: Vec<_> = of_kind(SightEventKind::Heard).map(|event| (event.observer, event.target)).collect();
    assert_eq!(heard, [(agent(2), agent(7))]);
    let lost = of_kind(SightEventKind::Lost(LostReason::ObserverRemoved));
    assert_eq!(lost.map(|event| event.observer).collect::<Vec<_>>(), [agent(20); 4]);
    // The slot that was freed last comes first, under a new generation.
    assert_eq!(world.spawn(&AgentDef::default()).unwrap().to_string(), "agent 20v2");
    assert_eq!(world.spawn(&AgentDef::default()).unwrap().to_string(), "agent 3v2");
}

#[test]
fn its_agents_walk_on_to_the_ends_of_their_paths() {
    let (mut world, _) = restored(BUSY_1);
    let shift = world.level().offset();
    let mut arrived = Vec::new();
    for _ in 0..600 {
        world.step(DT, &Serial).unwrap();
        let arrivals = world.movement_events().filter(|event| event.kind == MovementEventKind::Arrived);
        arrived.extend(arrivals.map(|event| event.agent));
    }
    for index in (1..28u8).filter(|index| ![3, 12, 20].contains(index)) {
        let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let end = Vec3::new(side * (1.0 + f32::from(index % 3)), 0.0, f32::from(index / 2) * 1.3 - 8.0);
        assert!(world.position(agent(index.into())).unwrap().distance(end + shift) < 0.31, "agent {index}");
        assert!(arrived.contains(&agent(index.into())));
    }
}

#[test]
fn a_snapshot_that_does_not_fit_is_refused_and_changes_nothing() {
    let snapshot = Snapshot::from_bytes(BUSY_1).unwrap();
    let mut def = busy::def();
    def.perception.tracked_targets = 1;
    def.perception.priority_targets = 0;
    let (mut world, _) = busy::empty(&def);
    world.spawn(&AgentDef::default()).unwrap();
    let before = world.state_hash();
    assert_eq!(world.restore(&snapshot), Err(Error::OtherWorld { what: "`perception.tracked_targets`" }));
    world.set_level(Level::default());
    assert_eq!(
        world.restore(&snapshot),
        Err(Error::OtherWorld { what: "level, navigation mesh or set of shapes" })
    );
    assert_eq!(world.state_hash(), before);
}

#[test]
fn a_recording_opens_with_its_start_and_all_its_frames() {
    let bytes = include_bytes!("../data/busy-v1.recording");
    let recording = Recording::from_bytes(bytes).unwrap();
    let hashes = [
        0x6fb34e41efb31467,
        0x3474474e4eedb3e6,
        0x945f36e113a8feeb,
        0x34585ba6d1b18986,
        0xdd46416b5bbb2975,
        0x87fb4a11b7c559c4,
    ];
    assert!(recording.state_hashes().eq(hashes));
    assert_eq!(recording.diff(&recording), Ok(None));
    assert_eq!(recording.to_bytes(), bytes);

    let (mut world, host) = busy::empty(&busy::def());
    let parted = recording.replay(&mut world, &Serial).unwrap().unwrap();
    assert_eq!(parted.to_string(), "the runs part before frame 121: another release made the recording");
    assert_same(&describe(&world, host), &lines(include_str!("../data/busy-v1.txt")));
}

#[test]
fn a_version_2_recording_opens_likewise() {
    let recording = Recording::from_bytes(include_bytes!("../data/busy-v2.recording")).unwrap();
    let (mut world, host) = busy::empty(&busy::def());
    world.restore(recording.start()).unwrap();
    assert_same(&describe(&world, host), &lines(include_str!("../data/busy-v2.txt")));
    assert_eq!(recording.state_hashes().len(), 3);
}
