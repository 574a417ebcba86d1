//! State that the host's calls fill between frames, and the next frame empties.

use alloc::format;

use bytemuck::Pod;
use throng_runtime::{Buffer, JobContext, Layout, Source, Store};

use crate::base::Error;
use crate::inputs::StageJob;

#[derive(Clone, Copy)]
pub(super) struct List<T> {
    items: Buffer<T>,
    len: Buffer<u32>,
}

impl<T: Pod> List<T> {
    pub fn declare(layout: &mut Layout, name: &str, capacity: u32) -> Self {
        Self { items: layout.state(name, capacity as usize), len: layout.state(format!("{name}.len"), 1) }
    }

    pub fn read_by(&self, job: StageJob) -> StageJob {
        job.reads(self.items).reads(self.len)
    }

    pub fn drained_by(&self, job: StageJob) -> StageJob {
        job.writes(self.items).writes(self.len)
    }

    pub fn items<'a>(&self, source: &'a impl Source) -> &'a [T] {
        &source.slice(self.items)[..source.slice(self.len)[0] as usize]
    }

    pub fn items_mut<'a>(&self, store: &'a mut Store) -> &'a mut [T] {
        let len = store.get(self.len)[0] as usize;
        &mut store.get_mut(self.items)[..len]
    }

    pub fn clear(&self, store: &mut Store) {
        bytemuck::fill_zeroes(self.items_mut(store));
        store.get_mut(self.len)[0] = 0;
    }

    /// Returns the item's place. `setting` is what to raise when the list is full.
    pub fn push(&self, store: &mut Store, item: T, setting: &'static str) -> Result<u32, Error> {
        let len = store.get(self.len)[0];
        *store.get_mut(self.items).get_mut(len as usize).ok_or(Error::Full { setting, capacity: len })? =
            item;
        store.get_mut(self.len)[0] += 1;
        Ok(len)
    }

    /// Shows the items to `read`, then zeroes them, since spare capacity must not change a hash.
    pub fn drain<R>(&self, job: &JobContext, read: impl FnOnce(&[T]) -> R) -> R {
        let items = &mut job.write(self.items)[..core::mem::take(&mut job.write(self.len)[0]) as usize];
        let result = read(items);
        bytemuck::fill_zeroes(items);
        result
    }
}
