//! Running one frame.

use throng_runtime::{Executor, RunOptions};

use super::World;
use crate::base::{Error, MAX_DT, check, standard_floats};
use crate::frame::Frame;
use crate::inputs::StageFrame;
use crate::obstacles::HostPhysics;

impl World {
    /// Simulates `dt` seconds, from 0 to [`MAX_DT`]. A frame allocates nothing, unless the
    /// executor has more workers than [`Capacity::workers`](crate::Capacity::workers), or it is the longest
    /// yet and needs more than [`Capacity::looks_per_frame`](crate::Capacity::looks_per_frame).
    ///
    /// The executor is [`Serial`](crate::Serial), `Threaded`, or the host's own. It, the host's jobs, its physics and its
    /// profiler keep their thread's floating-point mode; throng's own code sets the standard one, and puts that back.
    pub fn step(&mut self, dt: f32, executor: &dyn Executor) -> Result<(), Error> {
        self.step_with_physics(dt, executor, HostPhysics::default())
    }

    /// As [`step`](Self::step), with the host's physics answering in place of the level and the obstacles.
    pub fn step_with_physics(
        &mut self,
        dt: f32,
        executor: &dyn Executor,
        host: HostPhysics<'_>,
    ) -> Result<(), Error> {
        let workers = executor.worker_hint();
        standard_floats(|| self.prepare_frame(dt, workers))?;
        self.stamp += 1;
        let frame = StageFrame {
            dt,
            number: self.frame(),
            time: self.time(),
            stamp: self.stamp,
            kernels: &self.kernels,
            level: &self.level,
            shapes: &self.shapes,
            nav: &self.nav.graph,
            host,
            field: self.field.as_ref().filter(|field| field.suits(&self.level, host)),
        };
        let mut options = RunOptions::default();
        options.profiler = self.profiler.as_ref().map(|attached| &*attached.profiler);
        options.digests = self.digests;

        // Set first, so that it holds even if a panic unwinds through this call.
        self.poisoned = true;
        let outcome = self.graph.run(&mut self.store, &Frame::new(frame, &self.def), executor, options);
        // The events of half a frame must not be read.
        let report = outcome.inspect_err(|_| self.stamp += 1)?;
        self.denormals_flushed = report.denormals_flushed;
        self.note_arena_use(&report);
        self.poisoned = false;
        self.distrust_grid();
        standard_floats(|| {
            if self.host_edits_agents {
                self.stages.queries.rebuild(&mut self.store);
            }
            self.stages.clock.advance(&mut self.store, dt);
        });
        self.report_to_profiler();
        if cfg!(debug_assertions) { self.validate() } else { Ok(()) }
    }

    fn prepare_frame(&mut self, dt: f32, workers: usize) -> Result<(), Error> {
        check::range("dt", dt, 0.0..=MAX_DT, "from 0 to 10 seconds")?;
        if self.poisoned {
            return Err(Error::Poisoned);
        }
        let budget = self.sight_budget();
        self.make_room(self.stages.sight.room_for_looks(&self.store, self.def.capacity, budget, 0.0))?;
        // If the allocator has no room for a long frame's looks, some come late, and the frame reports an overflow.
        let _ = self.make_room(self.stages.sight.room_for_looks(&self.store, self.def.capacity, budget, dt));
        // Likewise for the corners of routes.
        let _ = self.make_room(self.stages.routes.room_for_paths(&self.store, self.def.capacity, 0));
        self.make_room_for_workers(workers);
        self.distrust_grid();
        Ok(())
    }

    fn distrust_grid(&mut self) {
        if self.host_moves_agents {
            self.stages.movement.discard_grid(&mut self.store);
        }
    }

    /// How many frames have run, which is also the number of the next.
    pub fn frame(&self) -> u64 {
        self.stages.clock.frame(&self.store)
    }

    /// The seconds that those frames covered.
    pub fn time(&self) -> f64 {
        self.stages.clock.time(&self.store)
    }
}
