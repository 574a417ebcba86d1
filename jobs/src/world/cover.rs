//! Cover points and claims.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, CoverId, Error, Faction};
use crate::blackboard::{Cover, CoverDef, CoverEvent, CoverStatus, Stance};

impl World {
    /// Adds a cover point, in constant time. It is first checked within `max_age_frames`.
    pub fn add_cover(&mut self, def: &CoverDef) -> Result<CoverId, Error> {
        self.stages.blackboard.add_cover(&mut self.store, def)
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

    /// The valid, unclaimed points within `radius` of `point`, for a game that scores them itself.
    pub fn free_cover_near(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Cover> + '_, Error> {
        self.stages.blackboard.free_cover_near(&self.store, faction, stance, point, radius)
    }

    /// The nearest valid, unclaimed point within `radius` of `point`, as the crow flies. The lower id wins a tie.
    pub fn nearest_cover(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<Option<CoverId>, Error> {
        self.stages.blackboard.nearest_cover(&self.store, faction, stance, point, radius)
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
