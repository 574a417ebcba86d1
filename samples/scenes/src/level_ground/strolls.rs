//! Wandering on a navigation mesh. Most strolls are straight lines, which keep a crowd evenly spread; shortest
//! paths to far goals would draw it into the corridors. The rest go round corners and through doors.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{NavMesh, RouteFinder};

use crate::random::Random;

const WINDING_SHARE: f32 = 0.15;
const TRIES: usize = 8;
/// Metres.
const SHORTEST_LINE: f32 = 3.0;
const LONGEST_LINE: f32 = 25.0;
/// Metres from a walker to the end of a winding stroll, as the crow flies.
const WINDING_REACH: f32 = 12.0;
/// Metres. A walker that is further from the mesh has nowhere to go.
const STRAY: f32 = 3.0;
/// Ends a line that rounding sends round and round a corner.
const MOST_CROSSED: usize = 256;

/// A point, and the polygon that it lies on.
type Place = (Vec3, usize);

pub(super) fn choose(
    mesh: &NavMesh,
    finder: &mut RouteFinder,
    from: Vec3,
    random: &mut Random,
    route: &mut Vec<Vec3>,
) {
    let Some(start) = mesh.nearest(from, STRAY) else { return };
    let is_straight = !random.chance(WINDING_SHARE);
    if let Some(end) = is_straight.then(|| straight_end(mesh, start, random)).flatten() {
        route.push(end);
    } else if let Some(end) = winding_end(mesh, start, random) {
        route.extend(&finder.find(mesh, start.0, end).waypoints);
    }
}

fn straight_end(mesh: &NavMesh, start: Place, random: &mut Random) -> Option<Vec3> {
    (0..TRIES).find_map(|_| {
        let direction = random.direction();
        let (open, _) = march(mesh, start, direction, LONGEST_LINE);
        if open < SHORTEST_LINE {
            return None;
        }
        let (length, polygon) = march(mesh, start, direction, open * random.between(0.6, 0.95));
        let end = start.0.xz() + direction * length;
        Some(Vec3::new(end.x, height(mesh, polygon, end), end.y))
    })
}

fn winding_end(mesh: &NavMesh, (start, polygon): Place, random: &mut Random) -> Option<Vec3> {
    let region = mesh.polygon(polygon).region;
    (0..TRIES).find_map(|_| {
        let offset = random.direction() * random.between(1.0, WINDING_REACH);
        let (end, polygon) = mesh.nearest(start + Vec3::new(offset.x, 0.0, offset.y), STRAY)?;
        (mesh.polygon(polygon).region == region && end.distance_squared(start) > 1.0).then_some(end)
    })
}

/// Follows a straight line for up to `length` metres. Gives how far it got, and on which polygon.
fn march(mesh: &NavMesh, (start, mut index): Place, direction: Vec2, length: f32) -> (f32, usize) {
    for _ in 0..MOST_CROSSED {
        let polygon = mesh.polygon(index);
        let corners = polygon.corners().map(|corner| (corner - start).xz());
        let mut edges = corners.clone().zip(corners.cycle().skip(1)).zip(polygon.neighbours());
        let exit = edges.find(|&((a, b), _)| direction.perp_dot(a) <= 0.0 && direction.perp_dot(b) > 0.0);
        let Some(((a, b), beyond)) = exit else { break };
        let distance = a.perp_dot(b) / direction.perp_dot(b - a);
        match beyond {
            Some(next) if distance < length => index = next,
            _ => return (distance.min(length), index),
        }
    }
    (0.0, index)
}

/// On the polygon's mean plane.
fn height(mesh: &NavMesh, index: usize, at: Vec2) -> f32 {
    let polygon = mesh.polygon(index);
    let middle = polygon.corners().sum::<Vec3>() / polygon.corners().len() as f32;
    let spokes = polygon.corners().map(|corner| corner - middle);
    let normal: Vec3 = spokes.clone().zip(spokes.cycle().skip(1)).map(|(a, b)| a.cross(b)).sum();
    middle.y - normal.xz().dot(at - middle.xz()) / normal.y
}
