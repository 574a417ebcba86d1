//! A Bevy plugin for [`throng`].
//!
//! Give an entity an [`Agent`] and any of [`Body`], [`Perceiver`] and [`Target`]. The crowd steps in
//! `FixedUpdate` on the `ComputeTaskPool`, bodies' transforms are interpolated, and events arrive as messages and
//! at observers.
//!
//! ```
//! use bevy_app::App;
//! use bevy_throng::prelude::*;
//! use bevy_throng::throng::Vec3;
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

#![allow(clippy::type_complexity, reason = "queries are written as types")]

mod agents;
mod changes;
mod components;
mod cover;
mod draw;
mod edits;
#[cfg(feature = "gizmos")]
mod gizmos;
mod host_moves;
mod inputs;
#[cfg(any(feature = "mesh", feature = "navigation"))]
mod level;
mod links;
mod messages;
mod obstacles;
mod orders;
mod placement;
mod plugin;
mod query;
mod resource;
mod settings;
mod sleep;
mod snapshot;
mod state;
mod step;
mod viewers;

pub use components::{Agent, AgentHandle, Body, Perceiver, Target, Viewer, VisibilityFactor};
pub use cover::{CoverPoint, SeeksCover};
#[cfg(feature = "gizmos")]
pub use gizmos::{ThrongGizmos, ThrongGizmosPlugin};
#[cfg(feature = "navigation")]
pub use level::Navigation;
#[cfg(any(feature = "mesh", feature = "navigation"))]
pub use level::{BuildError, BuildFailed, LevelReady};
#[cfg(feature = "mesh")]
pub use level::{LevelMesh, MeshObstacle, NotLevel};
pub use messages::{CoverMessage, MovementMessage, Refused, SightMessage};
pub use obstacles::{Obstacle, ObstacleShape};
pub use orders::{DesiredVelocity, Follow, Goal, Path, TakeCover};
pub use plugin::{ThrongPlugin, ThrongSystems};
pub use query::{EntityHit, QueryError, ThrongQuery};
pub use resource::Throng;
pub use settings::ThrongSettings;
pub use snapshot::{Restored, ThrongSnapshot};
pub use step::ThrongStep;
pub use throng;

/// What most games use. None of its names is also in Bevy's prelude.
pub mod prelude {
    pub use throng::{
        BodyDef, CoverEventKind, Faction, Filter, MovementEventKind, Search, SightDef, SightEventKind,
        Stance, TargetDef, WorldDef,
    };

    #[cfg(any(feature = "mesh", feature = "navigation"))]
    pub use crate::LevelReady;
    #[cfg(feature = "navigation")]
    pub use crate::Navigation;
    pub use crate::{
        Agent, Body, CoverMessage, CoverPoint, DesiredVelocity, Follow, Goal, MovementMessage, Obstacle,
        Path, Perceiver, SeeksCover, SightMessage, TakeCover, Target, Throng, ThrongPlugin, ThrongQuery,
        ThrongSettings, ThrongSnapshot, ThrongSystems, Viewer, VisibilityFactor,
    };
    #[cfg(feature = "mesh")]
    pub use crate::{LevelMesh, MeshObstacle, NotLevel};
    #[cfg(feature = "gizmos")]
    pub use crate::{ThrongGizmos, ThrongGizmosPlugin};
}

/// What deriving `Reflect` has to name.
#[cfg(feature = "reflect")]
mod reflect {
    pub use bevy_reflect::Reflect;
    pub use bevy_reflect::std_traits::ReflectDefault;
}
