//! The zones that a job opens inside its chunks.

use std::sync::Arc;

use serde_json::Value;
use throng_profiling::{Both, Detail, FrameStats, FrameStatsDef, Timeline, write_chrome_trace};
use throng_runtime::{InnerZone, JobContext, JobDef, RunOptions, Serial, Threaded};

use crate::Frames;

const OUTER_LINE: u32 = line!() + 2;
fn think(job: &JobContext<'_>) {
    let outer = job.zone("ai.plan");
    outer.set_items(5);
    job.zone("ai.search").set_items(7);
    job.set_items(10);
}

fn thinking(chunks: usize) -> Frames {
    Frames::of(vec![JobDef::new("ai.think").chunked(move |_, _| chunks, |job, _| think(job))])
}

/// Each inner zone's name, depth and items, as they closed.
fn closed(body: fn(&JobContext<'_>)) -> Vec<(&'static str, u32, u32)> {
    let Frames { mut store, mut graph } = Frames::of(vec![JobDef::new("job").once(move |job, _| body(job))]);
    let recorder = FrameStats::default();
    let mut options = RunOptions::default();
    options.profiler = Some(&recorder);
    _ = graph.run(&mut store, &(), &Serial, options);
    recorder.latest().unwrap().inner_spans().iter().map(|span| (span.name, span.depth, span.items)).collect()
}

#[test]
fn both_profilers_see_them_inside_their_chunks_and_count_each_chunk_once() {
    let recorders = [(); 2].map(|()| Arc::new(FrameStats::default()));
    thinking(40).run(&Threaded::with_threads(3), &Both::new(recorders[0].clone(), recorders[1].clone()));
    for recorder in recorders {
        let timeline = recorder.slowest().unwrap();
        let chunks: Vec<_> = timeline.spans().iter().filter(|span| span.job.is_some()).collect();
        assert_eq!([chunks.len(), timeline.inner_spans().len()], [40, 80]);
        assert_eq!(recorder.summary().jobs[0].mean_items, 400.0);
        for inner in timeline.inner_spans() {
            assert!(matches!(
                (inner.name, inner.depth, inner.items),
                ("ai.plan", 0, 5) | ("ai.search", 1, 7)
            ));
            assert_eq!(inner.location.line(), OUTER_LINE + 2 * inner.depth);
            assert!(chunks.iter().any(|chunk| {
                chunk.worker == inner.worker
                    && chunk.start_ns <= inner.start_ns
                    && inner.end_ns <= chunk.end_ns
            }));
        }
    }
}

#[test]
fn each_of_two_profilers_gets_its_own_detail() {
    let levels: [(Detail, &[&str]); 3] =
        [(Detail::Jobs, &[]), (Detail::Phases, &["ai.plan"]), (Detail::Blocks, &["ai.step", "ai.plan"])];
    let mut frames = Frames::of(vec![JobDef::new("ai.think").once(|job, _| {
        let _plan = job.zone("ai.plan");
        let _step = job.block_zone("ai.step");
    })]);
    for pair in levels.iter().flat_map(|outer| levels.iter().map(move |inner| [outer, inner])) {
        let recorders = pair.map(|&(detail, _)| {
            let mut def = FrameStatsDef::default();
            def.detail = detail;
            Arc::new(FrameStats::new(&def))
        });
        frames.run(&Serial, &Both::new(recorders[0].clone(), recorders[1].clone()));
        for (recorder, (_, expected)) in recorders.iter().zip(pair) {
            let seen: Vec<_> =
                recorder.latest().unwrap().inner_spans().iter().map(|span| span.name).collect();
            assert_eq!(seen, *expected, "{pair:?}");
        }
    }
}

#[test]
fn they_close_innermost_first_whatever_becomes_of_the_guards() {
    let panics = closed(|job| {
        let _outer = job.zone("outer");
        let inner = job.zone("inner");
        inner.set_items(3);
        panic!("on purpose");
    });
    assert_eq!(panics, [("inner", 1, 3), ("outer", 0, 0)]);
    assert_eq!(closed(|job| std::mem::forget(job.zone("leaked"))), [("leaked", 0, 0)]);

    let out_of_order = closed(|job| {
        let first = job.zone("first");
        let stale = job.zone("stale");
        drop(first);
        let _second = job.zone("second");
        let third = job.zone("third");
        third.set_items(1);
        stale.set_items(9);
        drop(stale);
        drop(job.zone("fourth"));
    });
    assert_eq!(
        out_of_order,
        [("stale", 1, 0), ("first", 0, 0), ("fourth", 2, 0), ("third", 1, 1), ("second", 0, 0)]
    );
    assert_eq!(closed(|job| drop([(); 20].map(|()| job.zone("deep")))).len(), InnerZone::MAX_DEPTH);
}

#[test]
fn too_many_are_counted_and_cost_no_frame_its_timeline() {
    let mut def = FrameStatsDef::default();
    def.timeline_frames = 4;
    def.inner_spans_per_frame = 6;
    def.timeline_inner_spans = 13;
    let recorder = FrameStats::new(&def);
    let mut frames = thinking(5);
    (0..9).for_each(|_| frames.run(&Serial, &recorder));
    let counts =
        |frame: &Timeline| [frame.spans().len(), frame.inner_spans().len(), frame.dropped_inner_spans()];
    let kept: Vec<_> = recorder.timelines().iter().map(counts).collect();
    assert_eq!(kept, [[5, 0, 10], [5, 0, 10], [5, 6, 4], [5, 6, 4]]);
}

#[test]
fn the_chrome_trace_has_their_source_and_count() {
    let recorder = FrameStats::default();
    thinking(1).run(&Serial, &recorder);
    let mut file = Vec::new();
    write_chrome_trace(&recorder.timelines(), &mut file).unwrap();
    let trace: Value = serde_json::from_slice(&file).unwrap();
    let named =
        |name| trace["traceEvents"].as_array().unwrap().iter().find(|event| event["name"] == name).unwrap();
    let plan = named("ai.plan");
    assert_eq!(plan["tid"], named("ai.think")["tid"]);
    assert_eq!(plan["args"]["items"], 5);
    assert_eq!(plan["args"]["job"], "ai.think");
    assert_eq!(plan["args"]["source"], format!("{}:{OUTER_LINE}", file!()));
}
