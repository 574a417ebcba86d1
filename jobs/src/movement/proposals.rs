//! Slides a move that the host proposes along the bodies that it meets.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};

use super::arrival::GoalKind;
use super::body::{length, level};
use super::neighbours::Crowd;

/// Metres left between two bodies, so that rounding never turns a slide into a collision.
const SKIN: f32 = 0.002;
/// Sliding off one body can lead into another.
const PASSES: usize = 3;

impl Crowd<'_> {
    /// Where a proposal ends. One that meets none of `neighbours` is left exactly as it is.
    #[inline(never)]
    pub(super) fn slide(&self, row: usize, neighbours: impl Iterator<Item = usize> + Clone, dt: f32) -> Vec3 {
        let feet = self.starts.feet(row);
        let mut end = self.goals[row].at;
        for other in (0..PASSES).flat_map(|_| neighbours.clone()) {
            let other_feet = self.starts.feet(other);
            let theirs = match self.goals[other] {
                goal if goal.kind == GoalKind::PROPOSED => level(goal.at - other_feet),
                goal if goal.kind == GoalKind::AHEAD && self.movers.contains(other) => {
                    self.presence[other].velocity * dt
                }
                _ => Vec2::ZERO,
            };
            let radii = self.presence[row].radius + self.presence[other].radius;
            let back = excess(level(other_feet - feet), radii, level(end - feet), theirs);
            end -= Vec3::new(back.x, 0.0, back.y);
        }
        end
    }
}

/// What must come off `mine` so that it clears a body at `offset` that moves by `theirs`, and gives up its share too.
fn excess(offset: Vec2, radii: f32, mine: Vec2, theirs: Vec2) -> Vec2 {
    let closing = mine - theirs;
    let along = offset.dot(closing);
    let squared = closing.length_squared();
    let entry = |radii: f32| {
        (along - libm::sqrtf(along * along - squared * (offset.length_squared() - radii * radii))) / squared
    };
    // The root of a miss is NaN.
    let meets = along > 0.0 && entry(radii) < 1.0;
    if !meets || length(offset) < 0.95 * radii {
        return Vec2::ZERO;
    }
    let time = max(entry(radii + SKIN), 0.0);
    let contact = offset - closing * time;
    let normal = contact / length(contact);
    let approach = max(mine.dot(normal), 0.0);
    let share = approach / (approach + max(-theirs.dot(normal), 0.0) + 1e-12);
    let depth = (1.0 - time) * closing.dot(normal) * share;
    // A body that starts inside the skin leaves at a slight angle, as a tangent would graze.
    let clearing = if time == 0.0 { min(SKIN, 0.01 * length(mine)) } else { 0.0 };
    normal * (depth + clearing * share)
}
