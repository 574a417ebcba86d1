//! The schedule under a budget of rays.
//!
//! A cursor goes round the agents' slots, which never move, and allows each perceiver the rays of its last look. A look
//! that runs out stops, and goes on from there in a later frame. Those looks and priority perceivers have a second
//! cursor and at most half of the rays, so nothing can hold the first one up.

use bytemuck::{Pod, Zeroable};
use throng_kernels::sight::{Rank, Target, View};
use throng_runtime::JobContext;

use super::Sight;
use super::moment::Moment;
use super::records::Perceiver;
use super::schedule::Scheduled;
use super::settings::RAYLESS_ROUND;
use super::subjects::Subjects;
use super::targets::Group;
use crate::agents::NO_ROW;
use crate::inputs::StageFrame;

/// Where the two rounds have got to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    slot: u32,
    /// The part of that slot's allowance that the last frame did not have.
    owed: u32,
    /// One more than the highest slot that a perceiver has had.
    pub slots_used: u32,
    priority_row: u32,
}

/// How far a look has got.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    /// The frame and the moment in which it began, and the rays since.
    pub frame: u32,
    pub began: Moment,
    pub spent: u32,
    /// The [`Group`] that it is in, and the last target of that which has an answer.
    group: u32,
    pub after: Rank,
    /// Of a target that is part done: its key, the points traced, and how many of them were clear.
    key: u32,
    pub traced: u32,
    pub visible: u32,
}

impl Progress {
    #[inline]
    pub fn new(frame: &StageFrame) -> Self {
        Self {
            frame: frame.number as u32,
            began: Moment::at(frame.time),
            after: Rank::FIRST,
            ..Self::zeroed()
        }
    }

    /// It keeps up with its last target, so that one that walks away is not traced again and again.
    pub fn resumed(mut self, subjects: &Subjects, view: &View) -> Self {
        let agent = subjects.slots.get(self.after.key as usize).and_then(|slot| slot.row());
        if let Ok(rank) =
            subjects.follow(view, agent.and_then(|agent| Some((agent, subjects.outline(agent)?))))
        {
            self.after = self.after.max(rank);
        }
        self
    }

    /// Goes on to `group`, unless it is there or past it.
    #[inline]
    pub fn enter(&mut self, group: Group) {
        if self.group < group as u32 {
            *self = Self { group: group as u32, after: Rank::FIRST, traced: 0, ..*self };
        }
    }

    /// The targets of `group` up to this have answers.
    #[inline]
    pub fn reached(&self, group: Group) -> Rank {
        match self.group.cmp(&(group as u32)) {
            core::cmp::Ordering::Less => Rank::FIRST,
            core::cmp::Ordering::Equal => self.after,
            core::cmp::Ordering::Greater => Rank::LAST,
        }
    }

    /// The points of `target` that are traced already.
    #[inline]
    pub fn traced_of(&self, target: &Target) -> usize {
        if self.traced > 0 && self.key == target.key() {
            self.traced.min(target.points - 1) as usize
        } else {
            0
        }
    }

    pub fn note_part(&mut self, target: &Target, traced: u32, visible: u32) {
        *self = Self { key: target.key(), traced, visible, ..*self };
    }
}

impl Sight {
    /// Fills `looks`, in the order of the rows, and returns how many there are.
    pub(super) fn share_rays(
        &self,
        job: &JobContext,
        frame: &StageFrame,
        rays: u32,
        looks: &mut [Scheduled],
    ) -> usize {
        let cursor = &mut job.write(self.state.cursor)[0];
        let perceivers = job.read(self.state.perceivers);
        let progress = job.read(self.state.progress);
        let slots = job.read(self.agents.keys.slots);
        let rows = job.read(self.agents.perceivers.row_of_agent);
        let row_at = |slot: u32| Some(rows[slots.get(slot as usize)?.row()?]).filter(|&row| row != NO_ROW);
        let is_unfinished = |row: u32| perceivers[row as usize].is(Perceiver::UNFINISHED);
        let cost = |row: u32| {
            let spent = if is_unfinished(row) { progress[row as usize].spent } else { 0 };
            perceivers[row as usize].cost.saturating_sub(spent).max(1)
        };

        // An odd ray goes to each side in turn.
        let mut share = ((u64::from(rays) + frame.number % 2) / 2) as u32;
        let mut left = rays;
        let mut count = 0;
        let turns = job.write(self.state.turns);
        let next_in_turn = row_at(cursor.slot);
        let waited = |row: u32| (frame.number as u32).wrapping_sub(perceivers[row as usize].looked_frame);
        let start = cursor.priority_row.min(turns.len() as u32);
        let due = (start..turns.len() as u32).chain(0..start).filter(|&row| {
            turns[row as usize].has_priority()
                && (is_unfinished(row) || waited(row) >= self.def.priority.age_frames)
                && Some(row) != next_in_turn
        });
        for row in due {
            if share == 0 {
                break;
            }
            let allowed = cost(row).min(share);
            looks[count] = Scheduled { row, rays: allowed };
            cursor.priority_row = row + 1;
            count += 1;
            share -= allowed;
            left -= allowed;
        }
        let extras = count;
        looks[..extras].sort_unstable_by_key(|look| look.row);

        let most = if rays == 0 { perceivers.len().div_ceil(RAYLESS_ROUND) } else { perceivers.len() };
        let round = (cursor.slot..cursor.slots_used).chain(0..cursor.slot);
        let owed = (cursor.slot, cursor.owed);
        for (slot, row) in round.filter_map(|slot| Some((slot, row_at(slot)?))).take(most) {
            if left == 0 && rays > 0 {
                break;
            }
            let is_owed = slot == owed.0 && owed.1 > 0;
            cursor.slot = slot + 1;
            cursor.owed = 0;
            let has_look = looks[..extras].binary_search_by_key(&row, |look| look.row).is_ok();
            if has_look || (is_owed && !is_unfinished(row) && most > 1) {
                continue;
            }
            let charge = if is_owed && is_unfinished(row) { owed.1 } else { cost(row) };
            looks[count] = Scheduled { row, rays: charge.min(left) };
            count += 1;
            if charge > left && rays > 0 {
                cursor.slot = slot;
                cursor.owed = charge - left;
            }
            left -= charge.min(left);
        }

        looks[..count].sort_unstable_by_key(|look| look.row);
        for (look, others) in looks[..count].iter_mut().zip((1..=count as u32).rev()) {
            let spare = left / others;
            look.rays = (look.rays + spare).min(Scheduled::UNLIMITED - 1);
            left -= spare;
        }
        count
    }
}
