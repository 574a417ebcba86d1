//! Records a run.
//!
//! A frame's inputs are recorded as the bytes of state that changed since the frame before, not as
//! a list of calls. So none can be missed, whether it came from Rust, C or a write to a host's column.

use alloc::vec::Vec;

use throng_runtime::Executor;

use super::Recording;
use super::recording::{Checkpoint, RecordedFrame};
use crate::base::Error;
use crate::saves::Snapshot;
use crate::world::World;

/// Steps a world and keeps what is needed to replay and compare the run. Each frame it copies the
/// state and hashes it several times, so it is for finding faults, not for shipping.
///
/// ```
/// use throng::{AgentDef, Recorder, Serial, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let mut recorder = Recorder::new(&world)?;
/// world.spawn(&AgentDef::at(Vec3::X))?;
/// recorder.step(&mut world, 1.0 / 60.0, &Serial)?;
///
/// let mut elsewhere = World::new(&WorldDef::default())?;
/// assert_eq!(recorder.recording().replay(&mut elsewhere, &Serial)?, None);
/// assert_eq!(elsewhere.state_hash(), world.state_hash());
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recorder {
    recording: Recording,
    after_last_frame: Snapshot,
}

/// The job and buffer of each digest: first all state as the host left it, then what each job wrote.
pub(super) fn checkpoints(world: &World) -> impl Iterator<Item = (&str, &str)> {
    let inputs = world.store.buffer_hashes().map(|(buffer, _)| ("", buffer));
    inputs.chain(world.graph.digests(&world.store).map(|point| (point.job, point.buffer)))
}

pub(super) fn step_with_digests(
    world: &mut World,
    dt: f32,
    step: impl FnOnce(&mut World, f32) -> Result<(), Error>,
) -> Result<Vec<u32>, Error> {
    let mut digests: Vec<u32> = world.store.buffer_hashes().map(|(_, hash)| hash() as u32).collect();
    world.digests = true;
    let outcome = step(world, dt);
    world.digests = false;
    outcome?;
    digests.extend(world.graph.digests(&world.store).map(|point| point.hash as u32));
    Ok(digests)
}

impl Recorder {
    /// Starts from the world's present state. From now on, step the world only through the recorder,
    /// and add no jobs or buffers.
    pub fn new(world: &World) -> Result<Self, Error> {
        let start = world.snapshot()?;
        let checkpoints =
            checkpoints(world).map(|(job, buffer)| Checkpoint { job: job.into(), buffer: buffer.into() });
        let recording = Recording {
            start: start.clone(),
            start_hash: world.state_hash(),
            checkpoints: checkpoints.collect(),
            frames: Vec::new(),
        };
        Ok(Self { recording, after_last_frame: start })
    }

    /// [`World::step`], recorded.
    pub fn step(&mut self, world: &mut World, dt: f32, executor: &dyn Executor) -> Result<(), Error> {
        self.step_with(world, dt, |world, dt| world.step(dt, executor))
    }

    /// Records a frame that `step` runs, for instance with the host's physics.
    pub fn step_with(
        &mut self,
        world: &mut World,
        dt: f32,
        step: impl FnOnce(&mut World, f32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.recording.check_jobs(world)?;
        let number = world.frame();
        let context = world.context();
        let inputs = world.store.changes_since(&self.after_last_frame.state);
        let digests = step_with_digests(world, dt, step)?;
        self.recording.check_jobs(world)?;
        world.save(&mut self.after_last_frame)?;
        let state_hash = world.state_hash();
        self.recording.frames.push(RecordedFrame { number, dt, context, inputs, digests, state_hash });
        Ok(())
    }

    /// The run so far.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Stops recording.
    pub fn finish(self) -> Recording {
        self.recording
    }
}
