//! The schedule under a budget of rays.
//!
//! A cursor goes round the agents' slots, which never move. It queues as many perceivers as their last costs
//! suggest will fit; the cull finds the true costs; then the rays are shared out. A look that does not fit is
//! carried on in the next frame, from the very ray at which it stopped. Priority perceivers have a second cursor,
//! and at most half of the rays.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng_runtime::JobContext;

use super::Sight;
use super::packed::Moment;
use super::schedule::Plan;
use super::settings::RAYLESS_ROUND;
use crate::agents::NO_ROW;
use crate::base::AgentId;
use crate::inputs::{StageFrame, StageJob};

/// Where the two rounds have got to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    slot: u32,
    /// One more than the highest slot that a perceiver has had.
    pub slots_used: u32,
    priority_row: u32,
}

/// How far the unfinished look has got. All zeros if there is none.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    pub observer: AgentId,
    /// The frame and the moment in which the look began.
    pub frame: u32,
    pub began: Moment,
    /// Watches before this one are done.
    pub slot: u32,
    /// Of that watch: its target, the points traced, and how many of them were clear.
    pub target: AgentId,
    pub traced: u16,
    pub visible: u16,
}

impl Progress {
    /// The points of a watch that are still to trace. A target that took over the slot part-way waits for the
    /// next round, so that no coming and going can hold the cursor up.
    #[inline]
    pub fn remaining(&self, slot: usize, target: AgentId, points: u8) -> Range<usize> {
        let (reached, points) = (self.slot as usize, usize::from(points));
        if slot > reached || slot == reached && self.traced == 0 {
            0..points
        } else if slot == reached && target == self.target {
            usize::from(self.traced).min(points - 1)..points
        } else {
            0..0
        }
    }
}

/// Half of the rays. An odd one goes to each side in turn.
fn priority_share(rays: u32, frame: u64) -> u64 {
    (u64::from(rays) + frame % 2) / 2
}

impl Sight {
    /// Fills the queue with the rows whose turn it is and then those with priority, and `looks` with the same in
    /// rising order.
    pub(super) fn queue_looks(
        &self,
        job: &JobContext,
        frame: &StageFrame,
        rays: u32,
        looks: &mut [u32],
        plan: &mut Plan,
    ) {
        let (cursor, perceivers) = (job.read(self.state.cursor)[0], job.read(self.state.perceivers));
        let (slots, rows) = (job.read(self.agents.keys.slots), job.read(self.agents.perceivers.row_of_agent));
        let queue = job.write(self.state.looks.queue);
        let cost = |row: u32| u64::from(perceivers[row as usize].cost.max(1));
        let resumed = job.read(self.state.progress)[0].observer.0.row_in(slots).map(|agent| rows[agent]);

        let most = if rays == 0 { perceivers.len().div_ceil(RAYLESS_ROUND) } else { perceivers.len() };
        let round = (cursor.slot..cursor.slots_used).chain(0..cursor.slot);
        let round =
            round.filter_map(|slot| Some(rows[slots[slot as usize].row()?])).filter(|&row| row != NO_ROW);
        let (mut count, mut expected) = (0, 0);
        for row in round.take(most) {
            queue[count] = row;
            count += 1;
            expected += if Some(row) == resumed { 1 } else { cost(row) };
            if rays > 0 && expected >= u64::from(rays) {
                break;
            }
        }
        plan.in_turn = count as u32;
        let (in_turn, extras) = looks.split_at_mut(count);
        in_turn.copy_from_slice(&queue[..count]);
        in_turn.sort_unstable();

        let (priority, turns) = (&self.def.priority, job.write(self.state.turns));
        let (share, start) =
            (priority_share(rays, frame.number), cursor.priority_row.min(turns.len() as u32));
        let waited = |row: u32| (frame.number as u32).wrapping_sub(perceivers[row as usize].looked_frame);
        let due = (start..turns.len() as u32).chain(0..start).filter(|&row| {
            turns[row as usize].has_priority()
                && waited(row) >= priority.age_frames
                && cost(row) <= share
                && in_turn.binary_search(&row).is_err()
        });
        let mut expected = 0;
        for (row, extra) in due.take(priority.looks_per_frame as usize).zip(extras) {
            expected += cost(row);
            if expected > share {
                break;
            }
            (queue[count], *extra) = (row, row);
            count += 1;
        }
        looks[..count].sort_unstable();
        plan.looks = count as u32;
    }

    pub(crate) fn budget_job(self) -> StageJob {
        let looks = self.state.looks;
        let job = StageJob::default().reads(looks.plan).reads(looks.rows).reads(looks.queue);
        job.reads(looks.costs)
            .reads(looks.observers)
            .writes(looks.allowances)
            .writes(self.state.cursor)
            .writes(self.state.progress)
            .once(move |job, frame| self.share_out(job, frame))
    }

    fn share_out(&self, job: &JobContext, frame: &StageFrame) {
        let plan = &job.read(self.state.looks.plan)[0];
        let Some(rays) = plan.budget.rays() else { return };
        let count = plan.looks as usize;
        let (rows, costs) = (&job.read(self.state.looks.rows)[..count], job.read(self.state.looks.costs));
        let (in_turn, extras) = job.read(self.state.looks.queue)[..count].split_at(plan.in_turn as usize);
        let (allowances, cursor) =
            (job.write(self.state.looks.allowances), &mut job.write(self.state.cursor)[0]);
        let look_of = |row: &u32| rows.partition_point(|other| other < row);
        allowances[..count].fill(0);

        let (share, mut spent) = (priority_share(rays, frame.number), 0);
        for look in extras.iter().map(look_of) {
            if spent + u64::from(costs[look]) <= share {
                spent += u64::from(costs[look]);
                (allowances[look], cursor.priority_row) = (costs[look], rows[look] + 1);
            }
        }

        let mut unfinished = AgentId::NONE;
        for look in in_turn.iter().map(look_of) {
            let observer = job.read(self.state.looks.observers)[look];
            allowances[look] = u64::from(costs[look]).min(u64::from(rays) - spent) as u16;
            spent += u64::from(allowances[look]);
            if allowances[look] < costs[look] && rays > 0 {
                (cursor.slot, unfinished) = (observer.0.slot, observer);
                break;
            }
            cursor.slot = observer.0.slot + 1;
        }
        let progress = &mut job.write(self.state.progress)[0];
        if progress.observer != unfinished {
            *progress = Progress::default();
        }
    }
}
