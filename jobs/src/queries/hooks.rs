//! Keeps the index right between frames.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_runtime::Store;

use super::QueryStage;
use super::index::{Index, IndexMut};
use crate::base::{Error, Loading, Stage, ensure};

impl QueryStage {
    /// For when the agent's position, faction or body has changed.
    pub fn refile(&self, store: &mut Store, row: usize) {
        if self.is_enabled {
            let item = self.items(store).get(row);
            let mut index = IndexMut::open(store.get_mut(self.index));
            index.remove(row);
            index.insert(row, item);
        }
    }
}

impl Stage for QueryStage {
    fn spawned(&self, store: &mut Store, _: &KernelTable, row: usize) {
        if !self.is_enabled {
            return;
        }
        let item = self.items(store).get(row);
        let mut index = IndexMut::open(store.get_mut(self.index));
        if index.suits(row + 1) {
            index.insert(row, item);
        } else {
            // The cells double, so a spawn takes constant time on average.
            self.rebuild(store);
        }
    }

    fn despawning(&self, store: &mut Store, row: usize) {
        if !self.is_enabled {
            return;
        }
        let last = store.rows(self.agents.table()) - 1;
        let mut index = IndexMut::open(store.get_mut(self.index));
        index.remove(row);
        if row != last {
            let item = index.remove(last);
            index.insert(row, item);
        }
    }

    fn moved(&self, store: &mut Store, _: &KernelTable, row: usize, _: Vec3) {
        self.refile(store, row);
    }

    fn faction_changed(&self, store: &mut Store, row: usize) {
        self.refile(store, row);
    }

    fn rows_sorted(&self, store: &mut Store) {
        self.rebuild(store);
    }

    fn shift_origin(&self, store: &mut Store, _: Vec3) {
        self.rebuild(store);
    }

    fn load(&self, store: &mut Store, _: &mut Loading<'_>) -> Result<(), Error> {
        self.rebuild(store);
        Ok(())
    }

    fn validate(&self, store: &Store) -> Result<(), Error> {
        if !self.is_enabled {
            return Ok(());
        }
        let rows = store.rows(self.agents.table());
        let index = Index::open(store.get(self.index));
        let items = self.items(store);
        ensure((0..rows).all(|row| *index.item(row) == items.get(row)), "queries know each agent as it is")?;
        ensure(index.is_consistent(rows), "queries list each agent once in its cell and once in its faction")
    }
}
