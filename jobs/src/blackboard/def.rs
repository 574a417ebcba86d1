//! The blackboard's settings.

use glam::Vec3;

use crate::base::{Capacity, Error, Faction, MAX_COORDINATE, check, settings};

settings! {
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
    #[derive(Copy)]
    pub struct BlackboardDef in "blackboard." {
        /// A threat is forgotten this long after the last news of it.
        memory_seconds: f32 = 10.0, from 0 to 3600 "seconds";
        /// Room for this many factions to know of one agent, rounded up to a power of two, at 28 bytes an agent each.
        /// The `set_wants_to_see` that needs more makes more.
        factions_per_threat: u32 = 4, from 1 to 64;
        /// How cover is judged.
        cover: CoverRules = CoverRules::default();
    }
}

/// How someone hides at a cover point. See [`CoverRules`] for the heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub enum Stance {
    /// The crouched height must be hidden.
    Crouched,
    /// Both the crouched and the standing height must be hidden.
    Standing,
}

settings! {
    /// What makes cover valid, and how often it is checked.
    #[derive(Copy)]
    pub struct CoverRules in "blackboard.cover." {
        /// Every point is checked once in this many frames, however many threats there are.
        max_age_frames: u32 = 16, from 1 to 65536;
        /// Extra checks a frame, which go round the claimed points.
        claimed_per_frame: u32 = 64;
        /// Extra checks a frame, which go round the points that are new or near a viewer or a seeker.
        nearby_per_frame: u32 = 32;
        /// What counts as near a viewer or a seeker.
        nearby_radius: f32 = 15.0, from 0 to 1000 "m";
        /// Threats believed to be further from a point do not count.
        threat_range: f32 = 30.0, from 0 to 10000 "m";
        /// Of a threat's eye above its believed position.
        threat_eye_height: f32 = 1.6, from 0 to 100 "m";
        /// The height that must be hidden in either stance. It is at most `standing_height`.
        crouched_height: f32 = 0.9, from 0 to 100 "m";
        /// The height that must also be hidden to stand.
        standing_height: f32 = 1.6, from 0 to 100 "m";
        /// The layers of the level and of obstacles that give cover.
        layers: u32 = u32::MAX;
        /// Bit `n` is set if faction `n` uses cover; for the others it is never checked. Each takes 8 bytes a point.
        factions: u64 = u64::MAX;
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
    /// How many beliefs about one agent there is room for.
    pub(super) fn room(&self, capacity: &Capacity) -> u32 {
        self.factions_per_threat
            .max(capacity.factions_per_threat)
            .min(Faction::COUNT as u32)
            .next_power_of_two()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let cover = &self.cover;
        self.check_ranges()?;
        cover.check_ranges()?;
        check::count(
            "blackboard.cover.factions",
            cover.factions.count_ones(),
            1..=64,
            "a mask with a bit set",
        )?;
        let heights = 0.0..=cover.standing_height;
        check::range(
            "blackboard.cover.crouched_height",
            cover.crouched_height,
            heights,
            "from 0 to `standing_height`",
        )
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
