//! What happened in the last frame: events and counters.

use bytemuck::{Pod, Zeroable};

use crate::{AgentId, MAX_AGENTS, World};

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
    /// The position that the host proposed for it collided, and was not taken.
    SentBack,
}

impl MovementEventKind {
    const ALL: [Self; 6] =
        [Self::Arrived, Self::Stuck, Self::ForcedOverlap, Self::Squeezed, Self::Fell, Self::SentBack];

    /// The name in lower case, for logs.
    pub fn name(self) -> &'static str {
        ["arrived", "stuck", "forced_overlap", "squeezed", "fell", "sent_back"][self as usize]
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
        const { assert!(MAX_AGENTS.is_power_of_two() && MAX_AGENTS.leading_zeros() >= 6) };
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

/// The work of one frame's movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct MovementStats {
    /// Bodies whose turn it was.
    pub moves: u32,
    /// Those that only looked up the ground's height.
    pub ground_shortcuts: u32,
    /// Capsule sweeps that the others took.
    pub sweeps: u32,
    /// Pairs of bodies tested for contact.
    pub pairs_tested: u32,
    /// Bodies that the parallel test sent back.
    pub collisions: u32,
    /// Steps into a place that another body was leaving.
    pub dependencies: u32,
    /// Bodies that the sequential pass sent back.
    pub propagated: u32,
    /// The longest chain of those.
    pub propagation_depth: u32,
    /// Bodies held still by [`search_limit`](crate::MovementDef::search_limit).
    pub over_search_limit: u32,
    /// Bodies sent back by [`dependencies_per_body`](crate::MovementDef::dependencies_per_body).
    pub over_dependency_limit: u32,
}

impl World {
    /// The last frame's movement events, in the same order on every machine.
    pub fn movement_events(&self) -> impl Iterator<Item = MovementEvent> + Clone + '_ {
        self.buffers.movement.events.iter(&self.store, self.stamp).flat_map(|events| events.each())
    }

    /// The work of the last frame's movement.
    pub fn movement_stats(&self) -> MovementStats {
        let (movement, mut total) = (&self.buffers.movement, MovementStats::default());
        let sums: &mut [u32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut total));
        for list in [movement.swept, movement.collided, movement.propagated] {
            for part in list.iter(&self.store, self.stamp) {
                let counts: &[u32] = bytemuck::cast_slice(core::slice::from_ref(part));
                sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
            }
        }
        total
    }
}
