//! The level and its navigation meshes, built from entities on the `AsyncComputeTaskPool`.

#[cfg(feature = "mesh")]
mod meshes;
#[cfg(feature = "navigation")]
mod navigation;
#[cfg(feature = "mesh")]
mod pieces;

use bevy_app::{App, PostUpdate};
use bevy_ecs::intern::Interned;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool};

#[cfg(feature = "mesh")]
pub use self::meshes::{LevelMesh, MeshObstacle, NotLevel};
#[cfg(feature = "navigation")]
pub use self::navigation::Navigation;
use crate::state::{insert_state, with_state};
use crate::{Throng, ThrongSystems, inputs};

/// The world has caught up with the level's entities: [`Throng::is_building`] has turned false. It is a message, and an
/// event for observers.
#[derive(Message, Event, Clone, Copy, Debug, PartialEq)]
pub struct LevelReady;

/// A mesh has been left out, or a navigation mesh left as it was. It is a message, an event for observers, and a warning in
/// the log.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildFailed {
    /// The entity that has the mesh or the `Navigation`.
    pub entity: Entity,
    /// Why.
    pub error: BuildError,
}

/// Why something could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The mesh's asset failed to load.
    #[error("the mesh failed to load")]
    NotLoaded,
    /// The mesh has no positions to read.
    #[error(
        "the mesh has no positions of three floats in the main world: its `asset_usage` must include `MAIN_WORLD`"
    )]
    NoPositions,
    /// The world refused the result.
    #[error(transparent)]
    World(#[from] throng::Error),
    /// The baker refused the settings or the level.
    #[cfg(feature = "navigation")]
    #[error(transparent)]
    Bake(#[from] throng_bake::nav::NavBakeError),
}

fn report(ecs: &mut World, entity: Entity, error: BuildError) {
    log::warn!("throng could not build entity {entity}: {error}");
    let failure = BuildFailed { entity, error };
    ecs.write_message(failure.clone());
    ecs.trigger(failure);
}

fn in_background<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Task<T> {
    AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(work)
}

struct Builders {
    #[cfg(feature = "mesh")]
    pieces: pieces::PieceBuilder,
    #[cfg(feature = "navigation")]
    navigation: navigation::Baker,
}

fn build(ecs: &mut World) {
    let was_building = ecs.resource::<Throng>().is_building();
    with_state(ecs, |ecs, builders: &mut Builders| {
        #[cfg(feature = "mesh")]
        builders.pieces.update(ecs);
        #[cfg(feature = "navigation")]
        builders.navigation.update(ecs);
    });
    if was_building && !ecs.resource::<Throng>().is_building() {
        ecs.write_message(LevelReady);
        ecs.trigger(LevelReady);
    }
}

pub(crate) fn add_to(app: &mut App, schedule: Interned<dyn ScheduleLabel>) {
    let builders = Builders {
        #[cfg(feature = "mesh")]
        pieces: pieces::PieceBuilder::new(app.world_mut()),
        #[cfg(feature = "navigation")]
        navigation: navigation::Baker::new(app.world_mut()),
    };
    insert_state(app.world_mut(), builders);
    app.add_message::<LevelReady>().add_message::<BuildFailed>();
    // Before each step, so that no body sets out ahead of its floor; and in each frame, for a game whose clock is stopped.
    app.add_systems(schedule, build.in_set(ThrongSystems::Inputs).before(inputs::read_inputs));
    if schedule != PostUpdate.intern() {
        app.add_systems(PostUpdate, build);
    }
}
