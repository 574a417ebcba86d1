//! Moves the bodies that obstacles carry or push, before anything else in the frame sees where they are.
//!
//! Every body is looked at in every frame in which an obstacle moves, so its tier makes no difference. To the other
//! jobs, riders stand on ground that is still.

use glam::Vec3;
use throng_runtime::JobContext;

use super::Movement;
use super::body::{ShortFloat, level};
use crate::base::MAX_COORDINATE;
use crate::controller::{Carrier, Mover};
use crate::inputs::{StageFrame, StageJob};
use crate::level::Aabb;
use crate::obstacles::Moves;

const CHUNK_ROWS: usize = 256;
/// Neighbouring rows that share a first search for moves.
const GROUP: usize = 16;

impl Movement {
    pub fn carry_job(self) -> StageJob {
        let Movement { agents, obstacles, state: movement, .. } = self;
        let job = obstacles.moves_read_by(obstacles.read_by(StageJob::default()));
        [agents.x, agents.y, agents.z]
            .into_iter()
            .fold(movement.upkeep.moved_by(&movement.grid, job), StageJob::scatters)
            .writes_chunks(movement.upkeep.seats, CHUNK_ROWS)
            .scatters(agents.facing)
            .reads(agents.user_data)
            .reads(agents.bodies.agent_row)
            .reads(movement.presence)
            .reads(movement.characters)
            .writes_chunks(movement.walkers, CHUNK_ROWS)
            .writes_chunks(movement.clocks, CHUNK_ROWS)
            .chunked(
                move |job, frame| {
                    // A host's physics stands in for the obstacles.
                    let has_work = obstacles.moves(job).is_some() && frame.host.sweeps.is_none();
                    if has_work { job.rows(agents.bodies.table).div_ceil(CHUNK_ROWS) } else { 0 }
                },
                move |job, frame| {
                    job.set_items(obstacles.moves(job).map_or(0, |moves| carry(job, frame, &self, moves)))
                },
            )
    }
}

/// Returns how many bodies were near a move.
#[inline(never)]
fn carry(job: &JobContext<'_>, frame: &StageFrame<'_>, stage: &Movement, moves: Moves<'_>) -> usize {
    let Movement { agents, state: movement, .. } = stage;
    let [x, y, z] = [agents.x, agents.y, agents.z].map(|axis| job.scatter(axis));
    let facings = job.scatter(agents.facing);
    let walkers = job.write(movement.walkers);
    let clocks = job.write(movement.clocks);
    let first = job.chunk() * CHUNK_ROWS;
    let agent_rows = &job.read(agents.bodies.agent_row)[first..];
    let presence = &job.read(movement.presence)[first..];
    let feet_of = |local: usize| {
        let agent = agent_rows[local] as usize;
        Vec3::new(x.get(agent), y.get(agent), z.get(agent))
    };
    let area_of =
        |local: usize| Carrier::area(feet_of(local), presence[local].radius, presence[local].height);

    let zone = job.zone("movement.near_moves").with_items(walkers.len());
    let mut near = [0u8; CHUNK_ROWS];
    let mut count = 0;
    for start in (0..walkers.len()).step_by(GROUP) {
        let group = start..walkers.len().min(start + GROUP);
        let join = |a: Aabb, b: Aabb| Aabb { min: a.min.min(b.min), max: a.max.max(b.max) };
        if group.clone().map(area_of).reduce(join).is_some_and(|area| moves.reach(area, u32::MAX)) {
            for local in group.filter(|&local| moves.reach(area_of(local), u32::MAX)) {
                near[count] = local as u8;
                count += usize::from(walkers[local].is_simulated());
            }
        }
    }
    drop(zone);
    if count == 0 {
        return 0;
    }

    let _zone = job.zone("movement.ride").with_items(count);
    let scene = frame.scene(job, stage.obstacles);
    let grid = movement.upkeep.follower(&movement.grid, job);
    let seats = job.write(movement.upkeep.seats);
    let mut carrier = Carrier::new(&scene, moves, &stage.def.limits, job.arena());
    for local in near[..count].iter().copied().map(usize::from) {
        let agent = agent_rows[local] as usize;
        let walker = &mut walkers[local];
        let carried = carrier.carry(&Mover {
            feet: feet_of(local),
            radius: presence[local].radius,
            height: presence[local].height,
            layers: walker.layers,
            state: job.read(movement.characters)[first + local],
            user_data: job.read(agents.user_data)[agent],
            ..Mover::default()
        });
        // A lift takes the rest of the leg with it.
        walker.leg_height += carried.feet.y - y.get(agent);
        let feet = carried.feet.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE));
        grid.follow(&mut seats[local], level(feet_of(local)), level(feet));
        x.set(agent, feet.x);
        y.set(agent, feet.y);
        z.set(agent, feet.z);
        if let Some(platform) = carried.platform {
            let yaw = platform.yaw();
            // The way back to its place, for one that has stepped aside.
            walker.aside = yaw.rotate(walker.aside);
            if yaw.y != 0.0 && walker.turn_degrees_per_second > 0.0 {
                let facing = facings.get(agent);
                let turned = yaw.rotate(level(facing));
                facings.set(agent, Vec3::new(turned.x, facing.y, turned.y).normalize());
            }
        }
        if carried.pushed {
            // It takes a turn now, to find its footing and report what it is squeezed by.
            clocks[local].patience = ShortFloat::new(0.0);
        }
    }
    count
}
