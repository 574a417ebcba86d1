//! glTF 2.0, as JSON or as GLB. Only the default scene's triangles are read.

mod accessor;
mod buffers;
mod container;
mod json;
mod nodes;
mod pose;
mod primitive;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use self::accessor::Accessors;
pub(super) use self::container::recognises;
use self::json::Whole;
use self::nodes::{Hierarchy, Placement};
use self::pose::Pose;
use self::primitive::LocalMesh;
use self::schema::Root;
use super::error::ImportError;
use super::level::{ImportOptions, ImportedLevel};
use super::limits::{MAX_INSTANCES, MAX_POSING_STEPS, MAX_TRIANGLES, MAX_VERTICES};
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
    let Hierarchy { placements, joints } = nodes::flatten(&root, &mut warnings)?;
    let (vertex_count, triangle_count) = measure(&root, &placements)?;

    let mut vertices = Vec::with_capacity(vertex_count);
    let mut triangles = Vec::with_capacity(triangle_count);
    let mut meshes = BTreeMap::new();
    for placement in &placements {
        let in_node = |error: ImportError| error.within(format_args!("nodes[{}]", placement.index.0));
        let mesh = once_for_each_shape(&mut meshes, placement, || {
            let pose = Pose::of(placement, &root);
            let joints = pose.joint_matrices(&root, &joints, &mut accessors, &mut warnings)?;
            LocalMesh::read(placement.mesh_in(&root), pose, &joints, &mut accessors, &mut warnings)
                .map(Rc::new)
        })?;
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

/// What `make` gives for the placement's mesh, which is kept in `made` unless the node poses it in a way of its own.
fn once_for_each_shape<T: Clone>(
    made: &mut BTreeMap<Whole, T>,
    placement: &Placement<'_>,
    make: impl FnOnce() -> Result<T, ImportError>,
) -> Result<T, ImportError> {
    let is_shared = Pose::is_shared(placement);
    if let Some(shape) = made.get(&placement.mesh).filter(|_| is_shared) {
        return Ok(shape.clone());
    }
    let shape = make().map_err(|error| error.within(format_args!("meshes[{}]", placement.mesh.0)))?;
    if is_shared {
        made.insert(placement.mesh, shape.clone());
    }
    Ok(shape)
}

/// Counts vertices and triangles from the JSON alone, so that a file past a limit is refused before any is read.
fn measure(root: &Root, placements: &[Placement<'_>]) -> Result<(usize, usize), ImportError> {
    let mut sizes = BTreeMap::new();
    let mut instances = 0u64;
    let mut vertices = 0u64;
    let mut triangles = 0u64;
    let mut posing = 0u64;
    for placement in placements {
        let size = once_for_each_shape(&mut sizes, placement, || {
            primitive::measure(root, placement.mesh_in(root), Pose::of(placement, root))
                .inspect(|size| posing = posing.saturating_add(size.posing))
        })?;
        instances = instances.saturating_add(placement.copies);
        vertices = vertices.saturating_add(size.vertices.saturating_mul(placement.copies));
        triangles = triangles.saturating_add(size.triangles.saturating_mul(placement.copies));
        let totals = [
            (instances, MAX_INSTANCES, "mesh instances"),
            (triangles, MAX_TRIANGLES, "triangles"),
            (vertices, MAX_VERTICES, "vertices"),
            (posing, MAX_POSING_STEPS, "steps to pose skins and morph targets"),
        ];
        if let Some((_, limit, what)) = totals.into_iter().find(|&(total, limit, _)| total > limit as u64) {
            return Err(ImportError::past_limit(what, limit));
        }
    }
    Ok((vertices as usize, triangles as usize))
}

/// Looks up an index that came from the file.
fn item<'a, T>(list: &'a [T], name: &str, index: Whole) -> Result<&'a T, ImportError> {
    list.get(index.index())
        .ok_or_else(|| ImportError::malformed(format!("{name}[{}] does not exist", index.0)))
}
