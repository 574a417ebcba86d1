//! A Bevy plugin for [`throng`].
//!
//! Give an entity an [`Agent`] and any of [`Body`], [`Perceiver`] and [`Target`]. The crowd steps in
//! `FixedUpdate` on the `ComputeTaskPool`, bodies' transforms are interpolated, and events arrive as messages.
//!
//! ```
//! use bevy_app::App;
//! use bevy_throng::throng::{Faction, Vec3};
//! use bevy_throng::{Agent, Body, Path, Perceiver, ThrongPlugin};
//! use bevy_transform::components::Transform;
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, ThrongPlugin::default()));
//! app.world_mut().spawn((
//!     Agent { faction: Faction(1) },
//!     Transform::from_xyz(2.0, 0.0, 0.0),
//!     (Body::default(), Perceiver::default(), Path(vec![Vec3::new(9.0, 0.0, 4.0)])),
//! ));
//! app.update();
//! ```

mod components;
mod inputs;
mod messages;
mod resource;
mod transforms;

use bevy_app::{App, FixedUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;

pub use components::{
    Agent, AgentHandle, Body, DesiredVelocity, Path, Perceiver, Target, Viewer, VisibilityFactor,
};
pub use messages::{CoverMessage, MovementMessage, Refused, SightMessage};
pub use resource::Throng;
pub use throng;

/// The plugin's systems, for ordering a game's own against them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// In `FixedUpdate`: components are read into the world.
    Inputs,
    /// In `FixedUpdate`, next: the frame runs and its messages are written.
    Step,
    /// After the fixed loop, before `Update`: bodies' transforms are written.
    Transforms,
}

/// Adds the [`Throng`] resource and its systems. It needs Bevy's `TimePlugin`.
///
/// Adding it panics if `def` is invalid. To handle that instead, insert a [`Throng`] first; it is kept.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ThrongPlugin {
    /// The world's settings. Room for agents doubles when it runs out.
    pub def: throng::WorldDef,
}

impl ThrongPlugin {
    /// A plugin for a world of these settings.
    pub fn new(def: throng::WorldDef) -> Self {
        Self { def }
    }
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<Throng>() {
            let world = throng::World::new(&self.def).unwrap_or_else(|error| panic!("ThrongPlugin: {error}"));
            app.insert_resource(Throng::new(world));
        }
        let inputs = (
            inputs::read_viewers,
            inputs::spawn_agents,
            inputs::read_changes::<Agent>,
            inputs::read_changes::<Body>,
            inputs::read_changes::<Perceiver>,
            inputs::read_changes::<Target>,
            inputs::read_changes::<VisibilityFactor>,
            inputs::read_changes::<DesiredVelocity>,
            inputs::read_changes::<Path>,
            transforms::read_host_moves,
        );
        app.add_message::<SightMessage>()
            .add_message::<MovementMessage>()
            .add_message::<CoverMessage>()
            .add_message::<Refused>()
            .add_observer(inputs::queue_spawn)
            .add_observer(inputs::despawn_agent)
            .add_observer(inputs::remove_part::<Body>)
            .add_observer(inputs::remove_part::<Perceiver>)
            .add_observer(inputs::remove_part::<Target>)
            .add_observer(inputs::remove_part::<VisibilityFactor>)
            .add_observer(inputs::remove_part::<DesiredVelocity>)
            .add_observer(inputs::remove_part::<Path>)
            .configure_sets(FixedUpdate, (ThrongSystems::Inputs, ThrongSystems::Step).chain())
            .add_systems(FixedUpdate, inputs.chain().in_set(ThrongSystems::Inputs))
            .add_systems(FixedUpdate, messages::step.in_set(ThrongSystems::Step))
            .add_systems(
                RunFixedMainLoop,
                transforms::draw_bodies
                    .in_set(ThrongSystems::Transforms)
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            );
    }
}
