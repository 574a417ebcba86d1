//! Groups a block of queries by partition, in linear time.

use throng_runtime::Arena;

use super::index::Source;
use super::{Field, FieldAnswer, FieldQuery};
use crate::base::Scratch;

/// The most queries grouped at once.
const GROUP_BLOCK: usize = 512;
const SLOTS: usize = 2 * GROUP_BLOCK;
const BYTES: usize = Arena::bytes_for::<u16>(SLOTS)
    + Arena::bytes_for::<u32>(GROUP_BLOCK + 1)
    + Arena::bytes_for::<u16>(GROUP_BLOCK + 1)
    + Arena::bytes_for::<u16>(GROUP_BLOCK);
/// The partition of a source that does not exist.
const UNKNOWN: u32 = u32::MAX;

/// Calls `run` with each batch of up to `len` queries from one loaded partition: the partition, a block of the queries,
/// the batch's positions in that, and the block's answers. The other queries are undecided.
#[inline]
pub(super) fn for_each_batch(
    field: &Field,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    len: usize,
    scratch: &mut Scratch<'_>,
    mut run: impl FnMut(usize, &[FieldQuery], &[u16], &mut [FieldAnswer]),
) {
    answers.fill(FieldAnswer::Undecided);
    for (queries, answers) in queries.chunks(GROUP_BLOCK).zip(answers.chunks_mut(GROUP_BLOCK)) {
        for_each_partition(&field.index.sources, queries, scratch, |partition, members| {
            if field.words.get(partition).is_some_and(|words| !words.is_empty()) {
                members.chunks(len).for_each(|members| run(partition, queries, members, answers));
            }
        });
    }
}

/// Calls `run` with each partition and the positions of its queries. Unknown sources come under a partition
/// that does not exist.
#[inline]
fn for_each_partition(
    sources: &[Source],
    queries: &[FieldQuery],
    scratch: &mut Scratch<'_>,
    mut run: impl FnMut(usize, &[u16]),
) {
    let partition_of =
        |query: &FieldQuery| sources.get(query.source.0 as usize).map_or(UNKNOWN, |source| source.partition);
    let Some(first) = queries.first().map(partition_of) else { return };
    let mut order: [u16; GROUP_BLOCK] = core::array::from_fn(|i| i as u16);
    if queries.iter().all(|query| partition_of(query) == first) {
        return run(first as usize, &order[..queries.len()]);
    }

    // An open-addressed table numbers the partitions from 1, then a counting sort orders the queries.
    scratch.with::<BYTES, _>(|mut arena, _| {
        let table = arena.take_one::<[u16; SLOTS]>();
        let partitions = arena.take_one_dirty::<[u32; GROUP_BLOCK + 1]>();
        let cursors = arena.take_one::<[u16; GROUP_BLOCK + 1]>();
        let groups = arena.take_one_dirty::<[u16; GROUP_BLOCK]>();
        let mut count = 0;
        for (query, group) in queries.iter().zip(&mut *groups) {
            let partition = partition_of(query);
            let mut slot = (partition.wrapping_mul(0x9E37_79B9) >> 16) as usize % SLOTS;
            while table[slot] != 0 && partitions[usize::from(table[slot])] != partition {
                slot = (slot + 1) % SLOTS;
            }
            if table[slot] == 0 {
                count += 1;
                table[slot] = count as u16;
                partitions[count] = partition;
            }
            *group = table[slot];
            cursors[usize::from(*group)] += 1;
        }
        let mut start = 0;
        for cursor in &mut cursors[..=count] {
            start += core::mem::replace(cursor, start);
        }
        for (position, &group) in groups[..queries.len()].iter().enumerate() {
            let cursor = &mut cursors[usize::from(group)];
            order[usize::from(*cursor)] = position as u16;
            *cursor += 1;
        }
        for group in 1..=count {
            run(
                partitions[group] as usize,
                &order[usize::from(cursors[group - 1])..usize::from(cursors[group])],
            );
        }
    });
}
