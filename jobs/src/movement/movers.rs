//! The bodies that move in this frame. Each has a *turn*: its place among them, in the order of rows.
//!
//! The jobs from steering to the commit cut their chunks by turns, so their lanes are full however the movers are
//! scattered, and what they hand on is packed.

use throng_runtime::{Buffer, JobContext, Layout, Table};

use super::Movement;
use crate::base::set_bits;
use crate::inputs::{StageFrame, StageJob};

/// The movers in one chunk.
pub(super) const CHUNK_MOVERS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct MoverList {
    table: Table,
    /// One bit for each row.
    pub(super) bits: Buffer<u64>,
    /// For each word of `bits`, and one more: the movers before it.
    before: Buffer<u32>,
    /// The first row of each chunk's range.
    pub(super) offsets: Buffer<u32>,
}

/// The list as a job reads it.
#[derive(Clone, Copy)]
pub(super) struct Movers<'a> {
    bits: &'a [u64],
    before: &'a [u32],
}

impl Movers<'_> {
    #[inline]
    pub(super) fn contains(self, row: usize) -> bool {
        self.bits[row / 64] >> (row % 64) & 1 != 0
    }

    #[inline]
    pub(super) fn turn(self, row: usize) -> Option<usize> {
        let earlier = self.bits[row / 64] & ((1 << (row % 64)) - 1);
        self.contains(row).then(|| (self.before[row / 64] + earlier.count_ones()) as usize)
    }
}

/// One chunk's share.
#[derive(Clone, Copy)]
pub(super) struct Chunk<'a> {
    pub(super) all: Movers<'a>,
    /// The first row of its range.
    pub(super) first: usize,
    pub(super) rows: &'a [u32],
}

impl MoverList {
    pub(super) fn declare(layout: &mut Layout, table: Table) -> Self {
        let rows = layout.capacity(table) as usize;
        Self {
            table,
            bits: layout.scratch("movement.movers", rows.div_ceil(64)),
            before: layout.scratch("movement.movers.before", rows.div_ceil(64) + 1),
            offsets: layout.scratch("movement.movers.offsets", rows.div_ceil(CHUNK_MOVERS) + 1),
        }
    }

    /// Runs `work` on each chunk of movers.
    pub(super) fn for_each(
        self,
        job: StageJob,
        work: impl Fn(&JobContext<'_>, &StageFrame<'_>, Chunk<'_>) + Send + Sync + 'static,
    ) -> StageJob {
        let count =
            move |job: &JobContext<'_>| job.read(self.before)[job.rows(self.table).div_ceil(64)] as usize;
        job.reads(self.bits).reads(self.before).reads(self.offsets).chunked(
            move |job, _| count(job).div_ceil(CHUNK_MOVERS),
            move |job, frame| {
                let all = Movers { bits: job.read(self.bits), before: job.read(self.before) };
                let first = job.read(self.offsets)[job.chunk()] as usize;
                let len = job.range(CHUNK_MOVERS, count(job)).len();
                let mut rows = [0; CHUNK_MOVERS + 64];
                let mut listed = 0;
                let mut wanted = u64::MAX << (first % 64);
                for word in first / 64.. {
                    for bit in set_bits(all.bits[word] & wanted) {
                        rows[listed] = (64 * word + bit) as u32;
                        listed += 1;
                    }
                    if listed >= len {
                        break;
                    }
                    wanted = u64::MAX;
                }
                job.set_items(len);
                work(job, frame, Chunk { all, first, rows: &rows[..len] });
            },
        )
    }
}

impl Movement {
    pub fn turns_job(self) -> StageJob {
        let MoverList { table, bits, before, offsets } = self.state.movers;
        StageJob::default().reads(bits).writes(before).writes(offsets).once(move |job, _| {
            let words = &job.read(bits)[..job.rows(table).div_ceil(64)];
            let before = job.write(before);
            let offsets = job.write(offsets);
            let mut count = 0;
            let mut chunks = 0;
            for (index, &word) in words.iter().enumerate() {
                before[index] = count as u32;
                let to_next_chunk = chunks * CHUNK_MOVERS - count;
                count += word.count_ones() as usize;
                if count > chunks * CHUNK_MOVERS {
                    offsets[chunks] = (64 * index + set_bits(word).nth(to_next_chunk).unwrap_or(0)) as u32;
                    chunks += 1;
                }
            }
            before[words.len()] = count as u32;
            offsets[chunks] = u32::MAX;
            job.set_items(count);
        })
    }
}
