//! The interval of each tier in one frame, stretched to fit the move budget.

use bytemuck::{Pod, Zeroable};

use super::def::MAX_INTERVAL;
use super::{LodDef, MAX_TIERS};

/// Frames between a body's moves, for each tier.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Pace(pub(crate) [u8; MAX_TIERS]);

impl Pace {
    pub(crate) fn unthrottled(def: &LodDef) -> Self {
        Self(core::array::from_fn(|tier| def.tiers.get(tier).map_or(1, |tier| tier.interval as u8)))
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
