//! The schedule under a greatest age: each perceiver has a turn, and each frame takes the next one or few.
//!
//! A turn moves with its row, so spawns, despawns and reordering skip nobody. Turns are kept equally full, which
//! keeps frames level. In a large world, neighbours are also given the same turn, so that a frame touches only a
//! part of the level and of the tables.

use bytemuck::{Pod, Zeroable};

use super::schedule::{Plan, Scheduled};
use super::settings::MAX_AGE;
use super::{SightBudget, SightPriority};

/// With fewer perceivers, everything is in the cache anyway.
pub(super) const GROUP_FROM: usize = 4096;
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
    /// From the turn of one newcomer to that of the next. It shares no factor with `turns`.
    stride: u32,
    /// The first turn of the next frame.
    now: u32,
    /// The turn that the next newcomer tries first.
    next: u32,
    loads: [u32; MAX_AGE as usize],
}

impl PhaseTable {
    /// Gives out `count` turns afresh: in runs of rows, or one by one in a small world.
    pub fn deal(&mut self, budget: SightBudget, turns: &mut [Turn]) {
        let count = budget.turns().unwrap_or(1);
        // Where a frame takes several turns, a few perceivers must not all get neighbouring ones.
        let stride = if matches!(budget, SightBudget::MaxAgeMilliseconds(_)) { 29 } else { 1 };
        *self = Self { turns: count, stride, ..Self::zeroed() };
        let rows = turns.len();
        for (row, turn) in turns.iter_mut().enumerate() {
            let run = if rows < GROUP_FROM {
                row * stride as usize
            } else {
                (row as u64 * self.runs() / rows as u64) as usize
            };
            turn.set_number(run % count as usize);
            self.loads[usize::from(turn.number())] += 1;
        }
        self.next = rows as u32 * stride % count;
    }

    /// A turn for a newcomer to a table of `others`.
    pub fn join(&mut self, others: usize) -> Turn {
        loop {
            let number = self.next;
            self.next = (number + self.stride) % self.turns;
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

    /// Takes the next `count` turns, or as many as `looks` has room for, and lists their rows in rising order.
    pub fn select(
        &mut self,
        count: u32,
        priority: &SightPriority,
        turns: &mut [Turn],
        looks: &mut [Scheduled],
    ) -> Plan {
        const BLOCK: usize = 64;
        let first = self.now;
        let mut taken = 0;
        let mut room = looks.len();
        while taken < count {
            self.take_in(self.now as u16, turns);
            let Some(left) = room.checked_sub(self.loads[self.now as usize] as usize) else { break };
            room = if looks.len() < turns.len() { left } else { room };
            self.now = (self.now + 1) % self.turns;
            taken += 1;
        }

        let mut extras_left = room.min(priority.looks_per_frame as usize);
        let mut plan = Plan { late_turns: count - taken, ..Plan::default() };
        // How many turns after this frame's first a turn comes.
        let ahead = |turn: &Turn| {
            let ahead = turn.number().wrapping_sub(first as u16);
            ahead.min(ahead.wrapping_add(self.turns as u16))
        };
        for (block, first_row) in turns.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            if !block.iter().fold(false, |any, turn| any | (ahead(turn) < taken as u16) | turn.has_priority())
            {
                continue;
            }
            for (turn, row) in block.iter().zip(first_row..) {
                let mut due = ahead(turn) < taken as u16;
                if turn.has_priority() && !due {
                    let waited = (self.turns - u32::from(ahead(turn))).div_ceil(count);
                    let wanted = waited.is_multiple_of(priority.age_frames);
                    due = wanted && extras_left > 0;
                    extras_left -= usize::from(due);
                    plan.refused += u32::from(wanted && !due);
                }
                if let Some(look) = looks.get_mut(plan.looks as usize) {
                    *look = Scheduled { row, rays: Scheduled::UNLIMITED };
                    plan.looks += u32::from(due);
                }
            }
        }
        plan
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
