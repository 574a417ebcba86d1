//! Bodies that have been put on top of dozens of others.
//!
//! Testing every pair of a pile would cost the square of its size, and would lock its middle. So its members pass
//! through each other, and each drifts off at a velocity of its own, until it is nearly clear. Against every other
//! body, and the level, they collide as usual.

use glam::Vec2;

use super::body::{Claim, level};
use super::nearby::Finder;
use super::neighbours::Crowd;

/// A body that overlaps this many others is in a pile,
const ENTERS_AT: usize = 64;
/// until it overlaps fewer than this many.
const LEAVES_BELOW: usize = 3;
/// The bodies round one that are looked at, at most, to decide that.
const MOST_TESTED: usize = 4096;

impl Crowd<'_> {
    /// Whether the body belongs in a pile, given whether it `is_piled` now.
    #[inline(never)]
    pub(super) fn piles_up(&self, finder: &Finder<'_>, row: usize, is_piled: bool) -> bool {
        let enough = if is_piled { LEAVES_BELOW } else { ENTERS_AT };
        let me = &self.presence[row];
        let feet = self.starts.feet(row);
        let mut overlaps = 0;
        let mut tested = 0;
        finder.any_within(level(feet), me.radius, &mut |other_row, squared| {
            let other = &self.presence[other_row];
            let rise = self.starts.feet(other_row).y - feet.y;
            let radii = me.radius + other.radius;
            let is_level = rise < me.height && -rise < other.height;
            overlaps +=
                usize::from(other_row != row && squared < radii * radii && is_level && me.collides(other));
            tested += 1;
            overlaps == enough || tested == MOST_TESTED
        });
        overlaps == enough
    }
}

/// A point of the unit disc. Those of different bodies are spread evenly over it, so a pile thins evenly.
pub(super) fn drift(claim: Claim) -> Vec2 {
    let mut bits = claim.rank().to_bits();
    loop {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x9e37_79b9);
        let point = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)) * (1.0 / 32768.0);
        if (0.01..=1.0).contains(&point.length_squared()) {
            return point;
        }
    }
}
