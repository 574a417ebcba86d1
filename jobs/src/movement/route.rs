//! Following an order: which way a body wants to go, and whether it is getting there.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};

use super::MovementDef;
use super::body::{Flags, Order, Walker, length, level};
use super::def::MAX_STEP;
use super::paths::{Link, Waypoint};

/// Metres from the end of a path that count as being there.
const ARRIVED: f32 = 0.005;
/// Seconds of stall after which a walker tries something else: settles for being near, or goes back.
pub(super) const HELD_UP: f32 = 0.3;
/// A walker that covers less than this part of its commanded distance is getting nowhere.
const SLOWEST_PROGRESS: f32 = 0.2;
/// Metres. A waypoint that a walker has been carried past is not gone back for, within this distance.
const OVERSHOOT: f32 = 1.5;
/// Metres. A walker that a wall stops this near the start of its leg has missed a door or a corner.
const RETRY_RANGE: f32 = 3.0;
const MAX_RETRIES: u8 = 2;
/// Seconds. Time owed beyond this is forgiven.
const MAX_OWED: f32 = 1.0;

/// Added to the time to the next waypoint. A table, because the branch could not be predicted.
const UNLESS_IT_STOPS: [f32; 2] = [f32::INFINITY, 0.0];

/// What a body wants of one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Steering {
    pub(super) heading: Vec2,
    pub(super) speed: f32,
    /// Seconds until it turns or stops, beyond which meetings do not matter.
    pub(super) horizon: f32,
}

impl Walker {
    pub(super) fn aim_at(&mut self, waypoint: &Waypoint, from: Vec2) {
        (self.target, self.following) = (Vec3::new(waypoint.at.x, 0.0, waypoint.at.y), waypoint.next);
        (self.leg_start, self.retries) = (from, 0);
        self.flags.set(Flags::RETURNING, false);
    }

    /// Plans a step of `seconds`, which is above zero.
    #[inline]
    pub(super) fn steering(
        &mut self,
        feet: Vec2,
        seconds: f32,
        waypoints: &[Waypoint],
        def: &MovementDef,
    ) -> Steering {
        let time = max(seconds + core::mem::take(&mut self.owed), 0.0);
        let (offset, speed, reach) = match self.order {
            _ if !self.is_simulated() => return Steering::default(),
            Order::VELOCITY => (level(self.target), length(level(self.target)), f32::INFINITY),
            Order::PATH => {
                let offset = self.next_point(feet, waypoints, def) - feet;
                (offset, self.speed, length(offset))
            }
            _ => return Steering::default(),
        };
        if speed < 1e-6 || reach < 1e-6 {
            return Steering::default();
        }
        let stops = self.order == Order::PATH && self.following == Link::NONE;
        if speed * time > reach && !stops {
            self.owed = (time - reach / speed).min(MAX_OWED);
        }
        Steering {
            heading: offset * (1.0 / length(offset)),
            speed: min(min(speed * time, reach), MAX_STEP) / seconds,
            horizon: min(def.avoidance_seconds, reach / speed + UNLESS_IT_STOPS[usize::from(stops)]),
        }
    }

    #[inline]
    fn next_point(&mut self, feet: Vec2, waypoints: &[Waypoint], def: &MovementDef) -> Vec2 {
        // Whether a waypoint follows is hard to predict, and being near one is not.
        let within = max(def.waypoint_distance, OVERSHOOT);
        while feet.distance_squared(level(self.target)) < within * within
            && let Some(next) = self.following.index()
        {
            let (here, past) = (level(self.target), feet - level(self.target));
            let passed = past.length_squared() < def.waypoint_distance * def.waypoint_distance
                || (past.length_squared() < OVERSHOOT * OVERSHOOT
                    && past.dot(here - self.leg_start) > 0.0
                    && past.dot(waypoints[next].at - here) > 0.0);
            if !passed {
                break;
            }
            self.aim_at(&waypoints[next], here);
        }
        if self.flags.contains(Flags::RETURNING) {
            if length(self.leg_start - feet) > 0.1 && self.stall < 3.0 * HELD_UP {
                return self.leg_start;
            }
            self.flags.set(Flags::RETURNING, false);
        }
        level(self.target)
    }

    /// Books a step that took `seconds`, where `progress` is the part of the commanded distance that it covered.
    /// Returns whether the walker has just become stuck.
    #[inline]
    pub(super) fn book_progress(&mut self, progress: f32, seconds: f32, def: &MovementDef) -> bool {
        // Linear in the progress, so that shuffling to and fro counts as standing still.
        let stall = self.stall + seconds * (1.0 - min(max(progress, -1.0), 1.0) * (1.0 / SLOWEST_PROGRESS));
        self.stall = min(max(stall, 0.0), def.stuck_seconds);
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

    /// A crowd can push a walker off its path so that a wall comes between it and its waypoint.
    #[inline]
    pub(super) fn consider_going_back(&mut self, feet: Vec2) {
        if self.order == Order::PATH
            && self.stall > HELD_UP
            && self.retries < MAX_RETRIES
            && length(self.leg_start - feet) < RETRY_RANGE
            && self.flags.update(Flags::RETURNING, true)
        {
            (self.retries, self.stall) = (self.retries + 1, 0.0);
        }
    }

    #[inline]
    pub(super) fn has_arrived(&self, feet: Vec2, progress: f32, def: &MovementDef) -> bool {
        let squared = feet.distance_squared(level(self.target));
        let within = |metres: f32| squared <= metres * metres;
        // Few walkers are this near, which makes it the one test that can be predicted.
        if !within(max(def.waypoint_distance, ARRIVED)) {
            return false;
        }
        let settles = self.stall > HELD_UP && progress < SLOWEST_PROGRESS;
        self.order == Order::PATH && self.following == Link::NONE && (settles || within(ARRIVED))
    }

    /// Takes a new order, and forgets how the last one went.
    pub(super) fn begin(&mut self, order: Order) {
        (self.order, self.stall) = (order, 0.0);
        self.flags.set(Flags::STUCK, false);
    }

    /// The seconds after which it must move, whatever its tier.
    #[inline]
    pub(super) fn patience(&self, def: &MovementDef) -> f32 {
        match self.order {
            _ if self.owed > 0.0 => 0.0,
            Order::PROPOSAL => 0.0,
            Order::PATH => def.longest_step / max(self.speed, 1e-6),
            Order::VELOCITY => def.longest_step / length(level(self.target)).max(1e-6),
            _ => f32::INFINITY,
        }
    }
}
