//! `sight.rays`: the frame's looks, a chunk of neighbours at a time.
//!
//! A *look* is one perceiver's update. It is [begun](Looker::begin) here, finds its targets in `search`, and
//! `outcome` turns what it found into a watch list and events.

use bytemuck::{Pod, Zeroable};
use throng_kernels::sight::{Answer, Rank, Search, Shortlist, View, WatchBlock};
use throng_runtime::{Arena, ChunkWriter, JobContext};

use super::batch::Batch;
use super::budget::Progress;
use super::events::LookEvent;
use super::field::{Foreseen, SightLines};
use super::moment::Moment;
use super::outcome::Sightings;
use super::phases::Turn;
use super::records::{Perceiver, Remembered};
use super::schedule::{CHUNK_LOOKS, Scheduled};
use super::stats::Tally;
use super::subjects::Subjects;
use super::targets::{Group, Targets};
use super::{PerceptionDef, Sight};
use crate::inputs::{StageFrame, StageJob};
use crate::obstacles::Scene;

/// The blocks of watch lists that are worked on at once, which the arena must hold.
const BLOCKS_AT_ONCE: usize = 128;

/// A look under way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Look {
    /// Its row of the perceivers table, from the first of the chunk's range, and its row of the agents table.
    pub row: u32,
    pub agent: u32,
    pub progress: Progress,
    pub rays_left: u32,
    /// The rays that it wanted next when it ran out. Above 0, it has stopped.
    pub backlog: u32,
    /// How many answers it has.
    pub answers: u32,
    /// For each [`Group`]: how many it sees, and the last of them if that fills the slots.
    pub seen: [u32; 2],
    pub farthest: [Rank; 2],
    /// Of this group: the targets that rays found hidden, and how often occluders did.
    pub blocked: u32,
    pub shadowed: u32,
    /// The first of its shortlist that has no answer, and its requests in the batch.
    pub next: u32,
    pub requests: [u32; 2],
    /// 1 if each of those is a whole target.
    pub all_plain: u32,
    /// A bit for each occluder that has been of use.
    pub useful: u32,
    /// Its part of the field's answers.
    pub foreseen: [u32; 2],
}

/// What a chunk works with. The first four slices have an element for each look under way.
pub(super) struct Looker<'a> {
    pub looks: &'a mut [Look],
    pub searches: &'a mut [Search],
    pub lists: &'a mut [Shortlist],
    /// [`PerceptionDef::watch_blocks`] for each look.
    pub answers: &'a mut [[Answer; 8]],
    pub count: usize,
    pub batch: &'a mut Batch,
    pub arena: Arena<'a>,

    pub job: &'a JobContext<'a>,
    pub def: &'a PerceptionDef,
    pub frame: &'a StageFrame<'a>,
    pub scene: Scene<'a>,
    pub subjects: Subjects<'a>,
    pub targets: Targets<'a>,
    pub viewer_distances: &'a [f32],
    pub foreseen: &'a [Foreseen],

    // The chunk's range of the perceivers table.
    pub perceivers: &'a mut [Perceiver],
    pub progress: &'a mut [Progress],
    pub turns: &'a mut [Turn],
    pub watches: &'a mut [WatchBlock],
    pub memories: &'a mut [Remembered],
    pub next_expiry: &'a mut [Moment],

    pub events: ChunkWriter<'a, LookEvent>,
    pub sighted: Sightings<'a>,
    pub tally: &'a mut Tally,
}

impl Perceiver {
    /// Its watch list starts at `first_block`.
    #[inline]
    pub(super) fn search(&self, subjects: &Subjects, agent: usize, first_block: usize) -> Search {
        let eyes = &subjects.eyes[self.eyes as usize];
        Search {
            view: subjects.view(agent, eyes),
            layers: eyes.def.layers,
            watched: [first_block as u32, self.watched],
            occluders: self.occluders,
            ..Search::zeroed()
        }
    }

    /// Where a look that may cast `rays` starts: where the `last` stopped, or afresh.
    #[inline]
    pub(super) fn progress(
        &self,
        last: &Progress,
        rays: u32,
        subjects: &Subjects,
        view: &View,
        frame: &StageFrame,
    ) -> Progress {
        if self.is(Self::UNFINISHED) && rays != Scheduled::UNLIMITED {
            last.resumed(subjects, view)
        } else {
            Progress::new(frame)
        }
    }
}

impl Looker<'_> {
    #[inline]
    fn begin(&mut self, index: usize, in_chunk: usize, row: usize, agent: usize, rays: u32) {
        let perceiver = &self.perceivers[row];
        self.searches[index] = perceiver.search(&self.subjects, agent, row * self.def.watch_blocks());
        let view = &self.searches[index].view;
        let progress = perceiver.progress(&self.progress[row], rays, &self.subjects, view, self.frame);
        // Written in place: a copy made of narrow stores would wait for them.
        let look = &mut self.looks[index];
        *look = Look::zeroed();
        look.row = row as u32;
        look.agent = agent as u32;
        look.progress = progress;
        look.rays_left = rays;
        look.farthest = [Rank::LAST; 2];
        look.foreseen = Foreseen::of_look(self.foreseen, in_chunk);
    }
}

impl Sight {
    pub(crate) fn looks_job(self, lines: SightLines) -> StageJob {
        let state = self.state;
        let looks = state.looks;
        let job = self.reads_subjects(self.obstacles.read_by(state.targets.read_by(StageJob::default())));
        job.reads(self.viewer_distances)
            .reads(self.agents.perceivers.agent_row)
            .reads_list(lines.0)
            .reads(looks.plan)
            .reads(looks.scheduled)
            .writes_ranges(state.perceivers, looks.offsets)
            .writes_ranges(state.progress, looks.offsets)
            .writes_ranges(state.turns, looks.offsets)
            .writes_ranges(state.watches, looks.offsets)
            .writes_ranges(state.memories, looks.offsets)
            .writes_ranges(state.next_expiry, looks.offsets)
            .writes_chunks(looks.observers, CHUNK_LOOKS)
            .writes_chunks(looks.tallies, 1)
            .appends(looks.events)
            .appends(looks.sighted)
            .chunked(
                move |job, _| job.read(looks.plan)[0].chunks(),
                move |job, frame| self.look(job, frame, lines),
            )
    }

    fn look(&self, job: &JobContext, frame: &StageFrame, lines: SightLines) {
        let state = &self.state;
        let scheduled = state.looks.of_chunk(job);
        job.set_items(scheduled.len());
        let at_once = scheduled.len().min(BLOCKS_AT_ONCE / self.def.watch_blocks());
        let mut arena = job.arena();
        let mut looker = Looker {
            looks: arena.take_dirty(at_once),
            searches: arena.take_dirty(at_once),
            lists: arena.take_dirty(at_once),
            answers: arena.take_dirty(at_once * self.def.watch_blocks()),
            count: 0,
            batch: arena.take_one_dirty(),
            sighted: Sightings::new(state.looks.sighted.writer(job, frame.stamp), &mut arena),
            arena,
            job,
            def: &self.def,
            frame,
            scene: frame.scene(job, self.obstacles),
            subjects: self.subjects(job),
            targets: self.targets(job, frame),
            viewer_distances: job.read(self.viewer_distances),
            foreseen: lines.of_chunk(job, frame),
            perceivers: job.write(state.perceivers),
            progress: job.write(state.progress),
            turns: job.write(state.turns),
            watches: job.write(state.watches),
            memories: job.write(state.memories),
            next_expiry: job.write(state.next_expiry),
            events: state.looks.events.writer(job, frame.stamp),
            tally: &mut job.write(state.looks.tallies)[0],
        };
        *looker.tally = Tally::zeroed();

        let agent_rows = job.read(self.agents.perceivers.agent_row);
        let observers = job.write(state.looks.observers);
        for (some, first) in scheduled.chunks(at_once).zip((0..).step_by(at_once)) {
            looker.count = some.len();
            let zone = job.block_zone("sight.begin").with_items(some.len());
            for (index, &Scheduled { row, rays }) in some.iter().enumerate() {
                let agent = agent_rows[row as usize] as usize;
                observers[first + index] = looker.subjects.ids[agent];
                looker.begin(index, first + index, (row - scheduled[0].row) as usize, agent, rays);
            }
            drop(zone);
            let zone = job.zone("sight.search").with_items(some.len());
            looker.search(Group::Priority);
            looker.search(Group::Ordinary);
            drop(zone);
            let _zone = job.zone("sight.record").with_items(some.len());
            looker.record(first);
        }
    }
}
