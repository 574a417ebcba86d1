//! Goals and links in scene files.

use glam::{Vec3, vec3};
use throng::MovementEventKind::{self, Arrived, Unreachable};
use throng::Serial;
use throng_scenes::{Geometry, SceneError, SceneOptions, Simulation, builtin, parse_scene};

use crate::assert_refused;

/// A wall along Z, with a door 1 m wide near and one 3 m wide far; and a block 2 m high with no way up.
fn yard() -> Geometry {
    let mut level = Geometry::default();
    level.add_floor(vec3(-10.0, 0.0, -10.0), 20.0, 20.0);
    level.add_box(vec3(-0.1, 0.0, -10.0), vec3(0.1, 3.0, 2.0));
    level.add_box(vec3(-0.1, 0.0, 3.0), vec3(0.1, 3.0, 7.0));
    level.add_box(vec3(-9.0, 0.0, -9.0), vec3(-6.0, 2.0, -6.0));
    level
}

fn start(text: &str, level: Geometry) -> Result<Simulation, SceneError> {
    Simulation::new(parse_scene(
        text.as_bytes(),
        "test.toml".as_ref(),
        &SceneOptions::default().level(level),
    )?)
}

/// What became of one agent.
#[derive(Clone, Debug, Default)]
struct Walk {
    events: Vec<MovementEventKind>,
    feet: Vec3,
    /// Where it passed the wall.
    door: Option<f32>,
}

fn run(text: &str, level: Geometry) -> Vec<Walk> {
    let mut simulation = start(text, level).unwrap();
    let mut walks = vec![Walk::default(); simulation.agents().len()];
    for _ in 0..30 * 60 {
        simulation.step(&Serial).unwrap();
        simulation
            .world()
            .movement_events()
            .for_each(|event| walks[event.agent.slot()].events.push(event.kind));
        for (walk, &agent) in walks.iter_mut().zip(simulation.agents()) {
            walk.feet = simulation.world().position(agent).unwrap();
            walk.door = walk.door.or((walk.feet.x.abs() < 0.1).then_some(walk.feet.z));
        }
    }
    walks
}

#[test]
fn each_size_of_body_takes_the_nearest_door_that_it_fits() {
    let text = "[[agent]]\nposition = [-4, 0, 0]\ngoal = [4, 0, 0]\n\
                [[agent]]\nposition = [-4, 0, -3]\ngoal = [4, 0, -3]\nradius = 0.6";
    let walks = run(text, yard());
    for (walk, (door, z)) in walks.iter().zip([(2.0..3.0, 0.0), (7.0..10.0, -3.0)]) {
        assert_eq!(walk.events, [Arrived]);
        assert!(
            door.contains(&walk.door.unwrap()) && walk.feet.distance(vec3(4.0, 0.0, z)) < 0.5,
            "{walk:?}"
        );
    }
}

#[test]
fn a_crowd_gathers_at_its_goal_and_stays_with_or_without_a_level() {
    for level in [yard(), Geometry::default()] {
        for walk in run("[[crowd]]\ncount = 12\ngoal = [5, 0, -5]", level) {
            assert!(walk.feet.distance(vec3(5.0, 0.0, -5.0)) < 3.0, "{walk:?}");
        }
    }
}

#[test]
fn a_roof_is_unreachable_without_a_ladder() {
    let agent = "[[agent]]\nposition = [-3, 0, 0]\ngoal = [-7.5, 2, -7.5]\n";
    let walk = &run(agent, yard())[0];
    assert!(walk.events.contains(&Unreachable) && !walk.events.contains(&Arrived), "{walk:?}");
    let ladder = "[[link]]\nkind = 'ladder'\nfrom = [-5.5, 0, -7.5]\nto = [-6.5, 2, -7.5]";
    let walk = &run(&format!("{agent}{ladder}"), yard())[0];
    assert!(walk.events.contains(&Arrived) && walk.feet.y > 1.9, "{walk:?}");
}

#[test]
fn meshes_are_baked_only_for_goals_and_like_sizes_share() {
    let meshes = |simulation: Simulation| -> Vec<_> {
        simulation.world().nav_meshes().map(|(_, mesh)| mesh.body_size()).collect()
    };
    assert_eq!(
        meshes(Simulation::new(builtin("town", &SceneOptions::default().agents(50)).unwrap()).unwrap()),
        []
    );
    assert_eq!(
        meshes(start("[[crowd]]\ncount = 3\n[[crowd]]\ncount = 0\ngoal = [1, 0, 1]", yard()).unwrap()),
        []
    );
    let crowd = |size: u32| format!("[[crowd]]\ncount = 1\ngoal = [4, 0, 0]\nradius = 0.{}\n", 400 + size);
    let sizes = meshes(start(&(0..20).map(crowd).collect::<String>(), yard()).unwrap());
    assert!(sizes.len() <= 8 && sizes.contains(&(0.419, 1.8)), "{sizes:?}");
}

#[test]
fn a_vast_plane_is_baked_round_the_walk() {
    let mut plane = Geometry::default();
    plane.add_floor(vec3(-9000.0, 0.0, -9000.0), 18_000.0, 18_000.0);
    assert_eq!(run("[[agent]]\ngoal = [20, 0, 0]", plane)[0].events, [Arrived]);
}

#[test]
fn mistakes_are_refused_by_name() {
    let agent = "[[agent]]\nposition = [4, 0, 0]\ngoal = [5, 0, 0]\n";
    for (more, words) in [
        ("path = [[1, 0, 1]]", "line 3: `goal`: give `path` or `goal`, not both"),
        ("host_moved = true", "line 3: `goal`: a `host_moved` body does not walk"),
        ("[[crowd]]\ngoal = [1, 2]", "line 5: `goal`: expected three numbers"),
        ("radius = 8", "no walkable ground for a body of radius 8"),
        ("[[link]]\nfrom = [1, 0, 1]", "it needs `to`"),
        ("[[link]]\nkind = 'lift'", "\"jump\", \"drop\" or \"ladder\""),
        ("[[link]]\nfrom = [1, 0, 1]\nto = [50, 0, 1]", "to [50, 0, 1] has an end that is over 1 m"),
        ("[routes]\nfields = 65", "line 5: `fields`"),
    ] {
        let mut closet = Geometry::default();
        closet.add_floor(Vec3::splat(-6.0).with_y(0.0), 12.0, 12.0);
        assert_refused(start(&format!("{agent}{more}"), closet), words);
    }
}

#[test]
fn a_link_that_nobody_can_use_gives_a_warning() {
    let text = b"[[link]]\nfrom = [1, 0, 1]\nto = [3, 0, 1]";
    let scene = parse_scene(text, "test.toml".as_ref(), &SceneOptions::default().level(yard())).unwrap();
    assert!(scene.warnings[0].contains("`link`: it has no effect"), "{:?}", scene.warnings);
}
