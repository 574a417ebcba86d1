//! The plugin's components of one entity, as a snapshot holds them.

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Deserializer, Serialize};

use crate::edits::Simulated;
use crate::host_moves::HostMoved;
use crate::placement::{SavedTransform, global_transform, local, parent_space, within};
use crate::viewers::ViewerSince;
use crate::{
    Agent, Body, CoverPoint, DesiredVelocity, Follow, Goal, Obstacle, Path, Perceiver, SeeksCover, TakeCover,
    Target, Viewer, VisibilityFactor,
};

/// Inserts or removes the component, unless it is as wanted.
pub(super) fn put<C: Component + PartialEq>(entity: &mut EntityWorldMut, wanted: Option<C>) {
    // An observer of the game's may have despawned it.
    if !entity.is_despawned() && entity.get::<C>() != wanted.as_ref() {
        match wanted {
            Some(component) => entity.insert(component),
            None => entity.remove::<C>(),
        };
    }
}

/// A marker is stored as null, which a plain `Option` would read as none.
fn present<'de, D: Deserializer<'de>, C: Deserialize<'de>>(deserializer: D) -> Result<Option<C>, D::Error> {
    C::deserialize(deserializer).map(Some)
}

macro_rules! components {
    ($($(#[$only:meta])? $field:ident: $Component:ty,)*) => {
        /// A saved game holds each under its field's name.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(default)]
        struct Components {
            $($(#[$only])? #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")] $field: Option<$Component>,)*
        }

        impl Components {
            fn of(entity: EntityRef) -> Self {
                Self { $($(#[$only])? $field: entity.get::<$Component>().cloned()),* }
            }

            fn write(self, entity: &mut EntityWorldMut, mapper: &mut impl EntityMapper) {
                $(
                    $(#[$only])?
                    put(entity, self.$field.map(|mut component| {
                        Component::map_entities(&mut component, mapper);
                        component
                    }));
                )*
            }
        }
    };
}

// `Agent`, `Obstacle` and `CoverPoint` come after what goes with them, for the game's observers of those to find.
components! {
    body: Body,
    perceiver: Perceiver,
    target: Target,
    visibility: VisibilityFactor,
    seeks_cover: SeeksCover,
    desired_velocity: DesiredVelocity,
    path: Path,
    goal: Goal,
    follow: Follow,
    take_cover: TakeCover,
    viewer: Viewer,
    viewer_since: ViewerSince,
    #[cfg(feature = "mesh")]
    mesh_obstacle: crate::MeshObstacle,
    agent: Agent,
    obstacle: Obstacle,
    cover_point: CoverPoint,
    simulated: Simulated,
    host_moved: HostMoved,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Place(#[serde(with = "SavedTransform")] Transform);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parts {
    components: Components,
    local: Place,
    /// If it had a parent. The hierarchy is the game's to save.
    global: Option<Place>,
    is_disabled: bool,
}

impl Parts {
    pub fn of(ecs: &World, entity: EntityRef) -> Self {
        Self {
            components: Components::of(entity),
            local: Place(local(ecs, entity.id())),
            global: entity.contains::<ChildOf>().then(|| Place(global_transform(ecs, entity.id()))),
            is_disabled: entity.contains::<Disabled>(),
        }
    }

    pub fn write(&self, ecs: &mut World, entity: Entity, mapper: &mut impl EntityMapper) {
        let mut components = self.components.clone();
        let transform = match (self.global, parent_space(ecs, entity)) {
            (Some(Place(global)), None) => global,
            (None, Some(parent)) => within(parent, &self.local.0),
            _ => self.local.0,
        };
        if transform != self.local.0 {
            components.simulated = components.simulated.map(|simulated| simulated.moved_to(&transform));
        }
        let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
        put(&mut entity, Some(transform));
        components.write(&mut entity, mapper);
        if !entity.is_despawned() && entity.contains::<Disabled>() != self.is_disabled {
            if self.is_disabled {
                entity.insert(Disabled)
            } else {
                entity.remove::<Disabled>()
            };
        }
    }
}
