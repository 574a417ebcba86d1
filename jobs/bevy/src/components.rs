//! The components that describe agents. Each can be added, changed and removed at any time, and in any order.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use throng::{AgentId, BodyDef, Faction, SightDef, TargetDef, TargetPoints, Vec3};

#[cfg(feature = "reflect")]
use crate::reflect::*;

/// Makes an entity an agent, from the next step until it is removed or despawned. It sleeps while the entity is disabled.
///
/// The entity's place in the world is the feet, and it faces along its forward, -Z. The game moves it through the
/// transform, unless it has a [`Body`] that throng moves.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
#[require(Transform)]
pub struct Agent {
    /// Its side.
    pub faction: Faction,
}

/// The agent's id, for calls on the [`Throng`](crate::Throng) resource. The plugin adds and removes it. A sleeper has
/// none, and wakes with a new one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore)]
pub struct AgentHandle(pub(crate) AgentId);

impl AgentHandle {
    /// The id.
    pub fn id(self) -> AgentId {
        self.0
    }
}

/// A capsule that collides. Unless it is host-moved, throng writes the entity's transform, and a translation that the
/// game writes is a teleport.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct Body(pub BodyDef);

/// Eyes.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct Perceiver(pub SightDef);

/// Lets perceivers see the agent.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
#[serde(into = "SavedTarget", try_from = "SavedTarget")]
pub struct Target(pub TargetDef);

/// A `TargetDef` leaves its points out of its serialised form.
#[derive(Serialize, Deserialize)]
struct SavedTarget {
    def: TargetDef,
    offsets: Vec<Vec3>,
    follows_body: bool,
}

fn points_of_body(offsets: &[Vec3]) -> Result<TargetPoints, throng::Error> {
    TargetPoints::of_body(&offsets.iter().map(|offset| offset.y).collect::<Vec<_>>())
}

impl From<Target> for SavedTarget {
    fn from(Target(def): Target) -> Self {
        let offsets = def.points.as_slice().to_vec();
        Self { def, follows_body: points_of_body(&offsets) == Ok(def.points), offsets }
    }
}

impl TryFrom<SavedTarget> for Target {
    type Error = throng::Error;

    fn try_from(SavedTarget { mut def, offsets, follows_body }: SavedTarget) -> Result<Self, Self::Error> {
        def.points = if follows_body { points_of_body(&offsets) } else { TargetPoints::offsets(&offsets) }?;
        Ok(Self(def))
    }
}

/// How easy a [`Target`] is to see, for light, camouflage or a crouch: from 0, for never, to 1, the default.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct VisibilityFactor(pub f32);

impl Default for VisibilityFactor {
    fn default() -> Self {
        Self(1.0)
    }
}

/// A player or camera that level of detail is measured from. It need not be an agent.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[require(Transform)]
pub struct Viewer;
