//! `sight.schedule`: who looks in this frame, and which cells of the grid those looks can reach.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_runtime::{Buffer, ChunkList, JobContext, Layout};

use super::events::LookEvent;
use super::phases::GROUP_FROM;
use super::stats::Tally;
use super::{PerceptionDef, Sight, SightBudget, Sighted};
use crate::base::{AgentId, set_bits};
use crate::inputs::{StageFrame, StageJob};

/// Looks in a chunk: with 8 targets each, one full batch of rays.
pub(super) const CHUNK_LOOKS: usize = 64;
/// Metres. Looks share one rectangle of cells while it is no more than this wider than the last one's own.
const SHARED_AREA: f32 = 48.0;
/// Scattered looks with fewer targets than this for each reach nearly all of them.
const TARGETS_PER_LOOK: usize = 24;

/// A [`SightBudget`] as it lies in a buffer. Of the two ages, at most one is above 0.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredBudget {
    pub frames: u32,
    pub milliseconds: u32,
    pub rays: u32,
}

impl StoredBudget {
    pub fn new(budget: SightBudget) -> Self {
        match budget {
            SightBudget::MaxAgeFrames(frames) => Self { frames, ..Self::default() },
            SightBudget::MaxAgeMilliseconds(milliseconds) => Self { milliseconds, ..Self::default() },
            SightBudget::RaysPerFrame(rays) => Self { rays, ..Self::default() },
        }
    }

    pub fn get(self) -> SightBudget {
        match self {
            Self { frames: 0, milliseconds: 0, rays } => SightBudget::RaysPerFrame(rays),
            Self { frames: 0, milliseconds, .. } => SightBudget::MaxAgeMilliseconds(milliseconds),
            Self { frames, .. } => SightBudget::MaxAgeFrames(frames),
        }
    }
}

/// One look of this frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Scheduled {
    /// Of the perceivers table.
    pub row: u32,
    /// The most that it may cast.
    pub rays: u32,
}

impl Scheduled {
    pub const UNLIMITED: u32 = u32::MAX;
}

/// What the schedule decided.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Plan {
    pub looks: u32,
    /// Under a greatest age: extra looks past the limit, and turns for which there was no room.
    pub refused: u32,
    pub late_turns: u32,
}

impl Plan {
    pub fn chunks(&self) -> usize {
        (self.looks as usize).div_ceil(CHUNK_LOOKS)
    }
}

/// The scratch of one frame's looks. They are in the order of their rows, so each chunk owns a range of the table.
#[derive(Clone, Copy)]
pub(super) struct Looks {
    pub plan: Buffer<Plan>,
    pub scheduled: Buffer<Scheduled>,
    /// The first row of each chunk's range.
    pub offsets: Buffer<u32>,
    pub observers: Buffer<AgentId>,
    pub events: ChunkList<LookEvent>,
    pub sighted: ChunkList<Sighted>,
    pub tallies: Buffer<Tally>,
    /// How many there is room for.
    pub chunks: usize,
}

impl Looks {
    pub fn declare(layout: &mut Layout, def: &PerceptionDef, most_looks: usize) -> Self {
        let chunks = most_looks.div_ceil(CHUNK_LOOKS);
        let watches = CHUNK_LOOKS * def.watch_slots();
        Self {
            plan: layout.scratch("sight.plan", 1),
            scheduled: layout.scratch("sight.looks", chunks * CHUNK_LOOKS),
            offsets: layout.scratch("sight.looks.offsets", chunks + 1),
            observers: layout.scratch("sight.looks.observers", chunks * CHUNK_LOOKS),
            // In one slot, a target can be lost, push out a memory, and be followed by another that is seen.
            events: ChunkList::declare(layout, "sight.events", chunks, 3 * watches),
            sighted: ChunkList::declare(layout, "sight.sighted", chunks, watches),
            tallies: layout.scratch("sight.looks.tallies", chunks),
            chunks,
        }
    }

    pub fn of_chunk<'a>(&self, job: &'a JobContext) -> &'a [Scheduled] {
        &job.read(self.scheduled)[job.range(CHUNK_LOOKS, job.read(self.plan)[0].looks as usize)]
    }
}

impl Sight {
    pub(crate) fn schedule_job(self) -> StageJob {
        let state = self.state;
        StageJob::default()
            .reads(state.budget)
            .reads(state.perceivers)
            .reads(state.progress)
            .reads(state.eyes.values)
            .reads(self.agents.x)
            .reads(self.agents.z)
            .reads(self.agents.faction)
            .reads(state.wants)
            .reads(self.agents.keys.slots)
            .reads(self.agents.perceivers.agent_row)
            .reads(self.agents.perceivers.row_of_agent)
            .writes(state.cursor)
            .writes(state.phase_table)
            .writes(state.turns)
            .writes(state.looks.plan)
            .writes(state.looks.scheduled)
            .writes(state.looks.offsets)
            .writes(state.targets.wanted.cells)
            .writes(state.targets.wanted.factions)
            .once(move |job, frame| self.schedule(job, frame))
    }

    fn schedule(&self, job: &JobContext, frame: &StageFrame) {
        let state = &self.state;
        let looks = job.write(state.looks.scheduled);
        let zone = job.zone("sight.select").with_items(job.rows(self.agents.perceivers.table));
        let plan = match job.read(state.budget)[0].get() {
            SightBudget::RaysPerFrame(rays) => {
                Plan { looks: self.share_rays(job, frame, rays, looks) as u32, ..Plan::default() }
            }
            budget => {
                let phase_table = &mut job.write(state.phase_table)[0];
                let turns = job.write(state.turns);
                if frame.number == 0 {
                    // The rows have just been put in spatial order, and nobody has had a turn yet.
                    phase_table.deal(budget, turns);
                }
                phase_table.select(budget.turns_per_frame(frame.dt), &self.def.priority, turns, looks)
            }
        };
        drop(zone);
        let looks = &looks[..plan.looks as usize];
        let starts = looks.iter().step_by(CHUNK_LOOKS).map(|look| look.row).chain([u32::MAX]);
        job.write(state.looks.offsets).iter_mut().zip(starts).for_each(|(offset, row)| *offset = row);
        job.write(state.looks.plan)[0] = plan;
        job.set_items(looks.len());
        self.mark_cells(job, looks);
    }

    /// In a large world a frame's looks are in a few places, and the grid leaves out the targets elsewhere. In any world
    /// it leaves out the factions that none of them wants.
    fn mark_cells(&self, job: &JobContext, looks: &[Scheduled]) {
        let _zone = job.zone("sight.mark_cells").with_items(looks.len());
        let mut cells = self.state.targets.grid.wanted_cells(job, job.write(self.state.targets.wanted.cells));
        let perceivers = job.read(self.state.perceivers);
        let eyes = job.read(self.state.eyes.values);
        let agent_rows = job.read(self.agents.perceivers.agent_row);
        let factions = job.read(self.agents.faction);
        let looking =
            looks.iter().fold(0, |bits, look| bits | 1 << factions[agent_rows[look.row as usize] as usize].0);
        let wants = job.read(self.state.wants);
        job.write(self.state.targets.wanted.factions)[0] =
            set_bits(looking).fold(0, |bits, own| bits | wants[own]);
        if perceivers.len() < GROUP_FROM
            && job.rows(self.agents.targets.table) < TARGETS_PER_LOOK * looks.len()
        {
            return cells.mark_all();
        }
        let [x, z] = [self.agents.x, self.agents.z].map(|axis| job.read(axis));
        let areas = looks.iter().map(|look| {
            let agent = agent_rows[look.row as usize] as usize;
            // With room for the rounding of the kernel's distances.
            let range = eyes[perceivers[look.row as usize].eyes as usize].cone.range * 1.01 + 0.1;
            [Vec2::new(x[agent], z[agent]) - range, Vec2::new(x[agent], z[agent]) + range]
        });
        let last = areas.reduce(|[low, high], [own_low, own_high]| {
            let both = [low.min(own_low), high.max(own_high)];
            if (both[1] - both[0] - (own_high - own_low)).max_element() <= SHARED_AREA {
                return both;
            }
            cells.mark(low, high);
            [own_low, own_high]
        });
        last.into_iter().for_each(|[low, high]| cells.mark(low, high));
    }
}
