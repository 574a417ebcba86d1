//! Paths, as linked lists in one pool, so that a long path can use the room that short ones leave.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::lanes::{max, min};

use super::body::{length, level};

/// A place in the pool plus one, or 0 for none.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Link(u32);

impl Link {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }

    /// The places of the list that starts here.
    pub(super) fn walk(self, waypoints: &[Waypoint]) -> impl Iterator<Item = usize> {
        core::iter::successors(self.index(), |&index| waypoints[index].next.index())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Waypoint {
    pub(super) at: Vec3,
    /// Metres past it within which a walker must be able to stop, to take the corners ahead and the end.
    pub(super) room: f32,
    /// The length of the path after it.
    pub(super) rest: f32,
    pub(super) next: Link,
}

/// The bookkeeping of the pool. Only the host's calls change it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pool {
    free: Link,
    /// Places from here on have never been used, so growing the pool needs no work.
    pub(super) touched: u32,
    pub(super) in_use: u32,
}

impl Pool {
    /// Stores `points`, for which there must be room, for a walker at `from` that may swing `swing` metres wide.
    pub(super) fn store(
        &mut self,
        waypoints: &mut [Waypoint],
        from: Vec3,
        points: &[Vec3],
        swing: f32,
    ) -> Link {
        self.in_use += points.len() as u32;
        points.iter().enumerate().rev().fold(Link::NONE, |next, (place, &at)| {
            let mut waypoint = Waypoint { at, room: 0.0, rest: 0.0, next };
            if let Some(after) = next.index().map(|index| waypoints[index]) {
                let before = place.checked_sub(1).map_or(from, |place| points[place]);
                let leg = length(level(after.at - at));
                waypoint.rest = after.rest + leg;
                waypoint.room = min(corner_room([before, at, after.at], swing), after.room + leg);
            }
            let link = match self.free.index() {
                Some(index) => core::mem::replace(&mut self.free, waypoints[index].next),
                None => {
                    self.touched += 1;
                    Link(self.touched)
                }
            };
            waypoints[link.0 as usize - 1] = waypoint;
            link
        })
    }

    pub(super) fn release(&mut self, waypoints: &mut [Waypoint], path: Link) {
        if let Some((before_last, last)) = path.walk(waypoints).enumerate().last() {
            waypoints[last].next = core::mem::replace(&mut self.free, path);
            self.in_use -= before_last as u32 + 1;
        }
    }
}

/// The braking distance of the highest speed at which a corner can be taken: half of the radius of the turn.
fn corner_room([before, at, after]: [Vec3; 3], swing: f32) -> f32 {
    let legs = [level(at - before), level(after - at)];
    let [inward, onward] = legs.map(length);
    if min(inward, onward) < 1e-4 {
        return f32::MAX;
    }
    let turn = length(legs[1] / onward - legs[0] / inward);
    0.5 * min(swing, 0.5 * (inward + onward)) / max(turn, 1e-9)
}
