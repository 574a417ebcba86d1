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
mod carry;
mod descend;
mod floor_query;
mod ledge;
mod mover;
mod nearby;
mod obstacles;
mod rounds;
mod rules;
mod slide;
mod stride;

use throng_kernels::ground::GroundMoves;
use throng_runtime::{Arena, JobContext};

use self::rules::Rules;
use crate::base::{Scratch, standard_floats};
use crate::obstacles::Scene;

pub use crate::level::{CapsuleSweep, SweepHit, SweepPhysics};
pub(crate) use batch::stage;
pub(crate) use carry::Carrier;
pub use floor_query::{FloorQuery, capsule_fits, find_floor};
pub(crate) use ledge::Course;
pub(crate) use mover::FootingParts;
pub use mover::{CharacterLimits, CharacterState, ControllerError, MoveFlags, Moved, Mover, StepCounts};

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
    standard_floats(|| {
        let count = movers.len().min(moved.len());
        step_all(scene, limits, count, &mut Slices { movers, moved }, Scratch::Stack, None)
    })
}

/// Where one mover would end on `course`.
pub(crate) fn rehearse(
    scene: &Scene<'_>,
    limits: &CharacterLimits,
    mover: Mover,
    course: Course,
    arena: Arena<'_>,
) -> Moved {
    let mut one = One { mover, course, moved: Moved::default() };
    step_all(scene, limits, 1, &mut one, Scratch::Arena(arena), None);
    one.moved
}

struct One {
    mover: Mover,
    course: Course,
    moved: Moved,
}

impl Characters for One {
    const VALID: bool = false;

    fn mover(&self, _: usize) -> Mover {
        self.mover
    }

    fn finish(&mut self, _: usize, moved: Moved) {
        self.moved = moved;
    }

    fn course(&self, _: usize) -> Course {
        self.course
    }
}

/// Where movers come from and their results go. A world reads its own columns through this, with no copy between.
pub(crate) trait Characters {
    /// Whether every mover is known to be valid.
    const VALID: bool;
    fn mover(&self, index: usize) -> Mover;
    fn finish(&mut self, index: usize, moved: Moved);
    /// All movers as [`stage`] writes them, if they are at hand.
    fn staged(&self) -> Option<&[GroundMoves]> {
        None
    }
    /// Whether the mover is to be left alone.
    fn skips(&self, _index: usize) -> bool {
        false
    }
    /// Asked only of those that are swept.
    fn course(&self, _index: usize) -> Course {
        Course::Free
    }
    /// Whether an empty level has been streamed out, rather than left out.
    fn awaits_level(&self) -> bool {
        false
    }
}

struct Slices<'a> {
    movers: &'a [Mover],
    moved: &'a mut [Moved],
}

impl Characters for Slices<'_> {
    const VALID: bool = false;

    #[inline(always)]
    fn mover(&self, index: usize) -> Mover {
        self.movers[index]
    }

    #[inline(always)]
    fn finish(&mut self, index: usize, moved: Moved) {
        self.moved[index] = moved;
    }
}

/// [`step_characters`] for the first `count` of `characters`. It opens zones in `job`.
pub(crate) fn step_all(
    scene: &Scene<'_>,
    limits: &CharacterLimits,
    count: usize,
    characters: &mut impl Characters,
    mut scratch: Scratch<'_>,
    job: Option<&JobContext<'_>>,
) -> StepCounts {
    let mut counts = StepCounts::default();
    let batches = |size: usize| (0..count).step_by(size).map(move |first| first..count.min(first + size));
    if limits.validate().is_err() {
        (0..count).for_each(|index| characters.finish(index, Moved::refusing(&characters.mover(index))));
    } else if scene.host.sweeps.is_some() {
        let _zone = job.map(|job| job.zone("controller.host_sweeps").with_items(count));
        let rules = Rules::new(limits, true);
        let mut movers = [Mover::default(); rounds::BATCH];
        let mut moved = [Moved::default(); rounds::BATCH];
        let mut courses = [Course::Free; rounds::BATCH];
        let mut indices = [0; rounds::BATCH];
        for batch in batches(rounds::BATCH) {
            let mut len = 0;
            for index in batch.filter(|&index| !characters.skips(index)) {
                indices[len] = index;
                courses[len] = characters.course(index);
                movers[len] = characters.mover(index);
                len += 1;
            }
            scratch.with::<{ rounds::BYTES }, _>(|arena, _| {
                rounds::step(scene, &rules, &movers[..len], &courses, &mut moved[..len], &mut counts, arena);
            });
            indices[..len].iter().zip(moved).for_each(|(&index, moved)| characters.finish(index, moved));
        }
    } else {
        let rules = Rules::new(limits, !scene.level.ground_map().is_empty() || characters.awaits_level());
        batches(batch::BATCH)
            .for_each(|batch| batch::step(scene, &rules, job, &mut scratch, characters, batch, &mut counts));
    }
    counts
}
