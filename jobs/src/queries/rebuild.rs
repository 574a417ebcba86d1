//! Fills the index from the agents' columns.

use arrayvec::ArrayVec;
use glam::Vec3;
use throng_runtime::{Source, Store};

use super::QueryStage;
use super::cylinder::Cylinder;
use super::index::{BLOCK, IndexMut, Item};
use crate::base::Faction;
use crate::inputs::StageJob;
use crate::movement::Extents;

/// The columns that an [`Item`] is read from.
pub(super) struct Items<'a> {
    axes: [&'a [f32]; 3],
    factions: &'a [Faction],
    extents: Extents<'a>,
}

impl Items<'_> {
    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> Item {
        let [x, y, z] = self.axes;
        Item {
            shape: Cylinder { feet: Vec3::new(x[row], y[row], z[row]), extent: self.extents.of(row) },
            faction: (self.factions[row].index() % Faction::COUNT) as u32,
        }
    }
}

impl QueryStage {
    #[inline]
    pub(super) fn items<'a>(&self, source: &'a impl Source) -> Items<'a> {
        Items {
            axes: [self.agents.x, self.agents.y, self.agents.z].map(|axis| source.slice(axis)),
            factions: source.slice(self.agents.faction),
            extents: self.movement.extents(source),
        }
    }

    pub fn index_job(self) -> StageJob {
        let agents = self.agents;
        let job = StageJob::default().reads(agents.x).reads(agents.y).reads(agents.z).reads(agents.faction);
        self.movement.extents_read_by(job).writes(self.index).once(move |job, _| {
            let rows = job.rows(agents.table());
            let items = self.items(job);
            let mut index = IndexMut::reset(job.write(self.index), rows);
            for first in (0..rows).step_by(BLOCK) {
                index.insert_block(first, (first..rows).map(|row| items.get(row)));
            }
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
        // The store lends many buffers for reading or one for writing, so each block is copied out first.
        for first in (0..rows).step_by(BLOCK) {
            let items = self.items(store);
            let items: ArrayVec<Item, BLOCK> =
                (first..rows.min(first + BLOCK)).map(|row| items.get(row)).collect();
            IndexMut::open(store.get_mut(self.index)).insert_block(first, items.into_iter());
        }
    }
}
