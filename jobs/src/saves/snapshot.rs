//! A copy of a world's state.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

use throng_runtime::Store;
use throng_runtime::wire::{Format, FormatError, Reader, Writer};

use super::context::Context;
use crate::base::{Column, Columns, Error, standard_floats};
use crate::frame::WorldDef;
use crate::lod::LodDef;
use crate::obstacles::Shapes;
use crate::obstacles::save::SavedShape;

const FORMAT: Format = Format { name: "throng snapshot", magic: *b"THRNGSNP", version: 2 };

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
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub(crate) context: Context,
    /// The buffers as they lay, which only the release that wrote them can use. Version 1 has nothing else.
    pub(crate) state: throng_runtime::Snapshot,
    portable: Portable,
}

/// Where the columns come from that any release can read.
#[derive(Clone, Debug, Default)]
enum Portable {
    /// A migration of the buffers.
    #[default]
    Version1,
    /// The buffers, read by the stages of such a world. That waits until it is needed, so saving stays a copy.
    Derived {
        def: Box<WorldDef>,
        shapes: Vec<u64>,
    },
    Read(Columns),
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.context == other.context && self.state == other.state
    }
}

impl Eq for Snapshot {}

impl Snapshot {
    /// The bytes of state that it holds.
    pub fn state_bytes(&self) -> usize {
        self.state.state_bytes()
    }

    /// The name of the first buffer whose contents differ from `other`'s.
    pub fn first_difference(&self, other: &Self) -> Option<&str> {
        self.state.first_difference(&other.state)
    }

    /// The saved form: versioned, checksummed, the same on every CPU, and open to every later release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(&Format { version: self.context.version(), ..FORMAT });
        self.write(&mut writer);
        writer.finish()
    }

    /// Reads the saved form, of this release or an earlier one. The checksum catches damage, not forgery: restore
    /// only what you trust.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::open(&FORMAT, bytes)?;
        let snapshot = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(snapshot)
    }

    /// Allocates nothing if it has held such a world before.
    pub(crate) fn fill(
        &mut self,
        context: Context,
        store: &Store,
        def: &WorldDef,
        shapes: &Shapes,
    ) -> Result<(), Error> {
        store.save(&mut self.state)?;
        match &mut self.portable {
            Portable::Derived { def: held, shapes: hashes } => {
                let mut tiers = core::mem::take(&mut held.lod.tiers);
                tiers.clone_from(&def.lod.tiers);
                **held = WorldDef { lod: LodDef { tiers, ..def.lod }, ..*def };
                hashes.clear();
                hashes.extend(shapes.hashes());
            }
            other => {
                *other = Portable::Derived { def: Box::new(def.clone()), shapes: shapes.hashes().collect() }
            }
        }
        self.context = context;
        Ok(())
    }

    /// `def` is that of the world that will load them.
    pub(crate) fn columns(&self, def: &WorldDef) -> Result<Cow<'_, Columns>, Error> {
        Ok(match &self.portable {
            Portable::Version1 => Cow::Owned(super::v1::migrate(&self.state, def)?),
            Portable::Derived { def, shapes } => Cow::Owned(self.derive_columns(def, shapes)),
            Portable::Read(columns) => Cow::Borrowed(columns),
        })
    }

    fn derive_columns(&self, def: &WorldDef, shapes: &[u64]) -> Columns {
        standard_floats(|| {
            let (mut layout, stages) = def.layout().expect("a world had this definition");
            layout.set_arenas(0);
            let mut store = Store::new(layout, None).expect("out of memory");
            store.restore_declared(&self.state).expect("a world of this definition had this state");
            let mut columns = Columns::default();
            stages.each().for_each(|stage| stage.save(&store, &mut columns));
            columns.extend(shapes.iter().map(|&hash| SavedShape { hash }));
            columns.host =
                self.state.buffers().skip(store.buffer_hashes().count()).map(Column::new).collect();
            columns
        })
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        self.context.write(writer);
        self.state.write(writer);
        match &self.portable {
            Portable::Version1 => {}
            Portable::Derived { def, shapes } => self.derive_columns(def, shapes).write(writer),
            Portable::Read(columns) => columns.write(writer),
        }
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let context = Context::read(reader)?;
        let state = throng_runtime::Snapshot::read(reader)?;
        let portable =
            if reader.version() > 1 { Portable::Read(Columns::read(reader)?) } else { Portable::Version1 };
        Ok(Self { context, state, portable })
    }
}
