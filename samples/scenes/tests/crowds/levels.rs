//! Crowds wander real levels. `THRONG_TEST_FRAMES` sets for how long.

use throng::MovementEventKind::Fell;
use throng_scenes::{Geometry, SceneOptions, builtin};

use crate::audit::Audit;

/// Square metres of walkable ground for each agent, above which a crowd has room to walk at its own speed.
const ROOMY: f32 = 2.0;

/// Returns the part of the commanded distance that was covered, the part that ended up stuck, and the ground's
/// area for each agent.
fn wander(name: &str, options: &SceneOptions, frames: u32) -> (f32, f32, f32) {
    let scene = builtin("town", options).unwrap();
    let count = scene.agent_count() as f32;
    let room = scene.ground.as_ref().unwrap().area() / count;
    let mut audit = Audit::new(scene);
    let mut fell = 0;
    // Those that have not covered a metre in the last five seconds are stuck, whatever the library says.
    let mut marks = Vec::new();
    let mut strayed = vec![false; count as usize];
    for frame in 0..frames {
        audit.step();
        assert_eq!(audit.overlaps, [[0; 2]; 0], "{name}, frame {frame}");
        fell += audit.events(Fell);
        if frame == frames.saturating_sub(300) {
            marks = audit.feet.clone();
        }
        let moves = strayed.iter_mut().zip(&marks).zip(&audit.feet);
        moves.for_each(|((strayed, mark), feet)| *strayed |= mark.distance(*feet) > 1.0);
    }
    let commanded = count * audit.bodies[0].speed * frames as f32 * audit.simulation.dt();
    let covered = audit.walked.iter().sum::<f32>() / commanded;
    let stuck = strayed.iter().filter(|&&strayed| !strayed).count() as f32 / count;
    let [covered_percent, stuck_percent] = [covered, stuck].map(|part| 100.0 * part);
    println!(
        "{name}: {room:.1} m² each, {covered_percent:.1}% covered, {stuck_percent:.2}% stuck, {fell} fell off"
    );
    (covered, stuck, room)
}

pub fn real_levels() -> impl Iterator<Item = (&'static str, Geometry)> {
    let data = std::path::PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA"));
    ["dive", "nav_test", "pandora", "tdm_yard", "truck_town", "undulating", "zdm2"].into_iter().map(
        move |name| {
            let path = data.join("levels").join(name).with_extension("obj");
            let level = throng_bake::import::load_level(&path, &Default::default()).unwrap();
            (name, Geometry { vertices: level.vertices, triangles: level.triangles })
        },
    )
}

#[test]
fn a_crowd_wanders_the_town() {
    let (covered, stuck, _) = wander("town", &SceneOptions::default().agents(1000), 600);
    assert!(covered > 0.9 && stuck < 0.005);
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn two_thousand_agents_wander_each_level() {
    let frames = std::env::var("THRONG_TEST_FRAMES").map_or(600, |frames| frames.parse().unwrap());
    let mut failed = Vec::new();
    for (name, geometry) in real_levels() {
        let (covered, stuck, room) =
            wander(name, &SceneOptions::default().agents(2000).level(geometry), frames);
        if covered < (if room >= ROOMY { 0.8 } else { 0.3 }) || (room >= ROOMY && stuck >= 0.02) {
            failed.push(name);
        }
    }
    assert_eq!(failed, [""; 0]);
}
