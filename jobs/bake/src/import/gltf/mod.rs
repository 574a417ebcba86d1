//! glTF 2.0, as JSON or as GLB. Only the default scene's triangles are read.

mod accessor;
mod buffers;
mod container;
mod nodes;
mod primitive;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::accessor::Accessors;
pub(super) use self::container::recognises;
use self::nodes::Placement;
use self::primitive::LocalMesh;
use super::error::ImportError;
use super::level::{ImportOptions, ImportedLevel};
use super::limits::{MAX_INSTANCES, MAX_TRIANGLES, MAX_VERTICES};
use super::precise::widen;

/// Reads a glTF or GLB level from memory. Buffers in other files are looked for in `folder` or below
/// it, and refused if there is no folder. Materials and textures are never opened.
pub fn parse_gltf(
    bytes: &[u8],
    folder: Option<&Path>,
    options: &ImportOptions,
) -> Result<ImportedLevel, ImportError> {
    options.check()?;
    let (root, embedded) = container::open(bytes)?;
    let mut accessors = Accessors::new(&root, embedded, folder);
    let mut warnings = BTreeSet::new();
    let placements = nodes::placements(&root, &mut warnings)?;
    let (vertex_count, triangle_count) = measure(&root, &placements)?;

    let mut vertices = Vec::with_capacity(vertex_count);
    let mut triangles = Vec::with_capacity(triangle_count);
    let mut meshes = BTreeMap::new();
    for placement in &placements {
        let mesh = match meshes.entry(placement.mesh) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                LocalMesh::read(&root.meshes[placement.mesh], &mut accessors, &mut warnings)
                    .map_err(|error| error.within(format_args!("meshes[{}]", placement.mesh)))?,
            ),
        };
        let in_node = |error: ImportError| error.within(format_args!("nodes[{}]", placement.node));
        for transform in placement.transforms(&mut accessors).map_err(in_node)? {
            let first = vertices.len() as u32;
            for vertex in &mesh.vertices {
                vertices.push(options.to_metres(transform.apply(widen(*vertex))).map_err(in_node)?);
            }
            let mirrored = transform.mirrors();
            let wound = mesh.triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
            triangles.extend(wound.map(|corners| corners.map(|corner| first + corner)));
        }
    }
    let level = ImportedLevel::new(vertices, triangles, warnings.into_iter().collect())?;
    Ok(ImportedLevel { companions: accessors.into_files_read(), ..level })
}

/// Counts vertices and triangles from the JSON alone, so that a file past a limit is refused before any is read.
fn measure(root: &gltf::json::Root, placements: &[Placement]) -> Result<(usize, usize), ImportError> {
    let mut sizes = BTreeMap::new();
    let mut instances = 0u64;
    let mut vertices = 0u64;
    let mut triangles = 0u64;
    for placement in placements {
        let size = sizes.entry(placement.mesh).or_insert_with(|| {
            primitive::measure(root, &root.meshes[placement.mesh])
                .map_err(|error| error.within(format_args!("meshes[{}]", placement.mesh)))
        });
        let size = size.clone()?;
        instances = instances.saturating_add(placement.copies);
        vertices = vertices.saturating_add(size.vertices.saturating_mul(placement.copies));
        triangles = triangles.saturating_add(size.triangles.saturating_mul(placement.copies));
    }
    let totals = [
        (instances, MAX_INSTANCES, "mesh instances"),
        (triangles, MAX_TRIANGLES, "triangles"),
        (vertices, MAX_VERTICES, "vertices"),
    ];
    match totals.into_iter().find(|&(total, limit, _)| total > limit as u64) {
        Some((_, limit, what)) => Err(ImportError::past_limit(what, limit)),
        None => Ok((vertices as usize, triangles as usize)),
    }
}

/// Looks up an index that came from the file.
fn item<'a, T>(list: &'a [T], name: &str, index: usize) -> Result<&'a T, ImportError> {
    list.get(index).ok_or_else(|| ImportError::malformed(format!("{name}[{index}] does not exist")))
}
