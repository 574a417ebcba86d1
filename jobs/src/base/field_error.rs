//! What can go wrong with a field.

use throng_runtime::OutOfMemory;

use super::PartitionId;

/// Why a field could not be read, combined or attached.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// The bytes are some other kind of file.
    #[error("not a visibility field")]
    NotAField,
    /// The bytes end early.
    #[error("the field is truncated: it has {found} bytes and needs at least {needed}")]
    Truncated {
        /// Bytes given.
        found: u64,
        /// Bytes needed, as far as the given ones tell.
        needed: u64,
    },
    /// The file was written by a later release.
    #[error("the field has format version {0}, and this build reads up to version 2")]
    Version(u32),
    /// Another tool has saved the file again, so its partitions do not lie where they can be read one at a time.
    #[error("another tool has reordered the field, so it cannot be streamed: read it whole, and save that")]
    Reordered,
    /// The head of the file fails its checksum or contradicts itself.
    #[error("the field is damaged: {0}")]
    Damaged(&'static str),
    /// A partition's bytes fail their checksum.
    #[error("the field is damaged: partition {} fails its checksum", .0.0)]
    DamagedPartition(PartitionId),
    /// The partition does not exist, or belongs to another shard.
    #[error("the field's file holds no partition {}", .0.0)]
    NoSuchPartition(PartitionId),
    /// A setting is outside its limits.
    #[error("`{name}` must be {allowed}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its limits, in words.
        allowed: &'static str,
    },
    /// A source is not finite, or is too far from the origin.
    #[error("source {0} must be finite and within 1,000,000 m of the origin")]
    Source(u32),
    /// More than 4,096 sources share a partition.
    #[error("source {0} is in a partition with over 4,096 sources: lower `partition_size`")]
    CrowdedPartition(u32),
    /// The level is not the one that the field was baked for.
    #[error(
        "the field was baked for another level (hash {baked:016x}, and this level's is \
         {found:016x}): bake it again"
    )]
    LevelChanged {
        /// The hash stored in the field.
        baked: u64,
        /// The hash of the level given.
        found: u64,
    },
    /// Shards differ in their level, sources or settings.
    #[error("the shards come from different bakes: level, sources and settings must all match")]
    DifferentBakes,
    /// A batch's slices differ in length.
    #[error("{queries} queries were given with room for {answers} answers")]
    BatchLength {
        /// Length of the input.
        queries: usize,
        /// Length of the output.
        answers: usize,
    },
    /// An allocator had no room.
    #[error("no memory for the field: {0}")]
    OutOfMemory(#[from] OutOfMemory),
}
