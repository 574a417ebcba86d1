//! Frame times and timelines. Where frames are merged to save room the slowest stays, so no spike is lost.

use std::time::Duration;

use serde_json::{Value, json};
use throng_profiling::{Timeline, stage_color};

use super::pacer::Pacer;
use super::pack::{self, Table};

const TIMELINE_BYTES: usize = 4_000_000;
const MAX_BARS: u64 = 4096;
/// Of job names, and of counter names.
const MAX_NAMES: u16 = 1024;
/// The job of a wait.
const NO_JOB: u16 = u16::MAX;

pub struct Times {
    frames_per_bar: u64,
    /// Microseconds.
    bars: Vec<f32>,
    slowest: (Duration, u64),
    pacer: Pacer,
    /// The first frame that no timeline stands for yet, and the slowest since.
    first_waiting: u64,
    slowest_waiting: Option<(u64, Timeline)>,
    timelines: Vec<Value>,
    jobs: Table<String>,
    counter_names: Table<&'static str>,
}

fn micros(nanos: u64) -> f32 {
    nanos as f32 / 1e3
}

impl Times {
    pub fn new(frames: u64) -> Self {
        Self {
            frames_per_bar: frames.div_ceil(MAX_BARS).max(1),
            bars: Vec::new(),
            slowest: (Duration::ZERO, 0),
            pacer: Pacer::new(TIMELINE_BYTES, frames),
            first_waiting: 0,
            slowest_waiting: None,
            timelines: Vec::new(),
            jobs: Table::new(),
            counter_names: Table::new(),
        }
    }

    pub fn record(&mut self, frame: u64, timeline: Timeline) {
        let time = timeline.duration();
        let bar = (frame / self.frames_per_bar) as usize;
        self.bars.resize(bar + 1, 0.0);
        self.bars[bar] = self.bars[bar].max(micros(time.as_nanos() as u64));
        self.slowest = self.slowest.max((time, frame));

        let earlier = self.slowest_waiting.take().filter(|(_, earlier)| earlier.duration() > time);
        let (slowest_frame, slowest) = earlier.unwrap_or((frame, timeline));
        if self.pacer.is_due(frame) {
            let packed = self.pack(slowest_frame, &slowest, frame);
            self.timelines.extend(self.pacer.admit(frame, packed));
            self.first_waiting = frame + 1;
        } else {
            self.slowest_waiting = Some((slowest_frame, slowest));
        }
    }

    fn pack(&mut self, frame: u64, timeline: &Timeline, last: u64) -> Value {
        let places = timeline.jobs().iter().map(|job| {
            let color = || format!("#{:06x}", stage_color(job.stage()));
            self.jobs.place(
                job.name.clone(),
                MAX_NAMES,
                || json!({ "name": pack::name(&job.name), "color": color() }),
            )
        });
        let places: Vec<u16> = places.collect();
        let counters = timeline.counters().iter();
        let counters =
            counters.map(|&(name, value)| (self.counter_names.place(name, MAX_NAMES, || name.into()), value));
        let spans = timeline.spans().iter();
        json!({
            "frame": frame,
            "first": self.first_waiting,
            "last": last,
            "micros": timeline.duration().as_nanos() as f64 / 1e3,
            "jobs": packed(spans.clone().map(|span| span.job.map_or(NO_JOB, |job| places[job.index()]))),
            "workers": packed(spans.clone().map(|span| span.worker as u16)),
            "items": packed(spans.clone().map(|span| span.items)),
            "times": packed(spans.flat_map(|span| [span.start_ns, span.end_ns].map(micros))),
            "critical_path": timeline.critical_path().iter().map(|job| places[job.index()]).collect::<Vec<_>>(),
            "counters": counters.collect::<Vec<_>>(),
        })
    }

    pub fn into_json(self) -> Value {
        json!({
            "frames_per_bar": self.frames_per_bar,
            "bars": pack::array(&self.bars),
            "slowest_frame": self.slowest.1,
            "timelines": self.timelines,
            "jobs": self.jobs.values,
            "counter_names": self.counter_names.values,
        })
    }
}

fn packed<T: bytemuck::Pod>(values: impl Iterator<Item = T>) -> String {
    pack::array(&values.collect::<Vec<_>>())
}
