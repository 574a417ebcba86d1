//! Queries of the kinds that keep a map for each source: depth and exact.
//!
//! These share nothing within a partition, so a batch needs no grouping.

use throng_kernels::KernelTable;
use throng_kernels::fields::{BATCH_STEP, BEYOND_RANGE};

use super::query::Aligned;
use super::{Field, FieldAnswer, FieldQuery};

const BLOCK: usize = 128;

/// One query's place in its source's map.
pub(super) struct Lookup<'a> {
    /// Empty if the source is unknown or not loaded.
    map: &'a [u8],
    columns: usize,
    /// Past the end of any map if the target is not finite.
    texel: usize,
    level: u8,
}

/// Three short loops a block, so that the cache misses of the last overlap.
#[inline(never)]
pub(super) fn answer(
    field: &Field,
    kernels: &KernelTable,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    decide: impl Fn(Lookup<'_>) -> FieldAnswer,
) {
    let (layout, sources, partitions) = (&field.index.layout, &field.index.sources[..], &field.words[..]);
    let (directions, columns, stride) = (layout.map(), layout.columns as usize, layout.source_words());
    let Aligned([x, y, z]) = &mut Aligned([[0.0; BLOCK]; 3]);
    let Aligned(places) = &mut Aligned([0; BLOCK]);
    let mut maps: [&[u32]; BLOCK] = [&[]; BLOCK];

    for (queries, answers) in queries.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
        for (i, query) in (0..BLOCK).zip(queries) {
            let Some(source) = sources.get(query.source.0 as usize) else {
                maps[i] = &[];
                continue;
            };
            [x[i], y[i], z[i]] = (query.target - source.position).to_array();
            let start = source.slot as usize * stride;
            maps[i] = partitions[source.partition as usize].get(start..start + stride).unwrap_or_default();
        }
        let n = queries.len().next_multiple_of(BATCH_STEP);
        kernels.fields.field_texels(&directions, &x[..n], &y[..n], &z[..n], &mut places[..n]);
        for ((answer, map), &place) in answers.iter_mut().zip(&maps).zip(&*places) {
            let map = bytemuck::cast_slice(map);
            *answer = decide(Lookup { map, columns, texel: place as usize >> 8, level: place as u8 });
        }
    }
}

#[inline(always)]
pub(super) fn exact(Lookup { map, texel, level, .. }: Lookup<'_>) -> FieldAnswer {
    let Some(&[near, far]) = map.as_chunks().0.get(texel) else { return FieldAnswer::Undecided };
    FieldAnswer::new(level < near, level > far)
}

#[inline(always)]
pub(super) fn depth(Lookup { map, texel, level, .. }: Lookup<'_>) -> FieldAnswer {
    let Some(&depth) = map.get(texel) else { return FieldAnswer::Undecided };
    FieldAnswer::new(level < depth, depth != BEYOND_RANGE)
}

/// Doubts a target that lies between the depths of the 3 x 3 texels around it.
#[inline(always)]
pub(super) fn hybrid_depth(Lookup { map, columns, texel, level }: Lookup<'_>) -> FieldAnswer {
    if texel >= map.len() {
        return FieldAnswer::Undecided;
    }
    let (mut near, mut far) = (u8::MAX, 0);
    for middle in [texel.saturating_sub(columns), texel, texel + columns] {
        // At the seam this steps into the next row, which is still the right neighbour in longitude.
        for &depth in &map[middle.clamp(1, map.len() - 2) - 1..][..3] {
            (near, far) = (near.min(depth), far.max(depth));
        }
    }
    FieldAnswer::new(level < near.saturating_sub(1), level > far)
}
