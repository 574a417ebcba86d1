//! Adding, removing and looking up cover points.

use glam::Vec3;
use throng_runtime::Store;

use super::index::{CELL_SIZE, CoverIndex};
use super::{Answer, Cover, CoverDef, CoverEvent, CoverEventKind, CoverStatus, Exposure, Stance, Validity};
use crate::base::{AgentId, CoverId, Error, Faction, check};
use crate::blackboard::Blackboard;
use crate::blackboard::def::{CoverRules, look_up_radius};

impl Answer {
    fn validity(&self, rules: &CoverRules, faction: Faction, stance: Stance) -> Validity {
        if self.frames_run == 0 || rules.factions >> faction.0 & 1 == 0 {
            Validity::NotCheckedYet
        } else if self.exposed[stance as usize] >> faction.0 & 1 == 0 {
            Validity::Valid
        } else {
            Validity::Exposed
        }
    }
}

impl Blackboard {
    pub fn add_cover(&self, store: &mut Store, def: &CoverDef) -> Result<CoverId, Error> {
        check::position("cover.position", def.position)?;
        let cover = self.state.cover;
        let full = Error::Full {
            setting: "capacity.cover_points",
            capacity: store.layout().capacity(cover.keys.table),
        };
        let (handle, row) = cover.keys.insert(store).map_err(|_| full)?;
        store.get_mut(cover.user_data)[row] = def.user_data;
        cover.link(store, row, def.position);
        Ok(CoverId(handle))
    }

    pub fn remove_cover(&self, store: &mut Store, id: CoverId) -> Result<Option<AgentId>, Error> {
        let cover = self.state.cover;
        let row = self.cover_row(store, id)?;
        let claimant = self.cover_at(store, row).claim.map(|(agent, _)| agent);
        if let Some(agent) = claimant {
            cover.release(store, agent);
        }
        cover.unlink(store, row);
        cover.keys.remove(store, id.0);
        Ok(claimant)
    }

    pub fn cover_ids<'a>(&'a self, store: &'a Store) -> &'a [CoverId] {
        bytemuck::cast_slice(store.get(self.state.cover.keys.handles))
    }

    pub fn cover(&self, store: &Store, id: CoverId) -> Result<Cover, Error> {
        Ok(self.cover_at(store, self.cover_row(store, id)?))
    }

    pub fn cover_status(
        &self,
        store: &Store,
        id: CoverId,
        faction: Faction,
        stance: Stance,
    ) -> Result<CoverStatus, Error> {
        faction.check("faction")?;
        let cover = &self.state.cover;
        let rules = &self.def.cover;
        let row = self.cover_row(store, id)?;
        let answer = store.get(cover.answers)[row];
        let validity = answer.validity(rules, faction, stance);
        let exposer = || store.get(cover.exposers)[rules.exposer_place(row, faction)];
        Ok(CoverStatus {
            validity,
            age_frames: (validity != Validity::NotCheckedYet)
                .then(|| (self.clock.frame(store) - answer.frames_run) as u32),
            exposed_to: (validity == Validity::Exposed).then(exposer),
        })
    }

    pub fn free_cover_near<'a>(
        &'a self,
        store: &'a Store,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Cover> + use<'a>, Error> {
        faction.check("faction")?;
        let rows = self.free_rows(store, faction, stance, point, look_up_radius(point, radius)?);
        Ok(rows.map(|(row, _)| self.cover_at(store, row)))
    }

    pub fn nearest_cover(
        &self,
        store: &Store,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<Option<CoverId>, Error> {
        faction.check("faction")?;
        let radius = look_up_radius(point, radius)?;
        let ids = self.cover_ids(store);
        // Widening circles, so that the cost follows the distance to the answer and not the radius.
        let circles = [1.0, 4.0, 16.0, f32::INFINITY].map(|cells| radius.min(cells * CELL_SIZE));
        let needed = circles.iter().position(|&circle| circle == radius).unwrap_or(0);
        Ok(circles[..=needed].iter().find_map(|&circle| {
            let free = self.free_rows(store, faction, stance, point, circle);
            free.map(|(row, squared)| (squared.to_bits(), ids[row])).min().map(|(_, id)| id)
        }))
    }

    pub fn cover_events<'a>(
        &'a self,
        store: &'a Store,
        stamp: u64,
    ) -> impl Iterator<Item = CoverEvent> + use<'a> {
        let exposures = self.state.cover.exposures.iter(store, stamp);
        exposures.map(|&Exposure { agent, cover, threat }| CoverEvent {
            agent,
            cover,
            kind: CoverEventKind::Exposed(threat),
        })
    }

    pub(super) fn cover_row(&self, store: &Store, id: CoverId) -> Result<usize, Error> {
        self.state.cover.keys.row(store, id.0).ok_or(Error::StaleCover(id))
    }

    pub(super) fn cover_at(&self, store: &Store, row: usize) -> Cover {
        let cover = &self.state.cover;
        let claim = store.get(cover.claims)[row];
        Cover {
            id: self.cover_ids(store)[row],
            position: store.get(cover.points)[row].position,
            user_data: store.get(cover.user_data)[row],
            claim: claim.is_held().then(|| (claim.agent, claim.stance())),
        }
    }

    fn free_rows<'a>(
        &'a self,
        store: &'a Store,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let cover = &self.state.cover;
        let rules = &self.def.cover;
        let answers = store.get(cover.answers);
        let claims = store.get(cover.claims);
        CoverIndex::between_frames(cover, store).near(point, radius).filter(move |&(row, _)| {
            answers[row].validity(rules, faction, stance) == Validity::Valid && !claims[row].is_held()
        })
    }
}
