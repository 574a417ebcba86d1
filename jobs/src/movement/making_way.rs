//! Who makes way for whom.
//!
//! A body's *pressure* is how much it needs room. Those it touches give it room if theirs is lower, and pass on a
//! little less of it. Walkers that are held up for long press if they head the *favoured* way, which turns slowly with
//! the clock. So a whole stream has right of way at once, as at a traffic light, and every stream has its turn.
//! An idle body that has stepped aside goes back when the pressure has gone.

use glam::Vec2;
use throng_kernels::lanes::{max, min};

use super::body::{Flags, Presence, Walker, length};

/// The pressure of a walker that is slowed. Idle bodies make way for it.
pub(super) const IMPATIENCE: f32 = 0.125;
/// No walker's pressure is higher.
const MOST_URGENT: f32 = 0.7;
/// All bodies make way for more than this, which comes from an overlap.
pub(super) const FIRM: f32 = 0.75;
/// Seconds of waiting after which a walker starts to press on other walkers,
const POLITE_SECONDS: f32 = 3.0;
/// and the further seconds until it does so fully.
const RISING_SECONDS: f32 = 2.0;
/// The most seconds of waiting that it remembers.
const LONGEST_WAIT: f32 = 40.0;
/// Seconds in which the favoured heading goes right round.
const ROUND_SECONDS: f32 = 60.0;
/// A walker that covers less than this part of its commanded distance is waiting.
pub(super) const SLOWED: f32 = 0.5;
/// Seconds without pressure after which an idle body goes back to its place.
const CALM_SECONDS: f32 = 1.0;
/// Metres from its place that count as being back.
const HOME: f32 = 0.01;
/// How often it tries to get back, and for how many seconds of getting nowhere.
const TRIES: u8 = 3;
const TRY_SECONDS: f32 = 0.5;
/// Metres a second towards its place, under which it is getting nowhere.
const SLOWEST_RETURN: f32 = 0.1;

/// The direction that has right of way at `time`.
pub(super) fn favoured_heading(time: f64) -> Vec2 {
    let turns = time / f64::from(ROUND_SECONDS);
    let (sin, cos) = libm::sincosf((turns - libm::floor(turns)) as f32 * core::f32::consts::TAU);
    Vec2::new(cos, sin)
}

impl Walker {
    /// Its own pressure.
    #[inline]
    pub(super) fn urge(&self, body: &Presence, favoured: Vec2) -> f32 {
        if (self.waited == 0.0 && self.retries == 0) || self.is_idle() {
            return 0.0;
        }
        let overdue = min(max(self.waited - POLITE_SECONDS, 0.0) * (1.0 / RISING_SECONDS), 1.0);
        let favour = min(max(0.5 + 1.5 * body.heading.dot(favoured), 0.0), 1.0);
        let share = 0.9 * favour + 0.1 * body.claim.rank();
        IMPATIENCE + (MOST_URGENT - IMPATIENCE) * overdue * share
    }

    /// It makes way for pressure above this.
    #[inline]
    pub(super) fn firmness(&self) -> f32 {
        if self.is_idle() && self.flags.contains(Flags::MAKES_WAY) { 0.0 } else { FIRM }
    }

    /// What others feel of its pressure.
    #[inline]
    pub(super) fn passed_on(&self, pressure: f32) -> f32 {
        match pressure {
            _ if pressure > FIRM => pressure,
            // That of an overlap ends here, and does not go on as a walker's.
            _ if pressure > MOST_URGENT => 0.0,
            _ if self.is_idle() => min(pressure, IMPATIENCE),
            _ => pressure,
        }
    }

    /// Books a walker's step, which covered `progress` of the commanded distance.
    #[inline]
    pub(super) fn book_wait(&mut self, progress: f32, seconds: f32) {
        let waited = self.waited + seconds * (1.0 - min(max(progress, 0.0), 1.0) * (1.0 / SLOWED));
        self.waited = min(max(waited, 0.0), LONGEST_WAIT);
    }

    #[inline]
    pub(super) fn is_going_home(&self) -> bool {
        self.flags.contains(Flags::ASIDE) && self.waited >= CALM_SECONDS
    }

    /// Books an idle body's step, in which it went by `moved` under `pressure`.
    #[inline]
    pub(super) fn book_idling(&mut self, moved: Vec2, pressure: f32, seconds: f32) {
        if pressure > 0.0 && pressure <= FIRM && self.flags.update(Flags::ASIDE, true) {
            self.aside = Vec2::ZERO;
        }
        if !self.flags.contains(Flags::ASIDE) {
            return;
        }
        let gained = length(self.aside) - length(self.aside + moved);
        self.aside += moved;
        if pressure > 0.0 {
            self.waited = 0.0;
            self.retries = 0;
        } else if !self.is_going_home() {
            self.waited += seconds;
            self.stall = 0.0;
        } else {
            let held_up = gained < SLOWEST_RETURN * seconds;
            self.stall = max(self.stall + if held_up { seconds } else { -seconds }, 0.0);
            if self.stall > TRY_SECONDS {
                self.waited = 0.0;
                self.retries += 1;
            }
        }
        if (pressure == 0.0 && self.aside.length_squared() < HOME * HOME) || self.retries >= TRIES {
            self.flags.remove(Flags::ASIDE);
            self.drive = Vec2::ZERO;
            self.stall = 0.0;
        }
    }
}
