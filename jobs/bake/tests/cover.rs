//! Cover generation, on levels whose answers can be worked out on paper, and on real ones.

use glam::{Quat, Vec3, vec3};
use throng::controller::capsule_fits;
use throng::{Aabb, Error, Level, Mesh, Ray, Stance};
use throng_bake::cover::{CoverSearch, CoverSpot, find_cover};
use throng_bake::import::{ImportOptions, load_level};

fn yard(boxes: &[([f32; 3], [f32; 3])]) -> Mesh {
    let mut mesh = Mesh::from_height_field(vec3(-50.0, 0.0, -50.0), 100.0, 2, &[0.0; 4]).unwrap();
    for &(min, max) in boxes {
        mesh.append(&Mesh::cuboid(min.into(), max.into()).unwrap()).unwrap();
    }
    mesh
}

fn spots(mesh: &Mesh) -> Vec<CoverSpot> {
    find_cover(&Level::new(mesh), &CoverSearch::default()).unwrap()
}

#[test]
fn a_wall_at_any_angle_has_spaced_points_on_both_sides() {
    for (degrees, height, stance) in [(0.0, 1.2, Stance::Crouched), (33.0, 2.5, Stance::Standing)] {
        let turn = Quat::from_rotation_y(f32::to_radians(degrees));
        let wall = yard(&[([-10.0, 0.0, -0.1], [10.0, height, 0.1])]);
        let found = spots(&wall.transformed(glam::Affine3A::from_quat(turn)).unwrap());
        for side in [-1.0, 1.0] {
            let places = found.iter().map(|spot| turn.inverse() * spot.position);
            let mut along: Vec<f32> =
                places.filter(|at| (at.z - side * 0.65).abs() < 0.01).map(|at| at.x).collect();
            along.sort_by(f32::total_cmp);
            assert!(along.len() >= 7, "{along:?}");
            assert!(along.windows(2).all(|pair| (1.999..4.01).contains(&(pair[1] - pair[0]))), "{along:?}");
        }
        for spot in &found {
            let at = turn.inverse() * spot.position;
            assert!(at.y.abs() < 0.01 && at.x.abs() < 9.71 && spot.stance == stance, "{spot:?}");
            assert!((turn.inverse() * spot.toward_wall).z * at.z < -0.6, "{spot:?}");
        }
    }
}

#[test]
fn kerbs_posts_signs_and_slopes_give_no_cover() {
    let kerb = ([0.0, 0.0, 0.0], [10.0, 0.5, 1.0]);
    let post = ([0.0, 0.0, 10.0], [0.3, 3.0, 10.3]);
    let sign = ([0.0, 2.0, 20.0], [5.0, 4.0, 20.2]);
    assert_eq!(spots(&yard(&[kerb, post, sign])), []);
    assert_eq!(spots(&Mesh::from_height_field(Vec3::ZERO, 10.0, 2, &[0.0, 8.0, 0.0, 8.0]).unwrap()), []);
    assert_eq!(find_cover(&Level::default(), &CoverSearch::default()), Ok(vec![]));
}

#[test]
fn the_inside_of_a_solid_is_left_out() {
    let level = Level::new(&yard(&[([-4.0, -1.0, -4.0], [4.0, 3.0, 4.0])]));
    let inside = |search: &CoverSearch| {
        let found = find_cover(&level, search).unwrap();
        assert!(found.len() >= 12);
        found.iter().filter(|spot| spot.position.abs().max_element() < 4.0).count()
    };
    let mut search = CoverSearch::default();
    assert_eq!(inside(&search), 0);
    search.skip_solids = false;
    assert!(inside(&search) >= 8);
}

#[test]
fn one_tall_wall_serves_every_floor_that_has_head_room() {
    let slab = |y: f32| ([-5.0, y - 0.2, 0.1], [5.0, y, 5.0]);
    let found = spots(&yard(&[([-5.0, 0.0, -0.1], [5.0, 12.0, 0.1]), slab(3.0), slab(6.0), slab(7.2)]));
    let mut floors: Vec<i32> = found.iter().map(|spot| (spot.position.y * 10.0).round() as i32).collect();
    floors.sort_unstable();
    floors.dedup();
    assert_eq!(floors, [0, 30, 72]);
}

#[test]
fn an_area_limits_the_search_and_too_much_wall_is_refused() {
    let level = Level::new(&yard(&[([-90_000.0, 0.0, -0.1], [90_000.0, 9_000.0, 0.1])]));
    let mut search = CoverSearch::default();
    assert!(matches!(find_cover(&level, &search), Err(Error::InvalidValue { field: "spacing", .. })));
    search.area = Some(Aabb { min: vec3(0.0, -1.0, 0.0), max: vec3(10.0, 1.0, 5.0) });
    let found = find_cover(&level, &search).unwrap();
    assert!((3..=6).contains(&found.len()), "{found:?}");
    assert!(found.iter().all(|spot| (0.0..=10.0).contains(&spot.position.x) && spot.position.z > 0.0));
    search.radius = f32::NAN;
    assert!(matches!(find_cover(&level, &search), Err(Error::InvalidValue { field: "radius", .. })));
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn real_levels_have_cover_that_a_body_fits_behind() {
    let folder = std::path::Path::new(&std::env::var("THRONG_TEST_DATA").unwrap()).join("levels");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut levels = 0;
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "obj")) {
        let imported = load_level(&file, &ImportOptions::default()).unwrap();
        let vertices = imported.vertices.into_iter().map(Vec3::from).collect();
        let level = Level::new(&Mesh::new(vertices, imported.triangles).unwrap());
        let found = find_cover(&level, &CoverSearch::default()).unwrap();
        println!("{}: {} points", file.display(), found.len());
        assert!(found.len() >= 10, "{}", file.display());
        for spot in found {
            let chest = spot.position + Vec3::Y * 0.9;
            assert!(capsule_fits(&level, spot.position, 0.3, 1.8), "{spot:?}");
            assert!(!level.line_of_sight(&Ray::new(chest, chest + spot.toward_wall * 1.2)), "{spot:?}");
        }
        levels += 1;
    }
    assert!(levels > 0);
}
