//! Turns a frame's observations into beliefs.
//!
//! Sightings only set bits; each row's own chunk then writes its beliefs. A block of rows in which nobody was seen,
//! no row moved and nothing is due to be forgotten costs one test.

use glam::Vec3;
use throng_runtime::{JobContext, Store};

use super::index::{BLOCK_ROWS, Footprint, GROUP_ROWS};
use super::width_log2;
use super::writer::{BeliefWriter, keep_wanted};
use crate::base::{Faction, MAX_AGENTS, factions_in, set_bits};
use crate::blackboard::Blackboard;
use crate::inputs::{StageFrame, StageJob};
use crate::sight::{MemorySource, SightOutputs};

const GROUP_BLOCKS: usize = GROUP_ROWS / BLOCK_ROWS;

/// A bit for each faction that wants to see any.
fn watchers(wants: &[u64]) -> u64 {
    wants.iter().rev().fold(0, |watchers, &wanted| watchers << 1 | u64::from(wanted != 0))
}

impl Blackboard {
    /// Notes which factions saw each agent. In chunks it would need atomics, which cost more than all of this.
    pub fn mark_job(self) -> StageJob {
        let seen = self.state.threats.seen;
        let SightOutputs { sighted, wants, .. } = self.sight;
        let agents = self.agents.table();
        StageJob::default().reads_list(sighted).reads(wants).writes(seen).once(move |job, frame| {
            let blocks = job.rows(agents).div_ceil(BLOCK_ROWS);
            let seen = job.write(seen);
            set_bits(watchers(job.read(wants)))
                .for_each(|faction| seen[faction * blocks..][..blocks].fill(0));
            let mut sightings = 0;
            for segment in sighted.segments(job, frame.stamp) {
                for sighting in segment {
                    let row = sighting.bit() / Faction::COUNT;
                    let faction = sighting.bit() % Faction::COUNT;
                    seen[faction * blocks + row / BLOCK_ROWS] |= 1 << (row % BLOCK_ROWS);
                }
                sightings += segment.len();
            }
            job.set_items(sightings);
        })
    }

    /// Takes in the frame's noises and damage, which are few, and follows changes to who wants to see whom.
    pub fn alerts_job(self) -> StageJob {
        let last_wants = self.state.threats.last_wants;
        let slots = self.agents.keys.slots;
        let alerts = self.sight.alerts;
        let job = BeliefWriter::declare(&self, StageJob::default(), MAX_AGENTS as usize);
        job.reads_list(alerts).reads(slots).writes(last_wants).once(move |job, frame| {
            let mut beliefs = BeliefWriter::new(&self, job, frame);
            let wants = job.read(self.sight.wants);
            let last_wants = job.write(last_wants);
            if wants.iter().zip(&*last_wants).any(|(now, before)| before & !now != 0) {
                beliefs.forget_unwanted();
            }
            last_wants.copy_from_slice(wants);

            for alert in alerts.iter(job, frame.stamp) {
                let Some(row) = alert.target.0.row_in(job.read(slots)) else { continue };
                let source = MemorySource::from_code(alert.source);
                for faction in factions_in(alert.factions) {
                    if !beliefs.has_seen(row, faction, alert.sight_seconds) {
                        beliefs.believe(row, faction, source, alert.position.into(), Vec3::ZERO);
                    }
                }
            }
        })
    }

    /// After an agent has joined `faction`.
    pub fn forget_if_unwanted(&self, store: &mut Store, row: usize, faction: Faction) {
        let threats = &self.state.threats;
        let mut wants = [0; Faction::COUNT];
        wants.copy_from_slice(store.get(self.sight.wants));
        for (number, shelf) in threats.shelves.iter().enumerate() {
            let tags = store.get_mut(shelf.tags).chunks_mut(1 << width_log2(number)).nth(row);
            keep_wanted(tags.unwrap_or_default(), faction, &wants);
        }
        store.get_mut(threats.blocks)[row / BLOCK_ROWS].expire();
        // Beliefs kept now must go if this wish is withdrawn before the next frame.
        store.get_mut(threats.last_wants).iter_mut().zip(wants).for_each(|(last, wants)| *last |= wants);
    }

    /// Writes the beliefs of the marked rows, forgets old ones, and keeps the index true.
    pub fn merge_job(self) -> StageJob {
        let threats = self.state.threats;
        let agents = self.agents;
        BeliefWriter::declare(&self, StageJob::default(), GROUP_ROWS)
            .reads(agents.x)
            .reads(agents.y)
            .reads(agents.z)
            .reads(agents.velocity)
            .reads(self.reordered)
            .reads(threats.seen)
            .writes_chunks(threats.groups, 1)
            .appends(threats.known)
            .per_rows(agents.table(), GROUP_ROWS, move |job, frame| merge(&self, job, frame))
    }
}

fn merge(stage: &Blackboard, job: &JobContext<'_>, frame: &StageFrame<'_>) {
    let threats = &stage.state.threats;
    let agents = &stage.agents;
    let rows = job.range(GROUP_ROWS, job.rows(agents.table()));
    let axes = [agents.x, agents.y, agents.z].map(|column| &job.read(column)[rows.clone()]);
    let velocity = &job.read(agents.velocity)[rows];
    let reordered = &job.read(stage.reordered)[job.chunk() * GROUP_BLOCKS..];
    let mut beliefs = BeliefWriter::new(stage, job, frame);

    let blocks = job.rows(agents.table()).div_ceil(BLOCK_ROWS);
    let zone = job.zone("blackboard.see");
    let mut sightings = 0;
    for faction in factions_in(watchers(job.read(stage.sight.wants))) {
        let seen = &job.read(threats.seen)[faction.index() * blocks..][job.range(GROUP_BLOCKS, blocks)];
        for (block, &rows) in seen.iter().enumerate().filter(|&(_, &rows)| rows != 0) {
            beliefs.see(block, rows, faction, axes, velocity);
            sightings += rows.count_ones() as usize;
        }
    }
    drop(zone.with_items(sightings));

    let _zone = job.zone("blackboard.review").with_items(velocity.len());
    let mut group = Footprint::default();
    let mut known = 0;
    for (block, &reordered) in reordered[..beliefs.blocks.len()].iter().enumerate() {
        if beliefs.is_due(block) | (reordered != 0) {
            beliefs.review(block);
        }
        group.add(beliefs.blocks[block].footprint);
        known += beliefs.blocks[block].held;
    }
    threats.known.writer(job, frame.stamp).push(known);
    job.write(threats.groups)[0] = group;
}
