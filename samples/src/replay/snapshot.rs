//! One frame's agents, sight, cover and obstacles. samples/replay/data.js reads it.

use std::f32::consts::TAU;

use glam::Vec3;
use serde_json::{Value, json};
use throng::{AgentId, Ray, Sighting, Surface, Visibility, World};
use throng_scenes::Simulation;

use super::pack;
use super::roster::Roster;

/// For one agent. Those that it sees come first.
const MAX_SIGHTINGS: usize = 32;
/// A cover point's state takes 2 of 16 bits for each.
const MAX_COVER_FACTIONS: usize = 8;
/// The faction of an agent that is not in the world.
const ABSENT: u8 = u8::MAX;
/// A result has its state in 2 bits, and its age in the other 6.
const OLDEST_AGE: u32 = 63;

enum State {
    Pending,
    Seen,
    BehindLevel,
    BehindObstacle,
}

pub fn take(frame: u64, simulation: &Simulation, roster: &mut Roster) -> Value {
    let world = simulation.world();
    let present = roster.call(world);
    json!({
        "frame": frame,
        "agents": agents(world, &present, roster),
        "sightings": sightings(world, &present, roster),
        "cover": { "points": pack::points(&[]), "states": "" },
        "obstacles": pack::points(&[]),
        "viewers": pack::points(world.viewers()),
    })
}

pub fn cover_factions(simulation: &Simulation) -> usize {
    simulation.factions().len().clamp(1, MAX_COVER_FACTIONS)
}

/// Reads one value for each place.
fn column<T: Copy>(
    present: &[Option<AgentId>],
    absent: T,
    mut read: impl FnMut(AgentId) -> Option<T>,
) -> Vec<T> {
    present.iter().map(|agent| agent.and_then(&mut read).unwrap_or(absent)).collect()
}

fn agents(world: &World, present: &[Option<AgentId>], roster: &mut Roster) -> Value {
    let anywhere = present.iter().find_map(|agent| world.position((*agent)?).ok()).unwrap_or_default();
    // 256 to a turn, from +x towards +z.
    let heading = |facing: Vec3| (facing.z.atan2(facing.x) / TAU * 256.0).round() as i32 as u8;
    json!({
        "feet": pack::points(&column(present, anywhere, |agent| world.position(agent).ok())),
        "headings": pack::array(&column(present, 0, |agent| world.facing(agent).ok().map(heading))),
        "factions": pack::array(&column(present, ABSENT, |agent| Some(world.faction(agent).ok()?.0))),
        "tiers": pack::array(&column(present, 0, |agent| Some(world.lod(agent).ok()?.tier))),
        "builds": pack::array(&column(present, 0, |agent| Some(roster.build(world, agent)))),
    })
}

fn sightings(world: &World, present: &[Option<AgentId>], roster: &Roster) -> Value {
    let mut targets = Vec::new();
    let mut results = Vec::new();
    let mut details = Vec::new();
    let counts = column(present, 0, |observer| {
        let shown = |sighting: Sighting| Some((roster.place(sighting.target)?, sighting));
        let mut tracked: Vec<_> = world.sightings(observer).ok()?.filter_map(shown).collect();
        tracked.sort_by_key(|(_, sighting)| sighting.visibility != Visibility::Seen);
        tracked.truncate(MAX_SIGHTINGS);
        for (place, sighting) in &tracked {
            let (state, detail) = match sighting.visibility {
                Visibility::Seen => (State::Seen, sighting.visible_fraction),
                Visibility::Hidden => {
                    blocker(world, observer, sighting.target).unwrap_or((State::BehindLevel, 0.0))
                }
                _ => (State::Pending, 0.0),
            };
            targets.push(*place);
            results.push(state as u8 | (sighting.age_frames.unwrap_or(0).min(OLDEST_AGE) as u8) << 2);
            details.push((detail * 255.0).ceil() as u8);
        }
        Some(tracked.len() as u8)
    });
    json!({
        "counts": pack::array(&counts),
        "targets": pack::array(&targets),
        "results": pack::array(&results),
        "details": pack::array(&details),
    })
}

/// What blocks the line to a hidden target's first point now, and how far along it, from 0 to 1.
fn blocker(world: &World, observer: AgentId, target: AgentId) -> Option<(State, f32)> {
    let sight = world.sight(observer).ok()?;
    let eye = world.eye(observer).ok()?;
    let height = world.target(target).ok()?.points.as_slice().first()?.y;
    let point = world.position(target).ok()? + Vec3::Y * height;
    let ray = Ray::new(eye, point).layers(sight.layers);
    let hit = world
        .cast_ray(&ray.ignoring([world.user_data(observer).ok()?, world.user_data(target).ok()?]))
        .ok()??;
    let state =
        if matches!(hit.surface, Surface::Level(_)) { State::BehindLevel } else { State::BehindObstacle };
    Some((state, hit.distance / eye.distance(point)))
}
