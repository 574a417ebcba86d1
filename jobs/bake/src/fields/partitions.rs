//! Runs a bake: partition by partition, on every thread.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use throng::Level;
use throng::fields::raw::{Fingerprint, Index, Layout, assemble};
use throng::fields::{Field, FieldError, FieldKind};
use throng_kernels::fields::BEYOND_RANGE;

use super::bounds::{Soup, rasterise};
use super::files::{Checkpoints, write_field};
use super::probe::Probe;
use super::train::{self, Task};
use super::work::{Progress, Work};
use super::{BakeDef, BakeError};

const MAX_BYTES: u64 = 8 << 30;

/// Bakes a field in memory. Source `i` gets `SourceId(i)`.
///
/// ```
/// use glam::Vec3;
/// use throng::fields::FieldKind;
/// use throng_bake::fields::{BakeDef, bake};
/// # let level = throng::Level::default();
///
/// let posts = [Vec3::new(0.0, 1.6, 0.0), Vec3::new(40.0, 1.6, 8.0)];
/// let field = bake(&level, &posts, &BakeDef::new(FieldKind::Exact))?;
/// assert_eq!(field.partitions().len(), 2);
/// # Ok::<(), throng_bake::fields::BakeError>(())
/// ```
pub fn bake(level: &Level, sources: &[Vec3], def: &BakeDef) -> Result<Field, BakeError> {
    Bake::new(level, sources, def)?.run(None, &mut |_| ControlFlow::Continue(()))
}

/// Bakes a field and writes it to `out`, which gets the whole file or stays as it was.
///
/// Finished partitions wait in the folder `OUT.partial`. After an interruption, the same call takes them from
/// there and gives the same bytes.
pub fn bake_to_file(
    level: &Level,
    sources: &[Vec3],
    def: &BakeDef,
    out: &Path,
    progress: Progress<'_>,
) -> Result<Field, BakeError> {
    let bake = Bake::new(level, sources, def)?;
    let checkpoints = Checkpoints::open(out, bake.index.identity())?;
    let field = bake.run(Some(&checkpoints), progress)?;
    write_field(out, &field)?;
    checkpoints.remove();
    Ok(field)
}

struct Bake<'a> {
    def: &'a BakeDef,
    probe: Probe,
    index: Arc<Index>,
    /// This shard's partitions, largest first so that the threads finish together.
    partitions: Vec<usize>,
    /// The exact kind's triangles.
    soup: Option<Soup>,
}

impl<'a> Bake<'a> {
    fn new(level: &Level, sources: &[Vec3], def: &'a BakeDef) -> Result<Self, BakeError> {
        let layout = def.layout(level.hash())?;
        let fingerprint = Fingerprint::new(level, def.layers).map_err(FieldError::from)?;
        let index = Arc::new(Index::new(layout, Some(fingerprint), sources)?);
        let (shard, shards) = def.shard;
        let mut partitions: Vec<_> =
            (shard as usize..index.partition_count()).step_by(shards as usize).collect();
        partitions.sort_by_key(|&partition| std::cmp::Reverse(index.positions(partition).len()));

        let stored: u64 = partitions.iter().map(|&partition| index.partition_bytes(partition)).sum();
        let largest = partitions.first().map_or(0, |&partition| index.positions(partition).len());
        let trained = train::bytes_per_ray(def.kind) * largest as u64 * def.training().0 as u64;
        if stored.max(trained) > MAX_BYTES {
            return Err(BakeError::TooLarge(stored.max(trained)));
        }
        let probe = Probe::new(level, def.layers);
        let soup = (def.kind == FieldKind::Exact).then(|| Soup::new(probe.triangles()));
        Ok(Self { def, probe, index, partitions, soup })
    }

    fn run(&self, checkpoints: Option<&Checkpoints>, progress: Progress<'_>) -> Result<Field, BakeError> {
        let sources = self.partitions.iter().map(|&partition| self.index.positions(partition).len()).sum();
        let work = Work::new(self.def.threads, sources, progress)?;
        let baked = vec![OnceLock::new(); self.index.partition_count()];
        let next = AtomicUsize::new(0);
        let failure = OnceLock::new();
        // One partition at a time for each thread bounds the memory. Idle threads help inside the others.
        work.each(0..work.threads(), |_| {
            while let Some(&partition) = self.partitions.get(next.fetch_add(1, Ordering::Relaxed)) {
                match self.resume_or_bake(partition, checkpoints, &work) {
                    Ok(words) => drop(baked[partition].set(words)),
                    Err(error) => {
                        let _ = failure.set(error);
                        work.stop();
                        break;
                    }
                }
            }
            Ok(())
        })?;
        if let Some(error) = failure.into_inner() {
            return Err(error);
        }
        Ok(assemble(
            self.index.clone(),
            baked.into_iter().map(|words| words.into_inner().unwrap_or_default()).collect(),
        ))
    }

    fn resume_or_bake(
        &self,
        partition: usize,
        checkpoints: Option<&Checkpoints>,
        work: &Work<'_>,
    ) -> Result<Vec<u32>, BakeError> {
        let sources: Vec<Vec3> = self.index.positions(partition).collect();
        if let Some(words) =
            checkpoints.and_then(|saved| saved.load(partition, self.index.partition_bytes(partition)))
        {
            work.advance(sources.len() as f64)?;
            return Ok(words);
        }
        let layout = self.index.layout();
        let task = Task {
            def: self.def,
            layout,
            probe: &self.probe,
            work,
            sources: &sources,
            corner: self.index.corner(partition),
        };
        let rng = || {
            fastrand::Rng::with_seed(self.def.seed ^ (partition as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15))
        };
        let words = match (self.def.kind, &self.soup) {
            (FieldKind::Paper, _) => train::paper(&task, rng())?,
            (FieldKind::Compact, _) => train::compact(&task, rng())?,
            (_, Some(soup)) => maps(&task, |source| rasterise(soup, &layout.map(), source).into_flattened())?,
            (_, None) => {
                let directions = texel_middles(layout);
                maps(&task, |source| depth_map(&task, source, &directions))?
            }
        };
        checkpoints.map_or(Ok(()), |saved| saved.save(partition, &words))?;
        Ok(words)
    }
}

/// One map for each source, end to end.
fn maps(task: &Task<'_, '_>, draw: impl Fn(Vec3) -> Vec<u8> + Send + Sync) -> Result<Vec<u32>, BakeError> {
    let stride = task.layout.source_words();
    let mut words = vec![0; stride * task.sources.len()];
    task.work.each(words.chunks_mut(stride).zip(task.sources), |(words, &source)| {
        bytemuck::cast_slice_mut(words).copy_from_slice(&draw(source));
        task.work.advance(1.0)
    })?;
    Ok(words)
}

fn texel_middles(layout: &Layout) -> Vec<Vec3> {
    let map = layout.map();
    let columns = layout.columns;
    let middle = |texel| map.direction((texel % columns) as f32 + 0.5, (texel / columns) as f32 + 0.5).into();
    (0..columns * layout.rows).map(middle).collect()
}

fn depth_map(task: &Task<'_, '_>, source: Vec3, directions: &[Vec3]) -> Vec<u8> {
    let map = task.layout.map();
    let level = |depth: f32| ((map.level(depth) + 0.5) as u8).min(BEYOND_RANGE - 1);
    let depths = task.probe.depths(source, directions, map.range);
    depths.into_iter().map(|depth| depth.map_or(BEYOND_RANGE, level)).collect()
}
