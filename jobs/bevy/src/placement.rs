//! Where entities are in the world. A `GlobalTransform` will not do: it is a frame old, and at first the identity.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Affine3A;
use throng::Vec3;

use crate::AgentHandle;
use crate::edits::Simulated;

/// The feet, and the direction in which the entity faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pose {
    pub position: Vec3,
    pub facing: Vec3,
}

impl Pose {
    /// `parent` is the space that `local` is in.
    #[inline]
    pub fn new(local: &Transform, parent: Option<Affine3A>) -> Self {
        let mut position = local.translation;
        let mut backward = local.rotation * Vec3::Z;
        if let Some(parent) = parent {
            position = parent.transform_point3(position);
            backward = parent.transform_vector3(backward);
        }
        // A subtraction, because negating would put -0 into the state hash.
        Self { position, facing: Vec3::ZERO - backward }
    }

    pub fn of(ecs: &World, entity: Entity) -> Self {
        Self::new(&local(ecs, entity), parent_space(ecs, entity))
    }

    /// See [`stepped_space`].
    pub fn stepped(ecs: &World, world: &throng::World, entity: Entity) -> Self {
        match stepped_space(ecs, world, entity) {
            Some(space) => Self::new(&Transform::IDENTITY, Some(space)),
            None => Self::of(ecs, entity),
        }
    }
}

pub(crate) fn local(ecs: &World, entity: Entity) -> Transform {
    ecs.get(entity).copied().unwrap_or_default()
}

/// From the parent outwards.
pub(crate) fn ancestors(ecs: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&child: &Entity| ecs.get(child).map(ChildOf::parent);
    std::iter::successors(parent(&entity), parent)
}

/// `None` for an entity with no parent.
pub(crate) fn parent_space(ecs: &World, entity: Entity) -> Option<Affine3A> {
    let spaces = ancestors(ecs, entity).map(|ancestor| local(ecs, ancestor).compute_affine());
    spaces.reduce(|inner, outer| outer * inner)
}

/// Exact for an entity with no parent. Any shear is lost.
pub(crate) fn global_transform(ecs: &World, entity: Entity) -> Transform {
    let own = local(ecs, entity);
    parent_space(ecs, entity)
        .map_or(own, |parent| Transform::from_matrix((parent * own.compute_affine()).into()))
}

/// As [`global_transform`]; see [`stepped_space`].
pub(crate) fn stepped_transform(ecs: &World, world: &throng::World, entity: Entity) -> Transform {
    match stepped_space(ecs, world, entity) {
        Some(space) => Transform::from_matrix(space.into()),
        None => global_transform(ecs, entity),
    }
}

/// For a walker or what hangs from one: where the last step left it. A walker's transform is drawn between steps, so
/// reading that back would let the frame rate into the hash.
fn stepped_space(ecs: &World, world: &throng::World, entity: Entity) -> Option<Affine3A> {
    let line = || std::iter::once(entity).chain(ancestors(ecs, entity));
    let walking = |it| Some((it, ecs.get::<Simulated>(it)?, ecs.get::<AgentHandle>(it)?.0));
    let (walker, simulated, agent) = line().find_map(walking)?;
    let pose = Pose { position: world.position(agent).ok()?, facing: world.facing(agent).ok()? };
    let place = simulated.stepped(&local(ecs, walker), global_transform(ecs, walker), pose);
    let below = line().take_while(|&it| it != walker).map(|it| local(ecs, it).compute_affine());
    Some(place.compute_affine() * below.fold(Affine3A::IDENTITY, |inner, outer| outer * inner))
}

/// `Transform` for serde.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Transform")]
pub(crate) struct SavedTransform {
    translation: Vec3,
    rotation: throng::Quat,
    scale: Vec3,
}
