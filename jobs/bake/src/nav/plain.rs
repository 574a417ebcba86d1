//! A tile that is nothing but whole planes needs no voxels. A backdrop can have many thousands of them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::plan::{Plan, Rect, Tile};

/// A tile with more triangles than this is unlikely to be plain.
const MAX_TRIANGLES: usize = 64;
/// Metres within which two triangles are in one plane.
const COPLANAR: f32 = 0.01;

/// One rectangle for each plane with headroom, or `None` if the tile holds anything else.
pub fn floors(plan: &Plan, tile: &Tile, triangles: &[[Vec3; 3]]) -> Option<Vec<Vec<Vec3>>> {
    if triangles.len() > MAX_TRIANGLES {
        return None;
    }
    let corners =
        |Rect { min, max }| [min, min.with_x(max.x), max, max.with_x(min.x)].map(|at| plan.metres(at));
    let around = corners(Rect { min: tile.rect.min - plan.border(), max: tile.rect.max + plan.border() });
    let mut planes: Vec<Vec<[Vec3; 3]>> = Vec::new();
    for &[a, b, c] in triangles {
        let triangle = if side(a, b, c.xz()) > 0.0 { [a, b, c] } else { [a, c, b] };
        if edges(triangle).iter().any(|&[a, b]| around.iter().all(|&corner| side(a, b, corner) < 0.0)) {
            continue;
        }
        if !plan.is_floor(triangle) {
            return None;
        }
        let holds =
            |other| around.iter().all(|&at| (height(triangle, at) - height(other, at)).abs() < COPLANAR);
        match planes.iter_mut().find(|plane| holds(plane[0])) {
            Some(plane) => plane.push(triangle),
            None => planes.push(vec![triangle]),
        }
    }
    if !planes.iter().all(|plane| covers(plane, around)) {
        return None;
    }
    planes.sort_by(|a, b| height(a[0], around[0]).total_cmp(&height(b[0], around[0])));
    let mut floors = Vec::new();
    for (index, plane) in planes.iter().enumerate() {
        let above = planes.get(index + 1);
        let gaps =
            around.map(|at| above.map_or(f32::MAX, |above| height(above[0], at) - height(plane[0], at)));
        let floor = corners(tile.rect).map(|at| Vec3::new(at.x, height(plane[0], at), at.y));
        let in_bounds =
            floor.iter().all(|corner| (plan.bounds.min.y..=plan.bounds.max.y).contains(&corner.y));
        if in_bounds && gaps.iter().all(|&gap| gap >= plan.height) {
            floors.push(floor.to_vec());
        } else if !gaps.iter().all(|gap| (0.0..plan.height).contains(gap)) {
            return None;
        }
    }
    Some(floors)
}

/// Whether every edge that crosses the rectangle has a triangle on its other side too.
fn covers(plane: &[[Vec3; 3]], around: [Vec2; 4]) -> bool {
    let all = || plane.iter().flat_map(|&triangle| edges(triangle));
    all().all(|[a, b]| {
        let beside = a.max(b).xz().cmplt(around[0]).any() || a.min(b).xz().cmpgt(around[2]).any();
        beside || around.iter().all(|&corner| side(a, b, corner) > 0.0) || all().any(|edge| edge == [b, a])
    })
}

fn edges([a, b, c]: [Vec3; 3]) -> [[Vec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn side(a: Vec3, b: Vec3, point: Vec2) -> f32 {
    (b - a).xz().perp_dot(point - a.xz())
}

fn height([a, b, c]: [Vec3; 3], at: Vec2) -> f32 {
    let normal = (b - a).cross(c - a);
    a.y - normal.xz().dot(at - a.xz()) / normal.y
}
