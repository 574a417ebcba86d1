//! The library's settings, from a scene file to the world.

use serde::Serialize;
use serde_json::{Value, json, to_value};
use throng::controller::CharacterLimits;
use throng::{
    BlackboardDef, BodyDef, CoverRules, Faction, LodDef, LodTier, MovementDef, PerceptionDef, Serial,
    SightBudget, SightDef, SightPriority, TargetDef,
};
use throng_scenes::{Scene, Simulation};

use crate::files::read;

fn run(text: &str, frames: u32) -> Simulation {
    let mut simulation = Simulation::new(read(text).unwrap()).unwrap();
    (0..frames).for_each(|_| simulation.step(&Serial).unwrap());
    simulation
}

/// Values other than `default`, of which a setting's range allows at least one.
fn others(default: &Value) -> Vec<Value> {
    match default {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => match number.as_u64() {
            Some(whole) => vec![json!(whole.wrapping_sub(1)), json!(whole.wrapping_add(1))],
            None => [-0.25, 0.25].map(|step| json!((number.as_f64().unwrap() + step) as f32)).to_vec(),
        },
        // `None`, or infinity.
        Value::Null => vec![json!(40), json!(1)],
        Value::String(_) => vec![json!("simple")],
        Value::Array(_) | Value::Object(_) => Vec::new(),
    }
}

/// Sets each key of a `T` under `header`. `nested` lists those that are tables of their own.
fn assert_reached<T: Default + Serialize>(header: &str, nested: &[&str], find: impl Fn(&Scene) -> T) {
    let defaults = to_value(T::default()).unwrap();
    for (key, default) in defaults.as_object().unwrap().iter().filter(|it| !nested.contains(&it.0.as_str())) {
        let accepted = |value| Some((read(&format!("{header}\n{key} = {value}")).ok()?, value));
        let (scene, value) = (others(default).into_iter().find_map(accepted))
            .unwrap_or_else(|| panic!("`{key}` cannot be set under {header}"));
        let mut expected = defaults.clone();
        let found = to_value(find(&scene)).unwrap();
        expected[key] = if found[key].is_f64() { json!(value.as_f64()) } else { value };
        assert_eq!(found, expected, "`{key}` under {header}");

        let world = scene.world.clone();
        let mut simulation = Simulation::new(scene).unwrap();
        simulation.step(&Serial).unwrap();
        let def = simulation.world().def();
        assert_eq!(def.perception, world.perception);
        assert_eq!(def.movement, world.movement);
        assert_eq!(def.lod, world.lod);
        assert_eq!(def.blackboard, world.blackboard);
    }
}

#[test]
fn every_setting_is_reached() {
    assert_reached::<PerceptionDef>("[perception]", &["budget", "priority"], |it| it.world.perception);
    assert_reached::<SightPriority>("[perception.priority]", &[], |it| it.world.perception.priority);
    assert_reached::<MovementDef>("[movement]", &["limits"], |it| it.world.movement);
    assert_reached::<CharacterLimits>("[movement]", &[], |it| it.world.movement.limits);
    assert_reached::<throng::RoutesDef>("[routes]", &[], |it| it.world.routes);
    assert_reached::<LodDef>("[lod]", &["tiers"], |it| it.world.lod.clone());
    assert_reached::<LodTier>("[[lod.tiers]]", &[], |it| it.world.lod.tiers[0]);
    assert_reached::<BlackboardDef>("[blackboard]", &["cover"], |it| it.world.blackboard);
    assert_reached::<CoverRules>("[blackboard.cover]", &[], |it| it.world.blackboard.cover);
    for name in ["agent", "crowd"] {
        let def =
            |it: &Scene| it.agents.first().map_or_else(|| it.crowds[0].def.clone(), |it| it.def.clone());
        assert_reached::<BodyDef>(&format!("[[{name}]]"), &[], |it| def(it).body.unwrap());
        assert_reached::<SightDef>(&format!("[[{name}]]\n[{name}.sight]"), &[], |it| def(it).sight.unwrap());
        assert_reached::<TargetDef>(&format!("[[{name}]]\n[{name}.target]"), &[], |it| {
            def(it).target.unwrap()
        });
    }
}

#[test]
fn version_1_spellings_keep_their_meaning() {
    let perception =
        read("[perception]\nrays_per_frame = 50.0\ntracked_targets = 3.0").unwrap().world.perception;
    assert_eq!(perception.budget, SightBudget::RaysPerFrame(50));
    assert_eq!(perception.tracked_targets, 3);

    let def = |keys: &str| read(&format!("[[agent]]\nheight = 0.9\n{keys}")).unwrap().agents.remove(0).def;
    let eye = |keys| {
        let mut world = throng::World::new(&Default::default()).unwrap();
        let agent = world.spawn(&def(keys)).unwrap();
        world.eye(agent).ok().map(|eye| eye.y)
    };
    assert_eq!(def("visibility = 0.25").visibility, 0.25);
    for keys in ["", "sight = true", "sight = { range = 5 }"] {
        assert_eq!(eye(keys), Some(0.8));
    }
    assert_eq!(eye("sight = { eye_height = 1.6 }"), Some(1.6));
    assert_eq!(eye("sight = false"), None);

    let points = |keys| def(keys).target.map(|it| it.points.as_slice().iter().map(|it| it.y).collect());
    assert_eq!(
        def("target = { kind = 1 }").target.unwrap().points,
        throng::TargetPoints::of_body(&[1.7, 1.0]).unwrap()
    );
    assert_eq!(points("target_points = [2]"), Some(vec![2.0]));
    assert_eq!(points("target_points = []"), None);
}

#[test]
fn tiers_decide_how_often_a_body_moves() {
    let moves = |interval: u32| {
        let tiers = format!("[[lod.tiers]]\ndistance = 5\n[[lod.tiers]]\ninterval = {interval}");
        let walker = "[[agent]]\nposition = [10, 0, 0]\npath = [[50, 0, 0]]";
        let mut simulation = run(&format!("{tiers}\n[[viewer]]\n{walker}"), 16);
        let moved = |_: &u32| {
            let before = simulation.world().positions().next();
            simulation.step(&Serial).unwrap();
            simulation.world().positions().next() != before
        };
        (0..32).filter(moved).count()
    };
    assert_eq!([moves(1), moves(8)], [32, 4]);
}

#[test]
fn the_blackboard_forgets_when_the_file_says() {
    // The thief walks out of range in under a second.
    let scene = "[factions]\nguards = { wants_to_see = ['default'] }\n\
                 [[agent]]\nfaction = 'guards'\nsight = { range = 3 }\n\
                 [[agent]]\nposition = [2, 0, 0]\npath = [[9, 0, 0]]";
    let threats = |seconds: f32| {
        let simulation = run(&format!("[blackboard]\nmemory_seconds = {seconds}\n{scene}"), 180);
        simulation.world().threats(Faction(0)).unwrap().count()
    };
    assert_eq!([threats(0.5), threats(30.0)], [0, 1]);
}

#[test]
fn a_host_moved_crowd_stands() {
    let text = "[[crowd]]\ncount = 5\nhost_moved = true\n[[crowd]]\ncount = 5";
    let start = run(text, 0);
    let end = run(text, 60);
    for (number, &agent) in start.agents().iter().enumerate() {
        assert_eq!(start.world().position(agent) == end.world().position(agent), number < 5);
    }
}

#[test]
fn cover_rules_without_cover_give_a_warning() {
    let warnings = read("[blackboard.cover]\nthreat_range = 9").unwrap().warnings;
    assert_eq!(warnings, ["test.toml: line 1: `cover`: it has no effect, as the scene has no cover points"]);
}
