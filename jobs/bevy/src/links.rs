//! What each entity is in the world, and the way back from ids.

use std::collections::{HashMap, VecDeque};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::{AgentId, CoverId, ObstacleId, PieceId};

use crate::obstacles::PlacedObstacle;
use crate::orders::{Named, OrderKind};
use crate::sleep::Sleeper;

/// Seconds of simulated time for which a despawned agent's entity can still be named in a message.
const DEPARTED_SECONDS: f64 = 120.0;

/// All that the plugin remembers of an entity. It is in snapshots, and not in the world's state: entities differ between
/// machines, and hashes must not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Link {
    pub agent: Option<AgentId>,
    /// The component whose order is in force.
    pub order: Option<OrderKind>,
    /// The entity that it names, which is not the component's once a later value has been refused.
    pub named: Option<Named>,
    pub sleeper: Option<Box<Sleeper>>,
    pub obstacle: Option<Box<PlacedObstacle>>,
    /// The bits of the transform at which the obstacle was last read, whatever came of that.
    pub obstacle_read_at: [u32; 10],
    pub cover: Option<CoverId>,
}

#[derive(Default)]
pub(crate) struct Links {
    pub by_entity: EntityHashMap<Link>,
    pub agents: AgentEntities,
    pub obstacles: HashMap<ObstacleId, Entity>,
    pub cover: HashMap<CoverId, Entity>,
    pub pieces: HashMap<PieceId, Entity>,
}

impl Links {
    pub fn of(&mut self, entity: Entity) -> &mut Link {
        self.by_entity.entry(entity).or_default()
    }

    #[inline]
    pub fn agent(&self, entity: Entity) -> Option<AgentId> {
        self.by_entity.get(&entity)?.agent
    }

    /// Takes these links in place of all others. The level's stay.
    pub fn replace(&mut self, by_entity: EntityHashMap<Link>) {
        self.agents.by_slot.clear();
        self.obstacles.clear();
        self.cover.clear();
        for (&entity, link) in &by_entity {
            link.agent.into_iter().for_each(|agent| self.agents.insert(agent, entity));
            self.obstacles.extend(link.obstacle.as_ref().map(|placed| (placed.id, entity)));
            self.cover.extend(link.cover.map(|cover| (cover, entity)));
        }
        self.by_entity = by_entity;
    }
}

/// The entities of living agents, and of those that have gone lately.
#[derive(Default)]
pub(crate) struct AgentEntities {
    by_slot: Vec<Option<(AgentId, Entity)>>,
    /// With the time of each departure. After a rollback, an id can depart again.
    departed: HashMap<AgentId, (Entity, f64)>,
    departures: VecDeque<(f64, AgentId)>,
}

impl AgentEntities {
    #[inline]
    pub fn get(&self, agent: AgentId) -> Option<Entity> {
        match self.by_slot.get(agent.slot()) {
            Some(&Some((id, entity))) if id == agent => Some(entity),
            _ => self.departed.get(&agent).map(|&(entity, _)| entity),
        }
    }

    pub fn insert(&mut self, agent: AgentId, entity: Entity) {
        self.by_slot.resize(self.by_slot.len().max(agent.slot() + 1), None);
        self.by_slot[agent.slot()] = Some((agent, entity));
    }

    pub fn depart(&mut self, agent: AgentId, entity: Entity, now: f64) {
        let has_expired = |(time, _): &mut (f64, AgentId)| (now - *time).abs() > DEPARTED_SECONDS;
        while let Some((time, old)) = self.departures.pop_front_if(has_expired) {
            if self.departed.get(&old).is_some_and(|&(_, latest)| latest == time) {
                self.departed.remove(&old);
            }
        }
        self.departed.insert(agent, (entity, now));
        self.departures.push_back((now, agent));
        self.by_slot[agent.slot()].take_if(|(id, _)| *id == agent);
    }
}
