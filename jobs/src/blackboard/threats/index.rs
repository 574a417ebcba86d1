//! Summaries of the beliefs in runs of rows, which spare searches and the merge most rows.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::cells::cell_coordinate;

use super::belief::Tag;
use crate::agents::RowOrder;
use crate::base::Faction;
use crate::blackboard::def::with_rounding_room;

pub(super) const BLOCK_ROWS: usize = RowOrder::BLOCK_ROWS;
/// Also the rows in a chunk of the merge.
pub(super) const GROUP_ROWS: usize = 64 * BLOCK_ROWS;
const STRIPS_PER_METRE: f32 = 1.0 / 16.0;

/// One bit for each strip of the ground along x and along z, wrapping after 64, and one for each faction.
///
/// Rows are only roughly in spatial order. A stray row would stretch a bounding box across the
/// world, but adds just two bits to this.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Footprint {
    x: u64,
    z: u64,
    pub(super) factions: u64,
}

impl Footprint {
    pub(super) fn around(point: Vec3, radius: f32, factions: u64) -> Self {
        let reach = with_rounding_room(radius);
        let strips = |middle: f32| {
            let first = strip(middle - reach);
            let last = strip(middle + reach);
            (u64::MAX >> (63 - last.wrapping_sub(first).min(63))).rotate_left(first)
        };
        Self { x: strips(point.x), z: strips(point.z), factions }
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.x |= other.x;
        self.z |= other.z;
        self.factions |= other.factions;
    }

    #[inline]
    pub(super) fn add_point(&mut self, x: f32, z: f32) {
        self.x |= 1u64.wrapping_shl(strip(x));
        self.z |= 1u64.wrapping_shl(strip(z));
    }

    /// Adds the places that are not free.
    #[inline]
    pub(super) fn add_held(&mut self, tags: &[Tag], x: &[f32], z: &[f32]) {
        for ((&tag, &x), &z) in tags.iter().zip(x).zip(z) {
            let held = u64::from(tag != Tag::FREE);
            let [x, z] = [x, z].map(|metres| held.wrapping_shl(strip(metres)));
            self.add(Self { x, z, factions: tag.faction_bit() });
        }
    }

    pub(super) fn holds(&self, other: Self) -> bool {
        other.x & !self.x | other.z & !self.z | other.factions & !self.factions == 0
    }

    #[inline]
    pub(super) fn meets(&self, other: Self) -> bool {
        (self.x & other.x != 0) & (self.z & other.z != 0) & (self.factions & other.factions != 0)
    }
}

#[inline]
fn strip(metres: f32) -> u32 {
    cell_coordinate(metres, STRIPS_PER_METRE) as u32
}

/// What a block of rows holds. It only grows, until the merge reviews the block and takes it again.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Block {
    pub(super) footprint: Footprint,
    /// The time of the next review, in ticks. None of its beliefs is forgotten before then.
    pub(super) review_at: u64,
    /// How many beliefs. Exact at the end of a frame.
    pub(super) held: u32,
    /// Its beliefs are on the shelves below this.
    pub(super) shelves: u32,
}

impl Block {
    #[inline]
    pub(super) fn note(&mut self, shelf: usize, faction: Faction, x: f32, z: f32) {
        self.footprint.add_point(x, z);
        self.footprint.factions |= 1 << faction.0;
        self.shelves = self.shelves.max(shelf as u32 + 1);
    }

    /// Has the next merge review it.
    pub(super) fn expire(&mut self) {
        self.review_at = 0;
    }

    /// Covers any row of `other` too.
    pub(super) fn take_in(&mut self, other: &Self) {
        self.footprint.add(other.footprint);
        self.shelves = self.shelves.max(other.shelves);
        self.expire();
    }
}
