//! Takes each mover's displacement through the level, with the character controller.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::JobContext;

use super::body::{Clock, Flags, Order, Presence, Starts, Step, Walker, level};
use super::select::Movers;
use super::{CHUNK_ROWS, Movement, MovementStats};
use crate::base::MAX_COORDINATE;
use crate::controller::{self, CharacterState, Characters, Course, MoveFlags, Moved, Mover, StepCounts};
use crate::inputs::{StageFrame, StageJob};
use crate::level::Aabb;
use crate::obstacles::Gap;

impl Movement {
    pub fn sweep_job(self) -> StageJob {
        let movement = self.state;
        Starts::read_by(self.obstacles.read_by(StageJob::default()), &self)
            .reads(self.agents.user_data)
            .reads(self.obstacles.unloaded.gaps)
            .reads(self.obstacles.unloaded.len)
            .reads(movement.movers)
            .reads(movement.clocks)
            .reads(movement.presence)
            .reads(movement.walkers)
            .reads(movement.characters)
            .writes_chunks(movement.steps, CHUNK_ROWS)
            .appends(movement.swept)
            .per_rows(self.agents.bodies.table, CHUNK_ROWS, move |job, frame| {
                let mut list = [0; CHUNK_ROWS];
                let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
                job.set_items(movers.len());
                if !movers.is_empty() {
                    movement.swept.writer(job, frame.stamp).push(sweep(job, frame, &self, movers));
                }
            })
    }
}

/// One chunk's simulated movers, as the controller sees them. A `local` row counts from the chunk's first.
struct Bodies<'a> {
    locals: &'a [u8],
    first: usize,
    starts: Starts<'a>,
    user_data: &'a [u64],
    presence: &'a [Presence],
    walkers: &'a [Walker],
    clocks: &'a [Clock],
    characters: &'a [CharacterState],
    steps: &'a mut [Step],
    /// Where pieces of the level have been streamed out.
    gaps: &'a [Gap],
    level_offset: Vec3,
}

impl Characters for Bodies<'_> {
    const VALID: bool = true;

    #[inline(always)]
    fn mover(&self, index: usize) -> Mover {
        let local = usize::from(self.locals[index]);
        let (row, walker) = (self.first + local, &self.walkers[local]);
        Mover {
            feet: self.starts.feet(row),
            displacement: self.steps[local].end,
            dt: self.clocks[local].seconds,
            radius: self.presence[local].radius,
            height: self.presence[local].height,
            layers: walker.layers,
            floating: walker.flags.contains(Flags::PERCHED).into(),
            state: self.characters[local],
            user_data: self.user_data.get(self.starts.agent_rows[row] as usize).copied().unwrap_or(0),
        }
    }

    fn course(&self, index: usize) -> Course {
        let Mover { feet, displacement, radius, .. } = self.mover(index);
        let reach = radius + displacement.abs().element_sum();
        let area = Aabb { min: feet - reach, max: feet + reach }.moved(-self.level_offset);
        if self.gaps.iter().any(|gap| gap.touches(area)) {
            return Course::Wait;
        }
        let walker = &self.walkers[usize::from(self.locals[index])];
        match walker.order {
            _ if walker.flags.contains(Flags::KNOCKED) => Course::Free,
            _ if walker.is_idle() => Course::Stay,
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
        let step = &mut self.steps[usize::from(self.locals[index])];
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
fn sweep(job: &JobContext<'_>, frame: &StageFrame<'_>, stage: &Movement, movers: &[u8]) -> MovementStats {
    let (movement, first) = (&stage.state, job.chunk() * CHUNK_ROWS);
    let (starts, steps) = (Starts::new(job, stage), job.write(movement.steps));
    let rows = first..first + steps.len();
    let (walkers, characters) =
        (&job.read(movement.walkers)[rows.clone()], &job.read(movement.characters)[rows.clone()]);
    let (mut locals, mut count) = ([0; CHUNK_ROWS], 0);
    for &local in movers {
        let (walker, step) = (&walkers[usize::from(local)], &mut steps[usize::from(local)]);
        if walker.is_simulated() {
            (locals[count], count) = (local, count + 1);
        } else {
            let proposal = (walker.order == Order::PROPOSAL).then_some(walker.target);
            step.end = proposal.unwrap_or(starts.feet(first + usize::from(local)));
            (step.character, step.wall) = (characters[usize::from(local)], [0; 2]);
        }
    }
    let mut bodies = Bodies {
        locals: &locals[..count],
        first,
        starts,
        user_data: job.read(stage.agents.user_data),
        presence: &job.read(movement.presence)[rows.clone()],
        walkers,
        clocks: &job.read(movement.clocks)[rows],
        characters,
        steps,
        gaps: if frame.host.sweeps.is_none() { stage.obstacles.unloaded.get(job) } else { &[] },
        level_offset: frame.level.offset(),
    };
    let (scene, limits) = (frame.scene(job, stage.obstacles), &stage.def.limits);
    let StepCounts { shortcuts, sweeps, .. } =
        controller::step_all(&scene, limits, count, &mut bodies, Some(job));
    MovementStats {
        moves: movers.len() as u32,
        ground_shortcuts: shortcuts,
        sweeps,
        ..MovementStats::default()
    }
}
