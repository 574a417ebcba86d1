//! Cover points and claims.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, CoverId, Error, Faction, GeometryError, StandardItems, standard_floats};
use crate::blackboard::{Cover, CoverDef, CoverEvent, CoverStatus, Stance};
use crate::movement::BodyDef;
use crate::nav::Walks;

/// How many times a query's radius the walk to a point may be.
const LONGEST_WALK: f32 = 4.0;

fn nearest(points: impl Iterator<Item = (Cover, f32)>) -> Option<CoverId> {
    points.map(|(cover, cost)| (cost.to_bits(), cover.id)).min().map(|(_, id)| id)
}

impl World {
    /// Adds a cover point, in constant time. It is first checked within `max_age_frames`.
    pub fn add_cover(&mut self, def: &CoverDef) -> Result<CoverId, Error> {
        standard_floats(|| self.stages.blackboard.add_cover(&mut self.store, def))
    }

    /// Removes a cover point, in constant time, and returns the agent whose claim this ends.
    pub fn remove_cover(&mut self, id: CoverId) -> Result<Option<AgentId>, Error> {
        self.stages.blackboard.remove_cover(&mut self.store, id)
    }

    /// Every cover point.
    pub fn cover_ids(&self) -> &[CoverId] {
        self.stages.blackboard.cover_ids(&self.store)
    }

    /// A cover point's position and claim.
    pub fn cover(&self, id: CoverId) -> Result<Cover, Error> {
        self.stages.blackboard.cover(&self.store, id)
    }

    /// Whether a point hides a member of `faction` in this stance, as of its last check.
    pub fn cover_status(&self, id: CoverId, faction: Faction, stance: Stance) -> Result<CoverStatus, Error> {
        self.stages.blackboard.cover_status(&self.store, id, faction, stance)
    }

    /// The valid, unclaimed points within `radius` of `point`, for a game that scores them itself. Where there is a
    /// navigation mesh, only those that a default body can walk to, as in [`cover_in_reach`](Self::cover_in_reach).
    pub fn free_cover_near(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Cover> + '_, Error> {
        standard_floats(|| {
            let near = self.free_cover_in_radius(faction, stance, point, radius)?;
            let mut walks = self.walks_from(point, &BodyDef::default(), radius)?;
            Ok(near.filter(move |cover| {
                walks.as_mut().is_none_or(|walks| walks.cost_to(cover.position).is_some())
            }))
        })
        .map(StandardItems::new)
    }

    /// As [`free_cover_near`](Self::free_cover_near), whether or not a way leads there.
    pub fn free_cover_in_radius(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Cover> + '_, Error> {
        standard_floats(|| {
            self.stages.blackboard.free_cover_near(&self.store, faction, stance, point, radius)
        })
        .map(StandardItems::new)
    }

    /// The nearest valid, unclaimed point within `radius` of `point`: by a default body's walk where there is a
    /// navigation mesh, and otherwise as the crow flies. The lower id wins a tie.
    pub fn nearest_cover(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<Option<CoverId>, Error> {
        standard_floats(|| {
            if self.ground().is_none() {
                return self.stages.blackboard.nearest_cover(&self.store, faction, stance, point, radius);
            }
            Ok(nearest(self.cover_by_walk(faction, stance, point, radius, &BodyDef::default())?))
        })
    }

    /// The valid, unclaimed points within `radius` of the agent that its body can walk to, each with the walk's cost:
    /// its metres, times the costs of its areas. A walk may cost up to four times `radius`. With no navigation mesh, all
    /// count, as the crow flies. With one, the call allocates.
    pub fn cover_in_reach(
        &self,
        agent: AgentId,
        stance: Stance,
        radius: f32,
    ) -> Result<impl Iterator<Item = (Cover, f32)> + '_, Error> {
        standard_floats(|| {
            self.cover_by_walk(
                self.faction(agent)?,
                stance,
                self.position(agent)?,
                radius,
                &self.body(agent)?,
            )
        })
        .map(StandardItems::new)
    }

    /// The cheapest of [`cover_in_reach`](Self::cover_in_reach). The lower id wins a tie.
    pub fn nearest_cover_for(
        &self,
        agent: AgentId,
        stance: Stance,
        radius: f32,
    ) -> Result<Option<CoverId>, Error> {
        standard_floats(|| self.cover_in_reach(agent, stance, radius).map(nearest))
    }

    fn cover_by_walk<'a>(
        &'a self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
        body: &BodyDef,
    ) -> Result<impl Iterator<Item = (Cover, f32)> + use<'a>, Error> {
        let near = self.free_cover_in_radius(faction, stance, point, radius)?;
        let mut walks = self.walks_from(point, body, radius)?;
        Ok(near.filter_map(move |cover| {
            let direct = Some(libm::sqrtf(cover.position.distance_squared(point)));
            Some((cover, walks.as_mut().map_or(direct, |walks| walks.cost_to(cover.position))?))
        }))
    }

    fn walks_from(
        &self,
        point: Vec3,
        body: &BodyDef,
        radius: f32,
    ) -> Result<Option<Walks<'_>>, GeometryError> {
        let Some(ground) = self.ground() else { return Ok(None) };
        let size = ground.graph.size_for(body.radius, body.height);
        Ok(Some(Walks::new(ground, size, self.level.offset(), point, LONGEST_WALK * radius)?))
    }

    /// What the last frame found about claimed points.
    pub fn cover_events(&self) -> impl Iterator<Item = CoverEvent> + '_ {
        self.stages.blackboard.cover_events(&self.store, self.stamp)
    }

    /// Reserves a point for one agent, who gives up any other. Claimed points are checked more
    /// often, and their exposure is an [event](Self::cover_events). Claim again to change stance.
    pub fn claim_cover(&mut self, agent: AgentId, id: CoverId, stance: Stance) -> Result<(), Error> {
        self.stages.blackboard.claim_cover(&mut self.store, agent, id, stance)
    }

    /// Gives up the agent's point, and returns it if there was one. A despawn does the same.
    pub fn release_cover(&mut self, agent: AgentId) -> Result<Option<CoverId>, Error> {
        self.stages.blackboard.release_cover(&mut self.store, agent)
    }

    /// The point that the agent has claimed.
    pub fn claimed_cover(&self, agent: AgentId) -> Result<Option<Cover>, Error> {
        self.stages.blackboard.claimed_cover(&self.store, agent)
    }

    /// Marks an agent as a *seeker*, who may soon want cover: the points near it are checked more often.
    pub fn set_seeks_cover(&mut self, agent: AgentId, seeks: bool) -> Result<(), Error> {
        self.stages.blackboard.set_seeks_cover(&mut self.store, agent, seeks)
    }
}
