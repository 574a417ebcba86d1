//! The levels that benchmarks run on, and sight lines across them.

use std::path::PathBuf;

use fastrand::Rng;
use throng::{Aabb, Level, Mesh, Ray, Vec3};
use throng_bake::import::{ImportOptions, load_level};
use throng_scenes::Town;

const EYE_HEIGHT: f32 = 1.6;
/// A triangle larger than this many square metres is a backdrop that nobody stands on, such as a ground plane.
const BACKDROP_AREA: f32 = 50_000.0;

/// On a level with a backdrop, eyes stay within this many metres of a wall.
const HOUSE_REACH: f32 = 8.0;

/// The OBJ files in `THRONG_TEST_DATA/levels` by name, or without that variable one generated town.
pub fn levels() -> Vec<(String, Mesh)> {
    let Some(data) = std::env::var_os("THRONG_TEST_DATA") else { return vec![("town".into(), town(2_000))] };
    let folder = PathBuf::from(data).join("levels");
    let entries = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "obj"));
    paths.sort();
    let load = |path: &PathBuf| {
        let level = load_level(path, &ImportOptions::default()).unwrap_or_else(|error| panic!("{error}"));
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        (name, mesh(&level.vertices, level.triangles))
    };
    paths.iter().map(load).collect()
}

/// The level of the built-in town for this many agents.
pub fn town(agents: u32) -> Mesh {
    let geometry = Town::new(agents as _, 1).geometry();
    mesh(&geometry.vertices, geometry.triangles)
}

fn mesh(vertices: &[[f32; 3]], triangles: Vec<[u32; 3]>) -> Mesh {
    Mesh::new(bytemuck::cast_slice(vertices).to_vec(), triangles).expect("a valid level")
}

/// Eyes 1.6 m above points spread evenly over the level's upward faces, where there is head room.
pub fn eyes(mesh: &Mesh, count: usize, rng: &mut Rng) -> Vec<Vec3> {
    let mut total = 0.0;
    let floors: Vec<_> = (mesh.corners())
        .filter_map(|[a, b, c]| {
            let normal = 0.5 * (b - a).cross(c - a);
            (normal.y > 0.7 * normal.length() && normal.y < BACKDROP_AREA).then(|| {
                total += f64::from(normal.y);
                (total, [a, b, c])
            })
        })
        .collect();
    let level = Level::new(mesh);
    let candidates = std::iter::repeat_with(|| {
        let pick = rng.f64() * total;
        let [a, b, c] = floors[floors.partition_point(|floor| floor.0 < pick)].1;
        let along = rng.f32().sqrt();
        let across = rng.f32();
        a.lerp(b.lerp(c, across), along)
    });
    let has_room = |&feet: &Vec3| level.line_of_sight(&Ray::new(feet + Vec3::Y * 0.05, feet + Vec3::Y * 1.8));
    let has_backdrop = mesh.corners().any(|[a, b, c]| 0.5 * (b - a).cross(c - a).length() >= BACKDROP_AREA);
    let is_among_houses = |&feet: &Vec3| {
        let around = Aabb {
            min: feet + Vec3::new(-HOUSE_REACH, 1.0, -HOUSE_REACH),
            max: feet + Vec3::new(HOUSE_REACH, 2.0, HOUSE_REACH),
        };
        let is_wall = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize().y.abs() < 0.1;
        !has_backdrop || level.triangles_in(around, u32::MAX).any(|triangle| is_wall(triangle.corners))
    };
    candidates
        .filter(has_room)
        .filter(is_among_houses)
        .map(|feet| feet + Vec3::Y * EYE_HEIGHT)
        .take(count)
        .collect()
}

/// Unrelated lines between random pairs of [`eyes`] up to 50 m apart.
pub fn sight_lines(mesh: &Mesh, count: usize) -> Vec<Ray> {
    let mut rng = Rng::with_seed(1);
    let eyes = eyes(mesh, 8192, &mut rng);
    let pairs =
        std::iter::repeat_with(|| Ray::new(eyes[rng.usize(..eyes.len())], eyes[rng.usize(..eyes.len())]));
    pairs.filter(|ray| (0.5..=50.0).contains(&ray.from.distance(ray.to))).take(count).collect()
}

/// Lines as a crowd's sight casts them: from each eye to eight others 4 to 13 m away, with the eyes in spatial order.
pub fn sight_fans(mesh: &Mesh, count: usize) -> Vec<Ray> {
    let mut rng = Rng::with_seed(1);
    let mut eyes = eyes(mesh, count, &mut rng);
    let spread =
        |value: f32| (0..16).fold(0, |bits, bit| bits | ((value + 3e4) as u32 >> bit & 1) << (2 * bit));
    eyes.sort_by_key(|eye| spread(eye.x) | spread(eye.z) << 1);
    let mut rays = Vec::with_capacity(count);
    for (index, &from) in eyes.iter().enumerate().step_by(8) {
        let around = &eyes[index.saturating_sub(256)..(index + 256).min(eyes.len())];
        let others = (0..4096).map(|_| around[rng.usize(..around.len())]);
        rays.extend(
            others.filter(|to| (4.0..13.0).contains(&to.distance(from))).take(8).map(|to| Ray::new(from, to)),
        );
    }
    rays
}
