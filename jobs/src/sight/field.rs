//! `fields.sight`: the field's answers for the looks whose eyes are at its sources.
//!
//! It goes through each such look's cone as the look will, until the field has found enough targets clear. `sight.rays`
//! then traces only what is undecided, or was not foreseen.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use throng_kernels::sight::{MAX_CHOSEN, Rank, Search, Shortlist, WatchBlock};
use throng_runtime::{Arena, ChunkList, JobContext, Layout};

use super::Sight;
use super::schedule::CHUNK_LOOKS;
use super::subjects::Subjects;
use super::targets::{Group, Targets};
use crate::base::Scratch;
use crate::fields::{Field, FieldAnswer, FieldQuery, SourceId};
use crate::inputs::{StageFrame, StageJob};

/// Room for so many targets in each slot of a watch list, pooled over a chunk.
const TARGETS_PER_SLOT: usize = 2;
/// Bounds the work where the field decides little.
const ROUNDS: usize = 4;
/// Lines that go to the field together.
const BATCH: usize = 512;
const MAX_POINTS: usize = 7;

/// What the field says of one look's lines to one target. From the top: 16 bits for the look's place in its chunk, 32
/// for the target's place, and 2 for each point's [`FieldAnswer`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Foreseen(u64);

impl Foreseen {
    pub const UNDECIDED: Self = Self(0);
    const ANY_CLEAR: u16 = 0x5555 * FieldAnswer::Clear as u16;

    fn new(look: usize, place: u32) -> Self {
        Self((look as u64) << 48 | u64::from(place) << 16)
    }

    fn look(self) -> usize {
        (self.0 >> 48) as usize
    }

    fn place(self) -> u32 {
        (self.0 >> 16) as u32
    }

    #[inline]
    pub fn answer(self, point: usize) -> FieldAnswer {
        FieldAnswer::from_code((self.0 >> (2 * point)) as u8)
    }

    /// One look's part of a chunk's list.
    #[inline]
    pub fn of_look(list: &[Self], look: usize) -> [u32; 2] {
        [look, look + 1].map(|look| list.partition_point(|entry| entry.look() < look) as u32)
    }

    /// In one look's part.
    #[inline]
    pub fn of_target(list: &[Self], place: u32) -> Self {
        list.binary_search_by_key(&place, |entry| entry.place()).map_or(Self::UNDECIDED, |at| list[at])
    }
}

/// For each chunk of looks, a sorted list.
#[derive(Clone, Copy)]
pub(crate) struct SightLines(pub(super) ChunkList<Foreseen>);

impl SightLines {
    pub fn declare(layout: &mut Layout, sight: &Sight, has_field: bool) -> Self {
        let chunks = if has_field { sight.state.looks.chunks } else { 0 };
        let per_chunk = CHUNK_LOOKS * TARGETS_PER_SLOT * sight.def.watch_slots();
        Self(ChunkList::declare(layout, "fields.sight", chunks, per_chunk))
    }

    pub(super) fn of_chunk<'a>(&self, job: &'a JobContext, frame: &StageFrame) -> &'a [Foreseen] {
        if frame.field.is_some() { self.0.segment(job, frame.stamp, job.chunk()) } else { &[] }
    }
}

/// A look from a source.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Post {
    source: SourceId,
    /// For each [`Group`], the last target that has an answer.
    reached: [Rank; 2],
    /// The ranges that a search starts from, and within which a new target counts.
    radius: f32,
    range: f32,
    /// Of this group: how many more must be found clear, and how many were not.
    lacking: u32,
    missed: u32,
}

/// What a chunk works with. The slices have an element for each of its looks.
struct Foreseer<'a> {
    job: &'a JobContext<'a>,
    frame: &'a StageFrame<'a>,
    field: &'a Field,
    subjects: Subjects<'a>,
    targets: Targets<'a>,
    posts: &'a mut [Post],
    searches: &'a mut [Search],
    lists: &'a mut [Shortlist],
    arena: Arena<'a>,
}

impl Sight {
    pub(crate) fn field_looks_job(self, lines: SightLines) -> StageJob {
        let state = self.state;
        self.reads_subjects(state.targets.read_by(StageJob::default()))
            .reads(self.agents.perceivers.agent_row)
            .reads(state.looks.plan)
            .reads(state.looks.scheduled)
            .reads(state.perceivers)
            .reads(state.progress)
            .reads(state.watches)
            .appends(lines.0)
            .chunked(
                move |job, frame| frame.field.map_or(0, |_| job.read(state.looks.plan)[0].chunks()),
                move |job, frame| {
                    frame.field.into_iter().for_each(|field| self.foresee(job, frame, field, lines))
                },
            )
    }

    fn foresee(&self, job: &JobContext, frame: &StageFrame, field: &Field, lines: SightLines) {
        let state = &self.state;
        let scheduled = state.looks.of_chunk(job);
        let mut arena = job.arena();
        let mut foreseer = Foreseer {
            job,
            frame,
            field,
            subjects: self.subjects(job),
            targets: self.targets(job, frame),
            posts: arena.take_dirty(scheduled.len()),
            searches: arena.take_dirty(scheduled.len()),
            lists: arena.take_dirty(scheduled.len()),
            arena,
        };
        let mut at_sources = ArrayVec::<u32, CHUNK_LOOKS>::new();
        for (index, look) in scheduled.iter().enumerate() {
            let row = look.row as usize;
            let agent = job.read(self.agents.perceivers.agent_row)[row] as usize;
            let perceiver = &job.read(state.perceivers)[row];
            let eyes = &foreseer.subjects.eyes[perceiver.eyes as usize];
            let eye = foreseer.subjects.eye(agent, eyes) - frame.level.offset();
            let Some(source) = field.source_for(eye, eyes.def.layers) else { continue };
            let search = perceiver.search(&foreseer.subjects, agent, row * self.def.watch_blocks());
            let last = &job.read(state.progress)[row];
            let progress = perceiver.progress(last, look.rays, &foreseer.subjects, &search.view, frame);
            foreseer.searches[index] = search;
            foreseer.posts[index] = Post {
                source,
                reached: [Group::Priority, Group::Ordinary].map(|group| progress.reached(group)),
                radius: perceiver.radius,
                range: eyes.def.range,
                ..Post::zeroed()
            };
            at_sources.push(index as u32);
        }

        let mut list = lines.0.writer(job, frame.stamp);
        let mut len = 0;
        let mut asked = 0;
        for group in [Group::Priority, Group::Ordinary] {
            let mut going = at_sources.clone();
            going.retain(|&mut index| {
                let post = &mut foreseer.posts[index as usize];
                (post.lacking, post.missed) = (self.def.slots(group), 0);
                post.reached[group as usize] < Rank::LAST && !foreseer.targets.is_empty(group)
            });
            for _ in 0..ROUNDS {
                if going.is_empty() {
                    break;
                }
                let room = &mut list.spare()[len..];
                let count = foreseer.choose(group, &going, job.read(state.watches), room);
                asked += foreseer.look_up(&mut room[..count]);
                len += foreseer.keep_decided(&mut room[..count]);
                let has_room = count < room.len();
                going.retain(|&mut index| {
                    has_room
                        && foreseer.posts[index as usize].lacking > 0
                        && foreseer.lists[index as usize].complete == 0
                });
            }
        }
        list.advance(len);
        list.written().sort_unstable();
        job.set_items(asked);
    }
}

impl Foreseer<'_> {
    /// Lists the next targets of each look that is `going`, as far as `room` goes, and returns how many.
    fn choose(
        &mut self,
        group: Group,
        going: &[u32],
        watches: &[WatchBlock],
        room: &mut [Foreseen],
    ) -> usize {
        for &index in going {
            let post = &self.posts[index as usize];
            let search = &mut self.searches[index as usize];
            search.open_range = post.range;
            search.after = post.reached[group as usize];
            search.radius = group.first_radius(post.radius.max(search.after.distance() * 1.3));
            search.wanted = (post.lacking + post.missed).min(MAX_CHOSEN as u32);
            search.keep = search.wanted;
        }
        self.targets.choose(group, self.searches, going, watches, self.lists);
        let mut count = 0;
        for index in going.iter().map(|&index| index as usize) {
            let list = &self.lists[index];
            let places = &list.places[..(list.len as usize).min(room.len() - count)];
            room[count..]
                .iter_mut()
                .zip(places)
                .for_each(|(entry, &place)| *entry = Foreseen::new(index, place));
            count += places.len();
            if let Some(&last) = places.last() {
                self.posts[index].reached[group as usize] =
                    self.targets.rank(&self.searches[index].view, last);
            }
        }
        count
    }

    /// Fills in the entries' answers, and returns how many lines those are.
    fn look_up(&mut self, entries: &mut [Foreseen]) -> usize {
        let mut lines = 0;
        let mut arena = self.arena.reborrow();
        let queries = arena.take_dirty::<FieldQuery>(BATCH);
        let mut rest = entries;
        while !rest.is_empty() {
            let mut taken = 0;
            let mut count = 0;
            while taken < rest.len() && count + MAX_POINTS <= BATCH {
                let source = self.posts[rest[taken].look()].source;
                let target = &self.targets.records[rest[taken].place() as usize];
                for point in 0..target.points as usize {
                    let target = self.subjects.point(target, point) - self.frame.level.offset();
                    queries[count] = FieldQuery { source, target };
                    count += 1;
                }
                taken += 1;
            }
            let _zone = self.job.zone("fields.look_up").with_items(count);
            let answers = &mut [FieldAnswer::Undecided; BATCH][..count];
            self.field.answer(
                self.frame.kernels,
                &queries[..count],
                answers,
                Scratch::Arena(arena.reborrow()),
            );
            let mut answers = answers.iter();
            let (done, later) = rest.split_at_mut(taken);
            for entry in done {
                for (point, &answer) in
                    (0..self.targets.records[entry.place() as usize].points).zip(&mut answers)
                {
                    entry.0 |= (answer as u64) << (2 * point);
                }
            }
            lines += count;
            rest = later;
        }
        lines
    }

    /// Counts the entries towards their looks, moves those with an answer to the front, and returns how many they are.
    fn keep_decided(&mut self, entries: &mut [Foreseen]) -> usize {
        let mut kept = 0;
        for at in 0..entries.len() {
            let entry = entries[at];
            let post = &mut self.posts[entry.look()];
            let is_clear = entry.0 as u16 & Foreseen::ANY_CLEAR != 0;
            post.lacking = post.lacking.saturating_sub(is_clear.into());
            post.missed += u32::from(!is_clear);
            entries[kept] = entry;
            kept += usize::from(entry.0 as u16 != 0);
        }
        kept
    }
}
