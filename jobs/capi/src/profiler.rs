//! Profiler zones through callbacks.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use throng::runtime::{Zone, ZoneToken};
use throng::{JobInfo, Profiler};

use crate::status::{ThrongError, ThrongStatus};
use crate::types::ThrongText;
use crate::world::{ThrongWorld, edit};

/// One chunk of one job.
#[repr(C)]
pub struct ThrongZone {
    /// The job's index, as in `throng_job_info`.
    pub job: u32,
    pub name: ThrongText,
    pub chunk: u32,
    /// A job with no chunks still opens and closes one zone.
    pub chunks: u32,
    pub worker: u32,
}

impl From<&Zone<'_>> for ThrongZone {
    fn from(zone: &Zone<'_>) -> Self {
        let Zone { id, job, chunk, chunks, worker, .. } = *zone;
        Self { job: id.0, name: job.name.as_str().into(), chunk, chunks, worker }
    }
}

/// Any callback may be NULL. Zones come from every worker at once; each opens and closes on one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongProfiler {
    pub context: *mut c_void,
    pub begin_frame: Option<unsafe extern "C" fn(context: *mut c_void)>,
    pub end_frame: Option<unsafe extern "C" fn(context: *mut c_void)>,
    /// What it returns is handed to `end_zone`.
    pub begin_zone: Option<unsafe extern "C" fn(context: *mut c_void, zone: *const ThrongZone) -> u64>,
    pub end_zone:
        Option<unsafe extern "C" fn(context: *mut c_void, zone: *const ThrongZone, token: u64, items: u32)>,
    pub plot: Option<unsafe extern "C" fn(context: *mut c_void, name: ThrongText, value: f64)>,
    pub message: Option<unsafe extern "C" fn(context: *mut c_void, text: ThrongText)>,
}

// SAFETY: the header requires the callbacks to be callable from any thread.
unsafe impl Send for ThrongProfiler {}
// SAFETY: as above.
unsafe impl Sync for ThrongProfiler {}

impl Profiler for ThrongProfiler {
    fn begin_frame(&self, _: &[JobInfo]) {
        // SAFETY: the header's contract.
        self.begin_frame.inspect(|begin| unsafe { begin(self.context) });
    }

    fn end_frame(&self) {
        // SAFETY: the header's contract.
        self.end_frame.inspect(|end| unsafe { end(self.context) });
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        // SAFETY: the header's contract.
        ZoneToken(self.begin_zone.map_or(0, |begin| unsafe { begin(self.context, &zone.into()) }))
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        // SAFETY: the header's contract.
        self.end_zone.inspect(|end| unsafe { end(self.context, &zone.into(), token.0, items) });
    }

    fn plot(&self, name: &'static str, value: f64) {
        // SAFETY: the header's contract.
        self.plot.inspect(|plot| unsafe { plot(self.context, name.into(), value) });
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        // SAFETY: the header's contract.
        self.message.inspect(|message| unsafe { message(self.context, text.to_string().as_str().into()) });
    }
}

/// Copies `profiler`. NULL stops profiling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_profiler(
    world: Option<&mut ThrongWorld>,
    profiler: Option<&ThrongProfiler>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.set_profiler(profiler.map(|&profiler| Arc::new(profiler) as _));
        Ok(())
    })
}
