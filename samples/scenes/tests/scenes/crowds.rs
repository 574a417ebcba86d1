use glam::{Vec3, Vec3Swizzles, vec3};
use throng::Serial;
use throng_scenes::{Geometry, Scene, SceneOptions, Simulation, builtin};

use crate::{Oracle, assert_refused};

fn positions(simulation: &Simulation) -> Vec<Vec3> {
    simulation.agents().iter().map(|&agent| simulation.world().position(agent).unwrap()).collect()
}

/// Between the axes of default capsules, by brute force.
fn least_gap(positions: &[Vec3]) -> f32 {
    let gap = |a: Vec3, b: Vec3| a.xz().distance(b.xz()).hypot(((a.y - b.y).abs() - 1.2).max(0.0));
    let pairs = (1..positions.len())
        .flat_map(|end| positions[..end].iter().map(move |&other| gap(positions[end], other)));
    pairs.fold(f32::MAX, f32::min)
}

/// Runs a crowd of default bodies, checks it against the level and itself, and gives the share of the
/// commanded distance that it covered.
fn wander(scene: Scene, frames: u32) -> f32 {
    let oracle = Oracle::new(&scene.geometry);
    let mut simulation = Simulation::new(scene).unwrap();
    let mut last = positions(&simulation);
    for &feet in &last {
        assert!(
            oracle.blocks(feet + 0.1 * Vec3::Y, feet - 0.5 * Vec3::Y)
                || oracle.distance(feet + 0.3 * Vec3::Y) < 0.32,
            "{feet}"
        );
        assert!([0.3, 0.9, 1.5].iter().all(|up| oracle.distance(feet + up * Vec3::Y) > 0.29), "{feet}");
    }
    let mut walked = 0.0;
    for frame in 0..frames {
        assert!(frame % 100 != 0 || least_gap(&last) > 0.599, "frame {frame}");
        simulation.step(&Serial).unwrap();
        let now = positions(&simulation);
        for (&from, &to) in last.iter().zip(&now).filter(|(from, to)| from != to) {
            assert!(!oracle.blocks(from + 0.9 * Vec3::Y, to + 0.9 * Vec3::Y), "{from} to {to}");
            walked += from.xz().distance(to.xz());
        }
        last = now;
    }
    walked / (last.len() as f32 * frames as f32 * 1.5 * simulation.dt())
}

fn town(options: SceneOptions) -> Scene {
    builtin("town", &options).unwrap()
}

#[test]
fn the_town_keeps_walking_at_its_speed() {
    let covered = wander(town(SceneOptions::default().agents(600)), 1800);
    assert!(covered > 0.9, "{covered}");
}

#[test]
fn a_crowd_spreads_over_two_floors() {
    let mut level = Geometry::default();
    level.add_floor(vec3(-15.0, 0.0, -15.0), 30.0, 30.0);
    level.add_box(vec3(0.0, 2.8, -14.0), vec3(14.0, 3.0, 14.0));
    level.add_quad([
        vec3(-8.0, 0.0, -14.0),
        vec3(-8.0, 0.0, -10.0),
        vec3(0.0, 3.0, -10.0),
        vec3(0.0, 3.0, -14.0),
    ]);
    let options = SceneOptions::default().agents(200).level(level);
    let upstairs = positions(&Simulation::new(town(options.clone())).unwrap())
        .iter()
        .filter(|feet| feet.y > 2.9)
        .count();
    assert!((40..90).contains(&upstairs), "{upstairs}");
    let covered = wander(town(options), 600);
    assert!(covered > 0.85, "{covered}");
}

#[test]
fn the_seed_decides_the_run() {
    let hash = |seed| {
        let mut simulation = Simulation::new(town(SceneOptions::default().agents(100).seed(seed))).unwrap();
        (0..20).for_each(|_| simulation.step(&Serial).unwrap());
        simulation.world().state_hash()
    };
    assert_eq!(hash(1), hash(1));
    assert_ne!(hash(1), hash(2));
}

#[test]
fn any_count_is_met_exactly_or_refused() {
    for agents in [0, 1, 2, 3, 77] {
        let mut simulation = Simulation::new(town(SceneOptions::default().agents(agents))).unwrap();
        simulation.step(&Serial).unwrap();
        assert_eq!(simulation.world().agent_count(), agents);
    }
    assert_refused(builtin("town", &SceneOptions::default().agents(usize::MAX)), "the limit of 4194304");
    assert_refused(builtin("twon", &SceneOptions::default()), "did you mean `town`?");
    let mut closet = Geometry::default();
    closet.add_floor(Vec3::ZERO, 6.0, 6.0);
    assert_refused(Simulation::new(town(SceneOptions::default().agents(500).level(closet))), "of 500 agents");
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn crowds_wander_real_levels() {
    let folder =
        std::path::PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA is not set"));
    for name in ["dive", "nav_test", "pandora", "tdm_yard", "truck_town", "undulating", "zdm2"] {
        let level =
            throng_bake::import::load_level(folder.join(format!("levels/{name}.obj")), &Default::default());
        let options = SceneOptions::default().agents(500).level(level.unwrap().into());
        if name == "truck_town" {
            let placed = positions(&Simulation::new(town(options.clone())).unwrap());
            assert!(placed.iter().all(|feet| feet.length() < 150.0), "the crowd left the houses");
        }
        let covered = wander(town(options), 600);
        println!("{name}: {covered}");
        assert!(covered > 0.8, "{name}: {covered}");
    }
}
