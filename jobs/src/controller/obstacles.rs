//! Capsules against the moving obstacles, whose shapes parry3d answers for.

use glam::{Vec3, Vec3Swizzles};
use parry3d::math::Pose;
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::Capsule;

use super::rules::{Rules, TERMINAL_SPEED};
use super::{CapsuleSweep, Mover, SweepHit};
use crate::level::Aabb;
use crate::obstacles::{NearObstacle, ObstacleView};

/// With more obstacles than this around a batch, each mover searches for its own.
const SHARED_SEARCH_LIMIT: usize = 24;

/// The earlier of `hit` and the sweep's first contact with an obstacle.
pub(super) fn sweep(obstacles: &ObstacleView<'_>, sweep: &CapsuleSweep, mut hit: SweepHit) -> SweepHit {
    if !sweep.fixed_only {
        obstacles.for_each_in(sweep.bounds(), sweep.layers, |obstacle| {
            if obstacle.user_data == 0 || obstacle.user_data != sweep.user_data {
                hit = hit.or_earlier(sweep_one(&obstacle, sweep).unwrap_or(SweepHit::MISS));
            }
        });
    }
    hit
}

fn sweep_one(obstacle: &NearObstacle<'_>, sweep: &CapsuleSweep) -> Option<SweepHit> {
    // Worked out around the capsule's centre, where floats are finest.
    let center = sweep.center();
    let pose = Pose { translation: obstacle.pose.translation - center, ..obstacle.pose };
    let capsule = Capsule::new_y(sweep.half_segment(), sweep.radius);
    let hit = |normal: Vec3, fraction, point: Vec3, depth| {
        let normal = normal.try_normalize().filter(|_| point.is_finite())?;
        Some(SweepHit { normal, fraction, point: center + point, depth, moving: 1 })
    };

    let reach = sweep.motion.length();
    let nearest = query::contact(&pose, obstacle.shape, &Pose::IDENTITY, &capsule, reach).ok()??;
    if nearest.dist < 0.0 {
        return hit(nearest.normal1, 0.0, nearest.point1, -nearest.dist);
    }
    // A convex shape lies wholly behind the plane through its nearest point.
    if reach == 0.0 || (obstacle.shape.is_convex() && -sweep.motion.dot(nearest.normal1) <= nearest.dist) {
        return None;
    }
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let cast = query::cast_shapes(
        &pose,
        Vec3::ZERO,
        obstacle.shape,
        &Pose::IDENTITY,
        sweep.motion,
        &capsule,
        options,
    );
    let cast = cast.ok()??;
    hit(pose.rotation * cast.normal1, cast.time_of_impact, pose * cast.witness1, 0.0)
        .or_else(|| hit(nearest.normal1, 0.0, nearest.point1, 0.0))
}

/// The box that holds every sweep of the mover's step, unless an obstacle pushes it.
fn reach(mover: &Mover, rules: &Rules) -> Aabb {
    let length = mover.displacement.xz().length();
    let fall = (mover.state.fall_speed() + rules.gravity * mover.dt).min(TERMINAL_SPEED) * mover.dt;
    // Stairs can be steeper than any slope, but a step can only be climbed at a contact.
    let vertical = rules.snap_distance(length) + 2.0 * length;
    let aside = mover.radius + length + fall + rules.step_height;
    Aabb {
        min: mover.feet - Vec3::new(aside, vertical + fall, aside),
        max: mover.feet + Vec3::new(aside, vertical + mover.height.max(2.0 * mover.radius), aside),
    }
}

/// A bit for each of up to 64 movers that might touch an obstacle in its step.
pub(super) fn near(
    obstacles: &ObstacleView<'_>,
    movers: impl ExactSizeIterator<Item = Mover>,
    rules: &Rules,
) -> u64 {
    if obstacles.is_empty() {
        return 0;
    }
    let mut all = Aabb { min: Vec3::MAX, max: Vec3::MIN };
    let mut reaches = [all; 64];
    let count = movers.len();
    for (reach_of_one, mover) in reaches.iter_mut().zip(movers).filter(|(_, mover)| mover.is_valid()) {
        *reach_of_one = reach(&mover, rules);
        all = Aabb { min: all.min.min(reach_of_one.min), max: all.max.max(reach_of_one.max) };
    }
    let mut around = [all; SHARED_SEARCH_LIMIT];
    let mut found = 0;
    obstacles.for_each_in(all, u32::MAX, |obstacle| {
        if let Some(place) = around.get_mut(found) {
            *place = obstacle.bounds;
        }
        found += 1;
    });
    if found == 0 {
        return 0;
    }
    let mut near = 0;
    for (index, &reach) in reaches[..count].iter().enumerate() {
        match around.get(..found) {
            Some(around) => {
                let touches = |other: &Aabb| (reach.min.cmple(other.max) & reach.max.cmpge(other.min)).all();
                near |= u64::from(around.iter().any(touches)) << index;
            }
            None => obstacles.for_each_in(reach, u32::MAX, |_| near |= 1 << index),
        }
    }
    near
}
