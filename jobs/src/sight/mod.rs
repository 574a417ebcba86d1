//! Sight: who sees whom, under a budget, with events and memories. docs/perception.md is the guide.
//!
//! A frame puts the targets in a grid (`targets`), picks the perceivers that look (`schedule`, by `turns` or by
//! `ration`), finds the targets that each follows (`cull`), traces them (`rays`), and ages the memories (`memory`).

mod answers;
mod batch;
mod cull;
mod def;
mod draw;
mod events;
mod explain;
mod list;
mod memory;
mod outcome;
mod packed;
mod pairs;
mod parts;
mod profiles;
mod queries;
mod ration;
mod rays;
mod records;
mod schedule;
mod settings;
mod stats;
mod subjects;
mod targets;
mod turns;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, ChunkList, Layout};

pub use answers::{Memory, MemorySource, Sighting, Visibility};
pub use def::{SightDef, TargetDef, TargetPoints};
pub use events::{LostReason, SightEvent, SightEventKind};
pub use explain::{Decision, Explanation};
pub use queries::QueryId;
pub use settings::{PerceptionDef, SightBudget, SightPriority};
pub use stats::{SightStats, SightTotals};

use self::events::StoredEvent;
use self::list::List;
use self::profiles::{Eyes, Outline, Pool};
use crate::agents::Agents;
use crate::obstacles::ObstacleBuffers;
use crate::stages::Stage;
use crate::{AgentDef, AgentId, DebugKind, DebugLine, Error, Faction, Overflow, World, WorldDef};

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

/// The stage's buffers.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    agents: Agents,
    obstacles: ObstacleBuffers,
    /// A column of the agents table, which `lod.scan` writes.
    viewer_distances: Buffer<f32>,
    /// For each faction, a bit for each faction that it wants to see.
    pub(crate) wants: Buffer<u64>,
    eyes: Pool<Eyes>,
    outlines: Pool<Outline>,

    // Columns of the perceivers table.
    perceivers: Buffer<records::Perceiver>,
    turns: Buffer<turns::Turn>,
    watches: Buffer<records::Watch>,
    memories: Buffer<records::Remembered>,
    next_expiry: Buffer<packed::Moment>,

    /// A column of the targets table: a place in `outlines`.
    outline_places: Buffer<u32>,
    priority_targets: Buffer<targets::PriorityList>,
    grid: targets::TargetGrid,

    budget: Buffer<schedule::StoredBudget>,
    rota: Buffer<turns::Rota>,
    cursor: Buffer<ration::Cursor>,
    progress: Buffer<ration::Progress>,
    looks: schedule::Looks,

    reports: memory::Reports,
    queries: queries::Queries,
    /// The losses of perceivers removed since the last frame, and those that the last frame delivered.
    departures: List<StoredEvent>,
    departed: Buffer<StoredEvent>,
    summary: ChunkList<stats::Summary>,
    history: Buffer<stats::History>,
}

impl Sight {
    pub(crate) fn declare(
        layout: &mut Layout,
        world: &WorldDef,
        agents: Agents,
        obstacles: ObstacleBuffers,
        viewer_distances: Buffer<f32>,
    ) -> Self {
        let (def, capacity, table) = (&world.perception, &world.capacity, agents.perceivers.table);
        let rows = capacity.perceiver_rows();
        let looks =
            def.most_looks(def.budget, rows as usize).max(capacity.looks_per_frame.min(rows) as usize);
        Self {
            agents,
            obstacles,
            viewer_distances,
            wants: layout.state("sight.wants", Faction::COUNT),
            eyes: Pool::declare(layout, "sight.eyes", capacity.sight_definitions),
            outlines: Pool::declare(layout, "sight.outlines", capacity.sight_definitions),
            perceivers: layout.column(table, "perceivers.state"),
            turns: layout.column(table, "perceivers.turn"),
            watches: layout.wide_column(table, "perceivers.watches", def.watch_slots()),
            memories: layout.wide_column(table, "perceivers.memories", def.memory_slots()),
            next_expiry: layout.column(table, "perceivers.next_expiry"),
            outline_places: layout.column(agents.targets.table, "targets.outline"),
            priority_targets: layout.state("sight.priority_targets", 1),
            grid: targets::TargetGrid::declare(layout, agents.targets.table, def),
            budget: layout.state("sight.budget", 1),
            rota: layout.state("sight.rota", 1),
            cursor: layout.state("sight.cursor", 1),
            progress: layout.state("sight.progress", 1),
            looks: schedule::Looks::declare(layout, def, looks),
            reports: memory::Reports::declare(layout, table, def),
            queries: queries::Queries::declare(layout, def),
            departures: List::declare(layout, "sight.departures", capacity.departure_events),
            departed: layout.scratch("sight.departed", capacity.departure_events as usize),
            summary: ChunkList::declare(layout, "sight.summary", 1, 1),
            history: layout.state("sight.history", 1),
        }
    }

    /// What was seen in this frame, with few repeats. Written by `sight.rays`.
    pub(crate) fn sighted(&self) -> ChunkList<Sighted> {
        self.looks.sighted
    }

    /// Written by `sight.finish`.
    pub(crate) fn alerts(&self) -> ChunkList<Alert> {
        self.reports.alerts
    }
}

pub(crate) struct SightStage;

impl Stage for SightStage {
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        let capacity = &def.capacity;
        crate::check::count(
            "capacity.sight_definitions",
            capacity.sight_definitions,
            0..=1 << 24,
            "2^24 at most",
        )?;
        crate::check::count(
            "capacity.departure_events",
            capacity.departure_events,
            0..=1 << 30,
            "2^30 at most",
        )?;
        def.perception.validate()
    }

    fn created(&self, world: &mut World) {
        world.write_sight_budget(world.def.perception.budget);
    }

    fn check_spawn(&self, world: &World, def: &AgentDef) -> Result<(), Error> {
        def.sight.iter().try_for_each(|sight| world.check_sight(None, sight))?;
        def.target.iter().try_for_each(|target| world.check_target(None, target))
    }

    fn make_room_to_spawn(&self, world: &mut World, def: &AgentDef) -> Result<(), Error> {
        if def.sight.is_some() || def.target.is_some() { world.make_room_for_definitions() } else { Ok(()) }
    }

    fn spawned(&self, world: &mut World, row: usize, def: &AgentDef) {
        let sight = def.sight.iter().try_for_each(|sight| world.write_sight(row, sight));
        let target = def.target.iter().try_for_each(|target| world.write_target(row, target));
        debug_assert!(sight.and(target).is_ok(), "`check_spawn` found room");
    }

    fn make_room_to_despawn(&self, world: &mut World, row: usize) -> Result<(), Error> {
        world.make_room_for_departure(row)
    }

    fn despawning(&self, world: &mut World, row: usize) {
        world.erase_sight(row);
        world.erase_target(row);
    }

    fn make_room_to_step(&self, world: &mut World) -> Result<(), Error> {
        world.make_room_for_looks(world.sight_budget())
    }

    fn shift_origin(&self, world: &mut World, origin: Vec3) {
        let (sight, store) = (&world.buffers.sight, &mut world.store);
        for watch in store.get_mut(sight.watches).iter_mut().filter(|watch| watch.is_seen()) {
            watch.set_position(watch.position() - origin);
        }
        let memories = store.get_mut(sight.memories).iter_mut().filter(|memory| !memory.is_empty());
        memories.for_each(|memory| memory.position -= origin);
        sight.reports.list.items_mut(store).iter_mut().for_each(|report| report.position -= origin);
        for ray in sight.queries.list.items_mut(store) {
            (ray.from, ray.to) = (ray.from - origin, ray.to - origin);
        }
    }

    fn counters(&self, world: &World, report: &mut dyn FnMut(&'static str, f64)) {
        stats::counters(world, report);
    }

    fn overflows(&self, world: &World, report: &mut dyn FnMut(Overflow)) {
        stats::overflows(world, report);
    }

    fn draw(&self, world: &World, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        draw::lines(world, kind, line);
    }
}
