//! Crowds wander real levels. `THRONG_TEST_FRAMES` sets for how long.

use throng::MovementEventKind::Fell;
use throng_scenes::{Geometry, SceneOptions, builtin};

use crate::audit::Audit;

/// Nobody overlaps, passes a wall or falls off, and everybody gets a metre from where he began.
fn wander(name: &str, options: &SceneOptions, frames: u32) {
    let scene = builtin("town", options).unwrap();
    let count = scene.agent_count();
    let room = scene.ground.as_ref().unwrap().area() / count as f32;
    let mut audit = Audit::new(scene);
    let starts = audit.feet.clone();
    let mut has_left = vec![false; count];
    for frame in 0..frames {
        audit.step();
        assert_eq!(audit.overlaps, [[0; 2]; 0], "{name}, frame {frame}");
        assert_eq!(audit.events(Fell), 0, "{name}, frame {frame}");
        let moves = has_left.iter_mut().zip(&starts).zip(&audit.feet);
        moves.for_each(|((has_left, start), feet)| *has_left |= start.distance(*feet) > 1.0);
    }
    let commanded = count as f32 * audit.bodies[0].speed * frames as f32 * audit.simulation.dt();
    let covered = 100.0 * audit.walked.iter().sum::<f32>() / commanded;
    println!("{name}: {room:.1} m² each, {covered:.0}% of the commanded distance covered");
    let stuck: Vec<_> = starts.iter().zip(has_left).filter(|(_, has_left)| !has_left).collect();
    assert_eq!(stuck, [], "{name}");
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
    wander("town", &SceneOptions::default().agents(1000), 600);
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn two_thousand_agents_wander_each_level() {
    let frames = std::env::var("THRONG_TEST_FRAMES").map_or(1200, |frames| frames.parse().unwrap());
    for (name, geometry) in real_levels() {
        wander(name, &SceneOptions::default().agents(2000).level(geometry), frames);
    }
}
