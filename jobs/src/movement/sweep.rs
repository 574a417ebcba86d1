//! Takes each mover's displacement through the level, with the character controller.

use glam::{Vec2, Vec3};
use throng_kernels::ground::{BLOCK, GroundMoves};
use throng_kernels::lanes::{max, min};
use throng_runtime::JobContext;

use super::body::{Clock, Contacts, Flags, Order, Step, Walker, level, start_of};
use super::movers::{CHUNK_MOVERS, Chunk};
use super::{Movement, MovementStats};
use crate::base::{MAX_COORDINATE, Scratch};
use crate::controller::{self, CharacterState, Characters, Course, MoveFlags, Moved, Mover, StepCounts};
use crate::inputs::{StageFrame, StageJob};
use crate::level::Aabb;
use crate::obstacles::Gap;

impl Movement {
    pub fn sweep_job(self) -> StageJob {
        let movement = self.state;
        let job = self
            .obstacles
            .read_by(StageJob::default())
            .reads(self.agents.user_data)
            .reads(self.agents.bodies.agent_row)
            .reads(self.obstacles.unloaded.gaps)
            .reads(self.obstacles.unloaded.len)
            .reads(movement.moves)
            .reads(movement.clocks)
            .reads(movement.walkers)
            .reads(movement.characters)
            .writes_chunks(movement.steps, CHUNK_MOVERS)
            .appends(movement.swept);
        movement.movers.for_each(job, move |job, frame, chunk| {
            movement.swept.writer(job, frame.stamp).push(sweep(job, frame, &self, chunk));
        })
    }
}

/// One chunk's movers, as the controller sees them.
struct Bodies<'a> {
    // By turn, from the chunk's first.
    rows: &'a [u32],
    moves: &'a [GroundMoves],
    steps: &'a mut [Step],
    // By row. Only those that the ground map cannot answer for are looked up.
    agent_rows: &'a [u32],
    user_data: &'a [u64],
    walkers: &'a [Walker],
    clocks: &'a [Clock],
    characters: &'a [CharacterState],
    /// Where pieces of the level have been streamed out.
    gaps: &'a [Gap],
    level_offset: Vec3,
    dt: f32,
}

impl Characters for Bodies<'_> {
    const VALID: bool = true;

    #[inline(always)]
    fn mover(&self, index: usize) -> Mover {
        let row = self.rows[index] as usize;
        let walker = &self.walkers[row];
        let moves = &self.moves[index / BLOCK];
        let lane = index % BLOCK;
        Mover {
            feet: start_of(self.moves, index),
            displacement: Vec3::new(moves.move_x[lane], 0.0, moves.move_z[lane]),
            dt: walker.step_seconds(self.clocks[row].seconds, self.dt),
            radius: moves.radius[lane],
            height: moves.height[lane],
            layers: walker.layers,
            floating: walker.flags.contains(Flags::PERCHED).into(),
            state: self.characters[row],
            user_data: self.user_data.get(self.agent_rows[row] as usize).copied().unwrap_or(0),
        }
    }

    fn staged(&self) -> Option<&[GroundMoves]> {
        Some(self.moves)
    }

    #[inline(always)]
    fn skips(&self, index: usize) -> bool {
        self.steps[index].contacts.contains(Contacts::UNSWEPT)
    }

    fn course(&self, index: usize) -> Course {
        let Mover { feet, displacement, radius, .. } = self.mover(index);
        let reach = radius + displacement.abs().element_sum();
        let area = Aabb { min: feet - reach, max: feet + reach }.moved(-self.level_offset);
        if self.gaps.iter().any(|gap| gap.touches(area)) {
            return Course::Wait;
        }
        let walker = &self.walkers[self.rows[index] as usize];
        match walker.order {
            _ if walker.flags.contains(Flags::KNOCKED) => Course::Free,
            _ if walker.is_idle() => Course::Stay,
            _ if walker.order == Order::PATH
                && walker.flags.intersects(Flags::RETURNING | Flags::ON_DETOUR | Flags::ROUTED) =>
            {
                Course::Back
            }
            Order::PATH => {
                Course::Leg { from: walker.leg_start, to: level(walker.target), height: walker.leg_height }
            }
            Order::VELOCITY => Course::Heading(level(walker.target).normalize_or_zero()),
            _ => Course::Stay,
        }
    }

    fn awaits_level(&self) -> bool {
        !self.gaps.is_empty()
    }

    #[inline(always)]
    fn finish(&mut self, index: usize, moved: Moved) {
        let step = &mut self.steps[index];
        step.end = moved.feet.map(|metres| min(max(metres, -MAX_COORDINATE), MAX_COORDINATE));
        step.character = moved.state;
        if moved.flags.contains(MoveFlags::WAITING) {
            // Waiting for the level is no failure to walk.
            step.wanted = Vec2::ZERO;
        }
        step.contacts.add_sweep(moved.flags);
        step.wall = [moved.wall_normal.x, moved.wall_normal.z].map(|part| (part * 32767.0) as i16);
    }
}

#[inline(never)]
fn sweep(job: &JobContext<'_>, frame: &StageFrame<'_>, stage: &Movement, chunk: Chunk<'_>) -> MovementStats {
    let movement = &stage.state;
    let count = chunk.rows.len();
    let mut bodies = Bodies {
        rows: chunk.rows,
        moves: &job.read(movement.moves)[job.chunk() * (CHUNK_MOVERS / BLOCK)..],
        steps: job.write(movement.steps),
        agent_rows: job.read(stage.agents.bodies.agent_row),
        user_data: job.read(stage.agents.user_data),
        walkers: job.read(movement.walkers),
        clocks: job.read(movement.clocks),
        characters: job.read(movement.characters),
        gaps: if frame.host.sweeps.is_none() { stage.obstacles.unloaded.get(job) } else { &[] },
        dt: frame.dt,
        level_offset: frame.level.offset(),
    };
    let scene = frame.scene(job, stage.obstacles);
    let StepCounts { shortcuts, sweeps, .. } = controller::step_all(
        &scene,
        &stage.def.limits,
        count,
        &mut bodies,
        Scratch::Arena(job.arena()),
        Some(job),
    );
    MovementStats { moves: count as u32, ground_shortcuts: shortcuts, sweeps, ..MovementStats::default() }
}
