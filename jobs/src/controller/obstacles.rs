//! Capsules against the obstacles, by the kernel that sweeps the level.

use glam::{Vec3, Vec3Swizzles};
use throng_kernels::KernelTable;
use throng_kernels::bvh::{Bounds, BoxProbe, Leaf, Walk};
use throng_kernels::lanes::Wide;
use throng_kernels::sweep::{Impact, SET_CAPACITY, SetSweep, Sweep, TriangleSet};

use super::nearby::level_hit;
use super::rules::{Rules, TERMINAL_SPEED};
use super::{CapsuleSweep, Mover, SweepHit};
use crate::level::Aabb;
use crate::obstacles::{NearObstacle, ObstacleView, Part, Rigid};

/// A part with no more leaves than this is tested whole.
const FEW_LEAVES: usize = 2;
/// Metres added to a test that rules a contact out. It covers the rounding of the largest shape.
const SLACK: f32 = 0.004;

/// Sweeps against obstacles, and the room in which their triangles are put in place.
pub(super) struct Sweeper<'a> {
    pub kernels: &'a KernelTable,
    /// It must hold only finite numbers.
    pub set: &'a mut [TriangleSet; 1],
}

impl Sweeper<'_> {
    /// The earlier of `hit` and the sweep's first contact with an obstacle that `counts`. The lowest row wins a tie.
    pub fn all(
        &mut self,
        obstacles: &ObstacleView<'_>,
        sweep: &CapsuleSweep,
        hit: SweepHit,
        counts: impl Fn(&NearObstacle<'_>) -> bool,
    ) -> SweepHit {
        if sweep.fixed_only {
            return hit;
        }
        let mut best = SweepHit::MISS;
        let mut best_index = 0;
        obstacles.for_each_in(sweep.bounds(), sweep.layers, |obstacle| {
            if obstacle.blocks(sweep.user_data) && counts(&obstacle) {
                let other = self.one(&obstacle, sweep);
                let rank = |hit: &SweepHit, index: usize| (-hit.depth, hit.fraction, index);
                if rank(&other, obstacle.index) < rank(&best, best_index) {
                    best = other;
                    best_index = obstacle.index;
                }
            }
        });
        hit.or_earlier(best)
    }

    pub fn one(&mut self, obstacle: &NearObstacle<'_>, sweep: &CapsuleSweep) -> SweepHit {
        // Worked out around the feet, where floats are finest.
        let mut place = obstacle.place();
        place.origin -= sweep.feet;
        let axis = Axis {
            start: place.unrotate(Vec3::Y * sweep.radius - place.origin),
            up: place.unrotate(Vec3::Y * (2.0 * sweep.half_segment())),
            motion: place.unrotate(sweep.motion),
        };
        let hits = obstacle.parts.iter().map(|part| self.part(part, &place, &axis, sweep));
        let hit = hits.fold(SweepHit::MISS, SweepHit::or_earlier);
        if hit.is_hit() { SweepHit { point: hit.point + sweep.feet, moving: 1, ..hit } } else { hit }
    }

    fn part(&mut self, part: &Part, place: &Rigid, axis: &Axis, sweep: &CapsuleSweep) -> SweepHit {
        let radius = sweep.radius + part.margin;
        let bounds = axis.bounds(radius + SLACK);
        if !bounds.overlaps(&part.bounds) {
            return SweepHit::MISS;
        }
        if let Some(hit) = against_solid(part, place, axis, radius) {
            return hit;
        }
        let thickened = Sweep {
            feet: [0.0, -part.margin, 0.0],
            radius,
            motion: sweep.motion.into(),
            height: sweep.height + 2.0 * part.margin,
            layers: u32::MAX,
        };
        let mut hit = SweepHit::MISS;
        let mut count = 0;
        let mut add = |leaf: &Leaf| {
            if count + 8 > SET_CAPACITY {
                hit = hit.or_earlier(self.test(thickened, core::mem::take(&mut count)));
            }
            put_in_place(leaf, place, &mut self.set[0], count);
            count += usize::from(leaf.len);
        };
        let bvh = part.tree.bvh();
        if bvh.leaves.len() <= FEW_LEAVES {
            bvh.leaves.iter().for_each(add);
        } else {
            let probe = BoxProbe { bounds, layers: u32::MAX };
            let mut walk = Walk::new();
            while let Some(leaf) = walk.next_leaf::<Wide>(bvh.nodes, &probe) {
                add(&bvh.leaves[leaf]);
            }
        }
        hit = hit.or_earlier(self.test(thickened, count));
        SweepHit { point: hit.point + hit.normal * part.margin, ..hit }
    }

    fn test(&self, sweep: Sweep, count: usize) -> SweepHit {
        let mut impact = [Impact::NONE];
        self.kernels.sweeps.sweep_set(&SetSweep { sweep, count: count as u32 }, &*self.set, &mut impact);
        level_hit(impact[0])
    }
}

/// A capsule's axis and its move, in a shape's own space.
struct Axis {
    start: Vec3,
    up: Vec3,
    motion: Vec3,
}

impl Axis {
    fn bounds(&self, radius: f32) -> Bounds {
        let min = self.start + self.up.min(Vec3::ZERO) + self.motion.min(Vec3::ZERO) - radius;
        let max = self.start + self.up.max(Vec3::ZERO) + self.motion.max(Vec3::ZERO) + radius;
        Bounds { min: min.into(), max: max.into() }
    }
}

/// The answer, if a solid's faces give it: a miss beyond one of them, or the shortest way out for an axis within.
fn against_solid(part: &Part, place: &Rigid, axis: &Axis, radius: f32) -> Option<SweepHit> {
    let mut nearest = None;
    let mut clearest = f32::MIN;
    // The stretch of the axis that lies behind every face so far.
    let mut enter = 0.0f32;
    let mut leave = 1.0f32;
    for plane in &part.planes {
        let bottom = plane.normal.dot(axis.start) - plane.offset;
        let rise = plane.normal.dot(axis.up);
        let clear = bottom + rise.min(0.0);
        let rounding = 1e-6 * (plane.offset.abs() + axis.start.abs().max_element() + radius);
        if clear + plane.normal.dot(axis.motion).min(0.0) > radius + rounding {
            return Some(SweepHit::MISS);
        }
        if clear > 0.0 {
            leave = -1.0;
        } else if rise > 0.0 {
            leave = leave.min(-bottom / rise);
        } else if rise < 0.0 {
            enter = enter.max(-bottom / rise);
        }
        if clear > clearest {
            clearest = clear;
            nearest = Some((plane.normal, if rise < 0.0 { axis.start + axis.up } else { axis.start }));
        }
    }
    let (normal, end) = nearest.filter(|_| enter <= leave)?;
    let point = place.point(end + normal * (part.margin - clearest));
    Some(SweepHit { normal: place.rotate(normal), fraction: 0.0, point, depth: radius - clearest, moving: 1 })
}

/// Writes a leaf's eight triangles to `set`, from place `first` on.
#[inline]
fn put_in_place(leaf: &Leaf, place: &Rigid, set: &mut TriangleSet, first: usize) {
    let [to_x, to_y, to_z] = place.axes;
    for (placed, [x, y, z]) in set.corners.iter_mut().zip(&leaf.corners) {
        for (axis, row) in placed.iter_mut().enumerate() {
            let values: [f32; 8] = core::array::from_fn(|lane| {
                to_x[axis] * x[lane] + to_y[axis] * y[lane] + to_z[axis] * z[lane] + place.origin[axis]
            });
            row[first..first + 8].copy_from_slice(&values);
        }
    }
}

/// The box that holds every sweep of the mover's step, unless an obstacle pushes it.
pub(super) fn reach(mover: &Mover, rules: &Rules) -> Aabb {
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

/// Whether an obstacle may touch a mover on its way over open ground to `end`.
pub(super) fn is_in_the_way(obstacles: &ObstacleView<'_>, mover: &Mover, end: Vec3) -> bool {
    let motion = end - mover.feet;
    // The ground between the two ends may be a ridge or a hollow.
    let uneven = Vec3::Y * (0.2 * (motion.x.abs() + motion.z.abs()));
    let height = mover.height.max(2.0 * mover.radius);
    let Aabb { min, max } = CapsuleSweep::new(mover.feet, motion, mover.radius, height).bounds();
    obstacles.any_in(Aabb { min: min - uneven, max: max + uneven }, mover.layers)
}
