//! Output of unknown length from a chunked job, kept in chunk order with no merge.

use alloc::format;

use bytemuck::{Pod, Zeroable};

use crate::{Buffer, Environment, JobContext, JobDef, Layout, Source, Store};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    kept: u32,
    dropped: u32,
    /// The frame that wrote this segment. Others count as empty, so idle chunks need no clearing.
    stamp: u64,
}

/// Scratch in which each chunk of one job appends to a segment of its own.
///
/// Reading the segments in order gives the same sequence on any number of threads. Writers and
/// readers pass a `stamp` that is new, and not 0, each frame.
pub struct ChunkList<T> {
    items: Buffer<T>,
    tallies: Buffer<Tally>,
    per_chunk: usize,
}

impl<T> Clone for ChunkList<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ChunkList<T> {}

impl<T: Pod> ChunkList<T> {
    /// Declares `chunks` segments of `per_chunk` items, as buffers `NAME` and `NAME.counts`.
    /// `per_chunk` must not change when a store grows.
    pub fn declare(layout: &mut Layout, name: &str, chunks: usize, per_chunk: usize) -> Self {
        let items = layout.scratch(name, chunks.saturating_mul(per_chunk));
        Self { items, tallies: layout.scratch(format!("{name}.counts"), chunks), per_chunk }
    }

    /// Empties this chunk's segment and returns its writer.
    pub fn writer<'a>(&self, job: &'a JobContext<'_>, stamp: u64) -> ChunkWriter<'a, T> {
        let tally = &mut job.write(self.tallies)[0];
        *tally = Tally { kept: 0, dropped: 0, stamp };
        ChunkWriter { items: job.write(self.items), tally }
    }

    /// Each segment's items: between frames, or in a job that [reads the list](JobDef::reads_list).
    pub fn segments<'a, S: Source>(
        &self,
        source: &'a S,
        stamp: u64,
    ) -> impl ExactSizeIterator<Item = &'a [T]> + Clone + use<'a, T, S> {
        let items = source.slice(self.items);
        let per_chunk = self.per_chunk;
        let tallies = source.slice(self.tallies).iter().enumerate();
        tallies.map(move |(chunk, tally)| &items[chunk * per_chunk..][..tally.kept_at(stamp)])
    }

    /// One segment's items, for a job that [reads the list](JobDef::reads_list).
    pub fn segment<'a>(&self, source: &'a impl Source, stamp: u64, chunk: usize) -> &'a [T] {
        &source.slice(self.items)[chunk * self.per_chunk..]
            [..source.slice(self.tallies)[chunk].kept_at(stamp)]
    }

    /// Every item in chunk order.
    pub fn iter<'a, S: Source>(
        &self,
        source: &'a S,
        stamp: u64,
    ) -> impl Iterator<Item = &'a T> + Clone + use<'a, T, S> {
        self.segments(source, stamp).flatten()
    }

    /// How many items did not fit their segments.
    pub fn dropped(&self, store: &Store, stamp: u64) -> u64 {
        let current = store.get(self.tallies).iter().filter(|tally| tally.stamp == stamp);
        current.map(|tally| u64::from(tally.dropped)).sum()
    }
}

impl Tally {
    fn kept_at(&self, stamp: u64) -> usize {
        if self.stamp == stamp { self.kept as usize } else { 0 }
    }
}

/// Appends to one chunk's segment of a [`ChunkList`].
pub struct ChunkWriter<'a, T> {
    items: &'a mut [T],
    tally: &'a mut Tally,
}

impl<T> ChunkWriter<'_, T> {
    /// Appends `item`, or counts it as dropped and returns `false` if the segment is full.
    #[inline]
    pub fn push(&mut self, item: T) -> bool {
        let Some(place) = self.items.get_mut(self.tally.kept as usize) else {
            self.tally.dropped = self.tally.dropped.saturating_add(1);
            return false;
        };
        *place = item;
        self.tally.kept += 1;
        true
    }

    /// The items so far.
    #[inline]
    pub fn written(&mut self) -> &mut [T] {
        &mut self.items[..self.tally.kept as usize]
    }

    /// The unused rest of the segment, for a kernel to fill before [`advance`](Self::advance).
    #[inline]
    pub fn spare(&mut self) -> &mut [T] {
        &mut self.items[self.tally.kept as usize..]
    }

    /// Keeps the first `count` items of [`spare`](Self::spare).
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.tally.kept += count.min(self.spare().len()) as u32;
    }
}

impl<E: Environment> JobDef<E> {
    /// Each chunk appends to its own segment of `list`.
    pub fn appends<T>(self, list: ChunkList<T>) -> Self {
        self.writes_chunks(list.items, list.per_chunk).writes_chunks(list.tallies, 1)
    }

    /// Every chunk may read all of `list`.
    pub fn reads_list<T>(self, list: ChunkList<T>) -> Self {
        self.reads(list.items).reads(list.tallies)
    }
}
