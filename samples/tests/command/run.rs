use std::collections::BTreeSet;

use throng::Backend;

use crate::Folder;

fn rows(text: &str, header: &str) -> Vec<Vec<String>> {
    assert_eq!(text.lines().next(), Some(header));
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

fn trace(folder: &Folder) -> Vec<Vec<f32>> {
    let rows = rows(&folder.read("trace.csv"), "frame,agent,x,y,z,radius,height");
    rows.iter().map(|row| row.iter().map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn the_hash_is_the_same_for_any_threads_and_back_end() {
    let folder = Folder::new();
    for scene in ["--agents 3000", "yard.toml --agents 300"] {
        let threads = [1, 2, 3, 8].map(|threads| format!("--threads {threads}"));
        let flags =
            Backend::available().map(|backend| format!("--simd {backend} --threads 1")).chain(threads);
        let hash = |flags: &str| {
            folder.json(&format!("run {scene} --frames 60 --json {flags}"))["state_hash"].to_string()
        };
        let hashes: BTreeSet<String> = flags.map(|flags| hash(&flags)).collect();
        assert_eq!(hashes.len(), 1, "{scene}: {hashes:?}");
        assert!(!hashes.contains(&hash("--seed 1")));
    }
}

#[test]
fn the_summary_has_every_documented_name() {
    let folder = Folder::new();
    let summary = folder.json("run --frames 30 --threads 2 --simd wide --json");
    assert_eq!([&summary["agents"], &summary["frames"], &summary["threads"]], [10_000, 30, 2]);
    assert_eq!(summary["simd"], "wide");
    for group in ["frame_ms", "sight_age_frames"] {
        let values = ["p50", "p99", "max"].map(|name| summary[group][name].as_f64().unwrap());
        assert!(values.is_sorted() && values[0] > 0.0, "{group}");
    }
    assert!(summary["sight_age_frames"]["max"].as_u64().unwrap() <= 12);
    assert!(summary["pairs_checked"].as_u64().unwrap() > 10_000);

    let text = folder.run("run --agents 50 --frames 2");
    let graph = folder.json("graph --format json");
    for (index, job) in graph["jobs"].as_array().unwrap().iter().enumerate() {
        assert!(summary["jobs"][index]["name"] == job["name"] && summary["jobs"][index]["mean_ms"].is_f64());
        assert!(text.contains(job["name"].as_str().unwrap()));
    }
    assert_eq!(folder.json("run --agents 0 --frames 0 --json")["frames"], 0);
}

#[test]
fn a_thief_is_seen_lost_and_forgotten_on_time() {
    let folder = Folder::new();
    folder.run("run yard.toml --agents 2 --frames 800 --events events.csv --trace trace.csv");
    let events = rows(&folder.read("events.csv"), "frame,event,observer,target");
    assert_eq!(
        events.iter().map(|row| row[1..].join(",")).collect::<Vec<_>>(),
        ["seen,0,1", "lost,0,1", "forgotten,0,1"]
    );

    // From the guard, the wall's near corner hides the thief's line up to x = 4 * 9 / 5.9.
    let trace = trace(&folder);
    let in_view: Vec<f32> =
        trace.iter().filter(|row| row[1] == 1.0 && row[2] > 36.0 / 5.9).map(|row| row[0]).collect();
    let [seen, lost, forgotten] = [0, 1, 2].map(|event| events[event][0].parse::<f32>().unwrap());
    assert!((0.0..=6.0).contains(&(seen - in_view[0])), "{seen} {in_view:?}");
    assert!((1.0..=7.0).contains(&(lost - in_view[in_view.len() - 1])), "{lost} {in_view:?}");
    assert!((forgotten - lost - 300.0).abs() <= 6.0);
    assert!(trace.iter().filter(|row| row[1] == 0.0).all(|row| row[2..] == [0.0, 0.0, -6.0, 0.3, 1.8]));
}

#[test]
fn a_path_is_walked_once_with_or_without_a_level_or_viewers() {
    let folder = Folder::new();
    let agent =
        "[[agent]]\nposition = [-10, 0, 10]\npath = [[-4, 0, 10], [-4, 0, 13]]\nspeed = 3\nradius = 0.4\n";
    for start in ["", "level = 'yard.obj'\n", "level = 'yard.obj'\n[[viewer]]\nposition = [500, 0, 0]\n"] {
        folder.write("walk.toml", &format!("{start}{agent}"));
        folder.run("run walk.toml --frames 240 --trace trace.csv");
        let trace = trace(&folder);
        assert!(trace.iter().map(|row| row[0]).eq((0..240).map(|frame| frame as f32)));
        // After a second it has walked 3 m, less 0.425 m for starting at 10 m/s², and the 7 frames that it may wait.
        assert!((-7.78..-7.42).contains(&trace[59][2]), "{start}: {:?}", trace[59]);
        let end = &trace[239];
        assert!(
            (end[2] + 4.0).hypot(end[4] - 13.0) < 0.05 && end[3].abs() < 1e-3 && end[5] == 0.4,
            "{start}: {end:?}"
        );
    }
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new();
    folder.write("typo.toml", "[[agent]]\nsped = 2\n");
    folder.assert_fails(
        "run typo.toml",
        "typo.toml: line 2: unknown key `sped` in `agent`; did you mean `speed`?",
    );
    folder.assert_fails("run gone.toml", "gone.toml: cannot be read");
    folder.assert_fails("run twon", "did you mean `town`?");
    folder.assert_fails("run yard.obj", "use --level yard.obj");
    folder.assert_fails(
        "run --level yard.obj --scale 0.001",
        "town on yard.obj: the level has no walkable ground",
    );
    folder.assert_fails("run --agents 99999999", "the limit of 4194304");
    folder.assert_fails("run --threads 0", "--threads");
    folder.assert_fails("run --simd sse9", "`sse9`");
}

#[test]
fn movement_events_name_the_frame_and_the_agent() {
    let folder = Folder::new();
    folder
        .write("walk.toml", "[[agent]]\n[[agent]]\nposition = [5, 0, 0]\npath = [[5, 0, 3]]\nspeed = 1.5\n");
    folder.run("run walk.toml --frames 300 --movement-events moves.csv --trace trace.csv");
    let events = rows(&folder.read("moves.csv"), "frame,event,agent");
    assert_eq!(events.len(), 1);
    assert_eq!(events[0][1..], ["arrived", "1"]);
    let there = trace(&folder).into_iter().find(|row| row[1] == 1.0 && row[4] >= 2.995).unwrap();
    assert_eq!(events[0][0], there[0].to_string());
}
