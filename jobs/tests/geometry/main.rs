//! Meshes, levels, rays and moving obstacles.

mod conventions;
mod meshes;
mod obstacles;
mod rays;
mod streaming;

use fastrand::Rng;
use throng::{Backend, Blocker, KernelTable, Level, Mesh, Ray, RayPhysics, Vec3};

fn point(rng: &mut Rng, range: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| (2.0 * rng.f32() - 1.0) * range))
}

/// Unrelated triangles up to `size` across, within 20 m of `centre`.
fn soup(rng: &mut Rng, len: usize, centre: Vec3, size: f32) -> Mesh {
    let triangle = |_| {
        let at = centre + point(rng, 20.0);
        [(); 3].map(|()| at + point(rng, size / 2.0))
    };
    Mesh::from_triangles(&(0..len).map(triangle).collect::<Vec<_>>()).unwrap()
}

fn random_rays(rng: &mut Rng, len: usize, centre: Vec3) -> Vec<Ray> {
    (0..len).map(|_| Ray::new(centre + point(rng, 22.0), centre + point(rng, 22.0))).collect()
}

/// Which rays are blocked, once every back end and the one-off call have agreed on it.
fn blocked(level: &Level, rays: &[Ray]) -> Vec<bool> {
    let alone: Vec<_> = rays.iter().map(|ray| !level.line_of_sight(ray)).collect();
    for table in Backend::available().flat_map(KernelTable::new) {
        let mut blockers = vec![Blocker::NONE; rays.len()];
        level.rays(&table).any_hits(rays, &mut blockers);
        assert!(blockers.iter().map(|blocker| blocker.is_blocked()).eq(alone.iter().copied()), "{table:?}");
    }
    alone
}
