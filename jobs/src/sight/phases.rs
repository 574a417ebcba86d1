//! The schedule under a greatest age of `n` frames: each perceiver has one of `n` turns.
//!
//! A turn moves with its row, so spawns, despawns and reordering skip nobody. Turns are kept equally full, which
//! keeps frames level. In a large world, neighbours are also given the same turn, so that a frame touches only a
//! part of the level and of the tables.

use bytemuck::{Pod, Zeroable};

use super::SightPriority;
use super::settings::MAX_AGE;

/// With fewer perceivers, everything is in the cache anyway.
const GROUP_FROM: usize = 4096;
/// A turn is this many separate runs of rows, so that one busy place cannot make one frame long.
const RUNS_PER_TURN: usize = 4;
/// A turn may take in this share more than its due, so that perceivers can change turns.
const SLACK: usize = 32;

/// The frames in which a perceiver looks, and whether it has priority.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Turn(u16);

impl Turn {
    const PRIORITY: u16 = 1 << 15;

    #[inline]
    fn number(self) -> u16 {
        self.0 & !Self::PRIORITY
    }

    #[inline]
    fn set_number(&mut self, number: usize) {
        self.0 = self.0 & Self::PRIORITY | number as u16;
    }

    #[inline]
    pub fn has_priority(self) -> bool {
        self.0 & Self::PRIORITY != 0
    }

    #[inline]
    pub fn set_priority(&mut self, priority: bool) {
        self.0 = self.number() | if priority { Self::PRIORITY } else { 0 };
    }
}

/// No turn is fuller than this, in a table that has never held more than `perceivers`.
pub(super) fn most_per_turn(perceivers: usize, turns: u32) -> usize {
    let due = perceivers.div_ceil(turns as usize);
    due + due / SLACK + RUNS_PER_TURN
}

/// How full each turn is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PhaseTable {
    /// How many turns there are.
    turns: u32,
    /// The turn that the next newcomer tries first.
    next: u32,
    loads: [u32; MAX_AGE as usize],
}

/// What [`PhaseTable::select`] chose.
pub(super) struct Selection {
    pub looks: usize,
    /// Extra looks past the limit.
    pub refused: usize,
}

impl PhaseTable {
    /// Gives out `count` turns afresh: in runs of rows, or one by one in a small world.
    pub fn deal(&mut self, count: u32, turns: &mut [Turn]) {
        *self = Self { turns: count, ..Self::zeroed() };
        let rows = turns.len();
        for (row, turn) in turns.iter_mut().enumerate() {
            let run = if rows < GROUP_FROM { row } else { (row as u64 * self.runs() / rows as u64) as usize };
            turn.set_number(run % count as usize);
            self.loads[usize::from(turn.number())] += 1;
        }
        self.next = rows as u32 % count;
    }

    pub fn turns(&self) -> u32 {
        self.turns
    }

    /// A turn for a newcomer to a table of `others`.
    pub fn join(&mut self, others: usize) -> Turn {
        loop {
            let number = self.next;
            self.next = (number + 1) % self.turns;
            let load = &mut self.loads[number as usize];
            if *load <= others as u32 / self.turns {
                *load += 1;
                return Turn(number as u16);
            }
        }
    }

    pub fn leave(&mut self, turn: Turn) {
        self.loads[usize::from(turn.number())] -= 1;
    }

    /// Lists the rows that look in `frame`, in rising order.
    pub fn select(
        &mut self,
        frame: u64,
        priority: &SightPriority,
        turns: &mut [Turn],
        looks: &mut [u32],
    ) -> Selection {
        const BLOCK: usize = 64;
        let now = (frame % u64::from(self.turns)) as u16;
        self.take_in(now, turns);
        let mut extras_left = priority.looks_per_frame;
        let mut chosen = Selection { looks: 0, refused: 0 };
        for (block, first) in turns.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            if !block.iter().fold(false, |any, turn| any | (turn.0 == now) | turn.has_priority()) {
                continue;
            }
            for (turn, row) in block.iter().zip(first..) {
                let mut due = turn.number() == now;
                if turn.has_priority() && !due {
                    let waited = (u32::from(now) + self.turns - u32::from(turn.number())) % self.turns;
                    let wanted = waited.is_multiple_of(priority.age_frames);
                    due = wanted && extras_left > 0;
                    extras_left -= u32::from(due);
                    chosen.refused += usize::from(wanted && !due);
                }
                if let Some(look) = looks.get_mut(chosen.looks) {
                    *look = row;
                    chosen.looks += usize::from(due);
                }
            }
        }
        chosen
    }

    fn runs(&self) -> u64 {
        u64::from(self.turns) * RUNS_PER_TURN as u64
    }

    /// Moves perceivers to the present turn, which only makes their next look early: those whose rows belong to
    /// it, or in a small world those of turns that are too full.
    fn take_in(&mut self, now: u16, turns: &mut [Turn]) {
        let (rows, due) = (turns.len() as u64, turns.len() as u32 / self.turns);
        if turns.len() < GROUP_FROM {
            if self.loads[usize::from(now)] + 1 < due {
                self.take_from(now, turns, due, due + 1);
            }
            return;
        }
        for run in (u64::from(now)..self.runs()).step_by(self.turns as usize) {
            let [first, end] = [run, run + 1].map(|run| (run * rows).div_ceil(self.runs()) as usize);
            self.take_from(now, &mut turns[first..end], due + due / SLACK as u32, 0);
        }
    }

    /// Until the present turn holds `limit`, takes from turns that hold more than `spare`.
    fn take_from(&mut self, now: u16, turns: &mut [Turn], limit: u32, spare: u32) {
        for turn in turns.iter_mut().filter(|turn| turn.number() != now) {
            if self.loads[usize::from(now)] >= limit {
                return;
            }
            if self.loads[usize::from(turn.number())] > spare {
                self.leave(*turn);
                turn.set_number(now.into());
                self.loads[usize::from(now)] += 1;
            }
        }
    }
}
