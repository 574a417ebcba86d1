//! Takes each mover's displacement through the level, with the character controller.

use glam::Vec3;
use throng_runtime::JobContext;

use super::body::{Flags, Order, Starts};
use super::select::Movers;
use super::{CHUNK_ROWS, MovementCounters};
use crate::controller::{self, MoveFlags, Moved, Mover};
use crate::stages::Buffers;
use crate::{Frame, JobDef, MAX_COORDINATE};

/// Movers in one call of the controller.
const BATCH: usize = 64;

pub(crate) fn sweep_job(name: &str, buffers: &Buffers) -> JobDef {
    let (buffers, movement) = (*buffers, buffers.movement);
    Starts::read_by(buffers.obstacles.read_by(JobDef::new(name)), &buffers)
        .reads(buffers.agents.user_data)
        .reads(movement.movers)
        .reads(movement.clocks)
        .reads(movement.presence)
        .reads(movement.walkers)
        .reads(movement.characters)
        .writes_chunks(movement.steps, CHUNK_ROWS)
        .appends(movement.swept)
        .per_rows(buffers.agents.bodies.table, CHUNK_ROWS, move |job, frame| {
            let mut list = [0; CHUNK_ROWS];
            let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
            job.set_items(movers.len());
            if !movers.is_empty() {
                movement.swept.writer(job, frame.stamp).push(sweep(job, frame, &buffers, movers));
            }
        })
}

#[inline(never)]
fn sweep(job: &JobContext<'_>, frame: &Frame<'_>, buffers: &Buffers, movers: &[u8]) -> MovementCounters {
    let (movement, first) = (&buffers.movement, job.chunk() * CHUNK_ROWS);
    let (starts, user_data) = (Starts::new(job, buffers), job.read(buffers.agents.user_data));
    let (presence, walkers) = (job.read(movement.presence), job.read(movement.walkers));
    let (clocks, characters, steps) =
        (job.read(movement.clocks), job.read(movement.characters), job.write(movement.steps));
    let scene = buffers.obstacles.scene(job, frame);
    let mut counters = MovementCounters { moves: movers.len() as u32, ..MovementCounters::default() };
    let mut asked = [Mover::default(); BATCH];
    let mut moved = [Moved::default(); BATCH];
    let mut locals = [0; BATCH];

    for batch in movers.chunks(BATCH) {
        let mut count = 0;
        for &local in batch {
            let (row, step) = (first + usize::from(local), &mut steps[usize::from(local)]);
            let (feet, walker) = (starts.feet(row), &walkers[row]);
            if !walker.is_simulated() {
                step.end = if walker.order == Order::PROPOSAL { walker.target } else { feet };
                (step.character, step.outcome, step.wall) = (characters[row], MoveFlags::default(), [0; 2]);
                continue;
            }
            asked[count] = Mover {
                feet,
                displacement: step.end,
                dt: clocks[row].seconds,
                radius: presence[row].radius,
                height: presence[row].height,
                layers: walker.layers,
                floating: walker.flags.has(Flags::PERCHED).into(),
                state: characters[row],
                user_data: user_data[starts.agent_rows[row] as usize],
            };
            locals[count] = local;
            count += 1;
        }
        let counts = controller::step_characters(
            &scene,
            &frame.def.movement.limits,
            &asked[..count],
            &mut moved[..count],
        );
        counters.ground_shortcuts += counts.shortcuts;
        counters.sweeps += counts.sweeps;
        for (moved, &local) in moved[..count].iter().zip(&locals) {
            let step = &mut steps[usize::from(local)];
            step.end = moved.feet.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE));
            (step.character, step.outcome) = (moved.state, moved.flags);
            step.wall = [moved.wall_normal.x, moved.wall_normal.z].map(|part| (part * 32767.0) as i16);
        }
    }
    counters
}
