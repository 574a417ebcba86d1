//! `sight.schedule`: who looks in this frame.
//!
//! A *look* is one perceiver's cull and the rays to the targets that it follows.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Buffer, ChunkList, JobContext, Layout};

use super::budget::Progress;
use super::events::LookEvent;
use super::stats::Tally;
use super::{PerceptionDef, Sight, SightBudget, Sighted};
use crate::base::AgentId;
use crate::inputs::{StageFrame, StageJob};

/// Looks in a chunk: with 8 targets each, one full batch of rays.
pub(super) const CHUNK_LOOKS: usize = 64;

/// A [`SightBudget`] as it lies in a buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StoredBudget {
    /// 0 under a budget of rays.
    frames: u32,
    rays: u32,
}

impl StoredBudget {
    pub fn new(budget: SightBudget) -> Self {
        match budget {
            SightBudget::MaxAgeFrames(frames) => Self { frames, rays: 0 },
            SightBudget::RaysPerFrame(rays) => Self { frames: 0, rays },
        }
    }

    pub fn get(self) -> SightBudget {
        self.rays().map_or(SightBudget::MaxAgeFrames(self.frames), SightBudget::RaysPerFrame)
    }

    pub fn rays(self) -> Option<u32> {
        (self.frames == 0).then_some(self.rays)
    }
}

/// What the schedule decided.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Plan {
    pub budget: StoredBudget,
    pub looks: u32,
    /// Under a budget of rays: how many of the queue are there by turn.
    pub in_turn: u32,
    /// Under a greatest age: extra looks past the limit.
    pub refused: u32,
    /// The look that the last frame left unfinished.
    pub resumed: Progress,
}

impl Plan {
    pub fn chunks(&self) -> usize {
        (self.looks as usize).div_ceil(CHUNK_LOOKS)
    }

    /// How far this observer's look had got before this frame.
    #[inline]
    pub fn progress_of(&self, observer: AgentId) -> Option<&Progress> {
        (self.resumed.observer == observer).then_some(&self.resumed)
    }
}

/// The scratch of one frame's looks. They are in the order of their rows, so each chunk owns a range of the table.
#[derive(Clone, Copy)]
pub(super) struct Looks {
    pub plan: Buffer<Plan>,
    /// Rows of the perceivers table.
    pub rows: Buffer<u32>,
    /// The first row of each chunk's range.
    pub offsets: Buffer<u32>,
    /// Under a budget of rays: the rows in the order in which they are served.
    pub queue: Buffer<u32>,
    pub observers: Buffer<AgentId>,
    /// The agent row of each watch's target. Within a chunk, all the ordinary watches come first.
    pub targets: Buffer<u32>,
    pub watches_per_chunk: usize,
    /// Under a budget of rays: how many each look needs, and how many it gets.
    pub costs: Buffer<u16>,
    pub allowances: Buffer<u16>,
    /// For each chunk, how many events the cull wrote. The rays' follow them.
    pub cull_events: Buffer<u32>,
    pub events: ChunkList<LookEvent>,
    pub sighted: ChunkList<Sighted>,
    pub tallies: Buffer<Tally>,
}

impl Looks {
    pub fn declare(layout: &mut Layout, def: &PerceptionDef, most_looks: usize) -> Self {
        let chunks = most_looks.div_ceil(CHUNK_LOOKS);
        let (looks, watches) = (chunks * CHUNK_LOOKS, CHUNK_LOOKS * def.watch_slots());
        Self {
            plan: layout.scratch("sight.plan", 1),
            rows: layout.scratch("sight.looks", looks),
            offsets: layout.scratch("sight.looks.offsets", chunks + 1),
            queue: layout.scratch("sight.looks.queue", looks),
            observers: layout.scratch("sight.looks.observers", looks),
            targets: layout.scratch("sight.looks.targets", chunks * watches),
            watches_per_chunk: watches,
            costs: layout.scratch("sight.looks.costs", looks),
            allowances: layout.scratch("sight.looks.allowances", looks),
            cull_events: layout.scratch("sight.looks.cull_events", chunks),
            // In one slot, a target can be lost, push out a memory, and be followed by another that is seen.
            events: ChunkList::declare(layout, "sight.events", chunks, 3 * watches),
            sighted: ChunkList::declare(layout, "sight.sighted", chunks, watches),
            tallies: layout.scratch("sight.looks.tallies", chunks),
        }
    }

    /// This chunk's looks, and the first row of its range.
    pub fn of_chunk(&self, job: &JobContext) -> (Range<usize>, usize) {
        let looks = job.range(CHUNK_LOOKS, job.read(self.plan)[0].looks as usize);
        job.set_items(looks.len());
        (looks, job.read(self.offsets)[job.chunk()] as usize)
    }
}

impl Sight {
    pub(crate) fn schedule_job(self) -> StageJob {
        let looks = self.state.looks;
        let job =
            StageJob::default().reads(self.state.budget).reads(self.state.cursor).reads(self.state.progress);
        job.reads(self.state.perceivers)
            .reads(self.agents.keys.slots)
            .reads(self.agents.perceivers.row_of_agent)
            .writes(self.state.phase_table)
            .writes(self.state.turns)
            .writes(looks.plan)
            .writes(looks.rows)
            .writes(looks.offsets)
            .writes(looks.queue)
            .once(move |job, frame| self.schedule(job, frame))
    }

    /// Declares a job that works on the frame's looks, and on the records of those who look.
    pub(super) fn per_looks(self, job: StageJob, run: fn(&Self, &JobContext, &StageFrame)) -> StageJob {
        let Looks { plan, rows, offsets, .. } = self.state.looks;
        self.reads_subjects(job)
            .reads(plan)
            .reads(rows)
            .reads(self.agents.perceivers.agent_row)
            .writes_ranges(self.state.perceivers, offsets)
            .writes_ranges(self.state.watches, offsets)
            .writes_ranges(self.state.memories, offsets)
            .writes_ranges(self.state.next_expiry, offsets)
            .appends(self.state.looks.events)
            .chunked(move |job, _| job.read(plan)[0].chunks(), move |job, frame| run(&self, job, frame))
    }

    fn schedule(&self, job: &JobContext, frame: &StageFrame) {
        let (budget, looks) = (job.read(self.state.budget)[0], job.write(self.state.looks.rows));
        let mut plan = Plan { budget, resumed: job.read(self.state.progress)[0], ..Plan::zeroed() };
        if let Some(rays) = budget.rays() {
            self.queue_looks(job, frame, rays, looks, &mut plan);
        } else {
            let (phase_table, turns) =
                (&mut job.write(self.state.phase_table)[0], job.write(self.state.turns));
            if frame.number == 0 {
                // The rows have just been put in spatial order, and nobody has had a turn yet.
                phase_table.deal(phase_table.turns(), turns);
            }
            let chosen = phase_table.select(frame.number, &self.def.priority, turns, looks);
            (plan.looks, plan.refused) = (chosen.looks as u32, chosen.refused as u32);
        }
        let starts = looks[..plan.looks as usize].iter().step_by(CHUNK_LOOKS).chain(&[u32::MAX]);
        job.write(self.state.looks.offsets).iter_mut().zip(starts).for_each(|(offset, &row)| *offset = row);
        job.write(self.state.looks.plan)[0] = plan;
        job.set_items(plan.looks as usize);
    }
}
