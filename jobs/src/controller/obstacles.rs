//! Capsules against the obstacles, by the kernel that sweeps the level.

use core::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3Swizzles};
use throng_kernels::KernelTable;
use throng_kernels::bvh::{Bounds, BoxProbe, Leaf, Walk};
use throng_kernels::ground::GroundMoves;
use throng_kernels::lanes::{Wide, max, min};
use throng_kernels::sweep::{Area, Impact, MAX_AREAS, SET_CAPACITY, SetSweep, Sweep, TriangleSet};

use super::nearby::level_hit;
use super::rules::{Rules, TERMINAL_SPEED};
use super::{CapsuleSweep, Mover, SweepHit};
use crate::base::set_bits;
use crate::level::Aabb;
use crate::obstacles::{NearObstacle, ObstacleView, Part, Plane, Rigid, Scene};

/// A part with no more leaves than this is tested whole.
const FEW_LEAVES: usize = 2;
/// Metres added to a test that rules a contact out. It covers the rounding of the largest shape.
const SLACK: f32 = 0.004;

/// A face whose unit normal has less `y` is a wall, and is touched as high up as it can be.
const VERTICAL: f32 = 1e-6;

/// Sweeps against obstacles, and the room in which their triangles are put in place.
pub(super) struct Sweeper<'a> {
    pub kernels: &'a KernelTable,
    /// It must hold only finite numbers.
    pub set: &'a mut [TriangleSet; 1],
}

/// The best hit so far, and its obstacle's row.
struct First {
    hit: SweepHit,
    index: usize,
}

impl First {
    const NONE: Self = Self { hit: SweepHit::MISS, index: 0 };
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
        let mut first = First::NONE;
        obstacles.for_each_in(sweep.bounds(), sweep.layers, |obstacle| {
            if counts(&obstacle) {
                self.offer(&obstacle, sweep, &mut first);
            }
        });
        hit.or_earlier(first.hit)
    }

    /// As [`all`](Self::all), for obstacles that have been found already.
    pub fn listed(
        &mut self,
        obstacles: &[NearObstacle<'_>],
        sweep: &CapsuleSweep,
        hit: SweepHit,
    ) -> SweepHit {
        let mut first = First::NONE;
        let area = sweep.bounds();
        for obstacle in obstacles.iter().filter(|obstacle| obstacle.touches(area)) {
            self.offer(obstacle, sweep, &mut first);
        }
        hit.or_earlier(first.hit)
    }

    fn offer(&mut self, obstacle: &NearObstacle<'_>, sweep: &CapsuleSweep, first: &mut First) {
        if !sweep.fixed_only && obstacle.blocks(sweep.user_data) {
            let hit = self.one(obstacle, sweep);
            if (-hit.depth, hit.fraction, obstacle.index)
                < (-first.hit.depth, first.hit.fraction, first.index)
            {
                *first = First { hit, index: obstacle.index };
            }
        }
    }

    pub fn one(&mut self, obstacle: &NearObstacle<'_>, sweep: &CapsuleSweep) -> SweepHit {
        let (place, axis) = Axis::against(obstacle, sweep);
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
        let bvh = part.bvh();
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
    /// With the obstacle's place as seen from the feet, around which floats are finest.
    #[inline]
    fn against(obstacle: &NearObstacle<'_>, sweep: &CapsuleSweep) -> (Rigid, Self) {
        let mut place = obstacle.place();
        place.origin -= sweep.feet;
        let axis = Self {
            start: place.unrotate(Vec3::Y * sweep.radius - place.origin),
            up: place.unrotate(Vec3::Y * (2.0 * sweep.half_segment())),
            motion: place.unrotate(sweep.motion),
        };
        (place, axis)
    }

    /// The stretch of the axis, from 0 to 1 and moved to `start`, that lies behind every one of `planes`.
    #[inline]
    fn clip<'a>(&self, start: Vec3, planes: impl Iterator<Item = &'a Plane>) -> Option<(f32, f32)> {
        let mut enter = 0.0;
        let mut leave = 1.0;
        for plane in planes {
            let bottom = plane.normal.dot(start) - plane.offset;
            let rise = plane.normal.dot(self.up);
            if bottom + min(rise, 0.0) > 0.0 {
                return None;
            } else if bottom + rise > 0.0 {
                leave = min(leave, -bottom / rise);
            } else if bottom > 0.0 {
                enter = max(enter, -bottom / rise);
            }
        }
        (enter <= leave).then_some((enter, leave))
    }

    fn bounds(&self, radius: f32) -> Bounds {
        let min = self.start + self.up.min(Vec3::ZERO) + self.motion.min(Vec3::ZERO) - radius;
        let max = self.start + self.up.max(Vec3::ZERO) + self.motion.max(Vec3::ZERO) + radius;
        Bounds { min: min.into(), max: max.into() }
    }
}

/// The answer, if a solid's faces give it. One near an edge is left to the triangles.
fn against_solid(part: &Part, place: &Rigid, axis: &Axis, radius: f32) -> Option<SweepHit> {
    // The face that the capsule gets behind last, or if it starts behind all, the one that it is least behind.
    let mut last = None;
    let mut latest = f32::MIN;
    for (index, plane) in part.planes.iter().enumerate() {
        let gap = plane.normal.dot(axis.start) - plane.offset + min(plane.normal.dot(axis.up), 0.0) - radius;
        let approach = -plane.normal.dot(axis.motion);
        if gap >= 0.0 && gap >= approach {
            return Some(SweepHit::MISS);
        }
        let order = if gap < 0.0 { gap } else { gap / approach };
        if order > latest {
            latest = order;
            last = Some(index);
        }
    }
    let last = last?;
    let normal = part.planes[last].normal;
    let fraction = max(latest, 0.0);
    let depth = max(-latest, 0.0);
    let on_face = axis.start + axis.motion * fraction - normal * (radius - depth);
    let others = part.planes[..last].iter().chain(&part.planes[last + 1..]);
    let world_normal = place.rotate(normal);
    let end = f32::from(world_normal.y < 0.0);
    let along = match axis.clip(on_face, others) {
        Some((_, highest)) if world_normal.y.abs() < VERTICAL => highest,
        Some((enter, leave)) if (enter..=leave).contains(&end) => end,
        _ => axis.clip(axis.start, part.planes.iter()).map(|_| end)?,
    };
    let point = place.point(on_face + axis.up * along + normal * part.margin);
    Some(SweepHit { normal: world_normal, fraction, point, depth, moving: 1 })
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

/// A capsule and a move that hold a mover on its way over open ground to `end`.
pub(super) fn way_of(mover: &Mover, end: Vec3) -> CapsuleSweep {
    let motion = end - mover.feet;
    // The ground between the two ends may be a ridge or a hollow.
    let uneven = 0.2 * (motion.x.abs() + motion.z.abs());
    let height = max(mover.height, 2.0 * mover.radius) + 2.0 * uneven;
    CapsuleSweep {
        layers: mover.layers,
        ..CapsuleSweep::new(mover.feet - Vec3::Y * uneven, motion, mover.radius, height)
    }
}

/// A bit for each of the `places`, of which there are up to 64, whose way an obstacle may touch.
#[inline(never)]
pub(super) fn in_the_way(scene: &Scene<'_>, places: u64, way: impl Fn(usize) -> CapsuleSweep) -> u64 {
    if places.is_power_of_two() {
        return if is_free(&scene.obstacles, &way(places.ilog2() as usize)) { 0 } else { places };
    }
    let mut obstructed = 0;
    let mut places = set_bits(places).peekable();
    while places.peek().is_some() {
        let ways: ArrayVec<_, MAX_AREAS> =
            places.by_ref().take(MAX_AREAS).map(|place| (place, way(place))).collect();
        let area = |(_, way): &(usize, CapsuleSweep)| {
            let Aabb { min, max } = way.bounds();
            Area { min: min.into(), max: max.into(), layers: way.layers }
        };
        let areas: ArrayVec<_, MAX_AREAS> = ways.iter().map(area).collect();
        scene.obstacles.for_each_in_each(scene.kernels, &areas, |at, row| {
            let (place, way) = &ways[at];
            if !scene.obstacles.get(row).is_some_and(|obstacle| may_touch(&obstacle, way)) {
                return ControlFlow::Continue(());
            }
            obstructed |= 1 << place;
            ControlFlow::Break(())
        });
    }
    obstructed
}

/// [`in_the_way`] for one way.
#[inline]
pub(super) fn is_free(obstacles: &ObstacleView<'_>, way: &CapsuleSweep) -> bool {
    let mut is_free = true;
    if !obstacles.is_empty() {
        obstacles.for_each_in(way.bounds(), way.layers, |obstacle| is_free &= !may_touch(&obstacle, way));
    }
    is_free
}

fn may_touch(obstacle: &NearObstacle<'_>, way: &CapsuleSweep) -> bool {
    let (place, axis) = Axis::against(obstacle, way);
    let is_missed = |part: &Part| {
        against_solid(part, &place, &axis, way.radius + part.margin).is_some_and(|hit| !hit.is_hit())
    };
    !obstacle.parts.iter().all(is_missed)
}

/// Whether any obstacle is near enough to any of the movers for [`in_the_way`] on ground of this steepness.
pub(super) fn any_near<'a>(
    obstacles: &ObstacleView<'_>,
    lanes: impl Iterator<Item = (&'a GroundMoves, usize)>,
    max_rise: f32,
) -> bool {
    let mut all = Aabb { min: Vec3::MAX, max: Vec3::MIN };
    for (moves, at) in lanes {
        let feet = Vec3::from(moves.feet.each_ref().map(|axis| axis[at]));
        let radius = moves.radius[at];
        let height = moves.height[at];
        let reach = radius + (moves.move_x[at].abs() + moves.move_z[at].abs()) * (1.0 + max_rise) + 0.1;
        all = Aabb {
            min: all.min.min(feet - reach),
            max: all.max.max(feet + reach + Vec3::Y * (height + radius)),
        };
    }
    obstacles.any_in(all, u32::MAX)
}
