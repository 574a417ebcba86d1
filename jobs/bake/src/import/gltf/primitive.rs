//! Turns a mesh's primitives (lists, strips and fans) into triangles in the mesh's own space.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::super::error::ImportError;
use super::super::precise::Affine;
use super::accessor::Accessors;
use super::container::unsupported_extension;
use super::item;
use super::json::Whole;
use super::pose::Pose;
use super::schema::{Mesh, Primitive, Root};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Triangles,
    TriangleStrip,
    TriangleFan,
}

#[derive(Clone, Copy, Default)]
pub(super) struct MeshSize {
    pub vertices: u64,
    pub triangles: u64,
    /// What posing it takes: a step for each primitive, target and joint, and for each move of a vertex.
    pub posing: u64,
}

/// The mode and position accessor of a primitive that has triangles.
fn surface(primitive: &Primitive) -> Result<Option<(Mode, Whole)>, ImportError> {
    let mode = match primitive.mode.0 {
        0..=3 => return Ok(None),
        4 => Mode::Triangles,
        5 => Mode::TriangleStrip,
        6 => Mode::TriangleFan,
        _ => return Err(ImportError::malformed("unknown primitive mode")),
    };
    Ok(primitive.attributes.positions.map(|positions| (mode, positions)))
}

/// What [`LocalMesh::read`] will give, from the JSON alone.
pub(super) fn measure(root: &Root, mesh: &Mesh, pose: Pose<'_>) -> Result<MeshSize, ImportError> {
    let mut size = MeshSize { posing: pose.joint_count(root)?, ..MeshSize::default() };
    let mut counted = BTreeSet::new();
    for primitive in mesh.primitives.iter() {
        size.posing = size.posing.saturating_add(1 + primitive.targets.len() as u64);
        let Some((mode, index)) = surface(primitive)? else { continue };
        let positions = item(&root.accessors, "accessors", index)?;
        let indices = primitive.indices.map(|index| item(&root.accessors, "accessors", index)).transpose()?;
        let compressed = primitive.extensions.as_ref().is_some_and(|extensions| extensions.draco.is_some());
        if compressed && [positions].into_iter().chain(indices).any(|accessor| accessor.view.is_none()) {
            return Err(unsupported_extension("KHR_draco_mesh_compression"));
        }
        if positions.view.is_none() && positions.sparse.is_none() {
            return Err(ImportError::malformed(format!(
                "accessors[{}] holds positions but has no data",
                index.0
            )));
        }
        let corners = indices.unwrap_or(positions).count.0;
        let triangles = if mode == Mode::Triangles { corners.div_ceil(3) } else { corners.saturating_sub(2) };
        size.triangles = size.triangles.saturating_add(triangles);
        let source = pose.source(primitive, index);
        let moves = positions.count.0.saturating_mul(source.deformations());
        if counted.insert(source) {
            size.vertices = size.vertices.saturating_add(positions.count.0);
            size.posing = size.posing.saturating_add(moves);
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
        pose: Pose<'_>,
        joints: &[Affine],
        accessors: &mut Accessors<'_>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Self, ImportError> {
        let mut local = Self::default();
        let mut ranges = BTreeMap::new();
        for primitive in mesh.primitives.iter() {
            let Some((mode, positions)) = surface(primitive)? else {
                warnings.insert("points and lines are ignored".to_owned());
                continue;
            };
            let (start, count, is_mirrored) = match ranges.entry(pose.source(primitive, positions)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    let (vertices, is_mirrored) = pose.vertices(entry.key(), joints, accessors)?;
                    let range = (local.vertices.len() as u32, vertices.len() as u32, is_mirrored);
                    local.vertices.extend(vertices);
                    *entry.insert(range)
                }
            };
            let corners = match primitive.indices {
                // A negative or fractional index becomes one that no vertex has.
                Some(indices) => accessors
                    .read(indices, |[at]| if f64::from(at as u32) == at { at as u32 } else { u32::MAX })?,
                None => (0..count).collect(),
            };
            if let Some(corner) = corners.iter().find(|&&corner| corner >= count) {
                return Err(ImportError::malformed(format!("index {corner} is past the {count} vertices")));
            }
            let first = local.triangles.len();
            local.assemble(mode, &corners, start)?;
            if is_mirrored {
                local.triangles[first..].iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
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
