//! A summary of where the beliefs in a run of rows lie.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::cells::cell_coordinate;

use super::Tag;

pub(super) const BLOCK_ROWS: usize = 64;
/// Also the rows in a chunk of the merge.
pub(super) const GROUP_ROWS: usize = 2048;
const STRIPS_PER_METRE: f32 = 1.0 / 32.0;

/// One bit for each strip of the ground along x and along z, wrapping after 64, and one for each faction.
///
/// Rows are only roughly in spatial order. A stray row would stretch a bounding box across the
/// world, but adds just two bits to this.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Footprint {
    x: u64,
    z: u64,
    pub(super) factions: u64,
}

impl Footprint {
    #[inline]
    pub(super) fn of(tags: &[Tag], x: &[f32], z: &[f32]) -> Self {
        let mut footprint = Self::default();
        for ((&tag, &x), &z) in tags.iter().zip(x).zip(z) {
            let held = u64::from(tag != Tag::FREE);
            footprint.x |= held.wrapping_shl(strip(x));
            footprint.z |= held.wrapping_shl(strip(z));
            footprint.factions |= tag.faction_bit();
        }
        footprint
    }

    pub(super) fn around(point: Vec3, radius: f32, factions: u64) -> Self {
        let reach = crate::blackboard::def::with_rounding_room(radius);
        let strips = |middle: f32| {
            let first = strip(middle - reach);
            let last = strip(middle + reach);
            (u64::MAX >> (63 - last.wrapping_sub(first).min(63))).rotate_left(first)
        };
        Self { x: strips(point.x), z: strips(point.z), factions }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { x: self.x | other.x, z: self.z | other.z, factions: self.factions | other.factions }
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
