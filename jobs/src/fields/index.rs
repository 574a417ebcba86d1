//! Which sources a field has, how they fall into partitions, and finding one by position.

use glam::Vec3;
use throng_runtime::{Heap, HeapVec, OutOfMemory};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::fingerprint::Fingerprint;
use super::layout::{Layout, require};
use super::{FieldError, SourceId};
use crate::base::standard_floats;

/// The most sources in a field.
pub const MAX_SOURCES: usize = 1 << 22;
const MAX_PARTITION_SOURCES: usize = 4096;
const MAX_COORDINATE: f32 = 1e6;
/// A point this close to a source, in metres, counts as that source.
const TOLERANCE: f32 = 1e-3;

/// Where a source is, and where its data is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub position: Vec3,
    pub partition: u32,
    /// Its place among the partition's sources.
    pub slot: u32,
}

/// The part of a field that stays in memory whichever partitions are loaded.
#[derive(Debug)]
pub struct Index {
    pub(super) layout: Layout,
    /// Of the baked level. A file of version 1 has none, and suits only a level with the same hash.
    pub(super) fingerprint: Option<Fingerprint>,
    pub(super) sources: HeapVec<Source>,
    identity: u64,
    /// Source numbers, partition after partition.
    members: HeapVec<u32>,
    member_starts: HeapVec<u32>,
    /// A hash table from small cubes of space to the sources in or beside them.
    bucket_starts: HeapVec<u32>,
    bucket_sources: HeapVec<u32>,
    /// A bit for each bucket that is not empty. Most eyes are at no source, and this much stays in the cache.
    occupied: HeapVec<u16>,
}

impl Index {
    /// Groups the sources into voxels, numbered in x, y, z order.
    pub fn new(
        layout: Layout,
        fingerprint: Option<Fingerprint>,
        positions: &[Vec3],
    ) -> Result<Self, FieldError> {
        standard_floats(|| {
            layout.validate()?;
            let count = positions.len();
            require((1..=MAX_SOURCES).contains(&count), "sources", "from 1 to 4,194,304 points")?;
            let usable = |p: &Vec3| p.is_finite() && p.abs().max_element() <= MAX_COORDINATE;
            if let Some(bad) = positions.iter().position(|p| !usable(p)) {
                return Err(FieldError::Source(bad as u32));
            }

            let heap = &Heap::GLOBAL;
            let voxels = HeapVec::collect(
                positions.iter().map(|&p| Ok(voxel(&layout, p).to_array().map(|side| side as i32))),
                heap,
            )?;
            let mut members = HeapVec::collect((0..count as u32).map(Ok), heap)?;
            members.sort_unstable_by_key(|&source| (voxels[source as usize], source));
            let mut sources = HeapVec::collect(
                positions.iter().map(|&position| Ok(Source { position, partition: 0, slot: 0 })),
                heap,
            )?;
            let mut member_starts = HeapVec::filled(0, 1, heap)?;
            let groups = members.chunk_by(|&a, &b| voxels[a as usize] == voxels[b as usize]);
            for (partition, group) in groups.enumerate() {
                if group.len() > MAX_PARTITION_SOURCES {
                    return Err(FieldError::CrowdedPartition(group[0]));
                }
                for (slot, &source) in group.iter().enumerate() {
                    sources[source as usize].partition = partition as u32;
                    sources[source as usize].slot = slot as u32;
                }
                member_starts.push(member_starts[partition] + group.len() as u32)?;
            }

            let (bucket_starts, bucket_sources) = hash_positions(positions)?;
            let is_used = |bucket: usize| u16::from(bucket_starts[bucket] < bucket_starts[bucket + 1]);
            let word = |first: usize| (0..16).fold(0, |bits, bit| bits | is_used(first + bit) << bit);
            let occupied =
                HeapVec::collect((0..bucket_starts.len() - 1).step_by(16).map(word).map(Ok), heap)?;
            let identity =
                xxh3_64_with_seed(bytemuck::cast_slice(positions), xxh3_64(bytemuck::bytes_of(&layout)));
            Ok(Self {
                layout,
                fingerprint,
                sources,
                identity,
                members,
                member_starts,
                bucket_starts,
                bucket_sources,
                occupied,
            })
        })
    }

    pub(super) fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self {
            fingerprint: self
                .fingerprint
                .as_ref()
                .map(|fingerprint| fingerprint.copy_in(heap))
                .transpose()?,
            sources: HeapVec::copy_of(&self.sources, heap)?,
            members: HeapVec::copy_of(&self.members, heap)?,
            member_starts: HeapVec::copy_of(&self.member_starts, heap)?,
            bucket_starts: HeapVec::copy_of(&self.bucket_starts, heap)?,
            bucket_sources: HeapVec::copy_of(&self.bucket_sources, heap)?,
            occupied: HeapVec::copy_of(&self.occupied, heap)?,
            ..*self
        })
    }

    /// The field's settings.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many voxels hold a source.
    pub fn partition_count(&self) -> usize {
        self.member_starts.len() - 1
    }

    /// A partition's sources, in the order of their data.
    pub fn positions(&self, partition: usize) -> impl ExactSizeIterator<Item = Vec3> + '_ {
        let [start, end] = [partition, partition + 1].map(|p| self.member_starts[p] as usize);
        self.members[start..end].iter().map(|&source| self.sources[source as usize].position)
    }

    /// The lowest corner of a partition's voxel.
    pub fn corner(&self, partition: usize) -> Vec3 {
        let first = self.members[self.member_starts[partition] as usize];
        voxel(&self.layout, self.sources[first as usize].position) * self.layout.partition_size
    }

    /// Bytes in a partition.
    pub fn partition_bytes(&self, partition: usize) -> u64 {
        self.layout.partition_bytes(self.positions(partition).len())
    }

    /// Equal for two indices exactly when they describe the same bake.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// The nearest source within the tolerance; the first of equals.
    #[inline]
    pub(super) fn source_at(&self, point: Vec3) -> Option<SourceId> {
        let bucket = bucket(cube(point), self.bucket_starts.len() - 1);
        if self.occupied[bucket / 16] >> (bucket % 16) & 1 == 0 {
            return None;
        }
        let [start, end] = [bucket, bucket + 1].map(|b| self.bucket_starts[b] as usize);
        let mut best = None;
        let mut nearest = TOLERANCE * TOLERANCE;
        for &source in &self.bucket_sources[start..end] {
            let distance = self.sources[source as usize].position.distance_squared(point);
            if distance < nearest {
                best = Some(SourceId(source));
                nearest = distance;
            }
        }
        best
    }
}

fn voxel(layout: &Layout, position: Vec3) -> Vec3 {
    (position / layout.partition_size).floor()
}

/// The 25 cm cube around a point. Floats near 3 x 2²⁰ are 0.25 apart, so the sum's bits count cubes.
#[inline]
fn cube(point: Vec3) -> [u32; 3] {
    point.to_array().map(|coordinate| (coordinate + 3_145_728.0).to_bits())
}

/// `buckets` is a power of two.
#[inline]
fn bucket([x, y, z]: [u32; 3], buckets: usize) -> usize {
    let key = (u64::from(x) << 21).wrapping_add(u64::from(y) << 42).wrapping_add(z.into());
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - buckets.trailing_zeros())) as usize
}

/// Files each source under every cube within the tolerance of it, so a look-up probes only one.
fn hash_positions(positions: &[Vec3]) -> Result<(HeapVec<u32>, HeapVec<u32>), OutOfMemory> {
    let buckets = (positions.len() * 16).next_power_of_two();
    let mut entries = HeapVec::with_capacity(positions.len(), &Heap::GLOBAL)?;
    for (source, &position) in positions.iter().enumerate() {
        let [low, high] = [-2.0, 2.0].map(|side| cube(position + side * TOLERANCE));
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    entries.push((bucket([x, y, z], buckets) as u32, source as u32))?;
                }
            }
        }
    }
    entries.sort_unstable();
    let mut starts = HeapVec::filled(0, buckets + 1, &Heap::GLOBAL)?;
    entries.iter().for_each(|&(bucket, _)| starts[bucket as usize + 1] += 1);
    (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
    Ok((starts, HeapVec::collect(entries.iter().map(|&(_, source)| Ok(source)), &Heap::GLOBAL)?))
}
