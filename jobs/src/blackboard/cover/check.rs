//! `blackboard.cover`: checks the points that are due with rays, starting from what the field has left.
//!
//! Where a point has many threats, the shadows of its [walls](super::walls) settle most of them in lanes.

use bytemuck::Zeroable;
use glam::Vec3;
use throng_kernels::cover::{Shadow, ShadowParams};
use throng_runtime::{Arena, JobContext, Scatter};

use super::checker::{BATCH, Check, Checker, Judge, Near, Question};
use super::field::CoverLines;
use super::walls::{WALLS, Walls};
use super::{Answer, CHUNK_POINTS, Exposure, Tally};
use crate::base::{AgentId, CoverId, Faction, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::CoverRules;
use crate::blackboard::threats::{Beliefs, Place};
use crate::fields::trace_rest;
use crate::inputs::{StageFrame, StageJob};
use crate::level::{Blocker, Ray};
use crate::obstacles::Scene;

/// Fewer lines than this cost less to trace than shadows do to cast, or a wall to learn.
const FEW_LINES: usize = 8;
/// The most walls that a point replaces at a time, which bounds the waste where too many hide it.
const REPLACED_WALLS: usize = 2;

impl Blackboard {
    pub fn check_job(self, lines: CoverLines) -> StageJob {
        let cover = self.state.cover;
        lines
            .read_by(self.reads_checks(self.obstacles.read_by(StageJob::default())))
            .reads(self.agents.keys.handles)
            .reads(cover.keys.handles)
            .scatters(cover.answers)
            .scatters(cover.claims)
            .scatters(cover.exposers)
            .scatters(cover.walls)
            .appends(cover.exposures)
            .appends(cover.tallies)
            .chunked(
                move |job, _| self.due_chunks(job),
                move |job, frame| check_chunk(&self, job, frame, lines),
            )
    }
}

fn check_chunk(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>, lines: CoverLines) {
    let cover = &stage.state.cover;
    let answers = job.scatter(cover.answers);
    let beliefs = Beliefs::new(&stage.state.threats, job, job.rows(stage.agents.table()));
    let mut room = [Check::default(); CHUNK_POINTS];
    let checks = stage.begin_checks(job, &beliefs, |row| answers.get(row), &mut room);
    let points = checks.len();
    let (searched, left) = lines.of_chunk(job, frame);
    let mut blocked = 0;
    for (check, searched) in checks.iter_mut().zip(searched) {
        check.unsearched.iter_mut().zip(searched.factions).for_each(|(factions, done)| *factions &= !done);
        blocked += searched.blocked_lines;
    }

    let mut arena = job.arena();
    let mut near = Near::new(&mut arena);
    let mut checker = Checker::new(stage, job, frame, &beliefs, checks, arena, |arena| Tracer {
        job,
        arena,
        frame_number: frame.number,
        rules: &stage.def.cover,
        scene: frame.scene(job, stage.obstacles),
        agent_ids: AgentId::from_handles(job.read(stage.agents.keys.handles)),
        exposers: job.scatter(cover.exposers),
        walls: job.scatter(cover.walls),
        tally: Tally { checks: points as u64, queries: blocked, answered_by_field: blocked },
    });
    left.iter().for_each(|&question| checker.ask(question));
    checker.settle();
    let zone = job.zone("cover.last_exposers").with_items(points);
    checker.try_last_exposers();
    drop(zone);
    let zone = job.zone("cover.rings").with_items(points);
    checker.search_rings(&mut near);
    drop(zone);

    for check in &*checker.checks {
        answers.set(check.row, Answer { exposed: check.exposed, frames_run: frame.number + 1 });
    }
    warn_claimants(stage, job, frame, checker.checks);
    cover.tallies.writer(job, frame.stamp).push(checker.judge.tally);
    job.set_items(points);
}

fn warn_claimants(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>, checks: &[Check]) {
    let _zone = job.zone("cover.warn").with_items(checks.len());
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

/// Answers with rays.
struct Tracer<'a> {
    job: &'a JobContext<'a>,
    arena: Arena<'a>,
    frame_number: u64,
    rules: &'a CoverRules,
    scene: Scene<'a>,
    agent_ids: &'a [AgentId],
    exposers: Scatter<'a, AgentId>,
    walls: Scatter<'a, Walls>,
    tally: Tally,
}

impl Judge for Tracer<'_> {
    fn exposer(&self, place: usize) -> AgentId {
        self.exposers.get(place)
    }

    /// Leaves out those that the point's walls surely hide it from. While the rest are many, it looks for another wall.
    fn list_open(
        &mut self,
        check: &Check,
        source: Vec3,
        near: &mut Near<'_>,
        line: impl Fn(Place) -> Ray,
    ) -> usize {
        let level = self.scene.level;
        // The host's physics answers in the level's place, and need not agree with it.
        if near.len < FEW_LINES || self.scene.host.rays.is_some() {
            return near.open_all();
        }
        let _zone = self.job.block_zone("cover.shadows").with_items(near.len);
        let from = source - level.offset();
        let params = ShadowParams {
            lift: self.rules.threat_eye_height,
            offset: level.offset().into(),
            from: from.into(),
        };
        let [x, y, z] = near.axes.each_ref().map(|axis| &axis[..near.len]);
        let mut walls = self.walls.get(check.row);
        let mut lessons = walls.free().max(REPLACED_WALLS);
        let mut shadows = [Shadow::zeroed(); WALLS];
        loop {
            let cast = walls.shadows(level, self.rules.layers, from, &mut shadows);
            let count =
                self.scene.kernels.cover.outside_shadows(&params, &shadows[..cast], x, y, z, near.open)
                    as usize;
            if count < FEW_LINES || lessons == 0 {
                return count;
            }
            // A line that teaches nothing is not tried at every check.
            let tried = near.open[((self.frame_number + lessons as u64) as u32).wrapping_mul(0x9e37_79b9)
                as usize
                / 256
                % count];
            if !walls.learn(level, &line(near.places[tried as usize])) {
                return count;
            }
            self.walls.set(check.row, walls);
            lessons -= 1;
        }
    }

    fn answer(&mut self, questions: &[Question], rays: &[Ray], checks: &mut [Check]) {
        let zone = self.job.zone("cover.trace").with_items(rays.len());
        let mut arena = self.arena.reborrow();
        let blockers = arena.take_dirty::<Blocker>(rays.len());
        let by_field = &mut [0; BATCH][..rays.len()];
        for ((question, hint), by_field) in questions.iter().zip(&mut *blockers).zip(&mut *by_field) {
            *hint = checks[usize::from(question.point)].hint;
            *by_field = question.by_field;
        }
        self.tally.answered_by_field += trace_rest(&self.scene, rays, by_field, blockers, arena) as u64;
        self.tally.queries += rays.len() as u64;
        drop(zone);
        for (question, &blocker) in questions.iter().zip(&*blockers) {
            let check = &mut checks[usize::from(question.point)];
            if blocker.is_blocked() {
                check.hint = blocker;
                continue;
            }
            for faction in factions_in(question.factions & !check.exposed[usize::from(question.stance)]) {
                self.exposers
                    .set(self.rules.exposer_place(check.row, faction), self.agent_ids[question.threat.row()]);
            }
            check.expose(question);
        }
    }
}
