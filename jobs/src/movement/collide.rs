//! Tests every step against one snapshot of all the others, in parallel.
//!
//! Each body decides only its own outcome. For a pair that would collide if both moved, whoever would also hit the
//! other standing still goes back; if neither would, the one with the longer step does. A body that would only hit
//! the other standing still *depends* on it, and is sent back later if that one is.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::crowd::{BLOCK, Circles, Clearance, ContactBlock, ContactParams, hit};
use throng_kernels::ground::GroundMoves;
use throng_kernels::lanes::prefetch;
use throng_runtime::JobContext;

use super::body::{Contacts, Presence, Starts, Step, length, level, start_of};
use super::movers::{CHUNK_MOVERS, Chunk, Movers};
use super::nearby::{Finder, SearchRoom, Searchers, lanes_of};
use super::outliers::Class;
use super::{CollisionMode, Movement, MovementStats};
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
    /// The leader's turn. Propagation replaces it with the next entry of a list.
    pub(super) link: u32,
}

/// A mover, by its turn in its chunk, and the row of a body within its reach.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct ClosePair(u32);

impl ClosePair {
    #[inline]
    pub(super) fn new(mover: usize, other_row: usize) -> Self {
        Self((other_row * CHUNK_MOVERS + mover) as u32)
    }

    #[inline]
    fn mover(self) -> usize {
        self.0 as usize % CHUNK_MOVERS
    }

    #[inline]
    fn other_row(self) -> usize {
        self.0 as usize / CHUNK_MOVERS
    }
}

impl Movement {
    pub fn collide_job(self) -> StageJob {
        let movement = self.state;
        let job = Starts::read_by(Finder::read_by(StageJob::default(), &self), &self)
            .reads(movement.classes)
            .reads(movement.presence)
            .reads(movement.moves)
            .reads(movement.steps)
            .reads_list(movement.close_pairs)
            .writes_chunks(movement.outcomes, CHUNK_MOVERS)
            .writes_chunks(movement.dependencies, movement.dependencies_per_chunk)
            .appends(movement.collided);
        movement.movers.for_each(job, move |job, frame, chunk| {
            movement.collided.writer(job, frame.stamp).push(self.collide(job, frame, chunk));
        })
    }

    fn collide(&self, job: &JobContext<'_>, frame: &StageFrame<'_>, chunk: Chunk<'_>) -> MovementStats {
        let movement = &self.state;
        let mut judge = Judge {
            kernels: frame.kernels,
            mode: self.def.collision,
            starts: Starts::new(job, self),
            presence: job.read(movement.presence),
            movers: chunk.all,
            moves: job.read(movement.moves),
            steps: job.read(movement.steps),
            first: job.chunk() * CHUNK_MOVERS,
            outcomes: job.write(movement.outcomes),
            dependencies: job.write(movement.dependencies),
            counters: MovementStats::default(),
            block: ContactBlock::zeroed(),
            pairs: [Pair::default(); BLOCK],
            waiting: 0,
        };
        judge.outcomes.fill(Outcome(0));
        let close_pairs = movement.close_pairs.segment(job, frame.stamp, job.chunk());
        close_pairs.iter().for_each(|pair| judge.prefetch(pair.other_row()));

        // Steering has listed what nearly every step can meet. One that has turned out longer searches again.
        let zone = job.zone("movement.check_steps").with_items(chunk.rows.len());
        let mut is_listed = [false; CHUNK_MOVERS];
        let mut unlisted = [0u8; CHUNK_MOVERS];
        let mut count = 0;
        for (mover, is_listed) in is_listed[..chunk.rows.len()].iter_mut().enumerate() {
            let step = &judge.steps[judge.first + mover];
            let moved = step.end - start_of(judge.moves, judge.first + mover);
            let is_tested = (moved != Vec3::ZERO) & !step.contacts.contains(Contacts::PUSHED);
            let longest = step.listed_for.get();
            // The sign keeps a step with no list from fitting.
            let fits = level(moved).length_squared() <= longest * longest.abs();
            *is_listed = is_tested & fits;
            unlisted[count % CHUNK_MOVERS] = mover as u8;
            count += usize::from(is_tested & !fits);
        }
        drop(zone);
        let zone = job.zone("movement.close_pairs").with_items(close_pairs.len());
        close_pairs.iter().filter(|pair| is_listed[pair.mover()]).for_each(|&pair| judge.add(pair));
        drop(zone);
        if count > 0 {
            self.search_contacts(job, frame, chunk, &unlisted[..count], &mut judge);
        }
        judge.decide();
        judge.counters
    }

    #[inline(never)]
    fn search_contacts(
        &self,
        job: &JobContext<'_>,
        frame: &StageFrame<'_>,
        chunk: Chunk<'_>,
        movers: &[u8],
        judge: &mut Judge<'_>,
    ) {
        let _zone = job.zone("movement.contacts").with_items(movers.len());
        let finder = Finder::new(job, frame, self);
        let mut room = SearchRoom::new(&mut job.arena());
        let classes = job.read(self.state.classes);
        let largest_radius = job.read(self.state.shared)[0].largest_radius;
        let mut circles = Circles::zeroed();
        for batch in movers.chunks(BLOCK) {
            let mut searchers = Searchers { all: (1 << batch.len()) - 1, piled: 0 };
            let mut joining = 0;
            for (lane, mover) in (0..BLOCK).zip(batch.iter().copied().map(usize::from)) {
                let row = chunk.rows[mover] as usize;
                let step = &judge.steps[judge.first + mover];
                let feet = start_of(judge.moves, judge.first + mover);
                searchers.piled |= u32::from(Class(classes[row]) == Class::PILED) << lane;
                joining |= u32::from(step.contacts.contains(Contacts::PILED)) << lane;
                let reach = Clearance::reach_of(length(level(step.end - feet)));
                [circles.x[lane], circles.z[lane]] = level(feet).into();
                circles.range[lane] = judge.presence[row].radius + largest_radius + reach;
                circles.own_key[lane] = row as u32;
            }
            joining &= !searchers.piled;
            let mut joins = |lane: usize| joining >> lane & 1 == 1;
            let left_out = finder.search(&circles, searchers, &mut room, &mut joins, &mut |found| {
                for near in found {
                    if judge.presence[circles.own_key[near.lane()] as usize]
                        .collides(&judge.presence[near.key()])
                    {
                        judge.add(ClosePair::new(batch[near.lane()].into(), near.key()));
                    }
                }
            });
            judge.counters.over_search_limit += (left_out & !joining & !searchers.piled).count_ones();
            lanes_of(left_out).for_each(|lane| judge.send_back(batch[lane].into(), 0));
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Pair {
    /// In its chunk.
    mover: u32,
    other_turn: u32,
    /// Whether `mover` has the longer step. Only that one is sure to have found the other.
    longer: bool,
    other_forced: bool,
}

/// Gathers pairs into a block, and turns the kernel's answers into outcomes.
struct Judge<'a> {
    kernels: &'a KernelTable,
    mode: CollisionMode,
    starts: Starts<'a>,
    presence: &'a [Presence],
    movers: Movers<'a>,
    moves: &'a [GroundMoves],
    steps: &'a [Step],
    /// The turn of `outcomes[0]`.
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
    fn prefetch(&self, row: usize) {
        if !self.movers.contains(row) {
            self.starts.prefetch(row);
            prefetch(&self.presence[row]);
        }
    }

    /// Puts the mover with this turn on one side of the next pair, and returns its radius and its level step, squared.
    #[inline(always)]
    fn put_mover(&mut self, side: usize, turn: usize) -> (f32, f32) {
        let moves = &self.moves[turn / BLOCK];
        let start = start_of(self.moves, turn);
        let end = self.steps[turn].end;
        self.put(side, start, end, moves.height[turn % BLOCK]);
        (moves.radius[turn % BLOCK], level(end - start).length_squared())
    }

    #[inline(always)]
    fn put(&mut self, side: usize, start: Vec3, end: Vec3, height: f32) {
        let lane = self.waiting % BLOCK;
        for axis in 0..3 {
            self.block.start[side][axis][lane] = start[axis];
            self.block.end[side][axis][lane] = end[axis];
        }
        self.block.height[side][lane] = height;
    }

    #[inline]
    fn add(&mut self, close: ClosePair) {
        let turn = self.first + close.mover();
        let (radius, stride) = self.put_mover(0, turn);
        let mut pair = Pair { mover: close.mover() as u32, longer: true, ..Pair::default() };
        let other_radius = if let Some(other) = self.movers.turn(close.other_row()) {
            let (radius, other_stride) = self.put_mover(1, other);
            pair.other_turn = other as u32;
            pair.longer = (stride > other_stride) | ((stride == other_stride) & (turn > other));
            pair.other_forced = self.steps[other].contacts.contains(Contacts::PUSHED);
            radius
        } else {
            let other = &self.presence[close.other_row()];
            let feet = self.starts.feet(close.other_row());
            self.put(1, feet, feet, other.height);
            other.radius
        };
        self.block.radii[self.waiting % BLOCK] = radius + other_radius;
        self.pairs[self.waiting % BLOCK] = pair;
        self.waiting += 1;
        if self.waiting == BLOCK {
            self.decide();
        }
    }

    fn decide(&mut self) {
        let count = core::mem::take(&mut self.waiting);
        let mut hits = [[0; BLOCK]];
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
        let mover = pair.mover as usize;
        let goes_back = if both {
            alone || pair.other_forced || (pair.longer && !other_alone)
        } else {
            self.mode == CollisionMode::Simple
        };
        if goes_back {
            self.send_back(mover, if hits & hit::STACKED != 0 { Outcome::STACKED } else { 0 });
        } else if alone && !self.outcomes[mover].has(Outcome::SENT_BACK) {
            if let Some(entry) = self.dependencies.get_mut(self.counters.dependencies as usize) {
                *entry = Dependency { follower: (self.first + mover) as u32, link: pair.other_turn };
                self.counters.dependencies += 1;
            } else {
                self.counters.over_dependency_limit += 1;
                self.send_back(mover, 0);
            }
        }
    }

    fn send_back(&mut self, mover: usize, flags: u32) {
        let outcome = &mut self.outcomes[mover];
        self.counters.collisions += u32::from(!outcome.has(Outcome::SENT_BACK));
        outcome.0 |= Outcome::SENT_BACK | flags;
    }
}
