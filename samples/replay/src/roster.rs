//! Which agents the page shows. An agent keeps its place, which is its row in every table of agents.

use throng::glam::{Vec2, Vec3Swizzles};
use throng::{AgentId, Vec3, World};

pub struct Roster {
    limit: usize,
    watched: Vec<AgentId>,
    /// By place. An agent's number is its slot.
    pub numbers: Vec<i64>,
    /// By slot.
    places: Vec<Option<u32>>,
    /// The most agents that the world has had.
    most_agents: usize,
    /// Where the first agents stood, in the level's own x and z.
    pub area: Option<[Vec2; 2]>,
}

/// 0 is nobody.
pub fn number_or_none(agent: Option<AgentId>) -> i64 {
    agent.filter(|&agent| agent != AgentId::NONE).map_or(0, |agent| agent.slot() as i64 + 1)
}

impl Roster {
    pub fn new(limit: usize, watched: &[AgentId]) -> Self {
        let watched = watched.to_vec();
        Self { limit, watched, numbers: Vec::new(), places: Vec::new(), most_agents: 0, area: None }
    }

    /// Who is at each place now. Newcomers get places while there are any, those nearest the centre first.
    pub fn call(&mut self, world: &World) -> Vec<Option<AgentId>> {
        self.most_agents = self.most_agents.max(world.agent_count());
        if self.numbers.len() < self.limit {
            self.enrol_newcomers(world);
        }
        let mut present = vec![None; self.numbers.len()];
        for &agent in world.agent_ids() {
            if let Some(place) = self.place(agent) {
                present[place] = Some(agent);
            }
        }
        present
    }

    fn enrol_newcomers(&mut self, world: &World) {
        let agents = world.agent_ids().iter().copied().zip(world.positions());
        let mut newcomers: Vec<_> = agents.filter(|&(agent, _)| self.place(agent).is_none()).collect();
        let reach = |&(agent, feet): &(AgentId, Vec3)| if self.is_watched(agent) { None } else { Some(feet) };
        keep_nearest(&mut newcomers, self.limit - self.numbers.len(), self.centre(world), reach);
        newcomers.sort_by_key(|(agent, _)| agent.slot());
        if self.area.is_none() {
            let corners = newcomers.iter().map(|&(_, feet)| [(feet - world.level().offset()).xz(); 2]);
            self.area = corners.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)]);
        }
        for (agent, _) in newcomers {
            self.places.resize(self.places.len().max(agent.slot() + 1), None);
            self.places[agent.slot()] = Some(self.numbers.len() as u32);
            self.numbers.push(agent.slot() as i64);
        }
    }

    pub fn place(&self, agent: AgentId) -> Option<usize> {
        Some((*self.places.get(agent.slot())?)? as usize)
    }

    pub fn is_watched(&self, agent: AgentId) -> bool {
        self.watched.contains(&agent)
    }

    /// What the page keeps closest to when there is too much to show: a watched agent, a viewer, or the crowd's middle.
    pub fn centre(&self, world: &World) -> Vec3 {
        let watched = self.watched.iter().find_map(|&agent| world.position(agent).ok());
        let mean = || world.positions().sum::<Vec3>() / world.agent_count().max(1) as f32;
        watched.or(world.viewers().first().copied()).unwrap_or_else(mean)
    }

    pub fn note(&self) -> Option<String> {
        let Self { most_agents, limit, .. } = self;
        (most_agents > limit).then(|| format!("Of {most_agents} agents, {limit} neighbours are shown."))
    }
}

/// Keeps the `limit` items in the smallest square round `centre`. One with no place is kept first.
pub fn keep_nearest<T>(items: &mut Vec<T>, limit: usize, centre: Vec3, place: impl Fn(&T) -> Option<Vec3>) {
    if items.len() > limit {
        let reach = |item: &T| place(item).map(|place| (place - centre).xz().abs().max_element().to_bits());
        items.sort_by_cached_key(reach);
        items.truncate(limit);
    }
}
