//! Snapshots and recordings.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::ffi::c_char;

use throng::{Divergence, Recorder, Recording, Snapshot};

use crate::executor::ThrongExecutor;
use crate::physics::ThrongPhysics;
use crate::status::{ThrongError, ThrongStatus, answer, array, call, give, need, write_text};
use crate::types::ThrongBytes;
use crate::world::{ThrongWorld, edit, read, run_frames};

/// All of a world's state.
pub struct ThrongSnapshot(Snapshot);

/// An empty snapshot, to save into.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_create() -> Box<ThrongSnapshot> {
    Box::new(ThrongSnapshot(Snapshot::default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_destroy(snapshot: Option<Box<ThrongSnapshot>>) {
    drop(snapshot);
}

/// Overwrites `snapshot`. It allocates only if the state is larger than it has held before.
#[unsafe(no_mangle)]
pub extern "C" fn throng_save(
    world: Option<&ThrongWorld>,
    snapshot: Option<&mut ThrongSnapshot>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| Ok(world.save(&mut need(snapshot, "snapshot")?.0)?))
}

/// Allocates nothing. Refuses a snapshot of another level, field or definition.
#[unsafe(no_mangle)]
pub extern "C" fn throng_restore(
    world: Option<&mut ThrongWorld>,
    snapshot: Option<&ThrongSnapshot>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.restore(&need(snapshot, "snapshot")?.0)?))
}

/// What `throng_load` could not keep.
#[repr(C)]
pub struct ThrongLoadReport {
    /// How many things were dropped in all.
    pub dropped: u64,
    /// The level or the shapes differ from the saved world's.
    pub geometry_changed: bool,
    /// A line for each kind of thing that was dropped, cut to fit.
    pub text: [c_char; 1024],
}

/// Loads a saved game into a world whose settings, level, shapes or buffers may have changed since.
/// `report` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn throng_load(
    world: Option<&mut ThrongWorld>,
    snapshot: Option<&ThrongSnapshot>,
    report: Option<&mut ThrongLoadReport>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        let loaded = world.load(&need(snapshot, "snapshot")?.0)?;
        if let Some(report) = report {
            report.dropped = loaded.dropped.iter().map(|dropped| dropped.count).sum();
            report.geometry_changed = loaded.geometry_changed;
            write_text(&mut report.text, &loaded.to_string());
        }
        Ok(())
    })
}

/// Empties the world for a new level: agents, obstacles, cover, viewers, the level and the field.
#[unsafe(no_mangle)]
pub extern "C" fn throng_clear(
    world: Option<&mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.clear();
        Ok(())
    })
}

/// The saved form: versioned, checksummed, and the same on every CPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_to_bytes(
    snapshot: Option<&ThrongSnapshot>,
    bytes: Option<&mut *mut ThrongBytes>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(bytes, || Ok(ThrongBytes(need(snapshot, "snapshot")?.0.to_bytes()))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_from_bytes(
    bytes: *const u8,
    size: usize,
    snapshot: Option<&mut *mut ThrongSnapshot>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        // SAFETY: the header's contract.
        give(snapshot, || Ok(ThrongSnapshot(Snapshot::from_bytes(unsafe { array(bytes, size, "bytes") }?)?)))
    })
}

/// Steps a world and keeps what is needed to replay and compare the run. It is slow.
pub struct ThrongRecorder(Recorder);

/// From now on, step the world only through the recorder.
#[unsafe(no_mangle)]
pub extern "C" fn throng_recorder_create(
    world: Option<&ThrongWorld>,
    recorder: Option<&mut *mut ThrongRecorder>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| give(recorder, || Ok(ThrongRecorder(Recorder::new(world)?))))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_recorder_destroy(recorder: Option<Box<ThrongRecorder>>) {
    drop(recorder);
}

/// `throng_step`, recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_recorder_step(
    recorder: Option<&mut ThrongRecorder>,
    world: Option<&mut ThrongWorld>,
    dt: f32,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    run_frames(world, executor, physics, error, |world, step| {
        Ok(need(recorder, "recorder")?.0.step_with(world, dt, step)?)
    })
}

/// The run so far, in its saved form.
#[unsafe(no_mangle)]
pub extern "C" fn throng_recorder_to_bytes(
    recorder: Option<&ThrongRecorder>,
    bytes: Option<&mut *mut ThrongBytes>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(bytes, || Ok(ThrongBytes(need(recorder, "recorder")?.0.recording().to_bytes()))))
}

/// Where two runs first differ.
#[repr(C)]
pub struct ThrongDivergence {
    /// False if they never do.
    pub found: bool,
    pub frame: u64,
    /// Empty if the host's calls before the frame differ.
    pub job: [c_char; 128],
    pub buffer: [c_char; 128],
}

impl From<Option<Divergence>> for ThrongDivergence {
    fn from(divergence: Option<Divergence>) -> Self {
        let mut out = Self { found: false, frame: 0, job: [0; _], buffer: [0; _] };
        if let Some(Divergence { frame, job, buffer, .. }) = divergence {
            out.found = true;
            out.frame = frame;
            write_text(&mut out.job, job.as_deref().unwrap_or(""));
            write_text(&mut out.buffer, &buffer);
        }
        out
    }
}

/// Restores a saved recording's start, and runs its frames up to the first that turns out differently.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_replay(
    world: Option<&mut ThrongWorld>,
    recording: *const u8,
    size: usize,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
    divergence: Option<&mut ThrongDivergence>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    run_frames(world, executor, physics, error, |world, step| {
        // SAFETY: the header's contract.
        let recording = Recording::from_bytes(unsafe { array(recording, size, "recording") }?)?;
        answer(divergence, || Ok(recording.replay_with(world, step)?.into()))
    })
}

/// Compares two saved recordings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_diff(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    divergence: Option<&mut ThrongDivergence>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        // SAFETY: the header's contract.
        let (first, second) =
            unsafe { (array(first, first_size, "first")?, array(second, second_size, "second")?) };
        answer(divergence, || Ok(Recording::from_bytes(first)?.diff(&Recording::from_bytes(second)?)?.into()))
    })
}
