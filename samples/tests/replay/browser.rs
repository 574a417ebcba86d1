//! Makes pages, and has the scripts in browser/ use them in Chromium and Firefox as a person would. `.ci/page` runs these.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::tempdir;
use throng::{AgentDef, BodyDef, Mesh, ObstacleDef, Piece, Serial, Shape, Vec3, World, WorldDef};
use throng_bake::import::{ImportOptions, load_level};
use throng_profiling::FrameStats;
use throng_replay::{Replay, ReplayDef};
use throng_scenes::{SceneOptions, Simulation, builtin, load_scene};

use crate::{THIEVES, YARD, page, truth};

/// Runs browser/`script`.js on a page.
fn check(script: &str, page: &str, truth: &Value) {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("page.html"), page).unwrap();
    fs::write(folder.join("truth.json"), truth.to_string()).unwrap();
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/browser/run.js");
    let output =
        Command::new("node").arg(driver).arg(script).arg(folder).output().expect("cannot start node");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[derive(Clone, Copy, Default)]
struct Run<'a> {
    scene: &'a str,
    level: Option<&'a Path>,
    agents: Option<usize>,
    frames: u64,
    /// With one megabyte, so that much of what shows is from other frames.
    is_thinned: bool,
    is_unwatched: bool,
    /// Words that the page must have said, so that the comparison is known to reach them.
    must_say: &'a [&'a str],
}

impl Run<'_> {
    fn simulation(&self) -> Simulation {
        let mut options = SceneOptions::default();
        options.agents = self.agents;
        options.level = self.level.map(|file| load_level(file, &ImportOptions::default()).unwrap().into());
        let scene = if self.scene == YARD {
            load_scene(Path::new(YARD), &options)
        } else {
            builtin(self.scene, &options)
        };
        Simulation::new(scene.unwrap()).unwrap()
    }

    /// Compares the command's page with the library's own answers.
    fn compare(&self) {
        let probe = self.frames - 2;
        let pairs = truth::examples(self.simulation(), probe);
        let watched = pairs.keys().map(usize::to_string).collect::<Vec<_>>().join(",");
        let flags = [
            Some(("--frames", self.frames.to_string())),
            self.level.map(|level| ("--level", level.display().to_string())),
            self.agents.map(|agents| ("--agents", agents.to_string())),
            self.is_thinned.then(|| ("--html-megabytes", "1".into())),
            (!self.is_unwatched).then_some(("--html-watch", watched)),
        ];
        let arguments = flags.iter().flatten().flat_map(|(flag, value)| [*flag, value]);
        let page =
            page(tempdir().unwrap().path(), &[self.scene].into_iter().chain(arguments).collect::<Vec<_>>());
        let truth = json!({
            "frames": truth::frames(self.simulation(), self.frames, &pairs),
            "probes": [self.frames / 2 + 1, probe],
            "is_thinned": self.is_thinned,
            "is_watched": !self.is_unwatched,
            "factions": self.simulation().factions().iter().map(|faction| &faction.name).collect::<Vec<_>>(),
            "must_say": self.must_say,
        });
        check("compare", &page, &truth);
    }
}

#[test]
#[ignore = "needs browsers"]
fn hide_and_seek_is_as_the_library_says() {
    let must_say =
        &["claimed by", "valid, checked", "exposed to", "the level is in the way", "out of the cone"];
    Run { scene: "hide-and-seek", frames: 200, must_say, ..Run::default() }.compare();
}

#[test]
#[ignore = "needs browsers"]
fn town_full_is_as_the_library_says() {
    let must_say = &["Obstacle", "an obstacle is in the way", "displaced", "Cover point"];
    Run { scene: "town-full", agents: Some(300), frames: 120, must_say, ..Run::default() }.compare();
}

#[test]
#[ignore = "needs browsers"]
fn a_level_with_floors_is_as_the_library_says() {
    let must_say = &["degrees up or down", "drawn faint"];
    Run { scene: YARD, frames: 30, must_say, ..Run::default() }.compare();
}

#[test]
#[ignore = "needs browsers"]
fn a_jam_is_as_the_library_says() {
    Run { scene: "doorway", frames: 502, must_say: &["stuck", "In its way"], ..Run::default() }.compare();
}

#[test]
#[ignore = "needs browsers"]
fn a_thinned_page_says_which_frame_each_thing_is_from() {
    let must_say = &["was not recorded", "after frame", "throng explain", "Skipped frames may hide"];
    let run = Run {
        scene: "town-full",
        agents: Some(500),
        frames: 400,
        is_thinned: true,
        must_say,
        ..Run::default()
    };
    run.compare();
    Run { is_unwatched: true, ..run }.compare();
}

#[test]
#[ignore = "needs browsers and THRONG_TEST_DATA"]
fn a_real_level_with_floors_is_as_the_library_says() {
    let level = Path::new(&std::env::var("THRONG_TEST_DATA").unwrap()).join("levels/zdm2.obj");
    let must_say = &["drawn faint"];
    Run { scene: "town", level: Some(&level), agents: Some(400), frames: 40, must_say, ..Run::default() }
        .compare();
}

#[test]
#[ignore = "needs browsers"]
fn every_control_works() {
    let folder = tempdir().unwrap();
    let page = page(folder.path(), &[YARD, "--frames", "300", "--threads", "2", "--timeline", "trace.json"]);
    let trace: Value = serde_json::from_slice(&fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    check("controls", &page, &json!({ "thieves": THIEVES, "trace": trace["traceEvents"] }));
}

#[test]
#[ignore = "needs browsers"]
fn a_run_of_nothing_still_opens() {
    check("nothing", &page(tempdir().unwrap().path(), &["--agents", "0", "--frames", "0"]), &Value::Null);
}

/// It runs for longer than the page covers, streams a wall in, despawns an agent, and shifts its origin.
#[test]
#[ignore = "needs browsers"]
fn a_game_writes_its_own_page() {
    let slab = |min, max| Piece::new(&Mesh::cuboid(min, max).unwrap(), 1);
    let mut world = World::new(&WorldDef::with_capacity(4)).unwrap();
    world.add_piece(slab(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0))).unwrap();
    let ball = world.add_shape(Shape::ball(1.0).unwrap());
    world.add_obstacle(&ObstacleDef::new(ball, Vec3::new(-5.0, 1.0, 0.0))).unwrap();
    let agents =
        [0.0, 2.0].map(|x| world.spawn(&AgentDef::at(Vec3::X * x).body(BodyDef::default())).unwrap());
    let stats = Arc::new(FrameStats::default());
    world.set_profiler(Some(stats.clone()));
    let mut replay = Replay::new(ReplayDef::new("My game").frames(5000).megabytes(1)).unwrap();
    let mut slowest = (std::time::Duration::ZERO, 0);
    for frame in 0..7000 {
        match frame {
            3000 => drop(world.add_piece(slab(Vec3::new(5.0, 0.0, -5.0), Vec3::new(6.0, 3.0, 5.0))).unwrap()),
            4000 => world.despawn(agents[1]).unwrap(),
            5000 => world.shift_origin(Vec3::X * 100.0).unwrap(),
            _ => {}
        }
        world.step(1.0 / 60.0, &Serial).unwrap();
        let timeline = stats.latest().unwrap();
        // The bar of the first frames that show may belong to an earlier one.
        if frame >= 2010 {
            slowest = slowest.max((timeline.duration(), frame));
        }
        replay.record(&world, (frame >= 2010).then_some(timeline)).unwrap();
    }
    replay.set_fact("build", 1234);
    let mut page = Vec::new();
    replay.write(&mut page).unwrap();
    check("game", &String::from_utf8(page).unwrap(), &json!({ "slowest": slowest.1 }));
}
