//! The components that describe agents. Each can be added, changed and removed at any time.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use throng::{AgentId, BodyDef, Faction, SightDef, TargetDef, Vec3};

/// Makes an entity an agent, from the next fixed step until it is removed or despawned.
///
/// The transform's translation is the feet, and it faces along the transform's forward, -Z. The game
/// moves it through the transform, unless it has a [`Body`] that throng moves.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Agent {
    /// Its side.
    pub faction: Faction,
}

/// The agent's id, for calls on the [`Throng`](crate::Throng) resource. The plugin adds and removes it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore)]
pub struct AgentHandle(pub(crate) AgentId);

impl AgentHandle {
    /// The id.
    pub fn id(self) -> AgentId {
        self.0
    }
}

/// A capsule that collides. Unless it is host-moved, throng writes the entity's transform, so the
/// entity should have no parent.
#[derive(Component, Clone, Debug, Default)]
pub struct Body(pub BodyDef);

/// Eyes.
#[derive(Component, Clone, Debug, Default)]
pub struct Perceiver(pub SightDef);

/// Lets perceivers see the agent.
#[derive(Component, Clone, Debug, Default)]
pub struct Target(pub TargetDef);

/// How easy a [`Target`] is to see, for light, camouflage or a crouch: from 0, for never, to 1.
#[derive(Component, Clone, Copy, Debug)]
pub struct VisibilityFactor(pub f32);

/// Waypoints for a [`Body`]. Changing it starts the walk again; removing it stops the body.
#[derive(Component, Clone, Debug, Default)]
pub struct Path(pub Vec<Vec3>);

/// Metres a second for a [`Body`] to walk at. Of this and a [`Path`], the last to change counts.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct DesiredVelocity(pub Vec3);

/// A player or camera that level of detail is measured from. It need not be an agent.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Viewer;
