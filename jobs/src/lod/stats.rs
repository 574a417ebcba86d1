//! The counters of level of detail.

use throng_runtime::Store;

use super::Lod;
use super::def::MAX_TIERS;

const COUNTERS: [&str; MAX_TIERS] = [
    "lod.tier_0",
    "lod.tier_1",
    "lod.tier_2",
    "lod.tier_3",
    "lod.tier_4",
    "lod.tier_5",
    "lod.tier_6",
    "lod.tier_7",
];

impl Lod {
    pub(super) fn report_counters(&self, store: &Store, report: &mut dyn FnMut(&'static str, f64)) {
        let counts = COUNTERS.into_iter().zip(self.agents_per_tier(store));
        counts.take(self.def.tiers.len()).for_each(|(name, count)| report(name, count.into()));
    }
}
