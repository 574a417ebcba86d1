//! The part of a level that is searched for a crowd's ground.

use glam::Vec3;
use throng::{Aabb, Level};

/// A level up to this many metres long is searched whole.
const MODEST_SIDE: f32 = 256.0;
/// What a vast level is cut down to, in metres, unless the crowd needs more.
const VAST_SIDE: f32 = 384.0;
const LONGEST_SIDE: f32 = 2048.0;
const SQUARE_METRES_PER_WALKER: f32 = 12.0;
/// Metres. Bounds that lay on the level's rim would hide that it is a ledge.
const MARGIN: f32 = 1.0;

/// A modest level whole. Of a larger one, the part that holds its detail: a backdrop plane of a few huge triangles is
/// not where the game is played. `None` if there are no triangles.
pub(super) fn choose(level: &Level, walkers: usize) -> Option<Aabb> {
    let Aabb { mut min, mut max } = level.bounds()?;
    let wanted = libm::sqrtf(walkers as f32 * SQUARE_METRES_PER_WALKER).clamp(64.0, LONGEST_SIDE);
    if (max - min).with_y(0.0).max_element() > MODEST_SIDE {
        for axis in [0, 2] {
            let mut middles: Vec<f32> =
                level.triangles().map(|triangle| triangle.corners.iter().sum::<Vec3>()[axis] / 3.0).collect();
            // Leaves out the outer 1% on each side, and at least the two triangles of a backdrop.
            let outer = (middles.len() / 100).max(2).min((middles.len() - 1) / 2);
            let ranks = [outer, middles.len() - 1 - outer];
            let [low, high] = ranks.map(|rank| *middles.select_nth_unstable_by(rank, f32::total_cmp).1);
            let side = (high - low).min(VAST_SIDE).max(wanted).min(max[axis] - min[axis]);
            min[axis] = ((low + high - side) / 2.0).min(max[axis] - side).max(min[axis]);
            max[axis] = min[axis] + side;
        }
    }
    Some(Aabb { min: min - MARGIN, max: max + MARGIN })
}
