//! Traces a sheet's rim and holes, and straightens them (Douglas and Peucker, 1973) without closing a passage.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::plan::Plan;
use super::sheets::Sheet;
use super::voxels::STEPS;

/// Cells that a straightened edge may move towards a wall, and away from it.
const OUTWARD: f32 = 0.75;
const INWARD: f32 = 1.5;
/// The least cells between an edge and another's end. As traced, they are at least one apart.
const CLEARANCE: f32 = 0.7;

/// A corner of the cells' lattice, on the ground.
#[derive(Clone, Copy)]
pub struct Point {
    pub at: IVec2,
    /// In metres.
    pub y: f32,
}

/// A closed line, with the sheet on the side to which `perp` turns.
struct Ring {
    points: Vec<Point>,
    kept: Vec<bool>,
}

pub fn outlines(plan: &Plan, sheet: &Sheet) -> Vec<Vec<Point>> {
    let mut rings = trace(sheet);
    loop {
        rings.iter_mut().for_each(|ring| ring.fit(plan.sag));
        let mut changed = false;
        for (ring, edge) in tangles(&rings) {
            changed |= rings[ring].split(edge, f32::MAX, 0.0);
        }
        if !changed {
            return rings
                .iter()
                .map(|ring| ring.corners().map(|index| ring.points[index]).collect())
                .collect();
        }
    }
}

fn trace(sheet: &Sheet) -> Vec<Ring> {
    // By its start, each side of a cell that has no neighbour in the sheet: its end, and whether ground goes on.
    let mut sides = BTreeMap::new();
    for &spot in sheet.spots {
        for direction in (0..4).filter(|&direction| !sheet.covers(spot.cell + STEPS[direction])) {
            let along = STEPS[direction].perp();
            let at = spot.cell + (STEPS[direction] - along).max(IVec2::ZERO);
            let start = Point { at, y: sheet.voxels.corner_height(spot, direction) };
            let is_seam =
                sheet.voxels.beside(spot, direction).is_some_and(|spot| sheet.voxels.is_walkable(spot));
            sides.insert(at.to_array(), (start, along, is_seam));
        }
    }
    let mut rings = Vec::new();
    while let Some((_, first)) = sides.pop_first() {
        let next = |&(start, along, _): &(Point, IVec2, bool)| sides.remove(&(start.at + along).to_array());
        let ring: Vec<_> = std::iter::successors(Some(first), next).collect();
        // A seam stays exactly where it is, so that it meets the one across it.
        let pins = ring
            .iter()
            .cycle()
            .skip(ring.len() - 1)
            .zip(&ring)
            .map(|(before, after)| before.2 != after.2 || (after.2 && before.1 != after.1));
        let mut kept: Vec<bool> = pins.collect();
        kept[0] = true;
        rings.push(Ring { points: ring.iter().map(|side| side.0).collect(), kept });
    }
    rings
}

impl Ring {
    fn corners(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.kept.len()).filter(|&index| self.kept[index])
    }

    /// The first point is always kept, and the last edge ends at its index plus the ring's length.
    fn edges(&self) -> Vec<[usize; 2]> {
        let ends = self.corners().skip(1).chain([self.points.len()]);
        self.corners().zip(ends).map(Into::into).collect()
    }

    fn point(&self, index: usize) -> Point {
        self.points[index % self.points.len()]
    }

    fn fit(&mut self, sag: f32) {
        while self.edges().into_iter().filter(|&edge| self.split(edge, sag, 1.0)).count() > 0 {}
    }

    /// Keeps the point that strays most from an edge, if that is more than `allowed` times its tolerance.
    fn split(&mut self, edge: [usize; 2], sag: f32, allowed: f32) -> bool {
        let [a, b] = edge.map(|index| self.point(index));
        let mut worst = (allowed + 1e-3, None);
        for index in edge[0] + 1..edge[1] {
            let point = self.points[index];
            let (share, distance) = project(point.at, [a.at, b.at]);
            let tolerance = if turn(a.at, b.at, point.at) > 0 { OUTWARD } else { INWARD };
            let error = (distance / tolerance).max((a.y + (b.y - a.y) * share - point.y).abs() / sag);
            if error > worst.0 {
                worst = (error, Some(index));
            }
        }
        worst.1.inspect(|&index| self.kept[index] = true).is_some()
    }

    /// Whether straightening has left it with no area, or turned it inside out.
    fn has_collapsed(&self) -> bool {
        let area = |[a, b]: [usize; 2]| i64::from(self.point(a).at.perp_dot(self.point(b).at));
        let traced: i64 = (0..self.points.len()).map(|index| area([index, index + 1])).sum();
        traced * self.edges().into_iter().map(area).sum::<i64>() <= 0
    }
}

/// The edges that cross or nearly touch another, each with its ring.
fn tangles(rings: &[Ring]) -> Vec<(usize, [usize; 2])> {
    let mut edges = Vec::new();
    for (index, ring) in rings.iter().enumerate() {
        let collapsed = ring.has_collapsed();
        edges.extend(
            ring.edges().into_iter().map(|edge| (index, edge, edge.map(|end| ring.point(end).at), collapsed)),
        );
    }
    let clashes = |ours: [IVec2; 2], theirs: [IVec2; 2]| {
        let grazes = |edge: [IVec2; 2], ends: [IVec2; 2]| {
            ends.iter().any(|end| !edge.contains(end) && project(*end, edge).1 < CLEARANCE)
        };
        let parts =
            |[a, b]: [IVec2; 2], [c, d]: [IVec2; 2]| turn(a, b, c).signum() * turn(a, b, d).signum() < 0;
        let apart = |[a, b]: [IVec2; 2], [c, d]: [IVec2; 2]| a.min(b).cmpgt(c.max(d)).any();
        !(apart(ours, theirs) || apart(theirs, ours))
            && (grazes(ours, theirs) || grazes(theirs, ours) || (parts(ours, theirs) && parts(theirs, ours)))
    };
    let tangled = edges.iter().filter(|&&(_, _, ends, collapsed)| {
        collapsed || edges.iter().any(|&(_, _, other, _)| clashes(ends, other))
    });
    tangled.map(|&(ring, edge, ..)| (ring, edge)).collect()
}

/// Positive if `c` is on the sheet's side of a line from `a` to `b`.
pub fn turn(a: IVec2, b: IVec2, c: IVec2) -> i32 {
    (b - a).perp_dot(c - a)
}

/// How far along an edge its nearest place to a point is, from 0 to 1, and the cells between them.
fn project(point: IVec2, [a, b]: [IVec2; 2]) -> (f32, f32) {
    let along: Vec2 = (b - a).as_vec2();
    let offset = (point - a).as_vec2();
    let share = (offset.dot(along) / along.length_squared().max(1.0)).clamp(0.0, 1.0);
    (share, offset.distance(along * share))
}
