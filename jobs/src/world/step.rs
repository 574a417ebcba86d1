//! Running one frame.

use throng_runtime::{Executor, RunOptions};

use crate::{Error, Frame, HostPhysics, World, check};

/// Seconds. The longest frame.
pub const MAX_DT: f32 = 10.0;

impl World {
    /// Simulates `dt` seconds, from 0 to [`MAX_DT`]. A frame allocates nothing.
    ///
    /// The executor is [`Serial`](crate::Serial), `Threaded`, or the host's own.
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
        check::range("dt", dt, 0.0..=MAX_DT, "from 0 to 10 seconds")?;
        if self.poisoned {
            return Err(Error::Poisoned);
        }
        crate::stages::STAGES.iter().try_for_each(|stage| stage.make_room_to_step(self))?;
        self.stamp += 1;
        let frame = Frame {
            dt,
            number: self.frame(),
            time: self.time(),
            stamp: self.stamp,
            kernels: &self.kernels,
            def: &self.def,
            level: &self.level,
            shapes: &self.shapes,
            host,
            field: self.field.as_ref().filter(|field| field.suits(&self.level, host)),
        };
        let mut options = RunOptions::default();
        options.profiler = self.profiler.as_deref();
        options.digests = self.digests;

        // Set first, so that it holds even if a panic unwinds through this call.
        self.poisoned = true;
        let outcome = self.graph.run(&mut self.store, &frame, executor, options);
        // The events of half a frame must not be read.
        self.denormals_flushed = outcome.inspect_err(|_| self.stamp += 1)?.denormals_flushed;
        self.poisoned = false;

        self.store.get_mut(self.buffers.frame)[0] += 1;
        self.store.get_mut(self.buffers.time)[0] += f64::from(dt);
        self.report_to_profiler();
        Ok(())
    }

    /// How many frames have run, which is also the number of the next.
    pub fn frame(&self) -> u64 {
        self.store.get(self.buffers.frame)[0]
    }

    /// The seconds that those frames covered.
    pub fn time(&self) -> f64 {
        self.store.get(self.buffers.time)[0]
    }
}
