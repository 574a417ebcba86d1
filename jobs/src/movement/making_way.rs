//! Who makes way for whom.
//!
//! A body's *pressure* is how much it needs room. Those it touches give it room if theirs is lower, and pass on a
//! little less of it. A walker's pressure grows while it is held up, so whoever has waited longest goes first, and no
//! knot lasts. An idle body that has stepped aside goes back when the pressure has gone.

use glam::Vec2;
use throng_kernels::lanes::{max, min};

use super::body::{Claim, Flags, Walker, length};

/// The pressure of a walker that is slowed. Idle bodies make way for it.
pub(super) const IMPATIENCE: f32 = 0.125;
/// No walker's pressure is higher.
const MOST_URGENT: f32 = 0.7;
/// All bodies make way for more than this, which comes from an overlap.
pub(super) const FIRM: f32 = 0.75;
/// Seconds of waiting after which a walker starts to press on other walkers,
const POLITE_SECONDS: f32 = 8.0;
/// and after which it has half of the pressure that it can have.
const HALF_SECONDS: f32 = 5.0;
/// One whose turn has done no good by this time starts again, and lets another try.
const LONGEST_WAIT: f32 = 40.0;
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

impl Walker {
    /// Its own pressure.
    #[inline]
    pub(super) fn urge(&self, claim: Claim) -> f32 {
        if (self.waited == 0.0 && self.retries == 0) || self.is_idle() {
            return 0.0;
        }
        let overdue = max(self.waited - POLITE_SECONDS, 0.0) * (0.5 + claim.rank());
        IMPATIENCE + (MOST_URGENT - IMPATIENCE) * overdue / (overdue + HALF_SECONDS)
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
        self.waited = if waited > LONGEST_WAIT { POLITE_SECONDS } else { max(waited, 0.0) };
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
