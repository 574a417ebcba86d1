//! The settings of level of detail.

use alloc::vec;
use alloc::vec::Vec;

use crate::base::{Error, check, settings};

/// The most tiers that a world can have.
pub const MAX_TIERS: usize = 8;
/// The most viewers that a world can have.
pub const MAX_VIEWERS: usize = 16_384;
/// Frames. No body waits longer, whatever the budget.
pub(super) const MAX_INTERVAL: u32 = 64;
const MAX_RANKED: u32 = 16_384;

settings! {
    /// One tier. An agent takes the first tier that both its distance and its rank allow; the last takes all the rest.
    #[derive(Copy)]
    pub struct LodTier in "lod.tiers." {
        /// A body in this tier moves once in this many frames, or in as many 30ths of a second if that is sooner.
        interval: u32 = 1, from 1 to 64;
        /// Agents up to this far from the nearest viewer qualify.
        distance: f32 = f32::INFINITY, from 0 "m";
        /// This many agents qualify for each viewer, beyond the counts of earlier tiers. `None` is any number.
        count: Option<u32> = None;
        /// [`drawn_positions_due`](crate::World::drawn_positions_due) lists an agent once in this many calls.
        draw_interval: u32 = 1, from 1 to 64;
    }
}

impl LodTier {
    /// A tier that moves once in `interval` frames, with no limit of distance or count.
    pub fn every(interval: u32) -> Self {
        Self { interval, ..Self::default() }
    }

    /// Limits the tier by distance.
    #[must_use]
    pub fn within(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Limits the tier by count.
    #[must_use]
    pub fn nearest(self, count: u32) -> Self {
        Self { count: Some(count), ..self }
    }

    /// Sets how often its drawn positions are refreshed.
    #[must_use]
    pub fn drawn_every(self, draw_interval: u32) -> Self {
        Self { draw_interval, ..self }
    }
}

settings! {
    /// How agents are ranked and throttled. By default they move every frame within 20 m of a viewer, every 2nd
    /// within 50 m, every 4th within 100 m and every 8th beyond.
    ///
    /// ```
    /// use throng::{LodTier, World, WorldDef};
    ///
    /// let mut def = WorldDef::default();
    /// def.lod.tiers = vec![LodTier::every(1).nearest(10), LodTier::every(2).nearest(10), LodTier::every(6)];
    /// World::new(&def)?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub struct LodDef in "lod." {
        /// From the nearest to the furthest: 1 to [`MAX_TIERS`]. Distances must not decrease.
        tiers: Vec<LodTier> = vec![
            LodTier::every(1).within(20.0),
            LodTier::every(2).within(50.0),
            LodTier::every(4).within(100.0).drawn_every(2),
            LodTier::every(8).drawn_every(4),
        ];
        /// How far past its tier's edge an agent must go to drop a tier. An edge that comes from a count has a quarter
        /// of this.
        hysteresis: f32 = 1.0, from 0 to 1000 "m";
        /// Agents this close to a viewer are measured every frame. The wait doubles with the distance, up to 16 frames.
        exact_distance: f32 = 25.0, from 0 "m";
        /// How many of its nearest agents each viewer lists. It is raised to cover the tiers' counts.
        listed_agents: u32 = 16, from 0 to 16384;
        /// Room for this many viewers at first. The `set_viewers` that needs more makes more.
        max_viewers: u32 = 64, from 0 to 16384;
        /// The tier of every agent while there is no viewer.
        tier_without_viewers: u8 = 0;
    }
}

impl LodDef {
    /// One tier: every body moves every frame. Agents are still ranked.
    pub fn off() -> Self {
        Self { tiers: vec![LodTier::every(1)], ..Self::default() }
    }

    /// The tiers that have an outer edge.
    pub(super) fn bounded_tiers(&self) -> &[LodTier] {
        &self.tiers[..self.tiers.len() - 1]
    }

    pub(super) fn list_len(&self) -> u32 {
        let counted = self.bounded_tiers().iter().filter_map(|tier| tier.count).fold(0, u32::saturating_add);
        counted.max(self.listed_agents)
    }

    pub(super) fn check_tier(&self, field: &'static str, tier: u8) -> Result<(), Error> {
        check::count(field, tier.into(), 0..=self.tiers.len() as u32 - 1, "below the number of tiers")
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let tiers = u32::try_from(self.tiers.len()).unwrap_or(u32::MAX);
        check::count("lod.tiers.len()", tiers, 1..=MAX_TIERS as u32, "from 1 to 8")?;
        let mut inner = 0.0;
        for tier in &self.tiers {
            tier.check_ranges()?;
            let expected = "at least the previous tier's";
            check::range("lod.tiers.distance", tier.distance, inner..=f32::INFINITY, expected)?;
            inner = tier.distance;
        }
        self.check_ranges()?;
        check::count("lod.tiers.count", self.list_len(), 0..=MAX_RANKED, "16384 at most over all tiers")?;
        self.check_tier("lod.tier_without_viewers", self.tier_without_viewers)
    }
}
