//! A walker's place on its path: passing waypoints, and whether it is getting anywhere.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};

use super::MovementDef;
use super::body::{Flags, Order, Walker, length, level};
use super::drive::Walk;
use super::paths::Waypoint;
use super::probe::Probe;
use super::recovery::MAX_RETRIES;
use super::rehearsal::THERE;

/// Seconds of stall after which a walker tries something else: settles for being near, or goes back.
pub(super) const HELD_UP: f32 = 0.3;
/// A walker that covers less than this part of its commanded distance is getting nowhere.
const SLOWEST_PROGRESS: f32 = 0.2;
/// Metres. A waypoint that a walker has been carried past is not gone back for, within this distance.
const OVERSHOOT: f32 = 1.5;
/// Metres beyond a waypoint that must be clear of walls for its corner to be cut.
const LOOK_PAST: f32 = 1.0;

impl Walker {
    pub(super) fn aim_at(&mut self, waypoint: &Waypoint, from: Vec3) {
        self.target = waypoint.at;
        self.following = waypoint.next;
        self.room = waypoint.room;
        self.rest = waypoint.rest;
        self.leg_start = level(from);
        self.leg_height = from.y;
        self.flags.remove(Flags::RECOVERY);
        self.flags.insert(Flags::TURNING);
    }

    /// Moves on from every waypoint but the last that a step from `start` to `end` has passed. Returns whether it has
    /// stopped at one that is on another floor, and should look for a way there.
    #[inline]
    pub(super) fn pass_waypoints(
        &mut self,
        start: Vec2,
        end: Vec3,
        walk: &Walk<'_>,
        probe: &Probe<'_>,
    ) -> bool {
        // Cutting a corner may be how it came to miss its way.
        let takes_care = self.retries > 0 && self.stall <= HELD_UP;
        let near = if takes_care { THERE * probe.radius } else { walk.def.waypoint_distance };
        // Whether a waypoint follows is hard to predict, and being near one is not.
        while let squared =
            nearest_on(start, level(end), level(self.target)).distance_squared(level(self.target))
            && squared < max(near * near, OVERSHOOT * OVERSHOOT)
            && let Some(next) = self.following.index()
        {
            let next = &walk.waypoints[next];
            let here = level(self.target);
            let inward = here - self.leg_start;
            let onward = level(next.at) - here;
            let past = level(end) - here;
            let carried_past = past.dot(inward) > 0.0 && past.dot(onward) > 0.0;
            let miss = libm::sqrtf(squared);
            if miss >= near && !carried_past {
                break;
            }
            // A body that covers a waypoint is on its side of every wall, but a sharp turn may lead back behind one.
            let covers = miss < probe.radius && (carried_past || inward.dot(onward) > 0.0);
            if !covers && miss > 0.5 * min(near, probe.radius) {
                let way = (next.at - end).with_y(next.at.y - self.target.y);
                if !probe.reaches(end, end + way * min((miss + LOOK_PAST) / length(level(way)), 1.0)) {
                    break;
                }
            }
            let is_level = (self.target.y - end.y).abs() <= 0.5 * probe.height;
            let may_be_astray = !is_level
                && !self.flags.intersects(Flags::ANY_FLOOR | Flags::LOOSE_HEIGHTS)
                && self.retries < MAX_RETRIES;
            if may_be_astray && miss >= near {
                break;
            }
            let shares_floor = probe.shares_floor(end, self.target);
            if may_be_astray && !shares_floor && !self.has_thought_at(end, probe.radius) {
                return true;
            }
            self.flags.set(Flags::LOOSE_HEIGHTS, !is_level);
            // The next leg starts on the waypoint's floor, even for one who passes over it.
            self.aim_at(next, if shares_floor { self.target.with_y(end.y) } else { self.target });
        }
        false
    }

    /// Books a step that took `seconds`, where `progress` is the part of the commanded distance that it covered.
    /// Returns whether the walker has just become stuck.
    #[inline]
    pub(super) fn book_progress(&mut self, progress: f32, seconds: f32, def: &MovementDef) -> bool {
        // Linear in the progress, so that shuffling to and fro counts as standing still.
        let stall = self.stall + seconds * (1.0 - min(max(progress, -1.0), 1.0) * (1.0 / SLOWEST_PROGRESS));
        self.stall = min(max(stall, 0.0), max(def.stuck_seconds, 4.0 * HELD_UP));
        let stuck = stall >= def.stuck_seconds || (stall > 0.0 && self.flags.contains(Flags::STUCK));
        self.flags.update(Flags::STUCK, stuck)
    }

    /// Keeps the normal of a wall that the last step met. See `AvoidBlock::wall` for its two lengths.
    #[inline]
    pub(super) fn note_wall(&mut self, met: Option<[i16; 2]>, sent_back: bool) {
        let faint = |normal: [i16; 2]| normal.map(|part| part / 8);
        self.wall = match met {
            Some(normal) if sent_back => normal,
            Some(normal) => faint(normal),
            None if self.stall == 0.0 => [0; 2],
            // It is still edging round somebody, and must not turn back towards the wall.
            None if self.wall.iter().any(|part| part.unsigned_abs() > 4096) => faint(self.wall),
            None => self.wall,
        };
    }

    /// The point of its leg that is `metres` on from where it is abreast of it.
    pub(super) fn along_leg(&self, feet: Vec2, metres: f32) -> Vec2 {
        let abreast = nearest_on(self.leg_start, level(self.target), feet);
        let way = level(self.target) - abreast;
        abreast + way * min(metres / max(length(way), 1e-6), 1.0)
    }

    /// Takes a new order, and forgets how the last one went.
    pub(super) fn begin(&mut self, order: Order) {
        self.order = order;
        self.retries = 0;
        self.stall = 0.0;
        self.waited = 0.0;
        self.circled = 0.0;
        self.flags
            .remove(Flags::STUCK | Flags::UNREACHABLE | Flags::ASIDE | Flags::RETURNING | Flags::CIRCLING);
    }

    /// The seconds after which it must move, whatever its tier.
    #[inline]
    pub(super) fn patience(&self, def: &MovementDef) -> f32 {
        let own = match self.order {
            _ if self.owed > 0.0 || self.flags.contains(Flags::KNOCKED) => 0.0,
            Order::PROPOSAL => 0.0,
            Order::PATH => def.longest_step / max(self.speed, 1e-6),
            Order::VELOCITY => def.longest_step / length(level(self.target)).max(1e-6),
            _ => return f32::INFINITY,
        };
        min(own, self.leeway.get())
    }
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub(super) fn nearest_on(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let line = to - from;
    from + line * min(max((point - from).dot(line) / (line.length_squared() + 1e-20), 0.0), 1.0)
}
