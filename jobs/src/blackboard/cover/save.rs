//! Cover points, claims and seekers, to and from a save.

use alloc::vec::Vec;

use throng_runtime::Store;

use super::Answer;
use crate::base::{AgentId, Columns, CoverId, DAMAGED, Error, Loading, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::Stance;
use crate::blackboard::save::{NextCover, SavedCover, SavedExposer, SavedSeeker};

impl Blackboard {
    pub fn save_cover(&self, store: &Store, columns: &mut Columns) {
        let cover = &self.state.cover;
        for (row, &id) in self.cover_ids(store).iter().enumerate() {
            let Answer { exposed: [exposed_crouched, exposed_standing], frames_run } =
                store.get(cover.answers)[row];
            let claim = store.get(cover.claims)[row];
            columns.push(SavedCover {
                id,
                position: store.get(cover.points)[row].position,
                user_data: store.get(cover.user_data)[row],
                checked_frame: frames_run,
                checked_factions: self.def.cover.factions,
                exposed_crouched,
                exposed_standing,
                claimant: claim.agent,
                claimed_standing: claim.stance() == Stance::Standing,
                claimant_warned: claim.warned != 0,
            });
            columns.extend(factions_in(exposed_standing).map(|faction| {
                let threat = store.get(cover.exposers)[self.def.cover.exposer_place(row, faction)];
                SavedExposer { cover: id, faction, threat }
            }));
        }
        columns.extend(cover.keys.next_handles(store).map(|handle| NextCover { id: CoverId(handle) }));
        let seeks =
            |agent: &&AgentId| store.get(cover.seekers)[agent.slot() / 64] >> (agent.slot() % 64) & 1 == 1;
        columns.extend(self.agents.ids(store).iter().filter(seeks).map(|&agent| SavedSeeker { agent }));
    }

    /// A check of other geometry, or for fewer factions, no longer applies: the point counts as new.
    pub fn load_cover(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let cover = &self.state.cover;
        let factions = self.def.cover.factions;
        let Loading { columns, report, .. } = loading;
        let points: Vec<SavedCover> = columns.rows()?;
        let live: Vec<_> = points.iter().map(|point| point.id.0).collect();
        let next: Vec<_> = columns.rows::<NextCover>()?.iter().map(|point| point.id.0).collect();
        cover.keys.fill(store, &live, &next).ok_or(DAMAGED)?;
        for (row, point) in points.iter().enumerate() {
            cover.link(store, row, point.position);
            store.get_mut(cover.user_data)[row] = point.user_data;
            let checked = usize::from(point.checked_frame > 0);
            if report.geometry_changed {
                report.add(checked, "cover checks", "level or set of shapes");
            } else if factions & !point.checked_factions != 0 {
                report.add(checked, "cover checks", "`blackboard.cover.factions`");
            } else {
                let exposed = [point.exposed_crouched & factions, point.exposed_standing & factions];
                store.get_mut(cover.answers)[row] = Answer { exposed, frames_run: point.checked_frame };
            }
            if point.claimant != AgentId::NONE {
                let stance = if point.claimed_standing { Stance::Standing } else { Stance::Crouched };
                self.claim_cover(store, point.claimant, point.id, stance)?;
                store.get_mut(cover.claims)[row].warned = point.claimant_warned.into();
            }
        }
        for SavedExposer { cover: id, faction, threat } in columns.rows()? {
            if factions.unbounded_shr(faction.0.into()) & 1 == 1 {
                let place = self.def.cover.exposer_place(self.cover_row(store, id)?, faction);
                store.get_mut(cover.exposers)[place] = threat;
            }
        }
        columns
            .rows()?
            .into_iter()
            .try_for_each(|SavedSeeker { agent }| self.set_seeks_cover(store, agent, true))
    }
}
