//! Tests every step against one snapshot of all the others, in parallel.
//!
//! Each body decides only its own outcome. For a pair that would collide if both moved, whoever would also hit the
//! other standing still goes back; if neither would, the one with the longer step does. A body that would only hit
//! the other standing still *depends* on it, and is sent back later if that one is.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::crowd::{BLOCK, Circles, ContactBlock, ContactParams, hit};
use throng_runtime::JobContext;

use super::body::{Contacts, Starts, length, level};
use super::nearby::{Finder, SearchRoom, Searchers, contact_range, lanes_of};
use super::outliers::Class;
use super::select::Movers;
use super::{CHUNK_ROWS, CollisionMode, Movement, MovementStats};
use crate::inputs::{StageFrame, StageJob};

/// Pairs that overlap by more than about 5% of their radii are free to part by any route.
const PARAMS: ContactParams = ContactParams { touching: 1.00001, entangled: 0.9 };

/// Two flags, and the head of the list of those who depend on this body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Outcome(pub(super) u32);

impl Outcome {
    pub(super) const SENT_BACK: u32 = 1 << 31;
    /// By a body that started above or below it.
    pub(super) const STACKED: u32 = 1 << 30;
    pub(super) const LIST: u32 = Self::STACKED - 1;

    #[inline]
    pub(super) fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

/// A step that is safe only if another's goes ahead.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dependency {
    pub(super) follower: u32,
    /// The leader's row. Propagation replaces it with the next entry of a list.
    pub(super) link: u32,
}

impl Movement {
    pub fn collide_job(self) -> StageJob {
        let movement = self.state;
        Starts::read_by(Finder::read_by(StageJob::default(), &self), &self)
            .reads(movement.classes)
            .reads(movement.movers)
            .reads(movement.presence)
            .reads(movement.steps)
            .writes_chunks(movement.outcomes, CHUNK_ROWS)
            .writes_chunks(movement.dependencies, movement.dependencies_per_chunk)
            .appends(movement.collided)
            .per_rows(self.agents.bodies.table, CHUNK_ROWS, move |job, frame| {
                let mut list = [0; CHUNK_ROWS];
                let movers = Movers(job.read(movement.movers)).of_chunk(job.chunk(), &mut list);
                job.set_items(movers.len());
                if !movers.is_empty() {
                    movement.collided.writer(job, frame.stamp).push(collide(job, frame, &self, movers));
                }
            })
    }
}

#[inline(never)]
fn collide(
    job: &JobContext<'_>,
    frame: &StageFrame<'_>,
    stage: &Movement,
    chunk_movers: &[u8],
) -> MovementStats {
    let (movement, first) = (&stage.state, job.chunk() * CHUNK_ROWS);
    let (starts, presence, steps) =
        (Starts::new(job, stage), job.read(movement.presence), job.read(movement.steps));
    let (movers, largest_radius) =
        (Movers(job.read(movement.movers)), job.read(movement.shared)[0].largest_radius);
    let mut judge = Judge {
        kernels: frame.kernels,
        mode: stage.def.collision,
        first,
        outcomes: job.write(movement.outcomes),
        dependencies: job.write(movement.dependencies),
        counters: MovementStats::default(),
        block: ContactBlock::zeroed(),
        pairs: [Pair::default(); BLOCK],
        waiting: 0,
    };

    // Steering saw how much room each mover has, which clears most of them at once.
    let (mut doubtful, mut count) = ([(0, 0.0); CHUNK_ROWS], 0);
    for &local in chunk_movers {
        let row = first + usize::from(local);
        let step = &steps[row];
        let moved = step.end - starts.feet(row);
        let range = contact_range(presence[row].radius, largest_radius, length(level(moved)));
        judge.outcomes[usize::from(local)] = Outcome(0);
        doubtful[count % CHUNK_ROWS] = (row as u32, range);
        let moves = moved.x.abs() + moved.y.abs() + moved.z.abs() > 0.0;
        count += usize::from(
            (step.clear_squared.get() < range * range) & moves & !step.contacts.contains(Contacts::PUSHED),
        );
    }
    if count == 0 {
        return judge.counters;
    }

    let zone = job.zone("movement.contacts");
    zone.set_items(count);
    let finder = Finder::new(job, frame, stage);
    let mut room = SearchRoom::new(&mut job.arena());
    let classes = job.read(movement.classes);
    let mut circles = Circles::zeroed();
    for batch in doubtful[..count].chunks(BLOCK) {
        let mut searchers = Searchers { all: (1 << batch.len()) - 1, piled: 0 };
        let mut joining = 0;
        for (lane, &(row, range)) in (0..BLOCK).zip(batch) {
            searchers.piled |= u32::from(Class(classes[row as usize]) == Class::PILED) << lane;
            joining |= u32::from(steps[row as usize].contacts.contains(Contacts::PILED)) << lane;
            let feet = starts.feet(row as usize);
            (circles.x[lane], circles.z[lane]) = (feet.x, feet.z);
            (circles.range[lane], circles.own_key[lane]) = (range, row);
        }
        joining &= !searchers.piled;
        let mut joins = |lane: usize| joining >> lane & 1 == 1;
        let searched = finder.search(&circles, searchers, &mut room, &mut joins, &mut |found| {
            for near in found {
                let (row, other_row) = (circles.own_key[near.lane()] as usize, near.key());
                let (me, other) = (&presence[row], &presence[other_row]);
                if !me.collides(other) {
                    continue;
                }
                let (start, other_start) = (starts.feet(row), starts.feet(other_row));
                let other_step = movers.contains(other_row).then(|| &steps[other_row]);
                let (end, other_end) = (steps[row].end, other_step.map_or(other_start, |step| step.end));
                let [stride, other_stride] =
                    [end - start, other_end - other_start].map(|moved| level(moved).length_squared());
                let pair = Pair {
                    row: row as u32,
                    other_row: other_row as u32,
                    longer: (stride > other_stride) | ((stride == other_stride) & (row > other_row)),
                    other_forced: other_step.is_some_and(|step| step.contacts.contains(Contacts::PUSHED)),
                };
                let (heights, radii) = ([me.height, other.height], me.radius + other.radius);
                judge.add(pair, [start, other_start], [end, other_end], heights, radii);
            }
        });
        judge.counters.over_search_limit += (searched.left_out & !joining & !searchers.piled).count_ones();
        lanes_of(searched.left_out).for_each(|lane| judge.send_back(circles.own_key[lane] as usize, 0));
    }
    judge.decide();
    judge.counters
}

#[derive(Clone, Copy, Default)]
struct Pair {
    row: u32,
    other_row: u32,
    /// Whether `row` has the longer step. Only that one is sure to have found the other.
    longer: bool,
    other_forced: bool,
}

/// Gathers pairs into a block, and turns the kernel's answers into outcomes.
struct Judge<'a> {
    kernels: &'a KernelTable,
    mode: CollisionMode,
    /// The row of `outcomes[0]`.
    first: usize,
    outcomes: &'a mut [Outcome],
    dependencies: &'a mut [Dependency],
    counters: MovementStats,
    block: ContactBlock,
    pairs: [Pair; BLOCK],
    waiting: usize,
}

impl Judge<'_> {
    #[inline]
    fn add(&mut self, pair: Pair, start: [Vec3; 2], end: [Vec3; 2], heights: [f32; 2], radii: f32) {
        let lane = self.waiting % BLOCK;
        for body in 0..2 {
            for axis in 0..3 {
                self.block.start[body][axis][lane] = start[body][axis];
                self.block.end[body][axis][lane] = end[body][axis];
            }
            self.block.height[body][lane] = heights[body];
        }
        (self.block.radii[lane], self.pairs[lane]) = (radii, pair);
        self.waiting += 1;
        if self.waiting == BLOCK {
            self.decide();
        }
    }

    fn decide(&mut self) {
        let (mut hits, count) = ([[0; BLOCK]], core::mem::take(&mut self.waiting));
        self.kernels.crowd.contacts(&PARAMS, core::slice::from_ref(&self.block), &mut hits);
        self.counters.pairs_tested += count as u32;
        for (lane, &hits) in hits[0][..count].iter().enumerate() {
            if hits & (hit::BOTH | hit::FIRST_ALONE) != 0 {
                self.judge(self.pairs[lane], hits);
            }
        }
    }

    fn judge(&mut self, pair: Pair, hits: u32) {
        let [both, alone, other_alone] =
            [hit::BOTH, hit::FIRST_ALONE, hit::SECOND_ALONE].map(|bit| hits & bit != 0);
        let row = pair.row as usize;
        let goes_back = if both {
            alone || pair.other_forced || (pair.longer && !other_alone)
        } else {
            self.mode == CollisionMode::Simple
        };
        if goes_back {
            self.send_back(row, if hits & hit::STACKED != 0 { Outcome::STACKED } else { 0 });
        } else if alone && !self.outcomes[row - self.first].has(Outcome::SENT_BACK) {
            if let Some(entry) = self.dependencies.get_mut(self.counters.dependencies as usize) {
                *entry = Dependency { follower: pair.row, link: pair.other_row };
                self.counters.dependencies += 1;
            } else {
                self.counters.over_dependency_limit += 1;
                self.send_back(row, 0);
            }
        }
    }

    fn send_back(&mut self, row: usize, flags: u32) {
        let outcome = &mut self.outcomes[row - self.first];
        self.counters.collisions += u32::from(!outcome.has(Outcome::SENT_BACK));
        outcome.0 |= Outcome::SENT_BACK | flags;
    }
}
