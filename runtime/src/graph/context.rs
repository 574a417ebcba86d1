//! What a running chunk can reach: the buffers that its job declared, and nothing else.
//!
//! Compiling has ordered every pair of jobs that conflict, so only the job's own chunks can touch
//! a buffer that it writes. This module keeps those chunks apart.
#![allow(unsafe_code)]

use core::cell::{Cell, OnceCell};
use core::marker::PhantomData;
use core::ops::Range;
use core::panic::Location;
use core::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};

use bytemuck::Pod;

use super::job::{Access, Mode};
use super::zones::{ChunkZone, ZoneGuard};
use crate::store::{ArenaClaim, ArenaOverflow};
use crate::{ARENA_BYTES, Arena, Buffer, Detail, FloatMode, Store, Table};

/// The most buffers that one job may declare.
pub(super) const MAX_ACCESSES: usize = 128;

/// Who runs a chunk, and where it reports.
pub(super) struct Worker<'a> {
    pub(super) number: u32,
    pub(super) float_mode: FloatMode,
    /// `None` without a profiler, and while the chunks are being counted.
    pub(super) zone: Option<&'a ChunkZone<'a>>,
    pub(super) arena_overflow: &'a ArenaOverflow,
}

/// One chunk's view of the store. Reaching for a buffer in a way that the job did not declare
/// panics, which fails the frame with a [`JobFailure`](crate::JobFailure).
pub struct JobContext<'a> {
    store: &'a Store,
    accesses: &'a [Access],
    /// For each buffer of the store, its place in `accesses`, or a place past the end.
    places: &'a [u8],
    /// `None` while the chunks are being counted, when nothing may be written.
    chunk: Option<u32>,
    /// One bit for each access whose `&mut` has been handed out.
    taken: Cell<u128>,
    items: Cell<u32>,
    failed: Cell<bool>,
    worker: Worker<'a>,
    arena: OnceCell<ArenaClaim>,
}

impl Drop for JobContext<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(claim) = self.arena.take() {
            self.store.release_arena(claim, self.worker.arena_overflow);
        }
    }
}

impl<'a> JobContext<'a> {
    /// # Safety
    /// While the context lives, no job that conflicts with `accesses` runs, and no other context has
    /// the same job and chunk. If `chunk` is given, [`check_ranges`](Self::check_ranges) has passed.
    pub(super) unsafe fn new(
        store: &'a Store,
        accesses: &'a [Access],
        places: &'a [u8],
        chunk: Option<u32>,
        worker: Worker<'a>,
    ) -> Self {
        Self {
            store,
            accesses,
            places,
            chunk,
            taken: Cell::new(0),
            items: Cell::new(0),
            failed: Cell::new(false),
            worker,
            arena: OnceCell::new(),
        }
    }

    /// Which chunk this is, from 0.
    #[inline]
    pub fn chunk(&self) -> usize {
        self.chunk.unwrap_or(0) as usize
    }

    /// This chunk's share of `0..len`, when each chunk takes `per_chunk`.
    #[inline]
    pub fn range(&self, per_chunk: usize, len: usize) -> Range<usize> {
        let start = self.chunk().saturating_mul(per_chunk);
        start.min(len)..start.saturating_add(per_chunk).min(len)
    }

    /// How many rows `table` has.
    #[inline]
    pub fn rows(&self, table: Table) -> usize {
        self.store.rows(table)
    }

    /// The mode that the thread had before this chunk, for calls back to the host.
    #[inline]
    pub fn host_float_mode(&self) -> FloatMode {
        self.worker.float_mode
    }

    /// Tells the profiler how many things this chunk worked on.
    #[inline]
    pub fn set_items(&self, items: usize) {
        self.items.set(items as u32);
    }

    pub(super) fn items(&self) -> u32 {
        self.items.get()
    }

    /// Fails the frame once this chunk returns, as a panic would, but without unwinding.
    pub fn fail(&self) {
        assert!(self.chunk.is_some(), "only a chunk can fail the frame");
        self.failed.set(true);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failed.get()
    }

    /// Opens a named zone inside this chunk, until the guard is dropped. Without a profiler it does nothing.
    ///
    /// ```
    /// # let job = throng_runtime::JobDef::<()>::new("audio").once(|job, _| {
    /// let zone = job.zone("audio.occlusion");
    /// zone.set_items(12);
    /// # });
    /// ```
    #[inline]
    #[track_caller]
    pub fn zone(&self, name: &'static str) -> ZoneGuard<'_> {
        self.zone_at(Detail::Phases, name)
    }

    /// As [`zone`](Self::zone), for a part that runs many times in a chunk. Only [`Detail::Blocks`] shows it.
    #[inline]
    #[track_caller]
    pub fn block_zone(&self, name: &'static str) -> ZoneGuard<'_> {
        self.zone_at(Detail::Blocks, name)
    }

    #[inline]
    #[track_caller]
    fn zone_at(&self, detail: Detail, name: &'static str) -> ZoneGuard<'_> {
        match self.worker.zone {
            Some(chunk) if chunk.detail >= detail => chunk.open_inner(name, Location::caller(), detail),
            _ => ZoneGuard::NONE,
        }
    }

    /// [`ARENA_BYTES`] of scratch, which are this chunk's until it ends. A chunk may ask once; it lends
    /// the arena on with [`Arena::reborrow`].
    ///
    /// It never waits. If all of the store's [arenas](crate::Layout::set_arenas) are in use, it allocates a
    /// temporary one, which the [`RunReport`](crate::RunReport) counts. That comes from the store's
    /// allocator, or from the global one if the store's refuses.
    #[track_caller]
    pub fn arena(&self) -> Arena<'_> {
        assert!(self.arena.get().is_none(), "the job asks for its arena twice");
        let Worker { number, arena_overflow, .. } = self.worker;
        let claim = self.arena.get_or_init(|| self.store.claim_arena(number, arena_overflow));
        // SAFETY: the claim is the sole right to these initialised bytes. It is made once, just above,
        // and is released only when the context, which the arena borrows, is dropped.
        Arena::new(unsafe { core::slice::from_raw_parts_mut(self.store.arena_start(claim), ARENA_BYTES) })
    }

    /// The whole of a buffer that the job [`reads`](crate::JobDef::reads).
    #[inline(always)]
    pub fn read<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        self.expect_read(buffer);
        self.store.get(buffer)
    }

    /// As [`read`](Self::read), with the [padding](crate::LANE_PADDING).
    #[inline]
    pub fn read_padded<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        self.expect_read(buffer);
        self.store.get_padded(buffer)
    }

    /// This chunk's part of a buffer that the job writes: all of it, its rows or its range, indexed
    /// from 0. A chunk may ask for each buffer once.
    #[allow(clippy::mut_from_ref)]
    pub fn write<T: Pod>(&self, buffer: Buffer<T>) -> &mut [T] {
        let (start, len, per_row) = self.store.raw_parts(buffer);
        let (place, rows) = match self.declared(buffer).filter(|_| self.chunk.is_some()) {
            Some((place, Mode::Write)) => (place, 0..usize::MAX),
            Some((place, Mode::Chunks { rows })) => (place, self.range(rows, usize::MAX)),
            Some((place, Mode::Ranges { offsets })) => {
                let offsets = &self.store.get(offsets)[self.chunk()..];
                (place, offsets[0] as usize..offsets[1] as usize)
            }
            _ => self.refuse(buffer, "writes it without having declared so"),
        };
        if self.taken.replace(self.taken.get() | 1 << place) & 1 << place != 0 {
            self.refuse(buffer, "asks to write it twice");
        }
        let [first, end] = [rows.start, rows.end].map(|row| row.saturating_mul(per_row).min(len));
        // SAFETY: `first..end` lies in the buffer. The ranges of different chunks are disjoint (a job
        // that writes a whole buffer has one chunk), and `taken` hands this chunk's out once.
        unsafe { core::slice::from_raw_parts_mut(start.add(first), end - first) }
    }

    /// The whole of a buffer that the job [`scatters`](crate::JobDef::scatters).
    pub fn scatter<T: Pod>(&self, buffer: Buffer<T>) -> Scatter<'_, T> {
        if !matches!((self.declared(buffer), self.chunk), (Some((_, Mode::Scatter)), Some(_))) {
            self.refuse(buffer, "scatters into it without having declared so");
        }
        // Atomics of two sizes must not race on one address.
        if !self.store.layout().buffers()[buffer.index()].holds::<T>() {
            self.refuse(buffer, "scatters into it as another type than its own");
        }
        let (start, len, _) = self.store.raw_parts(buffer);
        Scatter { start, len, buffer: PhantomData }
    }

    /// Panics unless every list of offsets gives `chunks` disjoint ranges.
    pub(super) fn check_ranges(&self, chunks: usize) {
        for access in self.accesses {
            if let Mode::Ranges { offsets } = access.mode
                && !self.store.get(offsets).get(..=chunks).is_some_and(<[u32]>::is_sorted)
            {
                self.refuse(offsets, "takes its ranges from it, but the offsets decrease or are too few");
            }
        }
    }

    #[inline(always)]
    fn declared<T>(&self, buffer: Buffer<T>) -> Option<(usize, Mode)> {
        let place = *self.places.get(buffer.index as usize)? as usize;
        Some((place, self.accesses.get(place)?.mode))
    }

    #[inline(always)]
    fn expect_read<T>(&self, buffer: Buffer<T>) {
        if !matches!(self.declared(buffer), Some((_, Mode::Read))) {
            self.refuse(buffer, "reads it without having declared so");
        }
    }

    #[cold]
    #[inline(never)]
    fn refuse<T>(&self, buffer: Buffer<T>, what: &str) -> ! {
        let name = self.store.layout().buffers().get(buffer.index as usize).map_or("?", |info| info.name());
        panic!("buffer `{name}`: the job {what}")
    }
}

/// A buffer that all chunks of a job may read and write at once, through relaxed atomics, which
/// cost what plain loads and stores do.
///
/// It is always memory-safe. It is deterministic if no element that one chunk writes is touched by another.
#[derive(Clone, Copy)]
pub struct Scatter<'a, T> {
    start: *mut T,
    len: usize,
    buffer: PhantomData<&'a [Cell<T>]>,
}

impl<'a, T: Pod> Scatter<'a, T> {
    const IN_WORDS: bool = align_of::<T>() >= 4;

    /// How many elements there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Reads an element. Panics past the end.
    #[inline]
    pub fn get(&self, index: usize) -> T {
        let mut value = T::zeroed();
        let bytes = bytemuck::bytes_of_mut(&mut value);
        if Self::IN_WORDS {
            let words = bytes.as_chunks_mut().0.iter_mut().zip(self.cells::<AtomicU32>(index));
            words.for_each(|(word, cell)| *word = cell.load(Relaxed).to_ne_bytes());
        } else {
            bytes
                .iter_mut()
                .zip(self.cells::<AtomicU8>(index))
                .for_each(|(byte, cell)| *byte = cell.load(Relaxed));
        }
        value
    }

    /// Writes an element. Panics past the end.
    #[inline]
    pub fn set(&self, index: usize, value: T) {
        let bytes = bytemuck::bytes_of(&value);
        if Self::IN_WORDS {
            let words = bytes.as_chunks().0.iter().zip(self.cells::<AtomicU32>(index));
            words.for_each(|(word, cell)| cell.store(u32::from_ne_bytes(*word), Relaxed));
        } else {
            bytes
                .iter()
                .zip(self.cells::<AtomicU8>(index))
                .for_each(|(byte, cell)| cell.store(*byte, Relaxed));
        }
    }

    /// One element, as the atomics `A` that `IN_WORDS` picks for `T`.
    #[inline]
    fn cells<A>(&self, index: usize) -> &'a [A] {
        assert!(index < self.len, "scatter index {index} is past the length {}", self.len);
        // SAFETY: the element is in the buffer and aligned for `A`, and while the job runs every
        // access to it is through atomics of this one size.
        unsafe { core::slice::from_raw_parts(self.start.add(index).cast(), size_of::<T>() / size_of::<A>()) }
    }
}

impl<'a> Scatter<'a, u32> {
    /// The elements as atomics, for updates whose order does not matter: add, or, min, max.
    #[inline]
    pub fn atomics(&self) -> &'a [AtomicU32] {
        // SAFETY: as in `cells`, for every element.
        unsafe { core::slice::from_raw_parts(self.start.cast(), self.len) }
    }
}
