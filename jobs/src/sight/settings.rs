//! The settings that all perceivers share.

use super::phases::most_per_turn;
use super::targets::Group;
use crate::base::{Error, check, settings};

/// Frames.
pub(super) const MAX_AGE: u32 = 1024;

/// Under an age in time there are this many turns, and a frame takes as many as its length needs.
const TIMED_TURNS: u32 = 48;
/// Seconds. A world starts with room for the looks of a frame this long.
pub(super) const PLANNED_DT: f32 = 1.0 / 30.0;

/// With no rays at all, the looks still go round in this many frames.
pub(super) const RAYLESS_ROUND: usize = 12;

/// What sight may spend. Give one figure, and [`SightStats`](crate::SightStats) reports the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub enum SightBudget {
    /// Each perceiver looks at least once in this many frames, from 1 to 1024. That bounds the age of every
    /// result, and the wait from coming into view to `Seen`.
    MaxAgeFrames(u32),
    /// A frame casts no more rays than this, and perceivers take turns. It bounds the looks too.
    RaysPerFrame(u32),
    /// Each perceiver looks at least once in this much simulated time, from 1 to 60000, and in every frame if frames are
    /// longer. It is the default, with 200: 12 frames at 60 Hz, and 2 at 10 Hz.
    MaxAgeMilliseconds(u32),
}

impl Default for SightBudget {
    fn default() -> Self {
        Self::MaxAgeMilliseconds(200)
    }
}

impl SightBudget {
    pub(crate) fn validate(self) -> Result<(), Error> {
        match self {
            Self::MaxAgeFrames(frames) => {
                check::count("perception.max_age_frames", frames, 1..=MAX_AGE, "from 1 to 1024 frames")
            }
            Self::MaxAgeMilliseconds(milliseconds) => {
                check::count("perception.max_age_milliseconds", milliseconds, 1..=60_000, "from 1 to 60000")
            }
            Self::RaysPerFrame(_) => Ok(()),
        }
    }

    /// How many turns the perceivers are dealt into.
    pub(super) fn turns(self) -> Option<u32> {
        match self {
            Self::MaxAgeFrames(frames) => Some(frames),
            // An age of seconds has more, or each frame would take too large a share.
            Self::MaxAgeMilliseconds(milliseconds) => {
                Some((TIMED_TURNS * milliseconds.div_ceil(200)).min(960))
            }
            Self::RaysPerFrame(_) => None,
        }
    }

    /// How many of them a frame of `dt` seconds takes.
    pub(super) fn turns_per_frame(self, dt: f32) -> u32 {
        let (Self::MaxAgeMilliseconds(milliseconds), Some(turns)) = (self, self.turns()) else { return 1 };
        // The slack keeps a sixtieth of a second, rounded up, at 12 frames.
        let frames = (milliseconds as f32 * 0.001_000_1 / dt) as u32;
        turns.div_ceil(frames.max(1))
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
        /// Each perceiver sees the nearest this many of the wanted targets that are visible to it.
        tracked_targets: u32 = 8, from 1 to 64;
        /// And, in slots of their own, the nearest this many [priority targets](crate::TargetDef::priority). With 0
        /// they count as ordinary.
        priority_targets: u32 = 4, from 0 to 16;
        /// Each perceiver remembers this many lost or heard targets, and as many more as `priority_targets`. Past
        /// that, the oldest ordinary one is forgotten early.
        remembered_targets: u32 = 8, from 1 to 256;
        /// A faction learns of a target when a member's awareness of it is this or more.
        aware_at: f32 = 0.25, from 0 to 1;
        /// What a noise adds to a listener's awareness of its source. Damage makes it 1.
        noise_awareness: f32 = 0.5, from 0 to 1;
        /// It affects speed alone, which is best with 5 to 10 targets a cell.
        cell_size: f32 = 8.0, from 0.5 to 1000 "m";
        /// Targets of one cell past this many cannot be seen, which bounds the work of a look.
        targets_per_cell: u32 = 4096, from 1;
        /// The most noises and damage reports between two frames. Each takes a bit for each perceiver.
        reports_per_frame: u32 = 256, from 0 to 65536;
        /// The most memories that run out in a frame, for each 2048 perceivers. The rest wait.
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

    #[inline]
    pub(super) fn group(&self, has_priority: bool) -> Group {
        if has_priority && self.priority_targets > 0 { Group::Priority } else { Group::Ordinary }
    }

    #[inline]
    pub(super) fn slots(&self, group: Group) -> u32 {
        if group == Group::Priority { self.priority_targets } else { self.tracked_targets }
    }

    /// The blocks of eight that hold a watch list.
    #[inline]
    pub(super) fn watch_blocks(&self) -> usize {
        self.watch_slots().div_ceil(8)
    }

    /// The longest watch list.
    #[inline]
    pub(super) fn watch_slots(&self) -> usize {
        (self.tracked_targets + self.priority_targets) as usize
    }

    #[inline]
    pub(super) fn memory_slots(&self) -> usize {
        (self.remembered_targets + self.priority_targets) as usize
    }

    /// The most looks that a frame of `dt` seconds can hold under `budget`.
    pub(super) fn most_looks(&self, budget: SightBudget, perceivers: usize, dt: f32) -> usize {
        let most = match budget {
            SightBudget::RaysPerFrame(0) => perceivers.div_ceil(RAYLESS_ROUND),
            SightBudget::RaysPerFrame(rays) => rays as usize,
            _ => {
                let in_turn = most_per_turn(perceivers, budget.turns().unwrap_or(1));
                (in_turn * budget.turns_per_frame(dt) as usize)
                    .saturating_add(self.priority.looks_per_frame as usize)
            }
        };
        most.min(perceivers)
    }
}
