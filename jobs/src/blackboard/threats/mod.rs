//! Each faction's beliefs about where its threats are.
//!
//! A belief lies in the row of the agent that it is about. So it goes when that agent does, rows
//! can be merged in parallel, and the rows' spatial order serves as an index.
//!
//! A row has a place for each faction that wants to see its agent. The places are split over *shelves*: sets of
//! columns that are 1, 1, 2, 4, 8, 16 and 32 places wide, of which a world allocates only those that it needs. So more
//! room moves no belief, and changes no hash.

mod api;
mod belief;
mod index;
mod merge;
mod save;
mod writer;

use alloc::format;

use belief::Tag;
use glam::Vec3;
use index::{BLOCK_ROWS, Block, Footprint, GROUP_ROWS};
use throng_runtime::{Buffer, ChunkList, Layout, Store, Table};

use crate::base::{Error, Faction, ensure};
use crate::inputs::StageJob;

pub use api::Threat;
pub(super) use belief::{Beliefs, Place};

const SHELVES: usize = 7;

/// A shelf has two to this power places in each row.
#[inline]
fn width_log2(shelf: usize) -> usize {
    shelf.saturating_sub(1)
}

#[derive(Clone, Copy)]
struct Shelf {
    tags: Buffer<Tag>,
    /// The believed x, y and z.
    axes: [Buffer<f32>; 3],
    velocity: Buffer<Vec3>,
}

#[derive(Clone, Copy)]
pub(super) struct Threats {
    agents: Table,
    shelves: [Shelf; SHELVES],
    blocks: Buffer<Block>,
    groups: Buffer<Footprint>,
    /// For each faction and each block, the rows that it saw in this frame. Junk for a faction that wants nobody.
    seen: Buffer<u64>,
    /// Who wanted to see whom in the last frame.
    last_wants: Buffer<u64>,
    /// For each group, how many beliefs it holds.
    pub(super) known: ChunkList<u32>,
}

impl Threats {
    /// With room for at least `factions` beliefs in each row.
    pub(super) fn declare(layout: &mut Layout, agents: Table, factions: u32) -> Self {
        let rows = layout.capacity(agents) as usize;
        let shelves = core::array::from_fn(|shelf| {
            let places_before = (1 << shelf) / 2;
            let width = usize::from(places_before < factions) << width_log2(shelf);
            let name = |field| format!("threats.{shelf}.{field}");
            Shelf {
                tags: layout.wide_column(agents, name("tags"), width),
                axes: ["x", "y", "z"].map(|axis| layout.wide_column(agents, name(axis), width)),
                velocity: layout.wide_column(agents, name("velocity"), width),
            }
        });
        Self {
            agents,
            shelves,
            blocks: layout.state("threats.blocks", rows.div_ceil(BLOCK_ROWS)),
            groups: layout.state("threats.groups", rows.div_ceil(GROUP_ROWS)),
            seen: layout.scratch("threats.seen", Faction::COUNT * rows.div_ceil(BLOCK_ROWS)),
            last_wants: layout.state("threats.last_wants", Faction::COUNT),
            known: ChunkList::declare(layout, "threats.known", rows.div_ceil(GROUP_ROWS), 1),
        }
    }

    /// Declares what [`Beliefs::new`] reads.
    pub(super) fn read_by(&self, job: StageJob) -> StageJob {
        let job = self
            .shelves
            .iter()
            .fold(job, |job, shelf| shelf.axes.into_iter().fold(job.reads(shelf.tags), StageJob::reads));
        job.reads(self.blocks).reads(self.groups)
    }

    /// Keeps the index true across a despawn.
    pub(super) fn last_row_moves_to(&self, store: &mut Store, row: usize) {
        let last = store.rows(self.agents) - 1;
        let blocks = store.get_mut(self.blocks);
        blocks[last / BLOCK_ROWS].expire();
        let source = blocks[last / BLOCK_ROWS];
        blocks[row / BLOCK_ROWS].take_in(&source);
        store.get_mut(self.groups)[row / GROUP_ROWS].add(source.footprint);
    }

    /// Builds the whole index again, between frames.
    pub(super) fn reindex(&self, store: &mut Store) {
        store.get_mut(self.blocks).fill(Block::default());
        store.get_mut(self.groups).fill(Footprint::default());
        let rows = store.rows(self.agents);
        for (number, first) in (0..rows).step_by(BLOCK_ROWS).enumerate() {
            let mut block = Block::default();
            for (shelf, Shelf { tags, axes: [x, _, z], .. }) in self.shelves.into_iter().enumerate() {
                let tags = store.get(tags);
                let places =
                    first << width_log2(shelf)..tags.len().min((first + BLOCK_ROWS) << width_log2(shelf));
                for place in places.filter(|&place| tags[place] != Tag::FREE) {
                    block.note(shelf, tags[place].faction(), store.get(x)[place], store.get(z)[place]);
                }
            }
            store.get_mut(self.blocks)[number] = block;
            store.get_mut(self.groups)[first / GROUP_ROWS].add(block.footprint);
        }
    }

    pub(super) fn validate(&self, store: &Store) -> Result<(), Error> {
        let beliefs = Beliefs::new(self, store, store.rows(self.agents));
        for row in 0..store.rows(self.agents) {
            let mut own = Block::default();
            for place in beliefs.held_on(beliefs.shelves_with_room(), row) {
                let faction = beliefs.tag(place).faction();
                let position = beliefs.position(place);
                let is_first = own.footprint.factions >> faction.0 & 1 == 0;
                ensure(is_first, "a faction has one belief about an agent")?;
                own.note(place.shelf(), faction, position.x, position.z);
            }
            let block = store.get(self.blocks)[row / BLOCK_ROWS];
            let footprints = [block.footprint, store.get(self.groups)[row / GROUP_ROWS]];
            let indexed =
                block.shelves >= own.shelves && footprints.iter().all(|all| all.holds(own.footprint));
            ensure(indexed, "the index holds every belief")?;
        }
        Ok(())
    }

    pub(super) fn shift(&self, store: &mut Store, origin: Vec3) {
        for shelf in &self.shelves {
            // Free places stay as they are, so that spare room stays zero.
            for place in 0..store.get(shelf.tags).len() {
                if store.get(shelf.tags)[place] != Tag::FREE {
                    (0..3).for_each(|axis| store.get_mut(shelf.axes[axis])[place] -= origin[axis]);
                }
            }
        }
        self.reindex(store);
    }
}
