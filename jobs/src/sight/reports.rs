//! `sight.memory`: noises and damage enter memories, and old memories run out.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::sight::WatchBlock;
use throng_runtime::{
    Buffer, ChunkList, ChunkWriter, Environment, JobContext, JobDef, Layout, Source, Store, Table,
};

use super::def::{MAX_RANGE, MAX_SECONDS};
use super::events::StoredEvent;
use super::list::List;
use super::moment::Moment;
use super::records::{Memories, Perceiver, Remembered, Watch, awareness_steps};
use super::subjects::Subjects;
use super::{Alert, MemorySource, PerceptionDef, Sight, SightEvent, SightEventKind};
use crate::base::{AgentId, Error, check, set_bits};
use crate::inputs::{StageFrame, StageJob};

const CHUNK_ROWS: usize = 2048;
/// Noises are first tested against the box around this many rows, which are one word of a report's listeners.
const BLOCK_ROWS: usize = 64;
const BLOCKS: usize = CHUNK_ROWS / BLOCK_ROWS;

/// A noise or damage that the game reported. It holds all it needs of its source, which may despawn first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    /// `AgentId::NONE` if it has none.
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

    /// `None` if no faction became aware of a source.
    pub fn alert(&self, [low, high]: [u32; 2], sight_seconds: f32) -> Option<Alert> {
        let factions = u64::from(low) | u64::from(high) << 32;
        let position = self.position.to_array();
        let source = self.source_kind() as u32;
        (factions != 0 && self.source != AgentId::NONE).then_some(Alert {
            target: self.source,
            position,
            source,
            factions,
            sight_seconds,
            spare: 0,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reports {
    pub list: List<Report>,
    /// The last frame's.
    pub delivered: Buffer<Report>,
    /// Two words for each report: the factions that it made aware. All zero between frames.
    pub reached: Buffer<u32>,
    /// For each chunk and each report, a bit for each row that it reached. So every listener's event has room.
    heard: Buffer<[u64; BLOCKS]>,
    /// Each row's id in that frame.
    listeners: Buffer<AgentId>,
    /// Memories that ran out, and then those that reports pushed out.
    pub forgotten: ChunkList<StoredEvent>,
    pub alerts: ChunkList<Alert>,
    most: usize,
}

impl Reports {
    pub fn declare(layout: &mut Layout, perceivers: Table, def: &PerceptionDef) -> Self {
        let rows = layout.capacity(perceivers) as usize;
        let chunks = rows.div_ceil(CHUNK_ROWS);
        let most = def.reports_per_frame as usize;
        let forgotten = def.memory_events as usize + rows.min(CHUNK_ROWS);
        Self {
            list: List::declare(layout, "sight.reports", def.reports_per_frame),
            delivered: layout.scratch("sight.reports.delivered", most),
            reached: layout.state("sight.reports.reached", 2 * most),
            heard: layout.scratch("sight.reports.heard", chunks * most.max(1)),
            listeners: layout.scratch("sight.reports.listeners", rows),
            forgotten: ChunkList::declare(layout, "sight.memory_events", chunks, forgotten),
            alerts: ChunkList::declare(layout, "sight.alerts", 1, most),
            most: most.max(1),
        }
    }

    pub fn results_read_by<E: Environment>(&self, job: JobDef<E>) -> JobDef<E> {
        job.reads(self.delivered).reads(self.heard).reads(self.listeners).reads_list(self.forgotten)
    }

    /// The events of a frame that had this many reports and perceivers.
    pub fn events<'a, S: Source>(
        &self,
        source: &'a S,
        stamp: u64,
        reports: usize,
        perceivers: usize,
    ) -> impl Iterator<Item = SightEvent> + use<'a, S> {
        let reports = &source.slice(self.delivered)[..reports];
        let chunks = source.slice(self.listeners)[..perceivers]
            .chunks(CHUNK_ROWS)
            .zip(source.slice(self.heard).chunks(self.most));
        chunks.zip(self.forgotten.segments(source, stamp)).flat_map(move |((listeners, heard), forgotten)| {
            let caused_by = move |cause: Option<usize>| {
                let rest = forgotten[forgotten.partition_point(|event| event.cause() < cause)..].iter();
                rest.take_while(move |event| event.cause() == cause).map(StoredEvent::get)
            };
            let reported = reports.iter().zip(heard).enumerate().flat_map(move |(index, (report, heard))| {
                let kind =
                    if report.victim == AgentId::NONE { SightEventKind::Heard } else { SightEventKind::Hurt };
                let blocks = heard.iter().zip(listeners.chunks(BLOCK_ROWS));
                let observers = blocks.flat_map(|(&rows, ids)| set_bits(rows).map(|row| ids[row]));
                observers
                    .map(move |observer| SightEvent { observer, target: report.source, kind })
                    .chain(caused_by(Some(index)))
            });
            caused_by(None).chain(reported)
        })
    }
}

/// The perceivers of one chunk. A `row` counts from the chunk's first.
struct Listeners<'a> {
    subjects: Subjects<'a>,
    def: &'a PerceptionDef,
    now: Moment,
    agents: &'a [u32],
    perceivers: &'a [Perceiver],
    watches: &'a mut [WatchBlock],
    memories: &'a mut [Remembered],
    next_expiry: &'a mut [Moment],
    forgotten: ChunkWriter<'a, StoredEvent>,
}

impl Listeners<'_> {
    /// Forgets what has run out. A memory past the frame's limit stays until the next.
    fn forget(&mut self, row: usize) {
        let observer = self.subjects.ids[self.agents[row] as usize];
        let seconds = self.subjects.eyes[self.perceivers[row].eyes as usize].def.memory_seconds;
        let mut next = self.now.after(MAX_SECONDS);

        let memories = &mut self.memories[row * self.def.memory_slots()..][..self.def.memory_slots()];
        for memory in memories.iter_mut().filter(|memory| !memory.is_empty()) {
            let expiry = memory.since.after(seconds);
            if self.now.has_reached(expiry)
                && self.forgotten.written().len() < self.def.memory_events as usize
            {
                self.forgotten.push(StoredEvent::new(observer, memory.target, SightEventKind::Forgotten));
                *memory = Remembered::default();
            } else {
                next = next.earlier(expiry);
            }
        }
        self.next_expiry[row] = next;
    }

    /// Returns whether the perceiver's faction is to learn of the place, or `None` if it does not want the source.
    fn deliver(&mut self, row: usize, index: usize, report: &Report) -> Option<bool> {
        let agent = self.agents[row] as usize;
        let observer = self.subjects.ids[agent];
        let perceiver = &self.perceivers[row];
        let eyes = &self.subjects.eyes[perceiver.eyes as usize];
        let wants_faction =
            self.subjects.wants[self.subjects.faction[agent].index()] >> report.faction & 1 == 1;
        let is_wanted =
            wants_faction && eyes.def.kinds & u32::from(report.kinds) != 0 && observer != report.source;
        if !is_wanted && report.source != AgentId::NONE {
            return None;
        }
        let source = report.source_kind();
        let gain =
            awareness_steps(if source == MemorySource::Noise { self.def.noise_awareness } else { 1.0 });

        let list = &mut self.watches[row * self.def.watch_blocks()..];
        let is_source = |watch: Watch| watch.target == report.source && watch.is_seen();
        if let Some(entry) =
            (0..perceiver.watched as usize).find(|&entry| is_source(Watch::read(list, entry)))
        {
            let awareness = &mut list[entry / 8].state[entry % 8].awareness;
            *awareness = awareness.saturating_add(gain);
            // Its next look tells the faction where the source really is.
            return Some(false);
        }
        let slots = &mut self.memories[row * self.def.memory_slots()..][..self.def.memory_slots()];
        let mut memories = Memories { slots, next_expiry: &mut self.next_expiry[row], eyes };
        let memory = Remembered {
            target: report.source,
            position: report.position,
            since: self.now,
            awareness: awareness_steps(memories.take(report.source, self.now)).saturating_add(gain),
            source: source as u8,
            priority: report.priority,
            ..Remembered::default()
        };
        if let Some(forgotten) = memories.insert(memory) {
            self.forgotten
                .push(StoredEvent::new(observer, forgotten, SightEventKind::Forgotten).caused_by(index));
        }
        Some(memory.awareness >= awareness_steps(self.def.aware_at))
    }
}

/// Where a perceiver hears from, and what it multiplies a noise's radius by.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ear(Vec3, f32);

impl Ear {
    fn hears(self, noise: &Report) -> bool {
        self.0.distance_squared(noise.position) < (noise.radius * self.1) * (noise.radius * self.1)
    }
}

impl Sight {
    pub(crate) fn memory_job(self) -> StageJob {
        let reports = self.state.reports;
        let part = self.agents.perceivers;
        let job = reports.list.read_by(self.reads_subjects(StageJob::default()));
        job.reads(part.agent_row)
            .reads(part.row_of_agent)
            .reads(self.state.perceivers)
            .writes_chunks(self.state.watches, CHUNK_ROWS)
            .writes_chunks(self.state.memories, CHUNK_ROWS)
            .writes_chunks(self.state.next_expiry, CHUNK_ROWS)
            .writes_chunks(reports.heard, reports.most)
            .writes_chunks(reports.listeners, CHUNK_ROWS)
            .scatters(reports.reached)
            .appends(reports.forgotten)
            .per_rows(part.table, CHUNK_ROWS, move |job, frame| self.update_memories(job, frame))
    }

    fn update_memories(&self, job: &JobContext, frame: &StageFrame) {
        let part = &self.agents.perceivers;
        let rows = job.range(CHUNK_ROWS, job.rows(part.table));
        let now = Moment::at(frame.time);
        let mut listeners = Listeners {
            subjects: self.subjects(job),
            def: &self.def,
            now,
            agents: &job.read(part.agent_row)[rows.clone()],
            perceivers: &job.read(self.state.perceivers)[rows.clone()],
            watches: job.write(self.state.watches),
            memories: job.write(self.state.memories),
            next_expiry: job.write(self.state.next_expiry),
            forgotten: self.state.reports.forgotten.writer(job, frame.stamp),
        };
        for first in (0..rows.len()).step_by(BLOCK_ROWS) {
            let block = listeners.next_expiry[first..rows.len().min(first + BLOCK_ROWS)].iter();
            if block.clone().fold(false, |any, &expiry| any | now.has_reached(expiry)) {
                let due = block.rev().fold(0, |due, &expiry| due << 1 | u64::from(now.has_reached(expiry)));
                set_bits(due).for_each(|row| listeners.forget(first + row));
            }
        }
        if !self.state.reports.list.items(job).is_empty() {
            self.deliver_reports(job, &mut listeners, rows);
        }
    }

    fn deliver_reports(&self, job: &JobContext, listeners: &mut Listeners, rows: core::ops::Range<usize>) {
        let reports = &self.state.reports;
        let ears = job.arena().take_dirty::<Ear>(rows.len());
        // For each block: the corners of its box, and its keenest hearing.
        let mut blocks = [(Vec3::MAX, Vec3::MIN, 0.0f32); BLOCKS];
        for (row, (ear, id)) in ears.iter_mut().zip(job.write(reports.listeners)).enumerate() {
            let agent = listeners.agents[row] as usize;
            let eyes = &listeners.subjects.eyes[listeners.perceivers[row].eyes as usize];
            *ear = Ear(listeners.subjects.eye(agent, eyes), eyes.def.hearing);
            *id = listeners.subjects.ids[agent];
            let (low, high, keenest) = blocks[row / BLOCK_ROWS];
            blocks[row / BLOCK_ROWS] = (low.min(ear.0), high.max(ear.0), keenest.max(ear.1));
        }

        let reached = job.scatter(reports.reached).atomics();
        for (index, (report, heard)) in
            reports.list.items(job).iter().zip(job.write(reports.heard)).enumerate()
        {
            *heard = [0; BLOCKS];
            let victim = report.victim.0.row_in(listeners.subjects.slots);
            let victim = victim.map(|agent| job.read(self.agents.perceivers.row_of_agent)[agent] as usize);
            let victim = victim.filter(|row| rows.contains(row)).map(|row| row - rows.start);
            let near =
                ears.chunks(BLOCK_ROWS).zip(blocks).enumerate().filter(|&(_, (_, (low, high, keenest)))| {
                    Ear(report.position.max(low).min(high), keenest).hears(report)
                });
            let near = near.flat_map(|(block, (ears, _))| (block * BLOCK_ROWS..).zip(ears));
            for row in near.filter(|(_, ear)| ear.hears(report)).map(|(row, _)| row).chain(victim) {
                let Some(tells) = listeners.deliver(row, index, report) else { continue };
                heard[row / BLOCK_ROWS] |= 1 << (row % BLOCK_ROWS);
                if tells {
                    let faction = listeners.subjects.faction[listeners.agents[row] as usize].index();
                    reached[2 * index + faction / 32].fetch_or(1 << (faction % 32), Relaxed);
                }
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
        let mut report =
            Report { source, victim, position, radius, kinds: u16::MAX, faction: 0, priority: 0 };
        if source != AgentId::NONE {
            let agent = self.agents.row(store, source)?;
            let subjects = self.subjects(store);
            report.faction = subjects.faction[agent].0;
            if let Some(outline) = subjects.outline(agent) {
                report.kinds = 1 << outline.kind;
                report.priority = outline.has_priority().into();
            }
        }
        check::position("position", position).map_err(|error| error.for_agent(source))?;
        self.state.reports.list.push(store, report, "perception.reports_per_frame").map(drop)
    }
}
