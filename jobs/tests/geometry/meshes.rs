//! What a mesh accepts and measures.

use throng::glam::Affine3A;
use throng::{Aabb, GeometryError, Level, Mesh, Ray, Vec3};

#[test]
fn bad_meshes_are_refused_with_their_cause() {
    for bad in [f32::NAN, f32::NEG_INFINITY, 2e7] {
        let error = Mesh::new(vec![Vec3::ZERO, Vec3::new(0.0, bad, 0.0)], vec![]).unwrap_err();
        assert!(matches!(error, GeometryError::Vertex { index: 1, .. }), "{error}");
    }
    let error = Mesh::new(vec![Vec3::ZERO; 3], vec![[0, 1, 2], [0, 3, 1]]).unwrap_err();
    assert_eq!(error.to_string(), "triangle 1 uses vertex 3, but the mesh has 3 vertices");
    for (columns, heights) in [(0, 4), (1, 4), (3, 3), (3, 7)] {
        let error = Mesh::from_height_field(Vec3::ZERO, 1.0, columns, &vec![0.0; heights]).unwrap_err();
        assert_eq!(error, GeometryError::HeightFieldShape { heights, columns });
    }
    assert_eq!(
        Mesh::from_height_field(Vec3::ZERO, 0.0, 2, &[0.0; 4]),
        Err(GeometryError::HeightFieldSpacing(0.0))
    );
    let huge = Mesh::from_height_field(Vec3::ZERO, 1.0, 3000, &vec![0.0; 3000 * 3000]);
    assert_eq!(huge, Err(GeometryError::TooManyTriangles(2 * 2999 * 2999)));
    assert!(
        Mesh::cuboid(Vec3::ZERO, Vec3::ONE)
            .unwrap()
            .transformed(Affine3A::from_scale(Vec3::splat(1e9)))
            .is_err()
    );
}

#[test]
fn a_cuboid_has_its_area_and_bounds_and_faces_outwards() {
    let min = Vec3::new(-1.0, 0.0, 2.0);
    let max = Vec3::new(0.0, 2.0, 5.0);
    let mesh = Mesh::cuboid(min, max).unwrap();
    assert_eq!((mesh.area(), mesh.bounds()), (22.0, Some(Aabb { min, max })));
    assert!(mesh.corners().all(|[a, b, c]| (b - a).cross(c - a).dot(a - min.midpoint(max)) > 0.0));
    assert_eq!((Mesh::default().area(), Mesh::default().bounds()), (0.0, None));
    assert_eq!(Level::new(&Mesh::default()).bounds(), None);
}

#[test]
fn a_height_field_puts_each_height_where_it_says() {
    let corner = Vec3::new(10.0, 1.0, 20.0);
    let heights = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 9.0];
    let level = Level::new(&Mesh::from_height_field(corner, 2.0, 3, &heights).unwrap());
    let height = |x: f32, z: f32| {
        let at = corner + Vec3::new(x, 0.0, z);
        level
            .cast_ray(&Ray::new(at + Vec3::Y * 16.0, at - Vec3::Y * 16.0))
            .map(|hit| hit.position.y - corner.y)
    };
    assert_eq!(
        [height(4.0, 0.0), height(0.0, 4.0), height(3.0, 3.0), height(4.5, 1.0)],
        [Some(2.0), Some(6.0), Some(6.5), None]
    );
}
