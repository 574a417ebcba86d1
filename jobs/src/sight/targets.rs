//! The targets in the form that the cull reads: ordinary ones in a grid, priority ones in a short list.

use bytemuck::{Pod, Zeroable};
use throng_kernels::KernelTable;
use throng_kernels::cells::GridParams;
use throng_kernels::cull::{CullParams, Found, Tag, View};
use throng_kernels::lanes::MAX_WIDTH;
use throng_runtime::{Buffer, JobContext, Layout};

use super::subjects::Subjects;
use super::{PerceptionDef, Sight};
use crate::agents::Agents;
use crate::base::{AgentId, Faction};
use crate::grid::{Grid, GridSource};
use crate::inputs::{StageFrame, StageJob};

const CHUNK_ROWS: usize = 2048;
/// Enough that a crowd of one target a cell, or denser, does not wrap onto itself much.
const CELLS_PER_TARGET: f32 = 0.25;
pub(super) const MAX_PRIORITY_TARGETS: usize = 256;

/// Each faction's part of a [`Tag`].
const FACTION_TAGS: [u32; Faction::COUNT] = {
    let (mut tags, mut faction) = ([0; Faction::COUNT], 0);
    while faction < Faction::COUNT {
        tags[faction] = Tag::new(faction as u32, 0).0 ^ 1;
        faction += 1;
    }
    tags
};

/// Columns in the grid's cell order.
#[derive(Clone, Copy)]
pub(super) struct TargetGrid {
    pub grid: Grid,
    y: Buffer<f32>,
    tags: Buffer<u32>,
    agent_rows: Buffer<u32>,
    /// For each chunk, targets past their cell's limit.
    pub crowded_out: Buffer<u32>,
}

impl TargetGrid {
    pub fn declare(layout: &mut Layout, agents: &Agents, def: &PerceptionDef) -> Self {
        let table = agents.targets.table;
        let source = GridSource { x: agents.x, z: agents.z, places: agents.targets.agent_row };
        let chunks = (layout.capacity(table) as usize).div_ceil(CHUNK_ROWS);
        Self {
            grid: Grid::declare(layout, "sight.grid", table, source, def.cell_size, CELLS_PER_TARGET),
            y: layout.scratch_column(table, "sight.grid.y"),
            tags: layout.scratch_column(table, "sight.grid.tags"),
            agent_rows: layout.scratch_column(table, "sight.grid.agent_rows"),
            crowded_out: layout.scratch("sight.grid.crowded_out", chunks),
        }
    }

    pub fn read_by(&self, job: StageJob) -> StageJob {
        self.grid.read_by(job).reads(self.y).reads(self.tags).reads(self.agent_rows)
    }

    /// Fills `kept` with the agent rows of each view's nearest ordinary targets.
    pub fn cull(
        &self,
        job: &JobContext,
        frame: &StageFrame,
        def: &PerceptionDef,
        views: &[View],
        kept: &mut [u32],
        found: &mut [Found],
    ) {
        let params = CullParams {
            grid: self.grid.shape(job),
            cell_limit: def.targets_per_cell,
            keep: def.tracked_targets,
        };
        let [x, y, z] = [self.grid.x, self.y, self.grid.z].map(|column| job.read_padded(column));
        let (tags, keys) = (job.read_padded(self.tags), job.read_padded(self.agent_rows));
        frame.kernels.sight.cull(&params, views, self.grid.starts(job), x, y, z, tags, keys, kept, found);
    }
}

impl Sight {
    pub fn targets_job(self) -> StageJob {
        let TargetGrid { grid, y, tags, agent_rows, crowded_out } = self.state.grid;
        grid.read_by(self.reads_subjects(StageJob::default()))
            .reads(self.agents.targets.agent_row)
            .writes_chunks(y, CHUNK_ROWS)
            .writes_chunks(tags, CHUNK_ROWS)
            .writes_chunks(agent_rows, CHUNK_ROWS)
            .writes_chunks(crowded_out, 1)
            .per_rows(self.agents.targets.table, CHUNK_ROWS, move |job, _| self.describe(job, &self.def))
    }

    pub(super) fn crowded_out(&self, job: &JobContext) -> u64 {
        let chunks = job.rows(self.agents.targets.table).div_ceil(CHUNK_ROWS);
        job.read(self.state.grid.crowded_out)[..chunks].iter().map(|&count| u64::from(count)).sum()
    }

    fn describe(&self, job: &JobContext, def: &PerceptionDef) {
        let (subjects, grid) = (self.subjects(job), &self.state.grid.grid);
        let places = job.range(CHUNK_ROWS, job.rows(self.agents.targets.table));
        let (agent_of_row, outline_places) =
            (job.read(self.agents.targets.agent_row), job.read(self.state.outline_places));
        let columns = job
            .write(self.state.grid.y)
            .iter_mut()
            .zip(job.write(self.state.grid.tags))
            .zip(job.write(self.state.grid.agent_rows));
        // Most targets share an outline with the one before.
        let (subjects, mut last) = (subjects.with_one_length(), (u32::MAX, 0, 0.0));
        for (((y, tag), agent_row), &row) in columns.zip(&job.read(grid.rows)[places.clone()]) {
            let (agent, place) =
                (agent_of_row[row as usize], outline_places[..agent_of_row.len()][row as usize]);
            if place != last.0 {
                let outline = &subjects.outlines[place as usize];
                // A tag with no kind matches no view.
                let elsewhere = outline.has_priority() && def.priority_targets > 0;
                last = (place, u32::from(!elsewhere) << outline.kind, outline.offsets[0].y);
            }
            *tag = FACTION_TAGS[subjects.faction[agent as usize].index() % Faction::COUNT] | last.1;
            (*y, *agent_row) = (subjects.feet(agent as usize).y + last.2, agent);
        }

        // Each chunk takes the cells that start in it.
        let starts = grid.starts(job);
        let [first, end] =
            [places.start, places.end].map(|place| starts.partition_point(|&start| (start as usize) < place));
        let sizes = starts[first..end].iter().zip(&starts[first + 1..]).map(|(start, end)| end - start);
        job.write(self.state.grid.crowded_out)[0] =
            sizes.map(|size| size.saturating_sub(def.targets_per_cell)).sum();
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

    /// As [`TargetGrid::cull`], over this list as a grid of one cell.
    pub fn cull(
        &self,
        subjects: &Subjects,
        kernels: &KernelTable,
        keep: u32,
        views: &[View],
        kept: &mut [u32],
        found: &mut [Found],
    ) {
        const ROOM: usize = MAX_PRIORITY_TARGETS + MAX_WIDTH;
        let ([mut x, mut y, mut z], [mut tags, mut keys]) = ([[0.0; ROOM]; 3], [[0; ROOM]; 2]);
        for (place, (agent, outline)) in self.ids().iter().filter_map(|&id| subjects.target(id)).enumerate() {
            [x[place], y[place], z[place]] = subjects.aim(agent, outline);
            (tags[place], keys[place]) = (subjects.tag(agent, outline).0, agent as u32);
        }
        let grid = GridParams { cells_per_metre: 1.0, columns: 1, rows: 1 };
        let params = CullParams { grid, cell_limit: u32::MAX, keep };
        kernels.sight.cull(&params, views, &[0, self.len], &x, &y, &z, &tags, &keys, kept, found);
    }
}
