//! What a save holds of the blackboard.

use glam::Vec3;
use throng_runtime::Store;

use super::Blackboard;
use crate::base::{AgentId, Capacity, Columns, CoverId, Error, Faction, Loading, record};

record! {
    pub struct SavedThreat in "threats" {
        faction: Faction,
        target: AgentId,
        position: Vec3,
        velocity: Vec3,
        /// 0 for sight, 1 for a noise and 2 for damage.
        source: u8,
        age_seconds: f32,
    }

    pub struct SavedCover in "cover" {
        id: CoverId,
        position: Vec3,
        user_data: u64,
        /// How many frames had run after its last check, or 0.
        checked_frame: u64,
        /// A bit for each faction that the check was for, and for each to which it was exposed.
        checked_factions: u64,
        exposed_crouched: u64,
        exposed_standing: u64,
        claimant: AgentId,
        claimed_standing: bool,
        claimant_warned: bool,
    }

    pub struct NextCover in "cover.next" {
        id: CoverId,
    }

    pub struct SavedExposer in "cover.exposers" {
        cover: CoverId,
        faction: Faction,
        threat: AgentId,
    }

    pub struct SavedSeeker in "cover.seekers" {
        agent: AgentId,
    }
}

impl Blackboard {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        self.save_threats(store, columns);
        self.save_cover(store, columns);
    }

    pub(super) fn room_for_rows(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        capacity.cover_points = columns.count::<SavedCover>() + columns.count::<NextCover>();
        let beliefs = Self::most_beliefs(columns)?;
        capacity.factions_per_threat = if beliefs > self.def.factions_per_threat { beliefs } else { 0 };
        Ok(())
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        self.load_threats(store, loading)?;
        self.load_cover(store, loading)
    }
}
