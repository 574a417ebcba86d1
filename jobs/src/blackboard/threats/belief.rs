//! How beliefs are stored, read and written. A *place* is an index into their columns.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{JobContext, Store};

use super::Threats;
use super::footprint::{BLOCK_ROWS, Footprint, GROUP_ROWS};
use crate::base::{Faction, set_bits};
use crate::blackboard::Blackboard;
use crate::inputs::StageFrame;
use crate::sight::MemorySource;

pub(super) const TICKS_PER_SECOND: f32 = 4096.0;

/// Simulated time in ticks, in the upper 24 bits. It wraps after 4,096 s, which no belief lives to see.
#[derive(Clone, Copy)]
pub(super) struct Clock(u32);

impl Clock {
    pub(super) fn at(seconds: f64) -> Self {
        Self(((seconds * f64::from(TICKS_PER_SECOND)) as u64 as u32) << 8)
    }

    pub(super) fn back(self, seconds: f32) -> Self {
        Self(self.0.wrapping_sub(Self::at(seconds.into()).0))
    }
}

/// When a belief was formed, whose it is (6 bits) and its source (2 bits). Zero marks a free place.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Tag(u32);

impl Tag {
    pub(super) const FREE: Self = Self(0);

    #[inline]
    pub(super) fn new(now: Clock, faction: Faction, source: MemorySource) -> Self {
        Self(now.0 | u32::from(faction.0) << 2 | (source as u32 + 1))
    }

    #[inline]
    pub(super) fn faction(self) -> Faction {
        Faction(self.0 as u8 >> 2)
    }

    /// Its faction's bit, or 0 if it is free.
    #[inline]
    pub(super) fn faction_bit(self) -> u64 {
        u64::from(self != Self::FREE) << self.faction().0
    }

    pub(super) fn source(self) -> MemorySource {
        MemorySource::from_code((self.0 & 3).saturating_sub(1))
    }

    #[inline]
    pub(super) fn age_ticks(self, now: Clock) -> u32 {
        (now.0 | 0xff).wrapping_sub(self.0) >> 8
    }
}

/// The part of a belief that searches need not read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Detail {
    pub(super) y: f32,
    pub(super) velocity: Vec3,
}

/// Every belief, for reading.
#[derive(Clone, Copy)]
pub struct Beliefs<'a> {
    per_row: usize,
    pub(super) tags: &'a [Tag],
    pub x: &'a [f32],
    pub z: &'a [f32],
    pub(super) details: &'a [Detail],
    blocks: &'a [Footprint],
    groups: &'a [Footprint],
}

impl<'a> Beliefs<'a> {
    pub(super) fn between_frames(threats: &Threats, store: &'a Store) -> Self {
        let rows = store.rows(threats.agents);
        Self {
            per_row: threats.per_row,
            tags: store.get(threats.tags),
            x: store.get(threats.x),
            z: store.get(threats.z),
            details: store.get(threats.details),
            blocks: &store.get(threats.blocks)[..rows.div_ceil(BLOCK_ROWS)],
            groups: &store.get(threats.groups)[..rows.div_ceil(GROUP_ROWS)],
        }
    }

    pub fn in_job(threats: &Threats, job: &'a JobContext<'_>) -> Self {
        let rows = job.rows(threats.agents);
        Self {
            per_row: threats.per_row,
            tags: job.read(threats.tags),
            x: job.read(threats.x),
            z: job.read(threats.z),
            details: job.read(threats.details),
            blocks: &job.read(threats.blocks)[..rows.div_ceil(BLOCK_ROWS)],
            groups: &job.read(threats.groups)[..rows.div_ceil(GROUP_ROWS)],
        }
    }

    /// The row of the agent that the belief is about.
    #[inline]
    pub fn row(&self, place: usize) -> usize {
        (place as u32 / self.per_row as u32) as usize
    }

    #[inline]
    pub fn position(&self, place: usize) -> Vec3 {
        Vec3::new(self.x[place], self.details[place].y, self.z[place])
    }

    /// The bit of the faction that holds the belief, or 0 for a free place.
    #[inline]
    pub fn faction_bit(&self, place: usize) -> u64 {
        self.tags[place].faction_bit()
    }

    #[inline]
    pub fn find(&self, row: usize, faction: Faction) -> Option<usize> {
        (row * self.per_row..(row + 1) * self.per_row)
            .find(|&place| self.faction_bit(place) == 1 << faction.0)
    }

    /// The factions that may know of any threat.
    pub fn factions(&self) -> u64 {
        self.groups.iter().fold(0, |factions, group| factions | group.factions)
    }

    /// Rising runs of places that hold, among others, every belief of `factions` within `radius` of `point`.
    #[inline]
    pub fn runs_near(
        self,
        point: Vec3,
        radius: f32,
        factions: u64,
    ) -> impl Iterator<Item = Range<usize>> + use<'a> {
        const BLOCKS: usize = GROUP_ROWS / BLOCK_ROWS;
        let area = Footprint::around(point, radius, factions);
        let per_block = BLOCK_ROWS * self.per_row;
        let groups = self.groups.iter().zip(self.blocks.chunks(BLOCKS)).enumerate();
        let blocks =
            groups.filter(move |(_, (group, _))| group.meets(area)).flat_map(move |(group, (_, blocks))| {
                // A mask first, so that only the blocks that match cost a branch.
                let met = blocks.iter().rev().fold(0, |met, block| met << 1 | u64::from(block.meets(area)));
                set_bits(met).map(move |block| group * BLOCKS + block)
            });
        blocks.map(move |block| block * per_block..self.tags.len().min((block + 1) * per_block))
    }
}

/// The beliefs of one chunk's rows, for writing.
pub(super) struct BeliefWriter<'a> {
    pub(super) per_row: usize,
    pub(super) tags: &'a mut [Tag],
    pub(super) x: &'a mut [f32],
    pub(super) z: &'a mut [f32],
    details: &'a mut [Detail],
    now: Clock,
    memory_ticks: u32,
    /// Beliefs pushed out before their time.
    pub(super) displaced: u32,
}

impl<'a> BeliefWriter<'a> {
    pub(super) fn new(stage: &Blackboard, job: &'a JobContext<'_>, frame: &StageFrame<'_>) -> Self {
        let threats = &stage.state.threats;
        Self {
            per_row: threats.per_row,
            tags: job.write(threats.tags),
            x: job.write(threats.x),
            z: job.write(threats.z),
            details: job.write(threats.details),
            // The frame's end, so that news of the last frame has age 0.
            now: Clock::at(frame.time + f64::from(frame.dt)),
            // A tick short, so that a sum of rounded time steps does not arrive a frame late.
            memory_ticks: ((stage.def.memory_seconds * TICKS_PER_SECOND) as u32).max(2) - 1,
            displaced: 0,
        }
    }

    #[inline(always)]
    pub(super) fn believe(
        &mut self,
        row: usize,
        faction: Faction,
        source: MemorySource,
        position: Vec3,
        velocity: Vec3,
    ) {
        let mut place = row * self.per_row;
        if self.tags[place].faction_bit() != 1 << faction.0 {
            place = self.place_for(place..place + self.per_row, faction);
        }
        self.tags[place] = Tag::new(self.now, faction, source);
        self.x[place] = position.x;
        self.z[place] = position.z;
        self.details[place] = Detail { y: position.y, velocity };
    }

    /// The faction's own place, else a free one, else the one with the oldest news.
    fn place_for(&mut self, places: Range<usize>, faction: Faction) -> usize {
        let mut oldest = places.start;
        let mut oldest_age = 0;
        for place in places {
            let tag = self.tags[place];
            if tag.faction_bit() == 1 << faction.0 {
                return place;
            }
            let age = if tag == Tag::FREE { u32::MAX } else { tag.age_ticks(self.now) };
            if age > oldest_age {
                oldest = place;
                oldest_age = age;
            }
        }
        self.displaced += u32::from(oldest_age < self.memory_ticks);
        oldest
    }

    /// Frees the places whose time is up, and counts the rest.
    pub(super) fn forget_old(&mut self) -> u32 {
        let mut kept = 0;
        for tag in self.tags.iter_mut() {
            *tag = if tag.age_ticks(self.now) < self.memory_ticks { *tag } else { Tag::FREE };
            kept += u32::from(*tag != Tag::FREE);
        }
        kept
    }
}
