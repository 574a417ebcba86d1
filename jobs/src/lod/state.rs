//! The columns of level of detail.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, Layout};

use super::BLOCK_ROWS;
use super::api::RankedAgent;
use super::def::{LodDef, MAX_TIERS};
use crate::agents::Agents;
use crate::base::Capacity;

/// What the host has set.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LodControl {
    /// The frame that scans every agent, because the viewers jumped.
    pub(super) full_scan_frame: u64,
    pub(crate) viewers: u32,
    /// Body updates a frame, or `u32::MAX`.
    pub(crate) move_budget: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub(super) least_distance: f32,
    pub(super) scanned: u32,
}

/// What `lod.rank` keeps about one viewer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Ranking {
    pub(super) len: u32,
    /// For each tier, the distance at which its count runs out, or infinity.
    pub(super) count_edges: [f32; MAX_TIERS],
}

impl Ranking {
    pub(super) const EMPTY: Self = Self { len: 0, count_edges: [f32::INFINITY; MAX_TIERS] };
}

#[derive(Clone, Copy)]
pub(crate) struct LodState {
    /// Agents: metres to the nearest viewer, or infinity. Written by `lod.scan`.
    pub(crate) distance: Buffer<f32>,
    /// Agents: the tier. Written by `lod.tiers`.
    pub(crate) tier: Buffer<u8>,
    /// Agents: the nearest viewer.
    pub(super) viewer: Buffer<u16>,
    /// Agents: 1 where the host has fixed the tier.
    pub(super) pinned: Buffer<u8>,
    pub(crate) control: Buffer<LodControl>,
    pub(crate) viewers: Buffer<Vec3>,
    pub(super) rankings: Buffer<Ranking>,
    /// `list_len` for each viewer.
    pub(super) nearest: Buffer<RankedAgent>,
    pub(super) list_len: usize,
    pub(super) blocks: Buffer<Block>,
    /// Twice `list_len` for each viewer.
    pub(super) candidates: Buffer<u64>,
}

impl LodState {
    pub(crate) fn declare(layout: &mut Layout, agents: &Agents, def: &LodDef, capacity: &Capacity) -> Self {
        let table = agents.table();
        let viewers = def.max_viewers.max(capacity.viewers) as usize;
        let list_len = def.list_len() as usize;
        Self {
            distance: layout.column(table, "lod.distance"),
            tier: layout.column(table, "lod.tier"),
            viewer: layout.column(table, "lod.viewer"),
            pinned: layout.column(table, "lod.pinned"),
            control: layout.state("lod.control", 1),
            viewers: layout.state("lod.viewers", viewers),
            rankings: layout.state("lod.rankings", viewers),
            nearest: layout.state("lod.nearest", viewers * list_len),
            list_len,
            blocks: layout.scratch("lod.blocks", (layout.capacity(table) as usize).div_ceil(BLOCK_ROWS)),
            candidates: layout.scratch("lod.candidates", viewers * list_len * 2),
        }
    }
}
