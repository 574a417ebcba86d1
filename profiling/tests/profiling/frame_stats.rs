//! What the recorder keeps, and what it lets go.

use std::sync::Arc;
use std::time::Duration;

use throng_profiling::{FrameStats, FrameStatsDef, Timeline};
use throng_runtime::{JobDef, Profiler, Serial, Threaded};

use crate::{Frames, chunks};

fn recorder(spans_per_frame: usize, timeline_frames: usize, timeline_spans: usize) -> FrameStats {
    let mut def = FrameStatsDef::default();
    def.spans_per_frame = spans_per_frame;
    def.timeline_frames = timeline_frames;
    def.timeline_spans = timeline_spans;
    FrameStats::new(&def)
}

#[test]
fn timelines_are_bounded_by_frames_and_by_spans() {
    for (recorder, kept) in
        [(recorder(10, 3, 1000), 17..20), (recorder(10, 100, 55), 15..20), (recorder(10, 0, 0), 19..20)]
    {
        let mut frames = Frames::of(vec![chunks("a", 10)]);
        for frame in 0..20 {
            frames.run(&Serial, &recorder);
            recorder.plot("frame", f64::from(frame));
        }
        let timelines = recorder.timelines();
        assert!(timelines.iter().map(Timeline::frame).eq(kept));
        for timeline in timelines.iter().chain(&recorder.latest()).chain(&recorder.slowest()) {
            assert_eq!(timeline.spans().len(), 10);
            assert_eq!(timeline.counters(), [("frame", timeline.frame() as f64)]);
        }
        assert_eq!(recorder.latest().unwrap().frame(), 19);
        assert_eq!(recorder.slowest().unwrap().duration(), recorder.summary().frame_time.max);
    }
}

#[test]
fn spans_that_do_not_fit_are_counted() {
    let recorder = recorder(8, 1, 8);
    Frames::of(vec![chunks("a", 11)]).run(&Serial, &recorder);
    let summary = recorder.summary();
    assert_eq!(summary.dropped_spans, 3);
    assert!(summary.to_string().contains("raise `spans_per_frame`"));
}

#[test]
fn a_job_keeps_its_figures_when_the_graph_is_edited() {
    let recorder = FrameStats::default();
    Frames::of(vec![chunks("old", 1), chunks("kept", 2)]).run(&Serial, &recorder);
    Frames::of(vec![chunks("kept", 4), chunks("new", 7)]).run(&Serial, &recorder);
    let jobs = recorder.summary().jobs;
    let jobs: Vec<_> = jobs.iter().map(|job| (job.name.as_str(), job.mean_chunks)).collect();
    assert_eq!(jobs, [("kept", 3.0), ("new", 7.0), ("old", 1.0)]);
    assert_eq!(recorder.timelines()[0].jobs()[0].name, "old");
}

#[test]
fn a_job_is_timed_at_no_less_than_it_sleeps() {
    let recorder = FrameStats::default();
    let nap = Duration::from_millis(2);
    let sleep = JobDef::new("sleep").chunked(|_, _| 3, move |_, _| std::thread::sleep(nap));
    Frames::of(vec![sleep]).run(&Serial, &recorder);
    let summary = recorder.summary();
    assert!(3 * nap <= summary.jobs[0].mean && summary.jobs[0].mean <= summary.frame_time.max);
}

#[test]
fn a_reset_starts_again_from_frame_zero() {
    let recorder = FrameStats::default();
    let mut frames = Frames::of(vec![chunks("a", 2)]);
    frames.run(&Serial, &recorder);
    recorder.reset();
    assert!(recorder.latest().is_none() && recorder.slowest().is_none());
    assert!(!recorder.summary().to_string().contains("NaN"));
    frames.run(&Serial, &recorder);
    assert_eq!((recorder.summary().jobs[0].mean_items, recorder.latest().unwrap().frame()), (20.0, 0));
}

#[test]
fn predictions_keep_within_the_bounds_of_greedy_scheduling() {
    let mut rng = fastrand::Rng::with_seed(3);
    let executor = Threaded::with_threads(2);
    for _ in 0..50 {
        let job = |place: usize| {
            let job = chunks(&place.to_string(), rng.usize(..20));
            (0..place).filter(|_| rng.u8(..4) == 0).fold(job, |job, before| job.after(before.to_string()))
        };
        let recorder = recorder(4096, 1, 0);
        Frames::of((0..12).map(job).collect()).run(&executor, &recorder);
        let frame = recorder.latest().unwrap();
        let [one, unlimited] = [1, usize::MAX].map(|cores| frame.predicted_duration(cores));
        assert!((unlimited.div_duration_f64(one) - frame.serial_share()).abs() < 1e-9);
        assert!(unlimited <= frame.duration() && frame.duration() <= one);
        for cores in [2, 3, 8] {
            let predicted = frame.predicted_duration(cores as usize);
            assert!(unlimited.max(one / cores) <= predicted && predicted <= one / cores + unlimited);
        }
    }
}

#[test]
fn two_graphs_that_share_a_recorder_both_finish() {
    let recorder = Arc::new(FrameStats::default());
    std::thread::scope(|scope| {
        for jobs in [1, 9] {
            let mut frames = Frames::of((0..jobs).map(|job| chunks(&job.to_string(), 5)).collect());
            let recorder = recorder.clone();
            scope.spawn(move || (0..3000).for_each(|_| frames.run(&Serial, &*recorder)));
        }
    });
    assert_eq!(recorder.summary().frames, 6000);
    throng_profiling::write_chrome_trace(&recorder.timelines()[..20], std::io::sink()).unwrap();
}
