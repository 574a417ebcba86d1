//! The host's calls: viewers, the ranking, pins and the move budget.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::Buffer;

use super::tiers::Edges;
use super::{MAX_TIERS, Ranking, scan};
use crate::{AgentId, Error, World, check};

/// Metres. A viewer that moves further than this in one call has every agent measured in the next frame.
const VIEWER_JUMP: f32 = 4.0;

/// Where an agent stands in the ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentLod {
    /// Its place in [`LodDef::tiers`](crate::LodDef::tiers).
    pub tier: u8,
    /// Whether the host has fixed the tier.
    pub pinned: bool,
    /// Its nearest viewer, if there is any.
    pub viewer: Option<usize>,
    /// Metres from its feet to that viewer when it was last measured, or infinity.
    pub distance: f32,
}

/// An entry in a viewer's ranking.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct RankedAgent {
    /// The agent.
    pub agent: AgentId,
    /// Metres from the viewer.
    pub distance: f32,
}

/// The ranking as columns of the agents table, for the host's own jobs that run after `lod.tiers`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LodColumns {
    /// See [`AgentLod::tier`].
    pub tier: Buffer<u8>,
    /// See [`AgentLod::distance`].
    pub distance: Buffer<f32>,
}

impl World {
    /// Sets the points that LOD is measured from, such as players and cameras. The next frame takes them in.
    pub fn set_viewers(&mut self, viewers: &[Vec3]) -> Result<(), Error> {
        let lod = self.buffers.lod;
        let capacity = self.def.lod.max_viewers;
        if viewers.len() > capacity as usize {
            return Err(Error::Full { setting: "lod.max_viewers", capacity });
        }
        viewers.iter().try_for_each(|&viewer| check::position("viewer", viewer))?;
        let before = self.viewers();
        let jumped = |(old, new): (&Vec3, &Vec3)| old.distance_squared(*new) > VIEWER_JUMP * VIEWER_JUMP;
        let full_scan = before.len() != viewers.len() || before.iter().zip(viewers).any(jumped);
        let known = before.len().min(viewers.len());
        let frame = self.frame();

        self.store.get_mut(lod.viewers)[..viewers.len()].copy_from_slice(viewers);
        self.store.get_mut(lod.rankings)[known..viewers.len()].fill(Ranking::EMPTY);
        let control = &mut self.store.get_mut(lod.control)[0];
        control.viewers = viewers.len() as u32;
        if full_scan {
            control.full_scan_frame = frame;
        }
        Ok(())
    }

    /// The points that LOD is measured from.
    pub fn viewers(&self) -> &[Vec3] {
        let lod = &self.buffers.lod;
        &self.store.get(lod.viewers)[..self.store.get(lod.control)[0].viewers as usize]
    }

    /// The agent's tier, and its distance from the nearest viewer.
    pub fn lod(&self, agent: AgentId) -> Result<AgentLod, Error> {
        let lod = &self.buffers.lod;
        let row = self.row(agent)?;
        let distance = self.store.get(lod.distance)[row];
        Ok(AgentLod {
            tier: self.store.get(lod.tier)[row],
            pinned: self.store.get(lod.pinned)[row] != 0,
            viewer: distance.is_finite().then(|| self.store.get(lod.viewer)[row].into()),
            distance,
        })
    }

    /// Every agent's tier, in the order of [`agent_ids`](Self::agent_ids).
    pub fn tiers(&self) -> &[u8] {
        self.store.get(self.buffers.lod.tier)
    }

    /// How many agents each tier holds.
    pub fn agents_per_tier(&self) -> [u32; MAX_TIERS] {
        let mut counts = [0; MAX_TIERS];
        for (tier, count) in (0..).zip(&mut counts[..self.def.lod.tiers.len()]) {
            // Sums of bytes vectorise.
            let count_in = |run: &[u8]| run.iter().map(|&found| u8::from(found == tier)).sum::<u8>();
            *count = self.tiers().chunks(128).map(|run| u32::from(count_in(run))).sum();
        }
        counts
    }

    /// The ids of the ranking's columns.
    pub fn lod_columns(&self) -> LodColumns {
        LodColumns { tier: self.buffers.lod.tier, distance: self.buffers.lod.distance }
    }

    /// A viewer's [nearest agents](crate::LodDef::listed_agents) at the start of the last frame, nearest first.
    pub fn nearest_agents(&self, viewer: usize) -> Result<impl Iterator<Item = RankedAgent> + '_, Error> {
        self.check_viewer(viewer)?;
        let lod = &self.buffers.lod;
        let list = &self.store.get(lod.nearest)[viewer * lod.list_len..];
        let len = self.store.get(lod.rankings)[viewer].len as usize;
        Ok(list[..len].iter().copied().filter(|entry| self.contains(entry.agent)))
    }

    /// Replaces the contents of `ranking` with every agent that is nearer to this viewer than to any other, in the
    /// order of their last measured distances. It reads every agent and sorts those.
    pub fn agents_by_distance(&self, viewer: usize, ranking: &mut Vec<RankedAgent>) -> Result<(), Error> {
        self.check_viewer(viewer)?;
        let lod = &self.buffers.lod;
        let rows = self.agent_ids().iter().zip(self.store.get(lod.distance)).zip(self.store.get(lod.viewer));
        let own = rows.filter(|&(_, &nearest)| usize::from(nearest) == viewer);
        ranking.clear();
        ranking.extend(own.map(|((&agent, &distance), _)| RankedAgent { agent, distance }));
        ranking.sort_unstable_by_key(|entry| (entry.distance.to_bits(), entry.agent));
        Ok(())
    }

    /// Holds the agent in a tier, or with `None` hands it back to the ranking.
    pub fn pin_tier(&mut self, agent: AgentId, tier: Option<u8>) -> Result<(), Error> {
        let lod = self.buffers.lod;
        let row = self.row(agent)?;
        if let Some(tier) = tier {
            self.def.lod.check_tier("tier", tier).map_err(|error| error.for_agent(agent))?;
            self.store.get_mut(lod.tier)[row] = tier;
        }
        self.store.get_mut(lod.pinned)[row] = tier.is_some().into();
        self.rank_at_once(row, false);
        Ok(())
    }

    /// Slows the tiers, furthest first, so that a frame moves this many bodies on average. None waits more than 64
    /// frames, and none loses speed. [`TimeQuota`](crate::TimeQuota) finds the count from milliseconds.
    pub fn set_move_budget(&mut self, bodies: Option<u32>) {
        self.store.get_mut(self.buffers.lod.control)[0].move_budget = bodies.unwrap_or(u32::MAX);
    }

    /// See [`set_move_budget`](Self::set_move_budget).
    pub fn move_budget(&self) -> Option<u32> {
        Some(self.store.get(self.buffers.lod.control)[0].move_budget).filter(|&bodies| bodies != u32::MAX)
    }

    fn check_viewer(&self, viewer: usize) -> Result<(), Error> {
        let expected = "below the number of viewers";
        let refusal = Error::InvalidValue { agent: None, field: "viewer", value: viewer as f32, expected };
        if viewer < self.viewers().len() { Ok(()) } else { Err(refusal) }
    }

    /// Measures one agent without waiting for the scan.
    pub(super) fn rank_at_once(&mut self, row: usize, with_hysteresis: bool) {
        let lod = self.buffers.lod;
        let feet = self.buffers.agents.position(&self.store, row);
        let mut distance = [0.0];
        let mut viewer = [0];
        scan::measure(
            &self.kernels,
            self.viewers(),
            [&[feet.x], &[feet.y], &[feet.z]],
            &mut distance,
            &mut viewer,
        );
        self.store.get_mut(lod.distance)[row] = distance[0];
        self.store.get_mut(lod.viewer)[row] = viewer[0];
        if self.store.get(lod.pinned)[row] != 0 {
            return;
        }
        self.store.get_mut(lod.tier)[row] = if self.viewers().is_empty() {
            self.def.lod.tier_without_viewers
        } else {
            let edges = Edges::new(&self.def.lod, &self.store.get(lod.rankings)[usize::from(viewer[0])]);
            if with_hysteresis {
                edges.next_tier(self.tiers()[row], distance[0])
            } else {
                edges.tier_at(distance[0])
            }
        };
    }
}
