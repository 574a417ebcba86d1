//! What a perceiver holds from frame to frame: its watch list, and its memories.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::sight::{OCCLUDERS, Occluder, PackedVelocity, WatchBlock, WatchState};

use super::MemorySource;
use super::moment::Moment;
use super::profiles::Eyes;
use crate::base::AgentId;
use crate::level::Blocker;

/// The steps of a stored awareness from 0 to 1.
pub(super) const AWARENESS_STEPS: f32 = 65535.0;

#[inline]
pub(super) fn awareness_steps(level: f32) -> u16 {
    (level * AWARENESS_STEPS + 0.5) as u16
}

/// One row of the perceivers table: a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Perceiver {
    /// Its place in the pool of [`Eyes`].
    pub eyes: u32,
    /// The low bits of the frame in which its last finished look began. Until then, when it was added.
    pub looked_frame: u32,
    pub looked_at: Moment,
    /// The length of its watch list.
    pub watched: u32,
    pub flags: u32,
    /// The rays that a look is expected to take.
    pub cost: u32,
    /// Metres: where its next search starts.
    pub radius: f32,
    /// What last blocked it, if the host's physics answered.
    pub hint: Blocker,
    pub occluders: [Occluder; OCCLUDERS],
}

impl Perceiver {
    pub const HAS_LOOKED: u32 = 1;
    pub const BOOSTED: u32 = 2;
    /// Its last look ran out of rays, and its [`Progress`](super::budget::Progress) says where.
    pub const UNFINISHED: u32 = 4;

    #[inline]
    pub fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u32, on: bool) {
        self.flags = self.flags & !flag | (flag * u32::from(on));
    }
}

/// One entry of a watch list.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    pub target: AgentId,
    pub state: WatchState,
    pub position: Vec3,
    pub velocity: PackedVelocity,
}

impl Watch {
    #[inline]
    pub fn read(list: &[WatchBlock], entry: usize) -> Self {
        let block = &list[entry / 8];
        let lane = entry % 8;
        Self {
            target: bytemuck::cast(block.id.each_ref().map(|words| words[lane])),
            state: block.state[lane],
            position: block.feet.each_ref().map(|axis| axis[lane]).into(),
            velocity: block.velocity[lane],
        }
    }

    pub fn write(&self, list: &mut [WatchBlock], entry: usize) {
        let block = &mut list[entry / 8];
        let lane = entry % 8;
        let id: [u32; 2] = bytemuck::cast(self.target);
        block.id.iter_mut().zip(id).for_each(|(words, word)| words[lane] = word);
        block.feet.iter_mut().zip(self.position.to_array()).for_each(|(axis, value)| axis[lane] = value);
        block.state[lane] = self.state;
        block.velocity[lane] = self.velocity;
    }

    #[inline]
    pub fn is_seen(&self) -> bool {
        self.state.visible > 0
    }
}

/// A target that a perceiver knows of but does not see. All zeros is an empty slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Remembered {
    /// [`AgentId::NONE`] for a report with no source.
    pub target: AgentId,
    pub position: Vec3,
    pub velocity: PackedVelocity,
    /// When it was lost, heard or felt.
    pub since: Moment,
    /// At that moment.
    pub awareness: u16,
    /// A [`MemorySource`].
    pub source: u8,
    pub priority: u8,
}

impl Remembered {
    #[inline]
    pub fn lost(watch: &Watch, priority: bool, now: Moment) -> Self {
        Self {
            target: watch.target,
            position: watch.position,
            velocity: watch.velocity,
            since: now,
            awareness: watch.state.awareness,
            source: MemorySource::Sight as u8,
            priority: priority.into(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        (self.target == AgentId::NONE) & (self.source == MemorySource::Sight as u8)
    }

    #[inline]
    pub fn is_of(&self, target: AgentId) -> bool {
        self.target == target && !self.is_empty()
    }

    pub fn awareness_at(&self, now: Moment, eyes: &Eyes) -> f32 {
        let decay = now.seconds_since(self.since) / eyes.def.calm_seconds.max(1e-6);
        (f32::from(self.awareness) / AWARENESS_STEPS - decay).max(0.0)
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
        let found = self.slots.iter_mut().find(|memory| memory.is_of(target));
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
        let old = core::mem::replace(slot, memory);
        (!old.is_empty()).then_some(old.target)
    }
}
