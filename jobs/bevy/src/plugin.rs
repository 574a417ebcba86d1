//! The plugin, and when its systems run.

use bevy_app::prelude::*;
use bevy_ecs::intern::Interned;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;

use crate::edits::EditWatch;
use crate::host_moves::HostMoved;
use crate::inputs::Clock;
use crate::state::insert_state;
use crate::{
    CoverMessage, MovementMessage, Refused, SightMessage, Throng, ThrongSettings, agents, changes, cover,
    draw, host_moves, inputs, messages, obstacles, step, viewers,
};

/// The plugin's systems, for ordering a game's own against them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// In the plugin's schedule: components are read into the world.
    Inputs,
    /// Next: the frame runs, its messages are written, and observers are told.
    Step,
    /// Within `Step`: the frame alone. A game's [own step](ThrongPlugin::with_own_step) goes here.
    Simulate,
    /// Bodies' transforms are written: after the fixed loop and before `Update`, or in any other schedule, after `Step`.
    Transforms,
}

/// Adds the [`Throng`] and [`ThrongSettings`] resources, and the systems. It needs Bevy's `TimePlugin`.
///
/// Adding it panics if `def` is invalid. To handle that instead, insert a [`Throng`] first; it is kept.
#[derive(Clone, Debug)]
pub struct ThrongPlugin {
    /// The world's settings. Room for agents, obstacles and cover doubles when it runs out.
    pub def: throng::WorldDef,
    schedule: Interned<dyn ScheduleLabel>,
    steps: bool,
}

impl Default for ThrongPlugin {
    fn default() -> Self {
        Self::new(throng::WorldDef::default())
    }
}

impl ThrongPlugin {
    /// A plugin for a world of these settings, which steps in `FixedUpdate`.
    pub fn new(def: throng::WorldDef) -> Self {
        Self { def, schedule: FixedUpdate.intern(), steps: true }
    }

    /// Steps in another schedule. In Bevy's fixed loop a step is as long as the fixed time step. Anywhere else, as in a
    /// rollback library's schedule, it is as long as `Time` says, and transforms are not interpolated.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Leaves the step to a system of the game's, in [`ThrongSystems::Simulate`], which hands its physics to
    /// [`ThrongStep::run`](crate::ThrongStep::run).
    #[must_use]
    pub fn with_own_step(self) -> Self {
        Self { steps: false, ..self }
    }
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        use ThrongSystems::{Inputs, Simulate, Step, Transforms};
        if !app.world().contains_resource::<Throng>() {
            let world = throng::World::new(&self.def).unwrap_or_else(|error| panic!("ThrongPlugin: {error}"));
            app.insert_resource(Throng::new(world));
        }
        changes::start_watching(app.world_mut());
        let edit_watch = EditWatch::new(app.world_mut());
        insert_state(app.world_mut(), edit_watch);
        app.init_resource::<ThrongSettings>()
            .add_message::<SightMessage>()
            .add_message::<MovementMessage>()
            .add_message::<CoverMessage>()
            .add_message::<Refused>()
            .add_observer(agents::remove_agent)
            .add_observer(obstacles::remove_obstacle)
            .add_observer(cover::remove_cover_point)
            .add_observer(viewers::add_viewer)
            .configure_sets(self.schedule, ((Inputs, Step).chain(), Simulate.in_set(Step)))
            .add_systems(self.schedule, inputs::read_inputs.in_set(Inputs))
            .add_systems(self.schedule, messages::trigger_observers.in_set(Step).after(Simulate));
        if self.steps {
            app.add_systems(self.schedule, step::step.in_set(Simulate));
        }

        let drawing = draw::draw_bodies.in_set(Transforms);
        let fixed = [FixedPreUpdate.intern(), FixedUpdate.intern(), FixedPostUpdate.intern()];
        if fixed.contains(&self.schedule) {
            app.insert_resource(Clock::Fixed)
                .add_systems(RunFixedMainLoop, drawing.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
                .add_systems(
                    FixedFirst,
                    host_moves::before_fixed_step.run_if(any_with_component::<HostMoved>),
                )
                .add_systems(FixedLast, host_moves::after_fixed_step.run_if(any_with_component::<HostMoved>))
                .add_systems(Last, host_moves::end_frame.run_if(any_with_component::<HostMoved>));
        } else {
            app.insert_resource(Clock::Schedule).add_systems(self.schedule, drawing.after(Step));
        }

        #[cfg(any(feature = "mesh", feature = "navigation"))]
        crate::level::add_to(app, self.schedule);
        #[cfg(feature = "reflect")]
        register_types(app);
    }
}

#[cfg(feature = "reflect")]
fn register_types(app: &mut App) {
    use crate::*;
    app.register_type::<(Agent, Body, Perceiver, Target, VisibilityFactor, Viewer)>()
        .register_type::<(DesiredVelocity, Path, Goal, Follow, TakeCover)>()
        .register_type::<(Obstacle, CoverPoint, SeeksCover, ThrongSettings)>();
    #[cfg(feature = "mesh")]
    app.register_type::<(LevelMesh, NotLevel, MeshObstacle)>();
    #[cfg(feature = "navigation")]
    app.register_type::<Navigation>();
}
