//! The Chrome trace, read back as JSON.

use serde_json::Value;
use throng_profiling::{FrameStats, write_chrome_trace};
use throng_runtime::{Profiler, Threaded};

use crate::{Frames, chunks};

const AWKWARD: &str = "ai.\"think\"\\\n</script>";

fn events(recorder: &FrameStats) -> Vec<Value> {
    let mut file = Vec::new();
    write_chrome_trace(&recorder.timelines(), &mut file).unwrap();
    serde_json::from_slice::<Value>(&file).unwrap()["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn every_chunk_lies_inside_its_frame_on_a_named_track() {
    let recorder = FrameStats::default();
    let executor = Threaded::with_threads(3);
    let mut frames = Frames::of(vec![chunks(AWKWARD, 50)]);
    for rays in [4.0, f64::NAN, 6.0] {
        frames.run(&executor, &recorder);
        recorder.plot("rays", rays);
    }

    let events = events(&recorder);
    let named = |name: &str| events.iter().filter(|event| event["name"] == name).collect::<Vec<_>>();
    let start = |event: &Value| event["ts"].as_f64().unwrap();
    let end = |event: &Value| start(event) + event["dur"].as_f64().unwrap();
    assert_eq!((named("frame").len(), named(AWKWARD).len()), (3, 150));
    for (frame, chunks) in named("frame").into_iter().zip(named(AWKWARD).chunks(50)) {
        for chunk in chunks {
            assert!(start(frame) <= start(chunk) && end(chunk) <= end(frame) + 1e-6, "{chunk} in {frame}");
            assert!(
                chunk["cat"] == "ai" && chunk["args"]["items"] == 10 && chunk["args"]["critical"] == true
            );
            assert!(named("thread_name").iter().any(|track| track["tid"] == chunk["tid"]));
        }
    }
    assert_eq!(named("rays").iter().map(|event| &event["args"]["value"]).collect::<Vec<_>>(), [4.0, 6.0]);
}

#[test]
fn no_frames_make_a_trace_without_slices() {
    assert!(events(&FrameStats::default()).iter().all(|event| event["ph"] == "M"));
}

#[test]
fn a_failed_write_is_reported() {
    assert!(write_chrome_trace(&[], &mut [0u8; 8][..]).is_err());
}
