//! The simulated time.

use throng_runtime::{Buffer, Layout, Store};

use super::columns::Columns;
use super::error::Error;
use super::loading::Loading;
use super::record;
use super::stage::Stage;

/// One element each.
#[derive(Clone, Copy)]
pub(crate) struct WorldClock {
    pub frame: Buffer<u64>,
    pub time: Buffer<f64>,
}

impl WorldClock {
    pub fn declare(layout: &mut Layout) -> Self {
        Self { frame: layout.state("world.frame", 1), time: layout.state("world.time", 1) }
    }

    /// How many frames have run.
    pub fn frame(&self, store: &Store) -> u64 {
        store.get(self.frame)[0]
    }

    /// The seconds that they covered.
    pub fn time(&self, store: &Store) -> f64 {
        store.get(self.time)[0]
    }

    pub fn advance(&self, store: &mut Store, dt: f32) {
        store.get_mut(self.frame)[0] += 1;
        store.get_mut(self.time)[0] += f64::from(dt);
    }
}

record! {
    pub struct SavedClock in "clock" {
        frame: u64,
        time: f64,
    }
}

impl Stage for WorldClock {
    fn save(&self, store: &Store, columns: &mut Columns) {
        columns.push(SavedClock { frame: self.frame(store), time: self.time(store) });
    }

    fn load(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let SavedClock { frame, time } = loading.columns.one()?;
        store.get_mut(self.frame)[0] = frame;
        store.get_mut(self.time)[0] = time;
        Ok(())
    }
}
