//! Who holds which cover point, and who is looking for one.

use bytemuck::Zeroable;
use throng_runtime::Store;

use super::index::{CoverIndex, follow};
use super::{Claim, Cover, CoverBuffers, Stance};
use crate::agents::Agents;
use crate::base::{AgentId, CoverId, Error, Faction, ensure};
use crate::blackboard::Blackboard;

impl Claim {
    #[inline]
    pub(super) fn is_held(&self) -> bool {
        self.agent != AgentId::NONE
    }

    pub(super) fn stance(&self) -> Stance {
        if self.stance == Stance::Crouched as u8 { Stance::Crouched } else { Stance::Standing }
    }
}

impl CoverBuffers {
    fn claimed_row(&self, store: &Store, agent: AgentId) -> Option<usize> {
        follow(store.get(self.keys.slots), *store.get(self.claim_of_agent).get(agent.slot())?)
    }

    /// Returns the row that the agent held.
    pub fn release(&self, store: &mut Store, agent: AgentId) -> Option<usize> {
        let row = self.claimed_row(store, agent)?;
        store.get_mut(self.claims)[row] = Claim::zeroed();
        store.get_mut(self.claim_of_agent)[agent.slot()] = 0;
        Some(row)
    }

    pub fn claimant_joins(&self, store: &mut Store, agent: AgentId, faction: Faction) {
        if let Some(row) = self.claimed_row(store, agent) {
            let claim = &mut store.get_mut(self.claims)[row];
            claim.faction = faction.0;
            claim.warned = 0;
        }
    }

    pub fn validate(&self, store: &Store, agents: &Agents) -> Result<(), Error> {
        ensure(self.keys.is_consistent(store), "each cover point's id leads to its row")?;
        let held = store.get(self.claims).iter().enumerate().filter(|(_, claim)| claim.is_held());
        for (row, claim) in held.clone() {
            let faction = agents.row(store, claim.agent).map(|row| store.get(agents.faction)[row].0);
            ensure(faction == Ok(claim.faction), "a claimant lives, and its claim has its faction")?;
            ensure(self.claimed_row(store, claim.agent) == Some(row), "a claimant knows its point")?;
        }
        let claimants = store.get(self.claim_of_agent).iter().filter(|&&link| link != 0);
        ensure(claimants.count() == held.count(), "only a claimant has a point")?;
        let index = CoverIndex::between_frames(self, store);
        let mut points = store.get(self.points).iter().enumerate();
        let indexed = points.all(|(row, point)| index.near(point.position, 0.0).any(|found| found.0 == row));
        ensure(indexed, "each cover point is in its cell's list")
    }

    pub fn set_seeking(&self, store: &mut Store, agent: AgentId, seeking: bool) {
        let word = &mut store.get_mut(self.seekers)[agent.slot() / 64];
        let bit = agent.slot() % 64;
        *word = *word & !(1 << bit) | u64::from(seeking) << bit;
    }
}

impl Blackboard {
    pub fn claim_cover(
        &self,
        store: &mut Store,
        agent: AgentId,
        id: CoverId,
        stance: Stance,
    ) -> Result<(), Error> {
        let cover = self.state.cover;
        let faction = store.get(self.agents.faction)[self.agents.row(store, agent)?];
        let row = self.cover_row(store, id)?;
        match self.cover_at(store, row).claim {
            Some((claimant, _)) if claimant != agent => {
                return Err(Error::CoverTaken { cover: id, claimant });
            }
            Some((_, held)) if held == stance => return Ok(()),
            _ => {}
        }
        cover.release(store, agent);
        store.get_mut(cover.claims)[row] =
            Claim { agent, faction: faction.0, stance: stance as u8, warned: 0 };
        store.get_mut(cover.claim_of_agent)[agent.slot()] = id.0.slot + 1;
        Ok(())
    }

    pub fn release_cover(&self, store: &mut Store, agent: AgentId) -> Result<Option<CoverId>, Error> {
        self.agents.row(store, agent)?;
        let row = self.state.cover.release(store, agent);
        Ok(row.map(|row| self.cover_ids(store)[row]))
    }

    pub fn claimed_cover(&self, store: &Store, agent: AgentId) -> Result<Option<Cover>, Error> {
        self.agents.row(store, agent)?;
        Ok(self.state.cover.claimed_row(store, agent).map(|row| self.cover_at(store, row)))
    }

    pub fn set_seeks_cover(&self, store: &mut Store, agent: AgentId, seeks: bool) -> Result<(), Error> {
        self.agents.row(store, agent)?;
        self.state.cover.set_seeking(store, agent, seeks);
        Ok(())
    }
}
