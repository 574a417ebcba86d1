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
            let knowledge @ Knowledge { perceiver, remembered, .. } = self.knowledge(store, row);
            ensure(perceiver.watched as usize <= self.def.watch_slots(), "a watch list fits its slots")?;
            for (entry, watch) in knowledge.watches().enumerate() {
                ensure(watch.state.visible <= watch.state.points, "no more points are seen than were tried")?;
                let twice = knowledge.watches().take(entry).any(|other| other.target == watch.target);
                let remembers = remembered.iter().any(|memory| memory.target == watch.target);
                ensure(!(twice || watch.is_seen() && remembers), "a seen target has one record")?;
            }
            ensure(remembered.iter().all(|memory| memory.source <= 2), "every memory has a source")?;
        }
        Ok(())
    }
}
