//! Sight: who sees whom, under a budget, with events and memories. docs/perception.md is the guide.
//!
//! A frame picks the perceivers that look (`schedule`, by `phases` or by `budget`), and puts the `targets` near them in
//! a grid. Each `look` goes through its cone nearest first until it sees enough (`search`), and that becomes its watch
//! list and its events (`outcome`). Then noises and damage arrive, and old memories run out (`reports`).

mod answers;
mod api;
mod batch;
mod budget;
mod def;
mod draw;
mod events;
mod explain;
mod field;
mod hooks;
mod list;
mod load;
mod look;
mod moment;
mod outcome;
mod phases;
mod profiles;
mod queries;
mod records;
mod reports;
mod save;
pub(crate) mod saved;
mod schedule;
mod search;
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
pub(crate) use field::SightLines;
pub(crate) use profiles::Stature;
pub use queries::QueryId;
pub use settings::{PerceptionDef, SightBudget, SightPriority};
pub use stats::{SightStats, SightTotals};

/// In this frame a perceiver of some faction saw a row of the agents table, and is aware of it.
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

/// A noise or damage that made perceivers of `factions` aware of its source in this frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Alert {
    /// The source, which may have despawned.
    pub target: AgentId,
    pub position: [f32; 3],
    /// See [`MemorySource::from_code`].
    pub source: u32,
    pub factions: u64,
    /// A belief from sight that is younger than this may be of a target that is still seen, and outranks the alert.
    pub sight_seconds: f32,
    pub spare: u32,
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
        self.state.targets.grid
    }

    pub fn outputs(&self) -> SightOutputs {
        SightOutputs {
            wants: self.state.wants,
            sighted: self.state.looks.sighted,
            alerts: self.state.reports.alerts,
        }
    }
}
