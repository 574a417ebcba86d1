//! Judges each connected region of a mesh. A level does not say where its game is played, but the inside of
//! a solid, the back of a ceiling and a roof with no way up can usually be told from their surroundings.

use glam::Vec3;
use throng::{Aabb, Level, NavMesh, NavMeshDef, Ray, Surface};

use crate::error::SceneError;

/// The least m² of a region, unless the largest is small too.
const SMALLEST_AREA: f32 = 12.0;
/// The m² for each walker below which a crowd cannot be placed at random.
const TIGHTEST_AREA: f32 = 0.75;
/// Metres.
const STOREY: f32 = 2.5;
/// Metres that rays look.
const FAR: f32 = 1000.0;
/// Metres within which triangles are one surface.
const TOUCHING: f32 = 0.02;

/// Sums over a region's polygons. The last three are weighted by m².
#[derive(Clone, Copy, Default)]
struct Region {
    polygons: f32,
    area: f32,
    height: f32,
    among_backs: f32,
    under_the_sky: f32,
}

impl Region {
    /// Its area, weighted by its detail, so that furnished rooms beat the bare bottom of a pit that is as large.
    fn worth(&self) -> f32 {
        self.area * libm::sqrtf(self.polygons)
    }

    /// Under the sky, and a storey above a region that is at least a quarter of its size.
    fn looks_down_on(&self, other: &Self) -> bool {
        self.under_the_sky > self.area / 2.0
            && other.area >= self.area / 4.0
            && self.height / self.area > other.height / other.area + STOREY
    }
}

/// The best region that does not look like rooftops, so that everyone can reach everyone. Others join it only to
/// make room for the walkers.
pub(super) fn inhabited(level: &Level, whole: &NavMeshDef, walkers: usize) -> Result<NavMeshDef, SceneError> {
    let mesh = NavMesh::new(whole)?;
    let regions = survey(level, &mesh, whole.height);
    let mut candidates: Vec<usize> = (0..regions.len()).collect();
    narrow(&mut candidates, |index| regions[index].among_backs <= regions[index].area / 2.0);
    let largest = candidates.iter().map(|&index| regions[index].area).fold(0.0, f32::max);
    narrow(&mut candidates, |index| regions[index].area >= SMALLEST_AREA.min(largest / 4.0));

    let mut order = candidates.clone();
    order.sort_by_cached_key(|&index| {
        let is_roof = candidates.iter().any(|&other| regions[index].looks_down_on(&regions[other]));
        (is_roof, std::cmp::Reverse(regions[index].worth().to_bits()))
    });
    let mut is_kept = vec![false; regions.len()];
    let mut area = 0.0;
    for index in order {
        is_kept[index] = area <= walkers as f32 * TIGHTEST_AREA;
        area += regions[index].area;
    }

    let mut kept = NavMeshDef::default();
    kept.radius = whole.radius;
    kept.height = whole.height;
    kept.climb = whole.climb;
    for polygon in mesh.polygons().filter(|polygon| is_kept[polygon.region as usize]) {
        kept.push_polygon(&polygon.corners().collect::<Vec<_>>(), polygon.area);
    }
    Ok(kept)
}

/// Keeps the regions that pass. If none does, the test has told nothing about this level.
fn narrow(candidates: &mut Vec<usize>, passes: impl Fn(usize) -> bool) {
    if candidates.iter().any(|&index| passes(index)) {
        candidates.retain(|&index| passes(index));
    }
}

/// Looks around from the middle of each polygon, at half a body's height.
fn survey(level: &Level, mesh: &NavMesh, height: f32) -> Vec<Region> {
    let count = mesh.polygons().map(|polygon| polygon.region as usize + 1).max().unwrap_or(0);
    let mut regions = vec![Region::default(); count];
    let winding = winding(level);
    let shows_back =
        |[a, b, c]: [Vec3; 3], direction: Vec3| winding * (b - a).cross(c - a).dot(direction) > 0.0;
    for polygon in mesh.polygons() {
        let feet = polygon.corners().sum::<Vec3>() / polygon.corners().len() as f32;
        let chest = feet + Vec3::Y * (height / 2.0);
        let cast = |direction: Vec3| level.cast_ray(&Ray::new(chest, chest + direction * FAR));
        let meets_back = |direction: Vec3| match cast(direction).map(|hit| hit.surface) {
            Some(Surface::Level(id)) => {
                level.triangle(id).is_some_and(|hit| shows_back(hit.corners, direction))
            }
            _ => false,
        };
        // A floor may have a second face in the same place, and either may be hit.
        let is_on_a_back = cast(Vec3::NEG_Y).is_some_and(|hit| {
            let around = Aabb { min: hit.position - TOUCHING, max: hit.position + TOUCHING };
            !level.triangles_in(around, u32::MAX).any(|near| shows_back(near.corners, Vec3::Y))
        });
        let is_in_a_solid =
            || [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().all(meets_back);

        let area = polygon.square_metres();
        let region = &mut regions[polygon.region as usize];
        region.polygons += 1.0;
        region.area += area;
        region.height += area * feet.y;
        region.among_backs += if is_on_a_back || is_in_a_solid() { area } else { 0.0 };
        region.under_the_sky += if cast(Vec3::Y).is_none() { area } else { 0.0 };
    }
    regions
}

/// 1 if fronts are anticlockwise, as usual, or -1 if far more of the level would then face down than up.
fn winding(level: &Level) -> f32 {
    let rises =
        level.triangles().map(|triangle| triangle.corners).map(|[a, b, c]| f64::from((b - a).cross(c - a).y));
    let (up, down) = rises.fold((0.0, 0.0), |(up, down), rise| (up + rise.max(0.0), down - rise.min(0.0)));
    if down > 1.5 * up { -1.0 } else { 1.0 }
}
