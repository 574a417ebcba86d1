//! Seeded mutations of good files. A reader may refuse one, but must not panic, hang or return nonsense.
//! `THRONG_FUZZ_ROUNDS` makes a longer run.

use fastrand::Rng;
use serde_json::{Value, json};
use throng_bake::import::{ImportError, ImportOptions, ImportedLevel, parse_gltf, parse_obj, parse_pairs};

use crate::{gltf, obj, savings, tables};

fn rounds() -> u32 {
    std::env::var("THRONG_FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap())
}

fn mutate(good: &[u8], rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 16] = [
        "\n",
        "\\\n",
        "-",
        ",",
        ";",
        "\"",
        ".",
        " ",
        "/",
        "−",
        "é",
        "1e38",
        "nan",
        "4294967296",
        "\u{FEFF}",
        " 1 3 2 5",
    ];
    let mut bytes = good.to_vec();
    for _ in 0..rng.u32(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..4)).min(bytes.len());
        let from = rng.usize(..good.len());
        let piece = match rng.u32(..4) {
            0 => (start..end).map(|_| rng.u8(..)).collect(),
            1 => good[from..(from + rng.usize(..30)).min(good.len())].to_vec(),
            2 => Vec::new(),
            _ => PIECES[rng.usize(..PIECES.len())].into(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

/// Every truncation of each sample, then mutations. Both outcomes must occur, or the run proved little.
fn fuzz(samples: &[Vec<u8>], accepts: impl Fn(&[u8]) -> bool) {
    let mut rng = Rng::with_seed(7);
    let cut = samples.iter().flat_map(|sample| (0..sample.len()).map(|length| sample[..length].to_vec()));
    let mutated = (0..rounds()).map(|_| mutate(&samples[rng.usize(..samples.len())], &mut rng));
    let outcomes: Vec<bool> = cut.chain(mutated).map(|bytes| accepts(&bytes)).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

fn is_sound(result: Result<ImportedLevel, ImportError>) -> bool {
    result.is_ok_and(|level| {
        assert!(crate::corners(&level).as_flattened().as_flattened().iter().all(|value| value.is_finite()));
        !level.triangles.is_empty()
    })
}

fn texts(text: &str) -> Vec<Vec<u8>> {
    savings(text).into_iter().map(|(_, bytes)| bytes).collect()
}

#[test]
fn obj_files() {
    fuzz(&texts(obj::YARD), |bytes| is_sound(parse_obj(bytes, &ImportOptions::default())));
}

#[test]
fn tables() {
    let continental = format!("Title\n{}", tables::PAIRS.replace(',', ";").replace('.', ","));
    let samples = [texts(tables::PAIRS), texts(&continental), texts(&tables::PAIRS[18..])].concat();
    fuzz(&samples, |bytes| {
        let table = parse_pairs(bytes);
        table
            .inspect(|table| assert!(table.rows.as_flattened().iter().all(|value| value.is_finite())))
            .is_ok()
    });
}

#[test]
fn glb_bytes() {
    let (document, data) = gltf::square();
    fuzz(&[gltf::glb(&document, &data)], |bytes| {
        is_sound(parse_gltf(bytes, None, &ImportOptions::default()))
    });
}

/// Damaged bytes rarely get past the JSON parser, so this changes values in a well-formed document.
#[test]
fn gltf_values() {
    fn damage(value: &mut Value, rng: &mut Rng) {
        const NUMBERS: [u64; 14] =
            [0, 1, 2, 3, 4, 5, 7, 252, 5120, 5123, 5125, 5126, u32::MAX as u64, u64::MAX];
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| damage(item, rng)),
            Value::Object(members) => {
                members.retain(|_, _| rng.u32(..200) != 0);
                members.values_mut().for_each(|member| damage(member, rng));
            }
            Value::Number(_) if rng.u32(..40) == 0 => *value = NUMBERS[rng.usize(..NUMBERS.len())].into(),
            _ => {}
        }
    }
    let (mut good, data) = gltf::square();
    let instancing =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1, "ROTATION": 3 } } });
    good["nodes"] = json!([{ "children": [1], "rotation": [0, 0, 0, 1], "mesh": 0 }, { "mesh": 0, "extensions": instancing }]);
    good["meshes"][0]["primitives"][0]["indices"] = json!(2);
    good["accessors"][0]["sparse"] = json!({ "count": 2, "indices": { "bufferView": 2, "componentType": 5121 }, "values": { "bufferView": 1 } });
    good["nodes"][1]["skin"] = json!(0);
    good["skins"] = json!([{ "joints": [0, 1] }]);
    good["meshes"][0]["weights"] = json!([1]);
    good["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 4 }]);
    good["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": 5, "WEIGHTS_0": 6 });
    let accessors = good["accessors"].as_array_mut().unwrap();
    accessors.push(json!({ "componentType": 5121, "type": "VEC4", "count": 4 }));
    accessors.push(json!({ "bufferView": 4, "componentType": 5121, "type": "VEC4", "count": 4 }));
    let mut rng = Rng::with_seed(8);
    let accepted = (0..rounds() / 2).filter(|_| {
        let mut document = good.clone();
        damage(&mut document, &mut rng);
        is_sound(parse_gltf(&gltf::glb(&document, &data), None, &ImportOptions::default()))
    });
    assert!((1..rounds() as usize / 2).contains(&accepted.count()));
}
