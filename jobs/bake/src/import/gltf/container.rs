//! Opens a `.gltf` or `.glb` file as far as its JSON.

use super::super::error::{ImportError, quoted};
use super::super::text::decode_text;
use super::json::parse;
use super::schema::{Asset, Preamble, Root};

/// Required extensions that are read, or that cannot change where a triangle is.
const KNOWN: [&str; 13] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_interactivity",
    "KHR_implicit_shapes",
    "KHR_blend",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "GODOT_single_root",
    "MSFT_lod",
];
/// Nor can any vendor's extension about these.
const KNOWN_TOPICS: [&str; 15] = [
    "animation_",
    "audio",
    "collider",
    "collision_",
    "feature_metadata",
    "lightmap",
    "lights_",
    "materials_",
    "packing_",
    "physics_",
    "rigid_bodies",
    "stk_metadata",
    "technique",
    "texture_",
    "xmp",
];

/// Whether a file is GLB or JSON, in any text encoding.
pub(in super::super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF") || bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

/// The document, and a GLB's binary chunk.
pub(super) fn open(bytes: &[u8]) -> Result<(Root, Option<&[u8]>), ImportError> {
    let (json, embedded) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    // Some exporters pad with zeros instead of spaces. In UTF-16, a last zero is half of a character.
    let is_utf_16 = matches!(json, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let padding = json.iter().rev().take_while(|&&byte| byte == 0 && !is_utf_16).count();
    let text = decode_text(&json[..json.len() - padding])?;
    check_version_and_extensions(parse(&text)?)?;
    Ok((parse(&text)?, embedded))
}

/// The JSON chunk and the binary one. Any others are skipped, as the format asks.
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

fn check_version_and_extensions(Preamble { asset, required }: Preamble) -> Result<(), ImportError> {
    let Some(Asset { version: Some(version), min_version }) = asset else {
        return Err(ImportError::malformed("this JSON is not glTF: it has no asset.version"));
    };
    // A later 2.x is read as 2.0, unless it says that it cannot be.
    let too_new = min_version.filter(|least| least.parse::<f64>().is_ok_and(|least| least > 2.0));
    if let Some(version) = Some(version).filter(|version| !version.starts_with("2.")).or(too_new) {
        return Err(ImportError::unsupported(format!(
            "glTF {} is not read; export glTF 2.0",
            quoted(&version)
        )));
    }
    let is_known =
        |name: &str| KNOWN.contains(&name) || KNOWN_TOPICS.iter().any(|topic| is_about(name, topic));
    required.iter().find(|name| !is_known(name)).map_or(Ok(()), |name| Err(unsupported_extension(name)))
}

/// A name is a vendor, an underscore, and what it is about.
fn is_about(name: &str, topic: &str) -> bool {
    name.split_once('_').is_some_and(|(_, about)| about.starts_with(topic))
}

pub(super) fn unsupported_extension(name: &str) -> ImportError {
    ImportError::unsupported(format!(
        "the extension {} is not read; export the level without it",
        quoted(name)
    ))
}
