//! Adding, removing and looking up cover points.

use glam::Vec3;

use super::index::{CELL_SIZE, CoverIndex};
use super::{
    Answer, Cover, CoverDef, CoverEvent, CoverEventKind, CoverId, CoverStatus, Exposure, Stance, Validity,
};
use crate::blackboard::def::look_up_radius;
use crate::{AgentId, CoverRules, Error, Faction, World, check};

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

impl World {
    /// Adds a cover point, in constant time. It is first checked within `max_age_frames`.
    pub fn add_cover(&mut self, def: &CoverDef) -> Result<CoverId, Error> {
        check::position("cover.position", def.position)?;
        let cover = self.buffers.blackboard.cover;
        let store = &mut self.store;
        let full = Error::Full { setting: "capacity.cover_points", capacity: self.def.capacity.cover_points };
        let (handle, row) = cover.keys.insert(store).map_err(|_| full)?;
        store.get_mut(cover.user_data)[row] = def.user_data;
        cover.link(store, row, def.position);
        Ok(CoverId(handle))
    }

    /// Removes a cover point, in constant time, and returns the agent whose claim this ends.
    pub fn remove_cover(&mut self, id: CoverId) -> Result<Option<AgentId>, Error> {
        let cover = self.buffers.blackboard.cover;
        let row = self.cover_row(id)?;
        let claimant = self.cover_at(row).claim.map(|(agent, _)| agent);
        if let Some(agent) = claimant {
            cover.release(&mut self.store, agent);
        }
        cover.unlink(&mut self.store, row);
        cover.keys.remove(&mut self.store, id.0);
        Ok(claimant)
    }

    /// Every cover point.
    pub fn cover_ids(&self) -> &[CoverId] {
        bytemuck::cast_slice(self.store.get(self.buffers.blackboard.cover.keys.handles))
    }

    /// A cover point's position and claim.
    pub fn cover(&self, id: CoverId) -> Result<Cover, Error> {
        Ok(self.cover_at(self.cover_row(id)?))
    }

    /// Whether a point hides a member of `faction` in this stance, as of its last check.
    pub fn cover_status(&self, id: CoverId, faction: Faction, stance: Stance) -> Result<CoverStatus, Error> {
        faction.check("faction")?;
        let cover = &self.buffers.blackboard.cover;
        let rules = &self.def.blackboard.cover;
        let row = self.cover_row(id)?;
        let answer = self.store.get(cover.answers)[row];
        let validity = answer.validity(rules, faction, stance);
        let exposer = || self.store.get(cover.exposers)[rules.exposer_place(row, faction)];
        Ok(CoverStatus {
            validity,
            age_frames: (validity != Validity::NotCheckedYet)
                .then(|| (self.frame() - answer.frames_run) as u32),
            exposed_to: (validity == Validity::Exposed).then(exposer),
        })
    }

    /// The valid, unclaimed points within `radius` of `point`, for a game that scores them itself.
    pub fn free_cover_near(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Cover> + '_, Error> {
        faction.check("faction")?;
        let rows = self.free_rows(faction, stance, point, look_up_radius(point, radius)?);
        Ok(rows.map(|(row, _)| self.cover_at(row)))
    }

    /// The nearest valid, unclaimed point within `radius` of `point`, as the crow flies. The lower id wins a tie.
    pub fn nearest_cover(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> Result<Option<CoverId>, Error> {
        faction.check("faction")?;
        let radius = look_up_radius(point, radius)?;
        let ids = self.cover_ids();
        // Widening circles, so that the cost follows the distance to the answer and not the radius.
        let circles = [1.0, 4.0, 16.0, f32::INFINITY].map(|cells| radius.min(cells * CELL_SIZE));
        let needed = circles.iter().position(|&circle| circle == radius).unwrap_or(0);
        Ok(circles[..=needed].iter().find_map(|&circle| {
            let free = self.free_rows(faction, stance, point, circle);
            free.map(|(row, squared)| (squared.to_bits(), ids[row])).min().map(|(_, id)| id)
        }))
    }

    /// What the last frame found about claimed points.
    pub fn cover_events(&self) -> impl Iterator<Item = CoverEvent> + '_ {
        let exposures = self.buffers.blackboard.cover.exposures.iter(&self.store, self.stamp);
        exposures.map(|&Exposure { agent, cover, threat }| CoverEvent {
            agent,
            cover,
            kind: CoverEventKind::Exposed(threat),
        })
    }

    pub(super) fn cover_row(&self, id: CoverId) -> Result<usize, Error> {
        self.buffers.blackboard.cover.keys.row(&self.store, id.0).ok_or(Error::StaleCover(id))
    }

    pub(super) fn cover_at(&self, row: usize) -> Cover {
        let cover = &self.buffers.blackboard.cover;
        let store = &self.store;
        let claim = store.get(cover.claims)[row];
        Cover {
            id: self.cover_ids()[row],
            position: store.get(cover.points)[row].position,
            user_data: store.get(cover.user_data)[row],
            claim: claim.is_held().then(|| (claim.agent, claim.stance())),
        }
    }

    fn free_rows(
        &self,
        faction: Faction,
        stance: Stance,
        point: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (usize, f32)> + '_ {
        let cover = &self.buffers.blackboard.cover;
        let rules = &self.def.blackboard.cover;
        let answers = self.store.get(cover.answers);
        let claims = self.store.get(cover.claims);
        CoverIndex::between_frames(cover, &self.store).near(point, radius).filter(move |&(row, _)| {
            answers[row].validity(rules, faction, stance) == Validity::Valid && !claims[row].is_held()
        })
    }
}
