//! The built-in scenes that use cover.

use throng::fields::FieldKind;
use throng::{Faction, Ray, Serial, Stance, Threaded, Validity, Vec3, World};
use throng_scenes::{SceneOptions, Simulation, Town, builtin};

const HIDERS: Faction = Faction(1);

fn start(name: &str, options: &SceneOptions) -> Simulation {
    Simulation::new(builtin(name, options).unwrap()).unwrap()
}

/// By the true positions of the guards, which the hiders do not know.
fn is_in_view(world: &World, guards: &[throng::AgentId], feet: Vec3) -> bool {
    let guards = guards.iter().map(|&guard| world.position(guard).unwrap());
    let clear =
        |guard: Vec3| world.line_of_sight(&Ray::new(guard + Vec3::Y * 1.6, feet + Vec3::Y * 0.9)).unwrap();
    guards.filter(|guard| guard.distance(feet) <= 20.0).any(clear)
}

#[test]
fn hiders_flee_exposed_cover_and_stay_better_hidden_than_if_they_had_not_moved() {
    for seed in 0..2 {
        let mut game = start("hide-and-seek", &SceneOptions::default().seed(seed));
        let agents = game.agents().to_vec();
        let (guards, hiders) = agents.split_at(2);
        assert_eq!((hiders.len(), game.world().cover_ids().len()), (12, 104));
        assert_eq!(game.world().level().triangle_count(), 2 + 24 * 12);
        let starts: Vec<Vec3> = hiders.iter().map(|&hider| game.world().position(hider).unwrap()).collect();
        let mut exposures = 0;
        let mut in_view = 0;
        let mut starts_in_view = 0;
        for _ in 0..1800 {
            game.step(&Serial).unwrap();
            let world = game.world();
            exposures += world.cover_events().count();
            in_view += hiders
                .iter()
                .filter(|&&hider| is_in_view(world, guards, world.position(hider).unwrap()))
                .count();
            starts_in_view += starts.iter().filter(|&&start| is_in_view(world, guards, start)).count();
        }
        println!("{exposures} exposures; in view {in_view} against {starts_in_view}");
        assert!(exposures >= 12 && in_view * 4 < starts_in_view * 3);
    }
}

#[test]
fn an_exact_field_answers_most_queries_and_changes_nothing() {
    let mut by_rays = start("hide-and-seek", &SceneOptions::default());
    let mut by_field = start("hide-and-seek", &SceneOptions::default().field(FieldKind::Exact));
    let mut queries = 0;
    let mut answered = 0;
    for _ in 0..600 {
        by_rays.step(&Serial).unwrap();
        by_field.step(&Serial).unwrap();
        let stats = by_field.world().blackboard_stats();
        queries += stats.cover_queries;
        answered += stats.answered_by_field;
        for &id in by_rays.world().cover_ids() {
            let [a, b] =
                [&by_rays, &by_field].map(|game| game.world().cover_status(id, HIDERS, Stance::Standing));
            assert_eq!(a, b);
        }
    }
    assert!(answered * 2 > queries, "{answered} of {queries}");
}

#[test]
fn the_full_town_has_its_cover_field_and_moving_doors_on_any_threads() {
    let options = SceneOptions::default().agents(1500);
    let mut serial = start("town-full", &options);
    let mut threaded = start("town-full", &options);
    let doors = |world: &World| {
        world.obstacle_ids().iter().map(|&id| world.obstacle(id).unwrap().position).collect::<Vec<_>>()
    };
    let pool = Threaded::with_threads(3);
    for _ in 0..30 {
        let before = doors(serial.world());
        serial.step(&Serial).unwrap();
        threaded.step(&pool).unwrap();
        assert!(
            serial.world().frame() == 1 || before.iter().zip(doors(serial.world())).all(|(&a, b)| a != b)
        );
    }
    let world = serial.world();
    assert_eq!(world.state_hash(), threaded.world().state_hash());
    assert_eq!((world.cover_ids().len(), world.field().unwrap().sources().len()), (150, 300));
    assert_eq!(world.obstacle_ids().len(), Town::new(1500, 0).buildings().len());
    assert!(world.blackboard_stats().answered_by_field > 0);
    for &observer in world.agent_ids() {
        let faction = world.faction(observer).unwrap();
        for sighting in world.sightings(observer).into_iter().flatten().filter(|it| it.awareness > 0.25) {
            assert!(world.threat(faction, sighting.target).unwrap().is_some());
        }
    }
    let validity = |&id| world.cover_status(id, HIDERS, Stance::Crouched).unwrap().validity;
    assert!(world.cover_ids().iter().map(validity).all(|validity| validity != Validity::NotCheckedYet));
}
