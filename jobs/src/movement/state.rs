//! Movement's columns.

use throng_kernels::ground::{BLOCK, GroundMoves};
use throng_runtime::{Buffer, ChunkList, Layout};

use super::arrival::Goal;
use super::body::{Clock, Presence, Shared, Step, Walker};
use super::collide::{ClosePair, Dependency, Outcome};
use super::def::MovementDef;
use super::drawn::Trail;
use super::events::Events;
use super::movers::{CHUNK_MOVERS, MoverList};
use super::outliers::Outliers;
use super::paths::Waypoint;
use super::stats::MovementStats;
use crate::agents::Agents;
use crate::base::Capacity;
use crate::controller::CharacterState;
use crate::grid::{Grid, GridSource, Upkeep};
use crate::lod::Pace;

/// The close pairs that steering can hand on, on average. Past that, collision searches for itself.
const PAIRS_PER_MOVER: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct MovementState {
    // Columns of the bodies table.
    pub(super) presence: Buffer<Presence>,
    pub(super) walkers: Buffer<Walker>,
    pub(super) goals: Buffer<Goal>,
    /// Each body's [`Class`](super::outliers::Class).
    pub(super) classes: Buffer<u8>,
    pub(super) clocks: Buffer<Clock>,
    pub(super) characters: Buffer<CharacterState>,
    pub(super) trails: Buffer<Trail>,

    pub(super) shared: Buffer<Shared>,
    pub(super) waypoints: Buffer<Waypoint>,

    pub(super) grid: Grid,
    pub(super) upkeep: Upkeep,

    // Scratch.
    pub(super) pace: Buffer<Pace>,
    pub(super) movers: MoverList,
    pub(super) outliers: Outliers,
    // By turn. A move is where a step starts, and what steering asks of it.
    pub(super) moves: Buffer<GroundMoves>,
    pub(super) steps: Buffer<Step>,
    pub(super) outcomes: Buffer<Outcome>,
    pub(super) close_pairs: ChunkList<ClosePair>,
    /// `dependencies_per_chunk` for each chunk.
    pub(super) dependencies: Buffer<Dependency>,
    pub(super) dependencies_per_chunk: usize,
    pub(super) events: ChunkList<Events>,
    /// One entry for each chunk of the job that counts.
    pub(super) swept: ChunkList<MovementStats>,
    pub(super) collided: ChunkList<MovementStats>,
    pub(super) propagated: ChunkList<MovementStats>,
}

impl MovementState {
    pub(super) fn declare(
        layout: &mut Layout,
        agents: &Agents,
        settings: &MovementDef,
        capacity: &Capacity,
    ) -> Self {
        let table = agents.bodies.table;
        let source = GridSource { x: agents.x, z: agents.z, places: agents.bodies.agent_row, factions: None };
        let rows = layout.capacity(table) as usize;
        let chunks = rows.div_ceil(CHUNK_MOVERS);
        let dependencies_per_chunk = settings.dependencies_per_body as usize * CHUNK_MOVERS;
        let classes = layout.column(table, "bodies.class");
        let upkeep = Upkeep::declare(layout, "movement.grid", table, settings.cell_size, classes);
        Self {
            presence: layout.column(table, "bodies.presence"),
            walkers: layout.column(table, "bodies.walker"),
            goals: layout.column(table, "bodies.goal"),
            classes,
            clocks: layout.column(table, "bodies.clock"),
            characters: layout.column(table, "bodies.character"),
            trails: layout.column(table, "bodies.trail"),
            shared: layout.state("movement.shared", 1),
            waypoints: layout.state("movement.waypoints", capacity.waypoint_slots() as usize),
            pace: layout.scratch("movement.pace", 1),
            movers: MoverList::declare(layout, table),
            grid: Grid::declare(
                layout,
                "movement.grid",
                table,
                source,
                settings.cell_size,
                0.5,
                Some(upkeep),
            ),
            upkeep,
            moves: layout.scratch("movement.moves", rows.div_ceil(BLOCK)),
            close_pairs: ChunkList::declare(
                layout,
                "movement.close_pairs",
                chunks,
                PAIRS_PER_MOVER * CHUNK_MOVERS,
            ),
            outliers: Outliers::declare(layout, table),
            steps: layout.scratch_column(table, "movement.steps"),
            outcomes: layout.scratch_column(table, "movement.outcomes"),
            dependencies: layout.scratch("movement.dependencies", chunks * dependencies_per_chunk),
            dependencies_per_chunk,
            events: ChunkList::declare(layout, "movement.events", chunks, CHUNK_MOVERS),
            swept: ChunkList::declare(layout, "movement.swept", chunks, 1),
            collided: ChunkList::declare(layout, "movement.collided", chunks, 1),
            propagated: ChunkList::declare(layout, "movement.propagated", 1, 1),
        }
    }
}
