//! The Tracy back end.
//!
//! Tracy is one client for the whole process, with a queue for each thread, so this module too keeps
//! its open zones by thread, and its plots and memory by process.

mod client;
mod locations;
mod memory;
mod open_zones;
mod plots;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use throng_runtime::{Allocation, Detail, InnerZone, JobInfo, Profiler, Zone, ZoneToken};
use tracy_client::{Client, frame_name};

use crate::stage_color;
use client::{Span, Viewer};

const FRAME_COLOR: u32 = 0x4A_55_68;
const WAIT_COLOR: u32 = 0x33_33_33;
/// Hints for [`locations::find`].
const FRAME_HINT: usize = 0;
const WAIT_HINT: usize = 1;
const FIRST_JOB_HINT: usize = 2;
/// With alpha, as messages take it.
const WARNING_COLOR: u32 = 0xFF_B0_20_FF;
/// Tracy's own limit is 64 KB.
const MAX_TEXT_BYTES: usize = 1024;
/// Linux cuts a thread's name off here, and that is the name which Tracy finds by itself.
const SYSTEM_THREAD_NAME_BYTES: usize = 15;

/// A zone that began while no viewer was connected.
const UNSEEN: ZoneToken = ZoneToken(0);
const SEEN: ZoneToken = ZoneToken(1);

thread_local! {
    static NAMED: () = name_this_thread();
}

/// The [`Viewer`] that saw the latest frame begin, or 0.
static VIEWER: AtomicU64 = AtomicU64::new(0);

fn viewer() -> Option<Viewer> {
    Viewer::new(VIEWER.load(Relaxed))
}

/// Streams zones, waits, frame marks, plots, memory and messages to a Tracy viewer.
///
/// It shares the process's one client with a host that uses Tracy too. Any number of worlds can
/// share a `Tracy`.
///
/// ```no_run
/// use std::sync::Arc;
/// use throng_profiling::Tracy;
///
/// let tracy = Arc::new(Tracy::new().marking_main_frames());
/// while !tracy.is_connected() {
///     std::thread::sleep(std::time::Duration::from_millis(10));
/// }
/// // world.set_profiler(Some(tracy));
/// ```
#[derive(Clone)]
pub struct Tracy {
    client: Client,
    main_frames: bool,
    detail: Detail,
}

impl Default for Tracy {
    fn default() -> Self {
        Self::new()
    }
}

impl Tracy {
    /// Marks frames in a set of their own, `throng`, and leaves Tracy's main frames to the host.
    pub fn new() -> Self {
        Self { client: Client::start(), main_frames: false, detail: Detail::default() }
    }

    /// Marks Tracy's main frames instead, for a program in which nothing else does.
    #[must_use]
    pub fn marking_main_frames(self) -> Self {
        Self { main_frames: true, ..self }
    }

    /// Looks this far into the jobs, in place of [`Detail::Phases`]. Below [`Detail::Blocks`], the chunks of a job that a
    /// thread runs in a row are one zone, whose value is the sum of their items.
    #[must_use]
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Whether a viewer is connected now. On demand, nothing is kept for one that connects later.
    pub fn is_connected(&self) -> bool {
        Client::is_connected()
    }

    fn span<'a>(&self, name: &str, hint: usize, describe: impl FnOnce() -> (&'a str, u32)) -> Span {
        Span::begin(&self.client, locations::find(name, None, hint, describe))
    }
}

/// Calls `begin` if there is a viewer.
fn open(worker: u32, begin: impl FnOnce()) -> ZoneToken {
    if viewer().is_none() {
        return UNSEEN;
    }
    if worker != 0 {
        _ = NAMED.try_with(|()| {});
    }
    begin();
    SEEN
}

fn close(token: ZoneToken, items: Option<u32>) {
    if token == SEEN {
        open_zones::end(items);
    }
}

fn stage_and_color(job: &JobInfo) -> (&str, u32) {
    (job.stage(), stage_color(job.stage()))
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// Gives Tracy the whole of a pool thread's name. No thread is given a name that it did not have.
fn name_this_thread() {
    if let Some(name) = std::thread::current().name().filter(|name| name.len() > SYSTEM_THREAD_NAME_BYTES) {
        Client::start().set_thread_name(name);
    }
}

impl Profiler for Tracy {
    fn detail(&self) -> Detail {
        self.detail
    }

    fn begin_frame(&self, _: &[JobInfo]) {
        let span = self.span("throng frame", FRAME_HINT, || ("frame", FRAME_COLOR));
        if let Some(viewer) = span.viewer() {
            memory::ledger().tell(&self.client, viewer);
        }
        VIEWER.store(span.viewer().map_or(0, Viewer::get), Relaxed);
        open_zones::begin_frame(span);
    }

    fn end_frame(&self) {
        open_zones::end(None);
        if self.main_frames {
            self.client.frame_mark();
        } else {
            self.client.secondary_frame_mark(frame_name!("throng"));
        }
    }

    fn begin_work(&self, _: u32) {
        if self.detail < Detail::Blocks {
            open_zones::begin_work();
        }
    }

    fn end_work(&self, _: u32) {
        if self.detail < Detail::Blocks {
            open_zones::end(None);
        }
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        let span =
            || self.span(&zone.job.name, FIRST_JOB_HINT + zone.id.index(), || stage_and_color(zone.job));
        open(zone.worker, || open_zones::begin_chunk(zone.id, span))
    }

    fn end_zone(&self, _: &Zone<'_>, token: ZoneToken, items: u32) {
        close(token, Some(items));
    }

    fn begin_inner_zone(&self, zone: &InnerZone<'_>) -> ZoneToken {
        let InnerZone { name, location, chunk, .. } = *zone;
        let hint = std::ptr::from_ref(location).addr();
        let find = || locations::find(name, Some(location), hint, || stage_and_color(chunk.job));
        open(chunk.worker, || open_zones::begin_span(|| Span::begin(&self.client, find())))
    }

    fn end_inner_zone(&self, _: &InnerZone<'_>, token: ZoneToken, items: u32) {
        close(token, Some(items));
    }

    fn begin_wait(&self, worker: u32) -> ZoneToken {
        open(worker, || open_zones::begin_span(|| self.span("wait", WAIT_HINT, || ("wait", WAIT_COLOR))))
    }

    fn end_wait(&self, _: u32, token: ZoneToken) {
        close(token, None);
    }

    fn plot(&self, name: &'static str, value: f64) {
        if let Some(viewer) = viewer() {
            plots::send(&self.client, viewer, name, value);
        }
    }

    fn memory(&self, owner: usize, allocations: &[Allocation<'_>]) {
        memory::ledger().update(&self.client, owner, allocations);
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        if viewer().is_some() {
            self.client.color_message(shortened(&text.to_string()), WARNING_COLOR, 0);
        }
    }
}
