//! Model checks of the schedule and the gate, under every interleaving that loom explores:
//! `RUSTFLAGS="--cfg throng_loom" cargo test -p throng-runtime --lib --no-default-features`.
//!
//! Each chunk writes a cell of its own and reads those of the jobs before it, so loom reports a
//! missing happens-before edge as a data race.
#![allow(unsafe_code)]

use alloc::vec::Vec;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;

use super::gate::Gate;
use crate::graph::schedule::{Schedule, Work};
use crate::{JobId, Run};

struct Cells {
    after: Vec<Vec<JobId>>,
    /// For each job and chunk, how often it has run.
    runs: Vec<Vec<UnsafeCell<u32>>>,
    failing: Option<(JobId, u32)>,
}

// SAFETY: loom checks every access to the cells.
unsafe impl Sync for Cells {}

impl Cells {
    fn runs_of(&self, job: JobId) -> Vec<u32> {
        // SAFETY: loom checks the access.
        self.runs[job.index()].iter().map(|cell| cell.with(|runs| unsafe { *runs })).collect()
    }

    fn assert_predecessors_ran(&self, job: JobId) {
        for &before in &self.after[job.index()] {
            assert!(self.runs_of(before).iter().all(|&runs| runs == 1));
            self.assert_predecessors_ran(before);
        }
    }

    fn assert_all_ran_once(&self) {
        assert!((0..self.runs.len() as u32).flat_map(|job| self.runs_of(JobId(job))).all(|runs| runs == 1));
    }
}

impl Work for Cells {
    fn open(&self, job: JobId) -> Option<u32> {
        self.assert_predecessors_ran(job);
        Some(self.runs[job.index()].len() as u32)
    }

    fn run(&self, job: JobId, chunk: u32, _: u32, _: u32) -> bool {
        self.assert_predecessors_ran(job);
        // SAFETY: loom checks the access.
        self.runs[job.index()][chunk as usize].with_mut(|runs| unsafe { *runs += 1 });
        self.failing != Some((job, chunk))
    }

    fn close(&self, job: JobId, _: u32, _: u32) {
        assert!(self.runs_of(job).iter().all(|&runs| runs == 1));
    }
}

struct Frame {
    schedule: Schedule,
    cells: Cells,
}

impl Frame {
    /// Each job is its chunk count and its predecessors.
    fn begin(jobs: &[(usize, &[u32])], failing: Option<(JobId, u32)>) -> Self {
        let after: Vec<Vec<JobId>> =
            jobs.iter().map(|job| job.1.iter().map(|&id| JobId(id)).collect()).collect();
        let runs = jobs.iter().map(|job| (0..job.0).map(|_| UnsafeCell::new(0)).collect()).collect();
        let mut schedule = Schedule::new(&after.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let cells = Cells { after, runs, failing };
        schedule.begin(&cells);
        Self { schedule, cells }
    }

    fn run(&self) -> Run<'_> {
        Run { schedule: &self.schedule, work: &self.cells, jobs: &[], profiler: None }
    }
}

fn model(check: impl Fn() + Sync + Send + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(check);
}

fn on_two_workers(frame: Frame, after_own_work: impl FnOnce(&Frame)) -> Arc<Frame> {
    let frame = Arc::new(frame);
    let theirs = Arc::clone(&frame);
    let helper = thread::spawn(move || theirs.run().work(1));
    frame.run().work(0);
    after_own_work(&frame);
    helper.join().unwrap();
    frame
}

#[test]
fn a_chain_runs_each_chunk_once_and_in_order() {
    model(|| {
        _ = on_two_workers(Frame::begin(&[(2, &[]), (2, &[0])], None), |frame| {
            frame.cells.assert_all_ran_once()
        })
    });
}

#[test]
fn a_join_waits_for_both_branches_through_an_empty_job() {
    let jobs: &[(usize, &[u32])] = &[(1, &[]), (1, &[]), (0, &[1]), (1, &[0, 2])];
    model(|| _ = on_two_workers(Frame::begin(jobs, None), |frame| frame.cells.assert_all_ran_once()));
}

#[test]
fn a_failure_frees_every_worker_and_stops_what_follows() {
    model(|| {
        let frame = on_two_workers(Frame::begin(&[(2, &[]), (1, &[0])], Some((JobId(0), 1))), |_| {});
        assert!(frame.schedule.is_aborted());
        assert_eq!(frame.cells.runs_of(JobId(1)), [0]);
    });
}

#[test]
fn a_host_that_pushes_chunks_finds_the_next_job_open() {
    model(|| {
        let frame = Arc::new(Frame::begin(&[(2, &[]), (1, &[0])], None));
        let theirs = Arc::clone(&frame);
        let helper = thread::spawn(move || assert!(theirs.run().run_chunk(JobId(0), 1)));
        assert!(frame.run().run_chunk(JobId(0), 0));
        helper.join().unwrap();
        assert_eq!(frame.run().chunk_count(JobId(1)), Some(1));
        assert!(frame.run().run_chunk(JobId(1), 0));
        frame.cells.assert_all_ran_once();
    });
}

/// The helper may arrive before, during or after either frame. Each frame is freed once it has been
/// lent, so a helper that outstayed the gate would race with the check or touch freed atomics.
#[test]
fn no_helper_is_inside_once_the_gate_has_shut() {
    model(|| {
        let gate = Arc::new(Gate::new());
        let theirs = Arc::clone(&gate);
        let helper = thread::spawn(move || theirs.help());
        for _ in 0..2 {
            let frame = Frame::begin(&[(2, &[])], Some((JobId(0), 0)));
            let run = frame.run();
            assert!(gate.lend(&run, || run.work(0)));
            // The failure ends the owner's work early, so only the gate orders these reads.
            assert_eq!(frame.cells.runs_of(JobId(0))[0], 1);
        }
        helper.join().unwrap();
    });
}
