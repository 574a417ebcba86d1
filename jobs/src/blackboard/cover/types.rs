//! The public types of cover.

use glam::Vec3;

use crate::base::{AgentId, CoverId};
use crate::blackboard::def::Stance;

/// Defines a cover point. Each point is judged for both stances.
///
/// ```
/// use throng::{AgentDef, CoverDef, Faction, Serial, Stance, Validity, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let (agent, side) = (world.spawn(&AgentDef::at(Vec3::ZERO))?, Faction(0));
/// let cover = world.add_cover(&CoverDef::at(Vec3::X * 4.0))?;
/// assert_eq!(world.cover_status(cover, side, Stance::Crouched)?.validity, Validity::NotCheckedYet);
///
/// world.step(1.0 / 60.0, &Serial)?;
/// assert_eq!(world.nearest_cover(side, Stance::Crouched, Vec3::ZERO, 20.0)?, Some(cover));
/// world.claim_cover(agent, cover, Stance::Crouched)?;
/// assert_eq!(world.nearest_cover(side, Stance::Crouched, Vec3::ZERO, 20.0)?, None);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CoverDef {
    /// Where the feet of whoever hides there go.
    pub position: Vec3,
    /// The host's 64 bits.
    pub user_data: u64,
}

impl CoverDef {
    /// A point at `position`.
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

/// A cover point as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// Its name.
    pub id: CoverId,
    /// Where the feet of whoever hides there go.
    pub position: Vec3,
    /// The host's 64 bits.
    pub user_data: u64,
    /// Who has claimed it, and for which stance.
    pub claim: Option<(AgentId, Stance)>,
}

/// What the last check of a cover point found, for one faction and stance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Validity {
    /// The point is new, or the faction does not use cover.
    NotCheckedYet,
    /// No threat in range has a clear line to it from where it is believed to be.
    Valid,
    /// At least one has.
    Exposed,
}

/// The answer of [`World::cover_status`](crate::World::cover_status).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoverStatus {
    /// What was found.
    pub validity: Validity,
    /// Frames since: 0 for a check in the last frame, and always below `max_age_frames`. `None` before the first.
    pub age_frames: Option<u32>,
    /// One threat that exposes it. It may have despawned since.
    pub exposed_to: Option<AgentId>,
}

/// News of a claimed cover point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoverEvent {
    /// The claimant.
    pub agent: AgentId,
    /// Its point.
    pub cover: CoverId,
    /// What happened.
    pub kind: CoverEventKind,
}

/// The kinds of [`CoverEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CoverEventKind {
    /// The point no longer hides its claimant from this threat. The claim stands, and there is no
    /// further event until the point has been valid again.
    Exposed(AgentId),
}
