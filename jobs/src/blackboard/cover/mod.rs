//! Cover points, and whether each hides a faction from every threat that it knows of.

mod api;
mod check;
mod checker;
mod claims;
mod field;
mod index;
mod save;
mod schedule;
mod types;
mod walls;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, ChunkList, KeyedTable, Layout};

use self::walls::Walls;
use super::Stance;
use super::def::BlackboardDef;
use crate::base::{AgentId, Capacity, CoverId};

pub(crate) use field::CoverLines;
pub use types::{Cover, CoverDef, CoverEvent, CoverEventKind, CoverStatus, Validity};

/// Points checked in one chunk.
const CHUNK_POINTS: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Point {
    pub(super) position: Vec3,
    /// The slots, plus one, of its neighbours in its cell's list; 0 at an end.
    previous: u32,
    next: u32,
}

/// The outcome of a point's last check.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Answer {
    /// For each stance, the factions for which it is exposed. Standing includes crouched.
    pub(super) exposed: [u64; 2],
    /// How many frames had run after the check. 0 if there has been none.
    pub(super) frames_run: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Claim {
    pub(super) agent: AgentId,
    faction: u8,
    stance: u8,
    /// 1 from the claimant's event until the point is found valid again.
    warned: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Exposure {
    agent: AgentId,
    cover: CoverId,
    threat: AgentId,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    pub(super) checks: u64,
    pub(super) queries: u64,
    pub(super) answered_by_field: u64,
}

#[derive(Clone, Copy)]
pub(super) struct CoverBuffers {
    keys: KeyedTable,
    pub(super) points: Buffer<Point>,
    user_data: Buffer<u64>,
    pub(super) answers: Buffer<Answer>,
    pub(super) claims: Buffer<Claim>,
    /// For each point and each faction that uses cover, the threat that last exposed it.
    exposers: Buffer<AgentId>,
    walls: Buffer<Walls>,
    /// For each cell of the index, the slot of its first point, plus one.
    cell_heads: Buffer<u32>,
    /// For each agent's slot, the slot of the point that it has claimed, plus one.
    claim_of_agent: Buffer<u32>,
    /// One bit for each agent's slot.
    seekers: Buffer<u64>,
    /// The slots at which the claimed boost and the nearby boost go on.
    cursors: Buffer<u32>,
    /// Holds the frame's stamp for points near a viewer or a seeker.
    nearby: Buffer<u64>,
    /// The rows to check in this frame, and how many they are.
    due: Buffer<u32>,
    due_count: Buffer<u32>,
    exposures: ChunkList<Exposure>,
    pub(super) tallies: ChunkList<Tally>,
}

impl CoverBuffers {
    pub(super) fn declare(layout: &mut Layout, def: &BlackboardDef, capacity: &Capacity) -> Self {
        let points = capacity.cover_points;
        let agents = capacity.agents as usize;
        let keys = KeyedTable::declare(layout, "cover", points);
        let table = keys.table;
        let chunks = (points as usize).div_ceil(CHUNK_POINTS);
        let if_cover = |len: usize| if points > 0 { len } else { 0 };
        let factions = def.cover.factions.count_ones() as usize;
        Self {
            keys,
            points: layout.column(table, "cover.points"),
            user_data: layout.column(table, "cover.user_data"),
            answers: layout.column(table, "cover.answers"),
            claims: layout.column(table, "cover.claims"),
            exposers: layout.wide_column(table, "cover.exposers", factions),
            walls: layout.column(table, "cover.walls"),
            cell_heads: layout.state("cover.cell_heads", if_cover(index::CELLS)),
            claim_of_agent: layout.state("cover.claim_of_agent", if_cover(agents)),
            seekers: layout.state("cover.seekers", agents.div_ceil(64)),
            cursors: layout.state("cover.cursors", 2),
            nearby: layout.scratch_column(table, "cover.nearby"),
            due: layout.scratch_column(table, "cover.due"),
            due_count: layout.scratch("cover.due_count", 1),
            exposures: ChunkList::declare(layout, "cover.exposures", chunks, CHUNK_POINTS),
            tallies: ChunkList::declare(layout, "cover.tallies", chunks, 1),
        }
    }
}
