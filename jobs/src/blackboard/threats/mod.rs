//! Each faction's beliefs about where its threats are.
//!
//! A belief lies in the row of the agent that it is about. So it goes when that agent does, rows
//! can be merged in parallel, and the rows' spatial order serves as an index.

mod api;
mod belief;
mod footprint;
mod merge;
mod save;

use belief::{Detail, Tag};
use footprint::{BLOCK_ROWS, Footprint, GROUP_ROWS};
use glam::Vec3;
use throng_runtime::{Buffer, ChunkList, Layout, Store, Table};

use super::def::BlackboardDef;
use crate::base::{Error, Faction, ensure};
use crate::inputs::StageJob;

pub use api::Threat;
pub(super) use belief::Beliefs;

#[derive(Clone, Copy)]
pub(super) struct Threats {
    agents: Table,
    /// How many beliefs a row has room for, in each of the next four columns.
    per_row: usize,
    tags: Buffer<Tag>,
    x: Buffer<f32>,
    z: Buffer<f32>,
    details: Buffer<Detail>,
    blocks: Buffer<Footprint>,
    groups: Buffer<Footprint>,
    /// Two words a row: the factions that have seen the agent in this frame. Zero between frames.
    seen_by: Buffer<u32>,
    /// Who wanted to see whom in the last frame.
    last_wants: Buffer<u64>,
    /// For each group, how many beliefs it holds.
    pub(super) known: ChunkList<u32>,
    /// How many beliefs alerts, and sightings, had no room for.
    pub(super) displaced: [ChunkList<u32>; 2],
}

impl Threats {
    pub(super) fn declare(layout: &mut Layout, agents: Table, def: &BlackboardDef) -> Self {
        let rows = layout.capacity(agents) as usize;
        let per_row = def.factions_per_threat as usize;
        let groups = rows.div_ceil(GROUP_ROWS);
        Self {
            agents,
            per_row,
            tags: layout.wide_column(agents, "threats.tags", per_row),
            x: layout.wide_column(agents, "threats.x", per_row),
            z: layout.wide_column(agents, "threats.z", per_row),
            details: layout.wide_column(agents, "threats.details", per_row),
            blocks: layout.state("threats.blocks", rows.div_ceil(BLOCK_ROWS)),
            groups: layout.state("threats.groups", groups),
            seen_by: layout.state("threats.seen_by", 2 * rows),
            last_wants: layout.state("threats.last_wants", Faction::COUNT),
            known: ChunkList::declare(layout, "threats.known", groups, 1),
            displaced: [
                ChunkList::declare(layout, "threats.displaced_by_alerts", 1, 1),
                ChunkList::declare(layout, "threats.displaced_by_sight", groups, 1),
            ],
        }
    }

    /// Declares what [`Beliefs::in_job`] reads.
    pub(super) fn read_by(&self, job: StageJob) -> StageJob {
        job.reads(self.tags)
            .reads(self.x)
            .reads(self.z)
            .reads(self.details)
            .reads(self.blocks)
            .reads(self.groups)
    }

    /// Keeps the footprints true across a despawn.
    pub(super) fn last_row_moves_to(&self, store: &mut Store, row: usize) {
        let last = store.rows(self.agents) - 1;
        for (footprints, rows) in [(self.blocks, BLOCK_ROWS), (self.groups, GROUP_ROWS)] {
            let footprints = store.get_mut(footprints);
            footprints[row / rows] = footprints[row / rows].union(footprints[last / rows]);
        }
    }

    pub(super) fn retake_footprints(&self, store: &mut Store) {
        let beliefs = store.get(self.tags).len();
        let per_block = BLOCK_ROWS * self.per_row;
        store.get_mut(self.groups).fill(Footprint::default());
        for (block, first) in (0..beliefs).step_by(per_block).enumerate() {
            let places = first..beliefs.min(first + per_block);
            let [x, z] = [self.x, self.z].map(|column| &store.get(column)[places.clone()]);
            let footprint = Footprint::of(&store.get(self.tags)[places], x, z);
            store.get_mut(self.blocks)[block] = footprint;
            let group = &mut store.get_mut(self.groups)[block * BLOCK_ROWS / GROUP_ROWS];
            *group = group.union(footprint);
        }
    }

    pub(super) fn validate(&self, store: &Store) -> Result<(), Error> {
        let beliefs = Beliefs::between_frames(self, store);
        for (row, tags) in beliefs.tags.chunks(self.per_row).enumerate() {
            let held = tags.iter().filter(|&&tag| tag != Tag::FREE);
            let factions = held.clone().fold(0, |factions, tag| factions | tag.faction_bit());
            ensure(
                factions.count_ones() as usize == held.count(),
                "a faction has one belief about an agent",
            )?;
            let places = row * self.per_row..(row + 1) * self.per_row;
            let own = Footprint::of(tags, &beliefs.x[places.clone()], &beliefs.z[places]);
            let indexed =
                [store.get(self.blocks)[row / BLOCK_ROWS], store.get(self.groups)[row / GROUP_ROWS]];
            ensure(indexed.iter().all(|&all| all.union(own) == all), "the footprints hold every belief")?;
        }
        ensure(store.get(self.seen_by).iter().all(|&word| word == 0), "every sighting has become a belief")
    }

    pub(super) fn shift(&self, store: &mut Store, origin: Vec3) {
        store.get_mut(self.x).iter_mut().for_each(|x| *x -= origin.x);
        store.get_mut(self.details).iter_mut().for_each(|detail| detail.y -= origin.y);
        store.get_mut(self.z).iter_mut().for_each(|z| *z -= origin.z);
        self.retake_footprints(store);
    }
}
