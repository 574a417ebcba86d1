//! Turns a mesh's primitives (lists, strips and fans) into triangles in the mesh's own space.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Mesh, Root};

use super::super::error::ImportError;
use super::accessor::Accessors;
use super::container::unsupported_extension;
use super::item;

const DRACO: &str = "KHR_draco_mesh_compression";

#[derive(Clone, Copy, Default)]
pub(super) struct MeshSize {
    pub vertices: u64,
    pub triangles: u64,
}

/// The mode and position accessor of a primitive that has triangles.
fn surface(primitive: &Primitive) -> Result<Option<(Mode, usize)>, ImportError> {
    let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
    match primitive.mode {
        Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => {
            Ok(positions.map(|positions| (mode, positions.value())))
        }
        Checked::Valid(_) => Ok(None),
        Checked::Invalid => Err(ImportError::malformed("unknown primitive mode")),
    }
}

/// What [`LocalMesh::read`] will give, from the JSON alone.
pub(super) fn measure(root: &Root, mesh: &Mesh) -> Result<MeshSize, ImportError> {
    let mut size = MeshSize::default();
    let mut counted = BTreeSet::new();
    for primitive in &mesh.primitives {
        let Some((mode, index)) = surface(primitive)? else { continue };
        let positions = item(&root.accessors, "accessors", index)?;
        let indices =
            primitive.indices.map(|index| item(&root.accessors, "accessors", index.value())).transpose()?;
        let compressed =
            primitive.extensions.as_ref().is_some_and(|extensions| extensions.others.contains_key(DRACO));
        if compressed && [positions].into_iter().chain(indices).any(|accessor| accessor.buffer_view.is_none())
        {
            return Err(unsupported_extension(DRACO));
        }
        if positions.buffer_view.is_none() && positions.sparse.is_none() {
            return Err(ImportError::malformed(format!(
                "accessors[{index}] holds positions but has no data"
            )));
        }
        let corners = indices.unwrap_or(positions).count.0;
        let triangles = if mode == Mode::Triangles { corners.div_ceil(3) } else { corners.saturating_sub(2) };
        size.triangles = size.triangles.saturating_add(triangles);
        if counted.insert(index) {
            size.vertices = size.vertices.saturating_add(positions.count.0);
        }
    }
    Ok(size)
}

#[derive(Default)]
pub(super) struct LocalMesh {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl LocalMesh {
    pub fn read(
        mesh: &Mesh,
        accessors: &mut Accessors<'_>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Self, ImportError> {
        let mut local = Self::default();
        // Primitives often share one accessor of positions.
        let mut ranges = BTreeMap::new();
        if mesh.weights.iter().flatten().any(|&weight| weight != 0.0) {
            warnings.insert("morph targets are ignored".to_owned());
        }
        for primitive in &mesh.primitives {
            let Some((mode, positions)) = surface(primitive)? else {
                warnings.insert("points and lines are ignored".to_owned());
                continue;
            };
            if let Entry::Vacant(entry) = ranges.entry(positions) {
                let start = local.vertices.len() as u32;
                local.vertices.extend(accessors.read(positions, |point| point.map(|value| value as f32))?);
                entry.insert((start, local.vertices.len() as u32 - start));
            }
            let (start, count) = ranges[&positions];
            let corners = match primitive.indices {
                // A negative or fractional index becomes one that no vertex has.
                Some(indices) => accessors.read(indices.value(), |[at]| {
                    if f64::from(at as u32) == at { at as u32 } else { u32::MAX }
                })?,
                None => (0..count).collect(),
            };
            if let Some(corner) = corners.iter().find(|&&corner| corner >= count) {
                return Err(ImportError::malformed(format!("index {corner} is past the {count} vertices")));
            }
            local.assemble(mode, &corners, start)?;
        }
        Ok(local)
    }

    fn assemble(&mut self, mode: Mode, corners: &[u32], start: u32) -> Result<(), ImportError> {
        let count = match mode {
            Mode::Triangles if !corners.len().is_multiple_of(3) => {
                return Err(ImportError::malformed(format!(
                    "{} corners do not make whole triangles",
                    corners.len()
                )));
            }
            Mode::Triangles => corners.len() / 3,
            _ => corners.len().saturating_sub(2),
        };
        let places = |n: usize| match mode {
            Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Mode::TriangleFan => [n + 1, n + 2, 0],
            _ => [3 * n, 3 * n + 1, 3 * n + 2],
        };
        self.triangles.extend((0..count).map(|n| places(n).map(|place| start + corners[place])));
        Ok(())
    }
}
