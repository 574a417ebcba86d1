//! The field itself: its sources, and loading and unloading its partitions.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;
use throng_runtime::{Heap, OutOfMemory};
use xxhash_rust::xxh3::xxh3_64;

use super::file::{read_head, write_head};
use super::index::Index;
use super::resaved::Resaved;
use super::words::Words;
use super::{FieldError, FieldKind, PartitionId, SourceId};
use crate::base::standard_floats;

/// A partition's place in the file.
#[derive(Clone, Copy)]
struct Stored {
    start: u64,
    checksum: u64,
}

/// Baked visibility from a set of fixed points, the *sources*, to anywhere in a level.
///
/// `throng bake` and the `throng-bake` crate make fields. Sources are grouped into voxels, the
/// *partitions*, which load and unload separately. Clones share their data.
///
/// ```
/// use throng::fields::{Field, FieldAnswer, FieldQuery};
/// # use glam::Vec3;
/// # let bytes = include_bytes!("../../tests/data/wall-exact-v1.field");
/// # let kernels = throng::KernelTable::best();
///
/// // Baked for a wall across x = 5.
/// let field = Field::from_bytes(bytes)?;
/// let source = field.source_at(Vec3::new(0.0, 1.6, 0.0)).unwrap();
/// let queries = [3.0, 9.0].map(|x| FieldQuery { source, target: Vec3::new(x, 1.6, 0.0) });
/// let mut answers = [FieldAnswer::Undecided; 2];
/// field.query(&kernels, &queries, &mut answers)?;
/// assert_eq!(answers, [FieldAnswer::Clear, FieldAnswer::Blocked]);
/// # Ok::<(), throng::fields::FieldError>(())
/// ```
#[derive(Clone)]
pub struct Field {
    pub(super) index: Arc<Index>,
    /// For each partition.
    pub(super) words: Vec<Arc<Words>>,
    stored: Arc<[Option<Stored>]>,
    /// The xor of a hash of each loaded partition, kept up to date so that snapshots stay cheap.
    loaded_hash: u64,
    pub(super) hybrid: bool,
    /// The hash of a level that is known to be the baked one, but for rounding.
    pub(super) matched_level: u64,
}

impl Field {
    /// Reads a field file, and loads every partition in it. A safetensors library may have saved it again.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FieldError> {
        let head = match read_head(bytes) {
            Ok(head) => head,
            Err(error) => return Self::from_resaved(&Resaved::explaining(error, bytes)?),
        };
        let mut field = Self::unloaded(Arc::new(head.index), &head.checksums, head.len);
        let ranges: Vec<_> =
            field.partitions().filter_map(|id| Some((id, field.partition_range(id)?))).collect();
        let found = bytes.len() as u64;
        let needed = ranges.last().map_or(head.len as u64, |(_, range)| range.end);
        if found < needed {
            return Err(FieldError::Truncated { found, needed });
        }
        if found > needed {
            return Err(FieldError::Damaged("bytes follow its last partition"));
        }
        for (id, range) in ranges {
            field.load_partition(id, &bytes[range.start as usize..range.end as usize])?;
        }
        Ok(field)
    }

    fn from_resaved(file: &Resaved<'_>) -> Result<Self, FieldError> {
        let head = file.head()?;
        let mut field = Self::unloaded(Arc::new(head.index), &head.checksums, head.len);
        for id in field.partitions().filter(|id| head.checksums[id.0 as usize].is_some()) {
            field.load_partition(id, &file.partition(&field.index, id.0 as usize)?)?;
        }
        Ok(field)
    }

    /// Reads only the head of a field file, and loads no partition.
    ///
    /// `bytes` is the start of the file. If it is too short, [`FieldError::Truncated`] says how
    /// much to read; that happens at most three times.
    pub fn from_head(bytes: &[u8]) -> Result<Self, FieldError> {
        let head = read_head(bytes).map_err(|error| match Resaved::explaining(error.clone(), bytes) {
            Ok(file) if file.is_reordered() => FieldError::Reordered,
            Ok(_) => error,
            Err(error) => error,
        })?;
        Ok(Self::unloaded(Arc::new(head.index), &head.checksums, head.len))
    }

    /// A field file that holds the loaded partitions.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = write_head(&self.index, &self.loaded_checksums());
        bytes.reserve_exact(self.loaded_bytes());
        self.words.iter().for_each(|words| bytes.extend_from_slice(bytemuck::cast_slice(words)));
        bytes
    }

    /// A field with the loaded partitions of both, which must be shards of one bake.
    pub fn merge(&self, other: &Self) -> Result<Self, FieldError> {
        if self.index.identity() != other.index.identity() {
            return Err(FieldError::DifferentBakes);
        }
        let pairs = self.words.iter().zip(&other.words);
        let words = pairs.map(|(ours, theirs)| if ours.is_empty() { theirs } else { ours });
        Ok(Self { hybrid: self.hybrid, ..from_words(self.index.clone(), words.cloned().collect()) })
    }

    fn heap(&self) -> &Heap {
        self.index.sources.heap()
    }

    /// The same field, held in `heap`, as are the partitions that it loads later.
    pub(crate) fn held_in(mut self, heap: &Heap) -> Result<Self, OutOfMemory> {
        if heap.must_copy_from(self.heap()) {
            self.index = Arc::new(self.index.copy_in(heap)?);
        }
        for words in
            self.words.iter_mut().filter(|words| !words.is_empty() && heap.must_copy_from(words.heap()))
        {
            *words = Arc::new(words.copy_in(heap)?);
        }
        Ok(self)
    }

    fn unloaded(index: Arc<Index>, checksums: &[Option<u64>], head_len: usize) -> Self {
        let mut end = head_len as u64;
        let place = |(partition, checksum): (usize, &Option<u64>)| {
            let stored = Stored { start: end, checksum: (*checksum)? };
            end += index.partition_bytes(partition);
            Some(stored)
        };
        Self {
            stored: checksums.iter().enumerate().map(place).collect(),
            words: vec![Arc::default(); checksums.len()],
            loaded_hash: 0,
            hybrid: index.layout.hybrid != 0,
            matched_level: index.layout.level_hash,
            index,
        }
    }

    fn loaded_checksums(&self) -> Vec<Option<u64>> {
        let pairs = self.stored.iter().zip(&self.words);
        pairs.map(|(stored, words)| stored.filter(|_| !words.is_empty()).map(|s| s.checksum)).collect()
    }

    /// How the field stores what its sources see.
    pub fn kind(&self) -> FieldKind {
        self.index.layout.kind()
    }

    /// How far the sources looked, in metres. A clear line to a farther target is undecided.
    pub fn range(&self) -> f32 {
        self.index.layout.range
    }

    /// The hash of the level that was baked.
    pub fn level_hash(&self) -> u64 {
        self.index.layout.level_hash
    }

    /// Equal for two fields that give the same answers: the same bake, mode and loaded partitions.
    pub fn hash(&self) -> u64 {
        xxh3_64(bytemuck::bytes_of(&[self.index.identity(), self.loaded_hash, self.is_hybrid().into()]))
    }

    /// Whether doubtful queries are left undecided, for a ray.
    pub fn is_hybrid(&self) -> bool {
        self.hybrid || self.kind() == FieldKind::Exact
    }

    /// Chooses between guessing at doubtful queries and leaving them undecided. An exact field
    /// never guesses.
    pub fn set_hybrid(&mut self, hybrid: bool) {
        self.hybrid = hybrid;
    }

    /// The sources' positions, in the order of their ids.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = Vec3> + '_ {
        self.index.sources.iter().map(|source| source.position)
    }

    /// The source within 1 mm of `point`, if there is one.
    #[inline]
    pub fn source_at(&self, point: Vec3) -> Option<SourceId> {
        standard_floats(|| self.index.source_at(point))
    }

    /// Every partition, loaded or not.
    pub fn partitions(&self) -> impl ExactSizeIterator<Item = PartitionId> + use<> {
        (0..self.words.len() as u32).map(PartitionId)
    }

    /// The partition that holds a source.
    pub fn partition_of(&self, source: SourceId) -> Option<PartitionId> {
        self.index.sources.get(source.0 as usize).map(|source| PartitionId(source.partition))
    }

    /// The lowest and highest corners of a partition's voxel.
    pub fn partition_bounds(&self, id: PartitionId) -> Option<(Vec3, Vec3)> {
        standard_floats(|| {
            let corner = self.words.get(id.0 as usize).map(|_| self.index.corner(id.0 as usize))?;
            Some((corner, corner + self.index.layout.partition_size))
        })
    }

    /// Where a partition lies in the file that this field was read from, or saved to as baked. For a file that
    /// another tool had saved again, that is the one which [`to_bytes`](Self::to_bytes) gives.
    pub fn partition_range(&self, id: PartitionId) -> Option<Range<u64>> {
        let start = (*self.stored.get(id.0 as usize)?)?.start;
        Some(start..start + self.index.partition_bytes(id.0 as usize))
    }

    /// Whether a partition is in memory. Queries from one that is not are undecided.
    pub fn is_loaded(&self, id: PartitionId) -> bool {
        self.words.get(id.0 as usize).is_some_and(|words| !words.is_empty())
    }

    /// Loads a partition from the bytes at its [`partition_range`](Self::partition_range).
    pub fn load_partition(&mut self, id: PartitionId, bytes: &[u8]) -> Result<(), FieldError> {
        let partition = id.0 as usize;
        let stored = self.stored.get(partition).copied().flatten();
        let checksum = stored.ok_or(FieldError::NoSuchPartition(id))?.checksum;
        let found = bytes.len() as u64;
        let needed = self.index.partition_bytes(partition);
        if found < needed {
            return Err(FieldError::Truncated { found, needed });
        }
        if found > needed || xxh3_64(bytes) != checksum {
            return Err(FieldError::DamagedPartition(id));
        }
        let words = Words::new(&self.index, partition, bytes, self.heap())?;
        self.set_words(partition, Arc::new(words));
        Ok(())
    }

    /// Frees a partition, unless a clone still holds it.
    pub fn unload_partition(&mut self, id: PartitionId) {
        if self.is_loaded(id) {
            self.set_words(id.0 as usize, Arc::default());
        }
    }

    fn set_words(&mut self, partition: usize, words: Arc<Words>) {
        if words.is_empty() != self.words[partition].is_empty() {
            let checksum = self.stored[partition].map_or(0, |stored| stored.checksum);
            self.loaded_hash ^= xxh3_64(bytemuck::bytes_of(&[partition as u64, checksum]));
        }
        self.words[partition] = words;
    }

    /// Bytes in the loaded partitions, as they are stored.
    pub fn loaded_bytes(&self) -> usize {
        self.words.iter().map(|words| size_of_val::<[u32]>(words)).sum()
    }
}

impl core::fmt::Debug for Field {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Field")
            .field("kind", &self.kind())
            .field("sources", &self.sources().len())
            .field("partitions", &self.words.len())
            .field("loaded_bytes", &self.loaded_bytes())
            .finish_non_exhaustive()
    }
}

/// Makes a field from each partition's words, which are empty where it was not baked.
///
/// # Panics
/// If the words do not have the sizes that the index gives.
pub fn assemble(index: Arc<Index>, words: Vec<Vec<u32>>) -> Field {
    let load = |(partition, stored): (usize, Vec<u32>)| {
        if stored.is_empty() {
            return Arc::default();
        }
        let words = Words::new(&index, partition, bytemuck::cast_slice(&stored), &Heap::GLOBAL);
        Arc::new(words.expect("memory for a partition"))
    };
    let words = words.into_iter().enumerate().map(load).collect();
    from_words(index, words)
}

fn from_words(index: Arc<Index>, words: Vec<Arc<Words>>) -> Field {
    assert_eq!(words.len(), index.partition_count());
    let checksum = |(partition, words): (usize, &Arc<Words>)| {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        assert!(bytes.is_empty() || bytes.len() as u64 == index.partition_bytes(partition));
        (!bytes.is_empty()).then(|| xxh3_64(bytes))
    };
    let checksums: Vec<_> = words.iter().enumerate().map(checksum).collect();
    let head_len = write_head(&index, &checksums).len();
    let mut field = Field::unloaded(index, &checksums, head_len);
    words.into_iter().enumerate().for_each(|(partition, words)| field.set_words(partition, words));
    field
}
