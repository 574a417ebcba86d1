//! Beliefs, to and from a save.

use alloc::collections::BTreeMap;

use throng_runtime::Store;

use super::api::Threat;
use super::belief::{Clock, Place, Tag};
use crate::base::{AgentId, Columns, DAMAGED, Error, Faction, Loading};
use crate::blackboard::Blackboard;
use crate::blackboard::save::SavedThreat;
use crate::sight::MemorySource;

impl Blackboard {
    pub fn save_threats(&self, store: &Store, columns: &mut Columns) {
        let beliefs = self.beliefs(store);
        for place in (0..store.rows(self.agents.table())).flat_map(|row| beliefs.about(row)) {
            let Threat { target, position, velocity, source, age_seconds } =
                self.threat_at(store, &beliefs, place);
            columns.push(SavedThreat {
                faction: beliefs.tag(place).faction(),
                target,
                position,
                velocity,
                source: source as u8,
                age_seconds,
            });
        }
    }

    /// The most factions that know of one agent in a save.
    pub fn most_beliefs(columns: &Columns) -> Result<u32, Error> {
        let mut counts = BTreeMap::<AgentId, u32>::new();
        columns
            .rows::<SavedThreat>()?
            .iter()
            .for_each(|threat| *counts.entry(threat.target).or_default() += 1);
        let most = counts.into_values().fold(0, u32::max);
        (most as usize <= Faction::COUNT).then_some(most).ok_or(DAMAGED)
    }

    pub fn load_threats(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let threats = &self.state.threats;
        let now = Clock::at(self.clock.time(store));
        let shelves = self.beliefs(store).shelves_with_room();
        for threat in loading.columns.rows::<SavedThreat>()? {
            threat.faction.check("faction")?;
            let source =
                (threat.source <= 2).then(|| MemorySource::from_code(threat.source.into())).ok_or(DAMAGED)?;
            let is_free =
                |place: &Place| store.get(threats.shelves[place.shelf()].tags)[place.index()] == Tag::FREE;
            let place = Place::of_row(shelves, self.agents.row(store, threat.target)?)
                .find(is_free)
                .ok_or(DAMAGED)?;
            let shelf = threats.shelves[place.shelf()];
            store.get_mut(shelf.tags)[place.index()] =
                Tag::new(now.back(threat.age_seconds), threat.faction, source);
            store.get_mut(shelf.velocity)[place.index()] = threat.velocity;
            (0..3).for_each(|axis| store.get_mut(shelf.axes[axis])[place.index()] = threat.position[axis]);
        }
        // The next frame then drops the beliefs that are no longer wanted.
        store.get_mut(threats.last_wants).fill(u64::MAX);
        threats.reindex(store);
        Ok(())
    }
}
