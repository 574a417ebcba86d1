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
    pub fn setbacks<'a>(&self, job: &'a JobContext<'_>) -> impl Iterator<Item = Setback> + use<'a> {
        let movement = &self.state;
        let agent_rows = job.read(self.agents.bodies.agent_row);
        let moves = job.read(movement.moves);
        let steps = job.read(movement.steps);
        let outcomes = job.read(movement.outcomes);
        let goals = job.read(movement.goals);
        let words = job.read(movement.movers.bits)[..agent_rows.len().div_ceil(64)].iter().enumerate();
        let rows = words.flat_map(|(index, &word)| set_bits(word).map(move |bit| 64 * index + bit));
        rows.enumerate().filter_map(move |(turn, row)| {
            let step = &steps[turn];
            let start = start_of(moves, turn);
            // Only a proposal moves a body that is not swept.
            let is_proposal = step.contacts.contains(Contacts::UNSWEPT) && step.end != start;
            let aim = if is_proposal { goals[row].at } else { step.end };
            let is_short = outcomes[turn].has(Outcome::SENT_BACK) || aim != step.end;
            is_short.then(|| Setback { agent_row: agent_rows[row] as usize, start, aim })
        })
    }
}
