//! Questions about where agents are: in a sphere or a cone, nearest, along a line, and touching.
//!
//! | job | does |
//! |---|---|
//! | `queries.index` | files every agent by cell and by faction, where the frame has left it |
//! | `queries.stops` | finds who stopped each move that was cut short |
//!
//! Hooks keep the index right between frames. It is scratch, and no answer depends on the order within it. Until the
//! host enables queries, neither the jobs nor the hooks run, and the buffers are empty.

mod api;
mod batch;
mod best;
mod cast;
mod cone;
mod contacts;
mod cylinder;
mod def;
mod hooks;
mod index;
mod rebuild;
mod search;
mod stops;

use throng_runtime::{Buffer, Layout};

use self::stops::Stops;
use crate::agents::Agents;
use crate::movement::Movement;

pub use api::Queries;
pub use def::{Contact, Filter, Found, Hit, Neighbour, Search};

#[derive(Clone, Copy)]
pub(crate) struct QueryStage {
    pub is_enabled: bool,
    agents: Agents,
    movement: Movement,
    /// The words of an [`Index`](index::Index).
    index: Buffer<u32>,
    stops: Stops,
}

impl QueryStage {
    pub fn declare(layout: &mut Layout, is_enabled: bool, agents: Agents, movement: Movement) -> Self {
        let words = index::words_for(layout.capacity(agents.table()) as usize);
        let bodies = layout.capacity(agents.bodies.table) as usize;
        Self {
            is_enabled,
            agents,
            movement,
            index: layout.scratch("queries.index", if is_enabled { words } else { 0 }),
            stops: Stops::declare(layout, is_enabled.then_some(bodies)),
        }
    }
}
