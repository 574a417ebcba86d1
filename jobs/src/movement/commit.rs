//! Makes the frame's moves real: the only job that writes the agents' columns.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::JobContext;

use super::body::{Contacts, Flags, Order, ShortFloat, length, level};
use super::collide::Outcome;
use super::drive::Walk;
use super::events::Events;
use super::outliers::Class;
use super::piles::drift;
use super::probe::Probe;
use super::result::StepResult;
use super::select::{Movers, Phases};
use super::steer::INSTANT;
use super::{CHUNK_ROWS, Movement, MovementEventKind as Kind};
use crate::base::{AgentId, MAX_COORDINATE};
use crate::inputs::{StageFrame, StageJob};

impl Movement {
    pub fn commit_job(self) -> StageJob {
        let Movement { agents, lod, state: movement, .. } = self;
        [agents.x, agents.y, agents.z]
            .into_iter()
            .fold(self.obstacles.read_by(StageJob::default()), StageJob::scatters)
            .scatters(agents.facing)
            .scatters(agents.velocity)
            .reads(agents.keys.handles)
            .reads(agents.bodies.agent_row)
            .reads(agents.user_data)
            .reads(lod.tier)
            .reads(movement.waypoints)
            .reads(movement.shared)
            .reads(movement.pace)
            .reads(movement.movers)
            .reads(movement.steps)
            .reads(movement.outcomes)
            .writes_chunks(movement.presence, CHUNK_ROWS)
            .writes_chunks(movement.walkers, CHUNK_ROWS)
            .writes_chunks(movement.goals, CHUNK_ROWS)
            .writes_chunks(movement.classes, CHUNK_ROWS)
            .writes_chunks(movement.clocks, CHUNK_ROWS)
            .writes_chunks(movement.characters, CHUNK_ROWS)
            .writes_chunks(movement.trails, CHUNK_ROWS)
            .appends(movement.events)
            .per_rows(agents.bodies.table, CHUNK_ROWS, move |job, frame| {
                let mut list = [0; CHUNK_ROWS];
                let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
                job.set_items(movers.len());
                if !movers.is_empty() {
                    commit(job, frame, &self, movers);
                }
            })
    }
}

#[inline(never)]
fn commit(job: &JobContext<'_>, frame: &StageFrame<'_>, stage: &Movement, movers: &[u8]) {
    let Movement { agents, lod, state: movement, .. } = stage;
    let (def, first) = (&stage.def, job.chunk() * CHUNK_ROWS);
    let [x, y, z] = [agents.x, agents.y, agents.z].map(|axis| job.scatter(axis));
    let (facings, velocities) = (job.scatter(agents.facing), job.scatter(agents.velocity));
    let (ids, agent_rows) =
        (AgentId::from_handles(job.read(agents.keys.handles)), job.read(agents.bodies.agent_row));
    let (steps, outcomes, tiers) =
        (job.read(movement.steps), job.read(movement.outcomes), job.read(lod.tier));
    let (presence, walkers, clocks) =
        (job.write(movement.presence), job.write(movement.walkers), job.write(movement.clocks));
    let (characters, trails) = (job.write(movement.characters), job.write(movement.trails));
    let (kill_height, pace) =
        (max(job.read(movement.shared)[0].kill_height, -MAX_COORDINATE), job.read(movement.pace)[0]);
    let block_bits = Phases::block_bits(agent_rows.len());
    let classes = job.write(movement.classes);
    let goals = job.write(movement.goals);
    let user_data = job.read(agents.user_data);
    let scene = frame.scene(job, stage.obstacles);
    let walk = Walk { def, waypoints: job.read(movement.waypoints), dt: frame.dt };
    let mut events = movement.events.writer(job, frame.stamp);

    for local in movers.iter().copied().map(usize::from) {
        let (row, walker, clock) = (first + local, &mut walkers[local], &mut clocks[local]);
        let (agent, step, outcome) = (agent_rows[row] as usize, &steps[row], outcomes[row]);
        let start = Vec3::new(x.get(agent), y.get(agent), z.get(agent));
        let mut end = start;
        if !outcome.has(Outcome::SENT_BACK) {
            (end, characters[local]) = (step.end, step.character);
            x.set(agent, end.x);
            y.set(agent, end.y);
            z.set(agent, end.z);
        }
        let mut velocity = (end - start) * if clock.seconds >= INSTANT { 1.0 / clock.seconds } else { 0.0 };
        // Far from the origin, a short step is mostly rounding.
        let rounding = f32::EPSILON * (start.x.abs() + start.z.abs());
        let miss = level(end - start) - walker.motion * clock.seconds;
        let unhindered =
            !outcome.has(Outcome::SENT_BACK) & step.contacts.is_empty() & (walker.wall == [0; 2]);
        if unhindered & (miss.length_squared() <= rounding * rounding) {
            velocity = Vec3::new(walker.motion.x, velocity.y, walker.motion.y);
        }
        if walker.flags.contains(Flags::HOST_MOVED)
            && (walker.order != Order::PROPOSAL || clock.seconds < INSTANT)
        {
            velocity = velocities.get(agent);
        }
        let walks = step.wanted.length_squared() > 1e-12;
        let heading = if walks { unit(step.wanted) } else { Vec2::ZERO };
        if walks && walker.turn_degrees_per_second > 0.0 && !walker.flags.contains(Flags::KNOCKED) {
            // A body that is shuffling in a crush looks where it wants to go.
            let towards = level(velocity) + step.wanted;
            let angle = walker.turn_degrees_per_second.to_radians() * clock.seconds;
            if towards.length_squared() > 1e-12 {
                let facing = turned(level(facings.get(agent)), towards, angle);
                facings.set(agent, Vec3::new(facing.x, 0.0, facing.y));
            }
        }

        let piled = step.contacts.contains(Contacts::PILED);
        if piled != walker.flags.contains(Flags::PILED) {
            classes[local] =
                if piled { Class::PILED } else { Class::of_radius(presence[local].radius, def) }.0;
            walker.flags.set(Flags::PILED, piled);
            walker.flags.remove(Flags::ASIDE);
            walker.aside = drift(presence[local].claim);
        }
        let probe = Probe::new(&scene, def, &presence[local], walker, user_data[agent]);
        let result = StepResult { step, outcome, start, end, velocity, seconds: clock.seconds, kill_height };
        let happened = result.apply(walker, &mut goals[local], &mut characters[local], &walk, &probe);
        if happened != 0 {
            events.push(Events::new(ids[agent], happened));
        }
        let walks_on = happened & (Kind::Arrived.bit() | Kind::Unreachable.bit()) == 0;
        let body = &mut presence[local];
        [body.heading, body.velocity] = if walks_on { [heading, level(velocity)] } else { [Vec2::ZERO; 2] };
        body.claim.set_pressure(step.pressure);
        velocities.set(agent, velocity);

        let interval = pace.0[usize::from(tiers[agent])];
        let turn = f32::from(interval - Phases::phase(interval, frame.number, row >> block_bits)) * frame.dt;
        let patience = walker.patience(def);
        let next_move =
            if walker.flags.contains(Flags::HOST_MOVED) { frame.dt } else { min(turn, patience + frame.dt) };
        trails[local].extend(end - start, clock.seconds, next_move);
        (clock.seconds, clock.frames, clock.patience) = (0.0, 0, ShortFloat::new(patience));
    }
}

/// `facing` turned by about `angle` radians towards `towards`, which may have any length but zero.
#[inline]
fn turned(facing: Vec2, towards: Vec2, angle: f32) -> Vec2 {
    // The series of tan(angle / 2) gives a true rotation with no trigonometry. It falls short by 6% at two radians.
    let tangent = 0.5 * angle * (1.0 + angle * angle * (1.0 / 12.0));
    let (cos, sin) = (1.0 - tangent * tangent, 2.0 * tangent);
    let (ahead, aside) = (facing.dot(towards), facing.perp_dot(towards));
    // This test holds at any length, so it need not wait for a square root.
    if angle >= core::f32::consts::PI || aside.abs() * cos <= ahead * sin {
        return unit(towards);
    }
    let rotated = Vec2::new(cos, sin.copysign(aside)).rotate(facing);
    unit(if rotated.length_squared() > 1e-12 { rotated } else { towards })
}

#[inline]
fn unit(vector: Vec2) -> Vec2 {
    vector * (1.0 / length(vector))
}
