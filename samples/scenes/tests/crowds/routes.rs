//! 300 agents that cross a real level, by given routes or by their own, all arrive, and none falls.

use throng::MovementEventKind::Arrived;
use throng::{AgentDef, BodyDef, Level, NavMesh, RouteFinder, Serial, World, WorldDef};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};
use throng_scenes::Trip;

const DT: f32 = 1.0 / 60.0;
/// Metres. A longer drop through the air is a fall: two steps, since a walker may skip one on a steep stair.
const FALL: f32 = 0.6;

/// What went wrong, for each agent for which something did.
fn faults(level: &Level, mesh: Option<&NavMesh>, trips: &[Trip], tier: u8) -> Vec<String> {
    let mut def = WorldDef::with_capacity(300);
    def.lod.tier_without_viewers = tier;
    let mut world = World::new(&def).unwrap();
    world.set_level(level.clone());
    mesh.map(|mesh| world.add_nav_mesh(mesh).unwrap());
    let start = |trip: &Trip| {
        let agent = world.spawn(&AgentDef::at(trip.start).body(BodyDef::default())).unwrap();
        let order = match mesh {
            Some(_) => world.set_goal(agent, trip.goal()),
            None => world.set_path(agent, &trip.route),
        };
        order.unwrap();
        agent
    };
    let agents: Vec<_> = trips.iter().map(start).collect();

    // A minute's queueing, and the longest route at half speed.
    let limit = 60.0 + 2.0 * trips.iter().map(Trip::length).fold(0.0, f32::max) / BodyDef::default().speed;
    let mut footholds: Vec<_> = trips.iter().map(|trip| trip.start).collect();
    let mut arrived = vec![false; trips.len()];
    let mut faults = Vec::new();
    while world.time() < limit.into() && arrived.contains(&false) {
        world.step(DT, &Serial).unwrap();
        for event in world.movement_events().filter(|event| event.kind == Arrived) {
            let slot = event.agent.slot();
            let feet = world.position(event.agent).unwrap();
            arrived[slot] = true;
            if feet.distance(trips[slot].goal()) > 1.0 {
                faults.push(format!("{slot} arrived elsewhere, at {feet:.2}"));
            }
        }
        for (&agent, foothold) in agents.iter().zip(&mut footholds) {
            let feet = world.position(agent).unwrap();
            if world.body_state(agent).unwrap().grounded {
                *foothold = feet;
            } else if foothold.y - feet.y > FALL {
                faults.push(format!("{} fell from {foothold:.2}", agent.slot()));
                foothold.y = f32::MIN;
            }
        }
    }
    for &agent in agents.iter().filter(|agent| !arrived[agent.slot()]) {
        let feet = world.position(agent).unwrap();
        faults.push(format!(
            "{} is at {feet:.2}, bound for {:.2?}",
            agent.slot(),
            world.path(agent).unwrap().next()
        ));
    }
    faults
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn three_hundred_agents_cross_a_level() {
    let mut failed = Vec::new();
    for (name, geometry) in crate::levels::real_levels() {
        let level = geometry.level().unwrap();
        let mesh = NavMesh::new(&bake_nav_mesh(&level, &NavBakeDef::default()).unwrap()).unwrap();
        for tier in [0, 3] {
            let mut trips = Trip::across(&level, 320, tier.into()).unwrap();
            // Trips are found on a mesh of other settings, which joins a few more places.
            trips.retain(|trip| RouteFinder::default().find(&mesh, trip.start, trip.goal()).reaches_goal);
            let trips = trips.drain(..300).collect::<Vec<_>>();
            for (given, mesh) in [("routes", None), ("goals", Some(&mesh))] {
                let faults = faults(&level, mesh, &trips, tier);
                println!("{name}, tier {tier}, given {given}: {} faults", faults.len());
                faults.iter().take(6).for_each(|fault| println!("  {fault}"));
                failed.extend((!faults.is_empty()).then_some((name, tier, given)));
            }
        }
    }
    assert_eq!(failed, []);
}
