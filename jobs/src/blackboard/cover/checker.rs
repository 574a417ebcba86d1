//! Goes through the lines from cover points to every believed threat in range, and has a [`Judge`] answer them.
//!
//! One clear line settles a point, so the likeliest lines go first: to the threat that exposed it last time, then to the
//! others in widening rings. Only valid cover pays for every threat.

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::cover::Shell;
use throng_kernels::lanes::MAX_WIDTH;
use throng_runtime::{Arena, JobContext, Slot};

use super::{Answer, CHUNK_POINTS, Stance};
use crate::base::{AgentId, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::CoverRules;
use crate::blackboard::threats::{Beliefs, Place};
use crate::fields::FieldAnswer;
use crate::inputs::{StageFrame, StageJob};
use crate::level::{Blocker, Ray};

/// Lines judged together. A point that is found exposed wastes no more than this.
pub(super) const BATCH: usize = 128;
/// The outer edges of the rings, as shares of the range.
const RINGS: [f32; 4] = [0.125, 0.25, 0.5, 1.0];
/// Threats that are gathered before their lines are asked about.
const GATHERED: usize = 1024;
/// Room for those, one more run, and the kernels' padding.
const LISTED: usize = GATHERED + Beliefs::LONGEST_RUN + MAX_WIDTH;

/// Whoever answers lines: the rays, or a field.
pub(super) trait Judge {
    /// The threat that last exposed a point, by its [place](CoverRules::exposer_place).
    fn exposer(&self, place: usize) -> AgentId;

    /// Fills `near.open` with the threats whose lines from `source` need an answer, and returns how many.
    fn list_open(
        &mut self,
        _: &Check,
        _source: Vec3,
        near: &mut Near<'_>,
        _line: impl Fn(Place) -> Ray,
    ) -> usize {
        near.open_all()
    }

    /// Answers a batch, and marks the checks that it exposes.
    fn answer(&mut self, questions: &[Question], rays: &[Ray], checks: &mut [Check]);
}

/// One point's check, under way.
#[derive(Clone, Copy, Default)]
pub(super) struct Check {
    pub row: usize,
    pub position: Vec3,
    /// For each stance, the factions worth a search. None, once their whole range has been searched.
    pub unsearched: [u64; 2],
    /// As in [`Answer`]: of the last check, or `None` if there was none; and of this one.
    last_exposed: Option<[u64; 2]>,
    pub exposed: [u64; 2],
    /// What blocked its latest line. The wall that it stands behind blocks most of them.
    pub hint: Blocker,
}

impl Check {
    /// The factions for which no clear line has been found yet.
    fn open(&self, stance: Stance) -> u64 {
        self.unsearched[stance as usize] & !self.exposed[stance as usize]
    }

    fn open_in_either(&self) -> u64 {
        self.open(Stance::Crouched) | self.open(Stance::Standing)
    }

    /// Whatever exposes a point crouched exposes it standing.
    pub fn expose(&mut self, question: &Question) {
        self.exposed[usize::from(question.stance)] |= question.factions;
        self.exposed[Stance::Standing as usize] |= question.factions;
    }
}

/// Some of the threats in one ring round one point.
pub(super) struct Near<'a> {
    pub len: usize,
    pub places: &'a mut [Place],
    pub axes: [&'a mut [f32]; 3],
    /// The indices of those whose lines need an answer.
    pub open: &'a mut [u32],
}

impl<'a> Near<'a> {
    pub fn new(arena: &mut Arena<'a>) -> Self {
        Self {
            len: 0,
            places: arena.take_dirty(LISTED),
            axes: [(); 3].map(|()| arena.take_dirty(LISTED)),
            open: arena.take_dirty(LISTED),
        }
    }

    pub fn open_all(&mut self) -> usize {
        (0..).zip(&mut self.open[..self.len]).for_each(|(index, open)| *open = index);
        self.len
    }
}

/// A line, and what it decides if it is clear.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Question {
    /// In its chunk.
    pub point: u16,
    /// A [`Stance`].
    pub stance: u8,
    /// A [`FieldAnswer`].
    pub by_field: u8,
    pub threat: Place,
    pub factions: u64,
}

/// Makes the rays of questions.
#[derive(Clone, Copy)]
struct Lines<'a> {
    rules: &'a CoverRules,
    beliefs: &'a Beliefs<'a>,
    user_data: &'a [u64],
}

impl Lines<'_> {
    fn ray(&self, point: Vec3, stance: Stance, threat: Place) -> Ray {
        let feet = self.beliefs.position(threat);
        let eye = feet.with_y(feet.y + self.rules.threat_eye_height);
        let ray = Ray::new(self.rules.source(point, stance), eye);
        ray.layers(self.rules.layers).ignoring([self.user_data[threat.row()], 0])
    }
}

pub(super) struct Checker<'a, J> {
    pub judge: J,
    pub checks: &'a mut [Check],
    lines: Lines<'a>,
    kernels: &'a KernelTable,
    agent_slots: &'a [Slot],
    /// How many of the next two wait for the judge.
    waiting: usize,
    questions: &'a mut [Question; BATCH],
    rays: &'a mut [Ray; BATCH],
}

impl Blackboard {
    /// Declares what a [`Checker`] reads.
    pub(super) fn reads_checks(&self, job: StageJob) -> StageJob {
        let cover = self.state.cover;
        let job = self.state.threats.read_by(job).reads(self.agents.keys.slots).reads(self.agents.user_data);
        job.reads(cover.due).reads(cover.due_count).reads(cover.points)
    }

    pub(super) fn due_chunks(&self, job: &JobContext<'_>) -> usize {
        (job.read(self.state.cover.due_count)[0] as usize).div_ceil(CHUNK_POINTS)
    }

    /// Starts the checks of a chunk in `room`, given each row's last answer.
    pub(super) fn begin_checks<'c>(
        &self,
        job: &JobContext<'_>,
        beliefs: &Beliefs<'_>,
        last: impl Fn(usize) -> Answer,
        room: &'c mut [Check; CHUNK_POINTS],
    ) -> &'c mut [Check] {
        let cover = &self.state.cover;
        let rows = &job.read(cover.due)[job.range(CHUNK_POINTS, job.read(cover.due_count)[0] as usize)];
        let unsearched = [self.def.cover.factions & beliefs.factions(); 2];
        for (check, row) in room.iter_mut().zip(rows.iter().map(|&row| row as usize)) {
            let last = last(row);
            let last_exposed = (last.frames_run > 0).then_some(last.exposed);
            let position = job.read(cover.points)[row].position;
            *check = Check { row, position, unsearched, last_exposed, ..Check::default() };
        }
        &mut room[..rows.len()]
    }
}

impl<'a, J: Judge> Checker<'a, J> {
    /// `judge` is given what is left of the arena.
    pub fn new(
        stage: &'a Blackboard,
        job: &'a JobContext<'_>,
        frame: &StageFrame<'a>,
        beliefs: &'a Beliefs<'a>,
        checks: &'a mut [Check],
        mut arena: Arena<'a>,
        judge: impl FnOnce(Arena<'a>) -> J,
    ) -> Self {
        Self {
            checks,
            lines: Lines { rules: &stage.def.cover, beliefs, user_data: job.read(stage.agents.user_data) },
            kernels: frame.kernels,
            agent_slots: job.read(stage.agents.keys.slots),
            waiting: 0,
            questions: arena.take_one_dirty(),
            rays: arena.take_one_dirty(),
            judge: judge(arena),
        }
    }

    pub fn try_last_exposers(&mut self) {
        (0..self.checks.len()).for_each(|point| self.ask_last_exposers(point));
        self.settle();
    }

    pub fn search_rings(&mut self, near: &mut Near<'_>) {
        for ring in 0..RINGS.len() {
            (0..self.checks.len()).for_each(|point| self.search_ring(point, ring, near));
            self.settle();
        }
    }

    fn ask_last_exposers(&mut self, point: usize) {
        let Lines { rules, beliefs, .. } = self.lines;
        let check = self.checks[point];
        let range = rules.threat_range;
        let last = check.last_exposed.unwrap_or_default();
        let crouched = last[Stance::Crouched as usize];
        let only_standing = last[Stance::Standing as usize] & !crouched;
        for (stance, exposed) in [(Stance::Crouched, crouched), (Stance::Standing, only_standing)] {
            let mut unasked = exposed & check.open(stance);
            while let Some(faction) = factions_in(unasked).next() {
                let threat = self.judge.exposer(rules.exposer_place(check.row, faction));
                let place = threat.0.row_in(self.agent_slots).and_then(|row| beliefs.find(row, faction));
                let in_range = |&place: &Place| {
                    beliefs.position(place).distance_squared(check.position) <= range * range
                };
                if let Some(place) = place.filter(in_range) {
                    let factions = self.agreeing(place, unasked).fold(0, |all, (_, faction)| all | faction);
                    self.ask_about(point, stance, place, factions);
                    unasked &= !factions;
                }
                unasked &= !(1 << faction.0);
            }
        }
    }

    /// The beliefs of `factions` that put the same threat at the same spot as this one, and so can share its line.
    fn agreeing(&self, place: Place, factions: u64) -> impl Iterator<Item = (Place, u64)> + use<'a, J> {
        let beliefs = self.lines.beliefs;
        let feet = beliefs.position(place);
        let all = beliefs.about(place.row()).map(|other| (other, beliefs.faction_bit(other)));
        all.filter(move |&(other, faction)| faction & factions != 0 && beliefs.position(other) == feet)
    }

    fn search_ring(&mut self, point: usize, ring: usize, near: &mut Near<'_>) {
        let check = self.checks[point];
        let factions = check.open_in_either();
        if factions == 0 {
            return;
        }
        // Cover that was valid is likely to need every threat, which one search finds sooner than four.
        let was_exposed = check.last_exposed.map_or(u64::MAX, |last| last[Stance::Standing as usize]);
        let whole = check.open(Stance::Standing) & was_exposed == 0;
        let outer = self.lines.rules.threat_range * if whole { 1.0 } else { RINGS[ring] };
        let inner = ring.checked_sub(1).map(|before| self.lines.rules.threat_range * RINGS[before]);
        let mut shell = Shell {
            centre: check.position.into(),
            inner_squared: inner.map_or(-1.0, |inner| inner * inner),
            outer_squared: outer * outer,
            first: 0,
        };
        let beliefs = self.lines.beliefs;
        for rows in beliefs.rows_near(check.position, outer, factions) {
            for run in beliefs.runs(rows) {
                let [x, y, z] = run.axes;
                let [to_x, to_y, to_z] = &mut near.axes;
                let at = near.len;
                shell.first = run.first.0;
                let places = cast_slice_mut(&mut near.places[at..]);
                let kernels = &self.kernels.cover;
                near.len += kernels.points_in_shell(
                    &shell,
                    run.tags,
                    x,
                    y,
                    z,
                    places,
                    &mut to_x[at..],
                    &mut to_y[at..],
                    &mut to_z[at..],
                ) as usize;
                if near.len >= GATHERED {
                    self.ask_near(point, near);
                    if self.checks[point].open_in_either() == 0 {
                        return;
                    }
                }
            }
        }
        self.ask_near(point, near);
        if whole {
            self.checks[point].unsearched = [0; 2];
        }
    }

    /// Asks about the gathered threats, and empties the list.
    fn ask_near(&mut self, point: usize, near: &mut Near<'_>) {
        for stance in [Stance::Crouched, Stance::Standing] {
            if self.checks[point].open(stance) == 0 {
                continue;
            }
            let (check, lines) = (&self.checks[point], self.lines);
            let source = lines.rules.source(check.position, stance);
            let count =
                self.judge.list_open(check, source, near, |threat| lines.ray(check.position, stance, threat));
            for &index in &near.open[..count] {
                let place = near.places[index as usize];
                let open = self.checks[point].open(stance);
                if open == 0 {
                    break;
                }
                if self.lines.beliefs.faction_bit(place) & open == 0 {
                    continue;
                }
                // The first of those that agree asks for them all.
                let mut agreeing = self.agreeing(place, open);
                if let Some((_, faction)) = agreeing.next().filter(|&(first, _)| first == place) {
                    self.ask_about(
                        point,
                        stance,
                        place,
                        agreeing.fold(faction, |all, (_, faction)| all | faction),
                    );
                }
            }
        }
        near.len = 0;
    }

    fn ask_about(&mut self, point: usize, stance: Stance, threat: Place, factions: u64) {
        let by_field = FieldAnswer::Undecided as u8;
        self.ask(Question { point: point as u16, stance: stance as u8, by_field, threat, factions });
    }

    #[inline]
    pub fn ask(&mut self, question: Question) {
        let stance =
            if question.stance == Stance::Crouched as u8 { Stance::Crouched } else { Stance::Standing };
        let position = self.checks[usize::from(question.point)].position;
        self.rays[self.waiting] = self.lines.ray(position, stance, question.threat);
        self.questions[self.waiting] = question;
        self.waiting += 1;
        if self.waiting == BATCH {
            self.settle();
        }
    }

    /// Has the judge answer all that has been asked.
    pub fn settle(&mut self) {
        let count = core::mem::take(&mut self.waiting);
        if count > 0 {
            self.judge.answer(&self.questions[..count], &self.rays[..count], self.checks);
        }
    }
}
