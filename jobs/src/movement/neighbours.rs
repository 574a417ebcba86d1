//! Deals the bodies that a search has found to the lanes of those who looked.

use glam::Vec3;
use throng_kernels::crowd::{BodyLanes, HEADROOM, Lookers, NEIGHBOURS, Near};
use throng_kernels::lanes::prefetch;

use super::arrival::Goal;
use super::body::{Presence, Starts, level};
use super::movers::Movers;
use super::nearby::lanes_of;

/// Every body.
pub(super) struct Crowd<'a> {
    pub(super) starts: Starts<'a>,
    pub(super) presence: &'a [Presence],
    pub(super) goals: &'a [Goal],
    pub(super) movers: Movers<'a>,
}

#[inline(always)]
pub(super) fn put(lanes: &mut BodyLanes, lane: usize, row: usize, feet: Vec3, moves: bool) {
    [lanes.feet[0][lane], lanes.feet[1][lane], lanes.feet[2][lane]] = feet.into();
    lanes.key[lane] = 2 * row as u32 + u32::from(moves);
}

impl Crowd<'_> {
    /// One loop serves the whole block, because the end of a loop for each looker could not be predicted. Returns
    /// a bit for each looker that has found more than it has room for.
    #[inline(never)]
    pub(super) fn deal(&self, found: &[Near], lookers: &mut Lookers) -> u32 {
        let starts = self.starts.with_one_length();
        let mut overfull = 0;
        for near in found {
            let (lane, row) = (near.lane(), near.key());
            match lookers.found.get_mut(lookers.count[lane] as usize) {
                Some(lanes) => {
                    put(lanes, lane, row, starts.feet(row), self.movers.contains(row));
                    lookers.count[lane] += 1;
                    prefetch(&self.presence[row]);
                }
                None => overfull |= 1 << lane,
            }
        }
        lanes_of(overfull).for_each(|lane| self.deal_nearest(found, lane, lookers));
        overfull
    }

    /// Gives a looker that has found too many the nearest of those that matter to it.
    #[cold]
    fn deal_nearest(&self, found: &[Near], lane: usize, lookers: &mut Lookers) {
        let own_row = lookers.own.key[lane] as usize / 2;
        let (me, feet, slack) =
            (&self.presence[own_row], self.starts.feet(own_row), lookers.vertical_slack[lane]);
        let (mut distances, mut count) = ([0.0f32; NEIGHBOURS], 0);
        let rows = found.iter().filter(|near| near.lane() == lane).map(|near| near.key());
        for row in rows.filter(|&row| me.collides(&self.presence[row])) {
            let (other, offset) = (&self.presence[row], self.starts.feet(row) - feet);
            let (squared, radii) = (level(offset).length_squared(), me.radius + other.radius);
            let headroom = if other.claim.presses_from_above() { HEADROOM.max(slack) } else { slack };
            if offset.y >= me.height + headroom || -offset.y >= other.height + slack {
                continue;
            }
            // Ranks a big body by its surface rather than its centre, without a square root.
            let (distance, mut slot) = (squared - radii * radii, count);
            if count < NEIGHBOURS {
                count += 1;
            } else {
                slot = (1..NEIGHBOURS)
                    .fold(0, |far, slot| if distances[slot] > distances[far] { slot } else { far });
                if distance >= distances[slot] {
                    continue;
                }
            }
            distances[slot] = distance;
            put(&mut lookers.found[slot], lane, row, self.starts.feet(row), self.movers.contains(row));
        }
        lookers.count[lane] = count as u32;
    }
}
