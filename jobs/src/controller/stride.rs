//! One stride of one character: straight-line code over a [`Probe`] that answers its sweeps.
//!
//! This file holds the order of a stride and the way out of overlaps. The level part is in
//! `slide.rs`, the vertical part in `descend.rs`, and the care for drops in `ledge.rs`.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::mover::Footing;
use super::rules::{self, Rules};
use super::{CapsuleSweep, Course, MoveFlags, Moved, Mover, SweepHit};

/// The most sweeps in one stride. A stride that needs more ends where it has got to.
pub(super) const RUN_SWEEPS: u32 = 24;
/// The same, for one that is checked for ledges. If that needs more, it ends where it started.
pub(super) const MAX_SWEEPS: usize = 36;
const MAX_ESCAPES: usize = 6;
const MAX_PUSHES: u32 = 3;

pub(super) trait Probe {
    /// `None` when the answer is not known yet: the stride is then run again from its start.
    fn sweep(&mut self, sweep: &CapsuleSweep) -> Option<SweepHit>;
}

/// Why a stride cannot simply go on.
pub(super) enum Stop {
    Unanswered,
    OutOfSweeps,
    Overlap(SweepHit),
}

pub(super) struct Stride<'a, P> {
    probe: &'a mut P,
    pub rules: Rules,
    pub mover: &'a Mover,
    pub body: Moved,
    pub height: f32,
    pub skin: f32,
    /// World height of the last walkable contact.
    pub floor_y: f32,
    /// The level motion still to be made.
    pub remaining: Vec2,
    /// Height gained along the ground's plane since the ground was last touched.
    pub rise: f32,
    pub snap_distance: f32,
    /// What last held the character up, if anything has in this stride.
    pub contact: SweepHit,
    fixed_only: bool,
    pub sweeps: u32,
    most_sweeps: u32,
}

/// Moves `body` by `displacement` in `dt` seconds. Returns the new body and the sweeps made, or
/// `None` if the probe left one unanswered.
pub(super) fn stride<P: Probe>(
    probe: &mut P,
    rules: &Rules,
    mover: &Mover,
    course: Course,
    body: &Moved,
    displacement: Vec2,
    dt: f32,
) -> Option<(Moved, u32)> {
    let mut stride = Stride::new(probe, rules, mover, body, displacement);
    if let Err(Stop::Unanswered) = stride.run_guarded(course, dt) {
        return None;
    }
    let Stride { mut body, floor_y, sweeps, .. } = stride;
    body.state.floor_offset = if body.state.is_grounded() { floor_y - body.feet.y } else { 0.0 };
    Some((body, sweeps))
}

/// Where the feet end when something else moves the character by `shift`, with no time to fall. Walls hold it back.
/// It follows the slope of the ground only if that `is_still`.
pub(super) fn shove<P: Probe>(
    probe: &mut P,
    rules: &Rules,
    mover: &Mover,
    shift: Vec3,
    is_still: bool,
) -> Vec3 {
    let mut stride = Stride::new(probe, rules, mover, &Moved::starting(mover), shift.xz());
    if !is_still {
        stride.body.state.slope = Vec2::ZERO;
    }
    // It stops at an overlap, which its own next step leaves.
    let _ = stride
        .lift(shift.y.max(0.0))
        .and_then(|()| stride.slide())
        .and_then(|()| stride.lift(shift.y.min(0.0)));
    stride.body.feet
}

impl<'a, P: Probe> Stride<'a, P> {
    fn new(probe: &'a mut P, rules: &Rules, mover: &'a Mover, body: &Moved, displacement: Vec2) -> Self {
        Self {
            probe,
            rules: Rules { has_ground: rules.has_ground && mover.floating == 0, ..*rules },
            mover,
            body: *body,
            height: mover.height.max(2.0 * mover.radius),
            skin: rules::skin(body.feet, mover.radius),
            floor_y: body.feet.y + body.state.floor_offset,
            remaining: displacement,
            rise: 0.0,
            snap_distance: rules.snap_distance(displacement.length()),
            contact: SweepHit::MISS,
            fixed_only: false,
            sweeps: 0,
            most_sweeps: RUN_SWEEPS,
        }
    }

    /// Goes back to `start`, to make another move from there.
    pub fn restart(&mut self, start: &Moved, displacement: Vec2) {
        self.body = *start;
        self.floor_y = start.feet.y + start.state.floor_offset;
        self.remaining = displacement;
        self.rise = 0.0;
        self.contact = SweepHit::MISS;
        self.fixed_only = false;
    }

    pub fn allow_more_sweeps(&mut self) {
        self.most_sweeps = MAX_SWEEPS as u32;
    }

    /// Moves up or down by as much of `height` as there is room for.
    fn lift(&mut self, height: f32) -> Result<(), Stop> {
        if height != 0.0 {
            let hit = self.sweep(Vec3::Y * height)?;
            let lifted = height * self.free_share(Vec3::Y * height, &hit);
            self.body.feet.y += lifted;
            self.floor_y += lifted;
        }
        Ok(())
    }

    pub fn run(&mut self, dt: f32) -> Result<(), Stop> {
        let start = self.body;
        let start_floor = self.floor_y;
        let mut last_normal = Vec3::ZERO;
        let mut margin = self.skin;
        let mut pushes = 0;
        for _ in 0..MAX_ESCAPES + MAX_PUSHES as usize {
            let mut outcome = self.slide().and_then(|()| self.find_ground(dt));
            if let Err(Stop::Overlap(hit)) = outcome
                && hit.moving != 0
            {
                pushes += 1;
                outcome = self.give_way(&hit, pushes == MAX_PUSHES);
                if outcome.is_ok() {
                    continue;
                }
            }
            let Err(Stop::Overlap(hit)) = outcome else { return outcome };
            // A shrinking margin lets a capsule settle in a gap barely wider than itself.
            margin *= 0.5;
            self.escape(hit.normal, hit.depth + margin, last_normal);
            last_normal = hit.normal;
        }
        self.body = start;
        self.floor_y = start_floor;
        self.body.flags |= MoveFlags::SQUEEZED | MoveFlags::BLOCKED;
        Ok(())
    }

    /// Leaves a fixed thing without going back into the one that was left before.
    fn escape(&mut self, normal: Vec3, distance: f32, last_normal: Vec3) {
        let opposition = normal.dot(last_normal).min(0.0);
        let room = 1.0 - opposition * opposition;
        let push = if self.rules.is_walkable(normal) && opposition == 0.0 {
            // Straight up, so that a character placed in a slope keeps its x and z.
            Vec3::Y * (distance / normal.y)
        } else if room > 0.001 {
            let along_last = (normal - last_normal * opposition) * (distance / room);
            along_last.clamp_length_max(distance.max(0.5 * self.mover.radius))
        } else {
            normal * distance
        };
        self.body.feet += push;
        self.floor_y += push.y;
    }

    /// Leaves a moving thing by a move that is itself swept against the fixed ones, so walls win.
    fn give_way(&mut self, hit: &SweepHit, squeezed: bool) -> Result<(), Stop> {
        let away = hit.normal.xz();
        let direction = away.normalize_or_zero();
        self.fixed_only = true;
        if squeezed {
            // The rest of the stride ignores moving things, so it must not lead further into this one.
            self.body.flags |= MoveFlags::SQUEEZED;
            self.remaining -= direction * self.remaining.dot(direction).min(0.0);
            return Ok(());
        }
        self.body.flags |= MoveFlags::PUSHED;
        let distance = hit.depth + self.skin;
        if self.rules.is_walkable(hit.normal) {
            self.lift(distance / hit.normal.y)?;
            self.stand_on(hit);
        } else {
            let wanted = self.remaining;
            self.remaining = direction * (distance / away.length().max(0.5));
            let outcome = self.slide();
            self.remaining = wanted;
            outcome?;
        }
        self.fixed_only = false;
        Ok(())
    }

    /// Sweeps the character from where it is.
    pub fn sweep(&mut self, motion: Vec3) -> Result<SweepHit, Stop> {
        let hit = self.sweep_shape(self.body.feet, motion, self.mover.radius, self.height)?;
        if hit.depth > 0.0 { Err(Stop::Overlap(hit)) } else { Ok(hit) }
    }

    /// Sweeps any capsule, less the skin. An overlap comes back as a hit at fraction 0.
    pub fn sweep_shape(
        &mut self,
        feet: Vec3,
        motion: Vec3,
        radius: f32,
        height: f32,
    ) -> Result<SweepHit, Stop> {
        if self.sweeps == self.most_sweeps {
            return Err(Stop::OutOfSweeps);
        }
        self.sweeps += 1;
        let sweep = CapsuleSweep {
            feet: feet + Vec3::Y * self.skin,
            motion,
            radius: radius - self.skin,
            height: height - 2.0 * self.skin,
            layers: self.mover.layers,
            fixed_only: self.fixed_only,
            user_data: self.mover.user_data,
        };
        self.probe.sweep(&sweep).ok_or(Stop::Unanswered)
    }

    /// The share of `motion` that ends a skin short of `hit`, or 0 if it starts closer than that.
    pub fn free_share(&self, motion: Vec3, hit: &SweepHit) -> f32 {
        if !hit.is_hit() {
            return 1.0;
        }
        let approach = -motion.dot(hit.normal);
        if approach * hit.fraction > self.skin { hit.fraction - self.skin / approach } else { 0.0 }
    }

    /// The move away from `hit` that restores the skin after stopping at [`Self::free_share`].
    pub fn skin_shortfall(&self, motion: Vec3, hit: &SweepHit) -> f32 {
        (self.skin + motion.dot(hit.normal).min(0.0) * hit.fraction).max(0.0)
    }

    /// Takes a walkable contact as the ground.
    pub fn stand_on(&mut self, hit: &SweepHit) {
        self.rest(Footing::STANDING);
        self.body.state.slope = -hit.normal.xz() / hit.normal.y;
        self.floor_y = hit.point.y;
        self.contact = *hit;
    }

    /// Rests on something that gives no plane to walk along.
    pub fn rest(&mut self, footing: Footing) {
        self.body.state.set_fall(footing, 0.0);
        self.body.state.slope = Vec2::ZERO;
        self.rise = 0.0;
    }
}
