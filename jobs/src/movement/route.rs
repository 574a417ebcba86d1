//! A walker's place on its path: passing waypoints, getting back to the path, and whether it is getting anywhere.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};

use super::MovementDef;
use super::body::{Flags, Order, Walker, length, level};
use super::drive::Walk;
use super::paths::Waypoint;
use super::probe::Probe;

/// Seconds of stall after which a walker tries something else: settles for being near, or goes back.
pub(super) const HELD_UP: f32 = 0.3;
/// A walker that covers less than this part of its commanded distance is getting nowhere.
const SLOWEST_PROGRESS: f32 = 0.2;
/// Metres. A waypoint that a walker has been carried past is not gone back for, within this distance.
const OVERSHOOT: f32 = 1.5;
/// Metres beyond a waypoint that must be clear of walls for its corner to be cut.
const LOOK_PAST: f32 = 1.0;
const MAX_RETRIES: u8 = 3;
/// Metres. A walker that has got this far past the wall that sent it back to its leg is over that.
const WELL_PAST: f32 = 1.5;

impl Walker {
    pub(super) fn aim_at(&mut self, waypoint: &Waypoint, from: Vec3) {
        self.target = waypoint.at;
        self.following = waypoint.next;
        self.room = waypoint.room;
        self.rest = waypoint.rest;
        self.leg_start = level(from);
        self.leg_height = from.y;
        self.retries = 0;
        self.flags.remove(Flags::RETURNING);
        self.flags.insert(Flags::TURNING);
    }

    /// Moves on from every waypoint but the last that a step from `start` to `end` has passed.
    #[inline]
    pub(super) fn pass_waypoints(&mut self, start: Vec2, end: Vec3, walk: &Walk<'_>, probe: &Probe<'_>) {
        let near = walk.def.waypoint_distance;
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
                let way = (level(next.at) - level(end)).extend(next.at.y - self.target.y);
                let way = way * min((miss + LOOK_PAST) / length(way.truncate()), 1.0);
                if !probe.reaches(end, end + Vec3::new(way.x, way.z, way.y)) {
                    break;
                }
            }
            // The next leg starts on the waypoint's floor, even for one who passes over it.
            let height = if probe.shares_floor(end, self.target) { end.y } else { self.target.y };
            self.aim_at(next, self.target.with_y(height));
        }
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
        let way = if metres < 0.0 { self.leg_start } else { level(self.target) } - abreast;
        abreast + way * min(metres.abs() / max(length(way), 1e-6), 1.0)
    }

    /// A crowd can push a walker off its leg, so that a wall comes between it and its waypoint. It then goes back to
    /// the leg. If the wall is across the leg itself, that would be no use, and it waits.
    #[cold]
    pub(super) fn keep_to_leg(&mut self, feet: Vec3, walled: bool, probe: &Probe<'_>) {
        let abreast = nearest_on(self.leg_start, level(self.target), level(feet));
        let astray = length(abreast - level(feet));
        if self.flags.contains(Flags::RETURNING) {
            if astray < 0.5 * probe.radius || self.stall > 3.0 * HELD_UP {
                self.flags.remove(Flags::RETURNING);
                self.flags.insert(Flags::TURNING);
            }
            return;
        }
        if length(level(self.target - feet)) < self.missed_at - WELL_PAST {
            self.retries = 0;
        }
        if !walled || self.stall <= HELD_UP || self.retries >= MAX_RETRIES || astray < 0.5 * probe.radius {
            return;
        }
        let beyond = self.along_leg(level(feet), astray + 2.0 * probe.radius);
        let back = self.along_leg(level(feet), -2.0 * probe.radius);
        let height = if back.distance_squared(self.leg_start) < 1.0 { self.leg_height } else { feet.y };
        if probe.reaches(Vec3::new(back.x, height, back.y), Vec3::new(beyond.x, feet.y, beyond.y)) {
            self.flags.insert(Flags::RETURNING | Flags::TURNING);
            self.retries += 1;
            self.missed_at = length(level(self.target - feet));
            self.stall = min(self.stall, HELD_UP);
        }
    }

    /// Takes a new order, and forgets how the last one went.
    pub(super) fn begin(&mut self, order: Order) {
        self.order = order;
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
fn nearest_on(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let line = to - from;
    from + line * min(max((point - from).dot(line) / (line.length_squared() + 1e-20), 0.0), 1.0)
}
