//! The definition of a world: its capacity and each stage's settings.

use throng_runtime::Layout;

use super::{Extras, Stages};
use crate::base::{Capacity, Error, standard_floats};
use crate::blackboard::BlackboardDef;
use crate::lod::LodDef;
use crate::movement::MovementDef;
use crate::routes::RoutesDef;
use crate::sight::PerceptionDef;

/// Defines a [`World`](crate::World).
///
/// ```
/// let mut def = throng::WorldDef::with_capacity(10_000);
/// def.capacity.perceivers = Some(500);
/// let bytes = def.memory_needs()?;
/// assert_eq!(throng::World::new(&def)?.memory_used(), bytes);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorldDef {
    /// How many of each thing there is room for.
    pub capacity: Capacity,
    /// How often bodies move, by their distance from the viewers.
    pub lod: LodDef,
    /// How bodies move.
    pub movement: MovementDef,
    /// How much searching for routes a frame does.
    pub routes: RoutesDef,

    /// The settings of sight.
    pub perception: PerceptionDef,
    /// What factions remember, and how cover is judged.
    pub blackboard: BlackboardDef,
}

impl WorldDef {
    /// The defaults, with room for this many agents.
    pub fn with_capacity(agents: u32) -> Self {
        Self { capacity: Capacity { agents, ..Capacity::default() }, ..Self::default() }
    }

    /// Exactly the bytes that a new world takes from its allocator, for its buffers and arenas. The level, navigation
    /// meshes, shapes and field that it is given later come on top.
    pub fn memory_needs(&self) -> Result<usize, Error> {
        Ok(self.layout()?.0.allocated_bytes())
    }

    pub(crate) fn layout(&self) -> Result<(Layout, Stages), Error> {
        self.layout_with(Extras::default())
    }

    pub(crate) fn layout_with(&self, extras: Extras) -> Result<(Layout, Stages), Error> {
        standard_floats(|| {
            self.capacity.validate()?;
            let mut layout = Layout::new();
            layout.set_arenas(self.capacity.workers);
            let stages = Stages::declare(&mut layout, self, extras)?;
            Ok((layout, stages))
        })
    }
}
