//! The moves of this frame that other bodies cut short, for a job that comes after the commit.

use glam::Vec3;
use throng_runtime::JobContext;

use super::Movement;
use super::body::{Contacts, start_of};
use super::collide::Outcome;
use crate::base::set_bits;
use crate::inputs::StageJob;

/// A step that was sent back, or a proposal that slid.
pub(crate) struct Setback {
    pub agent_row: usize,
    pub start: Vec3,
    /// Where the feet were meant to end.
    pub aim: Vec3,
}

impl Movement {
    pub fn setbacks_read_by(&self, job: StageJob) -> StageJob {
        let movement = &self.state;
        job.reads(self.agents.bodies.agent_row)
            .reads(movement.movers.bits)
            .reads(movement.moves)
            .reads(movement.steps)
            .reads(movement.outcomes)
            .reads(movement.goals)
    }

    /// At most one for each body.
    pub fn each_setback(&self, job: &JobContext<'_>, mut visit: impl FnMut(Setback)) {
        let movement = &self.state;
        let agent_rows = job.read(self.agents.bodies.agent_row);
        let moves = job.read(movement.moves);
        let steps = job.read(movement.steps);
        let outcomes = job.read(movement.outcomes);
        let goals = job.read(movement.goals);
        let mut turn = 0;
        for (index, &word) in
            job.read(movement.movers.bits)[..agent_rows.len().div_ceil(64)].iter().enumerate()
        {
            for row in set_bits(word).map(|bit| 64 * index + bit) {
                let step = &steps[turn];
                let is_sent_back = outcomes[turn].has(Outcome::SENT_BACK);
                let is_unswept = step.contacts.contains(Contacts::UNSWEPT);
                if is_sent_back || is_unswept {
                    let start = start_of(moves, turn);
                    // Only a proposal moves a body that is not swept.
                    let aim = if is_unswept && step.end != start { goals[row].at } else { step.end };
                    if is_sent_back || aim != step.end {
                        visit(Setback { agent_row: agent_rows[row] as usize, start, aim });
                    }
                }
                turn += 1;
            }
        }
    }
}
