//! The settings of a bake.

use throng::fields::raw::{Layout, require};
use throng::fields::{FieldError, FieldKind};

/// How the paper kind maps directions to its grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mapping {
    /// Longitude and latitude.
    #[default]
    LongitudeLatitude,
    /// Mercator's projection, which spends more of the grid near the poles.
    Mercator,
}

/// How the paper kind tells its network where a source is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PositionEncoding {
    /// Sines and cosines at 6 frequencies: 36 inputs.
    #[default]
    Frequencies,
    /// A trained 16-level hash grid: 32 inputs.
    Hash,
}

/// What to bake. Each `None` takes the kind's default.
///
/// ```
/// use throng::fields::FieldKind;
/// use throng_bake::fields::BakeDef;
///
/// // 1.8 KB a source, for thousands of cover points.
/// let mut def = BakeDef::new(FieldKind::Exact).resolution(15).range(40.0);
/// def.threads = 4;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeDef {
    /// The kind of field.
    pub kind: FieldKind,
    /// How far sources look: 1 to 10,000 m.
    pub range: f32,
    /// The side of a partition's voxel: 0.25 to 10,000 m.
    pub partition_size: f32,
    /// The level's layers that block.
    pub layers: u32,
    /// Whether the field starts out leaving doubtful queries to a ray.
    pub hybrid: bool,
    /// Rows in a source's map, from 3 to 511; size grows with its square. 63 for depth and exact, and 11 for
    /// compact. Paper has no such setting.
    pub resolution: Option<u32>,
    /// Neurons in a hidden layer: a multiple of 16 up to 128. 128 for paper, and 16 for compact.
    pub width: Option<u32>,
    /// Hidden layers: 1 to 4.
    pub hidden_layers: u32,
    /// Training rays from each source: 64 to 1,048,577. 65,537 for paper, and 32,768 for compact.
    pub rays: Option<u32>,
    /// Passes over those rays: 1 to 1,000. 3 for paper, and 36 for compact.
    pub epochs: Option<u32>,
    /// For the paper kind.
    pub mapping: Mapping,
    /// For the paper kind.
    pub position_encoding: PositionEncoding,
    /// The same seed and settings give the same bytes, on any CPU and any number of threads.
    pub seed: u64,
    /// Up to 1,024. 0 uses every core, and 1 the calling thread alone.
    pub threads: usize,
    /// `(i, n)` bakes only the partitions whose number leaves `i` when divided by `n`.
    pub shard: (u32, u32),
}

impl Default for BakeDef {
    fn default() -> Self {
        Self::new(FieldKind::default())
    }
}

impl BakeDef {
    /// The defaults for a kind: 100 m, 16 m partitions, every layer and every core.
    pub fn new(kind: FieldKind) -> Self {
        Self {
            kind,
            range: 100.0,
            partition_size: 16.0,
            layers: u32::MAX,
            hybrid: false,
            resolution: None,
            width: None,
            hidden_layers: 2,
            rays: None,
            epochs: None,
            mapping: Mapping::default(),
            position_encoding: PositionEncoding::default(),
            seed: 0,
            threads: 0,
            shard: (0, 1),
        }
    }

    /// Sets [`resolution`](Self#structfield.resolution).
    #[must_use]
    pub fn resolution(self, rows: u32) -> Self {
        Self { resolution: Some(rows), ..self }
    }

    /// Sets [`range`](Self#structfield.range).
    #[must_use]
    pub fn range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Training rays from each source, and passes over them.
    pub(super) fn training(&self) -> (usize, usize) {
        let (rays, epochs) = if self.kind == FieldKind::Paper { (65_537, 3) } else { (32_768, 36) };
        (self.rays.unwrap_or(rays) as usize, self.epochs.unwrap_or(epochs) as usize)
    }

    /// Checks the settings that a layout does not hold, and makes the layout.
    pub(super) fn layout(&self, level_hash: u64) -> Result<Layout, FieldError> {
        let (rays, epochs) = self.training();
        require((64..=1_048_577).contains(&rays), "rays", "from 64 to 1,048,577")?;
        require((1..=1000).contains(&epochs), "epochs", "from 1 to 1,000")?;
        require(self.resolution.is_none_or(|rows| (3..=511).contains(&rows)), "resolution", "from 3 to 511")?;
        require(self.threads <= 1024, "threads", "at most 1,024")?;
        require(self.shard.0 < self.shard.1, "shard", "i/n with i from 0 to n - 1")?;

        let common = Layout {
            level_hash,
            kind: FieldKind::ALL.iter().position(|&kind| kind == self.kind).unwrap_or_default() as u32,
            layers: self.layers,
            range: self.range,
            partition_size: self.partition_size,
            hybrid: self.hybrid.into(),
            ..Layout::default()
        };
        let recipe = [self.seed, rays as u64, epochs as u64];
        let network = |width| Layout {
            recipe: xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&recipe)),
            width: self.width.unwrap_or(width),
            hidden_layers: self.hidden_layers,
            ..common
        };
        Ok(match self.kind {
            FieldKind::Paper => Layout {
                position_features: if self.position_encoding == PositionEncoding::Hash { 32 } else { 36 },
                mercator: (self.mapping == Mapping::Mercator).into(),
                ..network(128)
            },
            FieldKind::Compact => {
                let rows = self.resolution.unwrap_or(11);
                Layout { columns: 4 * (rows + 1), rows, stretch: 7.0, ..network(16) }
            }
            _ => {
                let rows = self.resolution.unwrap_or(63);
                Layout { columns: 4 * rows, rows, stretch: 6.0, ..common }
            }
        })
    }
}
