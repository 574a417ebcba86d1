//! A recording's settings, and the shares of the page that follow from them.

use std::ops::RangeInclusive;

use throng::{AgentId, Faction};

const MAX_AGENTS: usize = 20_000;
const MAX_WATCHED: u64 = 64;

/// Defines a [`Replay`](crate::Replay).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReplayDef {
    /// The page's heading.
    pub title: String,
    /// By faction. One with no name shows its number.
    pub faction_names: Vec<String>,
    /// The page covers this many of the latest frames, and its size is spread over them: from 1 to 2⁴⁰, and 600 by default.
    pub frames: u64,
    /// The page stays under this size: from 1 to 256, and 32 by default.
    pub megabytes: u32,
    /// Up to 64 agents whose sight is explained in every recorded frame, however large the crowd.
    pub watched: Vec<AgentId>,
    /// What the page offers for a reason that it does not hold. `{observer}`, `{target}` and `{frames}` are filled in.
    pub explain_command: Option<String>,
}

impl Default for ReplayDef {
    fn default() -> Self {
        Self::new("replay")
    }
}

impl ReplayDef {
    /// The defaults, under this heading.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            faction_names: Vec::new(),
            frames: 600,
            megabytes: 32,
            watched: Vec::new(),
            explain_command: None,
        }
    }

    /// Sets [`faction_names`](Self::faction_names).
    #[must_use]
    pub fn factions(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { faction_names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets [`frames`](Self::frames).
    #[must_use]
    pub fn frames(self, frames: u64) -> Self {
        Self { frames, ..self }
    }

    /// Sets [`megabytes`](Self::megabytes).
    #[must_use]
    pub fn megabytes(self, megabytes: u32) -> Self {
        Self { megabytes, ..self }
    }

    /// Adds to [`watched`](Self::watched).
    #[must_use]
    pub fn watch(mut self, agent: AgentId) -> Self {
        self.watched.push(agent);
        self
    }
}

/// Why a recording refused a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReplayError {
    /// A setting is out of its range.
    #[error("the replay's `{field}` is {value}, but must be from {} to {}", range.start(), range.end())]
    Setting { field: &'static str, value: u64, range: RangeInclusive<u64> },
    /// The world has not been stepped past the last call, or has been restored to an earlier frame.
    #[error(
        "the world has run {frames} frames, and {recorded} are recorded: record each frame once, or start a new replay"
    )]
    NotAdvanced { frames: u64, recorded: u64 },
    /// The world could not be read.
    #[error(transparent)]
    World(#[from] throng::Error),
}

/// What each part of the page may take. The parts add up to less than three quarters of it, since base64 adds a third.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub frames: u64,
    pub state_bytes: usize,
    pub reason_bytes: usize,
    pub timeline_bytes: usize,
    pub agents: usize,
    /// Of cover points, of obstacles, and of the triangles of their shapes.
    pub props: usize,
    pub triangles: usize,
    pub bars: u64,
}

impl Limits {
    pub fn of(def: &ReplayDef) -> Result<Self, ReplayError> {
        let settings = [
            ("frames", def.frames, 1..=1 << 40),
            ("megabytes", def.megabytes.into(), 1..=256),
            ("watched", def.watched.len() as u64, 0..=MAX_WATCHED),
            ("faction_names", def.faction_names.len() as u64, 0..=Faction::COUNT as u64),
        ];
        if let Some((field, value, range)) =
            settings.into_iter().find(|(_, value, range)| !range.contains(value))
        {
            return Err(ReplayError::Setting { field, value, range });
        }
        // The rest is for the page's code and for names.
        let bytes = def.megabytes as usize * 1_000_000 - 150_000;
        let agents = MAX_AGENTS.min(625 * def.megabytes as usize);
        Ok(Self {
            frames: def.frames,
            state_bytes: bytes / 100 * 43,
            reason_bytes: bytes / 100 * 16,
            timeline_bytes: bytes / 100 * 5,
            agents,
            props: agents / 2,
            triangles: 5 * agents,
            bars: 3 * agents as u64,
        })
    }
}
