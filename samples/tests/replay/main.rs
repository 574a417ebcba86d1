//! `throng run`'s replay page, timeline and pacing. The ignored tests need browsers.

mod browser;
mod truth;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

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

#[test]
fn the_page_needs_no_other_file_and_names_stay_text() {
    let page = page(tempdir().unwrap().path(), &[YARD, "--frames", "3"]);
    assert!(data(&page)["factions"].as_array().unwrap().iter().any(|faction| faction == THIEVES));
    assert_eq!(page.matches("</script>").count(), 2);
    for markup in ["<!--", "<img", "<link", "src=\"", "href=", "://", "innerHTML"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn a_big_run_makes_a_page_of_bounded_size_that_says_what_it_left_out() {
    let arguments = ["--agents", "2000", "--frames", "200", "--html-megabytes", "1"];
    let page = page(tempdir().unwrap().path(), &arguments);
    assert!((500_000..1_000_000).contains(&page.len()), "{}", page.len());
    let notes = data(&page)["notes"].to_string();
    for note in ["frames were skipped", "take turns", "Of 2000 agents, 625", "triangles of the level"] {
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn the_page_names_its_level_and_a_command_that_explains_the_same_scene() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("my levels")).unwrap();
    fs::write(folder.join("my levels/yard.obj"), include_str!("yard.obj")).unwrap();
    let scene = ["town", "--level", "my levels/yard.obj", "--up", "y", "--agents", "20", "--seed", "3"];
    let data = data(&page(folder, &[&scene[..], &["--frames", "2"]].concat()));
    assert_eq!(data["title"], "town on yard.obj");
    let command = shlex::split(data["explain_command"].as_str().unwrap()).unwrap();
    assert_eq!(
        command,
        [&["throng", "explain", "{observer}", "{target}"], &scene[..], &["--frames", "{frames}"]].concat()
    );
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
        (&["--html", "replay.html", "--html-watch", "1,99"], "--html-watch 99: the scene has 9 agents"),
        (&["--html", "replay.html", "--html-megabytes", "0"], "--html-megabytes"),
        (&["--html-watch", "1"], "--html <FILE>"),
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
