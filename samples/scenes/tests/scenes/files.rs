use std::path::Path;

use glam::vec3;
use throng::{Faction, Serial, SightBudget};
use throng_scenes::{Random, Scene, SceneError, SceneOptions, Simulation, load_scene, parse_scene};

use crate::assert_refused;

/// A file of version 1. Every later release must read it.
const YARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/yard.toml");

pub fn read(text: &str) -> Result<Scene, SceneError> {
    parse_scene(text.as_bytes(), Path::new("test.toml"), &SceneOptions::default())
}

#[test]
fn a_version_1_file_means_what_it_says() {
    let scene = load_scene(YARD, &SceneOptions::default()).unwrap();
    assert_eq!((scene.geometry.triangles.len(), scene.agent_count(), scene.dt), (12, 42, 0.016_666_7));
    assert_eq!(scene.world.perception.budget, SightBudget::MaxAgeFrames(6));
    assert_eq!((scene.world.perception.tracked_targets, scene.world.movement.limits.step_height), (4, 0.25));
    assert_eq!(
        (scene.factions[0].name.as_str(), &scene.factions[0].wants_to_see[..]),
        ("guards", &[Faction(1)][..])
    );
    assert_eq!(scene.viewers, [vec3(0.0, 0.0, -12.0)]);
    let [guard, thief] = &scene.agents[..] else { panic!() };
    assert_eq!((guard.def.position, guard.def.facing), (vec3(0.0, 0.0, -6.0), vec3(0.0, 0.0, 1.0)));
    assert_eq!(guard.def.sight.as_ref().map(|sight| (sight.range, sight.fov_degrees)), Some((25.0, 100.0)));
    assert_eq!(
        (thief.path.len(), thief.def.faction, thief.def.body.as_ref().unwrap().speed),
        (2, Faction(1), 2.0)
    );
}

#[test]
fn every_key_has_a_default() {
    assert_eq!(read("").unwrap().agent_count(), 0);
    let scene = read("[perception]\n[movement]\n[factions]\n[[viewer]]\n[[agent]]\n[[crowd]]").unwrap();
    let mut simulation = Simulation::new(scene).unwrap();
    (0..30).for_each(|_| simulation.step(&Serial).unwrap());
    assert_eq!(simulation.world().agent_count(), 101);
    assert!(simulation.world().positions().all(|feet| feet.y == 0.0));
}

#[test]
fn crowds_scale_in_proportion_around_the_listed_agents() {
    let mut scene =
        read("[[agent]]\n[[crowd]]\ncount = 10\n[[crowd]]\ncount = 0\n[[crowd]]\ncount = 30").unwrap();
    scene.scale_crowds(101).unwrap();
    assert_eq!(scene.crowds.iter().map(|crowd| crowd.count).collect::<Vec<_>>(), [25, 0, 75]);
    assert_refused(scene.scale_crowds(0), "the scene lists 1");
}

#[test]
fn errors_name_the_file_the_line_and_the_key() {
    for (text, words) in [
        ("\nlevle = 'a.obj'", "line 2: unknown key `levle`; did you mean `level`?"),
        ("[[agents]]", "line 1: unknown key `agents`; did you mean `agent`?"),
        (
            "[[agent]]\nsight = { fov = 90 }",
            "line 2: unknown key `fov` in `sight`; did you mean `fov_degrees`?",
        ),
        (
            "[perception]\nmax_age = 3",
            "line 2: unknown key `max_age` in `perception`; did you mean `max_age_frames`?",
        ),
        ("[agent]", "line 1: `agent`: expected tables headed `[[agent]]`"),
        ("[[agent]]\n\nradius = -1", "line 3: `radius`: it is -1, but must be from 0.01 to 8 m"),
        ("[[agent]]\n\nradius = 0", "line 3: `radius`: it is 0"),
        ("[[agent]]\nspeed = nan", "line 2: `speed`: it is NaN"),
        ("[[agent]]\nfacing = [0, 0, 0]", "line 2: `facing`"),
        ("[[agent]]\nposition = [1,5, 0, 2,5]", "line 2: `position`: expected three numbers"),
        ("[[agent]]\npath = [\n[0, 0, 0],\n[1, 2]]", "line 4: `path`: expected three numbers"),
        ("[[agent]]\ntarget_points = [1, 1, 1, 1, 1, 1, 1]", "line 2: `target_points`"),
        ("[[crowd]]\ncount = 1e12", "line 2: `count`: expected a whole number from 0 to 4194304"),
        ("[perception]\nmax_age_frames = 0", "line 2: `max_age_frames`"),
        (
            "[perception]\nmax_age_frames = 1\nrays_per_frame = 1",
            "line 1: `perception`: give `max_age_frames` or",
        ),
        (
            "[factions]\nred = {}\n[[agent]]\nfaction = 'rad'",
            "line 4: `faction`: `rad` is not in `[factions]`; did you mean `red`?",
        ),
        (
            "[factions]\nred = { wants_to_see = ['bleu'] }\nblue = {}",
            "line 2: `wants_to_see`: `bleu` is not in",
        ),
        ("[[agent]]\nspeed = '2'", "line 2: `speed`: expected a number, found `'2'`"),
        ("[[agent]]\nheight = 1e5", "line 2: `height`: it is 100000, but must be from 0.02"),
        ("[[agent]]\nmakes_way = 1", "line 2: `makes_way`: expected true or false"),
        ("[[agent]]\ngroups = 1.5", "line 2: `groups`: expected a whole number from 0 to 65535"),
        ("[[agent]]\nhost_moved = true\npath = [[1, 0, 0]]", "line 3: `path`: a `host_moved` body does not"),
        ("[[agent]]\n[agent.sight]\nrange = 5\nlose_range = 4", "line 4: `lose_range`: it is 4"),
        ("[[agent]]\ntarget = { kind = 16 }", "line 2: `kind`: it is 16"),
        ("[[agent]]\ntarget = { points = [1] }", "line 2: unknown key `points` in `target`"),
        ("[[agent]]\ntarget_points = []\ntarget = {}", "line 3: `target`: there is none"),
        ("[perception.priority]\n\nage_frames = 0", "line 3: `age_frames`: it is 0"),
        ("[movement]\ngravty = 1", "line 2: unknown key `gravty` in `movement`; did you mean `gravity`?"),
        ("[movement]\nmax_slope_degrees = 89", "line 2: `max_slope_degrees`: it is 89"),
        (
            "[movement]\ncollision = 'simpel'",
            "line 2: `collision`: `simpel` is unknown; did you mean `simple`?",
        ),
        ("[lod]\ntiers = []", "line 2: `tiers`: `lod.tiers.len()` is 0"),
        (
            "[[lod.tiers]]\nintervall = 2",
            "line 2: unknown key `intervall` in `tiers`; did you mean `interval`?",
        ),
        ("[[lod.tiers]]\ninterval = 0\n[[lod.tiers]]\ninterval = 2", "line 2: `interval`: it is 0"),
        ("[[lod.tiers]]\ndistance = 9\n[[lod.tiers]]\ndistance = 5", "line 4: `distance`: it is 5"),
        (
            "\n[blackboard.cover]\nstanding_height = 0.5",
            "line 2: `cover`: `blackboard.cover.crouched_height` is 0.9",
        ),
        ("dt = 0,016", "write numbers with a decimal point"),
        ("level = “a.obj”", "use straight quotes"),
        ("\nlevel = 'gone.obj'", "line 2: `level`: gone.obj: cannot be read"),
        ("version = 2\nnew_key = 1", "line 1: `version`: the file needs a newer throng"),
    ] {
        assert_refused(read(text), words);
        assert_refused(read(text), "test.toml: line ");
    }
}

#[test]
fn other_encodings_give_the_same_scene() {
    let text = "[factions]\n'gärde' = {}\n[[agent]]\n\tposition = [1.5, 0, 2]\n".replace('\n', "\r\n");
    let utf16 = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf8 = format!("\u{FEFF}{text}").into_bytes();
    let latin1 = text.chars().map(|c| c as u8).collect();
    for (bytes, name) in [(utf16, "gärde"), (utf8, "gärde"), (latin1, "g\u{FFFD}rde")] {
        let scene = parse_scene(&bytes, Path::new("test.toml"), &SceneOptions::default()).unwrap();
        assert_eq!(
            (scene.factions[0].name.as_str(), scene.agents[0].def.position),
            (name, vec3(1.5, 0.0, 2.0))
        );
    }
}

/// A mutated file is refused, or it runs. `THRONG_FUZZ_ROUNDS` makes a longer run.
#[test]
fn mutated_files_never_panic() {
    const PIECES: [&str; 14] = ["", "0", "9", "-", "e9", "e-40", "nan", "[", "]", "\n", "é", "\"", ".", "{}"];
    let good: String = std::fs::read_to_string(YARD)
        .unwrap()
        .lines()
        .map(|line| line.split('#').next().unwrap().to_owned() + "\n")
        .collect();
    let digits: Vec<usize> = good.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
    let mut random = Random::new(1, "fuzz");
    let mut ran = 0;
    let mut pick = |bound: usize| random.below(bound as u32) as usize;
    for round in 0..std::env::var("THRONG_FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap()) {
        let mut bytes = good.clone().into_bytes();
        let at = if round % 2 == 0 { digits[pick(digits.len())] } else { pick(good.len()) };
        bytes.splice(at..at + pick(2), PIECES[pick(PIECES.len())].bytes());
        let scene = parse_scene(&bytes, Path::new(YARD), &SceneOptions::default());
        if let Ok(mut simulation) = scene.and_then(Simulation::new) {
            simulation.step(&Serial).unwrap();
            ran += 1;
        }
    }
    assert!(ran > 0);
}

#[test]
fn a_thousand_viewers_all_count() {
    let viewers: String = (0..1000).map(|x| format!("[[viewer]]\nposition = [{x}, 0, 0]\n")).collect();
    let scene = read(&format!("version = 1\n{viewers}[[agent]]\nposition = [999, 0, 3]")).unwrap();
    let mut simulation = Simulation::new(scene).unwrap();
    simulation.step(&Serial).unwrap();
    assert_eq!(simulation.world().lod(simulation.agents()[0]).unwrap().viewer, Some(999));
}
