//! The zones inside town-full's jobs, as `--timeline` writes them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Folder;

struct Trace(Vec<Value>);

impl Trace {
    /// Also returns the state hash.
    fn of_town_full(flags: &str) -> (Self, Value) {
        let folder = Folder::new();
        let run =
            folder.json(&format!("run town-full --agents 2000 --frames 40 --json --timeline t.json {flags}"));
        let mut trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
        (Self(serde_json::from_value(trace["traceEvents"].take()).unwrap()), run["state_hash"].clone())
    }

    /// Each inner zone's name and source line.
    fn zones(&self) -> BTreeSet<(&str, &str)> {
        self.0
            .iter()
            .filter_map(|event| Some((event["name"].as_str()?, event["args"]["source"].as_str()?)))
            .collect()
    }

    /// A zone's `items`, or a counter's `value`, over the whole run.
    fn sum(&self, name: &str, key: &str) -> f64 {
        self.0
            .iter()
            .filter(|event| event["name"] == name)
            .filter_map(|event| event["args"][key].as_f64())
            .sum()
    }
}

#[test]
fn each_detail_adds_zones_that_have_their_source_and_count_and_change_nothing() {
    let [jobs, phases, blocks] = ["--detail jobs", "", "--detail blocks"].map(Trace::of_town_full);
    assert!(jobs.1 == phases.1 && jobs.1 == blocks.1);
    let [jobs, phases, blocks] = [jobs.0, phases.0, blocks.0];
    assert_eq!(jobs.zones().len(), 0);
    assert!(phases.zones().len() >= 20, "{:?}", phases.zones());
    assert!(phases.zones().is_subset(&blocks.zones()) && phases.zones() != blocks.zones());

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = fs::read_to_string(root.join("docs/profiling.md")).unwrap();
    for (name, source) in blocks.zones() {
        let (file, line) = source.rsplit_once(':').unwrap();
        let text = fs::read_to_string(root.join(file)).unwrap();
        let line = text.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
        assert!(line.contains(&format!("zone(\"{name}\")")), "{name} is not at {source}");
        assert!(
            name.contains('.') && !jobs.0.iter().any(|event| event["ph"] == "X" && event["name"] == name)
        );
        assert!(blocks.sum(name, "items") > 0.0, "{name} counts nothing");
        assert!(manual.contains(&format!("`{name}`")), "the manual lacks {name}");
    }

    assert_eq!(blocks.sum("sight.trace", "items"), blocks.sum("sight.rays", "value"));
    assert_eq!(phases.sum("sight.search", "items"), phases.sum("sight.looks", "value"));
    assert_eq!(blocks.sum("movement.avoid", "items"), jobs.sum("movement.steer", "items"));
}

/// The run has more zones than the history keeps.
#[test]
fn the_slowest_frame_keeps_its_zones() {
    let folder = Folder::new();
    let run = folder
        .command("run --agents 3000 --frames 250 --threads 1 --detail blocks --timeline t.json")
        .output();
    assert!(String::from_utf8_lossy(&run.unwrap().stderr).contains("250 frames lack inner zones"));
    let trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let number = |event: &Value, key: &str| event[key].as_f64().unwrap();
    let has_zones = |frame: &&Value| {
        let span = number(frame, "ts")..number(frame, "ts") + number(frame, "dur");
        events.iter().any(|event| event["name"] == "sight.search" && span.contains(&number(event, "ts")))
    };
    let frames: Vec<_> = events.iter().filter(|event| event["name"] == "frame").collect();
    let slowest = frames.iter().max_by(|a, b| number(a, "dur").total_cmp(&number(b, "dur"))).unwrap();
    assert!(has_zones(slowest) && !frames[..9].iter().all(has_zones));
}
