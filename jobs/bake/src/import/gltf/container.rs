//! Opens a `.gltf` or `.glb` file as far as its JSON.

use gltf::json::Root;
use serde_json::Value;

use super::super::error::{ImportError, quoted};
use super::super::text::decode_text;

/// Required extensions that are read, or that cannot change where a triangle is.
const HARMLESS: [&str; 8] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "MSFT_texture_",
];

/// Whether a file is GLB or JSON, in any text encoding.
pub(in super::super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

/// The document, and a GLB's binary chunk.
pub(super) fn open(bytes: &[u8]) -> Result<(Root, Option<&[u8]>), ImportError> {
    let (json, embedded) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    // Some exporters pad the chunk with zeros instead of spaces.
    let padding =
        if json.starts_with(b"{\"") { json.iter().rev().take_while(|&&byte| byte == 0).count() } else { 0 };
    let mut document: Value = serde_json::from_str(&decode_text(&json[..json.len() - padding])?)
        .map_err(|error| ImportError::malformed(format!("invalid JSON: {error}")))?;
    check_version_and_extensions(&document)?;
    keep_only_geometry(&mut document);
    let root = serde_path_to_error::deserialize(document)
        .map_err(|error| ImportError::malformed(error.inner().to_string()).within(error.path()))?;
    Ok((root, embedded))
}

/// Done here because `gltf::Glb` overflows on a short length and refuses the extra chunks that the format allows.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), ImportError> {
    let cut_short = || ImportError::malformed("the GLB file is cut short");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize, kind: &[u8]| -> Result<Option<&[u8]>, ImportError> {
        let length = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        Ok((&bytes[at + 4..at + 8] == kind).then_some(data))
    };
    let version = word(4)?;
    let length = word(8)?;
    if version != 2 {
        return Err(ImportError::unsupported(format!("GLB version {version} is not read; export glTF 2.0")));
    }
    if length > bytes.len() {
        return Err(cut_short());
    }
    let json =
        chunk(12, b"JSON")?.ok_or_else(|| ImportError::malformed("the GLB file does not start with JSON"))?;
    let next = 20 + json.len();
    Ok((json, if next < length { chunk(next, b"BIN\0")? } else { None }))
}

fn check_version_and_extensions(document: &Value) -> Result<(), ImportError> {
    match document["asset"]["version"].as_str() {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => {
            return Err(ImportError::unsupported(format!(
                "glTF {} is not read; export glTF 2.0",
                quoted(version)
            )));
        }
        None => return Err(ImportError::malformed("this JSON is not glTF: it has no asset.version")),
    }
    let mut required =
        document["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !HARMLESS.iter().any(|known| name.starts_with(known))) {
        Some(name) => Err(unsupported_extension(name)),
        None => Ok(()),
    }
}

pub(super) fn unsupported_extension(name: &str) -> ImportError {
    ImportError::unsupported(format!(
        "the extension {} is not read; export the level without it",
        quoted(name)
    ))
}

/// A fault in a material, an animation or an accessor's bounds is no reason to refuse a level.
fn keep_only_geometry(document: &mut Value) {
    const KEPT: [&str; 8] =
        ["asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"];
    let Some(members) = document.as_object_mut() else { return };
    members.retain(|name, _| KEPT.contains(&name.as_str()));
    // `gltf` requires a scene's list of nodes, which the format does not.
    let scenes = members.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}
