//! How beliefs are stored and read.

use core::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Vec3;
use throng_runtime::Source;

use super::index::{BLOCK_ROWS, Block, Footprint, GROUP_ROWS};
use super::{SHELVES, Threats, width_log2};
use crate::base::{Faction, set_bits};
use crate::sight::MemorySource;

pub(super) const TICKS_PER_SECOND: f32 = 4096.0;

/// Simulated time in ticks.
#[derive(Clone, Copy)]
pub(super) struct Clock(pub(super) u64);

impl Clock {
    pub(super) fn at(seconds: f64) -> Self {
        Self((seconds * f64::from(TICKS_PER_SECOND)) as u64)
    }

    pub(super) fn back(self, seconds: f32) -> Self {
        Self(self.0.wrapping_sub(Self::at(seconds.into()).0))
    }

    /// In the upper 24 bits. It wraps after 4,096 s, which no belief lives to see.
    #[inline]
    fn packed(self) -> u32 {
        (self.0 as u32) << 8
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
        Self(now.packed() | u32::from(faction.0) << 2 | (source as u32 + 1))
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
        (now.packed() | 0xff).wrapping_sub(self.0) >> 8
    }
}

/// Where a belief lies: its shelf in the top four bits, and its index in that shelf's columns below.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Place(pub u32);

impl Place {
    #[inline]
    pub(super) fn new(shelf: usize, index: usize) -> Self {
        Self((shelf << 28 | index) as u32)
    }

    /// A row's places on the first `shelves`, in rising order.
    #[inline]
    pub(super) fn of_row(shelves: usize, row: usize) -> impl Iterator<Item = Self> + Clone {
        (0..(1usize << shelves) / 2).map(move |rank| {
            let shelf = (usize::BITS - rank.leading_zeros()) as usize;
            Self::new(shelf, (row << width_log2(shelf)) + rank - (1 << shelf) / 2)
        })
    }

    #[inline]
    pub(super) fn shelf(self) -> usize {
        (self.0 >> 28) as usize
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        (self.0 & ((1 << 28) - 1)) as usize
    }

    /// The row of the agent that the belief is about.
    #[inline]
    pub fn row(self) -> usize {
        self.index() >> width_log2(self.shelf())
    }
}

/// Up to [`Beliefs::LONGEST_RUN`] consecutive places.
pub struct Run<'a> {
    pub first: Place,
    /// 0 for a free place.
    pub tags: &'a [u32],
    pub axes: [&'a [f32]; 3],
}

/// Every belief, for reading.
pub struct Beliefs<'a> {
    rows: usize,
    tags: [&'a [Tag]; SHELVES],
    axes: [[&'a [f32]; 3]; SHELVES],
    blocks: &'a [Block],
    groups: &'a [Footprint],
}

impl<'a> Beliefs<'a> {
    pub const LONGEST_RUN: usize = BLOCK_ROWS << (SHELVES - 2);

    /// `rows` is the number of agents.
    pub fn new(threats: &Threats, source: &'a impl Source, rows: usize) -> Self {
        let mut beliefs = Self {
            rows,
            tags: [&[]; SHELVES],
            axes: [[&[]; 3]; SHELVES],
            blocks: &source.slice(threats.blocks)[..rows.div_ceil(BLOCK_ROWS)],
            groups: &source.slice(threats.groups)[..rows.div_ceil(GROUP_ROWS)],
        };
        for (number, shelf) in threats.shelves.iter().enumerate() {
            beliefs.tags[number] = source.slice(shelf.tags);
            if beliefs.tags[number].is_empty() {
                break;
            }
            beliefs.axes[number] = shelf.axes.map(|axis| source.slice(axis));
        }
        beliefs
    }

    pub(super) fn shelves_with_room(&self) -> usize {
        self.tags.iter().take_while(|tags| !tags.is_empty()).count()
    }

    #[inline]
    pub(super) fn tag(&self, place: Place) -> Tag {
        self.tags[place.shelf()][place.index()]
    }

    #[inline]
    pub fn position(&self, place: Place) -> Vec3 {
        self.axes[place.shelf()].map(|axis| axis[place.index()]).into()
    }

    /// The bit of the faction that holds the belief, or 0 for a free place.
    #[inline]
    pub fn faction_bit(&self, place: Place) -> u64 {
        self.tag(place).faction_bit()
    }

    #[inline]
    pub(super) fn held_on(&self, shelves: usize, row: usize) -> impl Iterator<Item = Place> {
        Place::of_row(shelves, row).filter(|&place| self.tag(place) != Tag::FREE)
    }

    /// The beliefs about one agent, in rising order.
    #[inline]
    pub fn about(&self, row: usize) -> impl Iterator<Item = Place> {
        self.held_on(self.blocks[row / BLOCK_ROWS].shelves as usize, row)
    }

    #[inline]
    pub fn find(&self, row: usize, faction: Faction) -> Option<Place> {
        self.about(row).find(|&place| self.tag(place).faction() == faction)
    }

    /// The factions that may know of any threat.
    pub fn factions(&self) -> u64 {
        self.groups.iter().fold(0, |factions, group| factions | group.factions)
    }

    /// Rising blocks of rows that hold, among others, every belief of `factions` within `radius` of `point`.
    #[inline]
    pub fn rows_near(
        &self,
        point: Vec3,
        radius: f32,
        factions: u64,
    ) -> impl Iterator<Item = Range<usize>> + use<'a> {
        const BLOCKS: usize = GROUP_ROWS / BLOCK_ROWS;
        let rows = self.rows;
        let area = Footprint::around(point, radius, factions);
        let groups = self.groups.iter().zip(self.blocks.chunks(BLOCKS)).enumerate();
        let blocks =
            groups.filter(move |(_, (group, _))| group.meets(area)).flat_map(move |(group, (_, blocks))| {
                // A mask first, so that only the blocks that match cost a branch.
                let met = blocks
                    .iter()
                    .rev()
                    .fold(0, |met, block| met << 1 | u64::from(block.footprint.meets(area)));
                set_bits(met).map(move |block| group * BLOCKS + block)
            });
        blocks.map(move |block| block * BLOCK_ROWS..rows.min((block + 1) * BLOCK_ROWS))
    }

    /// The places of one block of rows, on each shelf that it uses.
    #[inline]
    pub fn runs(&self, rows: Range<usize>) -> impl Iterator<Item = Run<'a>> {
        (0..self.blocks[rows.start / BLOCK_ROWS].shelves as usize).map(move |shelf| {
            let places = rows.start << width_log2(shelf)..rows.end << width_log2(shelf);
            let [x, y, z] = self.axes[shelf];
            Run {
                first: Place::new(shelf, places.start),
                tags: cast_slice(&self.tags[shelf][places.clone()]),
                axes: [&x[places.clone()], &y[places.clone()], &z[places]],
            }
        })
    }
}
