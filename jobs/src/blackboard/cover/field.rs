//! `fields.cover`: goes through the checks of the points at a field's sources, with the field alone.
//!
//! It changes no answer. It hands `blackboard.cover` every line that it did not find blocked, and says whose threats it
//! has been through. If a line at which it stopped turns out to be blocked, rays search the rest.

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Arena, ChunkList, ChunkWriter, JobContext, Layout};

use super::checker::{BATCH, Check, Checker, Judge, Near, Question};
use super::{CHUNK_POINTS, Stance};
use crate::base::{AgentId, Capacity, Scratch};
use crate::blackboard::Blackboard;
use crate::blackboard::threats::Beliefs;
use crate::fields::{Field, FieldAnswer};
use crate::inputs::{StageFrame, StageJob};
use crate::level::Ray;

/// Room for lines that are handed on, pooled over a chunk. A point that finds none is left to the rays.
const LINES_PER_POINT: usize = 64;

/// What the field did for one point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Searched {
    /// For each stance, the factions whose every line is blocked or handed on.
    pub factions: [u64; 2],
    pub blocked_lines: u64,
}

/// What `fields.cover` hands on, for each chunk of points.
#[derive(Clone, Copy)]
pub(crate) struct CoverLines {
    searched: ChunkList<Searched>,
    left: ChunkList<Question>,
}

impl CoverLines {
    pub fn declare(layout: &mut Layout, capacity: &Capacity, has_field: bool) -> Self {
        let chunks = if has_field { (capacity.cover_points as usize).div_ceil(CHUNK_POINTS) } else { 0 };
        Self {
            searched: ChunkList::declare(layout, "fields.cover", chunks, CHUNK_POINTS),
            left: ChunkList::declare(layout, "fields.cover.left", chunks, CHUNK_POINTS * LINES_PER_POINT),
        }
    }

    pub(super) fn read_by(&self, job: StageJob) -> StageJob {
        job.reads_list(self.searched).reads_list(self.left)
    }

    pub(super) fn of_chunk<'a>(
        &self,
        job: &'a JobContext,
        frame: &StageFrame,
    ) -> (&'a [Searched], &'a [Question]) {
        if frame.field.is_none() {
            return (&[], &[]);
        }
        (
            self.searched.segment(job, frame.stamp, job.chunk()),
            self.left.segment(job, frame.stamp, job.chunk()),
        )
    }
}

impl Blackboard {
    pub fn field_job(self, lines: CoverLines) -> StageJob {
        let cover = self.state.cover;
        let job = self.reads_checks(StageJob::default()).reads(cover.answers).reads(cover.exposers);
        job.appends(lines.searched).appends(lines.left).chunked(
            move |job, frame| frame.field.map_or(0, |_| self.due_chunks(job)),
            move |job, frame| {
                frame.field.into_iter().for_each(|field| search(&self, job, frame, field, lines))
            },
        )
    }
}

fn search(
    stage: &Blackboard,
    job: &JobContext<'_>,
    frame: &StageFrame<'_>,
    field: &Field,
    lines: CoverLines,
) {
    let cover = &stage.state.cover;
    let rules = &stage.def.cover;
    let beliefs = Beliefs::new(&stage.state.threats, job, job.rows(stage.agents.table()));
    let mut room = [Check::default(); CHUNK_POINTS];
    let checks = stage.begin_checks(job, &beliefs, |row| job.read(cover.answers)[row], &mut room);
    let mut searched = lines.searched.writer(job, frame.stamp);
    for check in &mut *checks {
        for stance in [Stance::Crouched, Stance::Standing] {
            let point = rules.source(check.position, stance) - frame.level.offset();
            check.unsearched[stance as usize] *= u64::from(field.source_for(point, rules.layers).is_some());
        }
        searched.push(Searched { factions: check.unsearched, blocked_lines: 0 });
    }

    let mut arena = job.arena();
    let mut near = Near::new(&mut arena);
    let mut checker = Checker::new(stage, job, frame, &beliefs, checks, arena, |arena| Asker {
        job,
        arena,
        frame,
        field,
        exposers: job.read(cover.exposers),
        trusts_undecided: true,
        searched: searched.written(),
        left: lines.left.writer(job, frame.stamp),
        asked: 0,
    });
    checker.try_last_exposers();
    checker.judge.trusts_undecided = false;
    checker.search_rings(&mut near);
    for (searched, check) in checker.judge.searched.iter_mut().zip(&*checker.checks) {
        searched.factions.iter_mut().zip(check.exposed).for_each(|(factions, stopped)| *factions &= !stopped);
    }
    job.set_items(checker.judge.asked);
}

/// Answers with a field. A check that it marks as exposed is one that it has stopped at.
struct Asker<'a> {
    job: &'a JobContext<'a>,
    arena: Arena<'a>,
    frame: &'a StageFrame<'a>,
    field: &'a Field,
    exposers: &'a [AgentId],
    /// Whether an undecided line is likely to be clear, as one that was clear last time is.
    trusts_undecided: bool,
    searched: &'a mut [Searched],
    left: ChunkWriter<'a, Question>,
    asked: usize,
}

impl Judge for Asker<'_> {
    fn exposer(&self, place: usize) -> AgentId {
        self.exposers[place]
    }

    fn answer(&mut self, questions: &[Question], rays: &[Ray], checks: &mut [Check]) {
        let zone = self.job.zone("fields.look_up").with_items(rays.len());
        let answers = &mut [FieldAnswer::Undecided; BATCH][..rays.len()];
        let scratch = Scratch::Arena(self.arena.reborrow());
        self.field.look_up(self.frame.kernels, self.frame.level.offset(), rays, answers, scratch);
        self.asked += rays.len();
        drop(zone);
        for (question, &answer) in questions.iter().zip(&*answers) {
            let point = usize::from(question.point);
            let check = &mut checks[point];
            if answer == FieldAnswer::Blocked {
                self.searched[point].blocked_lines += 1;
            } else if question.factions & !check.exposed[usize::from(question.stance)] != 0 {
                let has_room = self.left.push(Question { by_field: answer as u8, ..*question });
                if answer == FieldAnswer::Clear || self.trusts_undecided || !has_room {
                    check.expose(question);
                }
            }
        }
    }
}
