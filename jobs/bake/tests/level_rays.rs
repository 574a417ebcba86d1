//! Rays on the real levels in `THRONG_TEST_DATA/levels`: none leaks through a shared edge, and parry3d agrees.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fastrand::Rng;
use throng::parry3d::{self, query::RayCast, shape::TriMesh};
use throng::{Blocker, KernelTable, Level, Mesh, Ray, RayPhysics, Vec3};
use throng_bake::import::{ImportOptions, load_level};

fn levels() -> Vec<(PathBuf, Mesh)> {
    let folder =
        PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA")).join("levels");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let load = |path: PathBuf| {
        let level = load_level(&path, &ImportOptions::default()).unwrap();
        (path, Mesh::new(level.vertices.into_iter().map(Vec3::from).collect(), level.triangles).unwrap())
    };
    let levels: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|kind| kind == "obj")).map(load).collect();
    assert!(!levels.is_empty());
    levels
}

fn direction(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() - 0.5)).normalize()
}

/// Short rays through edges whose two triangles lie on opposite sides of the ray, so that one of them must block it.
fn rays_at_shared_edges(mesh: &Mesh, count: usize) -> Vec<Ray> {
    let mut far_corners = BTreeMap::<_, Vec<u32>>::new();
    for &[a, b, c] in mesh.triangles() {
        for (from, to, far) in [(a, b, c), (b, c, a), (c, a, b)] {
            far_corners.entry((from.min(to), from.max(to))).or_default().push(far);
        }
    }
    let shared = far_corners.into_iter().filter(|(_, far)| far.len() == 2);
    let edges: Vec<_> =
        shared.map(|((a, b), far)| [a, b, far[0], far[1]].map(|i| mesh.vertices()[i as usize])).collect();
    let mut rng = Rng::with_seed(1);
    let candidates = std::iter::repeat_with(|| {
        let [a, b, c, d] = edges[rng.usize(..edges.len())];
        let along = direction(&mut rng);
        let aim = a.lerp(b, 0.25 + 0.5 * rng.f32());
        let across = (b - a).cross(along);
        // Far more than the rounding of the ray's ends.
        let margin = 1e-4 + 4e-6 * aim.abs().max_element();
        let [left, right] = [c, d].map(|far| (far - a).dot(across.normalize_or_zero()));
        let sound = left * right < 0.0 && left.abs().min(right.abs()).min(across.length()) > 20.0 * margin;
        sound.then(|| Ray::new(aim - along * 0.5, aim + along * 0.5))
    });
    candidates.flatten().take(count).collect()
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn no_ray_leaks_through_a_shared_edge() {
    for (path, mesh) in levels() {
        let level = Level::new(&mesh);
        let rays = rays_at_shared_edges(&mesh, 131_072);
        let mut blockers = vec![Blocker::NONE; rays.len()];
        level.rays(&KernelTable::best()).any_hits(&rays, &mut blockers);
        assert_eq!(blockers.iter().filter(|blocker| !blocker.is_blocked()).count(), 0, "{path:?}");
        assert!(level.bvh_bytes() < 64 * level.triangle_count(), "{path:?}");
    }
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn closest_hits_agree_with_parry() {
    let mut rng = Rng::with_seed(2);
    for (path, mesh) in levels() {
        let ours = Level::new(&mesh);
        let theirs = TriMesh::new(mesh.vertices().to_vec(), mesh.triangles().to_vec()).unwrap();
        let ray = |_| {
            let from = mesh.vertices()[rng.usize(..mesh.vertices().len())] + 2.0 * direction(&mut rng);
            Ray::new(from, from + 30.0 * direction(&mut rng))
        };
        let rays: Vec<_> = (0..10_000).map(ray).collect();
        let mut hits = vec![None; rays.len()];
        ours.rays(&KernelTable::best()).closest_hits(&rays, &mut hits);
        let differs = |(ray, hit): &(&Ray, &Option<throng::RayHit>)| {
            let line = parry3d::query::Ray::new(ray.from, ray.to - ray.from);
            let expected = theirs.cast_local_ray(&line, 1.0, false).map_or(-1.0, |fraction| 30.0 * fraction);
            (hit.map_or(-1.0, |hit| hit.distance) - expected).abs() > 0.01
        };
        // parry3d is not watertight, and grazing hits are ill-conditioned.
        assert!(rays.iter().zip(&hits).filter(differs).count() <= 2, "{path:?}");
        assert!(hits.iter().flatten().count() > 1000, "{path:?}");
    }
}
