//! Recordings, and where two runs part.

use throng::{AgentDef, Error, JobDef, Recorder, Recording, Serial, Vec3, World, WorldDef};

/// `game.count` goes wrong from frame `fault_from` on, as a job with a hidden input would.
fn world_with_counter(fault_from: u64) -> World {
    let mut world = World::new(&WorldDef::with_capacity(20)).unwrap();
    let count = world.add_column::<u32>("game.count").unwrap();
    let job = JobDef::new("game.tick").writes(count).once(move |job, frame| {
        job.write(count).iter_mut().for_each(|count| *count += 1 + u32::from(frame.number >= fault_from));
    });
    world.add_job(job).unwrap();
    world
}

fn record(mut world: World, height_in_frame_4: f32) -> Recording {
    let mut recorder = Recorder::new(&world).unwrap();
    for frame in 0..10 {
        let height = if frame == 4 { height_in_frame_4 } else { 0.0 };
        world.spawn(&AgentDef::at(Vec3::new(frame as f32, height, 0.0))).unwrap();
        if frame % 3 == 2 {
            world.despawn(world.agent_ids()[0]).unwrap();
        }
        recorder.step(&mut world, 0.1, &Serial).unwrap();
    }
    recorder.finish()
}

#[test]
fn a_saved_recording_replays_to_the_same_hashes() {
    let recording = record(world_with_counter(99), 0.0);
    let loaded = Recording::from_bytes(&recording.to_bytes()).unwrap();
    let mut world = world_with_counter(99);
    assert_eq!(loaded.replay(&mut world, &Serial), Ok(None));
    assert_eq!((Some(world.state_hash()), world.agent_count()), (recording.state_hashes().last(), 7));
    let out_of_turn = loaded.replay_frame(3, &mut world, |world, dt| world.step(dt, &Serial));
    assert!(matches!(out_of_turn, Err(Error::OtherWorld { .. })));
    let mut plain = World::new(&WorldDef::with_capacity(20)).unwrap();
    assert_eq!(loaded.replay(&mut plain, &Serial), Err(Error::OtherWorld { what: "set of jobs or buffers" }));
}

#[test]
fn a_diff_names_the_first_frame_job_and_column() {
    let good = record(world_with_counter(99), 0.0);
    assert_eq!(good.diff(&good), Ok(None));
    let by_job = good.diff(&record(world_with_counter(6), 0.0)).unwrap().unwrap();
    assert_eq!(
        by_job.to_string(),
        "the runs part in frame 6: job `game.tick` wrote a different `game.count`"
    );
    assert_eq!(good.replay(&mut world_with_counter(6), &Serial), Ok(Some(by_job)));
    let by_input = good.diff(&record(world_with_counter(6), 1.0)).unwrap().unwrap();
    assert_eq!(by_input.to_string(), "the runs part before frame 4: the host gave a different `agents.y`");
}

#[test]
fn a_damaged_recording_is_refused() {
    let bytes = record(world_with_counter(99), 0.0).to_bytes();
    for length in (0..bytes.len()).step_by(97) {
        let error = Recording::from_bytes(&bytes[..length]).unwrap_err();
        assert_eq!(error.to_string(), "the throng recording is truncated or damaged");
    }
}
