//! The names of agents and factions.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use throng_runtime::Handle;

use crate::{Error, check};

/// Names an agent until it is despawned, and nothing after that. The default names no agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct AgentId(pub(crate) Handle);

impl AgentId {
    /// Names no agent.
    pub const NONE: Self = Self(Handle { slot: 0, generation: 0 });

    /// Below the world's capacity and unique among living agents: an index for the host's own arrays.
    /// Until something is despawned, slots count from 0 in the order of spawning.
    #[inline]
    pub fn slot(self) -> usize {
        self.0.slot as usize
    }

    /// The id as a number, for the host to store. [`NONE`](Self::NONE) is 0.
    #[inline]
    pub fn to_bits(self) -> u64 {
        bytemuck::cast(self)
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        bytemuck::cast(bits)
    }

    /// A column of handles as ids.
    #[inline]
    pub fn from_handles(handles: &[Handle]) -> &[Self] {
        bytemuck::cast_slice(handles)
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "agent {}v{}", self.0.slot, self.0.generation.div_ceil(2))
    }
}

/// A side, numbered below [`Faction::COUNT`]. Factions decide who wants to see whom, and share beliefs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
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
