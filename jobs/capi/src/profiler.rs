//! Profiler zones through callbacks.

use alloc::string::ToString;
use alloc::sync::Arc;
use core::ffi::c_void;
use core::fmt;

use throng::runtime::{Detail, InnerZone, Zone, ZoneToken};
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

/// A named part of a chunk. `name` and `file` stay valid for as long as the library is loaded.
#[repr(C)]
pub struct ThrongInnerZone {
    pub name: ThrongText,
    /// Where in the source it was opened.
    pub file: ThrongText,
    pub line: u32,
    /// How many inner zones it lies in.
    pub depth: u32,
    pub chunk: ThrongZone,
}

impl From<&InnerZone<'_>> for ThrongInnerZone {
    fn from(zone: &InnerZone<'_>) -> Self {
        let InnerZone { name, location, depth, ref chunk, .. } = *zone;
        Self {
            name: name.into(),
            file: location.file().into(),
            line: location.line(),
            depth,
            chunk: chunk.into(),
        }
    }
}

/// Either may be NULL. They are given the profiler's context. Inner zones nest, and close before their chunk's.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongInnerZoneHooks {
    /// What it returns is handed to `end`.
    pub begin: Option<unsafe extern "C" fn(context: *mut c_void, zone: *const ThrongInnerZone) -> u64>,
    pub end: Option<
        unsafe extern "C" fn(context: *mut c_void, zone: *const ThrongInnerZone, token: u64, items: u32),
    >,
}

struct Hooks {
    outer: ThrongProfiler,
    inner: ThrongInnerZoneHooks,
}

// SAFETY: the header requires the callbacks to be callable from any thread.
unsafe impl Send for Hooks {}
// SAFETY: as above.
unsafe impl Sync for Hooks {}

impl Profiler for Hooks {
    fn detail(&self) -> Detail {
        if self.inner.begin.is_none() && self.inner.end.is_none() { Detail::Jobs } else { Detail::Phases }
    }

    fn begin_frame(&self, _: &[JobInfo]) {
        // SAFETY: the header's contract.
        self.outer.begin_frame.inspect(|begin| unsafe { begin(self.outer.context) });
    }

    fn end_frame(&self) {
        // SAFETY: the header's contract.
        self.outer.end_frame.inspect(|end| unsafe { end(self.outer.context) });
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        // SAFETY: the header's contract.
        ZoneToken(self.outer.begin_zone.map_or(0, |begin| unsafe { begin(self.outer.context, &zone.into()) }))
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        // SAFETY: the header's contract.
        self.outer.end_zone.inspect(|end| unsafe { end(self.outer.context, &zone.into(), token.0, items) });
    }

    fn begin_inner_zone(&self, zone: &InnerZone<'_>) -> ZoneToken {
        // SAFETY: the header's contract.
        ZoneToken(self.inner.begin.map_or(0, |begin| unsafe { begin(self.outer.context, &zone.into()) }))
    }

    fn end_inner_zone(&self, zone: &InnerZone<'_>, token: ZoneToken, items: u32) {
        // SAFETY: the header's contract.
        self.inner.end.inspect(|end| unsafe { end(self.outer.context, &zone.into(), token.0, items) });
    }

    fn plot(&self, name: &'static str, value: f64) {
        // SAFETY: the header's contract.
        self.outer.plot.inspect(|plot| unsafe { plot(self.outer.context, name.into(), value) });
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        // SAFETY: the header's contract.
        self.outer
            .message
            .inspect(|message| unsafe { message(self.outer.context, text.to_string().as_str().into()) });
    }
}

/// Copies `profiler`. NULL stops profiling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_profiler(
    world: Option<&mut ThrongWorld>,
    profiler: Option<&ThrongProfiler>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract, which is the same for both.
    unsafe { throng_set_profiler_with_inner_zones(world, profiler, None, error) }
}

/// As `throng_set_profiler`, and copies `inner`, which is sent the zones inside chunks. It may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_profiler_with_inner_zones(
    world: Option<&mut ThrongWorld>,
    profiler: Option<&ThrongProfiler>,
    inner: Option<&ThrongInnerZoneHooks>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let inner = inner.copied().unwrap_or_default();
    edit(world, error, |world| {
        world.set_profiler(profiler.map(|&outer| Arc::new(Hooks { outer, inner }) as _));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use throng::{JobDef, Serial, World, WorldDef};

    use super::*;

    /// Each closed zone's line, depth, token and items.
    type Closed = Vec<[u64; 4]>;

    extern "C" fn begin(_: *mut c_void, _: *const ThrongInnerZone) -> u64 {
        77
    }

    unsafe extern "C" fn end(closed: *mut c_void, zone: *const ThrongInnerZone, token: u64, items: u32) {
        // SAFETY: the zone is valid for the call.
        let zone = unsafe { &*zone };
        // SAFETY: the context is the test's list, and the frame runs on one thread.
        unsafe { &mut *closed.cast::<Closed>() }.push([
            zone.line.into(),
            zone.depth.into(),
            token,
            items.into(),
        ]);
    }

    #[test]
    fn inner_zones_reach_their_hooks() {
        let mut world = ThrongWorld::from(World::new(&WorldDef::default()).unwrap());
        let line = line!() + 1;
        world.inner.add_job(JobDef::new("game").once(|job, _| job.zone("game.part").set_items(3))).unwrap();
        let mut closed = Closed::new();
        let profiler = ThrongProfiler {
            context: (&raw mut closed).cast(),
            begin_frame: None,
            end_frame: None,
            begin_zone: None,
            end_zone: None,
            plot: None,
            message: None,
        };
        let inner = ThrongInnerZoneHooks { begin: Some(begin), end: Some(end) };
        // SAFETY: the context outlives the world's one step.
        unsafe {
            throng_set_profiler_with_inner_zones(Some(&mut world), Some(&profiler), Some(&inner), None)
        };
        world.inner.step(0.1, &Serial).unwrap();
        // The built-in jobs' zones come first.
        assert_eq!(closed.last(), Some(&[line.into(), 0, 77, 3]));
    }
}
