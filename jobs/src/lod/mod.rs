//! Level of detail: how far each agent is from a viewer, and so how often it moves.
//!
//! `lod.scan` refreshes a slice of the distances, `lod.rank` lists each viewer's nearest agents, and `lod.tiers`
//! turns the fresh distances into tiers. It all lives on the agents table, so it works without bodies.

mod api;
mod def;
mod draw;
mod hooks;
mod pace;
mod rank;
pub(crate) mod save;
mod scan;
mod state;
mod stats;
mod tiers;
mod validate;

use throng_runtime::Layout;

use crate::agents::Agents;
use crate::base::{Capacity, Error, WorldClock};

pub use api::{AgentLod, LodColumns, RankedAgent};
pub use def::{LodDef, LodTier, MAX_TIERS, MAX_VIEWERS};
pub(crate) use pace::Pace;
pub(crate) use state::LodState;

/// Rows that are scanned together. They are close in space, so they share a rate.
const BLOCK_ROWS: usize = 64;
const CHUNK_ROWS: usize = 64 * BLOCK_ROWS;

#[derive(Clone)]
pub(crate) struct Lod {
    pub def: LodDef,
    pub clock: WorldClock,
    pub agents: Agents,
    pub state: LodState,
}

impl Lod {
    pub fn declare(
        layout: &mut Layout,
        def: &LodDef,
        capacity: &Capacity,
        clock: WorldClock,
        agents: Agents,
    ) -> Result<Self, Error> {
        def.validate()?;
        Ok(Self { def: def.clone(), clock, agents, state: LodState::declare(layout, &agents, def, capacity) })
    }
}
