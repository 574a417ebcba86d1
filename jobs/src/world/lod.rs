//! Viewers, the ranking, pins and the move budget.

use alloc::vec::Vec;

use glam::Vec3;

use super::World;
use crate::base::{AgentId, Error, StandardItems, standard_floats};
use crate::lod::{AgentLod, Lod, LodColumns, MAX_TIERS, RankedAgent};

impl World {
    /// Sets the points that LOD is measured from, such as players and cameras. The next frame takes them in.
    /// The world grows if they are more than it has held, up to [`MAX_VIEWERS`](crate::MAX_VIEWERS).
    pub fn set_viewers(&mut self, viewers: &[Vec3]) -> Result<(), Error> {
        standard_floats(|| {
            Lod::check_viewers(viewers)?;
            self.make_room(self.stages.lod.room_for_viewers(self.def.capacity, viewers.len())?)?;
            self.stages.lod.write_viewers(&mut self.store, viewers);
            Ok(())
        })
    }

    /// The points that LOD is measured from.
    pub fn viewers(&self) -> &[Vec3] {
        self.stages.lod.viewers(&self.store)
    }

    /// The agent's tier, and its distance from the nearest viewer.
    pub fn lod(&self, agent: AgentId) -> Result<AgentLod, Error> {
        standard_floats(|| self.stages.lod.lod(&self.store, agent))
    }

    /// Every agent's tier, in the order of [`agent_ids`](Self::agent_ids).
    pub fn tiers(&self) -> &[u8] {
        self.store.get(self.stages.lod.state.tier)
    }

    /// How many agents each tier holds.
    pub fn agents_per_tier(&self) -> [u32; MAX_TIERS] {
        self.stages.lod.agents_per_tier(&self.store)
    }

    /// The ids of the ranking's columns.
    pub fn lod_columns(&self) -> LodColumns {
        LodColumns { tier: self.stages.lod.state.tier, distance: self.stages.lod.state.distance }
    }

    /// A viewer's [nearest agents](crate::LodDef::listed_agents) at the start of the last frame, nearest first.
    pub fn nearest_agents(&self, viewer: usize) -> Result<impl Iterator<Item = RankedAgent> + '_, Error> {
        standard_floats(|| self.stages.lod.nearest_agents(&self.store, viewer)).map(StandardItems::new)
    }

    /// Replaces the contents of `ranking` with every agent that is nearer to this viewer than to any other, in the
    /// order of their last measured distances. It reads every agent and sorts those.
    pub fn agents_by_distance(&self, viewer: usize, ranking: &mut Vec<RankedAgent>) -> Result<(), Error> {
        standard_floats(|| self.stages.lod.agents_by_distance(&self.store, viewer, ranking))
    }

    /// Holds the agent in a tier, or with `None` hands it back to the ranking.
    pub fn pin_tier(&mut self, agent: AgentId, tier: Option<u8>) -> Result<(), Error> {
        standard_floats(|| self.stages.lod.pin_tier(&mut self.store, &self.kernels, agent, tier))
    }

    /// Slows the tiers, furthest first, so that a frame moves this many bodies on average. None waits more than 64
    /// frames, and none loses speed. [`TimeQuota`](crate::TimeQuota) finds the count from milliseconds.
    pub fn set_move_budget(&mut self, bodies: Option<u32>) {
        self.stages.lod.set_move_budget(&mut self.store, bodies)
    }

    /// See [`set_move_budget`](Self::set_move_budget).
    pub fn move_budget(&self) -> Option<u32> {
        self.stages.lod.move_budget(&self.store)
    }
}
