//! Sight's columns.

use throng_kernels::sight::WatchBlock;
use throng_runtime::{Buffer, ChunkList, Layout};

use super::budget::{Cursor, Progress};
use super::events::StoredEvent;
use super::list::List;
use super::moment::Moment;
use super::phases::{PhaseTable, Turn};
use super::profiles::{Eyes, Outline, Pool};
use super::queries::Queries;
use super::records::{Perceiver, Remembered};
use super::reports::Reports;
use super::schedule::{Looks, StoredBudget};
use super::settings::{PLANNED_DT, PerceptionDef};
use super::stats::{History, Summary};
use super::targets::TargetTable;
use crate::agents::Agents;
use crate::base::{Capacity, Faction};

/// The stage's buffers.
#[derive(Clone, Copy)]
pub(super) struct SightState {
    /// For each faction, a bit for each faction that it wants to see.
    pub(super) wants: Buffer<u64>,
    pub(super) eyes: Pool<Eyes>,
    pub(super) outlines: Pool<Outline>,

    // Columns of the perceivers table.
    pub(super) perceivers: Buffer<Perceiver>,
    pub(super) turns: Buffer<Turn>,
    pub(super) progress: Buffer<Progress>,
    pub(super) watches: Buffer<WatchBlock>,
    pub(super) memories: Buffer<Remembered>,
    pub(super) next_expiry: Buffer<Moment>,

    // Columns of the targets table: a place in `outlines`, and the host's factor.
    pub(super) outline_places: Buffer<u32>,
    pub(super) visibilities: Buffer<f32>,
    pub(super) targets: TargetTable,

    pub(super) budget: Buffer<StoredBudget>,
    pub(super) phase_table: Buffer<PhaseTable>,
    pub(super) cursor: Buffer<Cursor>,
    pub(super) looks: Looks,

    pub(super) reports: Reports,
    pub(super) queries: Queries,
    /// The losses of perceivers removed since the last frame, and those that the last frame delivered.
    pub(super) departures: List<StoredEvent>,
    pub(super) departed: Buffer<StoredEvent>,
    /// One element: the losses that found no room since the last frame.
    pub(super) departures_left_out: Buffer<u32>,
    pub(super) summary: ChunkList<Summary>,
    pub(super) history: Buffer<History>,
}

impl SightState {
    pub(super) fn declare(
        layout: &mut Layout,
        def: &PerceptionDef,
        capacity: &Capacity,
        agents: &Agents,
    ) -> Self {
        let table = agents.perceivers.table;
        let rows = capacity.perceiver_rows();
        let looks = def
            .most_looks(def.budget, rows as usize, PLANNED_DT)
            .max(capacity.looks_per_frame.min(rows) as usize);
        Self {
            wants: layout.state("sight.wants", Faction::COUNT),
            eyes: Pool::declare(layout, "sight.eyes", capacity.sight_definitions),
            outlines: Pool::declare(layout, "sight.outlines", capacity.sight_definitions),
            perceivers: layout.column(table, "perceivers.state"),
            turns: layout.column(table, "perceivers.turn"),
            watches: layout.wide_column(table, "perceivers.watches", def.watch_blocks()),
            memories: layout.wide_column(table, "perceivers.memories", def.memory_slots()),
            next_expiry: layout.column(table, "perceivers.next_expiry"),
            outline_places: layout.column(agents.targets.table, "targets.outline"),
            visibilities: layout.column(agents.targets.table, "targets.visibility"),
            targets: TargetTable::declare(layout, agents, def),
            budget: layout.state("sight.budget", 1),
            phase_table: layout.state("sight.phases", 1),
            cursor: layout.state("sight.cursor", 1),
            progress: layout.column(table, "perceivers.progress"),
            looks: Looks::declare(layout, def, looks),
            reports: Reports::declare(layout, table, def),
            queries: Queries::declare(layout, def),
            departures: List::declare(layout, "sight.departures", capacity.departure_events),
            departed: layout.scratch("sight.departed", capacity.departure_events as usize),
            departures_left_out: layout.state("sight.departures.left_out", 1),
            summary: ChunkList::declare(layout, "sight.summary", 1, 1),
            history: layout.state("sight.history", 1),
        }
    }
}
