//! Paths, as linked lists in one pool, so that a long path can use the room that short ones leave.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::body::level;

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
    pub(super) at: Vec2,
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
    /// Stores `points`, for which there must be room.
    pub(super) fn store(&mut self, waypoints: &mut [Waypoint], points: &[Vec3]) -> Link {
        self.in_use += points.len() as u32;
        points.iter().rev().fold(Link::NONE, |next, &point| {
            let link = match self.free.index() {
                Some(index) => core::mem::replace(&mut self.free, waypoints[index].next),
                None => {
                    self.touched += 1;
                    Link(self.touched)
                }
            };
            waypoints[link.0 as usize - 1] = Waypoint { at: level(point), next };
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
