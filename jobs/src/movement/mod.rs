//! Bodies that walk paths and never overlap.
//!
//! | job | does, for each body whose turn it is |
//! |---|---|
//! | `movement.select` | decides whose turn it is |
//! | `movement.steer` | follows the path, dodges, gives way and slides round neighbours |
//! | `movement.sweep` | takes the step through the level |
//! | `movement.collide` | tests the step against everyone else's, and sends it back if it must |
//! | `movement.propagate` | sends back whoever was stepping into a place that is no longer vacated |
//! | `movement.commit` | writes the agent's position, and reports events |
//!
//! One grid of the frame's starting positions serves both steering and collision.

mod api;
mod body;
mod collide;
mod commit;
mod def;
mod drawn;
mod nearby;
mod neighbours;
mod orders;
mod paths;
mod propagate;
mod report;
mod route;
mod select;
mod stage;
mod steer;
mod sweep;

use throng_runtime::{Buffer, ChunkList, Layout};

pub use api::BodyState;
use body::{Clock, Presence, Shared, Step, Walker};
pub(crate) use collide::collide_job;
use collide::{Dependency, Fate};
pub(crate) use commit::commit_job;
pub use def::{BodyDef, CollisionMode, MovementDef};
use drawn::Trail;
use paths::Waypoint;
pub(crate) use propagate::propagate_job;
use report::Events;
pub use report::{MovementEvent, MovementEventKind, MovementStats};
pub(crate) use select::{plan_job, select_job};
pub(crate) use stage::MovementStage;
pub(crate) use steer::steer_job;
pub(crate) use sweep::sweep_job;

use crate::WorldDef;
use crate::agents::Agents;
use crate::controller::CharacterState;
use crate::grid::{Grid, GridSource};
use crate::lod::Pace;
use crate::stages::Buffers;

/// Rows of the bodies table in one chunk of every movement job.
const CHUNK_ROWS: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct MovementBuffers {
    // Columns of the bodies table.
    presence: Buffer<Presence>,
    walkers: Buffer<Walker>,
    clocks: Buffer<Clock>,
    characters: Buffer<CharacterState>,
    trails: Buffer<Trail>,

    shared: Buffer<Shared>,
    waypoints: Buffer<Waypoint>,

    // Scratch. `steps` and `fates` hold something only in the rows of this frame's movers.
    pace: Buffer<Pace>,
    /// One bit for each body: whether it moves in this frame.
    movers: Buffer<u64>,
    grid: Grid,
    steps: Buffer<Step>,
    fates: Buffer<Fate>,
    /// `dependencies_per_chunk` for each chunk.
    dependencies: Buffer<Dependency>,
    dependencies_per_chunk: usize,
    events: ChunkList<Events>,
    /// One entry for each chunk of the job that counts.
    swept: ChunkList<MovementStats>,
    collided: ChunkList<MovementStats>,
    propagated: ChunkList<MovementStats>,
}

impl MovementBuffers {
    pub(crate) fn declare(layout: &mut Layout, agents: &Agents, def: &WorldDef) -> Self {
        let (table, settings) = (agents.bodies.table, &def.movement);
        let rows = layout.capacity(table) as usize;
        let chunks = rows.div_ceil(CHUNK_ROWS);
        let dependencies_per_chunk = settings.dependencies_per_body as usize * CHUNK_ROWS;
        Self {
            presence: layout.column(table, "bodies.presence"),
            walkers: layout.column(table, "bodies.walker"),
            clocks: layout.column(table, "bodies.clock"),
            characters: layout.column(table, "bodies.character"),
            trails: layout.column(table, "bodies.trail"),
            shared: layout.state("movement.shared", 1),
            waypoints: layout.state("movement.waypoints", def.capacity.waypoint_slots() as usize),
            pace: layout.scratch("movement.pace", 1),
            movers: layout.scratch("movement.movers", chunks * select::CHUNK_WORDS),
            grid: Grid::declare(layout, "movement.grid", table, settings.cell_size, 0.5),
            steps: layout.scratch_column(table, "movement.steps"),
            fates: layout.scratch_column(table, "movement.fates"),
            dependencies: layout.scratch("movement.dependencies", chunks * dependencies_per_chunk),
            dependencies_per_chunk,
            events: ChunkList::declare(layout, "movement.events", chunks, CHUNK_ROWS),
            swept: ChunkList::declare(layout, "movement.swept", chunks, 1),
            collided: ChunkList::declare(layout, "movement.collided", chunks, 1),
            propagated: ChunkList::declare(layout, "movement.propagated", 1, 1),
        }
    }
}

/// The jobs that build the grid. The last is `movement.grid`.
pub(crate) fn grid_jobs(buffers: &Buffers, after: &[&str]) -> [crate::JobDef; 3] {
    let agents = &buffers.agents;
    buffers
        .movement
        .grid
        .jobs(GridSource { x: agents.x, z: agents.z, places: agents.bodies.agent_row }, after)
}
