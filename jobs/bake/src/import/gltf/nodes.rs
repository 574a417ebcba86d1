//! Walks the default scene's hierarchy and finds where each mesh is placed.

use std::collections::BTreeSet;
use std::convert::identity;

use gltf::json::{Node, Root};

use super::super::error::ImportError;
use super::super::limits::{MAX_INSTANCES, MAX_NODE_DEPTH};
use super::super::precise::{Affine, widen};
use super::accessor::Accessors;
use super::item;

/// A node that shows a mesh, once or as GPU instances.
pub(super) struct Placement {
    pub node: usize,
    pub mesh: usize,
    pub copies: u64,
    to_world: Affine,
    /// Accessors of each instance's translation, rotation and scale.
    instancing: [Option<usize>; 3],
}

impl Placement {
    fn new(root: &Root, index: usize, mesh: usize, to_world: Affine) -> Result<Self, ImportError> {
        item(&root.meshes, "meshes", mesh)?;
        let extensions = root.nodes[index].extensions.as_ref();
        let extension = extensions.and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing"));
        let mut instancing = [None; 3];
        let mut copies = None;
        for (slot, name) in instancing.iter_mut().zip(["TRANSLATION", "ROTATION", "SCALE"]) {
            let Some(value) = extension.and_then(|extension| extension["attributes"].get(name)) else {
                continue;
            };
            let accessor = value.as_u64().and_then(|accessor| usize::try_from(accessor).ok());
            let accessor = accessor
                .ok_or_else(|| ImportError::malformed(format!("{name} is not an accessor's index")))?;
            let count = item(&root.accessors, "accessors", accessor)?.count.0;
            if count == 0 || *copies.get_or_insert(count) != count {
                return Err(ImportError::malformed(
                    "instance attributes must have the same count, of at least 1",
                ));
            }
            *slot = Some(accessor);
        }
        Ok(Self { node: index, mesh, copies: copies.unwrap_or(1), to_world, instancing })
    }

    /// From the mesh's space to the world's, for each copy.
    pub fn transforms(
        &self,
        accessors: &mut Accessors<'_>,
    ) -> Result<impl Iterator<Item = Affine> + use<>, ImportError> {
        let [translations, rotations, scales] = self.instancing;
        let translations = translations.map(|at| accessors.read(at, identity)).transpose()?;
        let rotations = rotations.map(|at| accessors.read(at, identity)).transpose()?;
        let scales = scales.map(|at| accessors.read(at, identity)).transpose()?;
        let to_world = self.to_world;
        Ok((0..self.copies as usize).map(move |copy| {
            to_world.after(&Affine::compose(
                translations.as_ref().map(|all| all[copy]),
                rotations.as_ref().map(|all| all[copy]),
                scales.as_ref().map(|all| all[copy]),
            ))
        }))
    }
}

/// The placed meshes of the default scene, depth first.
pub(super) fn placements(
    root: &Root,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<Placement>, ImportError> {
    let mut stack: Vec<_> =
        top_nodes(root)?.into_iter().rev().map(|node| (node, Affine::IDENTITY, 1)).collect();
    let mut visited = vec![false; root.nodes.len()];
    let mut placements = Vec::new();
    while let Some((index, parent, depth)) = stack.pop() {
        let node = item(&root.nodes, "nodes", index)?;
        let in_node = |error: ImportError| error.within(format_args!("nodes[{index}]"));
        if std::mem::replace(&mut visited[index], true) {
            return Err(in_node(ImportError::malformed("it has two parents, or is its own ancestor")));
        }
        if depth > MAX_NODE_DEPTH {
            return Err(in_node(ImportError::past_limit("nested nodes", MAX_NODE_DEPTH)));
        }
        let to_world = parent.after(&local_transform(node));
        if let Some(mesh) = node.mesh {
            if placements.len() == MAX_INSTANCES {
                return Err(ImportError::past_limit("mesh instances", MAX_INSTANCES));
            }
            if node.skin.is_some() {
                warnings.insert("skins are ignored: skinned meshes keep their bind pose".to_owned());
            }
            placements.push(Placement::new(root, index, mesh.value(), to_world).map_err(in_node)?);
        }
        stack.extend(node.children.iter().flatten().rev().map(|child| (child.value(), to_world, depth + 1)));
    }
    Ok(placements)
}

/// The roots of the default scene, else of the first, else every node that has no parent.
fn top_nodes(root: &Root) -> Result<Vec<usize>, ImportError> {
    if root.scene.is_none() && root.scenes.is_empty() {
        let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: BTreeSet<usize> = children.map(|child| child.value()).collect();
        return Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    let scene = item(&root.scenes, "scenes", root.scene.map_or(0, |scene| scene.value()))?;
    Ok(scene.nodes.iter().map(|node| node.value()).collect())
}

fn local_transform(node: &Node) -> Affine {
    let Some(matrix) = node.matrix.map(widen) else {
        let rotation = node.rotation.map(|rotation| widen(rotation.0));
        return Affine::compose(node.translation.map(widen), rotation, node.scale.map(widen));
    };
    let column = |at: usize| [matrix[at], matrix[at + 1], matrix[at + 2]];
    Affine { columns: [0, 4, 8].map(column), translation: column(12) }
}
