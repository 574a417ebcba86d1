//! Scratch arenas: what a take gives, and who gets which arena.
#![allow(unsafe_code)]

use std::alloc::{self, GlobalAlloc, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};

use throng_runtime::{
    ARENA_BYTES, Arena, Executor, Graph, JobFailure, Layout, Run, RunOptions, RunReport, Serial, Store,
    Threaded,
};

type JobDef = throng_runtime::JobDef<()>;

/// Refuses to hold more than `limit` bytes.
struct Budget {
    limit: usize,
    held: AtomicUsize,
    most: AtomicUsize,
}

fn budget(limit: usize) -> Arc<Budget> {
    Arc::new(Budget { limit, held: AtomicUsize::new(0), most: AtomicUsize::new(0) })
}

// SAFETY: what is not refused goes to the system's allocator.
unsafe impl GlobalAlloc for Budget {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        let add = |held| Some(held + layout.size()).filter(|&held| held <= self.limit);
        let Ok(held) = self.held.fetch_update(Relaxed, Relaxed, add) else { return std::ptr::null_mut() };
        self.most.fetch_max(held + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: alloc::Layout) {
        self.held.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// A thread for each of these worker numbers.
struct Numbered(&'static [u32]);

impl Executor for Numbered {
    fn execute(&self, run: &Run<'_>) {
        std::thread::scope(|scope| {
            self.0.iter().for_each(|&worker| _ = scope.spawn(move || run.work(worker)))
        });
    }
}

fn layout(arenas: u32) -> Layout {
    let mut layout = Layout::new();
    layout.set_arenas(arenas);
    layout
}

fn run(store: &mut Store, job: JobDef, executor: &dyn Executor) -> Result<RunReport, JobFailure> {
    Graph::compile(vec![job], store).unwrap().run(store, &(), executor, RunOptions::default())
}

/// Four chunks that all hold a whole arena at one moment, and fail if two share a byte.
fn crowd() -> JobDef {
    let barrier = Barrier::new(4);
    JobDef::new("crowd").chunked(
        |_, _| 4,
        move |job, _| {
            let bytes = job.arena().take_dirty::<u8>(ARENA_BYTES);
            bytes.fill(job.chunk() as u8);
            barrier.wait();
            assert!(bytes.iter().all(|&byte| byte == job.chunk() as u8));
        },
    )
}

#[test]
fn takes_are_aligned_and_apart_wherever_the_bytes_start() {
    for skip in 0..64 {
        let mut bytes = [0xAB; 64 + 4 * 64];
        let mut arena = Arena::new(&mut bytes[skip..skip + 4 * 64]);
        let zeroed = arena.take::<u8>(3);
        let dirty = arena.take_one_dirty::<[u16; 2]>();
        let one = arena.take_one::<u64>();
        assert_eq!((&*zeroed, *dirty, *one), (&[0; 3][..], [0xABAB; 2], 0));
        assert_eq!(zeroed.as_ptr().addr() % 64, 0);
        assert_eq!(dirty.as_ptr().addr(), zeroed.as_ptr().addr() + 64);
    }
    assert!(Arena::new(&mut [0; 5][1..]).take::<u64>(0).is_empty());
}

#[test]
fn a_callees_takes_are_released() {
    let mut bytes = [0; 1024];
    let mut arena = Arena::new(&mut bytes);
    let kept = arena.take::<u32>(17);
    let before = arena.remaining();
    arena.reborrow().take::<u8>(before).fill(7);
    assert_eq!(arena.remaining(), before);
    assert_eq!(kept, [0; 17]);
    assert_eq!(arena.take_dirty::<u8>(2), [7; 2]);
    assert_eq!(Arena::bytes_for::<u32>(17), 128);
}

#[test]
fn misuse_fails_the_frame_and_frees_the_arena() {
    let mut store = Store::new(layout(1), None).unwrap();
    let cases = [
        (JobDef::new("a").once(|job, _| _ = job.arena().take::<u8>(ARENA_BYTES + 1)), "131072 bytes left"),
        (JobDef::new("b").once(|job, _| _ = job.arena().take::<u64>(usize::MAX)), "of `u64`"),
        (JobDef::new("c").once(|job, _| _ = [job.arena(), job.arena()]), "twice"),
    ];
    for (job, message) in cases {
        assert!(run(&mut store, job, &Serial).unwrap_err().message.contains(message));
    }
    let fine = JobDef::new("fine").chunked(|job, _| job.arena().remaining() / 1024, |job, _| _ = job.arena());
    assert_eq!(run(&mut store, fine, &Serial), Ok(RunReport::default()));
}

#[test]
fn chunks_never_share_or_wait_whatever_their_workers_numbers() {
    for workers in [&[0, 1, 2, 3], &[7; 4], &[u32::MAX, 0, 4, 1 << 31]] {
        for arenas in 0..=5 {
            let allocator = budget(usize::MAX);
            let mut store = Store::new(layout(arenas), Some(allocator.clone())).unwrap();
            let report = run(&mut store, crowd(), &Numbered(workers)).unwrap();
            let missing = 4u32.saturating_sub(arenas);
            assert_eq!([report.temporary_arenas, report.missing_arenas], [missing; 2]);
            assert_eq!(allocator.most.load(Relaxed), arenas.max(4) as usize * ARENA_BYTES);
            assert_eq!(allocator.held.load(Relaxed), store.layout().allocated_bytes());
        }
    }
}

#[test]
fn only_a_chunk_that_asks_needs_an_arena() {
    let mut store = Store::new(layout(0), None).unwrap();
    let job = JobDef::new("some").chunked(|_, _| 10, |job, _| _ = (job.chunk() < 3).then(|| job.arena()));
    let report = run(&mut store, job, &Serial).unwrap();
    assert_eq!([report.temporary_arenas, report.missing_arenas], [3, 1]);
}

#[test]
fn an_exact_budget_stops_growth_but_not_the_frame() {
    let mut store = Store::new(layout(1), Some(budget(2 * ARENA_BYTES))).unwrap();
    assert!(store.grow(layout(3)).is_err());
    assert_eq!(store.layout().arenas(), 1);
    assert_eq!(store.reserve_arenas(4), 2);
    store.grow(layout(1)).unwrap();
    assert_eq!(store.layout().arenas(), 2);
    assert_eq!(run(&mut store, crowd(), &Numbered(&[0, 1, 2, 3])).unwrap().missing_arenas, 2);
}

#[test]
fn an_allocator_can_be_kept_from_the_workers() {
    let allocator = budget(usize::MAX);
    let mut store = Store::new(layout(1), Some(allocator.clone())).unwrap();
    store.keep_allocator_out_of_frames();
    assert_eq!(run(&mut store, crowd(), &Numbered(&[0, 1, 2, 3])).unwrap().temporary_arenas, 3);
    assert_eq!(allocator.most.load(Relaxed), ARENA_BYTES);
}

#[test]
fn arenas_are_scratch() {
    let mut store = Store::new(layout(2), None).unwrap();
    store.fill_scratch(0xCD);
    let job = JobDef::new("look").once(|job, _| assert_eq!(job.arena().take_dirty::<u8>(9), [0xCD; 9]));
    run(&mut store, job, &Serial).unwrap();
    assert_eq!(store.hash(), Store::new(layout(0), None).unwrap().hash());
}

#[test]
fn the_built_in_executors_hint_their_threads() {
    assert_eq!(Serial.worker_hint(), 1);
    assert_eq!(Threaded::with_threads(5).at_most(3).worker_hint(), 3);
}
