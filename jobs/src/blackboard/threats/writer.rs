//! How a job forms and forgets beliefs.

use glam::Vec3;
use throng_runtime::JobContext;

use super::belief::{Clock, Place, TICKS_PER_SECOND, Tag};
use super::index::{BLOCK_ROWS, Block, GROUP_ROWS};
use super::{SHELVES, width_log2};
use crate::base::{Faction, set_bits};
use crate::blackboard::Blackboard;
use crate::inputs::{StageFrame, StageJob};
use crate::sight::MemorySource;

/// Ticks. A block is reviewed at least this often, so that its footprint follows its beliefs.
const LONGEST_WAIT: u32 = 8 * TICKS_PER_SECOND as u32;

#[derive(Default)]
struct ShelfWriter<'a> {
    tags: &'a mut [Tag],
    x: &'a mut [f32],
    y: &'a mut [f32],
    z: &'a mut [f32],
    velocity: &'a mut [Vec3],
}

/// The beliefs of one chunk's rows, which it counts from 0.
pub(super) struct BeliefWriter<'a> {
    shelves: [ShelfWriter<'a>; SHELVES],
    shelves_with_room: usize,
    pub(super) blocks: &'a mut [Block],
    factions: &'a [Faction],
    wants: &'a [u64],
    now: Clock,
    memory_ticks: u32,
}

impl<'a> BeliefWriter<'a> {
    /// Declares what [`new`](Self::new) takes, for a job whose chunks have `rows` each.
    pub(super) fn declare(stage: &Blackboard, job: StageJob, rows: usize) -> StageJob {
        let threats = &stage.state.threats;
        let job = threats.shelves.iter().fold(job, |job, shelf| {
            let job = job.writes_chunks(shelf.tags, rows).writes_chunks(shelf.velocity, rows);
            shelf.axes.into_iter().fold(job, |job, axis| job.writes_chunks(axis, rows))
        });
        job.writes_chunks(threats.blocks, rows / BLOCK_ROWS)
            .reads(stage.agents.faction)
            .reads(stage.sight.wants)
    }

    pub(super) fn new(stage: &Blackboard, job: &'a JobContext<'_>, frame: &StageFrame<'_>) -> Self {
        let threats = &stage.state.threats;
        let factions = &job.read(stage.agents.faction)[job.chunk() * GROUP_ROWS..];
        let blocks = job.write(threats.blocks);
        let live_blocks = blocks.len().min(factions.len().div_ceil(BLOCK_ROWS));
        let mut writer = Self {
            shelves: Default::default(),
            shelves_with_room: 0,
            blocks: &mut blocks[..live_blocks],
            factions,
            wants: job.read(stage.sight.wants),
            // The frame's end, so that news of the last frame has age 0.
            now: Clock::at(frame.time + f64::from(frame.dt)),
            // A tick short, so that a sum of rounded time steps does not arrive a frame late.
            memory_ticks: ((stage.def.memory_seconds * TICKS_PER_SECOND) as u32).max(2) - 1,
        };
        for (shelf, columns) in writer.shelves.iter_mut().zip(&threats.shelves) {
            let tags = job.write(columns.tags);
            if tags.is_empty() {
                break;
            }
            let [x, y, z] = columns.axes.map(|axis| job.write(axis));
            *shelf = ShelfWriter { tags, x, y, z, velocity: job.write(columns.velocity) };
            writer.shelves_with_room += 1;
        }
        writer
    }

    #[inline]
    fn tag(&self, place: Place) -> Tag {
        self.shelves[place.shelf()].tags[place.index()]
    }

    /// The place of what `faction` believes about a row.
    fn find(&self, row: usize, faction: Faction) -> Option<Place> {
        Place::of_row(self.shelves_with_room, row)
            .find(|&place| self.tag(place).faction_bit() == 1 << faction.0)
    }

    /// `faction` has seen the `rows` of a block, where they stand.
    pub(super) fn see(
        &mut self,
        block: usize,
        rows: u64,
        faction: Faction,
        axes: [&[f32]; 3],
        velocity: &[Vec3],
    ) {
        // Nearly every sighting renews a belief on the first shelf, which needs no search.
        let len = velocity.len();
        let [x, y, z] = axes.map(|axis| &axis[..len]);
        let shelf = &mut self.shelves[0];
        let tags = &mut shelf.tags[..len];
        let [to_x, to_y, to_z] = [&mut shelf.x[..len], &mut shelf.y[..len], &mut shelf.z[..len]];
        let to_velocity = &mut shelf.velocity[..len];
        let tag = Tag::new(self.now, faction, MemorySource::Sight);
        let mut footprint = self.blocks[block].footprint;
        let mut others = 0;
        for bit in set_bits(rows) {
            let row = block * BLOCK_ROWS + bit;
            if tags[row] == Tag::FREE || tags[row].faction() != faction {
                others |= 1 << bit;
                continue;
            }
            tags[row] = tag;
            to_x[row] = x[row];
            to_y[row] = y[row];
            to_z[row] = z[row];
            to_velocity[row] = velocity[row];
            footprint.add_point(x[row], z[row]);
        }
        self.blocks[block].footprint = footprint;
        for row in set_bits(others).map(|bit| block * BLOCK_ROWS + bit) {
            self.believe(row, faction, MemorySource::Sight, Vec3::new(x[row], y[row], z[row]), velocity[row]);
        }
    }

    /// Replaces what `faction` believes about a row, unless it does not want that agent.
    pub(super) fn believe(
        &mut self,
        row: usize,
        faction: Faction,
        source: MemorySource,
        position: Vec3,
        velocity: Vec3,
    ) {
        let Some(place) = self.place_for(row, faction) else { return };
        let shelf = &mut self.shelves[place.shelf()];
        shelf.tags[place.index()] = Tag::new(self.now, faction, source);
        shelf.x[place.index()] = position.x;
        shelf.y[place.index()] = position.y;
        shelf.z[place.index()] = position.z;
        shelf.velocity[place.index()] = velocity;
        self.blocks[row / BLOCK_ROWS].note(place.shelf(), faction, position.x, position.z);
    }

    /// Whether `faction` has seen the row within `seconds`.
    pub(super) fn has_seen(&self, row: usize, faction: Faction, seconds: f32) -> bool {
        self.find(row, faction).map(|place| self.tag(place)).is_some_and(|tag| {
            tag.source() == MemorySource::Sight
                && tag.age_ticks(self.now) as f32 <= seconds * TICKS_PER_SECOND
        })
    }

    /// The faction's own place, or else a free one.
    fn place_for(&mut self, row: usize, faction: Faction) -> Option<Place> {
        if self.wants[faction.index()] >> self.factions[row].0 & 1 == 0 {
            return None;
        }
        self.find(row, faction).or_else(|| {
            // A block's next review is never further off than a new belief's end, so it need not move.
            self.blocks[row / BLOCK_ROWS].held += 1;
            let free = Place::of_row(self.shelves_with_room, row).find(|&place| self.tag(place) == Tag::FREE);
            debug_assert!(free.is_some(), "a row has a place for each faction that wants its agent");
            free
        })
    }

    /// Frees every belief about an agent that its faction no longer wants.
    pub(super) fn forget_unwanted(&mut self) {
        for (number, shelf) in self.shelves.iter_mut().enumerate() {
            let rows = shelf.tags.chunks_mut(1 << width_log2(number)).zip(self.factions);
            rows.for_each(|(tags, &target)| keep_wanted(tags, target, self.wants));
        }
        self.blocks.iter_mut().for_each(Block::expire);
    }

    #[inline]
    pub(super) fn is_due(&self, block: usize) -> bool {
        (self.blocks[block].shelves > 0) & (self.blocks[block].review_at <= self.now.0)
    }

    /// Frees a block's places whose time is up, and sums up the rest.
    pub(super) fn review(&mut self, number: usize) {
        let mut block = Block::default();
        let mut oldest = 0;
        for (level, shelf) in self.shelves[..self.shelves_with_room].iter_mut().enumerate() {
            let width = BLOCK_ROWS << width_log2(level);
            let places = number * width..shelf.tags.len().min((number + 1) * width);
            let tags = &mut shelf.tags[places.clone()];
            // Without a branch, so that it vectorises.
            let mut held = 0;
            for tag in tags.iter_mut() {
                let age = tag.age_ticks(self.now);
                let kept = (*tag != Tag::FREE) & (age < self.memory_ticks);
                *tag = if kept { *tag } else { Tag::FREE };
                oldest = oldest.max(if kept { age as i32 } else { 0 });
                held += u32::from(kept);
            }
            if held > 0 {
                block.held += held;
                block.shelves = level as u32 + 1;
                block.footprint.add_held(tags, &shelf.x[places.clone()], &shelf.z[places]);
            }
        }
        if block.held > 0 {
            block.review_at = self.now.0 + u64::from((self.memory_ticks - oldest as u32).min(LONGEST_WAIT));
        }
        self.blocks[number] = block;
    }
}

/// `tags` are about an agent of faction `target`.
pub(super) fn keep_wanted(tags: &mut [Tag], target: Faction, wants: &[u64]) {
    let unwanted = tags.iter_mut().filter(|tag| wants[tag.faction().index()] >> target.0 & 1 == 0);
    unwanted.for_each(|tag| *tag = Tag::FREE);
}
