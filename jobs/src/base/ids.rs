//! The names of agents, factions, obstacles, cover points and assets.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use throng_runtime::Handle;

use super::check;
use super::error::Error;

/// Declares an id that goes stale with its row.
macro_rules! handle_id {
    ($(#[$doc:meta])* $name:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub(crate) Handle);

        impl $name {
            /// The id as a number, for the host to store. The default is 0.
            #[inline]
            pub fn to_bits(self) -> u64 {
                bytemuck::cast(self)
            }

            /// The reverse of [`to_bits`](Self::to_bits).
            #[inline]
            pub fn from_bits(bits: u64) -> Self {
                bytemuck::cast(bits)
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u64(self.to_bits())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                u64::deserialize(deserializer).map(Self::from_bits)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}v{}", $noun, self.0.slot, self.0.generation.div_ceil(2))
            }
        }
    };
}

handle_id! {
    /// Names an agent until it is despawned, and nothing after that. The default names no agent.
    AgentId, "agent"
}

handle_id! {
    /// Names a moving obstacle until it is removed. The default names none.
    ObstacleId, "obstacle"
}

handle_id! {
    /// Names a cover point until it is removed, and nothing after that. The default names none.
    CoverId, "cover point"
}

impl AgentId {
    /// Names no agent.
    pub const NONE: Self = Self(Handle { slot: 0, generation: 0 });

    /// Below the world's capacity and unique among living agents: an index for the host's own arrays.
    /// Until something is despawned, slots count from 0 in the order of spawning.
    #[inline]
    pub fn slot(self) -> usize {
        self.0.slot as usize
    }

    /// A column of handles as ids.
    #[inline]
    pub fn from_handles(handles: &[Handle]) -> &[Self] {
        bytemuck::cast_slice(handles)
    }
}

/// A side, numbered below [`Faction::COUNT`]. Factions decide who wants to see whom, and share beliefs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[repr(transparent)]
pub struct Faction(pub u8);

impl Faction {
    /// How many factions there are.
    pub const COUNT: usize = 64;

    /// Its number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub(crate) fn check(self, field: &'static str) -> Result<(), Error> {
        check::count(field, self.0.into(), 0..=Self::COUNT as u32 - 1, "below 64")
    }
}

impl fmt::Display for Faction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "faction {}", self.0)
    }
}

/// Names a [`Shape`](crate::Shape) that was [added](crate::World::add_shape) to a world. They count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(transparent)]
pub struct ShapeId(pub u32);

/// Names a piece of a level. It goes stale when the piece is removed. It prints as 1 for the first that the level was
/// given, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct PieceId {
    pub(crate) slot: u32,
    /// How many pieces the level had been given before this one, plus one.
    pub(crate) serial: u32,
}

impl PieceId {
    pub(crate) fn slot(self) -> u16 {
        self.slot as u16
    }

    /// The id as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.slot)
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, serial: (bits >> 32) as u32 }
    }
}

impl fmt::Display for PieceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "level piece {}", self.serial)
    }
}

/// A voxel of sources, which loads and unloads as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartitionId(pub u32);

/// Names a navigation mesh of a world until it is removed. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NavMeshId(pub u32);
