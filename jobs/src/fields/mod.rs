//! Visibility fields: baked answers to "can this fixed point see that one?".
//!
//! A [`Field`] stores, for each of its sources, the distance to the level in every direction. A
//! query compares that with the distance to the target. See `docs/fields.md` for which
//! [`FieldKind`] to choose.

mod compact;
mod field;
mod file;
mod fingerprint;
mod groups;
mod index;
mod layout;
mod maps;
mod paper;
mod query;
mod rays;
mod resaved;
mod words;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use crate::base::{FieldError, PartitionId};
pub use field::Field;
pub use rays::FieldRays;
pub(crate) use rays::trace_rest;

/// What `throng-bake` needs to build a field. Not part of the stable API.
#[doc(hidden)]
pub mod raw {
    pub use crate::fields::field::assemble;
    pub use crate::fields::fingerprint::Fingerprint;
    pub use crate::fields::index::Index;
    pub use crate::fields::layout::{COMPACT_OUTPUTS, Layout, require};
}

/// How a field stores what its sources see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// The published neural omnidirectional distance field: one network a partition.
    Paper,
    /// A small 8-bit feature grid a source, and a tiny network that decodes it. The smallest.
    Compact,
    /// An 8-bit depth map a source. The fastest.
    Depth,
    /// A near and a far bound in each direction. Never wrong, and undecided between them.
    #[default]
    Exact,
}

impl FieldKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Paper, Self::Compact, Self::Depth, Self::Exact];

    /// The name used in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::Compact => "compact",
            Self::Depth => "depth",
            Self::Exact => "exact",
        }
    }

    fn is_network(self) -> bool {
        matches!(self, Self::Paper | Self::Compact)
    }
}

impl core::fmt::Display for FieldKind {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(self.name())
    }
}

/// A baked source: its position in the list that was given to the bake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct SourceId(pub u32);

impl SourceId {
    /// No source. A query from it is undecided.
    pub const NONE: Self = Self(u32::MAX);
}

/// Asks whether the level leaves a clear line from a source to a point.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FieldQuery {
    /// Where the line starts.
    pub source: SourceId,
    /// Where it ends.
    pub target: Vec3,
}

/// A field's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum FieldAnswer {
    /// The field cannot tell, and a ray must.
    Undecided = 0,
    /// Nothing in the level is in the way.
    Clear = 1,
    /// The level is in the way.
    Blocked = 2,
}
