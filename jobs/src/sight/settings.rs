//! The settings that all perceivers share.

use crate::base::{Error, check};

/// Frames.
pub(super) const MAX_AGE: u32 = 1024;
pub(super) const MAX_TRACKED: u32 = 64;
pub(super) const MAX_PRIORITY_SLOTS: u32 = 16;
/// With no rays at all, the cull still goes round in this many frames.
pub(super) const RAYLESS_ROUND: usize = 12;

/// What sight may spend. Give one figure, and [`SightStats`](crate::SightStats) reports the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SightBudget {
    /// Each perceiver looks at least once in this many frames, from 1 to 1024. That bounds the age of every
    /// result, and the wait from coming into view to `Seen`.
    MaxAgeFrames(u32),
    /// A frame casts no more rays than this, and perceivers take turns. It bounds the cull too.
    RaysPerFrame(u32),
}

impl Default for SightBudget {
    fn default() -> Self {
        Self::MaxAgeFrames(12)
    }
}

impl SightBudget {
    pub(crate) fn validate(self) -> Result<(), Error> {
        match self {
            Self::MaxAgeFrames(frames) => check_age("perception.max_age_frames", frames),
            Self::RaysPerFrame(_) => Ok(()),
        }
    }
}

fn check_age(field: &'static str, frames: u32) -> Result<(), Error> {
    check::count(field, frames, 1..=MAX_AGE, "from 1 to 1024 frames")
}

/// Which perceivers get extra looks between their turns, besides those that the game
/// [boosts](crate::World::set_sight_boost). Extra looks never take a turn away.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightPriority {
    /// They look once in this many frames, from 1 to 1024. 4 by default.
    pub age_frames: u32,
    /// Those nearer than this many metres to a viewer. 0, so none, by default.
    pub viewer_distance: f32,
    /// Those that see a [priority target](crate::TargetDef::priority). On by default.
    pub seeing_priority_target: bool,
    /// Those that see any target. Off by default.
    pub seeing_any_target: bool,
    /// The most extra looks in a frame. 1024 by default.
    pub looks_per_frame: u32,
}

impl Default for SightPriority {
    fn default() -> Self {
        Self {
            age_frames: 4,
            viewer_distance: 0.0,
            seeing_priority_target: true,
            seeing_any_target: false,
            looks_per_frame: 1024,
        }
    }
}

/// The settings of the sight stage.
///
/// ```
/// use throng::{SightBudget, World, WorldDef};
///
/// let mut def = WorldDef::with_capacity(500);
/// def.perception.budget = SightBudget::RaysPerFrame(200);
/// def.perception.priority.viewer_distance = 20.0;
/// let world = World::new(&def)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PerceptionDef {
    /// The budget at the start. It [can change](crate::World::set_sight_budget).
    pub budget: SightBudget,
    /// Who gets extra looks.
    pub priority: SightPriority,
    /// Each perceiver follows the nearest this many wanted targets in its cone, from 1 to 64. 8 by default.
    pub tracked_targets: u32,
    /// And, in slots of their own, the nearest this many [priority targets](crate::TargetDef::priority), up to 16.
    /// With 0 they count as ordinary. 4 by default.
    pub priority_targets: u32,
    /// Each perceiver remembers this many lost or heard targets, from 1 to 256, and as many more as
    /// `priority_targets`. Past that, the oldest ordinary one is forgotten early. 8 by default.
    pub remembered_targets: u32,
    /// Metres, from 0.5 to 1000. It affects speed alone, which is best with 5 to 10 targets a cell. 8 by default.
    pub cell_size: f32,
    /// Targets of one cell past this many cannot be seen, which bounds the work of a look. 4096 by default.
    pub targets_per_cell: u32,
    /// The most noises and damage reports between two frames, up to 65,536. 256 by default.
    pub reports_per_frame: u32,
    /// The most events in a frame, from reports and from memories running out, for each 2048 perceivers.
    /// From 1 to 2^20, and 512 by default.
    pub memory_events: u32,
    /// The most [queued queries](crate::World::queue_line_of_sight) between two frames, up to 2^22.
    /// 256 by default.
    pub queries_per_frame: u32,
}

impl Default for PerceptionDef {
    fn default() -> Self {
        Self {
            budget: SightBudget::default(),
            priority: SightPriority::default(),
            tracked_targets: 8,
            priority_targets: 4,
            remembered_targets: 8,
            cell_size: 8.0,
            targets_per_cell: 4096,
            reports_per_frame: 256,
            memory_events: 512,
            queries_per_frame: 256,
        }
    }
}

impl PerceptionDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.budget.validate()?;
        check_age("perception.priority.age_frames", self.priority.age_frames)?;
        let distance = self.priority.viewer_distance;
        check::range("perception.priority.viewer_distance", distance, 0.0..=f32::MAX, "0 m or more")?;
        check::range("perception.cell_size", self.cell_size, 0.5..=1000.0, "from 0.5 to 1000 m")?;
        let counts = [
            ("perception.tracked_targets", self.tracked_targets, 1..=MAX_TRACKED, "from 1 to 64"),
            ("perception.priority_targets", self.priority_targets, 0..=MAX_PRIORITY_SLOTS, "16 at most"),
            ("perception.remembered_targets", self.remembered_targets, 1..=256, "from 1 to 256"),
            ("perception.targets_per_cell", self.targets_per_cell, 1..=u32::MAX, "1 or more"),
            ("perception.reports_per_frame", self.reports_per_frame, 0..=1 << 16, "65536 at most"),
            ("perception.memory_events", self.memory_events, 1..=1 << 20, "from 1 to 1048576"),
            ("perception.queries_per_frame", self.queries_per_frame, 0..=1 << 22, "4194304 at most"),
        ];
        counts
            .into_iter()
            .try_for_each(|(field, count, range, expected)| check::count(field, count, range, expected))
    }

    /// Watches a perceiver: the ordinary ones, then those for priority targets.
    pub(super) fn watch_slots(&self) -> usize {
        (self.tracked_targets + self.priority_targets) as usize
    }

    pub(super) fn memory_slots(&self) -> usize {
        (self.remembered_targets + self.priority_targets) as usize
    }

    /// The most looks that a frame can hold under `budget`.
    pub(super) fn most_looks(&self, budget: SightBudget, perceivers: usize) -> usize {
        let turns = match budget {
            SightBudget::MaxAgeFrames(frames) => super::phases::most_per_turn(perceivers, frames),
            SightBudget::RaysPerFrame(0) => perceivers.div_ceil(RAYLESS_ROUND),
            SightBudget::RaysPerFrame(rays) => rays as usize,
        };
        turns.saturating_add(self.priority.looks_per_frame as usize).min(perceivers)
    }
}
