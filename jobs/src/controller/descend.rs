//! The vertical part of a stride: keeping to the ground, and falling.

use glam::Vec3;

use super::SweepHit;
use super::mover::Footing;
use super::rules::TERMINAL_SPEED;
use super::stride::{Probe, Stop, Stride};

const MAX_CONTACTS: usize = 4;
/// The longest fall in one stride, in seconds.
const MAX_FALL_TIME: f32 = 100.0;

impl<P: Probe> Stride<'_, P> {
    /// Ends a stride on the ground, or `dt` seconds further into a fall.
    pub fn find_ground(&mut self, dt: f32) -> Result<(), Stop> {
        if !self.rules.has_ground {
            self.rest(Footing::STANDING);
            return self.sweep(Vec3::ZERO).map(drop);
        }
        if self.body.state.is_grounded() {
            self.snap()?;
        }
        if self.body.state.is_grounded() {
            return Ok(());
        }
        let dt = dt.min(MAX_FALL_TIME);
        let before = self.body.state.fall_speed();
        let after = (before + self.rules.gravity * dt).min(TERMINAL_SPEED);
        if !self.descend(0.5 * (before + after) * dt)? {
            self.body.state.set_fall(Footing::AIRBORNE, after);
        }
        Ok(())
    }

    /// Moves a grounded character down onto the ground; with none in reach, it starts to fall.
    pub fn snap(&mut self) -> Result<(), Stop> {
        let start = self.body.feet;
        if !self.descend(self.snap_distance + self.rise.max(0.0))? {
            self.body.feet = start;
            self.rest(Footing::AIRBORNE);
        }
        Ok(())
    }

    /// Moves down by up to `distance`, sliding off steep things. True if something holds the character.
    fn descend(&mut self, distance: f32) -> Result<bool, Stop> {
        let start_y = self.body.feet.y;
        let mut motion = Vec3::Y * -distance;
        let mut clearing = Vec3::ZERO;
        let mut last_normal = Vec3::ZERO;
        for _ in 0..MAX_CONTACTS {
            let swept = motion + clearing;
            let hit = self.sweep(swept)?;
            let share = self.free_share(swept, &hit);
            self.body.feet += swept * share;
            if !hit.is_hit() {
                return Ok(false);
            }
            let shortfall = self.skin_shortfall(swept, &hit);
            if self.rules.is_walkable(hit.normal) {
                self.body.feet.y += shortfall / hit.normal.y;
                self.stand_on(&hit);
                return Ok(true);
            }
            if self.is_perch(&hit) {
                self.rest(self.body.state.footing());
                self.contact = hit;
                return Ok(true);
            }
            let left = motion * (1.0 - share);
            motion = left - hit.normal * left.dot(hit.normal).min(0.0);
            if motion.dot(last_normal) < 0.0 && hit.normal.dot(last_normal) < 0.99 {
                let crease = hit.normal.cross(last_normal).normalize_or_zero();
                // A groove between two steep faces holds a character if the groove itself is walkable.
                if crease.y.abs() <= self.rules.min_up * self.rules.max_rise {
                    self.wedge();
                    return Ok(true);
                }
                motion = crease * left.dot(crease);
            }
            clearing = hit.normal * shortfall;
            last_normal = hit.normal;
        }
        let stuck = start_y - self.body.feet.y < 0.01 * distance;
        if stuck {
            self.wedge();
        }
        Ok(stuck)
    }

    /// Whether a steep contact is the edge of a step that the character is climbing or leaving.
    fn is_perch(&self, hit: &SweepHit) -> bool {
        let above_floor = hit.point.y - self.floor_y;
        let highest = match self.body.state.footing() {
            Footing::AIRBORNE => return false,
            Footing::CLIMBING => self.rules.step_height + 2.0 * self.skin,
            _ => 0.02 + self.rise.max(0.0),
        };
        hit.normal.y > 0.02 && (-self.snap_distance..=highest).contains(&above_floor)
    }

    fn wedge(&mut self) {
        self.rest(Footing::STANDING);
        self.floor_y = self.body.feet.y;
    }
}
