//! The blackboard's settings.

use glam::Vec3;

use crate::base::{Error, Faction, MAX_COORDINATE, check};

/// How factions remember threats, and how cover is judged against them.
///
/// ```
/// let mut def = throng::WorldDef::with_capacity(500);
/// def.capacity.cover_points = 2_000;
/// def.blackboard.memory_seconds = 30.0;
/// def.blackboard.cover.max_age_frames = 8;
/// let world = throng::World::new(&def)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlackboardDef {
    /// A threat is forgotten this long after the last news of it: up to 3,600 s. 10 by default.
    pub memory_seconds: f32,
    /// How many factions can know of one agent at once: 1 to 64, at 28 bytes an agent each. 4 by default.
    pub factions_per_threat: u32,
    /// How cover is judged.
    pub cover: CoverRules,
}

impl Default for BlackboardDef {
    fn default() -> Self {
        Self { memory_seconds: 10.0, factions_per_threat: 4, cover: CoverRules::default() }
    }
}

/// How someone hides at a cover point. See [`CoverRules`] for the heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stance {
    /// The crouched height must be hidden.
    Crouched,
    /// Both the crouched and the standing height must be hidden.
    Standing,
}

/// What makes cover valid, and how often it is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverRules {
    /// Every point is checked once in this many frames, however many threats there are: 1 to 65,536. 16 by default.
    pub max_age_frames: u32,
    /// Extra checks a frame, which go round the claimed points. 64 by default.
    pub claimed_per_frame: u32,
    /// Extra checks a frame, which go round the points that are new or near a viewer or a seeker. 32 by default.
    pub nearby_per_frame: u32,
    /// What counts as near a viewer or a seeker: up to 1,000 m. 15 by default.
    pub nearby_radius: f32,
    /// Threats believed to be further from a point do not count: up to 10,000 m. 30 by default.
    pub threat_range: f32,
    /// Of a threat's eye above its believed position: up to 100 m. 1.6 by default.
    pub threat_eye_height: f32,
    /// The height that must be hidden in either stance: up to `standing_height`. 0.9 m by default.
    pub crouched_height: f32,
    /// The height that must also be hidden to stand: up to 100 m. 1.6 by default.
    pub standing_height: f32,
    /// The layers of the level and of obstacles that give cover. All by default.
    pub layers: u32,
    /// Bit `n` is set if faction `n` uses cover; for the others it is never checked. Each takes 8 bytes a point.
    /// All by default.
    pub factions: u64,
}

impl Default for CoverRules {
    fn default() -> Self {
        Self {
            max_age_frames: 16,
            claimed_per_frame: 64,
            nearby_per_frame: 32,
            nearby_radius: 15.0,
            threat_range: 30.0,
            threat_eye_height: 1.6,
            crouched_height: 0.9,
            standing_height: 1.6,
            layers: u32::MAX,
            factions: u64::MAX,
        }
    }
}

impl CoverRules {
    /// Where the rays of a cover point start, crouched and standing: the sources to bake a field for.
    pub fn sources(&self, position: Vec3) -> [Vec3; 2] {
        [Stance::Crouched, Stance::Standing].map(|stance| self.source(position, stance))
    }

    #[inline]
    pub(super) fn source(&self, position: Vec3, stance: Stance) -> Vec3 {
        position.with_y(position.y + [self.crouched_height, self.standing_height][stance as usize])
    }

    /// Where a point keeps the threat that exposes it to `faction`, in a column with one place for each of `factions`.
    #[inline]
    pub(super) fn exposer_place(&self, row: usize, faction: Faction) -> usize {
        let earlier = self.factions & ((1 << faction.0) - 1);
        row * self.factions.count_ones() as usize + earlier.count_ones() as usize
    }
}

impl BlackboardDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        let BlackboardDef { memory_seconds, factions_per_threat, ref cover } = *self;
        check::range("blackboard.memory_seconds", memory_seconds, 0.0..=3600.0, "from 0 to 3600 seconds")?;
        check::count("blackboard.factions_per_threat", factions_per_threat, 1..=64, "from 1 to 64")?;
        check::count("blackboard.cover.max_age_frames", cover.max_age_frames, 1..=65_536, "from 1 to 65536")?;
        check::count(
            "blackboard.cover.factions",
            cover.factions.count_ones(),
            1..=64,
            "a mask with a bit set",
        )?;
        let lengths = [
            ("blackboard.cover.nearby_radius", cover.nearby_radius, 1000.0, "from 0 to 1000 m"),
            ("blackboard.cover.threat_range", cover.threat_range, 10_000.0, "from 0 to 10000 m"),
            ("blackboard.cover.threat_eye_height", cover.threat_eye_height, 100.0, "from 0 to 100 m"),
            ("blackboard.cover.standing_height", cover.standing_height, 100.0, "from 0 to 100 m"),
            (
                "blackboard.cover.crouched_height",
                cover.crouched_height,
                cover.standing_height,
                "from 0 to `standing_height`",
            ),
        ];
        lengths
            .into_iter()
            .try_for_each(|(field, value, most, expected)| check::range(field, value, 0.0..=most, expected))
    }
}

/// Checks the circle of a look-up. An infinite radius becomes one that reaches everywhere.
pub(super) fn look_up_radius(point: Vec3, radius: f32) -> Result<f32, Error> {
    check::position("point", point)?;
    check::range("radius", radius, 0.0..=f32::INFINITY, "0 or more")?;
    Ok(radius.min(4.0 * MAX_COORDINATE))
}

/// A radius for a coarse search, which misses nothing that an exact test of `radius` would take.
#[inline]
pub(super) fn with_rounding_room(radius: f32) -> f32 {
    radius * 1.001 + 0.02
}
