//! How many of each thing a world has room for.

use core::fmt;

use super::check;
use super::error::Error;

/// The most agents that a world can hold.
pub const MAX_AGENTS: u32 = 1 << 22;
pub(crate) const MAX_WAYPOINTS: u32 = 1 << 27;
/// The most that [`Capacity::workers`] may be.
pub(crate) const MAX_WORKERS: u32 = 1024;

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
    /// The waypoints of all paths together. `None` starts with 4 for each body and 1,024 more, and the call
    /// that needs more raises it.
    pub waypoints: Option<u32>,
    /// Moving obstacles, up to 1,048,576.
    pub obstacles: u32,
    /// Cover points, up to 1,048,576.
    pub cover_points: u32,
    /// Chunks that can hold a 128 KB scratch arena at once, up to 1,024. A step raises it to what the
    /// executor hints or the last frame needed, if the allocator has room. No result depends on it.
    pub workers: u32,
    /// The polygons of all navigation meshes together. The call that needs more raises it, which a game that streams
    /// can avoid by setting it. With 0, routes take no memory.
    pub nav_polygons: u32,
    /// What a path or a snapshot needed, kept apart from `waypoints` so that `None` still follows the bodies.
    pub(crate) raised_waypoints: u32,
    /// What calls have needed beyond `blackboard.factions_per_threat`, or 0.
    pub(crate) factions_per_threat: u32,
    /// What calls have needed beyond `lod.max_viewers`, or 0.
    pub(crate) viewers: u32,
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
            workers: 4,
            raised_waypoints: 0,
            factions_per_threat: 0,
            viewers: 0,
            nav_polygons: 0,
        }
    }
}

impl Capacity {
    pub(crate) fn body_rows(&self) -> u32 {
        self.bodies.unwrap_or(self.agents)
    }

    pub(crate) fn waypoint_slots(&self) -> u32 {
        self.waypoints.unwrap_or((4 * self.body_rows() + 1024).max(self.raised_waypoints))
    }

    pub(crate) fn perceiver_rows(&self) -> u32 {
        self.perceivers.unwrap_or(self.agents)
    }

    pub(crate) fn target_rows(&self) -> u32 {
        self.targets.unwrap_or(self.agents)
    }

    /// With room for all that `other` holds. What follows `agents` goes on following it.
    pub(crate) fn at_least(self, other: &Self) -> Self {
        let mut grown = Self {
            agents: self.agents.max(other.agents),
            bodies: self.bodies.map(|rows| rows.max(other.body_rows())),
            perceivers: self.perceivers.map(|rows| rows.max(other.perceiver_rows())),
            targets: self.targets.map(|rows| rows.max(other.target_rows())),
            waypoints: self.waypoints.map(|slots| slots.max(other.waypoint_slots())),
            obstacles: self.obstacles.max(other.obstacles),
            cover_points: self.cover_points.max(other.cover_points),
            ..self.keeping_raised(other)
        };
        if grown.waypoint_slots() < other.waypoint_slots() {
            grown.raised_waypoints = other.waypoint_slots();
        }
        grown
    }

    /// With no less than `other` of what a world raises by itself.
    pub(crate) fn keeping_raised(self, other: &Self) -> Self {
        Self {
            sight_definitions: self.sight_definitions.max(other.sight_definitions),
            departure_events: self.departure_events.max(other.departure_events),
            looks_per_frame: self.looks_per_frame.max(other.looks_per_frame),
            raised_waypoints: self.raised_waypoints.max(other.raised_waypoints),
            factions_per_threat: self.factions_per_threat.max(other.factions_per_threat),
            viewers: self.viewers.max(other.viewers),
            nav_polygons: self.nav_polygons.max(other.nav_polygons),
            ..self
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check::count("capacity.agents", self.agents, 0..=MAX_AGENTS, "4194304 at most")?;
        let parts = [
            ("capacity.bodies", self.body_rows()),
            ("capacity.perceivers", self.perceiver_rows()),
            ("capacity.targets", self.target_rows()),
        ];
        for (field, rows) in parts {
            check::count(field, rows, 0..=self.agents, "no more than `capacity.agents`")?;
        }
        check::count("capacity.waypoints", self.waypoint_slots(), 0..=MAX_WAYPOINTS, "134217728 at most")?;
        check::count("capacity.sight_definitions", self.sight_definitions, 0..=1 << 24, "2^24 at most")?;
        check::count("capacity.departure_events", self.departure_events, 0..=1 << 30, "2^30 at most")?;
        check::count("capacity.nav_polygons", self.nav_polygons, 0..=1 << 23, "2^23 at most")?;
        check::count("capacity.workers", self.workers, 0..=MAX_WORKERS, "1024 at most")?;
        check::count("capacity.obstacles", self.obstacles, 0..=1 << 20, "1048576 at most")?;
        check::count("capacity.cover_points", self.cover_points, 0..=1 << 20, "1048576 at most")
    }
}

/// Something did not fit in the last frame. No invariant was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overflow {
    /// What did not fit, and what became of it.
    pub what: &'static str,
    /// How many.
    pub count: u64,
    /// The field of [`WorldDef`](crate::WorldDef) to raise.
    pub setting: &'static str,
}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: raise `{}`", self.count, self.what, self.setting)
    }
}
