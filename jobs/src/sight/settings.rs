//! The settings that all perceivers share.

use crate::base::{Error, check, settings};

/// Frames.
pub(super) const MAX_AGE: u32 = 1024;

/// With no rays at all, the cull still goes round in this many frames.
pub(super) const RAYLESS_ROUND: usize = 12;

/// What sight may spend. Give one figure, and [`SightStats`](crate::SightStats) reports the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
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
            Self::MaxAgeFrames(frames) => {
                check::count("perception.max_age_frames", frames, 1..=MAX_AGE, "from 1 to 1024 frames")
            }
            Self::RaysPerFrame(_) => Ok(()),
        }
    }
}

settings! {
    /// Which perceivers get extra looks between their turns, besides those that the game
    /// [boosts](crate::World::set_sight_boost). Extra looks never take a turn away.
    #[derive(Copy)]
    pub struct SightPriority in "perception.priority." {
        /// They look once in this many frames.
        age_frames: u32 = 4, from 1 to 1024 "frames";
        /// Those nearer than this to a viewer.
        viewer_distance: f32 = 0.0, from 0 "m";
        /// Those that see a [priority target](crate::TargetDef::priority).
        seeing_priority_target: bool = true;
        /// Those that see any target.
        seeing_any_target: bool = false;
        /// The most extra looks in a frame.
        looks_per_frame: u32 = 1024;
    }
}

settings! {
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
    #[derive(Copy)]
    pub struct PerceptionDef in "perception." {
        /// The budget at the start. It [can change](crate::World::set_sight_budget).
        budget: SightBudget = SightBudget::default();
        /// Who gets extra looks.
        priority: SightPriority = SightPriority::default();
        /// Each perceiver follows the nearest this many wanted targets in its cone.
        tracked_targets: u32 = 8, from 1 to 64;
        /// And, in slots of their own, the nearest this many [priority targets](crate::TargetDef::priority). With 0
        /// they count as ordinary.
        priority_targets: u32 = 4, from 0 to 16;
        /// Each perceiver remembers this many lost or heard targets, and as many more as `priority_targets`. Past
        /// that, the oldest ordinary one is forgotten early.
        remembered_targets: u32 = 8, from 1 to 256;
        /// It affects speed alone, which is best with 5 to 10 targets a cell.
        cell_size: f32 = 8.0, from 0.5 to 1000 "m";
        /// Targets of one cell past this many cannot be seen, which bounds the work of a look.
        targets_per_cell: u32 = 4096, from 1;
        /// The most noises and damage reports between two frames.
        reports_per_frame: u32 = 256, from 0 to 65536;
        /// The most events in a frame, from reports and from memories running out, for each 2048 perceivers.
        memory_events: u32 = 512, from 1 to 1048576;
        /// The most [queued queries](crate::World::queue_line_of_sight) between two frames.
        queries_per_frame: u32 = 256, from 0 to 4194304;
    }
}

impl PerceptionDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.budget.validate()?;
        self.priority.check_ranges()?;
        self.check_ranges()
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
