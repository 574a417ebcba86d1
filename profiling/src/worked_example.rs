//! A frame worked out on paper, against which the statistics are checked.
//!
//! ```text
//! ns        0   10     30          70   90   110  120  130
//! worker 0  .   scan   rays------  rays wait commit .
//! worker 1  .   wait   rays  move (50 to 110) wait
//! ```
//!
//! `rays` and `move` follow `scan`, and `commit` follows both. The chunks add up to 170 ns, and
//! nothing runs in the first and last 10.

use std::time::Duration;

use throng_runtime::{Graph, JobDef, JobId, JobInfo, Layout, Store};

use crate::timeline::Header;
use crate::totals::Totals;
use crate::{Span, Timeline, predicted_speedup};

fn jobs() -> Vec<JobInfo> {
    let job = JobDef::<()>::new;
    let commit = job("commit").after("rays").after("move");
    let defs = vec![job("scan"), job("rays").after("scan"), job("move").after("scan"), commit];
    Graph::compile(defs, &Store::new(Layout::new(), None).unwrap()).unwrap().jobs().to_vec()
}

/// `move` ends at `move_end_ns`, which is 110 in the picture.
fn timeline(move_end_ns: u64) -> Timeline {
    let span = |job: Option<u32>, worker, start_ns, end_ns| Span {
        job: job.map(JobId),
        worker,
        items: 5,
        start_ns,
        end_ns,
    };
    let end = move_end_ns;
    let spans = vec![
        span(Some(0), 0, 10, 30),
        span(None, 1, 10, 30),
        span(Some(1), 1, 30, 50),
        span(Some(1), 0, 30, 70),
        span(Some(1), 0, 70, 90),
        span(Some(2), 1, 50, end),
        span(None, 0, 90, end),
        span(Some(3), 0, end, end + 10),
        span(None, 1, end, end + 10),
    ];
    let header =
        Header { dropped_inner_spans: 0, frame: 0, start_ns: 0, nanos: end + 20, jobs: jobs().into() };
    Timeline { header, spans, inner_spans: Vec::new(), counters: Vec::new() }
}

#[test]
fn the_critical_path_takes_the_longer_branch() {
    assert_eq!(timeline(100).critical_path(), [0, 1, 3].map(JobId));
    assert_eq!(timeline(120).critical_path(), [0, 2, 3].map(JobId));
}

#[test]
fn the_serial_share_is_the_longest_chain_of_chunks_and_the_idle_time() {
    assert_eq!(timeline(110).serial_share(), (20.0 + 60.0 + 10.0 + 20.0) / 190.0);
}

#[test]
fn predictions_schedule_the_chunks_again() {
    let frame = timeline(110);
    let nanos = [0, 1, 2, 3, 4, usize::MAX].map(|cores| frame.predicted_duration(cores).as_nanos());
    // Two cores: 40 and 20, then 20 more, and `move` starts at 40. Three: it starts at 20.
    assert_eq!(nanos, [190, 190, 150, 130, 110, 110]);
    assert_eq!(predicted_speedup(&[frame], 4), 190.0 / 110.0);
    assert_eq!(predicted_speedup(&[], 4), 1.0);
}

#[test]
fn the_summary_averages_its_frames() {
    let mut totals = Totals::new();
    totals.set_jobs(&jobs());
    for frame in [timeline(100), timeline(140)] {
        totals.add_frame(frame.jobs(), frame.spans(), frame.header.nanos);
    }
    let summary = totals.summary(&jobs());
    let nanos = Duration::from_nanos;
    let time = summary.frame_time;
    assert_eq!([time.mean, time.p50, time.p99, time.max], [140, 120, 160, 160].map(nanos));

    let rays = &summary.jobs[1];
    let moving = &summary.jobs[2];
    assert_eq!([rays.mean, rays.mean_elapsed, rays.longest_chunk], [80, 60, 40].map(nanos));
    assert_eq!((rays.mean_chunks, rays.mean_items, rays.critical_share), (3.0, 15.0, 0.5));
    assert_eq!((moving.mean, moving.max, moving.max_frame), (nanos(70), nanos(90), 1));

    assert_eq!(summary.critical_path, ["scan", "move", "commit"]);
    let utilisation: Vec<f64> = summary.workers.iter().map(|worker| worker.utilisation).collect();
    assert_eq!(utilisation, [180.0 / 280.0, 180.0 / 280.0]);
    assert_eq!(summary.serial_share, (100.0 + 140.0) / (180.0 + 220.0));
    let text = summary.to_string();
    assert!(
        text.contains("scan > move > commit") && text.contains("64% 64%") && text.contains("60.0%"),
        "{text}"
    );
}
