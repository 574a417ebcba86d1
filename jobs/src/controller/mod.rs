//! The character controller: how one upright capsule moves against the level and its obstacles.
//!
//! A [`World`](crate::World) runs it for every body. [`step_characters`] runs it on its own.
//!
//! ```
//! use throng::controller::{CharacterLimits, MoveFlags, Moved, Mover, step_characters};
//! use throng::{KernelTable, Level, Mesh, Scene, Vec3};
//!
//! let mut mesh = Mesh::cuboid(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0))?;
//! mesh.append(&Mesh::cuboid(Vec3::new(2.0, 0.0, -9.0), Vec3::new(2.05, 3.0, 9.0))?)?;
//! let (level, kernels) = (Level::new(&mesh), KernelTable::best());
//!
//! let mover = Mover { displacement: Vec3::new(5.0, 0.0, 1.0), dt: 0.5, ..Mover::default() };
//! let mut moved = [Moved::default()];
//! step_characters(&Scene::new(&level, &kernels), &CharacterLimits::default(), &[mover], &mut moved);
//! assert!(moved[0].feet.distance(Vec3::new(1.7, 0.0, 1.0)) < 0.01);
//! assert!(moved[0].flags.contains(MoveFlags::GROUNDED | MoveFlags::BLOCKED));
//! # Ok::<(), throng::GeometryError>(())
//! ```

mod batch;
mod built_in;
mod descend;
mod floor_query;
mod ground;
mod mover;
mod nearby;
mod obstacles;
mod physics;
mod rounds;
mod rules;
mod slide;
mod stride;

pub use floor_query::{FloorQuery, capsule_fits, find_floor};
pub(crate) use ground::GroundMap;
pub use mover::{CharacterLimits, CharacterState, ControllerError, MoveFlags, Moved, Mover, StepCounts};
pub use physics::{CapsuleSweep, SweepHit, SweepPhysics};

use self::rules::Rules;
use crate::Scene;

/// Moves `movers[i]` and writes the outcome to `moved[i]`, for as many as both slices hold.
///
/// Movers do not collide with each other, and none affects another's result. One that fails
/// [`Mover::validate`] stays where it is, marked [`MoveFlags::REFUSED`]; so do all if `limits` is invalid.
/// It allocates nothing, and is fastest on 64 or more movers that are close together.
pub fn step_characters(
    scene: &Scene<'_>,
    limits: &CharacterLimits,
    movers: &[Mover],
    moved: &mut [Moved],
) -> StepCounts {
    let mut counts = StepCounts::default();
    let movers = &movers[..movers.len().min(moved.len())];
    if limits.validate().is_err() {
        movers.iter().zip(moved).for_each(|(mover, moved)| *moved = Moved::refusing(mover));
    } else if let Some(host) = scene.host.sweeps {
        let rules = Rules::new(limits, true);
        for (movers, moved) in movers.chunks(rounds::BATCH).zip(moved.chunks_mut(rounds::BATCH)) {
            rounds::step(host, &rules, movers, moved, &mut counts);
        }
    } else {
        let rules = Rules::new(limits, !scene.level.ground_map().is_empty());
        let mut nearby = None;
        for (movers, moved) in movers.chunks(batch::BATCH).zip(moved.chunks_mut(batch::BATCH)) {
            batch::step(scene, &rules, &mut nearby, movers, moved, &mut counts);
        }
    }
    counts
}
