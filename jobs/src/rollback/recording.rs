//! A recorded run: replaying it, comparing it and saving it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use throng_runtime::wire::{Format, FormatError, Reader, Writer};
use throng_runtime::{Executor, Patch};

use super::recorder::{checkpoints, step_with_digests};
use crate::base::Error;
use crate::saves::Context;
use crate::saves::Snapshot;
use crate::world::World;

const FORMAT: Format = Format { name: "throng recording", magic: *b"THRNGREC", version: 2 };

const OTHER_RELEASE: &str = "release";

/// A place in the frame at which one buffer is hashed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Checkpoint {
    /// Empty for the host's calls before the frame.
    pub(super) job: String,
    pub(super) buffer: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct RecordedFrame {
    pub(super) number: u64,
    pub(super) dt: f32,
    pub(super) context: Context,
    /// What the host's calls changed since the frame before.
    pub(super) inputs: Patch,
    /// One for each checkpoint.
    pub(super) digests: Vec<u32>,
    pub(super) state_hash: u64,
}

/// Where two runs first differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The frame's [number](World::frame).
    pub frame: u64,
    /// The first job to leave different state, or `None` if the host's calls before the frame did.
    pub job: Option<String>,
    /// The first column or other buffer that differs. `dt` if the frames' lengths do, and `release` for a
    /// recording that another release made.
    pub buffer: String,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, job, buffer } = self;
        match job {
            None if buffer == OTHER_RELEASE => {
                write!(f, "the runs part before frame {frame}: another release made the recording")
            }
            Some(job) => {
                write!(f, "the runs part in frame {frame}: job `{job}` wrote a different `{buffer}`")
            }
            None => write!(f, "the runs part before frame {frame}: the host gave a different `{buffer}`"),
        }
    }
}

/// A starting snapshot, each frame's inputs, and hashes of what each job made of them.
/// A [`Recorder`](crate::Recorder) makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub(super) start: Snapshot,
    pub(super) start_hash: u64,
    pub(super) checkpoints: Vec<Checkpoint>,
    pub(super) frames: Vec<RecordedFrame>,
}

impl Recording {
    /// The state in which recording began.
    pub fn start(&self) -> &Snapshot {
        &self.start
    }

    /// The state hash after each frame.
    pub fn state_hashes(&self) -> impl ExactSizeIterator<Item = u64> + '_ {
        self.frames.iter().map(|frame| frame.state_hash)
    }

    /// Restores the start and runs every frame, up to the first that turns out differently.
    ///
    /// The world needs what [`World::restore`] needs, and the same jobs. Inputs and hashes are of one release's
    /// buffers, so a recording of another release restores its start, and parts at its first frame.
    pub fn replay(&self, world: &mut World, executor: &dyn Executor) -> Result<Option<Divergence>, Error> {
        self.replay_with(world, |world, dt| world.step(dt, executor))
    }

    /// As [`replay`](Self::replay), with each frame run by `step`, for instance on the host's physics.
    pub fn replay_with(
        &self,
        world: &mut World,
        mut step: impl FnMut(&mut World, f32) -> Result<(), Error>,
    ) -> Result<Option<Divergence>, Error> {
        if self.is_of_this_release(world) {
            self.check_jobs(world)?;
        }
        world.restore(&self.start)?;
        for index in 0..self.frames.len() {
            if let Some(divergence) = self.replay_frame(index, world, &mut step)? {
                return Ok(Some(divergence));
            }
        }
        Ok(None)
    }

    /// Replays one frame, counting from 0, on a world that has just replayed the one before or
    /// restored the [`start`](Self::start). For runs that stream level pieces, which the host must
    /// do again between frames. `step` steps the world by `dt`.
    pub fn replay_frame(
        &self,
        index: usize,
        world: &mut World,
        step: impl FnOnce(&mut World, f32) -> Result<(), Error>,
    ) -> Result<Option<Divergence>, Error> {
        let too_late = Error::LengthMismatch {
            field: "recording",
            found: self.frames.len(),
            expected: index.saturating_add(1),
        };
        let recorded = self.frames.get(index).ok_or(too_late)?;
        if !self.is_of_this_release(world) {
            return Ok(Some(Divergence { frame: recorded.number, job: None, buffer: OTHER_RELEASE.into() }));
        }
        self.check_jobs(world)?;
        let state_before = index.checked_sub(1).map_or(self.start_hash, |last| self.frames[last].state_hash);
        if world.state_hash() != state_before {
            return Err(Error::OtherWorld { what: "state before this frame" });
        }
        world.prepare_for(&recorded.context)?;
        world.store.apply(&recorded.inputs)?;
        world.state_replaced();
        let digests = step_with_digests(world, recorded.dt, step)?;
        Ok(self.compare(recorded, &digests))
    }

    /// Where this run and `other` first differ, over the frames that both have. `None` if nowhere.
    pub fn diff(&self, other: &Self) -> Result<Option<Divergence>, Error> {
        if self.checkpoints != other.checkpoints {
            return Err(Error::OtherWorld { what: "set of jobs or buffers" });
        }
        Ok(self.frames.iter().zip(&other.frames).find_map(|(ours, theirs)| {
            let other_dt = ours.dt.to_bits() != theirs.dt.to_bits();
            let dt = other_dt.then(|| Divergence { frame: ours.number, job: None, buffer: "dt".into() });
            dt.or_else(|| self.compare(ours, &theirs.digests))
        }))
    }

    fn is_of_this_release(&self, world: &World) -> bool {
        self.start.context.fingerprints.layout == world.fingerprints.layout
    }

    pub(super) fn check_jobs(&self, world: &World) -> Result<(), Error> {
        let ours = self.checkpoints.iter().map(|point| (point.job.as_str(), point.buffer.as_str()));
        ours.eq(checkpoints(world)).then_some(()).ok_or(Error::OtherWorld { what: "set of jobs or buffers" })
    }

    fn compare(&self, frame: &RecordedFrame, digests: &[u32]) -> Option<Divergence> {
        let Checkpoint { job, buffer } =
            &self.checkpoints[frame.digests.iter().zip(digests).position(|(a, b)| a != b)?];
        Some(Divergence {
            frame: frame.number,
            job: (!job.is_empty()).then(|| job.clone()),
            buffer: buffer.clone(),
        })
    }

    /// The saved form: versioned, checksummed, and the same on every CPU.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(&Format { version: self.start.context.version(), ..FORMAT });
        self.start.write(&mut writer);
        writer.u64(self.start_hash);
        writer.list(&self.checkpoints, |writer, point| {
            writer.bytes(point.job.as_bytes());
            writer.bytes(point.buffer.as_bytes());
        });
        writer.list(&self.frames, |writer, frame| {
            writer.u64(frame.number);
            writer.u32(frame.dt.to_bits());
            frame.context.write(writer);
            frame.inputs.write(writer);
            frame.digests.iter().for_each(|&digest| writer.u32(digest));
            writer.u64(frame.state_hash);
        });
        writer.finish()
    }

    /// Reads the saved form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::open(&FORMAT, bytes)?;
        let start = Snapshot::read(&mut reader)?;
        let start_hash = reader.u64()?;
        let checkpoints = reader
            .list(|reader| Ok(Checkpoint { job: reader.text()?.into(), buffer: reader.text()?.into() }))?;
        let frames = reader.list(|reader| {
            Ok(RecordedFrame {
                number: reader.u64()?,
                dt: f32::from_bits(reader.u32()?),
                context: Context::read(reader)?,
                inputs: Patch::read(reader)?,
                digests: checkpoints.iter().map(|_| reader.u32()).collect::<Result<_, FormatError>>()?,
                state_hash: reader.u64()?,
            })
        })?;
        reader.finish()?;
        Ok(Self { start, start_hash, checkpoints, frames })
    }
}
