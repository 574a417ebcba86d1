//! Two profilers behind one hook.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use throng_runtime::{Allocation, Detail, InnerZone, JobInfo, Profiler, Zone, ZoneToken};

/// The most zones that can be open at once, which is one a worker. The profilers see no further ones.
const MAX_OPEN_ZONES: usize = 256;

/// Holds both profilers' tokens for one open zone, on a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Slot {
    taken: AtomicBool,
    tokens: [AtomicU64; 2],
}

/// Sends everything to two profilers. The second one's zones lie inside the first one's, and each keeps its own detail.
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
    /// The outer's, then the inner's.
    details: [Detail; 2],
    slots: Box<[Slot]>,
    /// Apart from the others, so that inner zones cannot crowd out a chunk's.
    inner_zone_slots: Box<[Slot]>,
}

impl Both {
    /// Combines `outer` and `inner`. Either may be a `Both` itself.
    pub fn new(outer: Arc<dyn Profiler>, inner: Arc<dyn Profiler>) -> Self {
        let slots = |count| (0..count).map(|_| Slot::default()).collect();
        let inner_zone_slots = slots(MAX_OPEN_ZONES * InnerZone::MAX_DEPTH);
        let details = [outer.detail(), inner.detail()];
        Self { outer, inner, details, slots: slots(MAX_OPEN_ZONES), inner_zone_slots }
    }

    /// The one profiler that looks as far as `zone`, unless both do.
    fn alone_in(&self, zone: &InnerZone<'_>) -> Option<&dyn Profiler> {
        match self.details.map(|detail| detail >= zone.detail) {
            [true, false] => Some(&*self.outer),
            [false, true] => Some(&*self.inner),
            _ => None,
        }
    }

    /// The token is a slot's place. Each worker tries its `own` first, but hosts may repeat numbers.
    fn open(&self, slots: &[Slot], own: usize, begin: impl Fn(&dyn Profiler) -> ZoneToken) -> ZoneToken {
        let mut places = (own..slots.len()).chain(0..own);
        let Some(place) = places.find(|&place| !slots[place].taken.swap(true, Acquire)) else {
            return ZoneToken(slots.len() as u64);
        };
        slots[place].tokens[0].store(begin(&*self.outer).0, Relaxed);
        slots[place].tokens[1].store(begin(&*self.inner).0, Relaxed);
        ZoneToken(place as u64)
    }

    fn close(&self, slots: &[Slot], token: ZoneToken, end: impl Fn(&dyn Profiler, ZoneToken)) {
        let Some(slot) = slots.get(token.0 as usize) else { return };
        end(&*self.inner, ZoneToken(slot.tokens[1].load(Relaxed)));
        end(&*self.outer, ZoneToken(slot.tokens[0].load(Relaxed)));
        slot.taken.store(false, Release);
    }
}

fn place_of(worker: u32) -> usize {
    worker as usize % MAX_OPEN_ZONES
}

impl Profiler for Both {
    fn detail(&self) -> Detail {
        self.details[0].max(self.details[1])
    }

    fn begin_frame(&self, jobs: &[JobInfo]) {
        self.outer.begin_frame(jobs);
        self.inner.begin_frame(jobs);
    }

    fn end_frame(&self) {
        self.inner.end_frame();
        self.outer.end_frame();
    }

    fn begin_work(&self, worker: u32) {
        self.outer.begin_work(worker);
        self.inner.begin_work(worker);
    }

    fn end_work(&self, worker: u32) {
        self.inner.end_work(worker);
        self.outer.end_work(worker);
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        self.open(&self.slots, place_of(zone.worker), |profiler| profiler.begin_zone(zone))
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        self.close(&self.slots, token, |profiler, token| profiler.end_zone(zone, token, items));
    }

    fn begin_inner_zone(&self, zone: &InnerZone<'_>) -> ZoneToken {
        if let Some(profiler) = self.alone_in(zone) {
            return profiler.begin_inner_zone(zone);
        }
        let own = place_of(zone.chunk.worker) * InnerZone::MAX_DEPTH + zone.depth as usize;
        self.open(&self.inner_zone_slots, own, |profiler| profiler.begin_inner_zone(zone))
    }

    fn end_inner_zone(&self, zone: &InnerZone<'_>, token: ZoneToken, items: u32) {
        if let Some(profiler) = self.alone_in(zone) {
            return profiler.end_inner_zone(zone, token, items);
        }
        self.close(&self.inner_zone_slots, token, |profiler, token| {
            profiler.end_inner_zone(zone, token, items)
        });
    }

    fn begin_wait(&self, worker: u32) -> ZoneToken {
        self.open(&self.slots, place_of(worker), |profiler| profiler.begin_wait(worker))
    }

    fn end_wait(&self, worker: u32, token: ZoneToken) {
        self.close(&self.slots, token, |profiler, token| profiler.end_wait(worker, token));
    }

    fn plot(&self, name: &'static str, value: f64) {
        self.outer.plot(name, value);
        self.inner.plot(name, value);
    }

    fn memory(&self, owner: usize, allocations: &[Allocation<'_>]) {
        self.outer.memory(owner, allocations);
        self.inner.memory(owner, allocations);
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        self.outer.message(text);
        self.inner.message(text);
    }
}
