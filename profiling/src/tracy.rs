//! The Tracy back end.
//!
//! Tracy is one client for the whole process, with a queue for each thread, so this module too keeps
//! its open zones by thread and its plots' names by process.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use throng_runtime::{InnerZone, JobInfo, Profiler, Zone, ZoneToken};
use tracy_client::{Client, PlotConfiguration, PlotFormat, PlotLineStyle, PlotName, frame_name};

use crate::stage_color;
use crate::tracy_zones::{Location, Span};

const FRAME_COLOR: u32 = 0x4A_55_68;
const WAIT_COLOR: u32 = 0x33_33_33;
/// Places for [`Location::named`].
const FRAME_PLACE: usize = 0;
const WAIT_PLACE: usize = 1;
const FIRST_JOB_PLACE: usize = 2;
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
    /// This thread's open zones, innermost last. A frame that no viewer saw begin is `None`.
    static OPEN: RefCell<Vec<Option<Span>>> = RefCell::new(Vec::with_capacity(8 + InnerZone::MAX_DEPTH));
    static NAMED: () = name_this_thread();
}

/// Tracy tells plots apart by their names' addresses.
static PLOTS: Mutex<BTreeMap<&str, PlotName>> = Mutex::new(BTreeMap::new());

/// Streams zones, waits, frame marks, plots and messages to a Tracy viewer, while one is connected.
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
}

impl Default for Tracy {
    fn default() -> Self {
        Self::new()
    }
}

impl Tracy {
    /// Marks frames in a set of their own, `throng`, and leaves Tracy's main frames to the host.
    pub fn new() -> Self {
        Self { client: Client::start(), main_frames: false }
    }

    /// Marks Tracy's main frames instead, for a program in which nothing else does.
    #[must_use]
    pub fn marking_main_frames(self) -> Self {
        Self { main_frames: true, ..self }
    }

    /// Whether a viewer is connected now. Nothing is kept for one that connects later.
    pub fn is_connected(&self) -> bool {
        Client::is_connected()
    }

    fn span<'a>(&self, name: &str, place: usize, describe: impl Fn() -> (&'a str, u32)) -> Span {
        Span::begin(&self.client, Location::named(shortened(name), place, describe))
    }

    fn open(&self, worker: u32, span: impl FnOnce() -> Span) -> ZoneToken {
        if !self.is_connected() {
            return UNSEEN;
        }
        if worker != 0 {
            _ = NAMED.try_with(|()| {});
        }
        push(Some(span()));
        SEEN
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// A thread that is being torn down has no stack of zones, and its zones close at once.
fn push(span: Option<Span>) {
    _ = OPEN.try_with(|open| open.borrow_mut().push(span));
}

fn pop() -> Option<Span> {
    OPEN.try_with(|open| open.borrow_mut().pop()).ok()??
}

fn close_with_value(token: ZoneToken, items: u32) {
    if token == SEEN
        && let Some(span) = pop()
    {
        span.emit_value(items.into());
    }
}

/// Gives Tracy the whole of a pool thread's name. No thread is given a name that it did not have.
fn name_this_thread() {
    if let Some(name) = std::thread::current().name().filter(|name| name.len() > SYSTEM_THREAD_NAME_BYTES) {
        Client::start().set_thread_name(name);
    }
}

impl Profiler for Tracy {
    fn begin_frame(&self, _: &[JobInfo]) {
        push(self.is_connected().then(|| self.span("throng frame", FRAME_PLACE, || ("frame", FRAME_COLOR))));
    }

    fn end_frame(&self) {
        drop(pop());
        if self.main_frames {
            self.client.frame_mark();
        } else {
            self.client.secondary_frame_mark(frame_name!("throng"));
        }
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        let describe = || (shortened(zone.job.stage()), stage_color(zone.job.stage()));
        self.open(zone.worker, || self.span(&zone.job.name, FIRST_JOB_PLACE + zone.id.index(), describe))
    }

    fn end_zone(&self, _: &Zone<'_>, token: ZoneToken, items: u32) {
        close_with_value(token, items);
    }

    fn begin_inner_zone(&self, zone: &InnerZone<'_>) -> ZoneToken {
        let stage = zone.chunk.job.stage();
        let describe = || (shortened(stage), stage_color(stage));
        let location = || Location::in_source(shortened(zone.name), zone.location, describe);
        self.open(zone.chunk.worker, || Span::begin(&self.client, location()))
    }

    fn end_inner_zone(&self, _: &InnerZone<'_>, token: ZoneToken, items: u32) {
        close_with_value(token, items);
    }

    fn begin_wait(&self, worker: u32) -> ZoneToken {
        self.open(worker, || self.span("wait", WAIT_PLACE, || ("wait", WAIT_COLOR)))
    }

    fn end_wait(&self, _: u32, token: ZoneToken) {
        if token == SEEN {
            drop(pop());
        }
    }

    fn plot(&self, name: &'static str, value: f64) {
        if !self.is_connected() {
            return;
        }
        let plot = *PLOTS.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| {
            let plot = PlotName::new_leak(name.into());
            let format = if name.ends_with("_bytes") { PlotFormat::Memory } else { PlotFormat::Number };
            let steps = PlotConfiguration::default().format(format).line_style(PlotLineStyle::Stepped);
            self.client.plot_config(plot, steps);
            plot
        });
        self.client.plot(plot, value);
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        if self.is_connected() {
            self.client.color_message(shortened(&text.to_string()), WARNING_COLOR, 0);
        }
    }
}
