//! Finds the meshes below an entity, and reads their triangles.

use bevy_asset::{AssetId, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::components::Transform;
use glam::Affine3A;
use throng::Vec3;

use super::{BuildError, report};
use crate::changes::is_disabled;
use crate::placement::local;
#[cfg(feature = "reflect")]
use crate::reflect::*;
use crate::{Agent, Obstacle, ObstacleShape};

/// Makes the entity's `Mesh3d` and those of its descendants part of the level. Put it on the root of a glTF scene.
///
/// The level follows their spawns, despawns, transforms and assets, a few frames late. It leaves out each agent, obstacle
/// and [`NotLevel`], with its descendants. Bodies fall where a mesh has gone, but wait for one that is only disabled.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[require(Transform)]
pub struct LevelMesh {
    /// The meshes block the rays and bodies whose masks share one of these bits. All by default. A `LevelMesh` further down
    /// gives its own.
    pub layers: u32,
}

impl Default for LevelMesh {
    fn default() -> Self {
        Self { layers: u32::MAX }
    }
}

/// Leaves the entity and its descendants out of a [`LevelMesh`] or a [`MeshObstacle`] above it: for foliage or the sky.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
pub struct NotLevel;

/// Is replaced by an [`Obstacle`] made of the entity's `Mesh3d` and those of its descendants, once they have loaded. Put it
/// on a door of a glTF scene.
#[derive(Component, Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
#[require(Transform)]
pub struct MeshObstacle {
    /// See [`Obstacle::layers`].
    pub layers: u32,
}

impl Default for MeshObstacle {
    fn default() -> Self {
        Self { layers: u32::MAX }
    }
}

/// The components that cut an entity out of the meshes above it.
pub(super) type Apart = (NotLevel, Agent, Obstacle, MeshObstacle);

pub(super) fn stands_apart(entity: EntityRef) -> bool {
    entity.contains::<NotLevel>()
        || entity.contains::<Agent>()
        || entity.contains::<Obstacle>()
        || entity.contains::<MeshObstacle>()
}

/// Whether it or a descendant has a mesh, agents aside. A scene may hold nothing but doors or foliage.
pub(super) fn has_meshes(ecs: &World, entity: Entity) -> bool {
    let mut children = ecs.get::<Children>(entity).into_iter().flatten();
    ecs.get::<Agent>(entity).is_none()
        && (ecs.get::<Mesh3d>(entity).is_some() || children.any(|&child| has_meshes(ecs, child)))
}

/// An entity, with what it has from those above it.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub entity: EntityRef<'a>,
    pub space: Affine3A,
    pub layers: u32,
    pub is_disabled: bool,
    /// It is visited, and its children are not.
    pub is_apart: bool,
}

impl<'a> Node<'a> {
    pub fn root(ecs: &'a World, entity: Entity, space: Affine3A) -> Self {
        let entity = ecs.entity(entity);
        let LevelMesh { layers } = entity.get().copied().unwrap_or_default();
        Self { entity, space, layers, is_disabled: is_disabled(ecs, entity), is_apart: false }
    }

    pub fn mesh(&self) -> Option<AssetId<Mesh>> {
        self.entity.get::<Mesh3d>().filter(|_| !self.is_apart).map(|mesh| mesh.id())
    }

    /// It and its descendants.
    pub fn tree(self, ecs: &'a World) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            let children = node.entity.get::<Children>().filter(|_| !node.is_apart).into_iter().flatten();
            stack.extend(children.filter_map(|&child| ecs.get_entity(child).ok()).map(|entity| Self {
                entity,
                space: node.space * local(ecs, entity.id()).compute_affine(),
                layers: entity.get::<LevelMesh>().map_or(node.layers, |own| own.layers),
                is_disabled: node.is_disabled || is_disabled(ecs, entity),
                is_apart: stands_apart(entity),
            }));
            Some(node)
        })
    }
}

/// `None` while it may still be loading.
pub(super) fn find(ecs: &World, id: AssetId<Mesh>) -> Option<Result<&Mesh, BuildError>> {
    let has_failed =
        || ecs.get_resource::<AssetServer>().is_some_and(|server| server.load_state(id).is_failed());
    let mesh = ecs.get_resource::<Assets<Mesh>>().and_then(|meshes| meshes.get(id));
    mesh.map(Ok).or_else(|| has_failed().then_some(Err(BuildError::NotLoaded)))
}

/// Points and lines have none.
pub(super) fn triangles(mesh: &Mesh) -> Result<throng::Mesh, BuildError> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|values| values.as_float3());
    let vertices: Vec<_> =
        positions.ok_or(BuildError::NoPositions)?.iter().copied().map(Vec3::from).collect();
    let indices: Vec<_> = match mesh.try_indices_option().or(Err(BuildError::NoPositions))? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            // The largest index starts a new strip, and every other triangle is wound the other way.
            let restart =
                if matches!(mesh.indices(), Some(bevy_mesh::Indices::U16(_))) { 0xffff } else { u32::MAX };
            let strips = indices.split(|&index| index == restart);
            let wound = |(n, &[a, b, c]): (usize, &[u32; 3])| if n % 2 == 0 { [a, b, c] } else { [b, a, c] };
            strips.flat_map(|strip| strip.array_windows().enumerate().map(wound)).collect()
        }
        _ => Vec::new(),
    };
    Ok(throng::Mesh::new(vertices, triangles).map_err(throng::Error::from)?)
}

/// In the entity's own space. `None` until there are meshes, and all have loaded.
fn obstacle_shape(ecs: &World, entity: Entity) -> Option<Result<ObstacleShape, BuildError>> {
    let nodes = Node::root(ecs, entity, Affine3A::IDENTITY).tree(ecs);
    let meshes = nodes.filter_map(|node| Some(find(ecs, node.mesh()?).map(|mesh| (mesh, node.space))));
    let meshes = meshes.collect::<Option<Vec<_>>>().filter(|meshes| !meshes.is_empty())?;
    let mut corners = Vec::new();
    let outcome = meshes.into_iter().try_for_each(|(mesh, space)| {
        corners.extend(triangles(mesh?)?.corners().map(|three| three.map(|at| space.transform_point3(at))));
        Ok(())
    });
    Some(outcome.map(|()| ObstacleShape::Triangles(corners)))
}

pub(super) fn make_obstacles(ecs: &mut World, waiting: &mut QueryState<(Entity, &'static MeshObstacle)>) {
    let ready =
        waiting.iter(ecs).filter_map(|(entity, it)| Some((entity, it.layers, obstacle_shape(ecs, entity)?)));
    let mut ready: Vec<_> = ready.collect();
    ready.sort_unstable_by_key(|(entity, ..)| entity.index_u32());
    for (id, layers, shape) in ready {
        let Ok(mut entity) = ecs.get_entity_mut(id) else { continue };
        match shape {
            Ok(shape) => _ = entity.insert(Obstacle::new(shape).with_layers(layers)).remove::<MeshObstacle>(),
            Err(error) => {
                entity.insert(NotLevel).remove::<MeshObstacle>();
                report(ecs, id, error);
            }
        }
    }
}
