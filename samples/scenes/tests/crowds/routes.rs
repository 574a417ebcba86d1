//! 300 agents on given routes across each real level all arrive, and none falls.

use throng::MovementEventKind::Arrived;
use throng::{AgentDef, BodyDef, Serial, World, WorldDef};
use throng_scenes::{Geometry, Trip};

const DT: f32 = 1.0 / 60.0;
/// Metres. A longer drop through the air is a fall: two steps, since a walker may skip one on a steep stair.
const FALL: f32 = 0.6;

/// What went wrong, for each agent for which something did.
fn faults(geometry: &Geometry, seed: u64, tier: u8) -> Vec<String> {
    let level = geometry.level().unwrap();
    let trips = Trip::across(&level, 300, seed).unwrap();
    let mut def = WorldDef::with_capacity(300);
    def.lod.tier_without_viewers = tier;
    let mut world = World::new(&def).unwrap();
    world.set_level(level);
    let start = |trip: &Trip| {
        let agent = world.spawn(&AgentDef::at(trip.start).body(BodyDef::default())).unwrap();
        world.set_path(agent, &trip.route).unwrap();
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
            if feet.distance(*trips[slot].route.last().unwrap()) > 1.0 {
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
        let route = &trips[agent.slot()].route;
        let left = world.body_state(agent).unwrap().waypoints_left as usize;
        let leg = &route[route.len().saturating_sub(left + 1)..];
        let feet = world.position(agent).unwrap();
        faults.push(format!("{} is at {feet:.2}, on the leg {:.2?}", agent.slot(), &leg[..leg.len().min(2)]));
    }
    faults
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn three_hundred_agents_cross_a_level() {
    let mut failed = Vec::new();
    for (name, geometry) in crate::levels::real_levels() {
        for tier in [0, 3] {
            let faults = faults(&geometry, tier.into(), tier);
            println!("{name}, tier {tier}: {} faults", faults.len());
            faults.iter().take(6).for_each(|fault| println!("  {fault}"));
            failed.extend((!faults.is_empty()).then_some((name, tier)));
        }
    }
    assert_eq!(failed, []);
}
