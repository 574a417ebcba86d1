//! Walks the default scene's hierarchy and finds where each mesh is placed.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::identity;

use super::super::error::ImportError;
use super::super::limits::{MAX_INSTANCES, MAX_NODE_DEPTH};
use super::super::precise::{Affine, widen};
use super::accessor::Accessors;
use super::item;
use super::json::Whole;
use super::schema::{InstanceAttributes, Mesh, Node, Root};

/// A node that shows a mesh, once or as GPU instances.
pub(super) struct Placement<'a> {
    pub index: Whole,
    pub node: &'a Node,
    pub mesh: Whole,
    pub copies: u64,
    to_world: Affine,
}

/// Accessors of each instance's translation, rotation and scale.
fn instancing(node: &Node) -> [Option<Whole>; 3] {
    let attributes = node.extensions.as_ref().and_then(|it| it.instancing.as_ref()?.attributes.as_ref());
    attributes.map_or([None; 3], |&InstanceAttributes { translation, rotation, scale }| {
        [translation, rotation, scale]
    })
}

impl<'a> Placement<'a> {
    fn new(
        root: &Root,
        index: Whole,
        node: &'a Node,
        mesh: Whole,
        to_world: Affine,
    ) -> Result<Self, ImportError> {
        item(&root.meshes, "meshes", mesh)?;
        let mut copies = None;
        for accessor in instancing(node).into_iter().flatten() {
            let count = item(&root.accessors, "accessors", accessor)?.count.0;
            if count == 0 || *copies.get_or_insert(count) != count {
                return Err(ImportError::malformed(
                    "instance attributes must have the same count, of at least 1",
                ));
            }
        }
        // Only its joints place a skinned mesh.
        let to_world = if node.skin.is_some() { Affine::IDENTITY } else { to_world };
        Ok(Self { index, node, mesh, copies: copies.unwrap_or(1), to_world })
    }

    pub fn mesh_in(&self, root: &'a Root) -> &'a Mesh {
        &root.meshes[self.mesh.index()]
    }

    /// From the mesh's space to the world's, for each copy.
    pub fn transforms(
        &self,
        accessors: &mut Accessors<'_>,
    ) -> Result<impl Iterator<Item = Affine> + use<>, ImportError> {
        let [translations, rotations, scales] = instancing(self.node);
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

/// The default scene, flattened.
pub(super) struct Hierarchy<'a> {
    /// Its visible meshes, depth first.
    pub placements: Vec<Placement<'a>>,
    /// From each joint's space to the world's. One that is outside the scene is `None`.
    pub joints: BTreeMap<Whole, Option<Affine>>,
}

pub(super) fn flatten<'a>(
    root: &'a Root,
    warnings: &mut BTreeSet<String>,
) -> Result<Hierarchy<'a>, ImportError> {
    let mut joints: BTreeMap<_, _> =
        root.skins.iter().flat_map(|skin| skin.joints.iter()).map(|&joint| (joint, None)).collect();
    let mut visited = vec![false; root.nodes.len()];
    let mut placements = Vec::new();
    let top_nodes = top_nodes(root)?;
    // For each level: the nodes still to visit, their parent's transform, and whether it is visible.
    let mut stack = vec![(top_nodes.iter(), Affine::IDENTITY, true)];
    while let Some((siblings, parent, is_parent_visible)) = stack.last_mut() {
        let Some(&index) = siblings.next() else {
            stack.pop();
            continue;
        };
        let node = item(&root.nodes, "nodes", index)?;
        let in_node = |error: ImportError| error.within(format_args!("nodes[{}]", index.0));
        let to_world = parent.after(&local_transform(node));
        let visibility = node.extensions.as_ref().and_then(|extensions| extensions.visibility.as_ref());
        let is_visible = *is_parent_visible && visibility.is_none_or(|visibility| visibility.visible);
        if std::mem::replace(&mut visited[index.index()], true) {
            return Err(in_node(ImportError::malformed("it has two parents, or is its own ancestor")));
        }
        if stack.len() > MAX_NODE_DEPTH {
            return Err(in_node(ImportError::past_limit("nested nodes", MAX_NODE_DEPTH)));
        }
        joints.entry(index).and_modify(|joint| *joint = Some(to_world));
        match node.mesh {
            Some(_) if !is_visible => {
                _ = warnings.insert("meshes that KHR_node_visibility hides are left out".into())
            }
            Some(_) if placements.len() == MAX_INSTANCES => {
                return Err(ImportError::past_limit("mesh instances", MAX_INSTANCES));
            }
            Some(mesh) => {
                placements.push(Placement::new(root, index, node, mesh, to_world).map_err(in_node)?)
            }
            None => {}
        }
        stack.push((node.children.iter(), to_world, is_visible));
    }
    Ok(Hierarchy { placements, joints })
}

/// The roots of the default scene, else of the first, else every node that has no parent.
fn top_nodes(root: &Root) -> Result<Vec<Whole>, ImportError> {
    if root.scene.is_none() && root.scenes.is_empty() {
        let children: BTreeSet<&Whole> = root.nodes.iter().flat_map(|node| node.children.iter()).collect();
        return Ok((0..root.nodes.len() as u64).map(Whole).filter(|node| !children.contains(node)).collect());
    }
    Ok(item(&root.scenes, "scenes", root.scene.unwrap_or(Whole(0)))?.nodes.to_vec())
}

fn local_transform(node: &Node) -> Affine {
    match &node.matrix {
        Some(matrix) => Affine::from_matrix(widen(**matrix)),
        None => Affine::compose(node.translation.map(widen), node.rotation.map(widen), node.scale.map(widen)),
    }
}
