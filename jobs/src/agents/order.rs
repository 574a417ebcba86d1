//! Keeps rows in rough Morton order, so that neighbours in space are neighbours in memory.
//!
//! Now and then a counting sort makes a *plan*: the slots in the order in which they should stand.
//! Each frame then carries out a few of its swaps, so that there is no spike.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::cells::cell_coordinate;
use throng_runtime::{Buffer, Environment, JobDef, Layout, Store};

use super::Agents;
use crate::base::{Capacity, Error, Loading, Stage, WorldClock};

/// Metres. Rows in one tile keep their order. The upper limit stops one stray agent from spoiling all.
const TILE_SIZES: [f32; 6] = [2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// Metres. A longer move by the host counts as a teleport.
const NEARBY: f32 = 8.0;
/// Frames to carry out a plan. At 60 Hz a walker goes 13 m in that time.
const STEADY_FRAMES: u32 = 512;
/// The same, after a quarter of the agents have spawned or teleported.
const HURRIED_FRAMES: u32 = 64;
/// Fewer rows fit in the cache in any order.
const MIN_ROWS: usize = 512;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Progress {
    planned: u32,
    done: u32,
    per_frame: u32,
    /// The next row to fill: of agents, and of each part.
    next_agent: u32,
    next_part: [u32; 3],
    /// Spawns and teleports since the plan was made.
    displaced: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct RowOrder {
    agents: Agents,
    clock: WorldClock,
    plan: Buffer<u32>,
    progress: Buffer<Progress>,
    tile_starts: Buffer<u32>,
    /// For each [block](Self::BLOCK_ROWS) of the agents table, 1 if `rows.reorder` changed its rows in this frame.
    pub(crate) reordered: Buffer<u8>,
    /// How many rows of the bodies table it changed, and then those rows. Only a sort at once overflows it, and
    /// that comes with a new grid anyway, so the capacity changes no result.
    pub(crate) swapped_bodies: Buffer<u32>,
}

/// A power of four, so that the tiles make a square.
fn tile_count(rows: usize) -> usize {
    1 << rows.div_ceil(4).next_power_of_two().trailing_zeros().next_multiple_of(2)
}

/// The smallest size at which `tiles` cover every agent without wrapping.
fn tile_size(store: &Store, agents: &Agents, tiles: usize) -> f32 {
    // Whole metres, because integer minima and maxima vectorise.
    let extent = |axis: Buffer<f32>| {
        let metres = store.get(axis).iter().map(|&value| cell_coordinate(value, 1.0));
        let (low, high) =
            metres.fold((i32::MAX, i32::MIN), |(low, high), value| (low.min(value), high.max(value)));
        high.saturating_sub(low)
    };
    let extent = extent(agents.x).max(extent(agents.z)) as f32;
    let side = tiles.isqrt() as f32;
    let [.., largest] = TILE_SIZES;
    TILE_SIZES.into_iter().find(|size| size * (side - 1.0) > extent).unwrap_or(largest)
}

/// The Morton code of a point's tile. It wraps, so it needs no bounds.
fn tile_of(x: f32, z: f32, tiles_per_metre: f32) -> usize {
    let spread = |metres: f32| {
        let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
        let low_bits = cell_coordinate(metres, tiles_per_metre) as u32 & 0xffff;
        steps.into_iter().fold(low_bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    (spread(x) | spread(z) << 1) as usize
}

impl RowOrder {
    pub(crate) const BLOCK_ROWS: usize = 64;

    pub(crate) fn declare(
        layout: &mut Layout,
        capacity: &Capacity,
        agents: Agents,
        clock: WorldClock,
    ) -> Self {
        Self {
            agents,
            clock,
            plan: layout.state("rows.plan", capacity.agents as usize),
            progress: layout.state("rows.progress", 1),
            tile_starts: layout.scratch("rows.tile_starts", tile_count(capacity.agents as usize)),
            reordered: layout
                .scratch("rows.reordered", (capacity.agents as usize).div_ceil(Self::BLOCK_ROWS)),
            swapped_bodies: layout
                .scratch("rows.swapped_bodies", 1 + 2 * capacity.agents.div_ceil(HURRIED_FRAMES) as usize),
        }
    }

    fn make_plan(&self, store: &mut Store, frames: u32) {
        const BATCH: usize = 256;
        let agents = &self.agents;
        let rows = store.rows(agents.table());
        let tiles = tile_count(rows);
        let tiles_per_metre = 1.0 / tile_size(store, agents, tiles);
        let batches = || (0..rows).step_by(BATCH).map(|first| first..rows.min(first + BATCH));
        let tiles_of = |store: &Store, rows: core::ops::Range<usize>| {
            let mut batch = [0; BATCH];
            let points = store.get(agents.x)[rows.clone()].iter().zip(&store.get(agents.z)[rows]);
            batch
                .iter_mut()
                .zip(points)
                .for_each(|(tile, (&x, &z))| *tile = (tile_of(x, z, tiles_per_metre) & (tiles - 1)) as u32);
            batch
        };

        store.get_mut(self.tile_starts)[..tiles].fill(0);
        for batch in batches() {
            let tiles = tiles_of(store, batch.clone());
            let counts = store.get_mut(self.tile_starts);
            tiles[..batch.len()].iter().for_each(|&tile| counts[tile as usize] += 1);
        }
        store.get_mut(self.tile_starts)[..tiles]
            .iter_mut()
            .fold(0, |start, count| start + core::mem::replace(count, start));
        for batch in batches() {
            let mut places = tiles_of(store, batch.clone());
            let starts = store.get_mut(self.tile_starts);
            for place in &mut places[..batch.len()] {
                let start = &mut starts[*place as usize];
                *place = *start;
                *start += 1;
            }
            let mut slots = [0; BATCH];
            let handles = &store.get(agents.keys.handles)[batch.clone()];
            slots.iter_mut().zip(handles).for_each(|(slot, handle)| *slot = handle.slot);
            let plan = store.get_mut(self.plan);
            places[..batch.len()].iter().zip(slots).for_each(|(&place, slot)| plan[place as usize] = slot);
        }
        let planned = rows as u32;
        store.get_mut(self.progress)[0] =
            Progress { planned, per_frame: planned.div_ceil(frames), ..Progress::default() };
    }

    /// Carries out one frame's share of the plan. Agents that have gone since it was made are skipped.
    fn follow_plan(&self, store: &mut Store) {
        let agents = &self.agents;
        let mut progress = store.get(self.progress)[0];
        let mut swapped = 0;
        let end = progress.planned.min(progress.done + progress.per_frame);
        for step in progress.done..end {
            let slot = store.get(self.plan)[step as usize];
            let place = progress.next_agent as usize;
            let Some(row) = store.get(agents.keys.slots)[slot as usize].row().filter(|&row| row >= place)
            else {
                continue;
            };
            agents.keys.swap_rows(store, place, row);
            if place / Self::BLOCK_ROWS != row / Self::BLOCK_ROWS {
                let reordered = store.get_mut(self.reordered);
                reordered[place / Self::BLOCK_ROWS] = 1;
                reordered[row / Self::BLOCK_ROWS] = 1;
            }
            progress.next_agent += 1;
            for (part, next) in agents.parts().iter().zip(&mut progress.next_part) {
                part.follow_agent(store, row);
                part.follow_agent(store, place);
                if let Some(part_row) = part.row(store, place).filter(|&part_row| part_row >= *next as usize)
                {
                    part.swap_rows(store, *next as usize, part_row);
                    if part.table == agents.bodies.table {
                        let log = store.get_mut(self.swapped_bodies).get_mut(swapped + 1..swapped + 3);
                        log.into_iter().for_each(|log| log.copy_from_slice(&[*next, part_row as u32]));
                        swapped += 2;
                    }
                    *next += 1;
                }
            }
        }
        store.get_mut(self.swapped_bodies)[0] = swapped as u32;
        store.get_mut(self.progress)[0] = Progress { done: end, ..progress };
    }

    pub(crate) fn sort_at_once(&self, store: &mut Store) {
        self.make_plan(store, 1);
        self.follow_plan(store);
    }

    pub(crate) fn reorder_job<E: Environment>(self) -> JobDef<E> {
        JobDef::default().exclusive(move |store, _| {
            store.get_mut(self.reordered).fill(0);
            store.get_mut(self.swapped_bodies)[0] = 0;
            let rows = store.rows(self.agents.table());
            if rows < MIN_ROWS {
                return;
            }
            let progress = store.get(self.progress)[0];
            let finished = progress.done == progress.planned;
            let hurrying = !finished && progress.per_frame >= progress.planned.div_ceil(HURRIED_FRAMES);
            if progress.displaced as usize > rows / 4 && !hurrying {
                self.make_plan(store, if self.clock.frame(store) == 0 { 1 } else { HURRIED_FRAMES });
            } else if finished {
                self.make_plan(store, STEADY_FRAMES);
            }
            self.follow_plan(store);
        })
    }

    fn count_displaced(&self, store: &mut Store) {
        let progress = &mut store.get_mut(self.progress)[0];
        progress.displaced = progress.displaced.saturating_add(1);
    }
}

impl Stage for RowOrder {
    fn load(&self, store: &mut Store, _: &mut Loading<'_>) -> Result<(), Error> {
        store.get_mut(self.progress)[0].displaced = store.rows(self.agents.table()) as u32;
        Ok(())
    }

    fn spawned(&self, store: &mut Store, _: &KernelTable, _: usize) {
        self.count_displaced(store);
    }

    fn moved(&self, store: &mut Store, _: &KernelTable, row: usize, from: Vec3) {
        if self.agents.position(store, row).distance_squared(from) > NEARBY * NEARBY {
            self.count_displaced(store);
        }
    }
}
