use std::fs;

use serde_json::{Value, json};
use throng_bake::import::{ImportError, ImportOptions, ImportedLevel, limits, load_level, parse_gltf};

use crate::{assert_refused, corners, normals};

/// A unit square on the ground, facing up, as a fan; and spare views for tests to use.
pub fn square() -> (Value, Vec<u8>) {
    let floats: [f32; 18] = [0., 0., 0., 0., 0., 1., 1., 0., 1., 1., 0., 0., 10., 0., 0., 20., 0., 0.];
    let shorts: [i16; 8] = [0, 0, 0, 32767, 0, 23170, 0, 23170];
    let mut data: Vec<u8> = floats.iter().flat_map(|value| value.to_le_bytes()).collect();
    data.extend([0, 1, 3, 2]);
    data.extend(shorts.iter().flat_map(|value| value.to_le_bytes()));
    data.extend([0, 0, 0, 9, 0, 0, 255, 9, 255, 0, 255, 9, 255, 0, 0, 9]);
    let view = |offset: u32, length: u32| json!({ "buffer": 0, "byteOffset": offset, "byteLength": length });
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6, "material": 7 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
            { "bufferView": 1, "componentType": 5126, "type": "VEC3", "count": 2 },
            { "bufferView": 2, "componentType": 5121, "type": "SCALAR", "count": 4 },
            { "bufferView": 3, "componentType": 5122, "type": "VEC4", "count": 2, "normalized": true },
            { "bufferView": 4, "componentType": 5121, "type": "VEC3", "count": 4, "normalized": true },
        ],
        "bufferViews": [view(0, 48), view(48, 24), view(72, 4), view(76, 16), { "buffer": 0, "byteOffset": 92, "byteLength": 16, "byteStride": 4 }],
        "buffers": [{ "byteLength": data.len() }],
        "images": [{ "uri": "missing.png" }],
        "materials": "damaged",
    });
    (document, data)
}

pub fn glb(document: &Value, data: &[u8]) -> Vec<u8> {
    let text = document.to_string();
    let word = |value: usize| (value as u32).to_le_bytes();
    let total = word(28 + text.len() + data.len());
    [
        b"glTF",
        &word(2)[..],
        &total,
        &word(text.len()),
        b"JSON",
        text.as_bytes(),
        &word(data.len()),
        b"BIN\0",
        data,
    ]
    .concat()
}

/// Reads the square with the value at each JSON pointer replaced or added.
pub fn read(changes: &[(&str, Value)]) -> Result<ImportedLevel, ImportError> {
    let (mut document, data) = square();
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    parse_gltf(&glb(&document, &data), None, &ImportOptions::default())
}

#[track_caller]
pub fn assert_ground(changes: &[(&str, Value)], area: f64, min: [f32; 3], max: [f32; 3]) {
    let level = read(changes).unwrap();
    let (low, high) = level.bounds();
    assert!(glam::Vec3::from(low).abs_diff_eq(min.into(), 1e-4), "{low:?}");
    assert!(glam::Vec3::from(high).abs_diff_eq(max.into(), 1e-4), "{high:?}");
    assert!((level.area() - area).abs() < 1e-4, "{}", level.area());
    assert!(normals(&level).iter().all(|normal| normal.y > 0.0));
}

const PRIMITIVES: &str = "/meshes/0/primitives";

#[test]
fn fans_strips_and_quantised_interleaved_data_give_the_square() {
    for primitive in [
        json!({ "attributes": { "POSITION": 0 }, "mode": 6 }),
        json!({ "attributes": { "POSITION": 0 }, "mode": 5, "indices": 2 }),
        json!({ "attributes": { "POSITION": 4 }, "mode": 6 }),
    ] {
        assert_ground(&[(PRIMITIVES, json!([primitive]))], 1.0, [0.0; 3], [1.0, 0.0, 1.0]);
    }
}

#[test]
fn sparse_values_replace_elements() {
    let indices = json!({ "bufferView": 2, "byteOffset": 2, "componentType": 5121 });
    let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": 1 } });
    assert_ground(&[("/accessors/0/sparse", sparse)], 5.5, [0.0; 3], [10.0, 0.0, 1.0]);
}

#[test]
fn a_mirrored_child_of_a_turned_parent_still_faces_up() {
    let nodes = json!([
        { "children": [1], "translation": [0, 5, 0], "rotation": [0, 0.5f64.sqrt(), 0, 0.5f64.sqrt()] },
        { "mesh": 0, "matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 7, 0, 0, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    assert_ground(&[("/nodes", nodes)], 6.0, [0.0, 5.0, -7.0], [3.0, 5.0, -5.0]);
}

fn instances(attributes: Value) -> (&'static str, Value) {
    ("/nodes/0/extensions", json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } }))
}

#[test]
fn instances_are_turned_and_moved() {
    assert_ground(
        &[instances(json!({ "TRANSLATION": 1, "ROTATION": 3 }))],
        2.0,
        [10.0, 0.0, -1.0],
        [21.0, 0.0, 1.0],
    );
}

#[test]
fn faults_and_limits_name_their_part() {
    let chain = (0..=limits::MAX_NODE_DEPTH)
        .map(|node| json!({ "children": [node + 1] }))
        .chain([json!({ "mesh": 0 })]);
    let draco =
        json!([{ "attributes": { "POSITION": 0 }, "extensions": { "KHR_draco_mesh_compression": {} } }]);
    let cases: &[(&[(&str, Value)], &str)] = &[
        (&[("/nodes/0/children", json!([0]))], "nodes[0]: it has two parents, or is its own ancestor"),
        (&[("/nodes/0/mesh", json!(3))], "nodes[0]: meshes[3] does not exist"),
        (&[("/nodes/0/scale", json!("big"))], "nodes[0].scale: invalid type"),
        (&[("/nodes/0/scale", json!([1e30, 1, 1]))], "past the limit"),
        (&[("/nodes", chain.collect())], "the limit of 1024 nested nodes"),
        (&[("/accessors/0/count", json!(5))], "accessors[0]: runs past the end of bufferViews[0]"),
        (&[("/accessors/0/count", json!(u64::MAX))], "the limit of 16000000 triangles"),
        (
            &[("/accessors/0/count", json!(3)), ("/meshes/0/primitives/0/indices", json!(2))],
            "index 3 is past the 3 vertices",
        ),
        (
            &[("/bufferViews/0/byteOffset", json!(u64::MAX))],
            "bufferViews[0] runs past the 108 bytes of buffers[0]",
        ),
        (&[instances(json!({ "SCALE": 1 })), ("/accessors/1/count", json!(1u64 << 40))], "mesh instances"),
        (
            &[("/extensionsRequired", json!(["EXT_meshopt_compression"]))],
            "`EXT_meshopt_compression` is not read",
        ),
        (
            &[(PRIMITIVES, draco), ("/accessors/0/bufferView", Value::Null)],
            "`KHR_draco_mesh_compression` is not read",
        ),
        (&[("/meshes/0/primitives/0/mode", json!(1))], "the file has no triangles"),
        (&[("/scenes", json!([{}]))], "the file has no triangles"),
        (&[("/asset/version", json!("1.0"))], "glTF `1.0` is not read"),
    ];
    for (changes, words) in cases {
        assert_refused(read(changes), words);
    }
}

#[test]
fn buffers_come_from_data_uris_or_from_beside_or_below_the_file() {
    use base64::Engine;

    let outer = tempfile::tempdir().unwrap();
    let outer = outer.path();
    let folder = outer.join("level");
    let (mut document, data) = square();
    fs::create_dir_all(folder.join("data")).unwrap();
    fs::write(folder.join("data/ä b%.bin"), &data).unwrap();
    fs::write(outer.join("outside.bin"), &data).unwrap();
    let mut load = |uri: &str| {
        document["buffers"][0]["uri"] = uri.into();
        fs::write(folder.join("LEVEL.GLTF"), format!("\u{FEFF}{document:#}")).unwrap();
        load_level(folder.join("LEVEL.GLTF"), &ImportOptions::default())
    };

    let embedded =
        format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&data));
    for uri in ["data/%C3%A4%20b%25.bin", "./data/ä b%.bin", "data\\ä b%.bin", &embedded] {
        assert_eq!(corners(&load(uri).unwrap()), corners(&read(&[]).unwrap()), "{uri}");
    }
    let absolute = outer.join("outside.bin").display().to_string();
    for uri in
        ["../outside.bin", "data/%2E%2E/%2E%2E/outside.bin", &absolute, &format!("file://{absolute}"), "data"]
    {
        assert_refused(load(uri), "beside the glTF file or below it");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.join("link.bin")).unwrap();
        assert_refused(load("link.bin"), "beside the glTF file or below it");
    }
    assert_refused(
        load("gone.bin"),
        "LEVEL.GLTF: meshes[0]: accessors[0]: buffers[0]: `gone.bin`: cannot be read",
    );
}
