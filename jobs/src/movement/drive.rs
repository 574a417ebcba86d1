//! How far an order takes a body with nothing in its way: speeding up, braking for corners, and stopping.
//!
//! A change of speed is worked out frame by frame, however many frames a step covers, so every tier goes as far.

use glam::Vec2;
use throng_kernels::lanes::{max, min};

use super::MovementDef;
use super::body::{Flags, Order, Walker, length, level};
use super::def::{MAX_STEP, NATURAL_ACCELERATION};
use super::paths::{Link, Waypoint};
use super::recovery::MAX_RETRIES;

/// Seconds. Unless it has an acceleration of its own, no body takes longer to reach its speed.
const LONGEST_START: f32 = 0.5;
/// The part of its acceleration with which a walker plans to brake. The rest is left for steering.
const BRAKING: f32 = 0.8;
/// Seconds. Time owed beyond this is forgiven.
const MAX_OWED: f32 = 1.0;
const MAX_FRAMES: f32 = 64.0;
/// Metres a second at which a body goes back to the place that it gave up.
const STROLL: f32 = 1.0;

/// What all the steps of a frame share.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub(super) def: &'a MovementDef,
    pub(super) waypoints: &'a [Waypoint],
    /// The length of a frame.
    pub(super) dt: f32,
}

/// What a body wants of one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Travel {
    pub(super) offset: Vec2,
    /// Seconds until it stops, beyond which meetings do not matter.
    pub(super) horizon: f32,
}

impl Walker {
    /// Metres a second squared.
    #[inline]
    pub(super) fn acceleration(&self) -> f32 {
        if self.acceleration > 0.0 {
            return self.acceleration;
        }
        let ordered = match self.order {
            Order::VELOCITY => level(self.target).length_squared(),
            Order::PATH => self.speed * self.speed,
            _ => 0.0,
        };
        let fastest = max(ordered, self.drive.length_squared());
        let natural = NATURAL_ACCELERATION * LONGEST_START;
        if fastest <= natural * natural { NATURAL_ACCELERATION } else { libm::sqrtf(fastest) / LONGEST_START }
    }

    /// The metres that it covers in `seconds`, if it is at full speed with no need to brake for a waypoint at `ahead`.
    /// It is what [`travel`](Self::travel) would find, for much less.
    #[inline(always)]
    pub(super) fn cruise(&self, ahead: Vec2, seconds: f32) -> Option<f32> {
        let covered = self.speed * seconds;
        let squared = self.speed * self.speed;
        let stopping = squared * (0.5 / (BRAKING * NATURAL_ACCELERATION));
        let needed = covered + max(stopping - self.room, 0.0);
        let is_plain = (self.order == Order::PATH)
            & self.flags.difference(Flags::LASTING | Flags::STUCK).is_empty()
            & (self.retries == 0)
            & (self.owed == 0.0)
            & (self.earned == Vec2::ZERO)
            & ((self.acceleration == 0.0) | (self.acceleration >= NATURAL_ACCELERATION));
        let cruises = ((self.drive.length_squared() - squared).abs() <= 2e-5 * squared)
            & (ahead.length_squared() > needed * needed)
            & (covered <= MAX_STEP);
        (is_plain & cruises).then_some(covered)
    }

    /// The displacement of its motion, as far as coordinates near `feet` can show it. The rest is kept for later.
    #[inline(always)]
    pub(super) fn advance(&mut self, feet: Vec2, seconds: f32) -> Vec2 {
        let mut exact = self.motion * seconds + self.remainder;
        if exact.length_squared() > MAX_STEP * MAX_STEP {
            exact *= MAX_STEP / length(exact);
        }
        let rounded = (feet + exact) - feet;
        self.remainder = if self.motion == Vec2::ZERO { Vec2::ZERO } else { exact - rounded };
        rounded
    }

    /// Comes to rest at once.
    pub(super) fn halt(&mut self) {
        self.drive = Vec2::ZERO;
        self.motion = Vec2::ZERO;
        self.earned = Vec2::ZERO;
        self.remainder = Vec2::ZERO;
        self.flags.remove(Flags::KNOCKED);
    }

    /// Follows the order up to `seconds` after the last move, and returns all that it has earned since that move.
    #[inline]
    pub(super) fn travel(&mut self, feet: Vec2, radius: f32, seconds: f32, walk: &Walk<'_>) -> Travel {
        let time = max(seconds + core::mem::take(&mut self.owed), 0.0);
        let earned = core::mem::take(&mut self.earned);
        let mut travel = Travel { offset: Vec2::ZERO, horizon: walk.def.avoidance_seconds };
        if !self.is_simulated() {
            return travel;
        }
        if self.order == Order::VELOCITY {
            travel.offset = self.ramp_to(level(self.target), time, walk.dt);
        } else if !self.is_idle() {
            travel = self.follow_path(feet + earned, radius, time, walk);
        } else if self.is_going_home() {
            let home = -self.aside - earned;
            travel.offset = self.walk_to(home, STROLL, 0.0, time, walk.dt);
            travel.horizon = min(travel.horizon, length(home) / STROLL);
        } else {
            travel.offset = self.ramp_to(Vec2::ZERO, time, walk.dt);
        }
        travel.offset += earned;
        if travel.offset.length_squared() > MAX_STEP * MAX_STEP {
            travel.offset *= MAX_STEP / length(travel.offset);
        }
        travel
    }

    #[inline]
    fn ramp_to(&mut self, velocity: Vec2, time: f32, dt: f32) -> Vec2 {
        if self.drive == velocity || time <= 0.0 {
            return velocity * time;
        }
        let (frames, dt) = frames(time, dt);
        let mut offset = Vec2::ZERO;
        for _ in 0..frames {
            let lacking = velocity - self.drive;
            let share = self.acceleration() * dt / length(lacking);
            self.drive = if share < 1.0 { self.drive + lacking * share } else { velocity };
            offset += self.drive * dt;
        }
        offset
    }

    /// Heads for `offset`, slowly enough to stop `room` metres past it. The result may be longer than `offset`.
    #[inline]
    fn walk_to(&mut self, offset: Vec2, top_speed: f32, room: f32, time: f32, dt: f32) -> Vec2 {
        let distance = length(offset);
        let heading = offset * (1.0 / max(distance, 1e-9));
        let acceleration = self.acceleration();
        let braking = BRAKING * acceleration;
        let mut speed = length(self.drive);
        let mut covered = top_speed * time;
        let left = distance + room;
        if (speed - top_speed).abs() <= 1e-5 * top_speed && 2.0 * braking * (left - covered) > speed * speed {
            speed = top_speed;
        } else if time > 0.0 {
            let (frames, dt) = frames(time, dt);
            let half = 0.5 * braking * dt;
            covered = 0.0;
            for _ in 0..frames {
                let left = max(left - covered, 0.0);
                let stoppable = min(libm::sqrtf(half * half + 2.0 * braking * left) - half, left / dt);
                speed = min(max(top_speed, speed - acceleration * dt), speed + acceleration * dt);
                speed = min(speed, stoppable);
                covered += speed * dt;
            }
        }
        self.drive = heading * speed;
        heading * covered
    }

    #[inline]
    fn follow_path(&mut self, feet: Vec2, radius: f32, time: f32, walk: &Walk<'_>) -> Travel {
        // It may have been a dodge that took it off its leg.
        let horizon = if self.retries > 0 { 0.0 } else { walk.def.avoidance_seconds };
        if self.flags.contains(Flags::RETURNING) {
            let back = self.leg_start - feet;
            return Travel { offset: self.walk_to(back, self.speed, 0.0, time, walk.dt), horizon };
        }
        let ahead = level(self.target) - feet;
        if (1..MAX_RETRIES).contains(&self.retries) && length(ahead) > self.speed * time + 4.0 * radius {
            // It has missed a gap before, so it keeps to the leg itself.
            let along = self.along_leg(feet, 2.0 * radius) - feet;
            let room = self.room + length(ahead) - length(along);
            return Travel { offset: self.walk_to(along, self.speed, room, time, walk.dt), horizon };
        }
        let offset = self.walk_to(ahead, self.speed, self.room, time, walk.dt);
        if offset.length_squared() > ahead.length_squared() && self.following != Link::NONE {
            return Travel { offset: self.cut_corners(feet, length(offset), radius, walk), horizon };
        }
        Travel { offset, horizon: min(horizon, (length(ahead) + self.rest) / max(self.speed, 1e-6)) }
    }

    /// Goes `distance` along the path in one straight line, as far as that line stays close to the path. The time
    /// that is left is owed.
    fn cut_corners(&mut self, feet: Vec2, distance: f32, radius: f32, walk: &Walk<'_>) -> Vec2 {
        // No point of a path is further from its chord than half of the root of the difference of their squares.
        let slack = if self.retries > 0 { 0.1 } else { 0.9 } * min(walk.def.waypoint_distance, radius);
        let mut end = level(self.target);
        let mut covered = length(end - feet);
        for index in self.following.walk(walk.waypoints) {
            let leg = level(walk.waypoints[index].at) - end;
            let part = min(length(leg), distance - covered);
            let next = end + leg * (part / max(length(leg), 1e-9));
            let total = covered + part;
            if total * total - next.distance_squared(feet) > slack * slack {
                self.owed = min((distance - covered) / max(self.speed, 1e-6), MAX_OWED);
                break;
            }
            end = next;
            covered = total;
            if part < length(leg) {
                break;
            }
        }
        end - feet
    }
}

/// Cuts `time` into equal parts of about `dt`.
#[inline]
fn frames(time: f32, dt: f32) -> (u32, f32) {
    let frames = (min(time / dt + 0.5, MAX_FRAMES) as u32).max(1);
    (frames, time / frames as f32)
}
