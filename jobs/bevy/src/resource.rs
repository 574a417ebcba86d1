//! The resource that holds the world.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use throng::{AgentId, CoverId, Error, LoadReport, ObstacleId, Snapshot, Surface};

use crate::ThrongSettings;
use crate::changes::{Changes, Pending};
use crate::cover::OF_AN_ENTITY;
use crate::links::Links;
use crate::orders::OrderKind;

/// The [`throng::World`], to which it dereferences, and which entity each of its ids is. Spawn and despawn agents through
/// components, ask about them with [`ThrongQuery`](crate::ThrongQuery), and save them with
/// [`ThrongSnapshot`](crate::ThrongSnapshot).
#[derive(Resource)]
pub struct Throng {
    world: throng::World,
    pub(crate) links: Links,
    pub(crate) pending: Pending,
    /// As last read.
    pub(crate) settings: ThrongSettings,
    /// The length of the step whose inputs were read last.
    pub(crate) step_seconds: f32,
    /// It has yet to look for entities that were there before it.
    pub(crate) is_new: bool,
    /// The world's state has been replaced, and the entities' has not.
    pub(crate) was_rewound: bool,
    /// A game has been loaded, and the ground that its bodies stand on may have yet to come. Steps wait while it is built.
    pub(crate) was_loaded: bool,
    pub(crate) awaits_ground: bool,
    pub(crate) is_building_level: bool,
    pub(crate) is_baking: bool,
}

impl Throng {
    /// Wraps a world that has no agents yet.
    pub fn new(world: throng::World) -> Self {
        Self {
            world,
            links: Links::default(),
            pending: Pending::default(),
            settings: ThrongSettings::default(),
            step_seconds: 0.0,
            is_new: true,
            was_rewound: false,
            was_loaded: false,
            awaits_ground: false,
            is_building_level: false,
            is_baking: false,
        }
    }

    /// The entity of a living agent, or of one that has gone in the last two minutes of simulated time.
    #[inline]
    pub fn entity(&self, agent: AgentId) -> Option<Entity> {
        self.links.agents.get(agent)
    }

    /// The agent of an entity that is awake, from the first step after it got its [`Agent`](crate::Agent).
    #[inline]
    pub fn agent(&self, entity: Entity) -> Option<AgentId> {
        self.links.agent(entity)
    }

    /// The id of an entity's [`Obstacle`](crate::Obstacle).
    pub fn obstacle_id(&self, entity: Entity) -> Option<ObstacleId> {
        Some(self.links.by_entity.get(&entity)?.obstacle.as_ref()?.id)
    }

    /// The id of an entity's [`CoverPoint`](crate::CoverPoint).
    pub fn cover_id(&self, entity: Entity) -> Option<CoverId> {
        self.links.by_entity.get(&entity)?.cover
    }

    /// The entity of a [`CoverPoint`](crate::CoverPoint).
    pub fn cover_entity(&self, cover: CoverId) -> Option<Entity> {
        self.links.cover.get(&cover).copied()
    }

    /// The obstacle or the mesh of the level that a ray has hit, if it is an entity's.
    pub fn surface_entity(&self, surface: Surface) -> Option<Entity> {
        match surface {
            Surface::Level(triangle) => self.links.pieces.get(&triangle.piece).copied(),
            Surface::Obstacle(obstacle) => self.links.obstacles.get(&obstacle).copied(),
            _ => None,
        }
    }

    /// Whether meshes of the level are still being loaded or built, or a navigation mesh baked.
    pub fn is_building(&self) -> bool {
        self.is_building_level || self.is_baking
    }

    /// [`throng::World::restore`], for a plain snapshot from this world's own past. It knows nothing of entities, so those
    /// decide what exists: an agent whose entity has gone is removed, and an entity that is newer gets a new agent.
    /// It is refused if an obstacle has come, gone or changed its shape since. To roll entities back too, use [`ThrongSnapshot`](crate::ThrongSnapshot).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.world.restore(snapshot).inspect(|()| self.follow_entities())
    }

    /// [`throng::World::load`], with entities treated as in [`restore`](Self::restore).
    pub fn load(&mut self, snapshot: &Snapshot) -> Result<LoadReport, Error> {
        let report = self.world.load(snapshot)?;
        self.follow_entities();
        self.was_loaded = true;
        Ok(report)
    }

    /// [`throng::World::clear`]. The entities that the game does not despawn start again from their components.
    pub fn clear(&mut self) {
        self.world.clear();
        self.follow_entities();
    }

    /// After the world's state was replaced: drops the ids that it lacks, and what it has that no entity owns any more.
    fn follow_entities(&mut self) {
        let Self { world, links, pending, .. } = self;
        let mut by_entity = std::mem::take(&mut links.by_entity);
        for (&entity, link) in &mut by_entity {
            link.agent.take_if(|agent| !world.contains(*agent));
            link.cover.take_if(|cover| world.cover(*cover).is_err());
            link.obstacle
                .iter_mut()
                .filter(|it| world.obstacle(it.id).is_err())
                .for_each(|it| it.id = ObstacleId::default());
            pending.note(entity, Changes::PARTS | Changes::PLACE);
        }
        links.replace(by_entity);
        let is_orphan =
            |agent: &AgentId| links.agents.get(*agent).is_some_and(|it| links.agent(it) != Some(*agent));
        let orphans: Vec<_> = world.agent_ids().iter().copied().filter(is_orphan).collect();
        orphans.into_iter().for_each(|agent| _ = world.despawn(agent));
        for cover in world.cover_ids().to_vec() {
            if !links.cover.contains_key(&cover)
                && world.cover(cover).is_ok_and(|it| it.user_data == OF_AN_ENTITY)
            {
                _ = world.remove_cover(cover);
            }
        }
        self.settings.keep_those_of(&self.world);
        self.was_rewound = true;
    }

    /// Has the next step give the agent its order again, if that is of this kind.
    pub(crate) fn retry_order(&mut self, agent: AgentId, kind: OrderKind, more: Changes) {
        if let Some(entity) = self.entity(agent)
            && self.links.by_entity.get(&entity).is_some_and(|link| link.order == Some(kind))
        {
            self.pending.note(entity, Changes::RETRY | more);
        }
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
