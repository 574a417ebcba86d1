//! Merges triangles into convex polygons, across the longest edges first (Hertel and Mehlhorn, 1983).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::Vec3;

use super::outline::{Point, turn};
use super::plan::Plan;

const MAX_CORNERS: usize = 8;

/// In metres from the tile's corner.
pub fn merge(plan: &Plan, triangles: &[[Point; 3]]) -> Vec<Vec<Vec3>> {
    let mut polygons: Vec<Vec<Point>> = triangles.iter().map(|triangle| triangle.to_vec()).collect();
    let mut owners = BTreeMap::new();
    for (index, polygon) in polygons.iter().enumerate() {
        owners.extend(edges(polygon).map(|edge| (edge, index)));
    }
    let mut shared: Vec<_> =
        owners.keys().copied().filter(|&[a, b]| a < b && owners.contains_key(&[b, a])).collect();
    shared.sort_by_key(|[a, b]| Reverse((a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2)));
    for [a, b] in shared {
        let ours = owners[&[a, b]];
        let theirs = owners[&[b, a]];
        let joined: Vec<Point> =
            all_but_last(&polygons[ours], b).chain(all_but_last(&polygons[theirs], a)).collect();
        if joined.len() <= MAX_CORNERS && is_convex(&joined) && is_flat(plan, &joined) {
            owners.extend(edges(&joined).map(|edge| (edge, ours)));
            polygons[ours] = joined;
            polygons[theirs].clear();
        }
    }
    polygons.iter().filter(|polygon| !polygon.is_empty()).map(|polygon| in_metres(plan, polygon)).collect()
}

fn edges(polygon: &[Point]) -> impl Iterator<Item = [[i32; 2]; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(a, b)| [a.at.to_array(), b.at.to_array()])
}

/// The corners from `first` on, without the one before it.
fn all_but_last(polygon: &[Point], first: [i32; 2]) -> impl Iterator<Item = Point> {
    polygon
        .iter()
        .copied()
        .cycle()
        .skip_while(move |point| point.at.to_array() != first)
        .take(polygon.len() - 1)
}

/// Polygons that share two edges in a line would join with a slit, whose tip does not turn either way.
fn is_convex(polygon: &[Point]) -> bool {
    let at = |index: usize| polygon[index % polygon.len()].at;
    (0..polygon.len())
        .all(|index| at(index) != at(index + 2) && turn(at(index), at(index + 1), at(index + 2)) >= 0)
}

/// Whether the corners are so near one plane that it matters little how heights are found between them.
fn is_flat(plan: &Plan, polygon: &[Point]) -> bool {
    let corners = in_metres(plan, polygon);
    let offsets: Vec<Vec3> = corners.iter().map(|&corner| corner - corners[0]).collect();
    let normal: Vec3 = offsets.windows(2).map(|pair| pair[0].cross(pair[1])).sum();
    let heights = offsets.iter().map(|offset| offset.dot(normal) / normal.y);
    heights.clone().fold(0.0, f32::max) - heights.fold(0.0, f32::min) <= 0.6 * plan.sag
}

fn in_metres(plan: &Plan, polygon: &[Point]) -> Vec<Vec3> {
    let place = |point: &Point| {
        let at = plan.metres(point.at);
        Vec3::new(at.x, point.y, at.y)
    };
    polygon.iter().map(place).collect()
}
