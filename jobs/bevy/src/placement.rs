//! Where entities are in the world. A `GlobalTransform` will not do: it is a frame old, and at first the identity.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Affine3A;
use throng::Vec3;

use crate::Throng;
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

    /// See [`stepped_transform`].
    pub fn stepped(ecs: &World, throng: &Throng, entity: Entity) -> Self {
        if hangs_from_walker(ecs, entity) {
            Self::new(&stepped_transform(ecs, throng, entity), None)
        } else {
            Self::of(ecs, entity)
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

/// The local transform that puts a child of `parent` at `global`.
pub(crate) fn within(parent: Affine3A, global: &Transform) -> Transform {
    Transform::from_matrix((parent.inverse() * global.compute_affine()).into())
}

/// A walker hangs from itself.
fn hangs_from_walker(ecs: &World, entity: Entity) -> bool {
    std::iter::once(entity).chain(ancestors(ecs, entity)).any(|it| ecs.get::<Simulated>(it).is_some())
}

/// As [`global_transform`], with each walker where the last step left it. A walker's transform is drawn between steps, so
/// reading that back would let the frame rate into the hash.
pub(crate) fn stepped_transform(ecs: &World, throng: &Throng, entity: Entity) -> Transform {
    if !hangs_from_walker(ecs, entity) {
        return global_transform(ecs, entity);
    }
    let own = local(ecs, entity);
    let parent = ecs.get(entity).map(ChildOf::parent);
    let global = parent.map_or(own, |parent| stepped_transform(ecs, throng, parent).mul_transform(own));
    let walker = ecs.get::<Simulated>(entity).zip(throng.pose_of(entity, parent));
    walker.map_or(global, |(simulated, pose)| simulated.stepped(&own, global, pose))
}

/// As [`parent_space`]; see [`stepped_transform`].
pub(crate) fn stepped_parent_space(ecs: &World, throng: &Throng, entity: Entity) -> Option<Affine3A> {
    let parent = ecs.get::<ChildOf>(entity)?.parent();
    let stepped = || stepped_transform(ecs, throng, parent).compute_affine();
    hangs_from_walker(ecs, parent).then(stepped).or_else(|| parent_space(ecs, entity))
}

impl Throng {
    /// That of its agent, awake or asleep. A sleeper that has been given another `parent` has left its place.
    pub(crate) fn pose_of(&self, entity: Entity, parent: Option<Entity>) -> Option<Pose> {
        let link = self.links.by_entity.get(&entity)?;
        match link.agent {
            Some(agent) => {
                Some(Pose { position: self.position(agent).ok()?, facing: self.facing(agent).ok()? })
            }
            None => link.sleeper.as_ref().filter(|it| it.parent == parent).map(|it| it.pose(self)),
        }
    }
}

/// `Transform` for serde.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(remote = "Transform")]
pub(crate) struct SavedTransform {
    translation: Vec3,
    rotation: throng::Quat,
    scale: Vec3,
}
