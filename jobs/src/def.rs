//! The definition of a world: its capacity and each stage's settings.

use throng_runtime::Layout;

use crate::stages::{Buffers, STAGES};
use crate::{Error, check};

/// The most agents that a world can hold.
pub const MAX_AGENTS: u32 = 1 << 22;

/// How many of each thing a world has room for. It [grows](crate::World::grow) only between frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// Agents, up to [`MAX_AGENTS`].
    pub agents: u32,
    /// Agents with a body. `None` is room for all of them.
    pub bodies: Option<u32>,
    /// Agents with sight. `None` is room for all of them.
    pub perceivers: Option<u32>,
    /// Agents that can be seen. `None` is room for all of them.
    pub targets: Option<u32>,
    /// Different `SightDef`s in use at once, and as many `TargetDef`s. The call that needs more raises it.
    pub sight_definitions: u32,
    /// `Lost` events of perceivers removed between two frames. The call that needs more raises it.
    pub departure_events: u32,
    /// Perceivers that can look in one frame, if that is more than `perception.budget` needs.
    /// [A larger budget](crate::World::set_sight_budget) raises it.
    pub looks_per_frame: u32,
    /// The waypoints of all paths together. `None` is 4 for each body and 1,024 more.
    pub waypoints: Option<u32>,
    /// Moving obstacles, up to 1,048,576.
    pub obstacles: u32,
    /// Cover points, up to 1,048,576.
    pub cover_points: u32,
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            agents: 1024,
            bodies: None,
            perceivers: None,
            targets: None,
            sight_definitions: 256,
            departure_events: 1024,
            looks_per_frame: 0,
            waypoints: None,
            obstacles: 64,
            cover_points: 256,
        }
    }
}

impl Capacity {
    pub(crate) fn body_rows(&self) -> u32 {
        self.bodies.unwrap_or(self.agents)
    }

    pub(crate) fn waypoint_slots(&self) -> u32 {
        self.waypoints.unwrap_or(4 * self.body_rows() + 1024)
    }

    pub(crate) fn perceiver_rows(&self) -> u32 {
        self.perceivers.unwrap_or(self.agents)
    }

    pub(crate) fn target_rows(&self) -> u32 {
        self.targets.unwrap_or(self.agents)
    }

    fn validate(&self) -> Result<(), Error> {
        check::count("capacity.agents", self.agents, 0..=MAX_AGENTS, "4194304 at most")?;
        let parts = [
            ("capacity.bodies", self.body_rows()),
            ("capacity.perceivers", self.perceiver_rows()),
            ("capacity.targets", self.target_rows()),
        ];
        let expected = "no more than `capacity.agents`";
        parts.into_iter().try_for_each(|(field, rows)| check::count(field, rows, 0..=self.agents, expected))
    }
}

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
    pub lod: crate::LodDef,
    /// How bodies move.
    pub movement: crate::MovementDef,

    /// The settings of sight.
    pub perception: crate::PerceptionDef,
    /// What factions remember, and how cover is judged.
    pub blackboard: crate::BlackboardDef,
}

impl WorldDef {
    /// The defaults, with room for this many agents.
    pub fn with_capacity(agents: u32) -> Self {
        Self { capacity: Capacity { agents, ..Capacity::default() }, ..Self::default() }
    }

    /// Exactly the bytes that a world's buffers will take from its allocator. Assets (level, shapes,
    /// fields) and the graph's bookkeeping come from the global allocator and are not counted.
    pub fn memory_needs(&self) -> Result<usize, Error> {
        Ok(self.layout()?.0.allocated_bytes())
    }

    pub(crate) fn layout(&self) -> Result<(Layout, Buffers), Error> {
        self.capacity.validate()?;
        STAGES.iter().try_for_each(|stage| stage.check_def(self))?;
        let mut layout = Layout::new();
        let buffers = Buffers::declare(&mut layout, self);
        Ok((layout, buffers))
    }
}
