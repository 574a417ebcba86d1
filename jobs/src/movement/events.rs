//! What happened in the last frame.

use bytemuck::{Pod, Zeroable};
use throng_runtime::Store;

use super::Movement;
use crate::base::{AgentId, MAX_AGENTS};

/// Something that happened to a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MovementEvent {
    /// Whose body.
    pub agent: AgentId,
    /// What happened.
    pub kind: MovementEventKind,
}

/// What can happen to a body. Each state is reported once, when it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MovementEventKind {
    /// It has reached the end of its path, and now stands.
    Arrived,
    /// It has got nowhere for [`stuck_seconds`](crate::MovementDef::stuck_seconds). It keeps trying.
    Stuck,
    /// A spawn, a teleport, a host's move or an obstacle has put it inside another body. It is parting.
    ForcedOverlap,
    /// A wall is in its way out of another body or an obstacle. The wall wins.
    Squeezed,
    /// It has fallen below the [`kill_height`](crate::MovementDef::kill_height), and stays there until it is moved.
    Fell,
    /// The position that the host proposed for it collided. It has slid along the other body, or stayed where it was.
    SentBack,
    /// It has come to the x and z of the end of its path, but that is on another floor; or no way leads to its goal.
    /// It waits as near as it can get.
    Unreachable,
    /// It has set out along a link, which [`route_state`](crate::World::route_state) describes.
    LinkStarted,
    /// It has come off a link.
    LinkEnded,
}

impl MovementEventKind {
    /// Those that a step can cause.
    const ALL: [Self; 7] = [
        Self::Arrived,
        Self::Stuck,
        Self::ForcedOverlap,
        Self::Squeezed,
        Self::Fell,
        Self::SentBack,
        Self::Unreachable,
    ];

    /// The name in lower case, for logs.
    pub fn name(self) -> &'static str {
        [
            "arrived",
            "stuck",
            "forced_overlap",
            "squeezed",
            "fell",
            "sent_back",
            "unreachable",
            "link_started",
            "link_ended",
        ][self as usize]
    }

    /// Above the bits of a slot.
    #[inline]
    pub(super) fn bit(self) -> u32 {
        MAX_AGENTS << self as u32
    }
}

/// All of one body's events: its id, with their bits added to the slot. One for each body can never overflow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Events(AgentId);

impl Events {
    pub(super) fn new(mut agent: AgentId, bits: u32) -> Self {
        const { assert!(MAX_AGENTS.is_power_of_two() && MAX_AGENTS.leading_zeros() >= 7) };
        agent.0.slot |= bits;
        Self(agent)
    }

    fn each(self) -> impl Iterator<Item = MovementEvent> + Clone {
        let (mut agent, bits) = (self.0, self.0.0.slot);
        agent.0.slot %= MAX_AGENTS;
        let kinds = MovementEventKind::ALL.into_iter().filter(move |kind| bits & kind.bit() != 0);
        kinds.map(move |kind| MovementEvent { agent, kind })
    }
}

impl Movement {
    pub fn movement_events<'a>(
        &'a self,
        store: &'a Store,
        stamp: u64,
    ) -> impl Iterator<Item = MovementEvent> + Clone + use<'a> {
        self.state.events.iter(store, stamp).flat_map(|events| events.each())
    }
}
