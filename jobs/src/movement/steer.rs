//! Turns each mover's order into a displacement that suits its neighbours.

use core::ops::RangeInclusive;
use core::slice;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use throng_kernels::crowd::{
    AvoidBlock, AvoidParams, Avoided, BLOCK, Circles, Clearance, Lookers, Near, NeighbourParams,
};
use throng_kernels::lanes::{max, min};
use throng_runtime::JobContext;

use super::body::{Contacts, Flags, Order, Pressure, ShortFloat, Starts, Step, Walker, level};
use super::nearby::{Finder, SearchRoom, contact_range};
use super::neighbours::{Crowd, put};
use super::route::HELD_UP;
use super::select::Movers;
use super::{CHUNK_ROWS, CollisionMode, Movement};
use crate::inputs::{StageFrame, StageJob};

/// Seconds. Stands in for a step of no time, so that nothing divides by zero.
pub(super) const INSTANT: f32 = 1e-5;
/// The pressure of a walker that is held up. Only bodies that make way respond to it.
const IMPATIENCE: f32 = 0.25;
/// Other bodies respond only to pressure above this, which comes from a forced overlap.
const FIRM: f32 = 0.5;
/// Weights in right of way, where position runs from -2 to 2. Nobody gives way to a body that is going nowhere.
const CLAIMS: NeighbourParams = NeighbourParams { senior: 0.4, still: -4.0 };
/// A search that finds this many neighbours is of the right size.
const ENOUGH: RangeInclusive<u32> = 6..=8;
/// How the range of the next search changes after one with too few, enough and too many.
const GROWTH: [f32; 3] = [1.15, 1.0, 0.8];
/// The part of a neighbour's last move that a body behind it counts on being repeated.
const FOLLOWING: f32 = 0.5;

impl Movement {
    pub fn steer_job(self) -> StageJob {
        let movement = self.state;
        Starts::read_by(movement.grid.read_by(StageJob::default()), &self)
            .reads(movement.shared)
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
        movers: Movers(job.read(movement.movers)),
    };
    let params = AvoidParams {
        personal_space: def.personal_space,
        parting_speed: def.parting_speed,
        following: if def.collision == CollisionMode::Propagate { FOLLOWING } else { 0.0 },
    };
    let block = arena.take_one::<AvoidBlock>();
    let lookers = arena.take_one::<Lookers>();
    let mut avoided = Avoided::zeroed();
    let mut circles = Circles::zeroed();

    for batch in movers.chunks(BLOCK) {
        (lookers.count, lookers.vertical_slack) = ([0; BLOCK], [0.0; BLOCK]);
        for (lane, &local) in (0..BLOCK).zip(batch) {
            let (row, walker) = (first + usize::from(local), &mut walkers[usize::from(local)]);
            let (feet, seconds) = (crowd.starts.feet(row), max(clocks[row].seconds, INSTANT));
            let steering = walker.steering(level(feet), seconds, waypoints, def);
            [block.heading[0][lane], block.heading[1][lane]] = steering.heading.to_array();
            [block.wall[0][lane], block.wall[1][lane]] =
                walker.wall.map(|part| f32::from(part) * (1.0 / 32767.0));
            (block.speed[lane], block.seconds[lane], block.horizon[lane]) =
                (steering.speed, seconds, steering.horizon);
            let obliging = walker.order == Order::STAND && walker.flags.contains(Flags::MAKES_WAY);
            block.firmness[lane] = if obliging { 0.0 } else { FIRM };

            let step = steering.speed * seconds;
            let range =
                contact_range(crowd.presence[row].radius, largest_radius, max(step, def.personal_space));
            let range = if steering.speed > 0.0 { max(range, walker.look_range) } else { range };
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
        let left_out = finder.search(&circles, batch.len(), &mut room, &mut deal);
        if left_out != 0 {
            for lane in (0..BLOCK).filter(|lane| left_out >> lane & 1 == 1) {
                (clearance.neighbours[lane], clearance.clear_squared[lane]) = (u32::MAX, 0.0);
            }
        }
        let (bodies, blocks) = (bytemuck::cast_slice(crowd.presence), slice::from_mut(&mut *block));
        frame.kernels.crowd.gather_neighbours(
            &CLAIMS,
            slice::from_ref(lookers),
            bodies,
            blocks,
            slice::from_mut(&mut clearance),
        );
        block.seconds[batch.len()..].fill(1.0);
        frame.kernels.crowd.avoid(&params, slice::from_ref(block), slice::from_mut(&mut avoided));

        for (lane, local) in (0..BLOCK).zip(batch.iter().copied().map(usize::from)) {
            let (walker, step) = (&mut walkers[local], &mut steps[local]);
            step.wanted = Vec2::new(block.heading[0][lane], block.heading[1][lane]) * block.speed[lane];
            step.clear_squared = ShortFloat::new(clearance.clear_squared[lane]);
            finish(&avoided, lane, clocks[first + local].seconds, walker, step);
            // Looking about as far as the nearest few keeps the cost level as the crowd thickens.
            let seen = clearance.neighbours[lane];
            let growth = GROWTH[usize::from(seen >= *ENOUGH.start()) + usize::from(seen > *ENOUGH.end())];
            walker.look_range = min(circles.range[lane] * growth, def.avoidance_range);
        }
    }
}

#[inline]
fn finish(avoided: &Avoided, lane: usize, seconds: f32, walker: &Walker, step: &mut Step) {
    step.end = Vec3::new(avoided.velocity[0][lane], 0.0, avoided.velocity[1][lane]) * seconds;
    step.pressure =
        Pressure::new(max(avoided.pressure[lane], if walker.stall > HELD_UP { IMPATIENCE } else { 0.0 }));
    step.contacts =
        Contacts::of_overlap(if walker.flags.contains(Flags::PERCHED) { 0.0 } else { avoided.overlap[lane] });
}
