//! Whose turn it is to move.
//!
//! Turns are staggered by blocks of rows. Rows are in spatial order, so a block's bodies move together, share cache
//! lines and see each other's moves, while the frames stay level.

use super::Movement;
use super::body::Order;
use super::steer::INSTANT;
use crate::inputs::StageJob;
use crate::lod::{MAX_TIERS, Pace};

const CHUNK_ROWS: usize = 2048;
const LARGEST_BLOCK: usize = 256;
/// Blocks grow with the table only while it keeps this many, which is enough to level the frames.
const FEWEST_BLOCKS: usize = 256;

impl Movement {
    /// Settles what the whole frame shares: the tiers' intervals and the largest radius.
    pub fn plan_job(self) -> StageJob {
        let Movement { agents, lod, state: movement, .. } = self;
        StageJob::default()
            .reads(lod.control)
            .reads(lod.tier)
            .reads(agents.bodies.agent_row)
            .reads(movement.presence)
            .writes(movement.shared)
            .writes(movement.pace)
            .once(move |job, frame| {
                let shared = &mut job.write(movement.shared)[0];
                if shared.largest_count == 0 {
                    shared.largest_radius = 0.0;
                    job.read(movement.presence)
                        .iter()
                        .for_each(|body| shared.add_radius(body.radius, &self.def));
                }
                let mut pace = self.full_pace.bounded(frame.dt);
                let budget = job.read(lod.control)[0].move_budget;
                if (budget as usize) < job.rows(agents.bodies.table) {
                    let mut bodies = [0; MAX_TIERS];
                    let tiers = job.read(lod.tier);
                    job.read(agents.bodies.agent_row)
                        .iter()
                        .for_each(|&row| bodies[usize::from(tiers[row as usize])] += 1);
                    pace = pace.within_budget(&bodies, budget);
                }
                job.write(movement.pace)[0] = pace;
            })
    }
}

/// Where one block of rows stands in each tier's cycle.
pub(super) struct Phases {
    pace: Pace,
    /// Frames since each tier's turn; 0 is now.
    phases: [u8; MAX_TIERS],
}

impl Phases {
    /// The base-2 logarithm of the rows in a block.
    pub(super) fn block_bits(bodies: usize) -> u32 {
        (bodies / FEWEST_BLOCKS).clamp(1, LARGEST_BLOCK).ilog2()
    }

    fn new(pace: Pace, frame: u64, block: usize) -> Self {
        Self { pace, phases: pace.0.map(|interval| Self::phase(interval, frame, block)) }
    }

    #[inline]
    pub(super) fn phase(interval: u8, frame: u64, block: usize) -> u8 {
        ((frame as u32).wrapping_add(block as u32) % u32::from(interval)) as u8
    }

    #[inline]
    fn next_block(&mut self) {
        for (phase, interval) in self.phases.iter_mut().zip(self.pace.0) {
            *phase = if *phase + 1 == interval { 0 } else { *phase + 1 };
        }
    }

    /// For each tier, the frames that a body must have waited to move now. Waiting out a whole interval is enough
    /// even out of phase, which a body can miss when its row moves.
    #[inline]
    fn waits(&self) -> [u8; MAX_TIERS] {
        core::array::from_fn(|tier| if self.phases[tier] == 0 { 0 } else { self.pace.0[tier] })
    }
}

impl Movement {
    pub fn select_job(self) -> StageJob {
        let Movement { agents, lod, state: movement, .. } = self;
        StageJob::default()
            .reads(lod.tier)
            .reads(agents.bodies.agent_row)
            .reads(movement.pace)
            .reads(movement.walkers)
            .writes_chunks(movement.clocks, CHUNK_ROWS)
            .writes_chunks(movement.movers.bits, CHUNK_ROWS / 64)
            .per_rows(agents.bodies.table, CHUNK_ROWS, move |job, frame| {
                let first = job.chunk() * CHUNK_ROWS;
                let tiers = job.read(lod.tier);
                let bits = Phases::block_bits(job.rows(agents.bodies.table));
                let mut phases = Phases::new(job.read(movement.pace)[0], frame.number, first >> bits);
                let agent_rows = job.read(agents.bodies.agent_row)[first..].chunks(1 << bits);
                let clocks = job.write(movement.clocks);
                let blocks = clocks.chunks_mut(1 << bits).zip(agent_rows);
                let mut due = [0u8; CHUNK_ROWS];
                for ((clocks, agent_rows), due) in blocks.zip(due.chunks_mut(1 << bits)) {
                    let waits = phases.waits();
                    for ((clock, &agent_row), due) in clocks.iter_mut().zip(agent_rows).zip(due) {
                        clock.seconds += frame.dt;
                        clock.frames = clock.frames.saturating_add(u16::from(frame.dt > 0.0));
                        let wait = waits[usize::from(tiers[agent_row as usize]) % MAX_TIERS];
                        *due =
                            u8::from((clock.frames >= wait.into()) | (clock.seconds >= clock.patience.get()));
                    }
                    phases.next_block();
                }
                if frame.dt < INSTANT {
                    // Next to no time has passed. It is saved up, and only proposals cannot wait.
                    let walkers = &job.read(movement.walkers)[first..];
                    for ((due, walker), clock) in due.iter_mut().zip(walkers).zip(&*clocks) {
                        let has_time = frame.dt > 0.0 && clock.seconds >= INSTANT;
                        *due &= u8::from(has_time || walker.order == Order::PROPOSAL);
                    }
                }
                for (word, due) in job.write(movement.movers.bits).iter_mut().zip(due.as_chunks::<64>().0) {
                    // The product gathers the low bit of each of eight bytes in its top byte.
                    let packed = |bytes: &[u8; 8]| {
                        u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56
                    };
                    *word = due.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | packed(bytes));
                }
            })
    }
}
