//! `sight.targets`: the targets in the form that the kernels read.
//!
//! Each has a *place*. Priority targets take the first few, as a grid of one cell. The rest follow in cell order:
//! even factions and then odd ones, so that a search for one of two sides tests none of the other.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable, cast_slice};
use throng_kernels::cells::GridParams;
use throng_kernels::lanes::{MAX_WIDTH, prefetch};
use throng_kernels::sight::{
    ChooseParams, Rank, SUMMED_PLACES, Search, Shortlist, Tag, Target, View, WatchBlock,
};
use throng_runtime::{Buffer, JobContext, Layout};

use super::{PerceptionDef, Sight};
use crate::agents::Agents;
use crate::base::AgentId;
use crate::grid::{Grid, GridSource, Wanted};
use crate::inputs::{StageFrame, StageJob};

pub(super) const MAX_PRIORITY_TARGETS: usize = 256;
/// The first chunk is that of the priority targets.
const CHUNK_PLACES: usize = MAX_PRIORITY_TARGETS;
const PREFETCH_AHEAD: usize = 12;
/// Enough that a crowd of one target a cell, or denser, does not wrap onto itself much.
const CELLS_PER_TARGET: f32 = 0.25;

/// So few are tested sooner than their cells are found.
const FEW_TARGETS: u32 = 32;

/// Targets that compete for the same slots, in the order in which a look takes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Priority,
    Ordinary,
}

impl Group {
    /// Rings save nothing in a grid of one cell.
    #[inline]
    pub fn first_radius(self, guess: f32) -> f32 {
        if self == Self::Priority { f32::MAX } else { guess }
    }
}

/// Columns by place.
#[derive(Clone, Copy)]
pub(super) struct TargetTable {
    pub grid: Grid,
    pub wanted: Wanted,
    pub priority: Buffer<PriorityList>,
    aim: [Buffer<f32>; 3],
    tags: Buffer<u32>,
    /// For each [`SUMMED_PLACES`].
    factions: Buffer<u32>,
    records: Buffer<Target>,
    /// For each chunk, targets past their cell's limit.
    crowded_out: Buffer<u32>,
}

impl TargetTable {
    pub fn declare(layout: &mut Layout, agents: &Agents, def: &PerceptionDef) -> Self {
        let table = agents.targets.table;
        let source = GridSource {
            x: agents.x,
            z: agents.z,
            places: agents.targets.agent_row,
            factions: Some(agents.faction),
        };
        let grid = Grid::declare(layout, "sight.grid", table, source, def.cell_size, CELLS_PER_TARGET, None);
        let (grid, wanted) = grid.filtered(layout, "sight.grid.wanted");
        let chunks = 1 + (layout.capacity(table) as usize).div_ceil(CHUNK_PLACES);
        let places = chunks * CHUNK_PLACES + MAX_WIDTH;
        Self {
            grid,
            wanted,
            priority: layout.state("sight.priority_targets", 1),
            aim: ["sight.targets.x", "sight.targets.y", "sight.targets.z"]
                .map(|name| layout.scratch(name, places)),
            tags: layout.scratch("sight.targets.tags", places),
            factions: layout.scratch("sight.targets.factions", places / SUMMED_PLACES + 2),
            records: layout.scratch("sight.targets", places),
            crowded_out: layout.scratch("sight.targets.crowded_out", chunks),
        }
    }

    pub fn read_by(&self, job: StageJob) -> StageJob {
        let job = self.aim.into_iter().fold(self.grid.read_by(job), StageJob::reads);
        job.reads(self.priority)
            .reads(self.tags)
            .reads(self.factions)
            .reads(self.records)
            .reads(self.crowded_out)
    }

    fn chunks(&self, job: &JobContext) -> usize {
        1 + self.grid.len(job).div_ceil(CHUNK_PLACES)
    }

    pub fn crowded_out(&self, job: &JobContext) -> u64 {
        job.read(self.crowded_out)[..self.chunks(job)].iter().map(|&count| u64::from(count)).sum()
    }
}

/// The table, in a job that it is [read by](TargetTable::read_by).
pub(super) struct Targets<'a> {
    pub records: &'a [Target],
    aim: [&'a [f32]; 3],
    tags: &'a [u32],
    factions: &'a [u32],
    offsets: &'a [f32],
    params: ChooseParams,
    cell_starts: &'a [u32],
    count: u32,
    priority_count: u32,
    frame: &'a StageFrame<'a>,
}

impl Targets<'_> {
    pub fn is_empty(&self, group: Group) -> bool {
        group == Group::Priority && self.priority_count == 0
    }

    pub fn choose(
        &self,
        group: Group,
        searches: &[Search],
        order: &[u32],
        watches: &[WatchBlock],
        lists: &mut [Shortlist],
    ) {
        let Self { aim: [x, y, z], tags, factions, records, offsets, frame, .. } = *self;
        let grid = GridParams { cells_per_metre: 1.0, columns: 1, rows: 1 };
        let one_cell = ChooseParams { grid, planes: 1, cell_limit: u32::MAX, ..self.params };
        let (params, starts) = match group {
            Group::Priority => (ChooseParams { first_place: 0, ..one_cell }, &[0, self.priority_count][..]),
            Group::Ordinary if self.count <= FEW_TARGETS.min(self.params.cell_limit) => {
                (one_cell, &[0, self.count][..])
            }
            Group::Ordinary => (self.params, self.cell_starts),
        };
        // The host's physics need not agree with the level.
        let leaves = if frame.host.rays.is_some() { &[] } else { frame.level.bvh().leaves };
        let kernels = &frame.kernels.sight;
        kernels.choose(
            &params, searches, order, starts, x, y, z, tags, factions, records, offsets, leaves, watches,
            lists,
        );
    }

    #[inline]
    pub fn rank(&self, view: &View, place: u32) -> Rank {
        let target = &self.records[place as usize];
        Rank::new(view.judge(target.aim, 1.0).1, target.key())
    }
}

impl Sight {
    pub(super) fn targets<'a>(&self, job: &'a JobContext, frame: &'a StageFrame) -> Targets<'a> {
        let table = &self.state.targets;
        Targets {
            records: job.read(table.records),
            aim: table.aim.map(|axis| job.read(axis)),
            tags: job.read(table.tags),
            factions: job.read(table.factions),
            offsets: cast_slice(job.read(self.state.outlines.values)),
            params: ChooseParams {
                grid: table.grid.shape(job),
                planes: 2,
                cell_limit: self.def.targets_per_cell,
                first_place: CHUNK_PLACES as u32,
                level_offset: frame.level.offset().into(),
            },
            cell_starts: table.grid.starts(job),
            count: table.grid.len(job) as u32,
            priority_count: if self.def.priority_targets > 0 { job.read(table.priority)[0].len } else { 0 },
            frame,
        }
    }

    pub fn targets_job(self) -> StageJob {
        let table = self.state.targets;
        let job = table.grid.read_by(self.reads_subjects(StageJob::default()));
        table
            .aim
            .into_iter()
            .fold(job, |job, axis| job.writes_chunks(axis, CHUNK_PLACES))
            .reads(self.agents.targets.agent_row)
            .reads(table.priority)
            .writes_chunks(table.tags, CHUNK_PLACES)
            .writes_chunks(table.factions, CHUNK_PLACES / SUMMED_PLACES)
            .writes_chunks(table.records, CHUNK_PLACES)
            .writes_chunks(table.crowded_out, 1)
            .chunked(move |job, _| table.chunks(job), move |job, _| self.describe(job))
    }

    fn describe(&self, job: &JobContext) {
        let table = &self.state.targets;
        let crowded_out = &mut job.write(table.crowded_out)[0];
        *crowded_out = 0;
        if job.chunk() == 0 && job.read(table.priority)[0].len == 0 {
            return;
        }
        let subjects = self.subjects(job);
        let [x, y, z] = table.aim.map(|axis| job.write(axis));
        let tags = job.write(table.tags);
        let factions = job.write(table.factions);
        factions.fill(0);
        let records = job.write(table.records);
        let chunk = job.chunk().saturating_sub(1);
        let group = if job.chunk() == 0 { Group::Priority } else { Group::Ordinary };
        let items = chunk * CHUNK_PLACES..table.grid.len(job).min((chunk + 1) * CHUNK_PLACES);
        let mut agents = ArrayVec::<u32, CHUNK_PLACES>::new();
        if group == Group::Priority {
            let ids = job.read(table.priority)[0].ids();
            agents.extend(ids.iter().filter_map(|id| Some(id.0.row_in(subjects.slots)? as u32)));
        } else {
            let agent_rows = job.read(self.agents.targets.agent_row);
            agents
                .extend(job.read(table.grid.rows)[items.clone()].iter().map(|&row| agent_rows[row as usize]));
        }
        job.set_items(agents.len());
        for (place, &agent) in agents.iter().enumerate() {
            if let Some(&later) = agents.get(place + PREFETCH_AHEAD) {
                subjects.prefetch(later as usize, true);
                prefetch(&records[place + PREFETCH_AHEAD]);
            }
            let Some((target, outline)) = subjects.describe(agent as usize) else { continue };
            [x[place], y[place], z[place]] = target.aim;
            // A tag of 0 matches no view.
            let counts = self.def.group(outline.has_priority()) == group && target.visibility > 0.0;
            tags[place] = subjects.tag(agent as usize, outline).0 * u32::from(counts);
            records[place] = target;
        }
        for (sum, tags) in factions.iter_mut().zip(tags[..agents.len()].chunks(SUMMED_PLACES)) {
            *sum = tags.iter().fold(0, |bits, &tag| bits | Tag(tag).faction_bit());
        }
        if group == Group::Priority {
            return;
        }

        // A target is past the limit if the one that many places before it is in its cell.
        let grid = table.grid.shape(job);
        let [cell_x, cell_z] = [table.grid.x, table.grid.z].map(|axis| job.read(axis));
        let first_odd = table.grid.starts(job)[(grid.columns * grid.rows) as usize] as usize;
        let cell = |item: usize| {
            grid.cell(cell_x[item], cell_z[item]) + u32::from(item >= first_odd) * grid.columns * grid.rows
        };
        let limit = self.def.targets_per_cell as usize;
        let is_excess = |&item: &usize| item >= limit && cell(item - limit) == cell(item);
        let starts = table.grid.starts(job);
        if items.end - starts[cell(items.start) as usize] as usize > limit {
            *crowded_out = items.filter(is_excess).count() as u32;
        }
    }
}

/// Every priority target of the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PriorityList {
    len: u32,
    ids: [AgentId; MAX_PRIORITY_TARGETS],
}

impl PriorityList {
    pub fn ids(&self) -> &[AgentId] {
        &self.ids[..self.len as usize]
    }

    pub fn push(&mut self, id: AgentId) {
        self.ids[self.len as usize] = id;
        self.len += 1;
    }

    pub fn remove(&mut self, id: AgentId) {
        if let Some(place) = self.ids().iter().position(|&held| held == id) {
            self.len -= 1;
            self.ids.swap(place, self.len as usize);
            self.ids[self.len as usize] = AgentId::NONE;
        }
    }
}
