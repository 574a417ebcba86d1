//! Finds each body's way to its goal, and hands movement the corners.
//!
//! | job | does |
//! |---|---|
//! | `routes.carve` | cuts obstacles that stand still out of the mesh, and mends it where they have left |
//! | `routes.aim` | looks at the routes that are due: reads a shared field, takes a straight line, or asks for a search |
//! | `routes.search` | gives a field to a goal that many ask for, and runs A* for the others in turn |
//! | `routes.fields` | floods each field from its goal: near it at once, and the rest over many frames |
//! | `routes.orders` | gives the bodies their new paths, and moves those that are on links |

mod aim;
mod api;
mod carve;
mod def;
mod draw;
mod fields;
mod hooks;
mod links;
mod orders;
mod route;
mod save;
mod search;
mod state;
mod stats;
mod validate;

use throng_runtime::Layout;

use self::state::RoutesState;
use crate::agents::Agents;
use crate::base::{Capacity, Error, WorldClock};
use crate::movement::Movement;
use crate::obstacles::Obstacles;

pub(crate) use api::Destination;
pub use api::{RouteState, RouteStatus};
pub use def::RoutesDef;
pub use links::LinkState;
pub use stats::RouteStats;

#[derive(Clone, Copy)]
pub(crate) struct Routes {
    def: RoutesDef,
    clock: WorldClock,
    agents: Agents,
    obstacles: Obstacles,
    movement: Movement,
    state: RoutesState,
}

impl Routes {
    pub fn declare(
        layout: &mut Layout,
        def: &RoutesDef,
        capacity: &Capacity,
        clock: WorldClock,
        agents: Agents,
        obstacles: Obstacles,
        movement: Movement,
    ) -> Result<Self, Error> {
        def.validate()?;
        Ok(Self {
            def: *def,
            clock,
            agents,
            obstacles,
            movement,
            state: RoutesState::declare(layout, def, capacity),
        })
    }
}
