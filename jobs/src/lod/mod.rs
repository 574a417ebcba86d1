//! Level of detail: how far each agent is from a viewer, and so how often it moves.
//!
//! `lod.scan` refreshes a slice of the distances, `lod.rank` lists each viewer's nearest agents, and `lod.tiers`
//! turns the fresh distances into tiers. It all lives on the agents table, so it works without bodies.

mod api;
mod def;
mod pace;
mod quota;
mod rank;
mod scan;
mod stage;
mod tiers;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, Layout};

pub use api::{AgentLod, LodColumns, RankedAgent};
pub use def::{LodDef, LodTier, MAX_TIERS, MAX_VIEWERS};
pub(crate) use pace::Pace;
pub use quota::TimeQuota;
pub(crate) use rank::rank_job;
pub(crate) use scan::scan_job;
pub(crate) use stage::LodStage;
pub(crate) use tiers::tiers_job;

use crate::agents::Agents;

/// Rows that are scanned together. They are close in space, so they share a rate.
const BLOCK_ROWS: usize = 64;
const CHUNK_ROWS: usize = 64 * BLOCK_ROWS;

/// What the host has set.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LodControl {
    /// The frame that scans every agent, because the viewers jumped.
    full_scan_frame: u64,
    pub(crate) viewers: u32,
    /// Body updates a frame, or `u32::MAX`.
    pub(crate) move_budget: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Block {
    least_distance: f32,
    scanned: u32,
}

/// What `lod.rank` keeps about one viewer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ranking {
    len: u32,
    /// For each tier, the distance at which its count runs out, or infinity.
    count_edges: [f32; MAX_TIERS],
}

impl Ranking {
    const EMPTY: Self = Self { len: 0, count_edges: [f32::INFINITY; MAX_TIERS] };
}

#[derive(Clone, Copy)]
pub(crate) struct LodBuffers {
    /// Agents: metres to the nearest viewer, or infinity. Written by `lod.scan`.
    pub(crate) distance: Buffer<f32>,
    /// Agents: the tier. Written by `lod.tiers`.
    pub(crate) tier: Buffer<u8>,
    /// Agents: the nearest viewer.
    viewer: Buffer<u8>,
    /// Agents: 1 where the host has fixed the tier.
    pinned: Buffer<u8>,
    pub(crate) control: Buffer<LodControl>,
    pub(crate) viewers: Buffer<Vec3>,
    rankings: Buffer<Ranking>,
    /// `list_len` for each viewer.
    nearest: Buffer<RankedAgent>,
    list_len: usize,
    blocks: Buffer<Block>,
    /// Twice `list_len` for each viewer.
    candidates: Buffer<u64>,
}

impl LodBuffers {
    pub(crate) fn declare(layout: &mut Layout, agents: &Agents, def: &LodDef) -> Self {
        let table = agents.table();
        let viewers = def.max_viewers as usize;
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
