//! Which agents the page shows. An agent keeps its place in every snapshot.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value, json};
use throng::{AgentId, World};

use super::pack::Table;

const MAX_AGENTS: usize = 20_000;
/// Metres, for an agent without a body.
const NOMINAL_RADIUS: f32 = 0.3;

pub struct Roster {
    /// An agent's number is its slot.
    numbers: Vec<u32>,
    places: HashMap<usize, u16>,
    /// The most agents that the world has had.
    most_agents: usize,
    /// Where the chosen agents started, in x and z.
    area: Option<[Vec2; 2]>,
    builds: Table<([u32; 4], bool, bool)>,
}

impl Roster {
    /// Of too many agents, takes those that start in a square around the first viewer.
    pub fn new(world: &World) -> Self {
        let centre = centre(world);
        let mut agents: Vec<(AgentId, Vec3)> =
            world.agent_ids().iter().copied().zip(world.positions()).collect();
        let reach = |feet: Vec3| (feet - centre).xz().abs().max_element();
        agents.sort_by(|a, b| reach(a.1).total_cmp(&reach(b.1)));
        agents.truncate(MAX_AGENTS);
        agents.sort_by_key(|(agent, _)| agent.slot());

        let corners = agents.iter().map(|(_, feet)| [feet.xz(); 2]);
        let area = corners.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)]);
        let mut roster =
            Self { numbers: Vec::new(), places: HashMap::new(), most_agents: 0, area, builds: Table::new() };
        agents.iter().for_each(|&(agent, _)| roster.enrol(agent));
        roster
    }

    fn enrol(&mut self, agent: AgentId) {
        if self.numbers.len() < MAX_AGENTS && self.place(agent).is_none() {
            self.places.insert(agent.slot(), self.numbers.len() as u16);
            self.numbers.push(agent.slot() as u32);
        }
    }

    /// Who is at each place now. Newcomers get places while there are any.
    pub fn call(&mut self, world: &World) -> Vec<Option<AgentId>> {
        self.most_agents = self.most_agents.max(world.agent_count());
        world.agent_ids().iter().for_each(|&agent| self.enrol(agent));
        let mut present = vec![None; self.numbers.len()];
        for &agent in world.agent_ids() {
            if let Some(place) = self.place(agent) {
                present[usize::from(place)] = Some(agent);
            }
        }
        present
    }

    pub fn place(&self, agent: AgentId) -> Option<u16> {
        self.places.get(&agent.slot()).copied()
    }

    /// The place in [`builds`](Self::builds) of the agent's size and sight.
    pub fn build(&mut self, world: &World, agent: AgentId) -> u16 {
        let radius = world.body(agent).map_or(NOMINAL_RADIUS, |body| body.radius);
        let sight = world.sight(agent).ok();
        let is_target = world.target(agent).is_ok();
        let [range, fov, near] = sight.map_or([0.0; 3], |it| [it.range, it.fov_degrees, it.near_radius]);
        let key = ([radius, range, fov, near].map(f32::to_bits), sight.is_some(), is_target);
        self.builds.place(key, MAX_AGENTS as u16, || {
            // Millimetres are enough, and short to write.
            let short = |value: f32| (f64::from(value) * 1e3).round() / 1e3;
            let sight = sight.map(
                |_| json!({ "range": short(range), "fov_degrees": short(fov), "near_radius": short(near) }),
            );
            json!({ "radius": short(radius), "sight": sight, "is_target": is_target })
        })
    }

    pub fn builds(&self) -> &[Value] {
        &self.builds.values
    }

    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    pub fn area(&self) -> Option<[Vec2; 2]> {
        self.area
    }

    pub fn note(&self) -> Option<String> {
        (self.most_agents > MAX_AGENTS).then(|| {
            format!(
                "Of {} agents, {MAX_AGENTS} neighbours are shown, and only what they see of each other.",
                self.most_agents
            )
        })
    }
}

/// What the page keeps closest to when there is too much to show.
pub fn centre(world: &World) -> Vec3 {
    let mean = || world.positions().sum::<Vec3>() / world.agent_count().max(1) as f32;
    world.viewers().first().copied().unwrap_or_else(mean)
}
