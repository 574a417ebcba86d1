//! What stands on one floor of one cell, hangs over it, or is missing from it.

use core::ops::Range;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use throng_kernels::ground::SAMPLES;
use throng_runtime::{HeapVec, OutOfMemory};

use super::polygon::Polygon;
use super::surface::{FLUSH, Fragment, Half, Surface, corner, into_first_half};

/// Whatever comes lower than this many metres over a floor is in the way. The rest limits its headroom.
const LOW: f64 = 2.0;
/// A gap in a floor, or a polygon's shadow, counts as a line when it is about this many metres across.
pub(super) const HAIRLINE: f64 = 0.001;
const MAX_HOLES: usize = 96;

pub(super) struct Floor {
    pub surface: Surface,
    pub halves: [Half; 2],
    pub layers: u32,
    pub headroom: f64,
    /// A bit for each sample that lies within an obstruction or a hole.
    pub obstructed: u64,
    /// The outlines of those, in [`Survey::outlines`].
    pub outlines: Range<usize>,
}

/// Surveys floors, and keeps their outlines: segments in metres from the corner of their cell.
#[derive(Default)]
pub(super) struct Survey {
    pub outlines: HeapVec<[Vec2; 2]>,
    holes: HeapVec<Polygon>,
    smaller_holes: HeapVec<Polygon>,
}

impl Survey {
    pub fn floor(
        &mut self,
        surface: Surface,
        fragments: &[Fragment],
        size: f64,
    ) -> Result<Floor, OutOfMemory> {
        let start = self.outlines.len();
        let halves = surface.halves(size);
        let mut floor = Floor {
            surface,
            halves,
            layers: u32::MAX,
            headroom: f64::MAX,
            obstructed: 0,
            outlines: start..start,
        };
        for half in 0..2 {
            self.half(&mut floor, half, fragments, size)?;
        }
        if !halves[0].joins_smoothly(&halves[1]) {
            self.outlines
                .push(Surface::diagonal(surface.flipped).map(|index| corner(index, size).as_vec2()))?;
        }
        floor.outlines.end = self.outlines.len();
        Ok(floor)
    }

    fn half(
        &mut self,
        floor: &mut Floor,
        half: usize,
        fragments: &[Fragment],
        size: f64,
    ) -> Result<(), OutOfMemory> {
        let plane = floor.halves[half];
        let flipped = floor.surface.flipped;
        let sign = if half == 0 { 1.0 } else { -1.0 };
        let [from, to] = Surface::diagonal(flipped);
        let apex = [[1, 2], [0, 3]][usize::from(flipped)][half];
        self.holes.clear();
        self.holes.push(Polygon::triangle([from, to, apex].map(|index| {
            let at = corner(index, size);
            DVec3::new(at.x, 0.0, at.y)
        })))?;
        for fragment in fragments {
            let above = |corner: &DVec3| corner.y - plane.height(corner.xz());
            let mut lowest = f64::MAX;
            let mut highest = f64::MIN;
            let mut deepest = f64::MIN;
            for corner in fragment.within.corners() {
                lowest = lowest.min(above(corner));
                highest = highest.max(above(corner));
                deepest = deepest.max(sign * into_first_half(flipped, corner.xz(), size));
            }
            let flush = lowest >= -FLUSH && highest <= FLUSH;
            if highest < -FLUSH || deepest < 0.0 || (flush && deepest < HAIRLINE) {
                continue;
            } else if lowest >= LOW {
                floor.headroom = floor.headroom.min(lowest);
                continue;
            }
            let mut part = fragment.within;
            part.cut(|corner| sign * into_first_half(flipped, corner.xz(), size));
            let mut lowest = f64::MAX;
            let mut highest = f64::MIN;
            for corner in part.corners_mut() {
                corner.y = above(corner);
                lowest = lowest.min(corner.y);
                highest = highest.max(corner.y);
            }
            if part.is_empty() {
                continue;
            } else if lowest >= LOW {
                floor.headroom = floor.headroom.min(lowest);
            } else if highest > FLUSH {
                part.cut(|corner| corner.y - FLUSH);
                self.obstruct(floor, &part, size)?;
            } else if lowest >= -FLUSH && !part.is_thinner_than(HAIRLINE) {
                floor.layers &= fragment.layers;
                self.fill_holes(&fragment.triangle)?;
            }
        }
        while let Some(hole) = self.holes.pop() {
            self.obstruct(floor, &hole, size)?;
        }
        Ok(())
    }

    /// Takes `triangle` out of the holes. When they get too many or too intricate they stay as they are.
    fn fill_holes(&mut self, triangle: &[DVec3; 3]) -> Result<(), OutOfMemory> {
        let [a, b, c] = triangle.map(|corner| corner.xz());
        let winding = (b - a).perp_dot(c - a).signum();
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        self.smaller_holes.clear();
        for hole in &*self.holes {
            let all =
                |beyond: &dyn Fn(DVec2) -> bool| hole.corners().iter().all(|corner| beyond(corner.xz()));
            let apart =
                (0..2).any(|axis| all(&|at| at[axis] <= low[axis]) || all(&|at| at[axis] >= high[axis]));
            if apart || !hole.has_room_for(3) || self.holes.len() >= MAX_HOLES {
                self.smaller_holes.push(*hole)?;
                continue;
            }
            let mut rest = *hole;
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let inside = |corner: DVec3| winding * (to - from).perp_dot(corner.xz() - from);
                if rest.corners().iter().all(|&corner| inside(corner) >= 0.0) {
                    continue;
                }
                let mut outside = rest;
                outside.cut(|corner| -inside(corner));
                if !outside.is_thinner_than(2.0 * HAIRLINE) {
                    self.smaller_holes.push(outside)?;
                }
                rest.cut(inside);
            }
        }
        core::mem::swap(&mut self.holes, &mut self.smaller_holes);
        Ok(())
    }

    fn obstruct(&mut self, floor: &mut Floor, polygon: &Polygon, size: f64) -> Result<(), OutOfMemory> {
        if polygon.is_thinner_than(HAIRLINE) {
            let (from, to) = polygon.extremes();
            return self.outlines.push([from.as_vec2(), to.as_vec2()]);
        }
        let winding = polygon.signed_area().signum();
        let mut inside = u64::MAX;
        for (from, to) in polygon.sides() {
            self.outlines.push([from.as_vec2(), to.as_vec2()])?;
            let inward = (to - from).perp() * winding;
            let step = inward * (size / SAMPLES as f64);
            let first = 0.5 * (step.x + step.y) - inward.dot(from);
            let mut kept = 0;
            for sample in 0..SAMPLES * SAMPLES {
                let depth = first + step.x * (sample % SAMPLES) as f64 + step.y * (sample / SAMPLES) as f64;
                kept |= u64::from(depth >= -1e-9) << sample;
            }
            inside &= kept;
        }
        floor.obstructed |= inside;
        Ok(())
    }
}
