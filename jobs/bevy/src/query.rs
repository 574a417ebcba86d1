//! Questions about agents, asked and answered with entities.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use throng::controller::CapsuleSweep;
use throng::{
    AgentId, BodyState, Contact, CoverStatus, Error, Faction, Filter, Found, Hit, Memory, Neighbour, Ray,
    RouteState, Search, Sighting, Stance, Threat, Vec3, Visibility,
};

use crate::Throng;

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// See [`Throng::agent`].
    #[error("entity {0} has no agent: it has no `Agent`, is disabled, or has yet to see a step")]
    NoAgent(Entity),
    /// See [`Throng::cover_id`].
    #[error("entity {0} has no cover point: it has no `CoverPoint`, is disabled, or has yet to see a step")]
    NoCoverPoint(Entity),
    /// The world refused.
    #[error(transparent)]
    World(#[from] Error),
}

/// The first thing that a ray or a sweep meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntityHit {
    /// The agent. For a ray, also the obstacle or the mesh of the level, if it is an entity's.
    pub entity: Option<Entity>,
    /// Metres travelled.
    pub distance: f32,
    /// The point of contact.
    pub position: Vec3,
    /// The unit normal of what was hit.
    pub normal: Vec3,
}

/// Gives the world its index of agents when a system that needs it is initialised, so that other games do not pay for it.
struct Indexed;

impl FromWorld for Indexed {
    fn from_world(ecs: &mut World) -> Self {
        if let Some(Err(error)) = ecs.get_resource_mut::<Throng>().map(|mut throng| throng.enable_queries()) {
            log::warn!("throng: {error}");
        }
        Self
    }
}

/// A system parameter that answers as of the last step. Any number of systems can use it at once.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_throng::prelude::*;
/// # use bevy_transform::components::Transform;
/// # #[derive(Component)] struct Bomb;
/// fn explode(bomb: Single<&Transform, With<Bomb>>, crowd: ThrongQuery, mut commands: Commands) -> Result {
///     for (victim, _) in crowd.within(&Search::sphere(bomb.translation, 5.0))? {
///         commands.entity(victim).despawn();
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct ThrongQuery<'w, 's> {
    throng: Res<'w, Throng>,
    _indexed: Local<'s, Indexed>,
}

/// Asks with room for a few, and again if there are more.
fn all<T: Copy + Default>(
    ask: impl for<'a> Fn(&'a mut [T]) -> Result<Found<'a, T>, Error>,
) -> Result<Vec<T>, Error> {
    let mut few = [T::default(); 32];
    let found = ask(&mut few)?;
    if found.total() == found.len() {
        return Ok(found.to_vec());
    }
    let mut room = vec![T::default(); found.total()];
    ask(&mut room)?;
    Ok(room)
}

impl ThrongQuery<'_, '_> {
    /// The world, for whatever else there is to ask.
    pub fn throng(&self) -> &Throng {
        &self.throng
    }

    /// The entity's agent.
    pub fn agent(&self, entity: Entity) -> Result<AgentId, QueryError> {
        self.throng.agent(entity).ok_or(QueryError::NoAgent(entity))
    }

    /// `filter`, less this entity: the one who asks, say.
    pub fn ignoring(&self, filter: Filter, entity: Entity) -> Filter {
        self.throng.agent(entity).map_or(filter, |agent| filter.ignoring(agent))
    }

    /// Puts each item's entity beside it.
    fn named<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        agent: fn(&T) -> AgentId,
    ) -> impl Iterator<Item = (Entity, T)> {
        items.into_iter().filter_map(move |item| Some((self.throng.entity(agent(&item))?, item)))
    }

    /// The agents in a sphere or a cone, nearest first.
    pub fn within(&self, search: &Search) -> Result<Vec<(Entity, Neighbour)>, QueryError> {
        let queries = self.throng.queries()?;
        Ok(self.named(all(|room| queries.within(search, room))?, |found| found.agent).collect())
    }

    /// The first that [`within`](Self::within) would give, with no allocation and no longer a search than it takes.
    pub fn nearest(&self, search: &Search) -> Result<Option<(Entity, Neighbour)>, QueryError> {
        let mut room = [Neighbour::default()];
        let found = self.throng.queries()?.nearest(search, &mut room)?;
        Ok(self.named(found.iter().copied(), |found| found.agent).next())
    }

    /// The bodies that the entity's touches.
    pub fn touching(&self, entity: Entity, filter: Filter) -> Result<Vec<(Entity, Contact)>, QueryError> {
        let agent = self.agent(entity)?;
        let queries = self.throng.queries()?;
        Ok(self.named(all(|room| queries.touching(agent, filter, room))?, |contact| contact.other).collect())
    }

    /// The first body, obstacle or triangle along a ray.
    pub fn cast_ray(&self, ray: &Ray, filter: Filter) -> Result<Option<EntityHit>, QueryError> {
        Ok(self.throng.queries()?.cast_ray(ray, filter)?.map(|hit| self.entity_hit(hit)))
    }

    /// The first that a moving capsule would meet.
    pub fn sweep(&self, sweep: &CapsuleSweep, filter: Filter) -> Result<Option<EntityHit>, QueryError> {
        Ok(self.throng.queries()?.sweep(sweep, filter)?.map(|hit| self.entity_hit(hit)))
    }

    fn entity_hit(&self, Hit { agent, surface, distance, position, normal, .. }: Hit) -> EntityHit {
        let entity = match agent {
            Some(agent) => self.throng.entity(agent),
            None => surface.and_then(|surface| self.throng.surface_entity(surface)),
        };
        EntityHit { entity, distance, position, normal }
    }

    /// Whether `observer` is a perceiver that sees `target`.
    pub fn sees(&self, observer: Entity, target: Entity) -> bool {
        self.sighting(observer, target).is_ok_and(|sighting| sighting.visibility == Visibility::Seen)
    }

    /// What `observer` makes of `target`, its awareness included.
    pub fn sighting(&self, observer: Entity, target: Entity) -> Result<Sighting, QueryError> {
        Ok(self.throng.sighting(self.agent(observer)?, self.agent(target)?)?)
    }

    /// The targets that `observer` sees or remembers.
    pub fn memories(&self, observer: Entity) -> Result<impl Iterator<Item = (Entity, Memory)>, QueryError> {
        Ok(self.named(self.throng.memories(self.agent(observer)?)?, |memory| memory.target))
    }

    /// The threats that a faction knows of.
    pub fn threats(&self, faction: Faction) -> Result<impl Iterator<Item = (Entity, Threat)>, QueryError> {
        Ok(self.named(self.throng.threats(faction)?, |threat| threat.target))
    }

    /// The valid, unclaimed [`CoverPoint`](crate::CoverPoint) within `radius` to which the entity has the shortest walk.
    pub fn nearest_cover(
        &self,
        entity: Entity,
        stance: Stance,
        radius: f32,
    ) -> Result<Option<Entity>, QueryError> {
        let points = self.throng.cover_in_reach(self.agent(entity)?, stance, radius)?;
        let points = points.filter_map(|(cover, cost)| {
            Some((cost.to_bits(), cover.id, self.throng.cover_entity(cover.id)?))
        });
        Ok(points.min().map(|(.., point)| point))
    }

    /// Whether a point hides a member of `faction` in this stance, as of its last check.
    pub fn cover_status(
        &self,
        point: Entity,
        faction: Faction,
        stance: Stance,
    ) -> Result<CoverStatus, QueryError> {
        let cover = self.throng.cover_id(point).ok_or(QueryError::NoCoverPoint(point))?;
        Ok(self.throng.cover_status(cover, faction, stance)?)
    }

    /// Metres a second, for animation.
    pub fn velocity(&self, entity: Entity) -> Result<Vec3, QueryError> {
        Ok(self.throng.velocity(self.agent(entity)?)?)
    }

    /// How the entity's body is doing.
    pub fn body_state(&self, entity: Entity) -> Result<BodyState, QueryError> {
        Ok(self.throng.body_state(self.agent(entity)?)?)
    }

    /// How the entity stands with its goal, if it has one.
    pub fn route_state(&self, entity: Entity) -> Result<Option<RouteState>, QueryError> {
        Ok(self.throng.route_state(self.agent(entity)?)?)
    }
}
