//! Drops the ground that goes on inside closed solids, such as the floor under a tall crate.

use glam::Vec3;
use throng::{Aabb, Level, NavMesh, NavMeshDef, Ray, Surface};

use super::plan::Plan;

/// Metres that the rays look.
const FAR: f32 = 1000.0;
/// Metres within which triangles are one surface.
const TOUCHING: f32 = 0.02;

/// A region goes only if all of its polygons look buried, so a house with thin walls and a door stays.
pub fn remove(level: &Level, plan: &Plan, def: NavMeshDef) -> Result<NavMeshDef, throng::Error> {
    let mesh = NavMesh::new(&def)?;
    let mut is_open = vec![false; mesh.polygons().len()];
    for polygon in mesh.polygons() {
        let is_open = &mut is_open[polygon.region as usize];
        // What reaches the bounds may lead to a door beyond them.
        let at_bounds = |corner: Vec3| {
            let room = (corner - plan.bounds.min).min(plan.bounds.max - corner);
            room.x.min(room.z) < plan.cell
        };
        *is_open = *is_open
            || polygon.corners().any(at_bounds)
            || !is_buried(level, plan, middle(polygon.corners()));
    }
    let mut kept = def.clone();
    kept.vertices.clear();
    kept.indices.clear();
    kept.corner_counts.clear();
    kept.areas.clear();
    let mut rest = &def.vertices[..];
    for corners in def.corner_counts.iter().map_while(|&count| rest.split_off(..count as usize)) {
        let place = mesh.nearest(middle(corners.iter().copied()), plan.cell);
        if place.is_none_or(|(_, polygon)| is_open[mesh.polygon(polygon).region as usize]) {
            kept.push_polygon(corners, 0);
        }
    }
    Ok(kept)
}

fn middle(corners: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = corners.len() as f32;
    corners.sum::<Vec3>() / count
}

/// Whether the lid and the walls all show the side that the floor does not: their backs, in the usual winding. A room's
/// floor shows the same side as its walls.
fn is_buried(level: &Level, plan: &Plan, feet: Vec3) -> bool {
    let chest = feet + Vec3::Y * (0.5 * plan.height);
    let cast =
        |direction: Vec3| level.cast_ray(&Ray::new(chest, chest + direction * FAR).layers(plan.layers));
    let shows_back = |[a, b, c]: [Vec3; 3], direction: Vec3| (b - a).cross(c - a).dot(direction) > 0.0;
    let meets_back = |direction: Vec3| match cast(direction)?.surface {
        Surface::Level(id) => Some(shows_back(level.triangle(id)?.corners, direction)),
        _ => None,
    };
    let Some(lid) = meets_back(Vec3::Y) else { return false };
    let Some(floor) = cast(Vec3::NEG_Y) else { return false };
    // A solid's own base may lie on the floor, and either may be hit.
    let around = Aabb { min: floor.position - TOUCHING, max: floor.position + TOUCHING };
    let mut floors =
        level.triangles_in(around, plan.layers).filter(|triangle| plan.is_floor(triangle.corners));
    let around = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
    floors.any(|floor| shows_back(floor.corners, Vec3::NEG_Y) != lid)
        && around.iter().all(|&(x, z)| meets_back(Vec3::new(x as f32, 0.0, z as f32)) == Some(lid))
}
