//! What the obstacles' moves do to a character: one that it stands on carries it, and one that runs into it pushes.
//!
//! Seen from an obstacle, it is the character that moves. So each is swept where it ends, with a capsule that starts
//! where the obstacle would have taken it, and no speed lets one pass through.

use glam::{Vec3, Vec3Swizzles};
use throng_kernels::sweep::TriangleSet;
use throng_runtime::Arena;

use super::nearby::sweep_level;
use super::obstacles::Sweeper;
use super::rules::{self, Rules};
use super::stride::{self, Probe};
use super::{CapsuleSweep, CharacterLimits, Mover, SweepHit};
use crate::level::Aabb;
use crate::obstacles::{Move, Moves, Scene};

/// The most faces of one obstacle that push in one frame.
const MAX_CONTACTS: usize = 4;
/// A character stands on what is within this many skins below it.
const FOOTHOLD: f32 = 4.0;

/// Where the obstacles have left a character.
pub(crate) struct Carried<'a> {
    pub feet: Vec3,
    /// The move of what it stands on.
    pub platform: Option<Move<'a>>,
    /// Whether anything but that moved it, held it back or overlaps it.
    pub pushed: bool,
}

pub(crate) struct Carrier<'a> {
    scene: &'a Scene<'a>,
    moves: Moves<'a>,
    rules: Rules,
    sweeper: Sweeper<'a>,
}

/// Sweeps against all that does not move in this frame.
impl Probe for Carrier<'_> {
    fn sweep(&mut self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        let hit = sweep_level(self.scene.level, self.scene.kernels, sweep);
        Some(self.sweeper.all(&self.scene.obstacles, sweep, hit, |obstacle| !obstacle.has_moved()))
    }
}

impl<'a> Carrier<'a> {
    pub fn new(
        scene: &'a Scene<'a>,
        moves: Moves<'a>,
        limits: &CharacterLimits,
        mut arena: Arena<'a>,
    ) -> Self {
        let sweeper = Sweeper { kernels: scene.kernels, set: arena.take_one::<[TriangleSet; 1]>() };
        Self { scene, moves, rules: Rules::new(limits, true), sweeper }
    }

    /// The box that a move must reach to touch a character.
    #[inline]
    pub fn area(feet: Vec3, radius: f32, height: f32) -> Aabb {
        let slack = FOOTHOLD * rules::skin(feet, radius);
        let below = Vec3::new(radius, 0.0, radius) + slack;
        Aabb { min: feet - below, max: feet + below.with_y(height + slack) }
    }

    /// The mover's displacement is not read.
    pub fn carry(&mut self, mover: &Mover) -> Carried<'a> {
        let platform = self.platform_under(mover);
        let ridden = platform.map_or(Vec3::ZERO, |platform| platform.shift_of(ball_center(mover)));
        let mut shift = ridden;
        let mut pushed = false;
        let Aabb { min, max } = Self::area(mover.feet, mover.radius, mover.height);
        let area = Aabb { min: min.min(min + ridden), max: max.max(max + ridden) };
        let moves = self.moves;
        moves.for_each_in(&self.scene.obstacles, area, mover.layers, |other| {
            let is_platform = platform.is_some_and(|it| it.obstacle.index == other.obstacle.index);
            if !is_platform && other.obstacle.blocks(mover.user_data) {
                pushed |= self.push(&other, mover, &mut shift);
            }
        });
        if shift == Vec3::ZERO {
            return Carried { feet: mover.feet, platform, pushed };
        }
        let rules = self.rules;
        let feet = stride::shove(self, &rules, mover, shift, platform.is_none());
        pushed |= feet.distance(mover.feet + shift) > rules::skin(feet, mover.radius);
        Carried { feet, platform, pushed }
    }

    fn platform_under(&mut self, mover: &Mover) -> Option<Move<'a>> {
        if !mover.state.is_grounded() {
            return None;
        }
        let down = Vec3::Y * (-FOOTHOLD * rules::skin(mover.feet, mover.radius));
        let mut platform = None;
        let mut nearest = SweepHit::MISS;
        let area = Self::area(mover.feet, mover.radius, mover.height);
        let moves = self.moves;
        moves.for_each_in(&self.scene.obstacles, area, mover.layers, |other| {
            if other.obstacle.blocks(mover.user_data) {
                let sweep = thinned(mover, other.shift_of(ball_center(mover)), down);
                let hit = self.sweeper.one(&other.obstacle, &sweep);
                if self.rules.is_walkable(hit.normal) && hit.fraction < nearest.fraction {
                    platform = Some(other);
                    nearest = hit;
                }
            }
        });
        // A belt that is flush with the floor carries, and a deck that has slid under it does not.
        platform.filter(|_| {
            let still = self.sweep(&thinned(mover, Vec3::ZERO, down)).unwrap_or(SweepHit::MISS);
            !self.rules.is_walkable(still.normal) || nearest.fraction <= still.fraction + 0.5 / FOOTHOLD
        })
    }

    /// Changes `shift` so that the character stays on its side of `other`. Returns whether they touch.
    fn push(&mut self, other: &Move<'_>, mover: &Mover, shift: &mut Vec3) -> bool {
        let skin = rules::skin(mover.feet, mover.radius);
        let mut from = other.shift_of(ball_center(mover));
        if from == *shift {
            return self.sweeper.one(&other.obstacle, &thinned(mover, from, Vec3::ZERO)).is_hit();
        }
        for contact in 0..MAX_CONTACTS {
            let hit = self.sweeper.one(&other.obstacle, &thinned(mover, from, *shift - from));
            if !hit.is_hit() {
                return contact > 0;
            }
            from += (*shift - from) * hit.fraction + self.way_out(hit.normal) * (hit.depth + skin);
            *shift += self.way_out(hit.normal) * (from - *shift).dot(hit.normal).max(0.0);
        }
        *shift = from;
        true
    }

    /// The move that gains a metre along `normal`: straight up from a floor, and level from a wall.
    fn way_out(&self, normal: Vec3) -> Vec3 {
        let level_squared = normal.xz().length_squared();
        if self.rules.is_walkable(normal) {
            Vec3::Y / normal.y
        } else if level_squared > 0.1 {
            normal.with_y(0.0) / level_squared
        } else {
            normal
        }
    }
}

/// A deck that tilts keeps its distance from this point.
fn ball_center(mover: &Mover) -> Vec3 {
    mover.feet + Vec3::Y * mover.radius
}

/// A sweep of the mover less its skin, from `shift` away.
fn thinned(mover: &Mover, shift: Vec3, motion: Vec3) -> CapsuleSweep {
    let skin = rules::skin(mover.feet, mover.radius);
    let feet = mover.feet + shift + Vec3::Y * skin;
    let sweep = CapsuleSweep::new(feet, motion, mover.radius - skin, mover.height - 2.0 * skin);
    CapsuleSweep { layers: mover.layers, user_data: mover.user_data, ..sweep }
}
