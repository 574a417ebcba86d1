//! The recorder's own promises. samples/tests/replay checks what its pages say.

use throng::{AgentDef, AgentId, BodyDef, Serial, Vec3, World, WorldDef};
use throng_replay::{Replay, ReplayDef};

fn page(replay: &Replay) -> String {
    let mut page = Vec::new();
    replay.write(&mut page).unwrap();
    String::from_utf8(page).unwrap()
}

#[test]
fn bad_settings_are_refused_by_name() {
    let def = ReplayDef::default;
    for (def, message) in [
        (def().frames(0), "`frames` is 0"),
        (def().megabytes(257), "`megabytes` is 257, but must be from 1 to 256"),
        (def().factions(["a"; 65]), "`faction_names` is 65"),
        ((0..65).fold(def(), |def, _| def.watch(AgentId::NONE)), "`watched` is 65"),
    ] {
        let error = Replay::new(def).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_frame_that_is_offered_twice_is_refused_and_changes_nothing() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let mut replay = Replay::new(ReplayDef::default()).unwrap();
    world.step(0.1, &Serial).unwrap();
    replay.record(&world, None).unwrap();
    let before = page(&replay);
    world.spawn(&AgentDef::default()).unwrap();
    let error = replay.record(&world, None).unwrap_err().to_string();
    assert!(error.contains("record each frame once"), "{error}");
    assert_eq!(page(&replay), before);
}

#[test]
fn a_game_that_goes_on_keeps_its_latest_frames_within_the_size() {
    let mut world = World::new(&WorldDef::with_capacity(300)).unwrap();
    let spawn = |_| world.spawn(&AgentDef::default().body(BodyDef::host_moved())).unwrap();
    let agents: Vec<AgentId> = (0..300).map(spawn).collect();
    let mut replay = Replay::new(ReplayDef::default().frames(200).megabytes(1)).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for frame in 1..=700 {
        for &agent in &agents {
            world.set_position(agent, Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 900.0).unwrap();
        }
        world.step(0.1, &Serial).unwrap();
        replay.record(&world, None).unwrap();
        if frame % 100 == 0 {
            let page = page(&replay);
            assert!(page.len() < 1_000_000 && (frame < 200 || page.len() > 400_000), "{}", page.len());
            assert_eq!(page.contains(&format!("Frames before {} were not kept", frame - 200)), frame > 200);
        }
    }
}
