//! What each faction knows: its threats, and which cover hides from them.
//!
//! `blackboard.mark`, `alerts` and `merge` turn what sight found into beliefs. `blackboard.boost` and `schedule` choose
//! the cover points that are due, and `blackboard.cover` checks those against the beliefs.

mod cover;
mod def;
mod draw;
mod hooks;
pub(crate) mod save;
mod state;
mod stats;
mod threats;
mod validate;

use throng_runtime::{Buffer, Layout};

use self::cover::CoverBuffers;
use self::state::BlackboardState;
use self::threats::Threats;
use crate::agents::{Agents, RowOrder};
use crate::base::{Capacity, Error, WorldClock};
use crate::lod::{Lod, LodState};
use crate::obstacles::Obstacles;
use crate::sight::{Sight, SightOutputs};

pub(crate) use cover::CoverLines;
pub use cover::{Cover, CoverDef, CoverEvent, CoverEventKind, CoverStatus, Validity};
pub use def::{BlackboardDef, CoverRules, Stance};
pub use stats::BlackboardStats;
pub use threats::Threat;

#[derive(Clone, Copy)]
pub(crate) struct Blackboard {
    def: BlackboardDef,
    clock: WorldClock,
    agents: Agents,
    /// See [`RowOrder::reordered`].
    reordered: Buffer<u8>,
    obstacles: Obstacles,
    lod: LodState,
    sight: SightOutputs,
    state: BlackboardState,
}

impl Blackboard {
    pub fn declare(
        layout: &mut Layout,
        def: &BlackboardDef,
        capacity: &Capacity,
        order: &RowOrder,
        obstacles: Obstacles,
        lod: &Lod,
        sight: &Sight,
    ) -> Result<Self, Error> {
        def.validate()?;
        let Lod { clock, agents, .. } = *lod;
        let state = BlackboardState {
            threats: Threats::declare(layout, agents.table(), def.room(capacity)),
            cover: CoverBuffers::declare(layout, def, capacity),
        };
        Ok(Self {
            def: *def,
            clock,
            agents,
            reordered: order.reordered,
            obstacles,
            lod: lod.state,
            sight: sight.outputs(),
            state,
        })
    }
}
