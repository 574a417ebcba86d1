//! Spreads a bake over threads, and counts its progress.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::thread::{self, JoinHandle};

use rayon::prelude::*;

use super::BakeError;

/// Hears the share of a bake that is done, from 0 to 1, and may stop it. Called from any thread, one at a time.
pub type Progress<'a> = &'a mut (dyn FnMut(f64) -> ControlFlow<()> + Send);

pub struct Work<'a> {
    /// `None` for the calling thread alone.
    pool: Option<rayon::ThreadPool>,
    /// Dropped after the pool, which tells its threads to end but does not wait for them.
    _workers: JoinOnDrop,
    sources: f64,
    meter: Mutex<Meter<'a>>,
}

struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|worker| _ = worker.join());
    }
}

struct Meter<'a> {
    done: f64,
    stopped: bool,
    progress: Progress<'a>,
}

impl<'a> Work<'a> {
    pub fn new(threads: usize, sources: usize, progress: Progress<'a>) -> Result<Self, BakeError> {
        let mut workers = JoinOnDrop(Vec::new());
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
            workers.0.push(thread::Builder::new().name("throng bake".into()).spawn(|| worker.run())?);
            Ok(())
        });
        let pool = (threads != 1).then(|| builder.build());
        let pool = pool.transpose().map_err(|error| BakeError::Threads(error.to_string()))?;
        Ok(Self {
            pool,
            _workers: workers,
            sources: sources as f64,
            meter: Mutex::new(Meter { done: 0.0, stopped: false, progress }),
        })
    }

    pub fn threads(&self) -> usize {
        self.pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Runs every item, in any order.
    pub fn each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        run: impl Fn(T) -> Result<(), BakeError> + Send + Sync,
    ) -> Result<(), BakeError> {
        let Some(pool) = &self.pool else { return items.into_iter().try_for_each(run) };
        let items: Vec<T> = items.into_iter().collect();
        pool.install(|| items.into_par_iter().try_for_each(run))
    }

    /// Counts so many sources' worth of work as done. Fails once the bake has been stopped.
    pub fn advance(&self, sources: f64) -> Result<(), BakeError> {
        let mut meter = self.meter.lock().map_err(|_| BakeError::Stopped)?;
        meter.done += sources;
        let share = (meter.done / self.sources).min(1.0);
        meter.stopped = meter.stopped || (meter.progress)(share).is_break();
        if meter.stopped { Err(BakeError::Stopped) } else { Ok(()) }
    }

    /// Makes every later [`advance`](Self::advance) fail.
    pub fn stop(&self) {
        if let Ok(mut meter) = self.meter.lock() {
            meter.stopped = true;
        }
    }
}
