//! `sight.memory`: noises and damage enter memories, and old memories run out.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, ChunkList, ChunkWriter, JobContext, Layout, Store, Table};

use super::def::{MAX_RANGE, MAX_SECONDS};
use super::events::StoredEvent;
use super::list::List;
use super::packed::{Awareness, Moment};
use super::records::{Memories, Perceiver, Remembered, Watch};
use super::subjects::Subjects;
use super::{Alert, MemorySource, PerceptionDef, Sight, SightEventKind};
use crate::base::{AgentId, Error, check};
use crate::inputs::{StageFrame, StageJob};

const CHUNK_ROWS: usize = 2048;
/// Noises are first tested against the box around this many rows.
const BLOCK_ROWS: usize = 64;

/// A noise or damage that the game reported. It holds all it needs of its source, which may despawn first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    pub source: AgentId,
    /// `AgentId::NONE` for a noise.
    pub victim: AgentId,
    pub position: Vec3,
    pub radius: f32,
    /// The source's kind as a bit, or every bit if it is not a target.
    pub kinds: u16,
    pub faction: u8,
    pub priority: u8,
}

impl Report {
    fn source_kind(&self) -> MemorySource {
        if self.victim == AgentId::NONE { MemorySource::Noise } else { MemorySource::Damage }
    }

    /// `None` if it reached no faction.
    pub fn alert(&self, [low, high]: [u32; 2]) -> Option<Alert> {
        let factions = u64::from(low) | u64::from(high) << 32;
        let (position, source) = (self.position.to_array(), self.source_kind() as u32);
        (factions != 0).then_some(Alert { target: self.source, position, source, factions })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reports {
    pub list: List<Report>,
    /// Two words for each report: the factions that it reached. All zero between frames.
    pub reached: Buffer<u32>,
    pub events: ChunkList<StoredEvent>,
    pub alerts: ChunkList<Alert>,
}

impl Reports {
    pub fn declare(layout: &mut Layout, perceivers: Table, def: &PerceptionDef) -> Self {
        let (chunks, reports) =
            ((layout.capacity(perceivers) as usize).div_ceil(CHUNK_ROWS), def.reports_per_frame);
        Self {
            list: List::declare(layout, "sight.reports", reports),
            reached: layout.state("sight.reports.reached", 2 * reports as usize),
            events: ChunkList::declare(layout, "sight.memory_events", chunks, def.memory_events as usize),
            alerts: ChunkList::declare(layout, "sight.alerts", 1, reports as usize),
        }
    }
}

/// The perceivers of one chunk. A `row` counts from the chunk's first.
struct Listeners<'a> {
    subjects: Subjects<'a>,
    def: &'a PerceptionDef,
    now: Moment,
    agents: &'a [u32],
    perceivers: &'a [Perceiver],
    watches: &'a [Watch],
    memories: &'a mut [Remembered],
    next_expiry: &'a mut [Moment],
    events: ChunkWriter<'a, StoredEvent>,
}

impl Listeners<'_> {
    /// A memory whose event finds no room stays until the next frame.
    fn forget(&mut self, row: usize) {
        let observer = self.subjects.ids[self.agents[row] as usize];
        let seconds = self.subjects.eyes[self.perceivers[row].eyes as usize].def.memory_seconds;
        let mut next = self.now.after(MAX_SECONDS);
        let memories = &mut self.memories[row * self.def.memory_slots()..][..self.def.memory_slots()];
        for memory in memories.iter_mut().filter(|memory| !memory.is_empty()) {
            let expiry = memory.since.after(seconds);
            let event = StoredEvent::new(observer, memory.target, SightEventKind::Forgotten);
            if self.now.has_reached(expiry) && self.events.push(event) {
                *memory = Remembered::default();
            } else {
                next = next.earlier(expiry);
            }
        }
        self.next_expiry[row] = next;
    }

    /// Returns the perceiver's faction if it wants the report's source.
    fn deliver(&mut self, row: usize, report: &Report) -> Option<usize> {
        let agent = self.agents[row] as usize;
        let (observer, faction) = (self.subjects.ids[agent], self.subjects.faction[agent].index());
        let eyes = &self.subjects.eyes[self.perceivers[row].eyes as usize];
        let wanted = self.subjects.wants[faction] >> report.faction & 1 == 1;
        if !wanted || eyes.def.kinds & u32::from(report.kinds) == 0 || observer == report.source {
            return None;
        }
        let source = report.source_kind();
        let kind = if source == MemorySource::Noise { SightEventKind::Heard } else { SightEventKind::Hurt };
        self.events.push(StoredEvent::new(observer, report.source, kind));

        let watches = &self.watches[row * self.def.watch_slots()..][..self.def.watch_slots()];
        if !watches.iter().any(|watch| watch.target == report.source && watch.is_seen()) {
            let slots = &mut self.memories[row * self.def.memory_slots()..][..self.def.memory_slots()];
            let mut memories = Memories { slots, next_expiry: &mut self.next_expiry[row], eyes };
            let memory = Remembered {
                target: report.source,
                position: report.position,
                since: self.now,
                awareness: Awareness::new(memories.take(report.source, self.now)),
                source: source as u8,
                priority: report.priority,
                ..Remembered::default()
            };
            if let Some(forgotten) = memories.insert(memory) {
                self.events.push(StoredEvent::new(observer, forgotten, SightEventKind::Forgotten));
            }
        }
        Some(faction)
    }

    fn hear(&mut self, rows: core::ops::Range<usize>, reports: &[Report], reached: &impl Fn(usize, usize)) {
        let mut ears = [(Vec3::ZERO, 0.0); BLOCK_ROWS];
        let (mut min, mut max, mut keenest) = (Vec3::MAX, Vec3::MIN, 0.0f32);
        for (ear, row) in ears.iter_mut().zip(rows.clone()) {
            let eyes = &self.subjects.eyes[self.perceivers[row].eyes as usize];
            *ear = (self.subjects.eye(self.agents[row] as usize, eyes), eyes.def.hearing);
            (min, max, keenest) = (min.min(ear.0), max.max(ear.0), keenest.max(ear.1));
        }
        for (index, report) in reports.iter().enumerate().filter(|(_, report)| report.victim == AgentId::NONE)
        {
            let reaches = |(ear, hearing): (Vec3, f32)| {
                let radius = report.radius * hearing;
                ear.distance_squared(report.position) < radius * radius
            };
            if !reaches((report.position.max(min).min(max), keenest)) {
                continue;
            }
            for (row, _) in rows.clone().zip(ears).filter(|&(_, ear)| reaches(ear)) {
                self.deliver(row, report).into_iter().for_each(|faction| reached(index, faction));
            }
        }
    }
}

impl Sight {
    pub(crate) fn memory_job(self) -> StageJob {
        let (reports, part) = (self.state.reports, self.agents.perceivers);
        let job = reports.list.read_by(self.reads_subjects(StageJob::default()));
        job.reads(part.agent_row)
            .reads(part.row_of_agent)
            .reads(self.state.perceivers)
            .reads(self.state.watches)
            .writes_chunks(self.state.memories, CHUNK_ROWS)
            .writes_chunks(self.state.next_expiry, CHUNK_ROWS)
            .scatters(reports.reached)
            .appends(reports.events)
            .per_rows(part.table, CHUNK_ROWS, move |job, frame| self.update_memories(job, frame))
    }

    fn update_memories(&self, job: &JobContext, frame: &StageFrame) {
        let (def, part) = (&self.def, &self.agents.perceivers);
        let (rows, now) = (job.range(CHUNK_ROWS, job.rows(part.table)), Moment::at(frame.time));
        let mut listeners = Listeners {
            subjects: self.subjects(job),
            def,
            now,
            agents: &job.read(part.agent_row)[rows.clone()],
            perceivers: &job.read(self.state.perceivers)[rows.clone()],
            watches: &job.read(self.state.watches)[rows.start * def.watch_slots()..],
            memories: job.write(self.state.memories),
            next_expiry: job.write(self.state.next_expiry),
            events: self.state.reports.events.writer(job, frame.stamp),
        };
        let blocks =
            || (0..rows.len()).step_by(BLOCK_ROWS).map(|first| first..rows.len().min(first + BLOCK_ROWS));
        for block in blocks() {
            if listeners.next_expiry[block.clone()]
                .iter()
                .fold(false, |any, &expiry| any | now.has_reached(expiry))
            {
                for row in block {
                    if now.has_reached(listeners.next_expiry[row]) {
                        listeners.forget(row);
                    }
                }
            }
        }

        let (reports, words) =
            (self.state.reports.list.items(job), job.scatter(self.state.reports.reached).atomics());
        let reached = |report: usize, faction: usize| {
            words[2 * report + faction / 32].fetch_or(1 << (faction % 32), Relaxed);
        };
        if reports.iter().any(|report| report.victim == AgentId::NONE) {
            blocks().for_each(|block| listeners.hear(block, reports, &reached));
        }
        for (index, report) in reports.iter().enumerate() {
            let victim = report.victim.0.row_in(listeners.subjects.slots);
            if let Some(row) = victim.map(|agent| job.read(part.row_of_agent)[agent] as usize)
                && rows.contains(&row)
                && let Some(faction) = listeners.deliver(row - rows.start, report)
            {
                reached(index, faction);
            }
        }
    }
}

impl Sight {
    pub fn report_noise(
        &self,
        store: &mut Store,
        source: AgentId,
        position: Vec3,
        radius: f32,
    ) -> Result<(), Error> {
        check::range("radius", radius, 0.0..=MAX_RANGE, "from 0 to 10000 m")
            .map_err(|error| error.for_agent(source))?;
        self.report(store, source, AgentId::NONE, position, radius)
    }

    pub fn report_damage(
        &self,
        store: &mut Store,
        victim: AgentId,
        attacker: AgentId,
        position: Vec3,
    ) -> Result<(), Error> {
        self.agents.part_row(store, &self.agents.perceivers, victim)?;
        self.report(store, attacker, victim, position, 0.0)
    }

    fn report(
        &self,
        store: &mut Store,
        source: AgentId,
        victim: AgentId,
        position: Vec3,
        radius: f32,
    ) -> Result<(), Error> {
        let (agent, sight) = (self.agents.row(store, source)?, &self.state);
        check::position("position", position).map_err(|error| error.for_agent(source))?;
        let subjects = self.subjects(store);
        let (kinds, priority) =
            subjects.outline(agent).map_or((u16::MAX, false), |it| (1 << it.kind, it.has_priority()));
        let (faction, priority) = (subjects.faction[agent].0, priority.into());
        let report = Report { source, victim, position, radius, kinds, faction, priority };
        sight.reports.list.push(store, report, "perception.reports_per_frame").map(drop)
    }
}
