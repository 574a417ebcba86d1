//! Frames' jobs and zones. Where there is no room for all, the slowest of each run of frames is kept. page/timelines.js
//! reads them.

use std::collections::BTreeMap;
use std::panic::Location;
use std::time::Duration;

use serde_json::{Value, json};
use throng_profiling::{InnerSpan, Timeline, stage_color};

use crate::FrameNumber;
use crate::def::Limits;
use crate::names::{Names, shortened};
use crate::pacer::Pacer;
use crate::record::{self, Record, gaps};
use crate::track::Track;

/// Nanoseconds: the unit of the times of spans.
const TICK: u64 = 10;
/// About what one zone takes of the page.
const ZONE_BYTES: f64 = 7.0;
/// The job of a wait. One that has no room for its name is -1.
const WAIT: i64 = -2;

pub struct Timelines {
    pacer: Pacer,
    track: Track,
    /// The slowest frame since the last that was kept.
    waiting: Option<(FrameNumber, Timeline)>,
    /// A running mean of the kept frames' times.
    usual: Duration,
    packer: Packer,
}

#[derive(Clone, Default)]
struct Packer {
    jobs: Names<String>,
    zones: Names<(i64, &'static str, &'static Location<'static>, u32)>,
    counters: Names<&'static str>,
}

impl Timelines {
    pub fn new(limits: &Limits) -> Self {
        Self {
            pacer: Pacer::new(limits.timeline_bytes, limits.frames),
            track: Track::new(limits.timeline_bytes),
            waiting: None,
            usual: Duration::ZERO,
            packer: Packer::default(),
        }
    }

    pub fn record(&mut self, frame: FrameNumber, timeline: Timeline) {
        self.pacer.earn(frame);
        let slower = self.waiting.take().filter(|(_, earlier)| earlier.duration() > timeline.duration());
        let (frame, timeline) = slower.unwrap_or((frame, timeline));
        if !self.pacer.is_due() {
            self.waiting = Some((frame, timeline));
            return;
        }
        // Every frame has its zones' totals. Each zone is kept for a spike, and where there is room.
        let is_spike = timeline.duration() > self.usual * 3 / 2;
        let has_room = self.pacer.surplus() > ZONE_BYTES * timeline.inner_spans().len() as f64;
        self.usual = (self.usual * 7 + timeline.duration()) / 8;
        let bytes = self.packer.pack(frame, &timeline, is_spike || has_room);
        self.pacer.spend(bytes.len());
        self.track.start_segment(frame);
        self.track.append(&bytes);
    }

    pub fn forget_before(&mut self, frame: FrameNumber) {
        self.track.forget_before(frame);
    }

    pub fn to_json(&self) -> Value {
        let mut packer = self.packer.clone();
        let last = self.waiting.as_ref().map(|(frame, timeline)| packer.pack(*frame, timeline, true));
        json!({
            "records": record::stream(self.track.records().chain(last.as_deref())),
            "jobs": packer.jobs.values,
            "zones": packer.zones.values,
            "counters": packer.counters.values,
        })
    }
}

/// What is drawn of a chunk, a wait or a zone.
struct Bar {
    name: i64,
    worker: u32,
    items: u32,
    nanos: [u64; 2],
}

fn write_bars(mut bars: Vec<Bar>, record: &mut Record) {
    let ticks = |nanos: u64| (nanos / TICK) as i64;
    bars.sort_by_key(|bar| (bar.worker, bar.nanos[0]));
    record.list(bars.iter().map(|bar| bar.name));
    record.section(bars.iter().map(|bar| bar.worker.into()));
    record.section(bars.iter().map(|bar| bar.items.into()));
    let edges = gaps(bars.iter().flat_map(|bar| bar.nanos.map(ticks)));
    record.section(edges.iter().copied().step_by(2));
    record.section(edges.iter().copied().skip(1).step_by(2));
}

impl Packer {
    fn pack(&mut self, frame: FrameNumber, timeline: &Timeline, has_each_zone: bool) -> Vec<u8> {
        let jobs = timeline.jobs().iter().map(|job| {
            let color = || format!("#{:06x}", stage_color(job.stage()));
            self.jobs.place(job.name.clone(), || json!({ "name": shortened(&job.name), "color": color() }))
        });
        let jobs: Vec<i64> = jobs.collect();
        let spans = timeline.spans().iter().map(|span| Bar {
            name: span.job.map_or(WAIT, |job| jobs[job.index()]),
            worker: span.worker,
            items: span.items,
            nanos: [span.start_ns, span.end_ns],
        });
        let zones = timeline.inner_spans().iter().map(|zone| Bar {
            name: self.zone(jobs[zone.job.index()], zone),
            worker: zone.worker,
            items: zone.items,
            nanos: [zone.start_ns, zone.end_ns],
        });
        let zones: Vec<Bar> = zones.collect();
        let mut totals = BTreeMap::<i64, [i64; 3]>::new();
        for zone in &zones {
            let [calls, nanos, items] = totals.entry(zone.name).or_default();
            *calls += 1;
            *nanos += zone.nanos[1].saturating_sub(zone.nanos[0]) as i64;
            *items += i64::from(zone.items);
        }

        let mut record = Record::default();
        record.section([frame, timeline.duration().as_nanos() as i64, timeline.dropped_inner_spans() as i64]);
        record.list(timeline.critical_path().iter().map(|job| jobs[job.index()]));
        let counters = timeline.counters().iter();
        record.list(counters.clone().map(|&(name, _)| self.counters.place(name, || shortened(name))));
        record.section(counters.map(|(_, value)| (value * 100.0).round() as i64));
        record.list(totals.keys().copied());
        record.section(totals.into_values().flatten());
        write_bars(spans.collect(), &mut record);
        write_bars(if has_each_zone { zones } else { Vec::new() }, &mut record);
        record.deflate()
    }

    fn zone(&mut self, job: i64, zone: &InnerSpan) -> i64 {
        self.zones.place((job, zone.name, zone.location, zone.depth), || {
            // The folders above say more of the machine that built it than of the code.
            let mut path: Vec<&str> = zone.location.file().rsplit(['/', '\\']).take(3).collect();
            path.reverse();
            let source = format!("{}:{}", path.join("/"), zone.location.line());
            json!({ "job": job, "name": shortened(zone.name), "source": source, "depth": zone.depth })
        })
    }
}
