//! Turns a frame's observations into beliefs.
//!
//! Sightings only set bits, which commutes; each row's own chunk then writes its beliefs. So the
//! result does not depend on who ran what when.

use core::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use throng_runtime::{JobContext, Store};

use super::belief::{BeliefWriter, Tag};
use super::footprint::{BLOCK_ROWS, Footprint, GROUP_ROWS};
use crate::base::{Faction, factions_in};
use crate::blackboard::Blackboard;
use crate::inputs::{StageFrame, StageJob};
use crate::sight::MemorySource;

/// Segments of sight's list in a chunk.
const SEGMENTS: usize = 16;

impl Blackboard {
    /// Notes which factions saw each agent.
    pub fn mark_job(self) -> StageJob {
        let seen_by = self.state.threats.seen_by;
        let sighted = self.sight.sighted;
        StageJob::default().reads_list(sighted).scatters(seen_by).chunked(
            move |job, frame| {
                let used =
                    sighted.segments(job, frame.stamp).enumerate().filter(|(_, segment)| !segment.is_empty());
                used.last().map_or(0, |(last, _)| last / SEGMENTS + 1)
            },
            move |job, frame| {
                let words = job.scatter(seen_by).atomics();
                let mut sightings = 0;
                for segment in job.range(SEGMENTS, sighted.segments(job, frame.stamp).len()) {
                    let segment = sighted.segment(job, frame.stamp, segment);
                    for seen in segment {
                        words[seen.bit() / 32].fetch_or(1 << (seen.bit() % 32), Relaxed);
                    }
                    sightings += segment.len();
                }
                job.set_items(sightings);
            },
        )
    }
}

impl Blackboard {
    /// Takes in the frame's noises and damage, which are few, and follows changes to who wants to see whom.
    pub fn alerts_job(self) -> StageJob {
        let threats = self.state.threats;
        let agents = self.agents;
        let alerts = self.sight.alerts;
        let wants = self.sight.wants;
        let job = StageJob::default()
            .reads_list(alerts)
            .reads(wants)
            .reads(agents.keys.slots)
            .reads(agents.faction);
        let job = job.writes(threats.tags).writes(threats.x).writes(threats.z).writes(threats.details);
        job.writes(threats.last_wants).appends(threats.displaced[0]).once(move |job, frame| {
            let mut beliefs = BeliefWriter::new(&self, job, frame);
            let wants = job.read(wants);
            let last_wants = job.write(threats.last_wants);
            if wants.iter().zip(&*last_wants).any(|(now, before)| before & !now != 0) {
                let rows = beliefs.tags.chunks_mut(threats.per_row).zip(job.read(agents.faction));
                rows.for_each(|(tags, &faction)| keep_wanted(tags, faction, wants));
            }
            last_wants.copy_from_slice(wants);

            for alert in alerts.segments(job, frame.stamp).flatten() {
                let Some(row) = alert.target.0.row_in(job.read(agents.keys.slots)) else { continue };
                let source = MemorySource::from_code(alert.source);
                for faction in factions_in(alert.factions) {
                    beliefs.believe(row, faction, source, alert.position.into(), Vec3::ZERO);
                }
            }
            threats.displaced[0].writer(job, frame.stamp).push(beliefs.displaced);
        })
    }
}

impl Blackboard {
    /// After an agent has joined `faction`.
    pub fn forget_if_unwanted(&self, store: &mut Store, row: usize, faction: Faction) {
        let threats = self.state.threats;
        let mut wants = [0; Faction::COUNT];
        wants.copy_from_slice(store.get(self.sight.wants));
        keep_wanted(
            &mut store.get_mut(threats.tags)[row * threats.per_row..][..threats.per_row],
            faction,
            &wants,
        );
        // Beliefs kept now must go if this wish is withdrawn before the next frame.
        store.get_mut(threats.last_wants).iter_mut().zip(wants).for_each(|(last, wants)| *last |= wants);
    }
}

fn keep_wanted(tags: &mut [Tag], target: Faction, wants: &[u64]) {
    let unwanted = tags.iter_mut().filter(|tag| wants[tag.faction().index()] >> target.0 & 1 == 0);
    unwanted.for_each(|tag| *tag = Tag::FREE);
}

impl Blackboard {
    /// Writes the beliefs of the marked rows, forgets old ones, and takes the footprints.
    pub fn merge_job(self) -> StageJob {
        let threats = self.state.threats;
        let agents = self.agents;
        StageJob::default()
            .reads(agents.x)
            .reads(agents.y)
            .reads(agents.z)
            .reads(agents.velocity)
            .writes_chunks(threats.seen_by, 2 * GROUP_ROWS)
            .writes_chunks(threats.tags, GROUP_ROWS)
            .writes_chunks(threats.x, GROUP_ROWS)
            .writes_chunks(threats.z, GROUP_ROWS)
            .writes_chunks(threats.details, GROUP_ROWS)
            .writes_chunks(threats.blocks, GROUP_ROWS / BLOCK_ROWS)
            .writes_chunks(threats.groups, 1)
            .appends(threats.known)
            .appends(threats.displaced[1])
            .per_rows(agents.table(), GROUP_ROWS, move |job, frame| merge(&self, job, frame))
    }
}

fn merge(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>) {
    let threats = &stage.state.threats;
    let agents = &stage.agents;
    let rows = job.range(GROUP_ROWS, job.rows(agents.table()));
    let [x, y, z] = [agents.x, agents.y, agents.z].map(|column| &job.read(column)[rows.clone()]);
    let velocity = &job.read(agents.velocity)[rows.clone()];
    let seen_by = &mut job.write(threats.seen_by).as_chunks_mut::<2>().0[..rows.len()];
    let mut beliefs = BeliefWriter::new(stage, job, frame);

    // Listed without a branch, since no pattern tells which rows were seen.
    let seen_rows = job.arena().take_one_dirty::<[u16; GROUP_ROWS]>();
    let mut seen = 0;
    for (row, words) in seen_by.iter().enumerate() {
        seen_rows[seen % GROUP_ROWS] = row as u16;
        seen += usize::from(*words != [0; 2]);
    }
    for row in seen_rows[..seen].iter().copied().map(usize::from) {
        let [low, high] = core::mem::take(&mut seen_by[row]).map(u64::from);
        for faction in factions_in(low | high << 32) {
            beliefs.believe(
                row,
                faction,
                MemorySource::Sight,
                Vec3::new(x[row], y[row], z[row]),
                velocity[row],
            );
        }
    }
    let known = beliefs.forget_old();
    threats.known.writer(job, frame.stamp).push(known);
    threats.displaced[1].writer(job, frame.stamp).push(beliefs.displaced);

    let per_block = BLOCK_ROWS * beliefs.per_row;
    let mut group = Footprint::default();
    let blocks =
        beliefs.tags.chunks(per_block).zip(beliefs.x.chunks(per_block)).zip(beliefs.z.chunks(per_block));
    for (((tags, x), z), footprint) in blocks.zip(job.write(threats.blocks)) {
        *footprint = if known > 0 { Footprint::of(tags, x, z) } else { Footprint::default() };
        group = group.union(*footprint);
    }
    job.write(threats.groups)[0] = group;
}
