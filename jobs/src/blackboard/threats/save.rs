//! Beliefs, to and from a save.

use alloc::vec::Vec;

use throng_runtime::Store;

use super::api::Threat;
use super::belief::{Beliefs, Clock, Detail, Tag};
use crate::base::{Columns, DAMAGED, Error, Loading};
use crate::blackboard::Blackboard;
use crate::blackboard::save::SavedThreat;
use crate::sight::MemorySource;

impl Blackboard {
    pub fn save_threats(&self, store: &Store, columns: &mut Columns) {
        let beliefs = Beliefs::between_frames(&self.state.threats, store);
        for (place, tag) in beliefs.tags.iter().enumerate().filter(|&(_, &tag)| tag != Tag::FREE) {
            let Threat { target, position, velocity, source, age_seconds } =
                self.threat_at(store, &beliefs, place);
            columns.push(SavedThreat {
                faction: tag.faction(),
                target,
                position,
                velocity,
                source: source as u8,
                age_seconds,
            });
        }
    }

    /// With too little room, the oldest beliefs go.
    pub fn load_threats(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let threats = &self.state.threats;
        let now = self.clock.time(store);
        let mut saved: Vec<SavedThreat> = loading.columns.rows()?;
        saved.sort_by_key(|threat| threat.age_seconds.to_bits());
        for threat in saved {
            threat.faction.check("faction")?;
            let source =
                (threat.source <= 2).then(|| MemorySource::from_code(threat.source.into())).ok_or(DAMAGED)?;
            let first = self.agents.row(store, threat.target)? * threats.per_row;
            let tags = store.get_mut(threats.tags);
            let Some(place) = (first..first + threats.per_row).find(|&place| tags[place] == Tag::FREE) else {
                loading.report.add(1, "threats", "`blackboard.factions_per_threat`");
                continue;
            };
            tags[place] = Tag::new(Clock::at(now).back(threat.age_seconds), threat.faction, source);
            store.get_mut(threats.x)[place] = threat.position.x;
            store.get_mut(threats.z)[place] = threat.position.z;
            store.get_mut(threats.details)[place] =
                Detail { y: threat.position.y, velocity: threat.velocity };
        }
        // The next frame then drops the beliefs that are no longer wanted.
        store.get_mut(threats.last_wants).fill(u64::MAX);
        threats.retake_footprints(store);
        Ok(())
    }
}
