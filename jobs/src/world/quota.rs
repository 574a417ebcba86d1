//! The throttle by time: it turns milliseconds into a count, which can be recorded and replayed.

#[cfg(feature = "std")]
use throng_runtime::Executor;

use super::World;
use crate::base::{Error, check, standard_floats};

/// Steers a world's [move budget](World::set_move_budget) so that a measured time stays within a quota.
///
/// The time is whatever the host measures: a whole step, or the movement jobs alone. It reaches the world only as
/// a count, so a run that repeats the counts repeats the hashes.
///
/// ```
/// use throng::{Serial, TimeQuota, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let mut quota = TimeQuota::new(2.0)?;
/// let start = std::time::Instant::now();
/// world.step(1.0 / 60.0, &Serial)?;
/// let budget = quota.observe(start.elapsed().as_secs_f32() * 1000.0, &world)?;
/// world.set_move_budget(budget);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TimeQuota {
    milliseconds: f32,
    /// Smoothed over recent frames.
    moves_that_fit: Option<f32>,
}

impl TimeQuota {
    /// How much of each frame's estimate is believed, so that one slow frame does not slow the crowd.
    const WEIGHT: f32 = 0.2;

    /// A quota of this many milliseconds a frame.
    pub fn new(milliseconds: f32) -> Result<Self, Error> {
        check::range("milliseconds", milliseconds, 0.0..=1e6, "from 0 to 1000000")?;
        Ok(Self { milliseconds, moves_that_fit: None })
    }

    /// Takes the milliseconds that `world`'s last frame cost, and returns the budget for the next.
    pub fn observe(&mut self, milliseconds: f32, world: &World) -> Result<Option<u32>, Error> {
        standard_floats(|| {
            check::range("milliseconds", milliseconds, 0.0..=f32::MAX, "finite and not negative")?;
            // Fixed costs are charged to the moves too. The estimate still settles where the time meets the quota.
            let moves = world.movement_stats().moves as f32;
            if moves > 0.0 {
                let estimate = moves * (self.milliseconds / milliseconds.max(1e-6)).min(4.0);
                let before = self.moves_that_fit.unwrap_or(estimate);
                self.moves_that_fit = Some(before + (estimate - before) * Self::WEIGHT);
            }
            Ok(self.moves_that_fit.map(|moves| moves as u32))
        })
    }

    /// Steps `world`, timing the whole step with the system's clock, and sets the budget for the next.
    #[cfg(feature = "std")]
    pub fn step(&mut self, world: &mut World, dt: f32, executor: &dyn Executor) -> Result<(), Error> {
        let start = std::time::Instant::now();
        world.step(dt, executor)?;
        let budget = self.observe(start.elapsed().as_secs_f32() * 1000.0, world)?;
        world.set_move_budget(budget);
        Ok(())
    }
}
