//! Turns each mover's order into a displacement that suits its neighbours.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use throng_kernels::crowd::{AvoidBlock, AvoidParams, Avoided, BLOCK, NEIGHBOURS};
use throng_kernels::lanes::min;
use throng_runtime::JobContext;

use super::body::{Flags, Order, Presence, Starts, Step, Walker, level};
use super::nearby::{Circle, Finder, Places, SearchRoom, contact_range};
use super::route::HELD_UP;
use super::select::Movers;
use super::{CHUNK_ROWS, CollisionMode};
use crate::stages::Buffers;
use crate::{Frame, JobDef};

/// Seconds. Stands in for a step of no time, so that nothing divides by zero.
pub(super) const INSTANT: f32 = 1e-5;
/// The pressure of a walker that is held up. Only bodies that make way respond to it.
const IMPATIENCE: f32 = 0.25;
/// Other bodies respond only to pressure above this, which comes from a forced overlap.
const FIRM: f32 = 0.5;
/// The weight of seniority in right of way, where position runs from -2 to 2.
const SENIORITY: f32 = 0.4;
/// Outweighs any position: nobody gives way to a body that is going nowhere.
const NO_CLAIM: f32 = -4.0;
/// The part of a neighbour's last move that a body behind it counts on being repeated.
const FOLLOWING: f32 = 0.5;

pub(crate) fn steer_job(name: &str, buffers: &Buffers) -> JobDef {
    let (buffers, movement) = (*buffers, buffers.movement);
    Starts::read_by(movement.grid.read_by(JobDef::new(name)), &buffers)
        .reads(movement.shared)
        .reads(movement.movers)
        .reads(movement.clocks)
        .reads(movement.presence)
        .reads(movement.characters)
        .reads(movement.waypoints)
        .writes_chunks(movement.walkers, CHUNK_ROWS)
        .writes_chunks(movement.steps, CHUNK_ROWS)
        .per_rows(buffers.agents.bodies.table, CHUNK_ROWS, move |job, frame| {
            let mut list = [0; CHUNK_ROWS];
            let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
            job.set_items(movers.len());
            if !movers.is_empty() {
                steer(job, frame, &buffers, movers);
            }
        })
}

/// One mover, as it looks round.
#[derive(Clone, Copy, Default)]
struct Looker {
    row: usize,
    feet: Vec3,
    /// Metres by which a body above or below it still counts as level with it.
    vertical_slack: f32,
}

/// Everyone else.
struct Crowd<'a> {
    places: Places<'a>,
    starts: Starts<'a>,
    presence: &'a [Presence],
    movers: Movers<'a>,
}

#[inline(never)]
fn steer(job: &JobContext<'_>, frame: &Frame<'_>, buffers: &Buffers, movers: &[u8]) {
    let (movement, def, first) = (&buffers.movement, &frame.def.movement, job.chunk() * CHUNK_ROWS);
    let (walkers, steps) = (job.write(movement.walkers), job.write(movement.steps));
    let (clocks, waypoints) = (job.read(movement.clocks), job.read(movement.waypoints));
    let (characters, largest_radius) =
        (job.read(movement.characters), job.read(movement.shared)[0].largest_radius);
    let mut room = SearchRoom::zeroed();
    let mut finder = Finder::new(job, frame, movement, &mut room);
    let crowd = Crowd {
        places: finder.places,
        starts: Starts::new(job, buffers),
        presence: job.read(movement.presence),
        movers: Movers(job.read(movement.movers)),
    };
    let params = AvoidParams {
        personal_space: def.personal_space,
        parting_speed: def.parting_speed,
        following: if def.collision == CollisionMode::Propagate { FOLLOWING } else { 0.0 },
    };
    let mut block = AvoidBlock::zeroed();
    let mut avoided = Avoided::zeroed();
    let (mut lookers, mut circles) = ([Looker::default(); BLOCK], [Circle::default(); BLOCK]);

    for batch in movers.chunks(BLOCK) {
        for (lane, &local) in batch.iter().enumerate().take(BLOCK) {
            let (row, walker) = (first + usize::from(local), &mut walkers[usize::from(local)]);
            let (feet, seconds) = (crowd.starts.feet(row), clocks[row].seconds.max(INSTANT));
            let errand = walker.errand(level(feet), seconds, waypoints, def);
            [block.heading[0][lane], block.heading[1][lane]] = errand.heading.to_array();
            [block.wall[0][lane], block.wall[1][lane]] =
                walker.wall.map(|part| f32::from(part) * (1.0 / 32767.0));
            (block.speed[lane], block.seconds[lane], block.horizon[lane]) =
                (errand.speed, seconds, errand.horizon);
            let obliging = walker.order == Order::STAND && walker.flags.has(Flags::MAKES_WAY);
            block.firmness[lane] = if obliging { 0.0 } else { FIRM };

            let step = errand.speed * seconds;
            let range =
                contact_range(crowd.presence[row].radius, largest_radius, step.max(def.personal_space));
            let range = if errand.speed > 0.0 { range.max(walker.look_range) } else { range };
            circles[lane] = Circle { centre: level(feet), range };
            lookers[lane] = Looker { row, feet, vertical_slack: 0.0 };
            if walker.flags.has(Flags::PERCHED) {
                let fall = (characters[row].fall_speed() + def.limits.gravity * seconds) * seconds;
                lookers[lane].vertical_slack = def.limits.step_height + step + fall + 0.01;
            }
        }
        block.count = [0; BLOCK];
        block.seconds[batch.len()..].fill(1.0);

        finder.search(&circles[..batch.len()], |lane, found| {
            let (local, range) = (usize::from(batch[lane]), circles[lane].range);
            steps[local].wanted =
                Vec2::new(block.heading[0][lane], block.heading[1][lane]) * block.speed[lane];
            let (seen, clear) = match found {
                Some(found) => crowd.gather(&lookers[lane], found, range, &mut block, lane),
                None => (usize::MAX, 0.0),
            };
            steps[local].clear = clear;
            // Looking about as far as the nearest few keeps the cost level as the crowd thickens.
            let growth =
                [1.15, 1.0, 0.8][usize::from(seen >= NEIGHBOURS - 2) + usize::from(seen > NEIGHBOURS)];
            walkers[local].look_range = (range * growth).min(def.avoidance_range);
        });

        frame.kernels.crowd.avoid(
            &params,
            core::slice::from_ref(&block),
            core::slice::from_mut(&mut avoided),
        );
        for (lane, &local) in batch.iter().enumerate().take(BLOCK) {
            let local = usize::from(local);
            finish(&avoided, lane, clocks[first + local].seconds, &walkers[local], &mut steps[local]);
        }
    }
}

#[inline]
fn finish(avoided: &Avoided, lane: usize, seconds: f32, walker: &Walker, step: &mut Step) {
    step.end = Vec3::new(avoided.velocity[0][lane], 0.0, avoided.velocity[1][lane]) * seconds;
    step.pressure = avoided.pressure[lane].max(if walker.stall > HELD_UP { IMPATIENCE } else { 0.0 });
    step.overlap = if walker.flags.has(Flags::PERCHED) { 0.0 } else { avoided.overlap[lane] };
}

impl Crowd<'_> {
    /// Writes the looker's nearest neighbours among `found` into its lane. Returns how many there were to choose
    /// from, and a distance within which nobody stands, on any floor.
    #[inline]
    fn gather(
        &self,
        looker: &Looker,
        found: &[u32],
        range: f32,
        block: &mut AvoidBlock,
        lane: usize,
    ) -> (usize, f32) {
        let (me, lane) = (&self.presence[looker.row], lane % BLOCK);
        let (mut seen, mut clear_squared) = (0, range * range);
        let mut distances = [0.0f32; NEIGHBOURS];
        // The looker itself is somewhere among them. Stepping over it takes no branch, which would be unpredictable.
        let mut skipped = 0;
        for index in 0..found.len().saturating_sub(1) {
            skipped |= usize::from(self.places.rows[found[index] as usize] as usize == looker.row);
            let place = found[index + skipped];
            let row = self.places.rows[place as usize] as usize;
            let other = &self.presence[row];
            if !me.collides(other) {
                continue;
            }
            let mut offset = self.places.at(place) - level(looker.feet);
            let (squared, radii) = (offset.length_squared(), me.radius + other.radius);
            clear_squared = min(squared, clear_squared);
            let rise = self.starts.height(row) - looker.feet.y;
            if rise >= me.height + looker.vertical_slack || rise <= -other.height - looker.vertical_slack {
                continue;
            }
            // Ranks a big body by its surface rather than its centre, without a square root.
            let distance = squared - radii * radii;
            let mut slot = seen;
            seen += 1;
            if slot >= NEIGHBOURS {
                slot = (1..NEIGHBOURS)
                    .fold(0, |far, slot| if distances[slot] > distances[far] { slot } else { far });
                if distance >= distances[slot] {
                    continue;
                }
            }
            distances[slot] = distance;
            if squared < 1e-10 {
                offset = scatter(other.seniority) - scatter(me.seniority);
            }
            let moving = self.movers.contains(row);
            let lanes = &mut block.neighbours[slot];
            [lanes.offset[0][lane], lanes.offset[1][lane]] = offset.to_array();
            [lanes.velocity[0][lane], lanes.velocity[1][lane]] = other.velocity.to_array();
            [lanes.heading[0][lane], lanes.heading[1][lane]] = other.heading.to_array();
            (lanes.radii[lane], lanes.pressure[lane]) = (radii, other.pressure);
            lanes.moving[lane] = f32::from(u8::from(moving));
            let claim = [-SENIORITY, SENIORITY][usize::from(other.seniority > me.seniority)];
            lanes.seniority[lane] = if other.heading.length_squared() == 0.0 { NO_CLAIM } else { claim };
        }
        block.count[lane] = seen.min(NEIGHBOURS) as u32;
        (seen, libm::sqrtf(clear_squared))
    }
}

/// A point within a millimetre that is different for each body, so that bodies on one spot know which way to part.
fn scatter(seniority: u32) -> Vec2 {
    Vec2::new((seniority >> 16) as f32, (seniority & 0xffff) as f32) * 1e-8
}
