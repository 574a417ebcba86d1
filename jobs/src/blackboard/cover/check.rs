//! Checks cover points against every believed threat in range.
//!
//! One clear line settles a point, so the likeliest lines go first: to the threat that exposed it
//! last time, then to the others in widening rings. Only valid cover pays for every threat.

use glam::Vec3;
use throng_kernels::crowd::Circle;
use throng_runtime::{Arena, JobContext, Scatter, Slot};

use super::{Answer, CHUNK_POINTS, Exposure, Stance, Tally};
use crate::base::{AgentId, CoverId, Faction, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::{CoverRules, with_rounding_room};
use crate::blackboard::threats::Beliefs;
use crate::inputs::{StageFrame, StageJob};
use crate::level::{Blocker, Ray};
use crate::obstacles::Scene;

/// Lines traced together. A point that is found exposed wastes no more than this.
const BATCH: usize = 128;
/// The outer edges of the rings, as shares of the range.
const RINGS: [f32; 4] = [0.125, 0.25, 0.5, 1.0];
/// Beliefs tested against a ring at a time.
const RUN: usize = 256;

impl Blackboard {
    pub fn check_job(self) -> StageJob {
        let cover = self.state.cover;
        let agents = self.agents;
        let job = self.state.threats.read_by(self.obstacles.read_by(StageJob::default()));
        job.reads(agents.keys.slots)
            .reads(agents.keys.handles)
            .reads(agents.user_data)
            .reads(cover.due)
            .reads(cover.due_count)
            .reads(cover.points)
            .reads(cover.keys.handles)
            .scatters(cover.answers)
            .scatters(cover.claims)
            .scatters(cover.exposers)
            .appends(cover.exposures)
            .appends(cover.tallies)
            .chunked(
                move |job, _| (job.read(cover.due_count)[0] as usize).div_ceil(CHUNK_POINTS),
                move |job, frame| check_chunk(&self, job, frame),
            )
    }
}

fn check_chunk(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>) {
    let cover = &stage.state.cover;
    let rows = &job.read(cover.due)[job.range(CHUNK_POINTS, job.read(cover.due_count)[0] as usize)];
    let answers = job.scatter(cover.answers);
    let mut checker = Checker::new(stage, job, frame);
    let factions = checker.rules.factions & checker.beliefs.factions();

    for (point, row) in rows.iter().map(|&row| row as usize).enumerate() {
        let position = job.read(cover.points)[row].position;
        checker.checks[point] = Check { row, position, factions, ..Check::default() };
        checker.ask_last_exposers(point, &answers.get(row));
    }
    checker.trace();
    let zone = job.zone("cover.rings");
    zone.set_items(rows.len());
    for stance in [Stance::Crouched, Stance::Standing] {
        let mut inner = -1.0;
        for outer in RINGS.map(|share| share * checker.rules.threat_range) {
            (0..rows.len()).for_each(|point| checker.ask_ring(point, stance, inner, outer));
            checker.trace();
            inner = outer * outer;
        }
        checker.checks.iter_mut().for_each(|check| check.factions = check.threatened);
    }
    drop(zone);

    let checks = &checker.checks[..rows.len()];
    for check in checks {
        answers.set(check.row, Answer { exposed: check.exposed, frames_run: frame.number + 1 });
    }
    warn_claimants(stage, job, frame, checks);
    cover.tallies.writer(job, frame.stamp).push(Tally { checks: rows.len() as u64, ..checker.tally });
    job.set_items(rows.len());
}

fn warn_claimants(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>, checks: &[Check]) {
    let cover = &stage.state.cover;
    let claims = job.scatter(cover.claims);
    let exposers = job.scatter(cover.exposers);
    let mut events = cover.exposures.writer(job, frame.stamp);
    for &Check { row, exposed, .. } in checks {
        let mut claim = claims.get(row);
        let exposed = claim.is_held() && exposed[claim.stance() as usize] >> claim.faction & 1 == 1;
        if exposed && claim.warned == 0 {
            let threat = exposers.get(stage.def.cover.exposer_place(row, Faction(claim.faction)));
            events.push(Exposure {
                agent: claim.agent,
                cover: CoverId(job.read(cover.keys.handles)[row]),
                threat,
            });
        }
        claim.warned = exposed.into();
        claims.set(row, claim);
    }
}

/// One point's check, under way.
#[derive(Clone, Copy, Default)]
struct Check {
    row: usize,
    position: Vec3,
    /// The factions worth a search, and those for which one has found a threat in range.
    factions: u64,
    threatened: u64,
    /// As in [`Answer`].
    exposed: [u64; 2],
    /// What blocked its latest line. The wall that it stands behind blocks most of them.
    hint: Blocker,
}

/// What a line decides if it is clear.
#[derive(Clone, Copy)]
struct Question {
    point: u8,
    stance: Stance,
    threat_row: u32,
    factions: u64,
}

struct Checker<'a> {
    job: &'a JobContext<'a>,
    arena: Arena<'a>,
    frame: StageFrame<'a>,
    rules: &'a CoverRules,
    scene: Scene<'a>,
    beliefs: Beliefs<'a>,
    agent_slots: &'a [Slot],
    agent_ids: &'a [AgentId],
    user_data: &'a [u64],
    exposers: Scatter<'a, AgentId>,
    checks: [Check; CHUNK_POINTS],
    /// How many of the next three are waiting to be traced.
    waiting: usize,
    questions: [Question; BATCH],
    rays: &'a mut [Ray; BATCH],
    blockers: &'a mut [Blocker; BATCH],
    tally: Tally,
}

impl<'a> Checker<'a> {
    fn new(stage: &'a Blackboard, job: &'a JobContext<'_>, frame: &StageFrame<'a>) -> Self {
        let mut arena = job.arena();
        Self {
            job,
            frame: *frame,
            rules: &stage.def.cover,
            scene: frame.scene(job, stage.obstacles),
            beliefs: Beliefs::in_job(&stage.state.threats, job),
            agent_slots: job.read(stage.agents.keys.slots),
            agent_ids: AgentId::from_handles(job.read(stage.agents.keys.handles)),
            user_data: job.read(stage.agents.user_data),
            exposers: job.scatter(stage.state.cover.exposers),
            checks: [Check::default(); CHUNK_POINTS],
            waiting: 0,
            questions: [Question { point: 0, stance: Stance::Crouched, threat_row: 0, factions: 0 }; BATCH],
            rays: arena.take_one_dirty(),
            blockers: arena.take_one_dirty(),
            arena,
            tally: Tally::default(),
        }
    }

    fn ask_last_exposers(&mut self, point: usize, last: &Answer) {
        let Check { row, position, .. } = self.checks[point];
        let range = self.rules.threat_range;
        for faction in factions_in(last.exposed[Stance::Standing as usize]) {
            let threat = self.exposers.get(self.rules.exposer_place(row, faction));
            let place = threat.0.row_in(self.agent_slots).and_then(|row| self.beliefs.find(row, faction));
            let in_range =
                |&place: &usize| self.beliefs.position(place).distance_squared(position) <= range * range;
            if let Some(place) = place.filter(in_range) {
                let crouched = last.exposed[Stance::Crouched as usize] >> faction.0 & 1 == 1;
                self.ask(point, if crouched { Stance::Crouched } else { Stance::Standing }, place);
            }
        }
    }

    /// Asks about the threats from a squared distance of `inner`, exclusive, out to `outer` metres.
    fn ask_ring(&mut self, point: usize, stance: Stance, inner: f32, outer: f32) {
        let open = |check: &Check| check.factions & !check.exposed[stance as usize];
        let beliefs = self.beliefs;
        let position = self.checks[point].position;
        let factions = open(&self.checks[point]);
        if factions == 0 {
            return;
        }
        let circle = Circle { x: position.x, z: position.z, range: with_rounding_room(outer) };
        let mut places = [0; RUN + throng_runtime::LANE_PADDING];
        for run in beliefs.runs_near(position, outer, factions) {
            for start in run.clone().step_by(RUN) {
                let [x, z] = [beliefs.x, beliefs.z].map(|axis| &axis[start..run.end.min(start + RUN)]);
                let found = self.scene.kernels.crowd.points_in_circle(&circle, x, z, &mut places);
                for place in places[..found as usize].iter().map(|&place| start + place as usize) {
                    let faction = beliefs.faction_bit(place) & open(&self.checks[point]);
                    let squared = beliefs.position(place).distance_squared(position);
                    if (faction != 0) & (squared > inner) & (squared <= outer * outer) {
                        self.checks[point].threatened |= faction;
                        self.ask(point, stance, place);
                    }
                }
                if open(&self.checks[point]) == 0 {
                    return;
                }
            }
        }
    }

    fn ask(&mut self, point: usize, stance: Stance, place: usize) {
        let check = &self.checks[point];
        let row = self.beliefs.row(place);
        let feet = self.beliefs.position(place);
        let eye = feet.with_y(feet.y + self.rules.threat_eye_height);
        let factions = self.beliefs.faction_bit(place);
        let question = Question { point: point as u8, stance, threat_row: row as u32, factions };
        // Factions that agree on where a threat is share a line.
        if let Some(last) = self.waiting.checked_sub(1)
            && let asked = &mut self.questions[last]
            && (asked.threat_row, asked.point, asked.stance) == (question.threat_row, question.point, stance)
            && self.rays[last].to == eye
        {
            asked.factions |= factions;
            return;
        }
        let ray = Ray::new(self.rules.source(check.position, stance), eye).layers(self.rules.layers);
        self.rays[self.waiting] = ray.ignoring([self.user_data[row], 0]);
        self.questions[self.waiting] = question;
        self.blockers[self.waiting] = check.hint;
        self.waiting += 1;
        if self.waiting == BATCH {
            self.trace();
        }
    }

    fn trace(&mut self) {
        let count = core::mem::take(&mut self.waiting);
        if count == 0 {
            return;
        }
        let zone = self.job.zone("cover.trace");
        zone.set_items(count);
        let blockers = &mut self.blockers[..count];
        let by_field = self.frame.trace_in(&self.scene, &self.rays[..count], blockers, self.arena.reborrow());
        drop(zone);
        self.tally.answered_by_field += by_field as u64;
        self.tally.queries += count as u64;
        for (question, &blocker) in self.questions[..count].iter().zip(&*self.blockers) {
            let check = &mut self.checks[usize::from(question.point)];
            if blocker.is_blocked() {
                check.hint = blocker;
                continue;
            }
            for faction in factions_in(question.factions & !check.exposed[question.stance as usize]) {
                let threat = self.agent_ids[question.threat_row as usize];
                self.exposers.set(self.rules.exposer_place(check.row, faction), threat);
            }
            check.exposed[question.stance as usize] |= question.factions;
            check.exposed[Stance::Standing as usize] |= question.factions;
        }
    }
}
