//! What the glTF specification allows, and tools write.

use base64::Engine;
use serde_json::{Value, json};
use throng_bake::import::{
    ImportError, ImportErrorKind, ImportOptions, ImportedLevel, limits, load_level, parse_gltf,
};

use crate::gltf::{assert_ground, glb, read, square};
use crate::{assert_refused, corners, normals};

fn parse(bytes: impl AsRef<[u8]>) -> Result<ImportedLevel, ImportError> {
    parse_gltf(bytes.as_ref(), None, &ImportOptions::default())
}

/// The square as JSON, with its buffer in a data URI.
fn embedded() -> Value {
    let (mut document, data) = square();
    let digits = base64::prelude::BASE64_STANDARD.encode(data);
    document["buffers"][0]["uri"] = format!("data:application/gltf-buffer;base64,{digits}").into();
    document
}

fn each_value(value: &mut Value, change: &impl Fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_value(item, change)),
        Value::Object(members) => members.values_mut().for_each(|member| each_value(member, change)),
        _ => {}
    }
    change(value);
}

#[track_caller]
fn assert_square(bytes: impl AsRef<[u8]>) {
    assert_eq!(parse(bytes).unwrap(), read(&[]).unwrap());
}

#[test]
fn any_object_may_have_extras_of_any_kind() {
    let deep = format!("{}{}", "[".repeat(1000), "]".repeat(1000));
    for extras in
        [r#""text""#, "[1, {}]", "3", "null", "true", r#"{"mesh": "x"}"#, r#""\ud800""#, "1e999", &deep]
    {
        let members = format!(r#"{{"extras":{extras},"name":{extras},""#);
        assert_square(embedded().to_string().replace(r#"{""#, &members));
    }
}

#[test]
fn whole_numbers_may_have_a_point_or_an_exponent() {
    let mut document = embedded();
    each_value(&mut document, &|value| *value = value.as_f64().map_or(value.clone(), Value::from));
    let text = document.to_string();
    assert!(text.contains(r#""count":4.0"#) && text.contains("5126.0"));
    assert_square(&text);
    assert_square(text.replace("5126.0", "5.126e3").replace(":4.0", ":40E-1"));
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1.0 } } });
    assert_ground(&[("/nodes/0/extensions", instances)], 2.0, [10.0, 0.0, 0.0], [21.0, 0.0, 1.0]);
    for count in [3.5, -4.0] {
        assert_refused(read(&[("/accessors/0/count", json!(count))]), "accessors[0].count: invalid value");
    }
}

#[test]
fn keys_may_be_repeated_or_escaped_and_uris_encoded() {
    let text = embedded().to_string();
    assert_square(text.replace(r#""mesh":0"#, r#""mesh":9,"m\u0065sh":0"#));
    assert_square(
        text.replace("data:application/gltf-buffer;base64,A", "DATA:application\\/gltf-buffer;BASE64,%41"),
    );
}

#[test]
fn a_glb_may_have_indented_json_padded_with_zeros_and_further_chunks() {
    let (document, data) = square();
    let text = format!("{document:#}\0\0");
    let word = |value: usize| (value as u32).to_le_bytes().to_vec();
    let chunk = |kind: &[u8], data: &[u8]| [&word(data.len()), kind, data].concat();
    let chunks = [chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &data), chunk(b"NOTE", b"made")].concat();
    assert_square([b"glTF".to_vec(), word(2), word(12 + chunks.len()), chunks].concat());
}

#[test]
fn only_what_could_move_a_triangle_is_a_reason_to_refuse() {
    let harmless = json!([
        "KHR_node_visibility",
        "KHR_animation_pointer",
        "KHR_xmp_json_ld",
        "KHR_techniques_webgl",
        "ADOBE_materials_thin_transparency",
        "EXT_texture_avif",
        "EXT_structural_metadata",
        "OMI_collider",
        "KHR_collision_shapes",
        "MOZ_lightmap",
    ]);
    let optional = json!({ "KHR_meshopt_compression": { "buffer": 0 } });
    for change in [
        ("/extensionsRequired", harmless),
        ("/asset", json!({ "version": "2.7", "minVersion": "2.0" })),
        ("/accessors/3/componentType", json!(5130)),
        ("/nodes/0/camera", json!("main")),
        ("/bufferViews/0/extensions", optional),
    ] {
        assert_eq!(read(&[change]), read(&[]));
    }
    assert_refused(read(&[("/extensionsRequired", json!(["CESIUM_RTC"]))]), "`CESIUM_RTC` is not read");
    assert_refused(read(&[("/asset/minVersion", json!("2.7"))]), "glTF `2.7` is not read");
}

#[test]
fn a_hidden_node_hides_all_below_it() {
    let visible = |flag: bool| json!({ "KHR_node_visibility": { "visible": flag } });
    let nodes = json!([
        { "mesh": 0, "children": [1], "extensions": { "KHR_node_visibility": {} } },
        { "mesh": 0, "children": [2], "translation": [5, 0, 0], "extensions": visible(false) },
        { "mesh": 0, "translation": [5, 0, 0], "extensions": visible(true) },
    ]);
    let level = read(&[("/nodes", nodes)]).unwrap();
    assert_eq!(corners(&level), corners(&read(&[]).unwrap()));
    assert!(level.warnings[0].contains("KHR_node_visibility"));
}

/// Adds an accessor of floats, and returns its index.
fn add_floats((document, data): &mut (Value, Vec<u8>), shape: &str, count: usize, floats: &[f32]) -> usize {
    let views = document["bufferViews"].as_array_mut().unwrap();
    views.push(json!({ "buffer": 0, "byteOffset": data.len(), "byteLength": 4 * floats.len() }));
    let view = views.len() - 1;
    data.extend(floats.iter().flat_map(|value| value.to_le_bytes()));
    let accessors = document["accessors"].as_array_mut().unwrap();
    accessors.push(json!({ "bufferView": view, "componentType": 5126, "type": shape, "count": count }));
    accessors.len() - 1
}

/// The square on a moved node. Its first two corners follow joint 0, the third joint 1, and the last both equally.
/// Both joints were bound at (0, 2, 0).
fn skinned(joints: [Value; 2]) -> ImportedLevel {
    let mut file = square();
    let places = add_floats(&mut file, "VEC4", 4, &[0., 1., 0., 0.].repeat(4));
    let weights = [[1., 0., 0., 0.], [1., 0., 0., 0.], [0., 1., 0., 0.], [0.5, 0.5, 0., 0.]];
    let weights = add_floats(&mut file, "VEC4", 4, weights.as_flattened());
    let inverse_bind = glam::Mat4::from_translation(glam::vec3(0.0, -2.0, 0.0)).to_cols_array();
    let inverse_binds = add_floats(&mut file, "MAT4", 2, &inverse_bind.repeat(2));
    let (mut document, data) = file;
    document["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": places, "WEIGHTS_0": weights });
    document["skins"] = json!([{ "joints": [2, 3], "inverseBindMatrices": inverse_binds }]);
    document["scenes"][0]["nodes"] = json!([0, 2, 3]);
    document["nodes"] = json!([
        { "children": [1], "scale": [-3, 3, 3] },
        { "mesh": 0, "skin": 0, "translation": [100, 0, 0] },
        joints[0],
        joints[1],
    ]);
    parse(glb(&document, &data)).unwrap()
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    let at_height = |height: f32| json!({ "translation": [0, height, 0] });
    assert_eq!(skinned([at_height(2.0), at_height(2.0)]), read(&[]).unwrap());
    let bent = skinned([at_height(2.0), at_height(6.0)]);
    assert_eq!(bent.vertices, [[0., 0., 0.], [0., 0., 1.], [1., 4., 1.], [1., 2., 0.]]);
    let mirrored = skinned([(); 2].map(|()| json!({ "translation": [0, 2, 0], "scale": [-1, 1, 1] })));
    assert_eq!(mirrored.bounds(), ([-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]));
    assert!(normals(&mirrored).iter().all(|normal| normal.y > 0.0));

    let unweighted = json!([{ "mesh": 0, "skin": 0, "translation": [9, 0, 0], "children": [1] }, {}]);
    assert_ground(
        &[("/nodes", unweighted), ("/skins", json!([{ "joints": [1] }]))],
        1.0,
        [0.0; 3],
        [1.0, 0.0, 1.0],
    );
}

#[test]
fn morph_targets_take_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut file = square();
    let lift = add_floats(&mut file, "VEC3", 4, &[0., 8., 0.].repeat(4));
    let (mut document, data) = file;
    document["meshes"][0]["primitives"][0]["targets"] = json!([{ "NORMAL": 0 }, { "POSITION": lift }]);
    document["meshes"][0]["weights"] = json!([1, 0.5]);
    document["nodes"] =
        json!([{ "mesh": 0, "children": [1, 2] }, { "mesh": 0, "weights": [0, 0.25] }, { "mesh": 0 }]);
    let heights: Vec<f32> =
        parse(glb(&document, &data)).unwrap().vertices.iter().map(|vertex| vertex[1]).collect();
    assert_eq!(heights, [[4.0; 4], [2.0; 4], [4.0; 4]].concat());

    document["accessors"][lift]["count"] = json!(3);
    assert_refused(parse(glb(&document, &data)), "an element for each of the 4 vertices");
    document["accessors"][0]["count"] = json!(1_000_000);
    document["meshes"][0]["primitives"][0]["targets"] = json!(vec![json!({ "POSITION": 0 }); 100]);
    document["meshes"][0]["weights"] = json!(vec![1; 100]);
    assert_refused(parse(glb(&document, &data)), "steps to pose");
}

#[test]
fn a_gltf_that_does_not_start_as_json_is_refused_as_json() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.gltf");
    std::fs::write(&path, format!("// exported\n{:#}", embedded())).unwrap();
    assert_refused(load_level(&path, &ImportOptions::default()), "invalid JSON: expected value at line 1");
}

#[test]
fn a_list_past_the_limit_is_refused() {
    let text = embedded()
        .to_string()
        .replace(r#""nodes":[0]"#, &format!(r#""nodes":[{}0]"#, "0,".repeat(limits::MAX_LIST_ITEMS)));
    let error = parse(text).unwrap_err();
    assert_eq!(error.kind, ImportErrorKind::Limit);
    assert_eq!(error.cause, "scenes[0].nodes: more than the limit of 4194304 items in a list");
}
