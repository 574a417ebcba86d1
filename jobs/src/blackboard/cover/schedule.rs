//! Chooses the points to check in a frame: a fixed round-robin, and two bounded boosts on top.

use glam::Vec3;
use throng_runtime::{JobContext, Slot};

use super::index::CoverIndex;
use crate::base::set_bits;
use crate::blackboard::Blackboard;
use crate::inputs::{StageFrame, StageJob};

/// Words of the seekers' bits in a chunk.
const SEEKER_WORDS: usize = 16;

impl Blackboard {
    /// Marks the points near a viewer or a seeker. Chunks that meet write the same value.
    pub fn boost_job(self) -> StageJob {
        let cover = self.state.cover;
        let agents = self.agents;
        let lod = self.lod;
        let job = StageJob::default().reads(cover.cell_heads).reads(cover.keys.slots).reads(cover.points);
        let job =
            job.reads(cover.seekers).reads(agents.keys.slots).reads(agents.x).reads(agents.y).reads(agents.z);
        job.reads(lod.viewers).reads(lod.control).scatters(cover.nearby).chunked(
            move |job, _| match job.rows(cover.keys.table) {
                0 => 0,
                _ => {
                    job.read(cover.seekers).iter().rposition(|&word| word != 0).unwrap_or(0) / SEEKER_WORDS
                        + 1
                }
            },
            move |job, frame| {
                let index = CoverIndex::in_job(&cover, job);
                let nearby = job.scatter(cover.nearby);
                let radius = self.def.cover.nearby_radius;
                let mark =
                    |point: Vec3| index.near(point, radius).for_each(|(row, _)| nearby.set(row, frame.stamp));
                if job.chunk() == 0 {
                    job.read(lod.viewers)[..job.read(lod.control)[0].viewers as usize]
                        .iter()
                        .copied()
                        .for_each(mark);
                }
                let seekers = job.read(cover.seekers);
                let slots = job.read(agents.keys.slots);
                let [x, y, z] = [agents.x, agents.y, agents.z].map(|column| job.read(column));
                for word in job.range(SEEKER_WORDS, seekers.len()) {
                    let rows = set_bits(seekers[word]).filter_map(|bit| slots[64 * word + bit].row());
                    rows.for_each(|row| mark(Vec3::new(x[row], y[row], z[row])));
                }
            },
        )
    }
}

impl Blackboard {
    pub fn schedule_job(self) -> StageJob {
        let cover = self.state.cover;
        let job = StageJob::default()
            .reads(cover.keys.slots)
            .reads(cover.claims)
            .reads(cover.answers)
            .reads(cover.nearby);
        job.writes(cover.cursors).writes(cover.due).writes(cover.due_count).once(move |job, frame| {
            let due = if job.rows(cover.keys.table) == 0 { 0 } else { schedule(&self, job, frame) };
            job.write(cover.due_count)[0] = due as u32;
            job.set_items(due);
        })
    }
}

/// Lists the rows that are due in rising order, and returns how many they are.
fn schedule(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>) -> usize {
    let cover = &stage.state.cover;
    let rules = &stage.def.cover;
    let slots = job.read(cover.keys.slots);
    let claims = job.read(cover.claims);
    let answers = job.read(cover.answers);
    let nearby = job.read(cover.nearby);
    // A flag for each row at first, and the list at the end.
    let due = job.write(cover.due);
    let cursors = job.write(cover.cursors);
    let zone = job.zone("cover.turns").with_items(job.rows(cover.keys.table));
    due.fill(0);

    // A point's turn follows from its slot alone, so nothing that is added or removed can delay it.
    let phase = (frame.number % u64::from(rules.max_age_frames)) as usize;
    let turn = slots.iter().skip(phase).step_by(rules.max_age_frames as usize);
    turn.filter_map(|slot| slot.row()).for_each(|row| due[row] = 1);
    drop(zone);

    let zone = job.zone("cover.extra_turns").with_items(job.rows(cover.keys.table));
    boost(slots, due, &mut cursors[0], rules.claimed_per_frame, |row| claims[row].is_held());
    let is_nearby = |row: usize| nearby[row] == frame.stamp || answers[row].frames_run == 0;
    boost(slots, due, &mut cursors[1], rules.nearby_per_frame, is_nearby);
    drop(zone);

    let mut count = 0;
    for row in 0..due.len() {
        let flag = due[row];
        due[count] = row as u32;
        count += flag as usize;
    }
    count
}

/// Flags up to `budget` more of the rows that `wanted` picks, going round the slots from `cursor`.
fn boost(slots: &[Slot], due: &mut [u32], cursor: &mut u32, mut budget: u32, wanted: impl Fn(usize) -> bool) {
    let first = slots.len().min(*cursor as usize);
    for part in [first..slots.len(), 0..first] {
        for slot in part {
            let Some(row) = slots[slot].row().filter(|&row| wanted(row) && due[row] == 0) else { continue };
            if budget == 0 {
                *cursor = slot as u32;
                return;
            }
            due[row] = 1;
            budget -= 1;
        }
    }
}
