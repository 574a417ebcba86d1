//! All that a game can read of a world, as text that does not depend on the order of rows.

use std::collections::BTreeSet;
use std::fmt::Debug;

use throng::{AgentId, Stance, World};

use crate::busy::{FACTIONS, Host};

struct Lines(Vec<String>);

impl Lines {
    fn add(&mut self, subject: impl std::fmt::Display, what: &str, values: impl Debug) {
        self.0.push(format!("{subject} {what} {values:?}"));
    }
}

/// One fact a line, sorted.
pub fn describe(world: &World, host: Host) -> Vec<String> {
    let mut lines = Lines(Vec::new());
    lines.add("world", "clock", (world.frame(), world.time()));
    lines.add("world", "offset", world.level().offset());
    lines.add("world", "viewers", world.viewers());
    lines.add("world", "budgets", (world.sight_budget(), world.move_budget()));
    lines.add("world", "score", world.buffer(host.score).unwrap());
    lines.add("world", "totals", (world.sight_totals().pairs_checked, world.sight_totals().rays));
    for &agent in world.agent_ids() {
        describe_agent(world, host, agent, &mut lines);
        describe_body(world, agent, &mut lines);
        describe_sight(world, agent, &mut lines);
    }
    for faction in FACTIONS {
        lines.add(faction, "wants", FACTIONS.map(|other| world.wants_to_see(faction, other)));
        for threat in world.threats(faction).unwrap() {
            let belief = (threat.position, threat.velocity, threat.source, threat.age_seconds);
            lines.add(faction, &format!("threat {}", threat.target), belief);
        }
    }
    for &id in world.obstacle_ids() {
        let def = world.obstacle(id).unwrap();
        lines.add(id, "is", (def.shape.0, def.position, def.rotation.to_array(), def.layers, def.user_data));
    }
    for &id in world.cover_ids() {
        let cover = world.cover(id).unwrap();
        let claim = cover.claim.map(|(agent, stance)| (agent.to_string(), stance));
        lines.add(id, "is", (cover.position, cover.user_data, claim));
        for (faction, stance) in
            FACTIONS.into_iter().flat_map(|it| [(it, Stance::Crouched), (it, Stance::Standing)])
        {
            let status = world.cover_status(id, faction, stance).unwrap();
            let exposer = status.exposed_to.map(|threat| threat.to_string());
            lines.add(id, "status", (faction.0, stance, status.validity, status.age_frames, exposer));
        }
    }
    lines.0.sort();
    lines.0
}

fn describe_agent(world: &World, host: Host, agent: AgentId, lines: &mut Lines) {
    let pose = [world.position(agent), world.facing(agent), world.velocity(agent)].map(Result::unwrap);
    lines.add(agent, "pose", pose);
    lines.add(agent, "side", (world.faction(agent).unwrap().0, world.user_data(agent).unwrap()));
    let row = world.row(agent).unwrap();
    let ammunition = &world.buffer(host.ammunition).unwrap()[3 * row..][..3];
    lines.add(agent, "host", (world.buffer(host.health).unwrap()[row], ammunition));
    let lod = world.lod(agent).unwrap();
    lines.add(agent, "lod", (lod.tier, lod.pinned, lod.viewer, lod.distance));
    lines.add(agent, "cover", world.claimed_cover(agent).unwrap().map(|cover| cover.id.to_string()));
}

fn describe_body(world: &World, agent: AgentId, lines: &mut Lines) {
    let Ok(body) = world.body(agent) else { return };
    lines.add(agent, "size", (body.radius, body.height, body.speed, body.turn_degrees_per_second));
    lines.add(agent, "body", (body.groups, body.collides_with, body.layers, body.host_moved, body.makes_way));
    let state = world.body_state(agent).unwrap();
    lines.add(agent, "walks", (state.walking, state.waypoints_left, state.frames_since_move));
    lines.add(agent, "state", [state.grounded, state.stuck, state.overlapping, state.squeezed, state.fallen]);
    lines.add(agent, "drawn", world.drawn_position(agent, 0.0).unwrap());
}

fn describe_sight(world: &World, agent: AgentId, lines: &mut Lines) {
    if let Ok(target) = world.target(agent) {
        lines.add(agent, "target", (target.points.as_slice(), target.kind, target.priority));
    }
    let Ok(sight) = world.sight(agent) else { return };
    let angles = (sight.fov_degrees, sight.vertical_fov_degrees);
    lines.add(agent, "cone", (sight.range, sight.lose_range, angles, sight.near_radius, sight.eye_height));
    let seconds = (sight.memory_seconds, sight.notice_seconds, sight.calm_seconds);
    lines.add(agent, "senses", (sight.kinds, sight.layers, seconds, sight.hearing));
    for it in world.sightings(agent).unwrap() {
        let answer = (it.visibility, it.age_frames, it.visible_fraction, it.awareness);
        lines.add(agent, &format!("sighting {}", it.target), answer);
    }
    for it in world.memories(agent).unwrap() {
        let awareness = world.sighting(agent, it.target).unwrap().awareness;
        let memory = (it.position, it.velocity, it.source, it.seen, it.age_seconds, awareness);
        lines.add(agent, &format!("memory {}", it.target), memory);
    }
}

/// Panics with the lines that only one of the two has.
#[track_caller]
pub fn assert_same(found: &[String], expected: &[impl AsRef<str>]) {
    let found: BTreeSet<&str> = found.iter().map(String::as_str).collect();
    let expected: BTreeSet<&str> = expected.iter().map(AsRef::as_ref).collect();
    let surplus: Vec<_> = found.difference(&expected).collect();
    let missing: Vec<_> = expected.difference(&found).collect();
    assert!(surplus.is_empty() && missing.is_empty(), "found {surplus:#?}\nin place of {missing:#?}");
}
