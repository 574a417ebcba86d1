//! The character step on the built-in level: the ground map first, then sweeps for the rest.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::ground::{BLOCK, GroundMoves, GroundRests};
use throng_kernels::sweep::{Area, MAX_AREAS};

use super::nearby::Nearby;
use super::rules::{self, Rules};
use super::{CharacterState, MoveFlags, Moved, Mover, StepCounts, obstacles, stride};
use crate::Scene;

/// Movers that share a call of the look-up and a search for obstacles: one for each bit of a `u64`.
pub(super) const BATCH: usize = 64;

fn stage(moves: &mut GroundMoves, at: usize, mover: &Mover, feet: Vec3, displacement: Vec2) {
    (moves.feet[0][at], moves.feet[1][at], moves.feet[2][at]) = feet.into();
    (moves.move_x[at], moves.move_z[at]) = displacement.into();
    (moves.radius[at], moves.height[at]) = (mover.radius, mover.height.max(2.0 * mover.radius));
    moves.layers[at] = if mover.floating == 0 { mover.layers } else { 0 };
}

fn rested(rests: &GroundRests, at: usize, feet: Vec3, displacement: Vec2) -> (Vec3, CharacterState) {
    let slope = Vec2::new(rests.slope_x[at], rests.slope_z[at]);
    let state = CharacterState { slope, floor_offset: rests.contact_height[at], ..CharacterState::default() };
    (Vec3::new(feet.x + displacement.x, rests.feet_y[at], feet.z + displacement.y), state)
}

fn look_up(scene: &Scene<'_>, rules: &Rules, moves: &[GroundMoves], rests: &mut [GroundRests]) {
    scene.level.ground_map().walk(scene.kernels, scene.level.offset(), rules.max_rise, moves, rests);
}

/// Steps up to [`BATCH`] movers.
pub(super) fn step<'a>(
    scene: &'a Scene<'a>,
    rules: &Rules,
    nearby: &mut Option<Nearby<'a>>,
    movers: &[Mover],
    moved: &mut [Moved],
    counts: &mut StepCounts,
) {
    let near_obstacles = obstacles::near(&scene.obstacles, movers, rules);
    let mut rests = [GroundRests::zeroed(); BATCH / BLOCK];
    if rules.has_ground {
        let mut moves = [GroundMoves::zeroed(); BATCH / BLOCK];
        for (index, mover) in movers.iter().enumerate() {
            stage(&mut moves[index / BLOCK], index % BLOCK, mover, mover.feet, mover.displacement.xz());
        }
        look_up(scene, rules, &moves[..movers.len().div_ceil(BLOCK)], &mut rests);
    }
    let (mut unanswered, mut len) = ([0; BATCH], 0);
    for (index, (mover, moved)) in movers.iter().zip(&mut *moved).enumerate() {
        let (rests, at) = (&rests[index / BLOCK], index % BLOCK);
        let clear = near_obstacles >> index & 1 == 0;
        let (feet, state) = if !mover.is_valid() {
            *moved = Moved::refusing(mover);
            continue;
        } else if clear && rests.found[at] != 0 {
            rested(rests, at, mover.feet, mover.displacement.xz())
        } else if clear && !rules.has_ground {
            (mover.feet + mover.displacement.with_y(0.0), CharacterState::default())
        } else {
            unanswered[len] = index as u8;
            len += 1;
            continue;
        };
        *moved =
            Moved { feet, state, wall_normal: Vec3::ZERO, flags: MoveFlags::GROUNDED | MoveFlags::SHORTCUT };
        counts.shortcuts += 1;
    }
    for group in unanswered[..len].chunks(MAX_AREAS) {
        let nearby = nearby.get_or_insert_with(|| Nearby::new(scene));
        let group = group.iter().map(|&index| (usize::from(index), &movers[usize::from(index)]));
        nearby.find(0, group.clone().map(|(_, mover)| stride_area(rules, mover, &Moved::starting(mover))));
        for (place, (index, mover)) in group.enumerate() {
            moved[index] = walk(scene, rules, nearby, place, mover, near_obstacles >> index & 1 != 0, counts);
        }
    }
}

/// Moves one character stride by stride. The area of its first stride is at `place` in `nearby`.
#[inline(never)]
fn walk(
    scene: &Scene<'_>,
    rules: &Rules,
    nearby: &mut Nearby<'_>,
    place: usize,
    mover: &Mover,
    near_obstacle: bool,
    counts: &mut StepCounts,
) -> Moved {
    let strides = rules::stride_count(mover.displacement.xz());
    let share = 1.0 / strides as f32;
    let (displacement, dt) = (mover.displacement.xz() * share, mover.dt * share);
    let (mut body, mut sweeps) = (Moved::starting(mover), 0);
    for number in 0..strides {
        if strides > 1 && !near_obstacle {
            let (mut moves, mut rests) = ([GroundMoves::zeroed()], [GroundRests::zeroed()]);
            stage(&mut moves[0], 0, mover, body.feet, displacement);
            look_up(scene, rules, &moves, &mut rests);
            if rests[0].found[0] != 0 {
                (body.feet, body.state) = rested(&rests[0], 0, body.feet, displacement);
                continue;
            }
        }
        if number > 0 {
            nearby.find(MAX_AREAS, core::iter::once(stride_area(rules, mover, &body)));
        }
        nearby.gather(if number == 0 { place } else { MAX_AREAS }, near_obstacle);
        if let Some((next, swept)) = stride::stride(nearby, rules, mover, &body, displacement, dt) {
            (body, sweeps) = (next, sweeps + swept);
        }
    }
    if sweeps == 0 {
        counts.shortcuts += 1;
        body.flags |= MoveFlags::SHORTCUT;
    } else {
        counts.swept += 1;
        counts.sweeps = counts.sweeps.saturating_add(sweeps);
    }
    body.finished()
}

/// The box that holds the sweeps of an ordinary stride, a slide along a wall included.
fn stride_area(rules: &Rules, mover: &Mover, body: &Moved) -> Area {
    let displacement = mover.displacement.xz() / rules::stride_count(mover.displacement.xz()) as f32;
    let length = displacement.length();
    let middle = body.feet + Vec3::new(displacement.x, 0.0, displacement.y) * 0.5;
    let (aside, rise) = (mover.radius + 0.5 * length + 0.01, displacement.dot(body.state.slope).abs() + 0.02);
    Area {
        min: (middle - Vec3::new(aside, rules.snap_distance(length) + rise, aside)).into(),
        max: (middle + Vec3::new(aside, mover.height.max(2.0 * mover.radius) + rise, aside)).into(),
        layers: mover.layers,
    }
}
