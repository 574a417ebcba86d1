//! Sight: who sees whom, under a budget, with events and memories. docs/perception.md is the guide.
//!
//! A frame puts the targets in a grid (`targets`), picks the perceivers that look (`schedule`, by `phases` or by
//! `budget`), finds the targets that each follows (`cull`), traces them (`rays`), and ages the memories (`memory`).

mod answers;
mod api;
mod batch;
mod budget;
mod cull;
mod def;
mod draw;
mod events;
mod explain;
mod hooks;
mod list;
mod load;
mod memory;
mod outcome;
mod packed;
mod pairs;
mod phases;
mod profiles;
mod queries;
mod rays;
mod records;
mod save;
pub(crate) mod saved;
mod schedule;
mod settings;
mod state;
mod stats;
mod subjects;
mod targets;
mod validate;

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Buffer, ChunkList, Layout};

use self::state::SightState;
use crate::agents::Agents;
use crate::base::{AgentId, Capacity, Error, WorldClock};
use crate::grid::Grid;
use crate::lod::Lod;
use crate::obstacles::Obstacles;

pub(crate) use answers::Results;
pub use answers::{Memory, MemorySource, Sighting, Visibility};
pub use def::{SightDef, TargetDef, TargetPoints};
pub use events::{LostReason, SightEvent, SightEventKind};
pub use explain::{Decision, Explanation};
pub use queries::QueryId;
pub use settings::{PerceptionDef, SightBudget, SightPriority};
pub use stats::{SightStats, SightTotals};

/// A perceiver of some faction saw a row of the agents table in this frame.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Sighted(u32);

impl Sighted {
    /// Its bit in a table that has a bit for each faction in each row.
    #[inline]
    pub(crate) fn bit(self) -> usize {
        self.0 as usize
    }
}

/// A noise or damage that reached perceivers of `factions` in this frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Alert {
    /// The source, which may have despawned.
    pub target: AgentId,
    pub position: [f32; 3],
    /// See [`MemorySource::from_code`].
    pub source: u32,
    pub factions: u64,
}

/// What the blackboard reads.
#[derive(Clone, Copy)]
pub(crate) struct SightOutputs {
    /// For each faction, a bit for each faction that it wants to see.
    pub wants: Buffer<u64>,
    /// What was seen in this frame, with few repeats. Written by `sight.rays`.
    pub sighted: ChunkList<Sighted>,
    /// Written by `sight.finish`.
    pub alerts: ChunkList<Alert>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sight {
    def: PerceptionDef,
    clock: WorldClock,
    agents: Agents,
    obstacles: Obstacles,
    /// A column of the agents table, which `lod.scan` writes.
    viewer_distances: Buffer<f32>,
    state: SightState,
}

impl Sight {
    pub fn declare(
        layout: &mut Layout,
        def: &PerceptionDef,
        capacity: &Capacity,
        clock: WorldClock,
        agents: Agents,
        obstacles: Obstacles,
        lod: &Lod,
    ) -> Result<Self, Error> {
        def.validate()?;
        let state = SightState::declare(layout, def, capacity, &agents);
        Ok(Self { def: *def, clock, agents, obstacles, viewer_distances: lod.state.distance, state })
    }

    pub fn grid(&self) -> Grid {
        self.state.grid.grid
    }

    pub fn outputs(&self) -> SightOutputs {
        SightOutputs {
            wants: self.state.wants,
            sighted: self.state.looks.sighted,
            alerts: self.state.reports.alerts,
        }
    }
}
