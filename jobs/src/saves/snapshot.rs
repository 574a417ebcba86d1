//! Saving and restoring a world.

use alloc::vec::Vec;

use throng_runtime::wire::{Format, FormatError, Reader, Writer};

use super::context::Context;
use crate::base::Error;

const FORMAT: Format = Format { name: "throng snapshot", magic: *b"THRNGSNP", version: 1 };

/// All of a world's state: agents, cursors, tier phases, memories, free lists, queued queries and
/// the host's own columns. Of the level, shapes, field and settings it holds only hashes.
///
/// ```
/// use throng::{AgentDef, Serial, Snapshot, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let agent = world.spawn(&AgentDef::at(Vec3::ZERO))?;
/// let saved = world.snapshot()?.to_bytes();
///
/// world.despawn(agent)?;
/// world.step(0.1, &Serial)?;
/// world.restore(&Snapshot::from_bytes(&saved)?)?;
/// assert!(world.contains(agent) && world.frame() == 0);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub(crate) context: Context,
    pub(crate) state: throng_runtime::Snapshot,
}

impl Snapshot {
    /// The bytes of state that it holds.
    pub fn state_bytes(&self) -> usize {
        self.state.state_bytes()
    }

    /// The name of the first buffer whose contents differ from `other`'s.
    pub fn first_difference(&self, other: &Self) -> Option<&str> {
        self.state.first_difference(&other.state)
    }

    /// The saved form: versioned, checksummed, and the same on every CPU.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(&FORMAT);
        self.write(&mut writer);
        writer.finish()
    }

    /// Reads the saved form. The checksum catches damage, not forgery: restore only what you trust.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::open(&FORMAT, bytes)?;
        let snapshot = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(snapshot)
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        self.context.write(writer);
        self.state.write(writer);
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        Ok(Self { context: Context::read(reader)?, state: throng_runtime::Snapshot::read(reader)? })
    }
}
