//! Makes the frame's moves real: it writes the agents' columns, and reports what has happened to each body.

use core::slice::{from_mut, from_ref};

use glam::{Vec2, Vec3};
use throng_kernels::crowd::{BLOCK, CommitParams, Committed, Moves};
use throng_kernels::ground::GroundMoves;
use throng_kernels::lanes::{max, min, prefetch};
use throng_runtime::{Arena, ChunkWriter, JobContext, Scatter};

use super::Movement;
use super::arrival::{ARRIVED, Goal};
use super::body::{Clock, Contacts, Flags, Order, Presence, ShortFloat, Step, Walker, level, start_of};
use super::collide::Outcome;
use super::def::MAX_STEP;
use super::drawn::Trail;
use super::drive::Walk;
use super::events::Events;
use super::making_way::SLOWED;
use super::movers::{CHUNK_MOVERS, Chunk};
use super::nearby::lanes_of;
use super::outliers::Class;
use super::piles::drift;
use super::probe::Probe;
use super::result::StepResult;
use super::select::Phases;
use super::steer::INSTANT;
use crate::base::{AgentId, MAX_COORDINATE};
use crate::controller::CharacterState;
use crate::grid::{Follower, Seat};
use crate::inputs::{StageFrame, StageJob};
use crate::lod::Pace;
use crate::obstacles::Scene;

/// What a chunk works with.
struct Committer<'a> {
    frame: &'a StageFrame<'a>,
    walk: Walk<'a>,
    scene: Scene<'a>,
    kill_height: f32,
    pace: Pace,
    block_bits: u32,
    grid: Follower<'a>,
    events: ChunkWriter<'a, Events>,

    // By row of the agents table.
    axes: [Scatter<'a, f32>; 3],
    facings: Scatter<'a, Vec3>,
    velocities: Scatter<'a, Vec3>,
    ids: &'a [AgentId],
    user_data: &'a [u64],
    tiers: &'a [u8],

    // By row of the bodies table, from `first`.
    first: usize,
    agent_rows: &'a [u32],
    presence: &'a mut [Presence],
    walkers: &'a mut [Walker],
    clocks: &'a mut [Clock],
    characters: &'a mut [CharacterState],
    trails: &'a mut [Trail],
    seats: &'a mut [Seat],
    goals: &'a mut [Goal],
    classes: &'a mut [u8],
}

/// One block of movers.
#[derive(Clone, Copy)]
struct Turns<'a> {
    rows: &'a [u32],
    starts: &'a [GroundMoves],
    steps: &'a [Step],
    outcomes: &'a [Outcome],
}

impl Movement {
    pub fn commit_job(self) -> StageJob {
        let Movement { agents, lod, state: movement, .. } = self;
        let offsets = movement.movers.offsets;
        let job = movement.upkeep.moved_by(&movement.grid, self.obstacles.read_by(StageJob::default()));
        let job = [agents.x, agents.y, agents.z]
            .into_iter()
            .fold(job, StageJob::scatters)
            .scatters(agents.facing)
            .scatters(agents.velocity)
            .reads(agents.keys.handles)
            .reads(agents.bodies.agent_row)
            .reads(agents.user_data)
            .reads(lod.tier)
            .reads(movement.waypoints)
            .reads(movement.shared)
            .reads(movement.pace)
            .reads(movement.moves)
            .reads(movement.steps)
            .reads(movement.outcomes)
            .writes_ranges(movement.presence, offsets)
            .writes_ranges(movement.walkers, offsets)
            .writes_ranges(movement.goals, offsets)
            .writes_ranges(movement.classes, offsets)
            .writes_ranges(movement.clocks, offsets)
            .writes_ranges(movement.characters, offsets)
            .writes_ranges(movement.trails, offsets)
            .writes_ranges(movement.upkeep.seats, offsets)
            .appends(movement.events);
        movement.movers.for_each(job, move |job, frame, chunk| self.commit(job, frame, chunk))
    }

    fn commit(&self, job: &JobContext<'_>, frame: &StageFrame<'_>, chunk: Chunk<'_>) {
        let Movement { agents, lod, state: movement, def, .. } = self;
        let mut committer = Committer {
            frame,
            walk: Walk { def, waypoints: job.read(movement.waypoints), dt: frame.dt },
            scene: frame.scene(job, self.obstacles),
            kill_height: max(job.read(movement.shared)[0].kill_height, -MAX_COORDINATE),
            pace: job.read(movement.pace)[0],
            block_bits: Phases::block_bits(job.rows(agents.bodies.table)),
            grid: movement.upkeep.follower(&movement.grid, job),
            events: movement.events.writer(job, frame.stamp),
            axes: [agents.x, agents.y, agents.z].map(|axis| job.scatter(axis)),
            facings: job.scatter(agents.facing),
            velocities: job.scatter(agents.velocity),
            ids: AgentId::from_handles(job.read(agents.keys.handles)),
            user_data: job.read(agents.user_data),
            tiers: job.read(lod.tier),
            first: chunk.first,
            agent_rows: &job.read(agents.bodies.agent_row)[chunk.first..],
            presence: job.write(movement.presence),
            walkers: job.write(movement.walkers),
            clocks: job.write(movement.clocks),
            characters: job.write(movement.characters),
            trails: job.write(movement.trails),
            seats: job.write(movement.upkeep.seats),
            goals: job.write(movement.goals),
            classes: job.write(movement.classes),
        };
        let params = CommitParams {
            instant: INSTANT,
            slowed: SLOWED,
            waypoint_distance: max(def.waypoint_distance, ARRIVED),
        };
        let mut arena = job.arena();
        let moves = arena.take_one::<Moves>();
        let committed = arena.take_one_dirty::<Committed>();
        let first_turn = job.chunk() * CHUNK_MOVERS;
        let starts = &job.read(movement.moves)[first_turn / BLOCK..];
        let steps = &job.read(movement.steps)[first_turn..];
        let outcomes = &job.read(movement.outcomes)[first_turn..];
        for (number, rows) in chunk.rows.chunks(BLOCK).enumerate() {
            let block = number * BLOCK..number * BLOCK + rows.len();
            let next = &chunk.rows[block.end..];
            let turns = Turns {
                rows,
                starts: &starts[number..],
                steps: &steps[block.clone()],
                outcomes: &outcomes[block],
            };
            let zone = job.block_zone("movement.apply").with_items(rows.len());
            let troubled = committer.load(turns, next, moves);
            frame.kernels.crowd.commit_moves(&params, from_ref(moves), from_mut(committed));
            let eventful = committer.store(turns, next, &moves.seconds, committed);
            drop(zone);
            let booked = troubled | eventful;
            let _zone = job.block_zone("movement.book").with_items(booked.count_ones() as usize);
            for lane in lanes_of(booked) {
                committer.book(turns, lane, moves.seconds[lane], arena.reborrow());
            }
        }
    }
}

impl Turns<'_> {
    /// Where a move starts and ends.
    #[inline(always)]
    fn ends(&self, lane: usize) -> [Vec3; 2] {
        let start = start_of(self.starts, lane);
        [start, if self.outcomes[lane].has(Outcome::SENT_BACK) { start } else { self.steps[lane].end }]
    }
}

impl Committer<'_> {
    /// Puts a move in each lane, and returns a bit for each that has more to it than the kernel knows. It fetches what it
    /// will read of the `next` rows.
    #[inline(never)]
    fn load(&mut self, turns: Turns<'_>, next: &[u32], moves: &mut Moves) -> u32 {
        let mut troubled = 0;
        for (lane, &row) in (0..BLOCK).zip(turns.rows) {
            if let Some(later) = next.get(lane).map(|&row| row as usize - self.first) {
                prefetch(&self.walkers[later]);
                prefetch(&self.trails[later]);
                prefetch(&self.clocks[later]);
            }
            let local = row as usize - self.first;
            let agent = self.agent_rows[local] as usize;
            let walker = &self.walkers[local];
            let step = &turns.steps[lane];
            let [start, end] = turns.ends(lane);
            let is_hindered = turns.outcomes[lane].has(Outcome::SENT_BACK)
                | !step.contacts.is_empty()
                | (walker.wall != [0; 2]);
            let is_pressed = (walker.order == Order::STAND) & (step.pressure.get() > 0.0);
            let is_troubled = is_hindered | is_pressed | !walker.is_at_ease() | (end.y <= self.kill_height);
            troubled |= u32::from(is_troubled) << lane;

            let interval = self.pace.0[usize::from(self.tiers[agent])];
            let phase = Phases::phase(interval, self.frame.number, row as usize >> self.block_bits);
            let patience = walker.patience(self.walk.def);
            let wait = min(f32::from(interval - phase) * self.frame.dt, patience + self.frame.dt);
            let clock = Clock { seconds: 0.0, frames: 0, patience: ShortFloat::new(patience) };
            let waited = core::mem::replace(&mut self.clocks[local], clock).seconds;
            let seconds = walker.step_seconds(waited, self.frame.dt);
            let turns_itself = !walker.flags.contains(Flags::KNOCKED);
            let [ahead, leg] = match walker.order {
                Order::PATH => [level(walker.target - end), level(walker.target) - walker.leg_start],
                _ => [Vec2::splat(MAX_COORDINATE), Vec2::ZERO],
            };

            [moves.moved[0][lane], moves.moved[1][lane], moves.moved[2][lane]] = (end - start).into();
            moves.seconds[lane] = seconds;
            [moves.chosen[0][lane], moves.chosen[1][lane]] = walker.motion.into();
            // A step that starts with an impulse also covers what the body had earned before it.
            let rounding =
                if seconds < waited { MAX_STEP } else { f32::EPSILON * (start.x.abs() + start.z.abs()) };
            moves.rounding[lane] = if is_hindered { -1.0 } else { rounding };
            [moves.wanted[0][lane], moves.wanted[1][lane]] = step.wanted.into();
            [moves.facing[0][lane], moves.facing[1][lane]] = level(self.facings.get(agent)).into();
            moves.turn[lane] =
                if turns_itself { walker.turn_degrees_per_second.to_radians() * seconds } else { 0.0 };
            [moves.ahead[0][lane], moves.ahead[1][lane]] = ahead.into();
            [moves.leg[0][lane], moves.leg[1][lane]] = leg.into();
            moves.wait[lane] = if walker.flags.contains(Flags::HOST_MOVED) { self.frame.dt } else { wait };
            self.trails[local].put(&mut moves.trails, lane);
        }
        troubled
    }

    /// Writes each lane's outcome, and returns a bit for each that is eventful. It fetches what it will write of the
    /// `next` rows.
    #[inline(never)]
    fn store(
        &mut self,
        turns: Turns<'_>,
        next: &[u32],
        seconds: &[f32; BLOCK],
        committed: &Committed,
    ) -> u32 {
        let mut eventful = 0;
        for (lane, &row) in (0..BLOCK).zip(turns.rows) {
            if let Some(later) = next.get(lane).map(|&row| row as usize - self.first) {
                prefetch(&self.presence[later]);
                prefetch(&self.characters[later]);
                prefetch(&self.seats[later]);
            }
            let local = row as usize - self.first;
            let agent = self.agent_rows[local] as usize;
            let step = &turns.steps[lane];
            let [start, end] = turns.ends(lane);
            self.axes.iter().zip(end.to_array()).for_each(|(axis, metres)| axis.set(agent, metres));
            self.grid.follow(&mut self.seats[local], level(start), level(end));
            if !turns.outcomes[lane].has(Outcome::SENT_BACK) {
                self.characters[local] = step.character;
            }
            let mut velocity = Vec3::from(committed.velocity.each_ref().map(|axis| axis[lane]));
            if step.contacts.contains(Contacts::UNSWEPT) {
                let walker = &self.walkers[local];
                let has_moved = walker.order == Order::PROPOSAL && seconds[lane] >= INSTANT;
                if walker.flags.intersects(Flags::HOST_MOVED | Flags::ON_LINK) && !has_moved {
                    velocity = self.velocities.get(agent);
                }
            }
            self.velocities.set(agent, velocity);
            if committed.flags[lane] & Committed::TURNED != 0 {
                self.facings.set(agent, Vec3::new(committed.facing[0][lane], 0.0, committed.facing[1][lane]));
            }
            let body = &mut self.presence[local];
            body.heading = Vec2::new(committed.heading[0][lane], committed.heading[1][lane]);
            body.velocity = level(velocity);
            body.claim.set_pressure(step.pressure);
            self.trails[local] = Trail::of(&committed.trails, lane);
            eventful |= u32::from(committed.flags[lane] & Committed::EVENTFUL != 0) << lane;
        }
        eventful
    }

    /// Brings a body's state and its path up to date with a move that took `seconds`.
    #[inline(never)]
    fn book(&mut self, turns: Turns<'_>, lane: usize, seconds: f32, arena: Arena<'_>) {
        let def = self.walk.def;
        let local = turns.rows[lane] as usize - self.first;
        let agent = self.agent_rows[local] as usize;
        let walker = &mut self.walkers[local];
        let body = &mut self.presence[local];
        let step = &turns.steps[lane];
        let piled = step.contacts.contains(Contacts::PILED);
        if piled != walker.flags.contains(Flags::PILED) {
            self.classes[local] = if piled { Class::PILED } else { Class::of_radius(body.radius, def) }.0;
            self.seats[local] = Seat::NONE;
            self.grid.discard();
            walker.flags.set(Flags::PILED, piled);
            walker.flags.remove(Flags::ASIDE);
            walker.aside = drift(body.claim);
        }
        let [start, end] = turns.ends(lane);
        let velocity = self.velocities.get(agent);
        let outcome = turns.outcomes[lane];
        let result =
            StepResult { step, outcome, start, end, velocity, seconds, kill_height: self.kill_height };
        let probe = Probe::new(&self.scene, def, body, walker, &self.user_data[agent]);
        let had_path = walker.order == Order::PATH && !walker.is_idle();
        let happened = result.apply(
            walker,
            &mut self.goals[local],
            &mut self.characters[local],
            &self.walk,
            &probe,
            arena,
        );
        if happened != 0 {
            self.events.push(Events::new(self.ids[agent], happened));
        }
        if had_path && walker.is_idle() {
            body.heading = Vec2::ZERO;
            body.velocity = Vec2::ZERO;
        }
        self.clocks[local].patience = ShortFloat::new(walker.patience(def));
    }
}
