//! The controller can walk what is baked from real levels.

use glam::Vec3;
use throng::Mesh;
use throng_bake::import::load_level;

use crate::{Ground, walks};

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn the_controller_crosses_99_polygons_in_100() {
    let data = std::path::PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA"));
    for name in ["dive", "nav_test", "pandora", "tdm_yard", "truck_town", "undulating", "zdm2"] {
        let level = load_level(data.join(format!("levels/{name}.obj")), &Default::default()).unwrap();
        let mesh = Mesh::new(level.vertices.into_iter().map(Vec3::from).collect(), level.triangles).unwrap();
        let ground = Ground::of(&mesh);
        let (count, failed) = walks(&ground);
        let polygons = ground.def.corner_counts.len();
        println!("{name}: {polygons} polygons, {} of {count} walks failed", failed.len());
        assert!(100 * failed.len() < count, "{name}: {failed:.2?}");
    }
}
