//! The invariants of sight.

use throng_runtime::Store;

use super::Sight;
use super::answers::Knowledge;
use crate::base::{Error, ensure};

impl Sight {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        let sight = &self.state;
        let perceivers = store.rows(self.agents.perceivers.table);
        ensure(sight.eyes.user_count(store) == perceivers, "each perceiver uses one definition")?;
        ensure(
            sight.outlines.user_count(store) == store.rows(self.agents.targets.table),
            "each target uses one definition",
        )?;
        for row in 0..perceivers {
            let Knowledge { watches, remembered, .. } = self.knowledge(store, row);
            for (slot, watch) in watches.iter().enumerate().filter(|(_, watch)| !watch.is_empty()) {
                ensure(watch.visible <= watch.points, "no more points are seen than were tried")?;
                let twice =
                    watches[..slot].iter().any(|other| other.is_seen() && other.target == watch.target);
                let remembers = remembered.iter().any(|memory| memory.target == watch.target);
                ensure(!watch.is_seen() || !(twice || remembers), "a seen target has one record")?;
            }
            ensure(remembered.iter().all(|memory| memory.source <= 2), "every memory has a source")?;
        }
        Ok(())
    }
}
