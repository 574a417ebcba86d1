//! Viewers, the ranking, pins and the move budget.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::{Buffer, Store};

use super::state::Ranking;
use super::tiers::Edges;
use super::{Lod, MAX_TIERS, MAX_VIEWERS, scan};
use crate::base::{AgentId, Capacity, Error, check};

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

impl Lod {
    /// `capacity`, with room for `count` viewers.
    pub fn room_for_viewers(&self, capacity: Capacity, count: usize) -> Result<Capacity, Error> {
        let count = u32::try_from(count).unwrap_or(u32::MAX);
        check::count("viewers", count, 0..=MAX_VIEWERS as u32, "16384 at most")?;
        let fits = count <= self.def.max_viewers.max(capacity.viewers);
        Ok(if fits { capacity } else { Capacity { viewers: count.next_power_of_two(), ..capacity } })
    }

    pub fn check_viewers(viewers: &[Vec3]) -> Result<(), Error> {
        viewers.iter().try_for_each(|&viewer| check::position("viewer", viewer))
    }

    /// They have been checked, and there is room for them.
    pub fn write_viewers(&self, store: &mut Store, viewers: &[Vec3]) {
        let lod = self.state;
        let before = self.viewers(store);
        let jumped = |(old, new): (&Vec3, &Vec3)| old.distance_squared(*new) > VIEWER_JUMP * VIEWER_JUMP;
        let full_scan = before.len() != viewers.len() || before.iter().zip(viewers).any(jumped);
        let known = before.len().min(viewers.len());
        let frame = self.clock.frame(store);

        store.get_mut(lod.viewers)[..viewers.len()].copy_from_slice(viewers);
        store.get_mut(lod.rankings)[known..viewers.len()].fill(Ranking::EMPTY);
        let control = &mut store.get_mut(lod.control)[0];
        control.viewers = viewers.len() as u32;
        if full_scan {
            control.full_scan_frame = frame;
        }
    }

    #[inline]
    pub fn viewers<'a>(&'a self, store: &'a Store) -> &'a [Vec3] {
        let lod = &self.state;
        &store.get(lod.viewers)[..store.get(lod.control)[0].viewers as usize]
    }

    pub fn lod(&self, store: &Store, agent: AgentId) -> Result<AgentLod, Error> {
        let lod = &self.state;
        let row = self.agents.row(store, agent)?;
        let distance = store.get(lod.distance)[row];
        Ok(AgentLod {
            tier: store.get(lod.tier)[row],
            pinned: store.get(lod.pinned)[row] != 0,
            viewer: distance.is_finite().then(|| store.get(lod.viewer)[row].into()),
            distance,
        })
    }

    pub fn agents_per_tier(&self, store: &Store) -> [u32; MAX_TIERS] {
        let mut counts = [0; MAX_TIERS];
        for (tier, count) in (0..).zip(&mut counts[..self.def.tiers.len()]) {
            // Sums of bytes vectorise.
            let count_in = |run: &[u8]| run.iter().map(|&found| u8::from(found == tier)).sum::<u8>();
            *count = store.get(self.state.tier).chunks(128).map(|run| u32::from(count_in(run))).sum();
        }
        counts
    }

    pub fn nearest_agents<'a>(
        &'a self,
        store: &'a Store,
        viewer: usize,
    ) -> Result<impl Iterator<Item = RankedAgent> + use<'a>, Error> {
        self.check_viewer(store, viewer)?;
        let lod = &self.state;
        let list = &store.get(lod.nearest)[viewer * lod.list_len..];
        let len = store.get(lod.rankings)[viewer].len as usize;
        Ok(list[..len].iter().copied().filter(|entry| self.agents.row(store, entry.agent).is_ok()))
    }

    pub fn agents_by_distance(
        &self,
        store: &Store,
        viewer: usize,
        ranking: &mut Vec<RankedAgent>,
    ) -> Result<(), Error> {
        self.check_viewer(store, viewer)?;
        let lod = &self.state;
        let rows = self.agents.ids(store).iter().zip(store.get(lod.distance)).zip(store.get(lod.viewer));
        let own = rows.filter(|&(_, &nearest)| usize::from(nearest) == viewer);
        ranking.clear();
        ranking.extend(own.map(|((&agent, &distance), _)| RankedAgent { agent, distance }));
        ranking.sort_unstable_by_key(|entry| (entry.distance.to_bits(), entry.agent));
        Ok(())
    }

    pub fn pin_tier(
        &self,
        store: &mut Store,
        kernels: &KernelTable,
        agent: AgentId,
        tier: Option<u8>,
    ) -> Result<(), Error> {
        let lod = self.state;
        let row = self.agents.row(store, agent)?;
        if let Some(tier) = tier {
            self.def.check_tier("tier", tier).map_err(|error| error.for_agent(agent))?;
            store.get_mut(lod.tier)[row] = tier;
        }
        store.get_mut(lod.pinned)[row] = tier.is_some().into();
        self.rank_at_once(store, kernels, row, false);
        Ok(())
    }

    pub fn set_move_budget(&self, store: &mut Store, bodies: Option<u32>) {
        store.get_mut(self.state.control)[0].move_budget = bodies.unwrap_or(u32::MAX);
    }

    pub fn move_budget(&self, store: &Store) -> Option<u32> {
        Some(store.get(self.state.control)[0].move_budget).filter(|&bodies| bodies != u32::MAX)
    }

    fn check_viewer(&self, store: &Store, viewer: usize) -> Result<(), Error> {
        let expected = "below the number of viewers";
        let refusal = Error::InvalidValue { agent: None, field: "viewer", value: viewer as f32, expected };
        if viewer < self.viewers(store).len() { Ok(()) } else { Err(refusal) }
    }

    /// Measures one agent without waiting for the scan.
    pub(super) fn rank_at_once(
        &self,
        store: &mut Store,
        kernels: &KernelTable,
        row: usize,
        with_hysteresis: bool,
    ) {
        let lod = &self.state;
        let feet = self.agents.position(store, row);
        let viewers = self.viewers(store);
        let has_viewers = !viewers.is_empty();
        let mut distance = [0.0];
        let mut viewer = [0];
        scan::measure::<1>(kernels, viewers, [&[feet.x], &[feet.y], &[feet.z]], &mut distance, &mut viewer);
        store.get_mut(lod.distance)[row] = distance[0];
        store.get_mut(lod.viewer)[row] = viewer[0];
        if store.get(lod.pinned)[row] != 0 {
            return;
        }
        store.get_mut(lod.tier)[row] = if !has_viewers {
            self.def.tier_without_viewers
        } else {
            let edges = Edges::new(&self.def, &store.get(lod.rankings)[usize::from(viewer[0])]);
            if with_hysteresis {
                edges.next_tier(store.get(self.state.tier)[row], distance[0])
            } else {
                edges.tier_at(distance[0])
            }
        };
    }
}
