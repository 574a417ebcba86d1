//! The interval of each tier in one frame, stretched to fit the move budget.

use bytemuck::{Pod, Zeroable};

use super::def::MAX_INTERVAL;
use super::{LodDef, MAX_TIERS};

/// Frames between a body's moves, for each tier.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Pace(pub(crate) [u8; MAX_TIERS]);

/// Frames a second. At a lower rate, intervals last as many seconds as they do at this one.
const SLOWEST_RATE: f32 = 30.0;

impl Pace {
    pub(crate) fn unthrottled(def: &LodDef) -> Self {
        Self(core::array::from_fn(|tier| def.tiers.get(tier).map_or(1, |tier| tier.interval as u8)))
    }

    /// Shortens the intervals for frames of `dt` seconds.
    pub(crate) fn bounded(self, dt: f32) -> Self {
        let share = (1.001 / (SLOWEST_RATE * dt.max(1e-6))).min(1.0);
        Self(self.0.map(|interval| ((f32::from(interval) * share) as u8).max(1)))
    }

    /// Slows the tiers until `bodies`, counted by tier, take `budget` moves a frame on average. The outer tiers slow
    /// in turn from the furthest; the first tier slows only when they can slow no more.
    pub(crate) fn within_budget(mut self, bodies: &[u32; MAX_TIERS], budget: u32) -> Self {
        for tiers in [1..MAX_TIERS, 0..1] {
            while tiers.clone().any(|tier| u32::from(self.0[tier]) < MAX_INTERVAL) {
                for tier in tiers.clone().rev() {
                    let moves: u32 =
                        bodies.iter().zip(self.0).map(|(count, interval)| count / u32::from(interval)).sum();
                    if moves <= budget {
                        return self;
                    }
                    self.0[tier] = (self.0[tier] + self.0[tier].div_ceil(8)).min(MAX_INTERVAL as u8);
                }
            }
        }
        self
    }
}
