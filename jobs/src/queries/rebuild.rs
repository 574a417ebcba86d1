//! Fills the index from the agents' columns.

use arrayvec::ArrayVec;
use glam::Vec3;
use throng_runtime::{Source, Store};

use super::QueryStage;
use super::cylinder::Cylinder;
use super::index::{IndexMut, Item};
use crate::base::Faction;
use crate::inputs::StageJob;

/// Between frames, rows are read this many at a time, since the store lends one buffer for writing or many for reading.
const BLOCK: usize = 64;

impl QueryStage {
    /// Gives the item of a row.
    #[inline]
    pub(super) fn items<'a, S: Source>(&self, source: &'a S) -> impl Fn(usize) -> Item + use<'a, S> {
        let [x, y, z] = [self.agents.x, self.agents.y, self.agents.z].map(|axis| source.slice(axis));
        let factions = source.slice(self.agents.faction);
        let extents = self.movement.extents(source);
        move |row| Item {
            shape: Cylinder { feet: Vec3::new(x[row], y[row], z[row]), extent: extents.of(row) },
            faction: (factions[row].index() % Faction::COUNT) as u32,
        }
    }

    pub fn index_job(self) -> StageJob {
        let agents = self.agents;
        let job = StageJob::default().reads(agents.x).reads(agents.y).reads(agents.z).reads(agents.faction);
        self.movement.extents_read_by(job).writes(self.index).once(move |job, _| {
            let rows = job.rows(agents.table());
            let item = self.items(job);
            let mut index = IndexMut::reset(job.write(self.index), rows);
            (0..rows).for_each(|row| index.insert(row, item(row)));
            job.set_items(rows);
        })
    }

    /// For when any row may have changed between frames.
    pub fn rebuild(&self, store: &mut Store) {
        if !self.is_enabled {
            return;
        }
        let rows = store.rows(self.agents.table());
        IndexMut::reset(store.get_mut(self.index), rows);
        for first in (0..rows).step_by(BLOCK) {
            let items: ArrayVec<Item, BLOCK> =
                (first..rows.min(first + BLOCK)).map(self.items(store)).collect();
            let mut index = IndexMut::open(store.get_mut(self.index));
            (first..).zip(items).for_each(|(row, item)| index.insert(row, item));
        }
    }
}
