//! The invariants of level of detail.

use throng_runtime::Store;

use super::Lod;
use crate::base::{Error, ensure};

impl Lod {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        let lod = &self.state;
        let tiers = self.def.tiers.len();
        ensure(
            store.get(lod.tier).iter().all(|&tier| usize::from(tier) < tiers),
            "every agent's tier exists",
        )?;
        ensure(
            store.get(lod.distance).iter().all(|&distance| distance >= 0.0),
            "no distance to a viewer is negative",
        )?;
        let mut lists = store.get(lod.rankings)[..self.viewers(store).len()].iter().enumerate();
        let sorted = lists.all(|(viewer, ranking)| {
            store.get(lod.nearest)[viewer * lod.list_len..][..ranking.len as usize]
                .is_sorted_by_key(|entry| entry.distance)
        });
        ensure(sorted, "each viewer's list is nearest first")
    }
}
