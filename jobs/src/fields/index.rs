//! Which sources a field has, how they fall into partitions, and finding one by position.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::layout::{Layout, require};
use super::{FieldError, SourceId};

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
    pub(super) sources: Vec<Source>,
    identity: u64,
    /// Source numbers, partition after partition.
    members: Vec<u32>,
    member_starts: Vec<u32>,
    /// A hash table from small cubes of space to the sources in or beside them.
    bucket_starts: Vec<u32>,
    bucket_sources: Vec<u32>,
    /// A bit for each bucket that is not empty. Most eyes are at no source, and this much stays in the cache.
    occupied: Vec<u16>,
}

impl Index {
    /// Groups the sources into voxels, numbered in x, y, z order.
    pub fn new(layout: Layout, positions: &[Vec3]) -> Result<Self, FieldError> {
        layout.validate()?;
        let count = positions.len();
        require((1..=MAX_SOURCES).contains(&count), "sources", "from 1 to 4,194,304 points")?;
        let usable = |p: &Vec3| p.is_finite() && p.abs().max_element() <= MAX_COORDINATE;
        if let Some(bad) = positions.iter().position(|p| !usable(p)) {
            return Err(FieldError::Source(bad as u32));
        }

        let voxels: Vec<_> =
            positions.iter().map(|&p| voxel(&layout, p).to_array().map(|side| side as i32)).collect();
        let mut members: Vec<u32> = (0..count as u32).collect();
        members.sort_by_key(|&source| voxels[source as usize]);
        let mut sources: Vec<_> =
            positions.iter().map(|&position| Source { position, partition: 0, slot: 0 }).collect();
        let mut member_starts = vec![0];
        let groups = members.chunk_by(|&a, &b| voxels[a as usize] == voxels[b as usize]);
        for (partition, group) in groups.enumerate() {
            if group.len() > MAX_PARTITION_SOURCES {
                return Err(FieldError::CrowdedPartition(group[0]));
            }
            for (slot, &source) in group.iter().enumerate() {
                sources[source as usize].partition = partition as u32;
                sources[source as usize].slot = slot as u32;
            }
            member_starts.push(member_starts[partition] + group.len() as u32);
        }

        let (bucket_starts, bucket_sources) = hash_positions(positions);
        let is_used = |bucket: usize| u16::from(bucket_starts[bucket] < bucket_starts[bucket + 1]);
        let word = |first: usize| (0..16).fold(0, |bits, bit| bits | is_used(first + bit) << bit);
        let occupied = (0..bucket_starts.len() - 1).step_by(16).map(word).collect();
        let identity =
            xxh3_64_with_seed(bytemuck::cast_slice(positions), xxh3_64(bytemuck::bytes_of(&layout)));
        Ok(Self {
            layout,
            sources,
            identity,
            members,
            member_starts,
            bucket_starts,
            bucket_sources,
            occupied,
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
fn hash_positions(positions: &[Vec3]) -> (Vec<u32>, Vec<u32>) {
    let buckets = (positions.len() * 16).next_power_of_two();
    let mut entries = Vec::with_capacity(positions.len());
    for (source, &position) in positions.iter().enumerate() {
        let [low, high] = [-2.0, 2.0].map(|side| cube(position + side * TOLERANCE));
        for x in low[0]..=high[0] {
            for y in low[1]..=high[1] {
                for z in low[2]..=high[2] {
                    entries.push((bucket([x, y, z], buckets) as u32, source as u32));
                }
            }
        }
    }
    entries.sort_unstable();
    let mut starts = vec![0; buckets + 1];
    entries.iter().for_each(|&(bucket, _)| starts[bucket as usize + 1] += 1);
    (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
    (starts, entries.into_iter().map(|(_, source)| source).collect())
}
