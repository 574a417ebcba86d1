//! What the library says of a run, asked directly, for the browser to compare its page with.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use throng::{
    AgentId, Barrier, Decision, Faction, Serial, Sighting, Stance, Surface, Validity, Visibility, World,
};
use throng_scenes::Simulation;

/// Pairs of numbers: for each observer, its targets.
pub type Pairs = BTreeMap<usize, BTreeSet<usize>>;

/// A sentence's words without its numbers.
fn kind_of(sentence: &str) -> String {
    sentence.chars().filter(|letter| letter.is_alphabetic() || *letter == ' ').collect()
}

/// Runs to `frame`, and finds an example there of each kind of decision and of each kind of movement.
pub fn examples(mut simulation: Simulation, frame: u64) -> Pairs {
    (0..=frame).for_each(|_| simulation.step(&Serial).unwrap());
    let world = simulation.world();
    let mut kinds = BTreeSet::new();
    let mut pairs = Pairs::new();
    for &agent in simulation.agents() {
        let movement = world.explain_movement(agent).unwrap().to_string();
        let has_cover = world.claimed_cover(agent).unwrap().is_some();
        if kinds.insert(format!("{} {has_cover}", kind_of(&movement))) {
            pairs.entry(agent.slot()).or_default();
        }
        for &target in simulation.agents() {
            let Ok(explanation) = world.explain(agent, target) else { break };
            if kinds.insert(kind_of(&explanation.decision.to_string())) {
                pairs.entry(agent.slot()).or_default().insert(target.slot());
            }
        }
    }
    pairs
}

/// One entry for each frame.
pub fn frames(mut simulation: Simulation, frames: u64, pairs: &Pairs) -> Vec<Value> {
    let frame = |_| {
        simulation.step(&Serial).unwrap();
        let world = simulation.world();
        let ids = simulation.agents();
        let agents = pairs.iter().map(|(&number, targets)| {
            (number.to_string(), agent(world, ids[number], targets.iter().map(|&target| ids[target])))
        });
        let obstacles =
            world.obstacle_ids().iter().map(|&id| world.obstacle(id).unwrap().position.to_array());
        json!({
            "agents": agents.collect::<BTreeMap<_, _>>(),
            "heights": world.positions().map(|feet| feet.y).collect::<Vec<_>>(),
            "obstacles": obstacles.collect::<Vec<_>>(),
            "cover": cover(world),
        })
    };
    (0..frames).map(frame).collect()
}

fn result(sighting: &Sighting) -> String {
    match sighting.visibility {
        Visibility::Seen if sighting.visible_fraction < 1.0 => {
            format!("{:.0}% seen", 100.0 * sighting.visible_fraction)
        }
        Visibility::Seen => "seen".into(),
        Visibility::Hidden => "hidden".into(),
        Visibility::NotTracked => "not tracked".into(),
        _ => "not checked yet".into(),
    }
}

fn agent(world: &World, agent: AgentId, targets: impl Iterator<Item = AgentId>) -> Value {
    let why = world.explain_movement(agent).unwrap();
    let barrier = why.barrier.map(|barrier| match barrier {
        Barrier::Surface(Surface::Obstacle(_)) => "obstacle".to_owned(),
        other => other.to_string(),
    });
    let path: Vec<_> = world.path(agent).unwrap().collect();
    let goal = world.route_state(agent).unwrap().map(|route| route.goal).or(path.last().copied());
    let tracked = world.sightings(agent).into_iter().flatten();
    let tracked = tracked.map(|sighting| (sighting.target.slot(), result(&sighting)));
    let answers = targets.map(|target| {
        let explanation = world.explain(agent, target).unwrap();
        let answer = json!({
            "decision": explanation.decision.to_string(),
            "stage": explanation.decision.stage(),
            "is_too_high": matches!(explanation.decision, Decision::OutOfVerticalLimit { .. }),
            "result": result(&explanation.sighting),
            "age": explanation.sighting.age_frames,
        });
        (target.slot(), answer)
    });
    let moved = world.movement_events().filter(|event| event.agent == agent).map(|event| event.kind.name());
    let saw = world.sight_events().filter(|event| event.observer == agent);
    json!({
        "feet": world.position(agent).unwrap().to_array(),
        "tier": world.lod(agent).unwrap().tier,
        "activity": why.activity.to_string(),
        "speed": why.speed,
        "progress": why.progress,
        "wanted_speed": why.wanted_speed,
        "body": why.body.map(AgentId::slot),
        "barrier": barrier,
        "goal": goal.map(|goal| goal.to_array()),
        "waypoints": path.len(),
        "claim": world.claimed_cover(agent).unwrap().map(|cover| cover.id.to_bits() as u32),
        "tracked": tracked.collect::<BTreeMap<_, _>>(),
        "answers": answers.collect::<BTreeMap<_, _>>(),
        "movement_events": moved.collect::<Vec<_>>(),
        "sight_events": saw.map(|event| (event.kind.name(), event.target.slot())).collect::<Vec<_>>(),
    })
}

/// For the second faction, crouched.
fn cover(world: &World) -> Vec<Value> {
    let point = |&id| {
        let cover = world.cover(id).unwrap();
        let status = world.cover_status(id, Faction(1), Stance::Crouched).unwrap();
        json!({
            "position": cover.position.to_array(),
            "claimant": cover.claim.map(|(agent, _)| agent.slot()),
            "is_valid": status.validity == Validity::Valid,
            "age": status.age_frames,
            "threat": status.exposed_to.map(AgentId::slot),
        })
    };
    world.cover_ids().iter().map(point).collect()
}
