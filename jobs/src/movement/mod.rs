//! Bodies that walk paths and never overlap.
//!
//! | job | does, for each body whose turn it is |
//! |---|---|
//! | `movement.carry` | moves it with the obstacles that carry or push it, whether or not it is its turn |
//! | `movement.select`, `movement.turns` | decide whose turn it is, and list them |
//! | `movement.outliers` | sorts giants and piles into grids of their own |
//! | `movement.steer` | follows the path, dodges, gives way and slides round neighbours |
//! | `movement.sweep` | takes the step through the level |
//! | `movement.collide` | tests the step against everyone else's, and sends it back if it must |
//! | `movement.propagate` | sends back whoever was stepping into a place that is no longer vacated |
//! | `movement.commit` | writes the agent's position, and reports events |
//!
//! Steering searches one loose grid of the frame's starting positions, and hands collision the pairs that are close.

mod api;
mod arrival;
mod body;
mod carry;
mod collide;
mod commit;
mod def;
mod draw;
mod drawn;
mod drive;
mod events;
mod explain;
mod extents;
mod hooks;
mod impulses;
mod making_way;
mod movers;
mod nearby;
mod neighbours;
mod orders;
mod outliers;
mod paths;
mod piles;
mod probe;
mod propagate;
mod proposals;
mod recovery;
mod rehearsal;
mod result;
mod route;
mod routed;
pub(crate) mod save;
mod select;
mod setbacks;
mod state;
mod stats;
mod steer;
mod sweep;
mod validate;

use throng_runtime::{Layout, Store};

use self::state::MovementState;
use crate::agents::{Agents, RowOrder};
use crate::base::{Capacity, Error};
use crate::grid::Grid;
use crate::inputs::StageJob;
use crate::lod::{Lod, LodState, Pace};
use crate::obstacles::Obstacles;

pub use api::BodyState;
pub use def::{BodyDef, CollisionMode, MovementDef};
pub use events::{MovementEvent, MovementEventKind};
pub use explain::{Activity, Barrier, MovementExplainer, MovementExplanation};
pub(crate) use extents::{Extent, Extents};
pub(crate) use routed::{PathEnd, Walking};
pub use stats::MovementStats;

#[derive(Clone, Copy)]
pub(crate) struct Movement {
    def: MovementDef,
    agents: Agents,
    obstacles: Obstacles,
    lod: LodState,
    /// The tiers' intervals while no budget slows them.
    full_pace: Pace,
    state: MovementState,
}

impl Movement {
    pub fn declare(
        layout: &mut Layout,
        def: &MovementDef,
        capacity: &Capacity,
        agents: Agents,
        obstacles: Obstacles,
        lod: &Lod,
    ) -> Result<Self, Error> {
        def.validate()?;
        let state = MovementState::declare(layout, &agents, def, capacity);
        Ok(Self {
            def: *def,
            agents,
            obstacles,
            lod: lod.state,
            full_pace: Pace::unthrottled(&lod.def),
            state,
        })
    }

    pub fn grid(&self) -> Grid {
        self.state.grid
    }

    pub fn grid_upkeep_job(&self, order: &RowOrder) -> StageJob {
        self.state.upkeep.job(&self.state.grid, order.swapped_bodies)
    }

    /// For when positions change behind the stage's back.
    pub fn discard_grid(&self, store: &mut Store) {
        self.state.upkeep.discard(store);
    }
}
