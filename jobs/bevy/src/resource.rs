//! The resource that holds the world, and which entity each agent is.

use std::collections::{HashMap, VecDeque};
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use throng::AgentId;

/// Seconds of simulated time for which a despawned agent's entity can still be named in a message.
const DEPARTED_SECONDS: f64 = 120.0;

/// The [`throng::World`], to which it dereferences: set the level and the factions here, and ask it
/// what agents see. Spawn and despawn agents through components.
#[derive(Resource)]
pub struct Throng {
    world: throng::World,
    by_slot: Vec<Option<(AgentId, Entity)>>,
    departed: HashMap<AgentId, Entity>,
    departures: VecDeque<(f64, AgentId)>,
    /// Entities that have gained an `Agent`, in that order, so that ids do not depend on archetypes.
    pub(crate) waiting: Vec<Entity>,
}

impl Throng {
    /// Wraps a world that has no agents yet.
    pub fn new(world: throng::World) -> Self {
        Self {
            world,
            by_slot: Vec::new(),
            departed: HashMap::new(),
            departures: VecDeque::new(),
            waiting: Vec::new(),
        }
    }

    /// The entity of a living agent, or of one despawned in the last two minutes of simulated time.
    #[inline]
    pub fn entity(&self, agent: AgentId) -> Option<Entity> {
        match self.by_slot.get(agent.slot()) {
            Some(&Some((id, entity))) if id == agent => Some(entity),
            _ => self.departed.get(&agent).copied(),
        }
    }

    pub(crate) fn link(&mut self, agent: AgentId, entity: Entity) {
        self.by_slot.resize(self.by_slot.len().max(agent.slot() + 1), None);
        self.by_slot[agent.slot()] = Some((agent, entity));
    }

    pub(crate) fn unlink(&mut self, agent: AgentId, entity: Entity) {
        let now = self.world.time();
        while let Some((_, old)) = self.departures.pop_front_if(|(time, _)| now - *time > DEPARTED_SECONDS) {
            self.departed.remove(&old);
        }
        self.departed.insert(agent, entity);
        self.departures.push_back((now, agent));
        self.by_slot[agent.slot()].take_if(|(id, _)| *id == agent);
    }
}

impl Deref for Throng {
    type Target = throng::World;

    fn deref(&self) -> &throng::World {
        &self.world
    }
}

impl DerefMut for Throng {
    fn deref_mut(&mut self) -> &mut throng::World {
        &mut self.world
    }
}
