//! Tests of one place beside a wall.

use glam::Vec3;
use throng::controller::{FloorQuery, find_floor};
use throng::{Aabb, Level, Ray, Stance, Surface};

use super::CoverSearch;
use super::walls::RISE;

/// Where a body stands, a little below `from`, unless something is nearer than the wall: its other face, say.
pub(super) fn floor(level: &Level, search: &CoverSearch, from: Vec3, toward_wall: Vec3) -> Option<Vec3> {
    let short_of_wall = from + toward_wall * (0.95 * search.gap());
    if !level.line_of_sight(&Ray::new(from, short_of_wall).layers(search.layers)) {
        return None;
    }
    let query = FloorQuery::new(from).depth(RISE + search.crouched_height).layers(search.layers);
    find_floor(level, &query.radius(search.radius).height(search.height))
}

/// The tallest stance in which the wall hides the middle and both shoulders of a body at `feet`.
pub(super) fn shelter(level: &Level, search: &CoverSearch, feet: Vec3, toward_wall: Vec3) -> Option<Stance> {
    let shoulder = toward_wall.cross(Vec3::Y) * search.radius;
    let hides = |height: f32| {
        let starts = [Vec3::ZERO, -shoulder, shoulder].map(|side| feet + side + Vec3::Y * height);
        let through_wall =
            |from| Ray::new(from, from + toward_wall * (2.0 * search.gap())).layers(search.layers);
        starts.into_iter().all(|from| !level.line_of_sight(&through_wall(from)))
    };
    let buried =
        || search.skip_solids && is_in_solid(level, feet + Vec3::Y * search.crouched_height, search.layers);
    (hides(search.crouched_height) && !buried())
        .then(|| if hides(search.standing_height) { Stance::Standing } else { Stance::Crouched })
}

/// Whether most directions meet the back of a triangle. Not all need to, since solids may overlap.
fn is_in_solid(level: &Level, point: Vec3, layers: u32) -> bool {
    const FAR: f32 = 1000.0;
    let directions = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
    let meets_back = |direction: Vec3| {
        let hit = level.cast_ray(&Ray::new(point, point + direction * FAR).layers(layers))?;
        let around = Aabb { min: hit.position - 0.05, max: hit.position + 0.05 };
        let triangle =
            level.triangles_in(around, layers).find(|near| Surface::Level(near.id) == hit.surface)?;
        let [a, b, c] = triangle.corners;
        ((b - a).cross(c - a).dot(direction) > 0.0).then_some(())
    };
    let mut others =
        directions.into_iter().filter(|&(x, z)| meets_back(Vec3::new(x as f32, 0.0, z as f32)).is_none());
    others.nth(2).is_none()
}
