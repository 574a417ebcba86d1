//! Timelines in Chrome's trace event format, which Perfetto opens.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};

use serde_json::{Value, json};

use crate::Timeline;

/// Frames have the first track, and worker `n` the track `n + 1`.
const FRAME_TRACK: u64 = 0;

/// Writes `timelines` as one JSON trace: a track of frames, a track for each worker, and the counters.
/// Each chunk has its stage as its category, and says whether its job was on the critical path. The zones
/// inside a chunk lie under it, each with its job and source line.
pub fn write_chrome_trace(timelines: &[Timeline], out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let process = json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "throng"}});
    write!(out, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{process}")?;
    let mut emit = |event: Value| write!(out, ",\n{event}");

    let workers: BTreeSet<u32> = timelines.iter().flat_map(Timeline::spans).map(|span| span.worker).collect();
    let tracks = workers.iter().map(|&worker| (u64::from(worker) + 1, format!("worker {worker}")));
    for (track, name) in [(FRAME_TRACK, String::from("frames"))].into_iter().chain(tracks) {
        emit(json!({"ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": {"name": name}}))?;
    }
    timelines.iter().try_for_each(|timeline| write_frame(timeline, &mut emit))?;
    out.write_all(b"\n]}\n")?;
    out.flush()
}

fn write_frame(timeline: &Timeline, emit: &mut impl FnMut(Value) -> io::Result<()>) -> io::Result<()> {
    let micros = |nanos: u64| nanos as f64 / 1e3;
    let origin = timeline.header.start_ns;
    let slice = |track: u64, (name, category): (&str, &str), (start, nanos): (u64, u64), args: Value| {
        let ts = micros(origin + start);
        let dur = micros(nanos);
        json!({"ph": "X", "pid": 1, "tid": track, "name": name, "cat": category, "ts": ts, "dur": dur, "args": args})
    };

    emit(slice(
        FRAME_TRACK,
        ("frame", "frame"),
        (0, timeline.header.nanos),
        json!({"frame": timeline.frame()}),
    ))?;
    let critical = timeline.critical_path();
    for span in timeline.spans() {
        let track = u64::from(span.worker) + 1;
        let times = (span.start_ns, span.nanos());
        emit(match span.job {
            Some(id) => {
                let job = &timeline.jobs()[id.index()];
                let args = json!({"items": span.items, "critical": critical.contains(&id)});
                slice(track, (&job.name, job.stage()), times, args)
            }
            None => slice(track, ("wait", "wait"), times, json!({})),
        })?;
    }
    // Outermost first, for viewers that settle equal times by order.
    for span in timeline.inner_spans().iter().rev() {
        let job = &timeline.jobs()[span.job.index()];
        let source = format!("{}:{}", span.location.file(), span.location.line());
        let args = json!({"items": span.items, "job": job.name, "source": source});
        emit(slice(
            u64::from(span.worker) + 1,
            (span.name, job.stage()),
            (span.start_ns, span.nanos()),
            args,
        ))?;
    }
    timeline.counters().iter().filter(|(_, value)| value.is_finite()).try_for_each(|(name, value)| {
        emit(json!({"ph": "C", "pid": 1, "name": name, "ts": micros(origin), "args": {"value": value}}))
    })
}
