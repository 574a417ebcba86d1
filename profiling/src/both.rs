//! Two profilers behind one hook.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use throng_runtime::{JobInfo, Profiler, Zone, ZoneToken};

/// The most zones that can be open at once, which is one a worker. The profilers see no further ones.
const MAX_OPEN_ZONES: usize = 256;

/// Holds both profilers' tokens for one open zone, on a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Slot {
    taken: AtomicBool,
    tokens: [AtomicU64; 2],
}

/// Sends everything to two profilers. The second one's zones lie inside the first one's.
///
/// ```
/// use std::sync::Arc;
/// use throng_profiling::{Both, FrameStats};
///
/// let (whole_run, this_fight) = (Arc::new(FrameStats::default()), Arc::new(FrameStats::default()));
/// let both = Arc::new(Both::new(whole_run.clone(), this_fight.clone()));
/// // world.set_profiler(Some(both));
/// ```
pub struct Both {
    outer: Arc<dyn Profiler>,
    inner: Arc<dyn Profiler>,
    slots: Box<[Slot]>,
}

impl Both {
    /// Combines `outer` and `inner`. Either may be a `Both` itself.
    pub fn new(outer: Arc<dyn Profiler>, inner: Arc<dyn Profiler>) -> Self {
        Self { outer, inner, slots: (0..MAX_OPEN_ZONES).map(|_| Slot::default()).collect() }
    }

    /// The token is a slot's place. Each worker tries its own first, but hosts may repeat numbers.
    fn open(&self, worker: u32, begin: impl Fn(&dyn Profiler) -> ZoneToken) -> ZoneToken {
        let own = worker as usize % MAX_OPEN_ZONES;
        let mut places = (own..MAX_OPEN_ZONES).chain(0..own);
        let Some(place) = places.find(|&place| !self.slots[place].taken.swap(true, Acquire)) else {
            return ZoneToken(MAX_OPEN_ZONES as u64);
        };
        self.slots[place].tokens[0].store(begin(&*self.outer).0, Relaxed);
        self.slots[place].tokens[1].store(begin(&*self.inner).0, Relaxed);
        ZoneToken(place as u64)
    }

    fn close(&self, token: ZoneToken, end: impl Fn(&dyn Profiler, ZoneToken)) {
        let Some(slot) = self.slots.get(token.0 as usize) else { return };
        end(&*self.inner, ZoneToken(slot.tokens[1].load(Relaxed)));
        end(&*self.outer, ZoneToken(slot.tokens[0].load(Relaxed)));
        slot.taken.store(false, Release);
    }
}

impl Profiler for Both {
    fn begin_frame(&self, jobs: &[JobInfo]) {
        self.outer.begin_frame(jobs);
        self.inner.begin_frame(jobs);
    }

    fn end_frame(&self) {
        self.inner.end_frame();
        self.outer.end_frame();
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        self.open(zone.worker, |profiler| profiler.begin_zone(zone))
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        self.close(token, |profiler, token| profiler.end_zone(zone, token, items));
    }

    fn begin_wait(&self, worker: u32) -> ZoneToken {
        self.open(worker, |profiler| profiler.begin_wait(worker))
    }

    fn end_wait(&self, worker: u32, token: ZoneToken) {
        self.close(token, |profiler, token| profiler.end_wait(worker, token));
    }

    fn plot(&self, name: &'static str, value: f64) {
        self.outer.plot(name, value);
        self.inner.plot(name, value);
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        self.outer.message(text);
        self.inner.message(text);
    }
}
