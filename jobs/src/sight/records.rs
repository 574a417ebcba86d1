//! What a perceiver holds from frame to frame.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::cull::PackedVelocity;

use super::MemorySource;
use super::packed::{Awareness, Moment};
use super::profiles::Eyes;
use crate::base::AgentId;
use crate::level::Blocker;

/// One row of the perceivers table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Perceiver {
    /// Its place in the pool of [`Eyes`].
    pub eyes: u32,
    /// The low bits of the frame in which its last finished look began. Until then, when it was added.
    pub looked_frame: u32,
    pub looked_at: Moment,
    /// The rays that its last cull asked for. Kept only under a budget of rays.
    pub cost: u16,
    /// Where its next search starts, in 255ths of its range; 0 for no guess.
    pub reach: u8,
    pub flags: u8,
}

impl Perceiver {
    pub const HAS_LOOKED: u8 = 1;
    pub const BOOSTED: u8 = 2;

    #[inline]
    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// A target that a perceiver follows. All zeros is an empty slot. A target keeps its slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Watch {
    pub target: AgentId,
    /// While seen, the bits of its position at the last check. While hidden, the first is what blocked it.
    trace: [u32; 3],
    pub velocity: PackedVelocity,
    /// While seen. Otherwise it decays in the [`Remembered`] entry.
    pub awareness: Awareness,
    /// Points that the last check reached, and points that it tried: none until the first.
    pub visible: u8,
    pub points: u8,
}

impl Watch {
    #[inline]
    pub fn unchecked(target: AgentId) -> Self {
        Self { target, ..Self::default() }
    }

    #[inline]
    pub fn hidden(target: AgentId, points: u8, blocker: Blocker) -> Self {
        Self { target, trace: [blocker.0, 0, 0], points, ..Self::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.target == AgentId::NONE
    }

    #[inline]
    pub fn is_seen(&self) -> bool {
        self.visible > 0
    }

    #[inline]
    pub fn position(&self) -> Vec3 {
        bytemuck::cast(self.trace)
    }

    #[inline]
    pub fn set_position(&mut self, position: Vec3) {
        self.trace = bytemuck::cast(position);
    }

    #[inline]
    pub fn last_blocker(&self) -> Blocker {
        Blocker(core::hint::select_unpredictable(self.is_seen(), 0, self.trace[0]))
    }
}

/// A target that a perceiver knows of but does not see. All zeros is an empty slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Remembered {
    pub target: AgentId,
    pub position: Vec3,
    pub velocity: PackedVelocity,
    /// When it was lost, heard or felt.
    pub since: Moment,
    /// At that moment.
    pub awareness: Awareness,
    /// A [`MemorySource`].
    pub source: u8,
    pub priority: u8,
}

impl Remembered {
    #[inline]
    pub fn lost(watch: &Watch, priority: bool, now: Moment) -> Self {
        Self {
            target: watch.target,
            position: watch.position(),
            velocity: watch.velocity,
            since: now,
            awareness: watch.awareness,
            source: MemorySource::Sight as u8,
            priority: priority.into(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.target == AgentId::NONE
    }

    pub fn awareness_at(&self, now: Moment, eyes: &Eyes) -> f32 {
        let decay = now.seconds_since(self.since) / eyes.def.calm_seconds.max(1e-6);
        (self.awareness.get() - decay).max(0.0)
    }
}

/// One perceiver's memories.
pub(super) struct Memories<'a> {
    pub slots: &'a mut [Remembered],
    /// No later than when the first of them runs out.
    pub next_expiry: &'a mut Moment,
    pub eyes: &'a Eyes,
}

impl Memories<'_> {
    /// Removes the memory of `target`, and returns what is left of its awareness.
    #[inline]
    pub fn take(&mut self, target: AgentId, now: Moment) -> f32 {
        let found = self.slots.iter_mut().find(|memory| memory.target == target);
        found.map_or(0.0, |memory| core::mem::take(memory).awareness_at(now, self.eyes))
    }

    /// Stores a memory of a target that has none, and returns the target that is forgotten for it, if any.
    #[inline]
    pub fn insert(&mut self, memory: Remembered) -> Option<AgentId> {
        // Empty slots go first, then ordinary targets, oldest first.
        let claim = |held: &Remembered| {
            let rank = u64::from(!held.is_empty()) + u64::from(held.priority);
            rank << 32 | u64::from(!memory.since.ticks_since(held.since))
        };
        let slot = self.slots.iter_mut().min_by_key(|held| claim(held))?;
        if slot.priority > memory.priority {
            return Some(memory.target);
        }
        *self.next_expiry = self.next_expiry.earlier(memory.since.after(self.eyes.def.memory_seconds));
        Some(core::mem::replace(slot, memory).target).filter(|&target| target != AgentId::NONE)
    }
}
