//! The settings that fix how a field's partitions are laid out. Shared with the baker.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use throng_kernels::fields::{COMPACT_FEATURES, DirectionMap, paper};

use super::{FieldError, FieldKind};

/// Outputs of the compact decoder: the depth, then a low and a high quantile of it.
pub const COMPACT_OUTPUTS: usize = 3;
/// The most neurons in a hidden layer.
pub const MAX_WIDTH: usize = 128;

/// Stored in the file as it stands. Members that a kind does not use are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    /// `Level::hash` of the level that was baked.
    pub level_hash: u64,
    /// A hash of the seed and training settings, so that shards of unlike bakes do not merge.
    pub recipe: u64,
    /// A position in [`FieldKind::ALL`].
    pub kind: u32,
    /// The level's layers that block.
    pub layers: u32,
    /// Metres.
    pub range: f32,
    /// Metres along a voxel's side.
    pub partition_size: f32,
    /// Cells around each source's map.
    pub columns: u32,
    /// Cells from pole to pole.
    pub rows: u32,
    /// How much the map magnifies the horizon.
    pub stretch: f32,
    /// Neurons in a hidden layer.
    pub width: u32,
    /// Hidden layers.
    pub hidden_layers: u32,
    /// Inputs that encode the source's position.
    pub position_features: u32,
    /// 1 for the Mercator mapping, 0 for longitude and latitude.
    pub mercator: u32,
    /// 1 if the field starts out as a hybrid.
    pub hybrid: u32,
}

/// One safetensors entry of a partition.
pub(super) struct Tensor {
    pub name: &'static str,
    pub dtype: &'static str,
    pub shape: Vec<usize>,
}

/// Passes if `holds`, and otherwise names the setting and its limits.
pub fn require(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), FieldError> {
    if holds { Ok(()) } else { Err(FieldError::Setting { name, allowed }) }
}

impl Layout {
    /// Checks every limit. The other methods assume that this has passed.
    pub fn validate(&self) -> Result<(), FieldError> {
        require((self.kind as usize) < FieldKind::ALL.len(), "kind", "a known kind")?;
        require((1.0..=10_000.0).contains(&self.range), "range", "from 1 to 10,000 m")?;
        let size = self.partition_size;
        require((0.25..=10_000.0).contains(&size), "partition_size", "from 0.25 to 10,000 m")?;
        let kind = self.kind();
        if kind != FieldKind::Paper {
            let columns = (4..=4096).contains(&self.columns) && self.columns.is_multiple_of(4);
            require(columns, "columns", "a multiple of 4 up to 4,096")?;
            require((2..=1024).contains(&self.rows), "rows", "from 2 to 1,024")?;
            require((1.0..=64.0).contains(&self.stretch), "stretch", "from 1 to 64")?;
        }
        if kind.is_network() {
            let width = self.width as usize;
            let fits = (16..=MAX_WIDTH).contains(&width) && width.is_multiple_of(16);
            require(fits, "width", "a multiple of 16 up to 128")?;
            require((1..=4).contains(&self.hidden_layers), "hidden_layers", "from 1 to 4")?;
        }
        require(kind != FieldKind::Paper || self.position_features >= 2, "position_features", "at least 2")?;
        require(self.position_features <= 36, "position_features", "at most 36")
    }

    /// The kind of field.
    pub fn kind(&self) -> FieldKind {
        FieldKind::ALL[self.kind as usize]
    }

    /// The map of directions around a source.
    pub fn map(&self) -> DirectionMap {
        DirectionMap { columns: self.columns, rows: self.rows, stretch: self.stretch, range: self.range }
    }

    /// Inputs and outputs of each dense layer, first to last. Empty for the maps.
    pub fn dense_layers(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = self.width as usize;
        let hidden = self.hidden_layers as usize;
        let (inputs, outputs, count) = match self.kind() {
            FieldKind::Paper => (paper::FEATURES + self.position_features as usize, 1, hidden + 1),
            FieldKind::Compact => (COMPACT_FEATURES, COMPACT_OUTPUTS, hidden + 1),
            FieldKind::Depth | FieldKind::Exact => (0, 0, 0),
        };
        (0..count).map(move |layer| {
            (if layer == 0 { inputs } else { width }, if layer == hidden { outputs } else { width })
        })
    }

    /// Floats in the network: for each layer `[output][input]` weights, then biases.
    pub fn weight_count(&self) -> usize {
        self.dense_layers().map(|(inputs, outputs)| (inputs + 1) * outputs).sum()
    }

    /// 32-bit words at the start of a partition that all its sources share.
    pub fn shared_words(&self) -> usize {
        self.weight_count() + if self.kind() == FieldKind::Paper { paper::GRID_LEN } else { 0 }
    }

    /// 32-bit words that each source adds after the shared ones.
    pub fn source_words(&self) -> usize {
        let columns = self.columns as usize;
        let rows = self.rows as usize;
        match self.kind() {
            FieldKind::Paper => self.position_features as usize,
            FieldKind::Compact => columns * (rows + 1),
            FieldKind::Depth => columns * rows / 4,
            FieldKind::Exact => columns * rows / 2,
        }
    }

    /// Bytes in a partition of so many sources.
    pub fn partition_bytes(&self, sources: usize) -> u64 {
        4 * (self.shared_words() as u64 + sources as u64 * self.source_words() as u64)
    }

    /// The same words, described for other tools.
    pub(super) fn tensors(&self, sources: usize) -> Vec<Tensor> {
        let tensor = |name, dtype, shape: &[usize]| Tensor { name, dtype, shape: shape.to_vec() };
        let columns = self.columns as usize;
        let rows = self.rows as usize;
        let weights = tensor("weights", "F32", &[self.weight_count()]);
        match self.kind() {
            FieldKind::Paper => vec![
                weights,
                tensor("grid", "F32", &[paper::GRID_LEN / 2, 2]),
                tensor("positions", "F32", &[sources, self.position_features as usize]),
            ],
            FieldKind::Compact => {
                vec![weights, tensor("grid", "I8", &[sources, rows + 1, columns, COMPACT_FEATURES])]
            }
            FieldKind::Depth => vec![tensor("depth", "U8", &[sources, rows, columns])],
            FieldKind::Exact => vec![tensor("bounds", "U8", &[sources, rows, columns, 2])],
        }
    }
}
