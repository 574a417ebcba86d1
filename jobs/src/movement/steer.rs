//! Turns each mover's order into a displacement that suits its neighbours.

use core::ops::RangeInclusive;
use core::slice;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use throng_kernels::crowd::{
    AvoidBlock, AvoidParams, Avoided, BLOCK, Circles, Clearance, Lookers, NEIGHBOURS, NOTICE, Near,
    NeighbourParams,
};
use throng_kernels::lanes::{max, min};
use throng_runtime::JobContext;

use super::body::{Contacts, Flags, Order, Pressure, ShortFloat, Starts, Step, Walker, length, level};
use super::def::{MAX_STEP, NATURAL_ACCELERATION};
use super::drive::Walk;
use super::making_way::{FIRM, IMPATIENCE};
use super::nearby::{Finder, SearchRoom, Searchers, contact_range, lanes_of};
use super::neighbours::{Crowd, put};
use super::probe::Probe;
use super::route::HELD_UP;
use super::select::Movers;
use super::{CHUNK_ROWS, CollisionMode, Movement};
use crate::inputs::{StageFrame, StageJob};

/// Seconds. Stands in for a step of no time, so that nothing divides by zero.
pub(super) const INSTANT: f32 = 1e-5;
/// Seconds on the heads of others after which they make room.
const PERCHED_SECONDS: f32 = 2.0;
/// A body with overlaps on every side is tested for a pile once in this many frames.
const PILE_TESTS: usize = 7;
/// Weights in right of way, where position runs from -2 to 2. Nobody gives way to a body that is going nowhere.
const CLAIMS: NeighbourParams = NeighbourParams { senior: 0.4, still: -4.0 };
/// A search that finds this many neighbours is of the right size.
const ENOUGH: RangeInclusive<u32> = 6..=8;
/// How the range of the next search changes after one with too few, enough and too many.
const GROWTH: [f32; 3] = [1.15, 1.0, 0.8];
/// The least part of a neighbour's last move that a body behind it counts on being repeated.
const FOLLOWING: f32 = 0.5;

impl Movement {
    pub fn steer_job(self) -> StageJob {
        let movement = self.state;
        Starts::read_by(Finder::read_by(self.obstacles.read_by(StageJob::default()), &self), &self)
            .reads(self.agents.user_data)
            .reads(movement.goals)
            .reads(movement.pace)
            .reads(movement.movers)
            .reads(movement.clocks)
            .reads(movement.presence)
            .reads(movement.characters)
            .reads(movement.waypoints)
            .writes_chunks(movement.walkers, CHUNK_ROWS)
            .writes_chunks(movement.steps, CHUNK_ROWS)
            .per_rows(self.agents.bodies.table, CHUNK_ROWS, move |job, frame| {
                let mut list = [0; CHUNK_ROWS];
                let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
                job.set_items(movers.len());
                if !movers.is_empty() {
                    steer(job, frame, &self, movers);
                }
            })
    }
}

#[inline(never)]
fn steer(job: &JobContext<'_>, frame: &StageFrame<'_>, stage: &Movement, movers: &[u8]) {
    let (movement, def, first) = (&stage.state, &stage.def, job.chunk() * CHUNK_ROWS);
    let (walkers, steps) = (job.write(movement.walkers), job.write(movement.steps));
    let (clocks, waypoints) = (job.read(movement.clocks), job.read(movement.waypoints));
    let (characters, largest_radius) =
        (job.read(movement.characters), job.read(movement.shared)[0].largest_radius);
    let finder = Finder::new(job, frame, stage);
    let mut arena = job.arena();
    let mut room = SearchRoom::new(&mut arena);
    let crowd = Crowd {
        starts: Starts::new(job, stage),
        presence: job.read(movement.presence),
        goals: job.read(movement.goals),
        movers: Movers(job.read(movement.movers)),
    };
    let params = AvoidParams {
        impatience: IMPATIENCE,
        personal_space: def.personal_space,
        parting_speed: def.parting_speed,
        following: if def.collision == CollisionMode::Propagate { FOLLOWING } else { 0.0 },
    };
    let block = arena.take_one::<AvoidBlock>();
    let lookers = arena.take_one::<Lookers>();
    let walk = Walk { def, waypoints, dt: frame.dt };
    let scene = frame.scene(job, stage.obstacles);
    let user_data = job.read(stage.agents.user_data);
    // A budget comes before the pace of a crowd.
    let throttled = job.read(movement.pace)[0] != stage.full_pace.bounded(frame.dt);
    let pile_turn = frame.number as usize % PILE_TESTS;
    let mut avoided = Avoided::zeroed();
    let mut circles = Circles::zeroed();

    for batch in movers.chunks(BLOCK) {
        (lookers.count, lookers.vertical_slack) = ([0; BLOCK], [0.0; BLOCK]);
        let mut searchers = Searchers { all: (1 << batch.len()) - 1, piled: 0 };
        let mut simulated = 0;
        for (lane, &local) in (0..BLOCK).zip(batch) {
            let (row, walker) = (first + usize::from(local), &mut walkers[usize::from(local)]);
            let feet = crowd.starts.feet(row);
            let me = &crowd.presence[row];
            if walker.flags.contains(Flags::NEW_PATH) && walker.order == Order::PATH {
                let user_data = user_data[crowd.starts.agent_rows[row] as usize];
                let probe = Probe::new(&scene, def, me, walker, user_data);
                walker.pass_waypoints(level(feet), feet, &walk, &probe);
                walker.flags.remove(Flags::NEW_PATH);
            }
            let mut travel = walker.travel(level(feet), me.radius, clocks[row].seconds, &walk);
            let mut seconds = max(clocks[row].seconds, INSTANT);
            simulated |= u32::from(walker.is_simulated()) << lane;
            if walker.flags.contains(Flags::PILED) {
                searchers.piled |= 1 << lane;
                travel.offset = walker.aside * min(def.parting_speed * seconds, MAX_STEP);
                travel.horizon = 0.0;
            }
            let mut acceleration = walker.acceleration();
            if walker.flags.contains(Flags::KNOCKED) {
                // The time before the impulse has been settled.
                seconds = min(seconds, max(frame.dt, INSTANT));
                acceleration = if characters[row].is_grounded() { NATURAL_ACCELERATION } else { 0.0 };
            }
            let distance = length(travel.offset);
            let heading = if distance > 1e-12 { travel.offset * (1.0 / distance) } else { Vec2::ZERO };
            let heading =
                if walker.flags.contains(Flags::CIRCLING) { Walker::circling(heading) } else { heading };
            [block.heading[0][lane], block.heading[1][lane]] = heading.to_array();
            [block.previous[0][lane], block.previous[1][lane]] = walker.motion.to_array();
            [block.wall[0][lane], block.wall[1][lane]] =
                walker.wall.map(|part| f32::from(part) * (1.0 / 32767.0));
            block.speed[lane] = if distance > 1e-12 { distance / seconds } else { 0.0 };
            block.seconds[lane] = seconds;
            block.change[lane] = acceleration * seconds;
            block.horizon[lane] = travel.horizon;
            block.firmness[lane] = walker.firmness();
            block.urge[lane] = if walker.flags.contains(Flags::PILED) { 1.0 } else { walker.urge(me.claim) };

            let step = match walker.order {
                Order::PROPOSAL => length(level(walker.target - feet)),
                _ => max(distance, min(length(walker.motion) * seconds, MAX_STEP)),
            };
            let range = contact_range(me.radius, largest_radius, max(step, def.personal_space));
            let range = max(range, me.radius + largest_radius + 2.0 * def.personal_space + NOTICE);
            let range = if distance > 0.0 { max(range, walker.look_range) } else { range };
            (circles.x[lane], circles.z[lane]) = (feet.x, feet.z);
            (circles.range[lane], circles.own_key[lane]) = (range, row as u32);
            put(&mut lookers.own, lane, row, feet, true);
            if walker.flags.contains(Flags::PERCHED) {
                let fall = (characters[row].fall_speed() + def.limits.gravity * seconds) * seconds;
                lookers.vertical_slack[lane] = def.limits.step_height + step + fall + 0.01;
            }
        }

        let mut clearance =
            Clearance { clear_squared: circles.range.map(|range| range * range), neighbours: [0; BLOCK] };
        let mut deal = |found: &[Near]| crowd.deal(found, lookers, &mut clearance);
        let mut joining = 0;
        let mut joins = |lane: usize| {
            let may_join = (simulated & !searchers.piled) >> lane & 1 == 1;
            let joins = may_join && crowd.piles_up(&finder, circles.own_key[lane] as usize, false);
            joining |= u32::from(joins) << lane;
            joins
        };
        let searched = finder.search(&circles, searchers, &mut room, &mut joins, &mut deal);
        // How near an outlier's centre is says nothing of the room that it leaves.
        lanes_of(searched.left_out | searched.near_outliers)
            .for_each(|lane| clearance.clear_squared[lane] = 0.0);
        lanes_of(searched.left_out).for_each(|lane| clearance.neighbours[lane] = u32::MAX);
        let (bodies, blocks) = (bytemuck::cast_slice(crowd.presence), slice::from_mut(&mut *block));
        frame.kernels.crowd.gather_bodies(
            &CLAIMS,
            slice::from_ref(lookers),
            bodies,
            blocks,
            slice::from_mut(&mut clearance),
        );
        block.seconds[batch.len()..].fill(1.0);
        frame.kernels.crowd.avoid_bodies(&params, slice::from_ref(block), slice::from_mut(&mut avoided));

        for (lane, local) in (0..BLOCK).zip(batch.iter().copied().map(usize::from)) {
            let (walker, step) = (&mut walkers[local], &mut steps[local]);
            let row = first + local;
            let found =
                lookers.found.iter().enumerate().filter(|(slot, _)| block.present[lane] >> slot & 1 == 1);
            let neighbours = found.map(|(_, found)| found.key[lane] as usize / 2);
            step.clear_squared = ShortFloat::new(clearance.clear_squared[lane]);
            finish(block, &avoided, lane, Vec2::new(circles.x[lane], circles.z[lane]), walker, step);
            let is_piled = searchers.piled >> lane & 1 == 1;
            let is_crushed = avoided.overlap[lane] > 0.0 && clearance.neighbours[lane] == NEIGHBOURS as u32;
            let is_tested =
                is_piled || (is_crushed && walker.is_simulated() && row % PILE_TESTS == pile_turn);
            if joining >> lane & 1 == 1 || (is_tested && crowd.piles_up(&finder, row, is_piled)) {
                step.contacts |= Contacts::PILED | Contacts::of_overlap(f32::MAX);
                step.wanted = Vec2::ZERO;
            } else if walker.order == Order::PROPOSAL {
                walker.target = crowd.slide(row, neighbours, frame.dt);
            } else if (walker.waited > 0.0 || walker.flags.contains(Flags::CIRCLING))
                && walker.order == Order::PATH
                && !walker.is_idle()
            {
                let company = crowd.company(row, walker, neighbours, def);
                walker.join(company, length(level(crowd.goals[row].at - crowd.starts.feet(row))));
                step.contacts.set(Contacts::GATHERED, company.gathered);
                if company.shares_goal && step.pressure.get() <= FIRM {
                    step.pressure = Pressure::new(0.0);
                }
            }
            // It starts to move early only once a whole step would cross a gap, and stops when it no longer has to.
            let haste = avoided.haste[lane];
            let is_hurried = walker.leeway.get() <= clocks[row].seconds;
            let is_close = is_hurried || haste * clocks[row].seconds > 1.0;
            let is_exempt = throttled || is_piled || walker.stall > HELD_UP;
            let leeway = if is_close && !is_exempt { 0.5 / haste } else { f32::INFINITY };
            walker.leeway = ShortFloat::new(max(leeway - frame.dt, 0.0));
            // Looking about as far as the nearest few keeps the cost level as the crowd thickens.
            let seen = clearance.neighbours[lane];
            let growth = GROWTH[usize::from(seen >= *ENOUGH.start()) + usize::from(seen > *ENOUGH.end())];
            walker.look_range = min(circles.range[lane] * growth, def.avoidance_range);
        }
    }
}

#[inline]
fn finish(
    block: &AvoidBlock,
    avoided: &Avoided,
    lane: usize,
    feet: Vec2,
    walker: &mut Walker,
    step: &mut Step,
) {
    let wanted = Vec2::new(block.heading[0][lane], block.heading[1][lane]) * block.speed[lane];
    step.wanted = if walker.is_idle() { Vec2::ZERO } else { wanted };
    if walker.is_simulated() {
        walker.motion = Vec2::new(avoided.velocity[0][lane], avoided.velocity[1][lane]);
    }
    let mut exact = walker.motion * block.seconds[lane] + walker.remainder;
    if exact.length_squared() > MAX_STEP * MAX_STEP {
        exact *= MAX_STEP / length(exact);
    }
    let rounded = (feet + exact) - feet;
    walker.remainder = if walker.motion == Vec2::ZERO { Vec2::ZERO } else { exact - rounded };
    step.end = Vec3::new(rounded.x, 0.0, rounded.y);
    let perched = walker.flags.contains(Flags::PERCHED);
    step.pressure = match walker.perched {
        seconds if seconds > PERCHED_SECONDS => Pressure::FROM_ABOVE,
        seconds if seconds > 0.0 => Pressure::new(0.0),
        _ => Pressure::new(walker.passed_on(avoided.pressure[lane])),
    };
    step.contacts = Contacts::of_overlap(if perched { 0.0 } else { avoided.overlap[lane] });
}
