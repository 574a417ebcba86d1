//! Queries of the kinds that keep a map for each source: depth and exact.
//!
//! These share nothing within a partition, so a batch needs no grouping.

use bytemuck::Zeroable;
use throng_kernels::KernelTable;
use throng_kernels::fields::{BATCH_STEP, BEYOND_RANGE};
use throng_runtime::Arena;

use super::{Field, FieldAnswer, FieldQuery};

const BLOCK: usize = 128;
/// What [`answer`] takes from its arena.
pub(super) const BYTES: usize = Arena::bytes_for::<[f32; BLOCK]>(3) + Arena::bytes_for::<u32>(BLOCK);

/// How one kind reads its map.
pub(super) trait Reading {
    /// What it fetches for a query.
    type Cell: Copy + Zeroable;
    /// A cell that decides nothing.
    const UNKNOWN: Self::Cell;
    fn fetch(map: &[u8], texel: usize, columns: usize) -> Option<Self::Cell>;
    fn decide(cell: Self::Cell, level: u8) -> FieldAnswer;
}

/// Fetching has a loop of its own, short enough for many cache misses to overlap.
#[inline(never)]
pub(super) fn answer<R: Reading>(
    field: &Field,
    kernels: &KernelTable,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    mut arena: Arena<'_>,
) {
    let layout = &field.index.layout;
    let sources = &field.index.sources[..];
    let partitions = &field.words[..];
    let directions = layout.map();
    let columns = layout.columns as usize;
    let stride = layout.source_words();
    // Zeroed, since the kernel also works on unused places, where a denormal would be slow.
    let [x, y, z] = arena.take_one::<[[f32; BLOCK]; 3]>();
    let places = arena.take_one_dirty::<[u32; BLOCK]>();
    let mut maps: [&[u32]; BLOCK] = [&[]; BLOCK];
    let mut cells = [R::Cell::zeroed(); BLOCK];

    for (queries, answers) in queries.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
        let len = queries.len().min(BLOCK);
        for i in 0..len {
            let Some(source) = sources.get(queries[i].source.0 as usize) else {
                maps[i] = &[];
                continue;
            };
            [x[i], y[i], z[i]] = (queries[i].target - source.position).to_array();
            let start = source.slot as usize * stride;
            maps[i] = partitions[source.partition as usize].get(start..start + stride).unwrap_or_default();
        }
        let n = len.next_multiple_of(BATCH_STEP);
        kernels.fields.field_texels(&directions, &x[..n], &y[..n], &z[..n], &mut places[..n]);
        for ((cell, map), &place) in cells[..len].iter_mut().zip(&maps).zip(&*places) {
            // A refused target's texel is past the end of any map.
            let texel = place as usize >> 8;
            *cell = R::fetch(bytemuck::cast_slice(map), texel, columns).unwrap_or(R::UNKNOWN);
        }
        for ((answer, &cell), &place) in answers.iter_mut().zip(&cells).zip(&*places) {
            *answer = R::decide(cell, place as u8);
        }
    }
}

pub(super) struct Exact;

impl Reading for Exact {
    /// The near bound in the low byte, and the far bound in the high one.
    type Cell = u16;
    const UNKNOWN: u16 = 0xff00;

    #[inline(always)]
    fn fetch(map: &[u8], texel: usize, _: usize) -> Option<u16> {
        map.as_chunks().0.get(texel).copied().map(u16::from_le_bytes)
    }

    #[inline(always)]
    fn decide(bounds: u16, level: u8) -> FieldAnswer {
        FieldAnswer::new(level < bounds as u8, level > (bounds >> 8) as u8)
    }
}

pub(super) struct Depth;

impl Reading for Depth {
    type Cell = i16;
    const UNKNOWN: i16 = -1;

    #[inline(always)]
    fn fetch(map: &[u8], texel: usize, _: usize) -> Option<i16> {
        map.get(texel).copied().map(i16::from)
    }

    #[inline(always)]
    fn decide(depth: i16, level: u8) -> FieldAnswer {
        FieldAnswer::new(i16::from(level) < depth, depth as u8 != BEYOND_RANGE)
    }
}

/// Doubts a target that lies between the depths of the 3 x 3 texels around it.
pub(super) struct HybridDepth;

impl Reading for HybridDepth {
    /// Three rows of three texels, each in the low bytes of a word.
    type Cell = [u32; 3];
    const UNKNOWN: [u32; 3] = [0xff; 3];

    #[inline(always)]
    fn fetch(map: &[u8], texel: usize, columns: usize) -> Option<[u32; 3]> {
        map.get(texel)?;
        // At the seam this steps into the next row, which is still the right neighbour in longitude.
        let row = |middle: usize| {
            let bytes = map[middle.saturating_sub(1).min(map.len() - 4)..].first_chunk()?;
            Some(u32::from_le_bytes(*bytes))
        };
        Some([row(texel.saturating_sub(columns))?, row(texel)?, row(texel + columns)?])
    }

    #[inline(always)]
    fn decide(rows: [u32; 3], level: u8) -> FieldAnswer {
        let mut near = i16::MAX;
        let mut far = 0;
        for row in rows {
            for shift in [0, 8, 16] {
                let depth = (row >> shift & 0xff) as i16;
                near = near.min(depth);
                far = far.max(depth);
            }
        }
        FieldAnswer::new(i16::from(level) + 1 < near, i16::from(level) > far)
    }
}
