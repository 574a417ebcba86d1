//! The level part of a stride: along the ground, up steps, and along walls.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::mover::Footing;
use super::stride::{Probe, Stop, Stride};
use super::{MoveFlags, SweepHit};

const MAX_CONTACTS: usize = 7;
/// Moves shorter than this many metres are dropped.
const NEGLIGIBLE: f32 = 1e-5;
/// Radius of the ball that feels for the top of a step, beyond the skin.
const FEELER_RADIUS: f32 = 0.005;

fn level(motion: Vec2) -> Vec3 {
    Vec3::new(motion.x, 0.0, motion.y)
}

impl<P: Probe> Stride<'_, P> {
    /// Makes as much of `self.remaining` as the surroundings allow.
    pub fn slide(&mut self) -> Result<(), Stop> {
        let wanted = self.remaining;
        let mut last_wall = Vec2::ZERO;
        let mut clearing = Vec2::ZERO;
        for _ in 0..MAX_CONTACTS {
            if self.remaining.length_squared() < NEGLIGIBLE * NEGLIGIBLE {
                break;
            }
            let slope = self.body.state.slope;
            let across = self.remaining + core::mem::take(&mut clearing);
            let motion = level(across).with_y(across.dot(slope));
            let hit = self.sweep(motion)?;
            let share = self.free_share(motion, &hit);
            self.body.feet += motion * share;
            self.rise += motion.y * share;
            self.remaining *= 1.0 - share;
            if !hit.is_hit() {
                break;
            }
            let shortfall = self.skin_shortfall(motion, &hit);
            if self.rules.is_walkable(hit.normal) {
                self.body.feet.y += shortfall;
                self.stand_on(&hit);
                continue;
            }
            if self.rules.has_ground && self.body.state.is_grounded() {
                // The plane may have left the real ground, and a step is measured from the real one.
                if self.rise.abs() > 0.03 {
                    self.snap()?;
                    continue;
                }
                if self.is_step(&hit)? && self.climb(&hit)? {
                    continue;
                }
            }
            // The wall as seen from the ground's plane, on which the slide must stay.
            let wall = (hit.normal.xz() + slope * hit.normal.y).normalize_or_zero();
            self.body.flags |= MoveFlags::BLOCKED;
            self.body.wall_normal = level(wall);
            self.remaining -= wall * self.remaining.dot(wall).min(0.0);
            let cornered = wall.dot(last_wall) < 0.99 && self.remaining.dot(last_wall) < 0.0;
            if wall == Vec2::ZERO || cornered || self.remaining.dot(wanted) <= 0.0 {
                break;
            }
            clearing = wall * shortfall;
            last_wall = wall;
        }
        self.remaining = Vec2::ZERO;
        Ok(())
    }

    /// Whether a steep contact ends below the step height, rather than being the foot of a wall or
    /// of a steep slope: a feeler at that height must pass wherever the steepest walkable slope from
    /// the contact would leave room for it.
    fn is_step(&mut self, hit: &SweepHit) -> Result<bool, Stop> {
        let top = self.floor_y + self.rules.step_height + self.skin;
        if hit.point.y > top || hit.normal.y < -0.5 {
            return Ok(false);
        }
        let toward = -hit.normal.xz();
        let run = ((top - hit.point.y) / self.rules.max_rise).min(1.0);
        let reach = toward * self.mover.radius + toward.normalize_or_zero() * (run + 0.02);
        let radius = FEELER_RADIUS + self.skin;
        let from = self.body.feet.with_y(top.max(self.body.feet.y));
        let feeler = self.sweep_shape(from, level(reach), radius, 2.0 * radius)?;
        Ok(!feeler.is_hit() || self.rules.is_walkable(feeler.normal))
    }

    /// Moves onto the step at `edge` with the legs drawn up, then stretches them again.
    /// Leaves the body alone and returns false if there is no room.
    fn climb(&mut self, edge: &SweepHit) -> Result<bool, Stop> {
        let feet = self.body.feet;
        let radius = self.mover.radius;
        let top = self.floor_y + self.rules.step_height + self.skin;
        let lift = top + self.skin - feet.y;
        let wanted = self.remaining.length();
        let closing = -edge.normal.xz().normalize_or_zero().dot(self.remaining) / wanted;
        if !(lift > 0.0 && closing > 0.0) {
            return Ok(false);
        }
        // The head stays where it is, unless the capsule is too short to draw its legs up so far.
        let tucked = (self.height - lift).max(2.0 * radius);
        let head_lift = lift + tucked - self.height;
        if head_lift > self.skin && self.sweep(Vec3::Y * head_lift)?.is_hit() {
            return Ok(false);
        }

        // Stop once the edge is walkable: going further could land on the next step of a stair.
        let walkable_offset = 0.8 * self.rules.min_up * self.rules.max_rise;
        let to_walkable = (radius * (edge.normal.xz().length() - walkable_offset)).max(0.02) / closing;
        let mut share = (to_walkable / wanted).min(1.0);
        let forward = level(self.remaining * share);
        let mut raised = feet + Vec3::Y * lift;
        let ahead = self.sweep_shape(raised, forward, radius, tucked)?;
        let free = self.free_share(forward, &ahead);
        if free < 0.05 {
            return Ok(false);
        }
        raised += forward * free;
        share *= free;

        let down = Vec3::Y * -lift;
        let tread = self.sweep_shape(raised, down, radius, tucked)?;
        let landed = raised + down * self.free_share(down, &tread);
        if tread.is_hit()
            && (tread.depth > 0.0
                || tread.point.y > top
                || self.sweep_shape(landed, Vec3::ZERO, radius, self.height)?.is_hit())
        {
            return Ok(false);
        }
        self.body.feet = landed;
        self.body.flags |= MoveFlags::STEPPED;
        self.remaining *= 1.0 - share;
        if tread.is_hit() && self.rules.is_walkable(tread.normal) {
            self.stand_on(&tread);
        } else {
            self.rest(Footing::CLIMBING);
        }
        Ok(true)
    }
}
