//! The way back to its path, for a walker that a crowd has pushed behind a wall, onto another floor or back round a corner.
//!
//! It rehearses with the character controller: first the straight way on, then ways by a nearby point of its path, then winding
//! ones. It moves only when one works, so it never paces, and it thinks again only when it stands somewhere else, or once more where it is.
//!
//! | state | the walker |
//! |---|---|
//! | `RETURNING` | heads for `leg_start`, which is now the place that it chose, and goes over no deep drop |
//! | `retries` above 0 | keeps to the line from there, and touches each waypoint, until it is well past the trouble |
//! | `ON_DETOUR` | chose a place off its path, so that line is no order to go over a drop. It thinks again there |

use arrayvec::ArrayVec;
use glam::Vec3;
use throng_kernels::lanes::{max, min};
use throng_runtime::Arena;

use super::body::{Flags, Walker, length, level};
use super::drive::Walk;
use super::paths::{Link, Waypoint};
use super::probe::Probe;
use super::rehearsal::{EARLIER_LEGS, Leg, PROOF, Rehearsal, SETBACKS, SLIDES, Standing, THERE};
use super::route::{HELD_UP, nearest_on};
use crate::controller::Course;

/// How often in a row it goes back, with nobody near to blame.
pub(super) const MAX_RETRIES: u8 = 8;
/// Metres past the place that it missed, after which it takes no more care.
const WELL_PAST: f32 = 4.0;
/// After this many seconds of waiting, within this many metres of a waypoint, it tries heading for the next.
const QUEUED: f32 = 1.0;
const NEAR_CORNER: f32 = 1.5;
/// Radii from its leg to which sliding along an obstacle may have taken it.
const BESIDE: f32 = 4.0;
/// Radii from a place after which it thinks again.
const ELSEWHERE: f32 = 1.0;

impl Walker {
    /// Its present leg, and then a few before that, of a path that was given at `origin`.
    fn legs(&self, origin: Vec3, waypoints: &[Waypoint]) -> ArrayVec<Leg, { EARLIER_LEGS + 1 }> {
        let mut legs = ArrayVec::<Leg, { EARLIER_LEGS + 1 }>::new();
        for to in self.path.walk(waypoints).map(|index| waypoints[index]) {
            let from = legs.first().map_or(origin, |leg| leg.to.at);
            legs.truncate(EARLIER_LEGS);
            legs.insert(0, Leg { from, to });
            if to.next == self.following {
                break;
            }
        }
        legs
    }

    /// Metres of its path.
    fn left(&self, feet: Vec3) -> f32 {
        length(level(self.target - feet)) + self.rest
    }

    /// Whether it has thought about its way from about here.
    #[inline]
    pub(super) fn has_thought_at(&self, feet: Vec3, radius: f32) -> bool {
        self.flags.contains(Flags::THOUGHT) && length(level(feet) - self.thought_at) < ELSEWHERE * radius
    }

    /// Whether a walker that is held up has cause to [think](Self::recover), given whether it has `met_wall`.
    #[inline]
    pub(super) fn doubts_way(&self, feet: Vec3, met_wall: bool) -> bool {
        let is_queueing = self.waited > QUEUED && self.is_near_corner(feet);
        max(self.stall, self.waited) > HELD_UP && (met_wall || self.retries > 0 || is_queueing)
    }

    fn is_near_corner(&self, feet: Vec3) -> bool {
        self.following != Link::NONE && level(self.target - feet).length_squared() < NEAR_CORNER * NEAR_CORNER
    }

    /// Looks for a way back, unless the way on is open, to its waypoint or the next. Returns whether it has set out on one.
    #[cold]
    pub(super) fn recover(
        &mut self,
        start: Standing,
        origin: Vec3,
        walk: &Walk<'_>,
        probe: &Probe<'_>,
        arena: Arena<'_>,
    ) -> bool {
        let is_alone = !self.flags.contains(Flags::CROWDED);
        let is_on_its_way = self.flags.contains(Flags::RETURNING) && is_alone && self.stall <= HELD_UP;
        if self.retries >= MAX_RETRIES || !start.state.is_grounded() || is_on_its_way {
            return false;
        }
        // A rehearsal takes longer strides than a walk, and can slip past what the walker cannot.
        let is_second_thought = self.has_thought_at(start.feet, probe.radius);
        let is_baffled = self.stall >= 3.0 * HELD_UP && (is_alone || self.wall != [0; 2]);
        if is_second_thought && (!is_baffled || self.flags.contains(Flags::THOUGHT_TWICE)) {
            return false;
        }
        // An obstacle across its leg is a door to wait at, or the host's to route round.
        let feet = level(start.feet);
        let astray = length(nearest_on(self.leg_start, level(self.target), feet) - feet);
        let may_wait = self.retries == 0 && (astray < BESIDE * probe.radius || self.stall < 3.0 * HELD_UP);
        self.thought_at = feet;
        self.flags.insert(Flags::THOUGHT);
        self.flags.set(Flags::THOUGHT_TWICE, is_second_thought);
        if may_wait && probe.touches_obstacle(start.feet) {
            return false;
        }
        let has_floors = !self.flags.intersects(Flags::ANY_FLOOR | Flags::LOOSE_HEIGHTS);
        let mut rehearsal = Rehearsal {
            probe,
            arena,
            start,
            has_floors,
            is_open: None,
            aims: SLIDES,
            is_exact: is_second_thought,
        };
        let legs = self.legs(origin, walk.waypoints);
        let Some(own) = legs.first() else { return false };
        // In a crowd not everyone can touch the same corner.
        if !is_alone
            && self.is_near_corner(start.feet)
            && let Some(next) = self.following.index()
        {
            let next = Leg { from: own.to.at, to: walk.waypoints[next] };
            let proof = length(level(own.to.at) - feet) + PROOF;
            if probe.shares_floor(start.feet, own.to.at)
                && rehearsal.gets_on(start, &next, proof, Course::Stay)
            {
                self.retries = 0;
                self.aim_at(&next.to, own.to.at.with_y(start.feet.y));
                return false;
            }
        }
        // One that has failed here before trusts only a way that meets nothing.
        rehearsal.aims = if self.retries > 0 && is_alone { 1 } else { SLIDES };
        if !is_second_thought && rehearsal.finishes(start, own) {
            if self.flags.contains(Flags::ON_DETOUR) {
                self.aim_at(&own.to, own.from);
                self.flags.insert(Flags::THOUGHT);
            }
            self.retries *= u8::from(is_alone);
            self.flags.remove(Flags::RETURNING);
            return false;
        }

        // Each try goes further back than the last.
        let tries = usize::from(self.retries) + usize::from(is_second_thought);
        let nearest = 0.9 * SETBACKS[tries % SETBACKS.len()];
        // A way that meets nothing is surer than one that slides along walls.
        let by_path = [1, SLIDES].into_iter().find_map(|aims| {
            rehearsal.aims = aims;
            rehearsal.rejoin(&legs, nearest)
        });
        let is_lost = is_alone && self.stall >= 3.0 * HELD_UP;
        rehearsal.aims = if self.retries == 0 { SLIDES } else { 1 };
        let may_search = is_lost || is_second_thought || self.retries > 1;
        let found = by_path.or_else(|| {
            let winding = may_search.then(|| rehearsal.search(&legs[0])).flatten();
            Some((winding.or_else(|| rehearsal.detour(&legs))?, 0))
        });
        let Some((via, index)) = found else { return false };
        let left = self.left(start.feet);
        self.missed_at = if self.retries == 0 { left } else { min(left, self.missed_at) };
        self.retries += 1;
        self.aim_at(&legs[index].to, via);
        self.flags.insert(Flags::RETURNING | Flags::THOUGHT);
        self.flags.set(Flags::ON_DETOUR, by_path.is_none());
        self.flags.remove(Flags::THOUGHT_TWICE);
        self.stall = min(self.stall, HELD_UP);
        true
    }

    /// Books the step of a walker that is on its way back, to `leg_start`, or keeps to its leg from there. Returns
    /// whether it has come to the end of a detour, and must think again.
    pub(super) fn book_return(&mut self, feet: Vec3, radius: f32) -> bool {
        let from_start = length(self.leg_start - level(feet));
        if !self.flags.contains(Flags::RETURNING) {
            self.retries *= u8::from(self.left(feet) > self.missed_at - WELL_PAST);
        } else if from_start < THERE * radius {
            self.flags.remove(Flags::RETURNING | Flags::THOUGHT);
            self.flags.insert(Flags::TURNING);
            return self.flags.contains(Flags::ON_DETOUR);
        }
        false
    }
}
