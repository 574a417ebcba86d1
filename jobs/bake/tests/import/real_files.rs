//! Files as real tools export them, from the folder that `THRONG_TEST_DATA` names.

use std::path::PathBuf;

use throng_bake::import::{ImportOptions, load_level};

use crate::{assert_refused, corners, normals};

fn data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("THRONG_TEST_DATA").expect("THRONG_TEST_DATA is not set")).join(folder)
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn every_file_matches_its_expected_row() {
    let expected = std::fs::read_to_string(data("formats/expected.csv")).unwrap();
    assert!(expected.lines().count() > 1);
    for row in expected.lines().skip(1) {
        let cells: Vec<&str> = row.split(',').collect();
        let result = load_level(data("formats").join(cells[0]), &ImportOptions::default());
        match cells[..] {
            [file, ..] if file.contains("Draco") => assert_refused(result, "KHR_draco_mesh_compression"),
            [file, ..] if file.contains("Meshopt") => assert_refused(result, "EXT_meshopt_compression"),
            [_, "0", ..] => assert_refused(result, "no triangles"),
            _ => {
                let level = result.unwrap();
                assert_eq!(level.triangles.len().to_string(), cells[1], "{row}");
                let (min, max) = level.bounds();
                let found = min.into_iter().chain(max).map(f64::from).chain([level.area()]);
                for (found, cell) in found.zip(&cells[2..]) {
                    let wanted: f64 = cell.parse().unwrap();
                    assert!((found - wanted).abs() <= 1e-4 * wanted.abs().max(1.0), "{found} in {row}");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn windings_survive_mirrors_strips_and_fans() {
    let load = |name: &str| load_level(data("formats/gltf").join(name), &ImportOptions::default()).unwrap();
    let points = corners(&load("derived_mirrored_hierarchy.glb"))
        .into_iter()
        .map(|corners| corners.map(glam::Vec3::from));
    let volume: f32 = points.map(|[a, b, c]| a.dot((b - a).cross(c - a)) / 6.0).sum();
    assert!((volume - 5.799_462).abs() < 1e-3, "{volume}");
    for mode in ["04", "06", "12", "14"] {
        assert!(
            normals(&load(&format!("Mesh_PrimitiveMode_{mode}.gltf"))).iter().all(|normal| normal.z > 0.0)
        );
    }
}

#[test]
#[ignore = "needs THRONG_TEST_DATA"]
fn real_levels_get_a_warning_only_in_centimetres() {
    for name in ["dive", "nav_test", "pandora", "tdm_yard", "truck_town", "undulating", "zdm2"] {
        let file = data("levels").join(name).with_extension("obj");
        let warnings =
            |scale| load_level(&file, &ImportOptions::default().scale(scale)).unwrap().warnings.join("\n");
        assert_eq!(warnings(1.0), "", "{name}");
        assert!(warnings(100.0).contains("centimetres"), "{name}");
    }
}
