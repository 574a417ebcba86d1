//! Characters that wander a level, for timing and checking the controller.

use fastrand::Rng;
use throng::controller::{
    CharacterLimits, FloorQuery, MoveFlags, Moved, Mover, StepCounts, find_floor, step_characters,
};
use throng::{Level, Mesh, Scene, Vec3};

use crate::levels::eyes;

/// In m/s.
const SPEED: f32 = 1.5;

/// Characters that walk straight, slide along whatever they meet, and turn every three seconds or so.
/// They do not collide with each other.
pub struct Wanderers {
    /// Ready for the next step.
    pub movers: Vec<Mover>,
    /// The outcome of the last one.
    pub moved: Vec<Moved>,
    homes: Vec<Vec3>,
    lowest: f32,
    rng: Rng,
}

impl Wanderers {
    /// Spreads them over the floors of `level`, which is built from `mesh`, in spatial order.
    /// Number `i` moves by `intervals[i % intervals.len()]` seconds a step.
    pub fn new(mesh: &Mesh, level: &Level, count: usize, intervals: &[f32]) -> Self {
        let mut rng = Rng::with_seed(1);
        let stand = |eye: Vec3| find_floor(level, &FloorQuery::new(eye - Vec3::Y).depth(1.0));
        let mut homes: Vec<_> =
            eyes(mesh, 4 * count, &mut rng).into_iter().filter_map(stand).take(count).collect();
        homes.sort_by_key(|feet| [feet.z, feet.x].map(|metres| (metres / 16.0).floor() as i32));
        let mover = |(&feet, &dt): (&Vec3, &f32)| Mover {
            feet,
            displacement: heading(&mut rng) * dt,
            dt,
            ..Mover::default()
        };
        let movers: Vec<_> = homes.iter().zip(intervals.iter().cycle()).map(mover).collect();
        let lowest = level.bounds().map_or(0.0, |bounds| bounds.min.y) - 5.0;
        Self { moved: vec![Moved::default(); movers.len()], movers, homes, lowest, rng }
    }

    /// Fills `moved`, and leaves `movers` as they are.
    pub fn step(&mut self, scene: &Scene<'_>) -> StepCounts {
        step_characters(scene, &CharacterLimits::default(), &self.movers, &mut self.moved)
    }

    /// Takes the last step's outcome as the start of the next. Whoever fell off the level goes home.
    pub fn advance(&mut self) {
        for ((mover, moved), &home) in self.movers.iter_mut().zip(&self.moved).zip(&self.homes) {
            let blocked = moved.flags.contains(MoveFlags::BLOCKED);
            if self.rng.f32() < mover.dt * if blocked { 2.0 } else { 0.33 } {
                mover.displacement = heading(&mut self.rng) * mover.dt;
            }
            let fell = moved.feet.y < self.lowest;
            (mover.feet, mover.state) =
                if fell { (home, Default::default()) } else { (moved.feet, moved.state) };
        }
    }
}

fn heading(rng: &mut Rng) -> Vec3 {
    let (sin, cos) = (rng.f32() * std::f32::consts::TAU).sin_cos();
    Vec3::new(cos, 0.0, sin) * SPEED
}
