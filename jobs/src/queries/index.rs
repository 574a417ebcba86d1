//! Every agent, in two linked lists: its cell's and its faction's. So one can be added, moved or removed in constant
//! time, and a search for a small faction need not visit any cell.
//!
//! There are two grids over x and z, which wrap round. Giants have the coarse one, so they widen no search of the other.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, from_bytes, from_bytes_mut};
use glam::Vec2;
use throng_kernels::cells::GridParams;

use super::cylinder::Cylinder;
use crate::base::{Faction, set_bits};

/// Metres, for each grid.
pub(super) const CELL_SIZES: [f32; 2] = [2.0, 8.0];
/// Metres. A body with a larger radius is a giant.
const GIANT: f32 = 1.0;
/// The fine grid has a cell for each agent, and at least this many.
const FEWEST_CELLS: usize = 256;
/// Metres added to every rectangle, for rounding: several times that of the largest coordinate.
const ROUNDING: f32 = 0.0625;
/// Rows that are filed at a time.
pub(super) const BLOCK: usize = 64;
/// Ends a list. No row has this number.
const END: u32 = u32::MAX;
/// An entry's lists.
const BY_CELL: usize = 0;
const BY_FACTION: usize = 1;

/// What queries know of an agent.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Item {
    pub(super) shape: Cylinder,
    pub(super) faction: u32,
}

impl Item {
    #[inline]
    pub(super) fn is_in(&self, factions: u64) -> bool {
        factions >> self.faction & 1 != 0
    }

    #[inline]
    fn grid(&self) -> usize {
        usize::from(self.shape.extent.radius > GIANT)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    item: Item,
    next: [u32; 2],
    previous: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    head: u32,
    /// The [folded](fold) factions that have been here since the last rebuild.
    factions: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grid {
    params: GridParams,
    first_cell: u32,
    /// At least that of each body in it.
    largest_radius: f32,
    /// As for a cell.
    factions: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    grids: [Grid; 2],
    /// Of both grids.
    cells: u32,
    /// The halves of a mask of the factions that have had members since the last rebuild.
    present: [u32; 2],
    heads: [u32; Faction::COUNT],
    members: [u32; Faction::COUNT],
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;
const CELL_WORDS: usize = size_of::<Cell>() / 4;
const ENTRY_WORDS: usize = size_of::<Entry>() / 4;

/// A mask of factions in 32 bits. Factions 32 apart share one.
#[inline]
fn fold(factions: u64) -> u32 {
    factions as u32 | (factions >> 32) as u32
}

fn cell_counts(agents: usize) -> [usize; 2] {
    let fine = agents.max(FEWEST_CELLS).next_power_of_two();
    [fine, fine / 4]
}

/// The length of the buffer. The header comes first, then the cells, and then an entry for each row, so an index stays
/// valid when its buffer grows.
pub(super) fn words_for(agents: usize) -> usize {
    HEADER_WORDS + CELL_WORDS * cell_counts(agents).iter().sum::<usize>() + ENTRY_WORDS * agents
}

impl Header {
    /// Widens the summaries to take in `item`, which they nearly always do already.
    #[inline]
    fn note(&mut self, item: &Item) {
        let bit = fold(1 << item.faction);
        let grid = &mut self.grids[item.grid()];
        let present = &mut self.present[item.faction as usize / 32];
        if *present & grid.factions & bit == 0 || item.shape.extent.radius > grid.largest_radius {
            *present |= bit;
            grid.factions |= bit;
            grid.largest_radius = grid.largest_radius.max(item.shape.extent.radius);
        }
    }

    #[inline]
    fn cell_of(&self, item: &Item) -> usize {
        let grid = &self.grids[item.grid()];
        (grid.first_cell + grid.params.cell(item.shape.feet.x, item.shape.feet.z)) as usize
    }
}

pub(super) struct IndexMut<'a> {
    header: &'a mut Header,
    cells: &'a mut [Cell],
    entries: &'a mut [Entry],
}

impl<'a> IndexMut<'a> {
    #[inline]
    pub(super) fn open(words: &'a mut [u32]) -> Self {
        let (header, rest) = words.split_at_mut(HEADER_WORDS);
        let header: &mut Header = from_bytes_mut(cast_slice_mut(header));
        let (cells, rest) = rest.split_at_mut(CELL_WORDS * header.cells as usize);
        let entries = rest.as_chunks_mut::<ENTRY_WORDS>().0;
        Self { header, cells: cast_slice_mut(cells), entries: cast_slice_mut(entries) }
    }

    /// An empty index with cells for this many agents.
    pub(super) fn reset(words: &'a mut [u32], agents: usize) -> Self {
        let mut header = Header { heads: [END; Faction::COUNT], ..Header::zeroed() };
        for ((grid, cells), size) in header.grids.iter_mut().zip(cell_counts(agents)).zip(CELL_SIZES) {
            let bits = cells.trailing_zeros();
            grid.params = GridParams {
                cells_per_metre: 1.0 / size,
                columns: 1 << bits.div_ceil(2),
                rows: 1 << (bits / 2),
            };
            grid.first_cell = header.cells;
            header.cells += cells as u32;
        }
        words[..HEADER_WORDS].copy_from_slice(cast_slice(&[header]));
        let index = Self::open(words);
        index.cells.fill(Cell { head: END, factions: 0 });
        index
    }

    /// Whether it has a cell for each of this many agents.
    pub(super) fn suits(&self, agents: usize) -> bool {
        agents <= self.header.grids[1].first_cell as usize
    }

    /// `row` is in no list.
    pub(super) fn insert(&mut self, row: usize, item: Item) {
        self.entries[row].item = item;
        self.link(row, self.header.cell_of(&item), item.faction as usize);
        self.header.note(&item);
    }

    /// As `insert`, for up to [`BLOCK`] rows from `first`. The cells are worked out in a loop of their own, so that no
    /// store waits for its address.
    #[inline]
    pub(super) fn insert_block(&mut self, first: usize, items: impl Iterator<Item = Item>) {
        let mut places = [[0; 2]; BLOCK];
        let mut len = 0;
        for ((place, entry), item) in places.iter_mut().zip(&mut self.entries[first..]).zip(items) {
            entry.item = item;
            *place = [self.header.cell_of(&item) as u32, item.faction];
            self.header.note(&item);
            len += 1;
        }
        for (row, &[cell, faction]) in (first..).zip(&places[..len]) {
            self.link(row, cell as usize, faction as usize);
        }
    }

    #[inline(always)]
    fn link(&mut self, row: usize, cell: usize, faction: usize) {
        let cell = &mut self.cells[cell];
        cell.factions |= fold(1 << faction);
        self.header.members[faction] += 1;
        let heads = [&mut cell.head, &mut self.header.heads[faction]];
        let next = heads.map(|head| core::mem::replace(head, row as u32));
        self.entries[row].next = next;
        self.entries[row].previous = [END; 2];
        for list in [BY_CELL, BY_FACTION] {
            if let Some(entry) = self.entries.get_mut(next[list] as usize) {
                entry.previous[list] = row as u32;
            }
        }
    }

    pub(super) fn remove(&mut self, row: usize) -> Item {
        let Entry { item, next, previous } = self.entries[row];
        let faction = item.faction as usize;
        let heads = [&mut self.cells[self.header.cell_of(&item)].head, &mut self.header.heads[faction]];
        for (list, head) in heads.into_iter().enumerate() {
            match self.entries.get_mut(previous[list] as usize) {
                Some(entry) => entry.next[list] = next[list],
                None => *head = next[list],
            }
            if let Some(entry) = self.entries.get_mut(next[list] as usize) {
                entry.previous[list] = previous[list];
            }
        }
        self.header.members[faction] -= 1;
        item
    }
}

#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    header: &'a Header,
    cells: &'a [Cell],
    entries: &'a [Entry],
}

/// A rectangle in x and z.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) low: Vec2,
    pub(super) high: Vec2,
}

impl Area {
    #[inline]
    pub(super) fn around(centre: Vec2, reach: f32) -> Self {
        Self { low: centre - reach, high: centre + reach }
    }
}

impl<'a> Index<'a> {
    #[inline]
    pub(super) fn open(words: &'a [u32]) -> Self {
        let (header, rest) = words.split_at(HEADER_WORDS);
        let header: &Header = from_bytes(cast_slice(header));
        let (cells, rest) = rest.split_at(CELL_WORDS * header.cells as usize);
        Self { header, cells: cast_slice(cells), entries: cast_slice(rest.as_chunks::<ENTRY_WORDS>().0) }
    }

    #[inline]
    pub(super) fn item(&self, row: usize) -> &'a Item {
        &self.entries[row].item
    }

    #[inline]
    fn present(&self, factions: u64) -> impl Iterator<Item = usize> + use<> {
        let [low, high] = self.header.present;
        set_bits(factions & (u64::from(high) << 32 | u64::from(low)))
    }

    /// How many agents the factions have.
    #[inline]
    pub(super) fn members(&self, factions: u64) -> usize {
        self.present(factions).map(|faction| self.header.members[faction] as usize).sum()
    }

    #[inline]
    fn list(&self, list: usize, head: u32) -> impl Iterator<Item = (usize, &'a Item)> + use<'a> {
        let entries = self.entries;
        let mut next = head as usize;
        core::iter::from_fn(move || {
            let entry = entries.get(next)?;
            Some((core::mem::replace(&mut next, entry.next[list] as usize), &entry.item))
        })
    }

    /// Visits the row of each agent of the factions.
    #[inline]
    pub(super) fn each_member(&self, factions: u64, mut visit: impl FnMut(usize, &Item)) {
        for faction in self.present(factions) {
            self.list(BY_FACTION, self.header.heads[faction]).for_each(|(row, item)| visit(row, item));
        }
    }

    /// Whether a grid may hold any of the factions.
    #[inline]
    pub(super) fn may_hold(&self, grid: usize, factions: u64) -> bool {
        self.header.grids[grid].factions & fold(factions) != 0
    }

    /// Visits, once each, at least the agents of the factions in one grid that reach into `area`. Returns how many
    /// cells that took.
    #[inline]
    pub(super) fn each_in_grid(
        &self,
        grid: usize,
        area: Area,
        factions: u64,
        mut visit: impl FnMut(usize, &Item),
    ) -> usize {
        let Grid { params, first_cell, largest_radius, .. } = self.header.grids[grid];
        let margin = largest_radius + ROUNDING;
        let columns = params.run(area.low.x - margin, area.high.x + margin, params.columns);
        let rows = params.run(area.low.y - margin, area.high.y + margin, params.rows);
        let folded = fold(factions);
        for z in rows.first..rows.first + rows.count {
            let first = first_cell + (z & (params.rows - 1)) * params.columns;
            for x in columns.first..columns.first + columns.count {
                let cell = self.cells[(first + (x & (params.columns - 1))) as usize];
                if cell.factions & folded != 0 {
                    let members = self.list(BY_CELL, cell.head).filter(|(_, item)| item.is_in(factions));
                    members.for_each(|(row, item)| visit(row, item));
                }
            }
        }
        (rows.count * columns.count) as usize
    }

    /// Whether the factions have fewer members than there are cells within `reach` of a point.
    #[inline]
    pub(super) fn are_few(&self, factions: u64, reach: f32) -> bool {
        let side = 2.0 * reach / CELL_SIZES[0] + 2.0;
        self.members(factions) as f32 <= side * side
    }

    /// Visits, once each, at least the agents of the factions that come within `reach` of `centre`, which may be
    /// infinite: by their cells or by their factions' lists, whichever is shorter.
    #[inline]
    pub(super) fn each_near(
        &self,
        centre: Vec2,
        reach: f32,
        factions: u64,
        mut visit: impl FnMut(usize, &Item),
    ) {
        if self.are_few(factions, reach) {
            return self.each_member(factions, visit);
        }
        for grid in (0..CELL_SIZES.len()).filter(|&grid| self.may_hold(grid, factions)) {
            self.each_in_grid(grid, Area::around(centre, reach), factions, &mut visit);
        }
    }

    /// Whether the lists hold each of the first `rows` once, in its own cell and faction, and are linked both ways.
    pub(super) fn is_consistent(&self, rows: usize) -> bool {
        let cells = self.cells.iter().enumerate().map(|(cell, it)| (BY_CELL, cell, it.head));
        let factions =
            self.header.heads.iter().enumerate().map(|(faction, &head)| (BY_FACTION, faction, head));
        let mut counts = [0; 2];
        for (list, owner, head) in cells.chain(factions) {
            let mut previous = END;
            for (row, item) in self.list(list, head) {
                let home = if list == BY_CELL { self.header.cell_of(item) } else { item.faction as usize };
                if row >= rows || home != owner || self.entries[row].previous[list] != previous {
                    return false;
                }
                previous = row as u32;
                counts[list] += 1;
            }
        }
        counts == [rows; 2] && self.members(u64::MAX) == rows
    }
}
