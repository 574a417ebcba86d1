//! Turns each mover's order into a displacement that suits its neighbours, a block of movers at a time.

use core::ops::RangeInclusive;
use core::slice::{from_mut, from_ref};

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3};
use throng_kernels::crowd::{
    AimParams, Aims, AvoidBlock, AvoidParams, Avoided, BLOCK, Circles, Clearance, Lookers, NEIGHBOURS,
    NOTICE, Near, NeighbourParams,
};
use throng_kernels::ground::GroundMoves;
use throng_kernels::lanes::{max, min, prefetch};
use throng_runtime::{ChunkWriter, JobContext};

use super::body::{Clock, Contacts, Flags, Order, Pressure, ShortFloat, Starts, Step, Walker, length, level};
use super::collide::ClosePair;
use super::def::{MAX_STEP, NATURAL_ACCELERATION};
use super::drive::Walk;
use super::making_way::{FIRM, IMPATIENCE, favoured_heading};
use super::movers::{CHUNK_MOVERS, Chunk};
use super::nearby::{Finder, SearchRoom, Searchers, lanes_of};
use super::neighbours::{Crowd, put};
use super::probe::Probe;
use super::route::HELD_UP;
use super::{CollisionMode, Movement};
use crate::controller::{self, CharacterState, Mover};
use crate::inputs::{StageFrame, StageJob};
use crate::obstacles::Scene;

/// Seconds. Stands in for a step of no time, so that nothing divides by zero.
pub(super) const INSTANT: f32 = 1e-5;
/// Seconds on the heads of others after which they make room.
const PERCHED_SECONDS: f32 = 2.0;
/// A body with overlaps on every side is tested for a pile once in this many frames.
const PILE_TESTS: usize = 7;
/// Weights in right of way, where position runs from -2 to 2. Nobody gives way to a body that is going nowhere.
const CLAIMS: NeighbourParams = NeighbourParams { senior: 0.4, still: -4.0 };
/// A search that finds this many neighbours is of the right size.
const ENOUGH: RangeInclusive<u32> = 4..=5;
/// How the range of the next search changes after one with too few, enough and too many.
const GROWTH: [f32; 3] = [1.15, 1.0, 0.8];
/// Metres. No search starts from less.
const LEAST_LOOK: f32 = 0.5;
/// The least part of a neighbour's last move that a body behind it counts on being repeated.
const FOLLOWING: f32 = 0.5;

/// The kernels' arguments for one block of movers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Block {
    aims: Aims,
    circles: Circles,
    lookers: Lookers,
    clearance: Clearance,
    bodies: AvoidBlock,
    avoided: Avoided,
}

/// Sets of a block's lanes, a bit for each.
#[derive(Default)]
struct Marks {
    simulated: u32,
    piled: u32,
    /// These are at full speed on an open leg.
    cruising: u32,
    circling: u32,
    /// These have turned out to be in a pile.
    joining: u32,
    /// These may have more bodies within reach than their lanes hold.
    unlisted: u32,
}

/// What a chunk works with.
struct Steering<'a> {
    frame: &'a StageFrame<'a>,
    walk: Walk<'a>,
    scene: Scene<'a>,
    crowd: Crowd<'a>,
    finder: Finder<'a>,
    clocks: &'a [Clock],
    characters: &'a [CharacterState],
    user_data: &'a [u64],
    /// A budget comes before the pace of a crowd.
    is_throttled: bool,
    favoured: Vec2,
    /// From row `first`.
    walkers: &'a mut [Walker],
    first: usize,
    close_pairs: ChunkWriter<'a, ClosePair>,
}

impl Movement {
    pub fn steer_job(self) -> StageJob {
        let movement = self.state;
        let job = Starts::read_by(Finder::read_by(self.obstacles.read_by(StageJob::default()), &self), &self)
            .reads(self.agents.user_data)
            .reads(movement.goals)
            .reads(movement.pace)
            .reads(movement.clocks)
            .reads(movement.presence)
            .reads(movement.characters)
            .reads(movement.waypoints)
            .writes_ranges(movement.walkers, movement.movers.offsets)
            .writes_chunks(movement.moves, CHUNK_MOVERS / BLOCK)
            .writes_chunks(movement.steps, CHUNK_MOVERS)
            .appends(movement.close_pairs);
        movement.movers.for_each(job, move |job, frame, chunk| self.steer(job, frame, chunk))
    }

    fn steer(&self, job: &JobContext<'_>, frame: &StageFrame<'_>, chunk: Chunk<'_>) {
        let Self { state: movement, def, .. } = self;
        let mut steering = Steering {
            frame,
            walk: Walk { def, waypoints: job.read(movement.waypoints), dt: frame.dt },
            scene: frame.scene(job, self.obstacles),
            crowd: Crowd {
                starts: Starts::new(job, self),
                presence: job.read(movement.presence),
                goals: job.read(movement.goals),
                movers: chunk.all,
            },
            finder: Finder::new(job, frame, self),
            clocks: job.read(movement.clocks),
            characters: job.read(movement.characters),
            user_data: job.read(self.agents.user_data),
            is_throttled: job.read(movement.pace)[0] != self.full_pace.bounded(frame.dt),
            favoured: favoured_heading(frame.time),
            walkers: job.write(movement.walkers),
            first: chunk.first,
            close_pairs: movement.close_pairs.writer(job, frame.stamp),
        };
        let aim = AimParams {
            largest_radius: job.read(movement.shared)[0].largest_radius,
            least_gap: 2.0 * def.personal_space + NOTICE,
            parting_speed: def.parting_speed,
            longest_step: MAX_STEP,
        };
        let avoid = AvoidParams {
            impatience: IMPATIENCE,
            personal_space: def.personal_space,
            parting_speed: def.parting_speed,
            following: if def.collision == CollisionMode::Propagate { FOLLOWING } else { 0.0 },
        };
        let mut arena = job.arena();
        let mut room = SearchRoom::new(&mut arena);
        let block = arena.take_one::<Block>();
        block.bodies.seconds.fill(1.0);
        let kernels = &frame.kernels.crowd;

        let outputs = job.write(movement.moves).iter_mut().zip(job.write(movement.steps).chunks_mut(BLOCK));
        for (number, (rows, (moves, steps))) in chunk.rows.chunks(BLOCK).zip(outputs).enumerate() {
            // The next block is fetched a quarter at a time, so that the kernels have something to do meanwhile.
            let mut next = chunk.rows[number * BLOCK + rows.len()..].chunks(BLOCK / 4);
            let zone = job.block_zone("movement.aim").with_items(rows.len());
            let mut marks = steering.load(rows, block, moves);
            steering.prefetch(next.next());
            let Block { aims, circles, clearance, bodies, .. } = block;
            kernels.aim_bodies(
                &aim,
                from_ref(aims),
                from_mut(bodies),
                from_mut(circles),
                from_mut(clearance),
            );
            for lane in lanes_of(marks.circling) {
                let heading = Walker::circling(Vec2::new(bodies.heading[0][lane], bodies.heading[1][lane]));
                [bodies.heading[0][lane], bodies.heading[1][lane]] = heading.into();
            }
            drop(zone);
            let zone = job.block_zone("movement.neighbours").with_items(rows.len());
            steering.search(rows.len(), block, &mut marks, &mut room);
            steering.prefetch(next.next());
            let Block { lookers, clearance, bodies, avoided, .. } = block;
            let presence = cast_slice(steering.crowd.presence);
            kernels.gather_bodies(
                &CLAIMS,
                from_ref(lookers),
                presence,
                from_mut(bodies),
                from_mut(clearance),
            );
            steering.prefetch(next.next());
            drop(zone);
            let zone = job.block_zone("movement.avoid").with_items(rows.len());
            kernels.avoid_bodies(&avoid, from_ref(bodies), from_mut(avoided));
            steering.prefetch(next.next());
            drop(zone);
            let _zone = job.block_zone("movement.store_steps").with_items(rows.len());
            steering.store(rows, number * BLOCK, block, &marks, moves, steps);
        }
    }
}

impl Steering<'_> {
    #[inline]
    fn prefetch(&self, rows: Option<&[u32]>) {
        for row in rows.unwrap_or(&[]).iter().map(|&row| row as usize) {
            prefetch(&self.walkers[row - self.first]);
            prefetch(&self.crowd.presence[row]);
            prefetch(&self.characters[row]);
            prefetch(&self.clocks[row]);
            self.crowd.starts.prefetch(row);
        }
    }

    /// Puts a mover in each lane.
    #[inline(never)]
    fn load(&mut self, rows: &[u32], block: &mut Block, moves: &mut GroundMoves) -> Marks {
        let Block { aims, circles, lookers, bodies, .. } = block;
        let def = self.walk.def;
        let mut marks = Marks::default();
        lookers.count = [0; BLOCK];
        lookers.vertical_slack = [0.0; BLOCK];
        aims.proposed = [0.0; BLOCK];
        aims.horizon = [def.avoidance_seconds; BLOCK];
        *moves = GroundMoves::zeroed();
        let starts = self.crowd.starts.with_one_length();
        for (lane, row) in (0..BLOCK).zip(rows.iter().map(|&row| row as usize)) {
            let walker = &self.walkers[row - self.first];
            let me = &self.crowd.presence[row];
            let feet = starts.feet(row);
            let seconds = self.clocks[row].seconds;
            let ahead = level(walker.target - feet);
            let cruise = walker.cruise(ahead, seconds);
            marks.cruising |= u32::from(cruise.is_some()) << lane;
            marks.simulated |= u32::from(walker.is_simulated()) << lane;
            [aims.feet[0][lane], aims.feet[1][lane]] = level(feet).into();
            [aims.way[0][lane], aims.way[1][lane]] = ahead.into();
            aims.radius[lane] = me.radius;
            aims.distance[lane] = cruise.unwrap_or(0.0);
            aims.rest[lane] = walker.rest;
            aims.look_range[lane] = walker.look_range;
            [bodies.previous[0][lane], bodies.previous[1][lane]] = walker.motion.into();
            [bodies.wall[0][lane], bodies.wall[1][lane]] = walker.wall_normal().into();
            bodies.seconds[lane] = max(seconds, INSTANT);
            bodies.change[lane] = walker.acceleration() * max(seconds, INSTANT);
            bodies.firmness[lane] = FIRM;
            bodies.urge[lane] = walker.urge(me, self.favoured);
            circles.own_key[lane] = row as u32;
            put(&mut lookers.own, lane, row, feet, true);
            let mover = Mover {
                feet,
                radius: me.radius,
                height: me.height,
                layers: walker.layers,
                floating: walker.flags.contains(Flags::PERCHED).into(),
                state: self.characters[row],
                ..Mover::default()
            };
            controller::stage(moves, lane, &mover);
        }
        for lane in lanes_of(!marks.cruising & ((1 << rows.len()) - 1)) {
            self.load_order(rows[lane] as usize, lane, block, &mut marks);
        }
        marks
    }

    /// Works out the step of a mover that is not cruising.
    #[inline]
    fn load_order(&mut self, row: usize, lane: usize, block: &mut Block, marks: &mut Marks) {
        let Block { aims, lookers, bodies, .. } = block;
        let def = self.walk.def;
        let walker = &mut self.walkers[row - self.first];
        let me = &self.crowd.presence[row];
        let feet = self.crowd.starts.feet(row);
        if walker.flags.contains(Flags::NEW_PATH) && walker.order == Order::PATH {
            let user_data = &self.user_data[self.crowd.starts.agent_rows[row] as usize];
            let probe = Probe::new(&self.scene, def, me, walker, user_data);
            walker.pass_waypoints(level(feet), feet, &self.walk, &probe);
            walker.flags.remove(Flags::NEW_PATH);
        }
        let mut travel = walker.travel(level(feet), me.radius, self.clocks[row].seconds, &self.walk);
        let mut seconds = bodies.seconds[lane];
        if walker.flags.contains(Flags::PILED) {
            marks.piled |= 1 << lane;
            travel.offset = walker.aside * min(def.parting_speed * seconds, MAX_STEP);
            travel.horizon = 0.0;
            bodies.urge[lane] = 1.0;
        }
        let mut acceleration = walker.acceleration();
        if walker.flags.contains(Flags::KNOCKED) {
            seconds = walker.step_seconds(seconds, self.frame.dt);
            acceleration = if self.characters[row].is_grounded() { NATURAL_ACCELERATION } else { 0.0 };
        }
        marks.circling |= u32::from(walker.flags.contains(Flags::CIRCLING)) << lane;
        [aims.way[0][lane], aims.way[1][lane]] = travel.offset.into();
        aims.distance[lane] = length(travel.offset);
        aims.rest[lane] = f32::INFINITY;
        aims.horizon[lane] = travel.horizon;
        bodies.seconds[lane] = seconds;
        bodies.change[lane] = acceleration * seconds;
        bodies.firmness[lane] = walker.firmness();
        if walker.order == Order::PROPOSAL {
            aims.proposed[lane] = length(level(walker.target - feet));
        } else if walker.flags.contains(Flags::PERCHED) {
            let step = max(aims.distance[lane], min(length(walker.motion) * seconds, MAX_STEP));
            let fall = (self.characters[row].fall_speed() + def.limits.gravity * seconds) * seconds;
            lookers.vertical_slack[lane] = def.limits.step_height + step + fall + 0.01;
        }
    }

    /// Finds the neighbours of the first `len` lanes.
    #[inline]
    fn search(&self, len: usize, block: &mut Block, marks: &mut Marks, room: &mut SearchRoom<'_>) {
        let Block { circles, lookers, .. } = block;
        let mut overfull = 0;
        let mut deal = |found: &[Near]| overfull |= self.crowd.deal(found, lookers);
        let mut joins = |lane: usize| {
            let may_join = (marks.simulated & !marks.piled) >> lane & 1 == 1;
            let joins = may_join && self.crowd.piles_up(&self.finder, circles.own_key[lane] as usize, false);
            marks.joining |= u32::from(joins) << lane;
            joins
        };
        let searchers = Searchers { all: (1 << len) - 1, piled: marks.piled };
        let left_out = self.finder.search(circles, searchers, room, &mut joins, &mut deal);
        marks.unlisted = left_out | overfull;
    }

    /// Takes each lane's outcome back to its mover. `first_turn` counts from the chunk's first.
    #[inline(never)]
    fn store(
        &mut self,
        rows: &[u32],
        first_turn: usize,
        block: &Block,
        marks: &Marks,
        moves: &mut GroundMoves,
        steps: &mut [Step],
    ) {
        let Block { aims, clearance, bodies, avoided, .. } = block;
        let def = self.walk.def;
        let mut troubled = marks.joining | marks.piled | !marks.simulated;
        let mut close = 0;
        for ((lane, &row), step) in (0..BLOCK).zip(rows).zip(&mut *steps) {
            let walker = &mut self.walkers[row as usize - self.first];
            let heading = Vec2::new(bodies.heading[0][lane], bodies.heading[1][lane]);
            if marks.cruising >> lane & 1 == 1 {
                walker.drive = heading * walker.speed;
            }
            if walker.is_simulated() {
                walker.motion = Vec2::new(avoided.velocity[0][lane], avoided.velocity[1][lane]);
            }
            let feet = Vec2::new(aims.feet[0][lane], aims.feet[1][lane]);
            [moves.move_x[lane], moves.move_z[lane]] = walker.advance(feet, bodies.seconds[lane]).into();
            step.wanted = if walker.is_idle() { Vec2::ZERO } else { heading * bodies.speed[lane] };
            step.pressure = Pressure::new(walker.passed_on(avoided.pressure[lane]));
            step.contacts = Contacts::empty();
            step.listed_for = ShortFloat::new(Clearance::longest_step(clearance.reach[lane]));
            close |= u32::from(clearance.close[lane] != 0) << lane;
            let is_troubled = (avoided.overlap[lane] + walker.perched + walker.waited > 0.0)
                | walker.flags.intersects(Flags::CIRCLING | Flags::PERCHED)
                | (walker.flags.contains(Flags::ROUTED) & (walker.order == Order::STAND));
            troubled |= u32::from(is_troubled) << lane;

            // It starts to move early only once a whole step would cross a gap, and stops when it no longer has to.
            let haste = avoided.haste[lane];
            let seconds = bodies.seconds[lane];
            let is_close = (walker.leeway.get() <= seconds) | (haste * seconds > 1.0);
            let is_exempt = self.is_throttled | (marks.piled >> lane & 1 == 1) | (walker.stall > HELD_UP);
            let leeway = if is_close & !is_exempt { 0.5 / haste } else { f32::INFINITY };
            walker.leeway = ShortFloat::new(max(leeway - self.frame.dt, 0.0));
            // Looking about as far as the nearest few keeps the cost level as the crowd thickens.
            let seen = clearance.neighbours[lane] | ((marks.unlisted >> lane & 1) * u32::MAX);
            let growth = GROWTH[usize::from(seen >= *ENOUGH.start()) + usize::from(seen > *ENOUGH.end())];
            walker.look_range = min(max(walker.look_range, LEAST_LOOK) * growth, def.avoidance_range);
        }
        for lane in lanes_of(close | marks.unlisted) {
            let close = clearance.close[lane];
            if marks.unlisted >> lane & 1 == 1 || self.close_pairs.spare().len() < close.count_ones() as usize
            {
                steps[lane].listed_for = ShortFloat::new(-1.0);
                continue;
            }
            for slot in lanes_of(close) {
                let other = block.lookers.found[slot].key[lane] as usize / 2;
                self.close_pairs.push(ClosePair::new(first_turn + lane, other));
            }
        }
        for lane in lanes_of(troubled & ((1 << rows.len()) - 1)) {
            self.store_troubles(rows[lane] as usize, lane, block, marks, &mut steps[lane]);
        }
    }

    /// The rest of the step of a mover that is held up, overlaps another, or is not simulated.
    #[inline]
    fn store_troubles(&mut self, row: usize, lane: usize, block: &Block, marks: &Marks, step: &mut Step) {
        let crowd = &self.crowd;
        let finder = &self.finder;
        let walker = &mut self.walkers[row - self.first];
        let overlap = block.avoided.overlap[lane];
        if walker.perched > 0.0 {
            step.pressure =
                if walker.perched > PERCHED_SECONDS { Pressure::FROM_ABOVE } else { Pressure::new(0.0) };
        }
        step.contacts =
            Contacts::of_overlap(if walker.flags.contains(Flags::PERCHED) { 0.0 } else { overlap });

        let neighbours =
            lanes_of(block.bodies.present[lane]).map(|slot| block.lookers.found[slot].key[lane] as usize / 2);
        let is_piled = marks.piled >> lane & 1 == 1;
        let is_crushed = overlap > 0.0 && block.clearance.neighbours[lane] == NEIGHBOURS as u32;
        let is_due = row % PILE_TESTS == self.frame.number as usize % PILE_TESTS
            || usize::from(self.clocks[row].frames) >= PILE_TESTS;
        let is_tested = is_piled || (is_crushed && walker.is_simulated() && is_due);
        if marks.joining >> lane & 1 == 1 || (is_tested && crowd.piles_up(finder, row, is_piled)) {
            step.contacts |= Contacts::PILED | Contacts::of_overlap(f32::MAX);
            step.wanted = Vec2::ZERO;
        } else if walker.order == Order::PROPOSAL {
            walker.target = crowd.slide(row, neighbours, self.frame.dt);
        } else if walker.order == Order::STAND && walker.flags.contains(Flags::ROUTED) {
            walker.flags.set(Flags::ROOM_AHEAD, crowd.has_room_ahead(row, walker, neighbours));
        } else if walker.order == Order::PATH
            && !walker.is_idle()
            && (walker.waited > 0.0 || walker.flags.contains(Flags::CIRCLING))
        {
            let company = crowd.company(row, walker, neighbours, self.walk.def);
            walker.join(company);
            step.contacts.set(Contacts::GATHERED, company.gathered);
            if company.shares_goal && step.pressure.get() <= FIRM {
                step.pressure = Pressure::new(0.0);
            }
        }
        if !walker.is_simulated() {
            let proposal: Option<Vec3> = (walker.order == Order::PROPOSAL).then_some(walker.target);
            step.end = proposal.unwrap_or(crowd.starts.feet(row));
            step.character = self.characters[row];
            step.wall = [0; 2];
            step.contacts |= Contacts::UNSWEPT;
        }
    }
}
