//! Generated levels, walkable ground, scene files and wandering crowds.

mod crowds;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod goals;
#[cfg(feature = "files")]
mod large_files;
mod level_ground;
#[cfg(feature = "files")]
mod settings;
mod town;
#[cfg(feature = "files")]
mod whole_frame;

use glam::Vec3;
use parry3d::math::{Pose, Vector};
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;
use throng_scenes::Geometry;

/// A level as parry3d sees it.
struct Oracle(TriMesh);

impl Oracle {
    fn new(geometry: &Geometry) -> Self {
        let vertices = geometry.vertices.iter().copied().map(Vector::from).collect();
        Self(TriMesh::new(vertices, geometry.triangles.clone()).unwrap())
    }

    fn distance(&self, point: Vec3) -> f32 {
        self.0.distance_to_point(&Pose::IDENTITY, point, false)
    }

    fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        self.0.cast_local_ray(&Ray::new(from, to - from), 1.0, false).is_some()
    }

    /// Whether a walk through `route` meets no surface at chest height.
    fn is_open(&self, from: Vec3, route: &[Vec3]) -> bool {
        [from]
            .iter()
            .chain(route)
            .zip(route)
            .all(|(&from, &to)| !self.blocks(from + 1.2 * Vec3::Y, to + 1.2 * Vec3::Y))
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, throng_scenes::SceneError>, words: &str) {
    let message = result.err().expect(words).to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
