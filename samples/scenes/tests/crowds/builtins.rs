//! The built-in scenes about crowds do what they say.

use throng::MovementEventKind::Arrived;
use throng_scenes::{SceneOptions, Simulation, builtin};

use crate::audit::Audit;

fn audit(name: &str, options: &SceneOptions) -> Audit {
    Audit::new(builtin(name, options).unwrap())
}

#[test]
fn doorway_and_crossing_go_there_and_back_with_no_overlap() {
    for (name, seconds) in [("doorway", 170), ("crossing", 170)] {
        let mut audit = audit(name, &SceneOptions::default());
        let starts = audit.feet.clone();
        let mut arrived = 0;
        while arrived < 2 * starts.len() {
            audit.step();
            let world = audit.simulation.world();
            // Those who are back may later step aside for others.
            for event in
                world.movement_events().filter(|event| event.kind == Arrived && arrived >= starts.len())
            {
                let miss = world.position(event.agent).unwrap().distance(starts[event.agent.slot()]);
                assert!(miss < 0.31, "{name}: {miss} m");
            }
            arrived += audit.events(Arrived);
            assert_eq!(audit.overlaps, [[0; 2]; 0], "{name}");
            assert!(audit.simulation.world().frame() < seconds * 60, "{name}: {arrived} arrivals");
        }
        println!("{name}: there and back in {:.1} s", audit.simulation.world().time());
    }
}

#[test]
fn the_horde_closes_in_on_the_players() {
    let mut audit = audit("horde", &SceneOptions::default().agents(304));
    let near_a_player = |audit: &Audit| {
        let (players, bots) = audit.feet.split_at(4);
        bots.iter().filter(|bot| players.iter().any(|player| player.distance(**bot) < 12.0)).count()
    };
    let before = near_a_player(&audit);
    let mut most = 0;
    for _ in 0..1500 {
        audit.step();
        most = most.max(near_a_player(&audit));
        // Only a player can force an overlap.
        assert!(audit.overlaps.iter().all(|&[a, b]| a.min(b) < 4), "{:?}", audit.overlaps);
    }
    assert!(most > 200 && most > 2 * before, "from {before} to {most}");
}

#[test]
fn the_scenes_run_with_any_number_of_agents() {
    for (name, agents) in
        ["doorway", "crossing", "horde"].into_iter().flat_map(|name| [0, 1, 7].map(|n| (name, n)))
    {
        let mut simulation =
            Simulation::new(builtin(name, &SceneOptions::default().agents(agents)).unwrap()).unwrap();
        (0..5).for_each(|_| simulation.step(&throng::Serial).unwrap());
        assert_eq!(simulation.world().agent_count(), agents, "{name}");
    }
}
