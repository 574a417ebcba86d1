//! Checks cover points against every believed threat in range.
//!
//! One clear line settles a point, so the likeliest lines go first: to the threat that exposed it
//! last time, then to the others in widening rings. Only valid cover pays for every threat, and
//! where those are many, the shadows of its [walls](super::walls) settle most of them in lanes.

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use glam::Vec3;
use throng_kernels::cover::{Shadow, ShadowParams, Shell};
use throng_kernels::lanes::MAX_WIDTH;
use throng_runtime::{Arena, JobContext, Scatter, Slot};

use super::walls::{WALLS, Walls};
use super::{Answer, CHUNK_POINTS, Exposure, Stance, Tally};
use crate::base::{AgentId, CoverId, Faction, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::CoverRules;
use crate::blackboard::threats::{Beliefs, Place};
use crate::inputs::{StageFrame, StageJob};
use crate::level::{Blocker, Ray};
use crate::obstacles::Scene;

/// Lines traced together. A point that is found exposed wastes no more than this.
const BATCH: usize = 128;
/// The outer edges of the rings, as shares of the range.
const RINGS: [f32; 4] = [0.125, 0.25, 0.5, 1.0];
/// Threats that are gathered before their lines are asked about.
const GATHERED: usize = 1024;
/// Room for those, one more run, and the kernels' padding.
const LISTED: usize = GATHERED + Beliefs::LONGEST_RUN + MAX_WIDTH;
/// Fewer lines than this cost less to trace than shadows do to cast, or a wall to learn.
const FEW_LINES: usize = 8;
/// The most walls that a point replaces at a time, which bounds the waste where too many hide it.
const REPLACED_WALLS: usize = 2;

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
            .scatters(cover.walls)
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
    let beliefs = Beliefs::new(&stage.state.threats, job, job.rows(stage.agents.table()));
    let mut arena = job.arena();
    let mut near = Near {
        len: 0,
        places: arena.take_dirty(LISTED),
        axes: [(); 3].map(|()| arena.take_dirty(LISTED)),
        open: arena.take_dirty(LISTED),
    };
    let mut checks = [Check::default(); CHUNK_POINTS];
    let mut checker = Checker::new(stage, job, frame, &beliefs, &mut checks, arena);
    let factions = checker.rules.factions & checker.beliefs.factions();

    let zone = job.zone("cover.last_exposers").with_items(rows.len());
    for (point, row) in rows.iter().map(|&row| row as usize).enumerate() {
        let position = job.read(cover.points)[row].position;
        let last = answers.get(row);
        let was_exposed =
            if last.frames_run == 0 { u64::MAX } else { last.exposed[Stance::Standing as usize] };
        checker.checks[point] = Check { row, position, factions, was_exposed, ..Check::default() };
        checker.ask_last_exposers(point, &last);
    }
    checker.trace();
    drop(zone);
    let zone = job.zone("cover.rings").with_items(rows.len());
    for ring in 0..RINGS.len() {
        (0..rows.len()).for_each(|point| checker.search_ring(point, ring, &mut near));
        checker.trace();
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

/// One point's check, under way.
#[derive(Clone, Copy, Default)]
struct Check {
    row: usize,
    position: Vec3,
    /// The factions worth a search. None, once their whole range has been searched.
    factions: u64,
    /// The factions for which the last check found it exposed: all, if there was none.
    was_exposed: u64,
    /// As in [`Answer`].
    exposed: [u64; 2],
    /// What blocked its latest line. The wall that it stands behind blocks most of them.
    hint: Blocker,
}

impl Check {
    /// The factions for which no clear line has been found yet.
    fn open(&self, stance: Stance) -> u64 {
        self.factions & !self.exposed[stance as usize]
    }
}

/// Some of the threats in one ring round one point.
struct Near<'a> {
    len: usize,
    places: &'a mut [Place],
    axes: [&'a mut [f32]; 3],
    /// The indices of those whose lines no shadow settles.
    open: &'a mut [u32],
}

/// What a line decides if it is clear.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Question {
    point: u16,
    /// A [`Stance`].
    stance: u16,
    threat_row: u32,
    factions: u64,
}

struct Checker<'a> {
    job: &'a JobContext<'a>,
    arena: Arena<'a>,
    frame: StageFrame<'a>,
    rules: &'a CoverRules,
    scene: Scene<'a>,
    beliefs: &'a Beliefs<'a>,
    agent_slots: &'a [Slot],
    agent_ids: &'a [AgentId],
    user_data: &'a [u64],
    exposers: Scatter<'a, AgentId>,
    walls: Scatter<'a, Walls>,
    checks: &'a mut [Check; CHUNK_POINTS],
    /// How many of the next three are waiting to be traced.
    waiting: usize,
    questions: &'a mut [Question; BATCH],
    rays: &'a mut [Ray; BATCH],
    blockers: &'a mut [Blocker; BATCH],
    tally: Tally,
}

impl<'a> Checker<'a> {
    fn new(
        stage: &'a Blackboard,
        job: &'a JobContext<'_>,
        frame: &StageFrame<'a>,
        beliefs: &'a Beliefs<'a>,
        checks: &'a mut [Check; CHUNK_POINTS],
        mut arena: Arena<'a>,
    ) -> Self {
        Self {
            job,
            frame: *frame,
            rules: &stage.def.cover,
            scene: frame.scene(job, stage.obstacles),
            beliefs,
            agent_slots: job.read(stage.agents.keys.slots),
            agent_ids: AgentId::from_handles(job.read(stage.agents.keys.handles)),
            user_data: job.read(stage.agents.user_data),
            exposers: job.scatter(stage.state.cover.exposers),
            walls: job.scatter(stage.state.cover.walls),
            checks,
            waiting: 0,
            questions: arena.take_one_dirty(),
            rays: arena.take_one_dirty(),
            blockers: arena.take_one_dirty(),
            arena,
            tally: Tally::default(),
        }
    }

    fn ask_last_exposers(&mut self, point: usize, last: &Answer) {
        let Check { row, position, .. } = self.checks[point];
        let range = self.rules.threat_range;
        let crouched = last.exposed[Stance::Crouched as usize];
        let only_standing = last.exposed[Stance::Standing as usize] & !crouched;
        for (stance, mut unasked) in [(Stance::Crouched, crouched), (Stance::Standing, only_standing)] {
            while let Some(faction) = factions_in(unasked).next() {
                let threat = self.exposers.get(self.rules.exposer_place(row, faction));
                let place = threat.0.row_in(self.agent_slots).and_then(|row| self.beliefs.find(row, faction));
                let in_range =
                    |&place: &Place| self.beliefs.position(place).distance_squared(position) <= range * range;
                if let Some(place) = place.filter(in_range) {
                    let factions = self.agreeing(place, unasked).fold(0, |all, (_, faction)| all | faction);
                    self.ask(point, stance, place, factions);
                    unasked &= !factions;
                }
                unasked &= !(1 << faction.0);
            }
        }
    }

    /// The beliefs of `factions` that put the same threat at the same spot as this one, and so can share its line.
    fn agreeing(&self, place: Place, factions: u64) -> impl Iterator<Item = (Place, u64)> + use<'a> {
        let beliefs = self.beliefs;
        let feet = beliefs.position(place);
        let all = beliefs.about(place.row()).map(|other| (other, beliefs.faction_bit(other)));
        all.filter(move |&(other, faction)| faction & factions != 0 && beliefs.position(other) == feet)
    }

    fn search_ring(&mut self, point: usize, ring: usize, near: &mut Near<'_>) {
        let check = self.checks[point];
        // Whatever exposes a point crouched exposes it standing, so this has every open faction.
        let factions = check.open(Stance::Crouched);
        if factions == 0 {
            return;
        }
        // Cover that was valid is likely to need every threat, which one search finds sooner than four.
        let whole = check.open(Stance::Standing) & check.was_exposed == 0;
        let outer = self.rules.threat_range * if whole { 1.0 } else { RINGS[ring] };
        let inner = ring.checked_sub(1).map(|before| self.rules.threat_range * RINGS[before]);
        let mut shell = Shell {
            centre: check.position.into(),
            inner_squared: inner.map_or(-1.0, |inner| inner * inner),
            outer_squared: outer * outer,
            first: 0,
        };
        let beliefs = self.beliefs;
        for rows in beliefs.rows_near(check.position, outer, factions) {
            for run in beliefs.runs(rows) {
                let [x, y, z] = run.axes;
                let [to_x, to_y, to_z] = &mut near.axes;
                let at = near.len;
                shell.first = run.first.0;
                let places = cast_slice_mut(&mut near.places[at..]);
                let kernels = &self.scene.kernels.cover;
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
                    if self.checks[point].open(Stance::Crouched) == 0 {
                        return;
                    }
                }
            }
        }
        self.ask_near(point, near);
        if whole {
            self.checks[point].factions = 0;
        }
    }

    /// Asks about the gathered threats, and empties the list.
    fn ask_near(&mut self, point: usize, near: &mut Near<'_>) {
        for stance in [Stance::Crouched, Stance::Standing] {
            if self.checks[point].open(stance) == 0 {
                continue;
            }
            let count = self.list_open(point, stance, near);
            for &index in &near.open[..count] {
                let place = near.places[index as usize];
                let open = self.checks[point].open(stance);
                if open == 0 {
                    break;
                }
                if self.beliefs.faction_bit(place) & open == 0 {
                    continue;
                }
                // The first of those that agree asks for them all.
                let mut agreeing = self.agreeing(place, open);
                if let Some((_, faction)) = agreeing.next().filter(|&(first, _)| first == place) {
                    self.ask(point, stance, place, agreeing.fold(faction, |all, (_, faction)| all | faction));
                }
            }
        }
        near.len = 0;
    }

    /// Lists the threats that the point's walls do not surely hide it from, and returns how many. While they are
    /// many, it looks for another wall.
    fn list_open(&mut self, point: usize, stance: Stance, near: &mut Near<'_>) -> usize {
        let check = self.checks[point];
        let level = self.scene.level;
        let source = self.rules.source(check.position, stance);
        // The host's physics and a field answer in the level's place, and need not agree with it.
        let in_field =
            self.frame.field.is_some_and(|field| field.source_at(source - level.offset()).is_some());
        if near.len < FEW_LINES || self.scene.host.rays.is_some() || in_field {
            (0..).zip(&mut near.open[..near.len]).for_each(|(index, open)| *open = index);
            return near.len;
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
            let tried = near.open[((self.frame.number + lessons as u64) as u32).wrapping_mul(0x9e37_79b9)
                as usize
                / 256
                % count];
            if !walls.learn(level, &self.line(point, stance, near.places[tried as usize])) {
                return count;
            }
            self.walls.set(check.row, walls);
            lessons -= 1;
        }
    }

    fn line(&self, point: usize, stance: Stance, place: Place) -> Ray {
        let feet = self.beliefs.position(place);
        let eye = feet.with_y(feet.y + self.rules.threat_eye_height);
        let ray = Ray::new(self.rules.source(self.checks[point].position, stance), eye);
        ray.layers(self.rules.layers).ignoring([self.user_data[place.row()], 0])
    }

    fn ask(&mut self, point: usize, stance: Stance, place: Place, factions: u64) {
        let threat_row = place.row() as u32;
        self.rays[self.waiting] = self.line(point, stance, place);
        self.questions[self.waiting] =
            Question { point: point as u16, stance: stance as u16, threat_row, factions };
        self.blockers[self.waiting] = self.checks[point].hint;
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
        let zone = self.job.zone("cover.trace").with_items(count);
        let blockers = &mut self.blockers[..count];
        let rays = &self.rays[..count];
        let by_field =
            self.frame.trace_in(Some(self.job), &self.scene, rays, blockers, self.arena.reborrow());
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
