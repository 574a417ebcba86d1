//! Who holds which cover point, and who is looking for one.

use bytemuck::Zeroable;
use throng_runtime::Store;

use super::index::follow;
use super::{Claim, Cover, CoverBuffers, CoverId, Stance};
use crate::{AgentId, Error, Faction, World};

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
    pub(in crate::blackboard) fn release(&self, store: &mut Store, agent: AgentId) -> Option<usize> {
        let row = self.claimed_row(store, agent)?;
        store.get_mut(self.claims)[row] = Claim::zeroed();
        store.get_mut(self.claim_of_agent)[agent.slot()] = 0;
        Some(row)
    }

    pub(in crate::blackboard) fn claimant_joins(&self, store: &mut Store, agent: AgentId, faction: Faction) {
        if let Some(row) = self.claimed_row(store, agent) {
            let claim = &mut store.get_mut(self.claims)[row];
            claim.faction = faction.0;
            claim.warned = 0;
        }
    }

    pub(in crate::blackboard) fn set_seeking(&self, store: &mut Store, agent: AgentId, seeking: bool) {
        let word = &mut store.get_mut(self.seekers)[agent.slot() / 64];
        let bit = agent.slot() % 64;
        *word = *word & !(1 << bit) | u64::from(seeking) << bit;
    }
}

impl World {
    /// Reserves a point for one agent, who gives up any other. Claimed points are checked more
    /// often, and their exposure is an [event](Self::cover_events). Claim again to change stance.
    pub fn claim_cover(&mut self, agent: AgentId, id: CoverId, stance: Stance) -> Result<(), Error> {
        let cover = self.buffers.blackboard.cover;
        let faction = self.faction(agent)?;
        let row = self.cover_row(id)?;
        match self.cover_at(row).claim {
            Some((claimant, _)) if claimant != agent => {
                return Err(Error::CoverTaken { cover: id, claimant });
            }
            Some((_, held)) if held == stance => return Ok(()),
            _ => {}
        }
        cover.release(&mut self.store, agent);
        self.store.get_mut(cover.claims)[row] =
            Claim { agent, faction: faction.0, stance: stance as u8, warned: 0 };
        self.store.get_mut(cover.claim_of_agent)[agent.slot()] = id.0.slot + 1;
        Ok(())
    }

    /// Gives up the agent's point, and returns it if there was one. A despawn does the same.
    pub fn release_cover(&mut self, agent: AgentId) -> Result<Option<CoverId>, Error> {
        self.row(agent)?;
        let row = self.buffers.blackboard.cover.release(&mut self.store, agent);
        Ok(row.map(|row| self.cover_ids()[row]))
    }

    /// The point that the agent has claimed.
    pub fn claimed_cover(&self, agent: AgentId) -> Result<Option<Cover>, Error> {
        self.row(agent)?;
        Ok(self.buffers.blackboard.cover.claimed_row(&self.store, agent).map(|row| self.cover_at(row)))
    }

    /// Marks an agent as a *seeker*, who may soon want cover: the points near it are checked more often.
    pub fn set_seeks_cover(&mut self, agent: AgentId, seeks: bool) -> Result<(), Error> {
        self.row(agent)?;
        self.buffers.blackboard.cover.set_seeking(&mut self.store, agent, seeks);
        Ok(())
    }
}
