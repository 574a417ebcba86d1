//! The list of stages, their buffers, and the hooks through which the world calls them between frames.

use glam::Vec3;
use throng_runtime::{Buffer, Layout};

use crate::agents::{Agents, OrderStage, RowOrder};
use crate::{AgentDef, DebugKind, DebugLine, Error, Faction, Overflow, World, WorldDef};

/// The id of every built-in buffer.
#[derive(Clone, Copy)]
pub(crate) struct Buffers {
    /// One element: how many frames have run.
    pub(crate) frame: Buffer<u64>,
    /// One element: the seconds that they covered.
    pub(crate) time: Buffer<f64>,
    pub(crate) agents: Agents,
    pub(crate) order: RowOrder,
    pub(crate) obstacles: crate::obstacles::ObstacleBuffers,
    pub(crate) lod: crate::lod::LodBuffers,
    pub(crate) movement: crate::movement::MovementBuffers,

    pub(crate) sight: crate::sight::Sight,
    pub(crate) blackboard: crate::blackboard::BlackboardBuffers,
}

impl Buffers {
    pub(crate) fn declare(layout: &mut Layout, def: &WorldDef) -> Self {
        let agents = Agents::declare(layout, &def.capacity);
        let obstacles = crate::obstacles::ObstacleBuffers::declare(layout, &def.capacity);
        let lod = crate::lod::LodBuffers::declare(layout, &agents, &def.lod);
        Self {
            frame: layout.state("world.frame", 1),
            time: layout.state("world.time", 1),
            agents,
            order: RowOrder::declare(layout, &def.capacity),
            obstacles,
            lod,
            movement: crate::movement::MovementBuffers::declare(layout, &agents, def),

            sight: crate::sight::Sight::declare(layout, def, agents, obstacles, lod.distance),
            blackboard: crate::blackboard::BlackboardBuffers::declare(layout, &agents, def),
        }
    }
}

/// In the order in which their hooks are called.
pub(crate) const STAGES: &[&dyn Stage] = &[
    &OrderStage,
    &crate::obstacles::ObstacleStage,
    &crate::lod::LodStage,
    &crate::movement::MovementStage,
    &crate::sight::SightStage,
    &crate::blackboard::BlackboardStage,
];

/// What a stage does outside its jobs. `row` is always a row of the agents table.
#[allow(unused_variables)]
pub(crate) trait Stage {
    /// Refuses bad settings, before anything is declared.
    fn check_def(&self, def: &WorldDef) -> Result<(), Error> {
        Ok(())
    }
    /// Writes whatever state must not start as zeros.
    fn created(&self, world: &mut World) {}

    /// Refuses a spawn for bad values or lack of room, so that `spawned` cannot fail.
    fn check_spawn(&self, world: &World, def: &AgentDef) -> Result<(), Error> {
        Ok(())
    }
    /// Grows whatever the call is about to need. Nothing else has changed yet, so these may refuse.
    fn make_room_to_spawn(&self, world: &mut World, def: &AgentDef) -> Result<(), Error> {
        Ok(())
    }
    fn make_room_to_despawn(&self, world: &mut World, row: usize) -> Result<(), Error> {
        Ok(())
    }
    fn make_room_to_step(&self, world: &mut World) -> Result<(), Error> {
        Ok(())
    }
    /// The agent's row has been written. Attaches this stage's part.
    fn spawned(&self, world: &mut World, row: usize, def: &AgentDef) {}
    /// The agent is about to go. Any part still attached afterwards is detached.
    fn despawning(&self, world: &mut World, row: usize) {}
    /// The host has written the agent's position, which was `from`.
    fn moved(&self, world: &mut World, row: usize, from: Vec3) {}
    /// The host has changed the agent's faction, which was `from`.
    fn faction_changed(&self, world: &mut World, row: usize, from: Faction) {}
    /// The host has had all rows sorted.
    fn rows_sorted(&self, world: &mut World) {}

    /// Refuses a shift that would put something of this stage's out of range.
    fn check_shift(&self, world: &World, origin: Vec3) -> Result<(), Error> {
        Ok(())
    }
    /// Subtracts `origin` from every position that the stage holds. The agents' own are done.
    fn shift_origin(&self, world: &mut World, origin: Vec3) {}

    /// Reports the last frame's counters. Called each frame while a profiler is set, so it must be cheap.
    fn counters(&self, world: &World, report: &mut dyn FnMut(&'static str, f64)) {}
    /// Reports what did not fit in the last frame. As cheap as `counters`.
    fn overflows(&self, world: &World, report: &mut dyn FnMut(Overflow)) {}
    /// Draws the lines of `kind`, if it is this stage's.
    fn draw(&self, world: &World, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {}
}
