//! `throng run`'s replay page, timeline and pacing. The ignored tests need Chromium.

mod browser;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use base64::Engine;
use serde_json::Value;
use tempfile::tempdir;

const YARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/yard.toml");
const THIEVES: &str = "</script><!--<img src=x onerror=document.title=1>{{script}}&amp;";

fn try_run(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    command.current_dir(folder).args(["run", "--json"]).args(arguments).output().unwrap()
}

/// Gives the summary.
fn run(folder: &Path, arguments: &[&str]) -> Value {
    let output = try_run(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn page(folder: &Path, arguments: &[&str]) -> String {
    run(folder, &[arguments, &["--html", "replay.html"]].concat());
    fs::read_to_string(folder.join("replay.html")).unwrap()
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn unpack<T: bytemuck::Pod>(base64: &Value) -> Vec<T> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(base64.as_str().unwrap()).unwrap();
    bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_page_needs_no_other_file_and_names_stay_text() {
    let page = page(tempdir().unwrap().path(), &[YARD, "--frames", "3"]);
    assert!(data(&page)["factions"].as_array().unwrap().iter().any(|faction| faction["name"] == THIEVES));
    assert_eq!(page.matches("</script>").count(), 2);
    for markup in ["<!--", "<img", "<link", "src=\"", "href=", "://", "innerHTML"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn every_snapshot_agrees_with_the_trace_and_the_events() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let data = data(&page(
        folder,
        &["--agents", "200", "--frames", "60", "--trace", "trace.csv", "--events", "events.csv"],
    ));
    let snapshots = data["snapshots"].as_array().unwrap();
    assert_eq!(snapshots.len(), 60);
    assert!(unpack::<u32>(&data["agent_numbers"]).into_iter().eq(0..200));

    for row in fs::read_to_string(folder.join("trace.csv")).unwrap().lines().skip(1) {
        let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        let feet = &snapshots[cells[0] as usize]["agents"]["feet"];
        let steps = unpack::<[u16; 3]>(&feet["steps"])[cells[1] as usize];
        for axis in 0..3 {
            let stored = number(&feet["origin"][axis]) + f64::from(steps[axis]) * number(&feet["step"][axis]);
            assert!((stored - cells[2 + axis]).abs() < 0.001, "{row}");
        }
    }

    let events = fs::read_to_string(folder.join("events.csv")).unwrap();
    let mut seen = std::collections::BTreeSet::<(usize, u16)>::new();
    for (frame, snapshot) in snapshots.iter().enumerate() {
        for row in events.lines().filter_map(|row| row.strip_prefix(&format!("{frame},"))) {
            match row.split(',').collect::<Vec<_>>()[..] {
                ["seen", observer, target] => {
                    seen.insert((observer.parse().unwrap(), target.parse().unwrap()))
                }
                ["lost", observer, target] => {
                    seen.remove(&(observer.parse().unwrap(), target.parse().unwrap()))
                }
                _ => false,
            };
        }
        let sightings = &snapshot["sightings"];
        let counts = unpack::<u8>(&sightings["counts"]).into_iter().enumerate();
        let observers = counts.flat_map(|(observer, count)| std::iter::repeat_n(observer, count.into()));
        let pairs =
            observers.zip(unpack::<u16>(&sightings["targets"])).zip(unpack::<u8>(&sightings["results"]));
        let shown = pairs.filter(|(_, result)| result & 3 == 1).map(|(pair, _)| pair).collect();
        assert_eq!(seen, shown, "frame {frame}");
    }
    assert!(seen.len() > 100);
}

#[test]
fn a_long_run_keeps_its_slowest_frame() {
    let data = data(&page(tempdir().unwrap().path(), &[YARD, "--frames", "9000", "--threads", "1"]));
    let times = &data["times"];
    let max_micros = 1e3 * number(&data["run"]["frame_ms"]["max"]);
    let bars = unpack::<f32>(&times["bars"]);
    let timelines = times["timelines"].as_array().unwrap();
    assert!(bars.len() == 3000 && timelines.len() < 9000);
    let slowest = timelines.iter().find(|timeline| timeline["frame"] == times["slowest_frame"]).unwrap();
    let bar = bars[number(&times["slowest_frame"]) as usize / 3];
    assert!(
        [number(&slowest["micros"]), bar.into()]
            .iter()
            .all(|micros| (micros / max_micros - 1.0).abs() < 1e-5)
    );
    assert!(timelines.windows(2).all(|pair| number(&pair[0]["last"]) + 1.0 == number(&pair[1]["first"])));
}

#[test]
fn a_big_run_makes_a_page_of_bounded_size_that_says_what_it_left_out() {
    let page = page(tempdir().unwrap().path(), &["--agents", "60000", "--frames", "40"]);
    assert!(page.len() < 32_000_000, "{}", page.len());
    let data = data(&page);
    assert_eq!(unpack::<u32>(&data["agent_numbers"]).len(), 20_000);
    assert_eq!(unpack::<[f32; 9]>(&data["triangles"]).len(), 100_000);
    assert_eq!(data["notes"].as_array().unwrap().len(), 3, "{}", data["notes"]);
}

#[test]
fn watching_a_run_does_not_change_it() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let plain = ["--agents", "100", "--frames", "12"];
    let start = std::time::Instant::now();
    let watched = run(
        folder,
        &[&plain[..], &["--html", "replay.html", "--timeline", "trace.json", "--realtime"]].concat(),
    );
    assert!(start.elapsed().as_secs_f64() >= 12.0 / 60.0, "--realtime ran ahead");
    assert_eq!(watched["state_hash"], run(folder, &plain)["state_hash"]);

    let trace: Value = serde_json::from_slice(&fs::read(folder.join("trace.json")).unwrap()).unwrap();
    let slices = |name: &Value| {
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == *name).count()
    };
    assert_eq!(slices(&"frame".into()), 12);
    assert!(watched["jobs"].as_array().unwrap().iter().all(|job| slices(&job["name"]) >= 12));
}

#[test]
fn bad_flags_are_refused_before_the_run() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let mut cases = vec![
        (&["--html", "missing/replay.html"][..], "--html missing/replay.html: cannot be written"),
        (&["--html", "same", "--timeline", "same"], "also the output of --html"),
    ];
    if !cfg!(any(feature = "tracy", feature = "tracy-remote")) {
        cases.push((&["--wait-for-tracy"], "--features tracy"));
    }
    for (flags, message) in cases {
        let output = try_run(folder, &[&[YARD, "--frames", "1000000000"], flags].concat());
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(message),
            "{output:?}"
        );
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}
