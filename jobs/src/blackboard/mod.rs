//! What each faction knows: its threats, and which cover hides from them.

mod cover;
mod def;
mod stage;
mod threats;

use throng_runtime::Layout;

pub use cover::{Cover, CoverDef, CoverEvent, CoverEventKind, CoverId, CoverStatus, Validity};
pub(crate) use cover::{boost_job, check_job, schedule_job};
pub use def::{BlackboardDef, CoverRules, Stance};
pub(crate) use stage::BlackboardStage;
pub use stage::BlackboardStats;
pub use threats::Threat;
pub(crate) use threats::{alerts_job, mark_job, merge_job};

use crate::agents::Agents;
use crate::{Faction, WorldDef};

#[derive(Clone, Copy)]
pub(crate) struct BlackboardBuffers {
    threats: threats::Threats,
    cover: cover::CoverBuffers,
}

impl BlackboardBuffers {
    pub(crate) fn declare(layout: &mut Layout, agents: &Agents, def: &WorldDef) -> Self {
        Self {
            threats: threats::Threats::declare(layout, agents.table(), def),
            cover: cover::CoverBuffers::declare(layout, def),
        }
    }
}

/// The factions of a mask, in rising order.
#[inline]
fn factions_in(mask: u64) -> impl Iterator<Item = Faction> {
    set_bits(mask).map(|bit| Faction(bit as u8))
}

#[inline]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
