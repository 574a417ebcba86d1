//! Executors: order, overlap, panics and shared pools. Waits have time-outs only so that a fault
//! fails instead of hanging.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use throng_runtime::bevy_tasks::TaskPoolBuilder;
use throng_runtime::{
    Executor, Graph, JobId, Layout, Profiler, Progress, Run, RunOptions, Serial, Store, Threaded, Zone,
    ZoneToken,
};

type JobDef = throng_runtime::JobDef<()>;

const PATIENCE: Duration = Duration::from_secs(120);

fn empty_store() -> Store {
    Store::new(Layout::new(), None).unwrap()
}

/// Runs the jobs in a random order, and asks for many that are not ready.
struct Careless(u64);

impl Executor for Careless {
    fn execute(&self, run: &Run<'_>) {
        let mut rng = fastrand::Rng::with_seed(self.0);
        while !run.is_over() {
            run.run_chunk(JobId(rng.u32(..run.jobs().len() as u32 + 1)), 0);
        }
        assert_eq!(run.try_run(0), Progress::Over);
    }
}

struct Idle;

impl Executor for Idle {
    fn execute(&self, _: &Run<'_>) {}
}

/// Each job adds its predecessors' totals to its own elements, so any wrong order changes the hash.
fn random_graph(seed: u64) -> (Store, Graph<()>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut layout = Layout::new();
    let buffers: Vec<_> =
        (0..40).map(|job| layout.state::<u64>(format!("b{job}"), rng.usize(..50))).collect();
    let store = Store::new(layout, None).unwrap();
    let jobs = buffers.iter().enumerate().map(|(index, &own)| {
        let inputs: Vec<_> = (0..index).filter(|_| rng.u8(..8) == 0).map(|job| (job, buffers[job])).collect();
        let job = inputs.iter().fold(JobDef::new(index.to_string()), |job, &(before, buffer)| {
            job.after(before.to_string()).reads(buffer)
        });
        let chunks = store.get(own).len().div_ceil(7);
        job.writes_chunks(own, 7).chunked(
            move |_, _| chunks,
            move |job, _| {
                let sum =
                    inputs.iter().flat_map(|input| job.read(input.1)).fold(1, |a: u64, b| a.wrapping_add(*b));
                job.write(own).iter_mut().for_each(|value| *value = value.wrapping_mul(31).wrapping_add(sum));
            },
        )
    });
    let graph = Graph::compile(jobs.collect(), &store).unwrap();
    (store, graph)
}

fn hash_after_frames(seed: u64, executor: &dyn Executor) -> u64 {
    let (mut store, mut graph) = random_graph(seed);
    (0..20).for_each(|_| _ = graph.run(&mut store, &(), executor, RunOptions::default()).unwrap());
    store.hash()
}

#[test]
fn every_executor_gives_the_serial_result() {
    let pools = [1, 2, 3, 8].map(Threaded::with_threads);
    assert_eq!(pools.each_ref().map(Threaded::threads), [1, 2, 3, 8]);
    for seed in 0..10 {
        let expected = hash_after_frames(seed, &Serial);
        assert_ne!(expected, random_graph(seed).0.hash());
        pools.iter().for_each(|pool| assert_eq!(hash_after_frames(seed, pool), expected));
        assert_eq!(hash_after_frames(seed, &Careless(seed)), expected);
        assert_eq!(hash_after_frames(seed, &Idle), expected);
    }
}

#[test]
fn two_threads_can_share_one_executor() {
    let pool = Threaded::with_threads(3);
    let expected = hash_after_frames(1, &Serial);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(hash_after_frames(1, &pool), expected)));
        }
    });
}

#[test]
fn independent_branches_overlap() {
    let [(to_left, left_inbox), (to_right, right_inbox)] = [mpsc::channel(), mpsc::channel()];
    let branch = |name: &str, outbox: mpsc::Sender<()>, inbox: mpsc::Receiver<()>| {
        let inbox = Mutex::new(inbox);
        JobDef::new(name).once(move |_, _| {
            outbox.send(()).unwrap();
            inbox.lock().unwrap().recv_timeout(PATIENCE).expect("the other branch runs at the same time");
        })
    };
    let mut store = empty_store();
    let jobs = vec![branch("left", to_right, left_inbox), branch("right", to_left, right_inbox)];
    let mut graph = Graph::compile(jobs, &store).unwrap();
    assert!(graph.run(&mut store, &(), &Threaded::with_threads(2), RunOptions::default()).is_ok());
}

#[test]
fn a_pool_that_is_busy_with_something_else_does_not_stall_frames() {
    let pool = TaskPoolBuilder::new().num_threads(1).build();
    let [(started, has_started), (release, released)] = [mpsc::channel(), mpsc::channel()];
    let long_task = pool.spawn(async move {
        started.send(()).unwrap();
        released.recv_timeout(PATIENCE).is_ok()
    });
    has_started.recv_timeout(PATIENCE).unwrap();
    assert_eq!(hash_after_frames(2, &Threaded::new(&pool)), hash_after_frames(2, &Serial));
    release.send(()).unwrap();
    assert!(throng_runtime::bevy_tasks::block_on(long_task), "the frames ended before the long task did");
}

#[derive(Default)]
struct Ledger(Mutex<Vec<(String, i32, u32)>>);

impl Profiler for Ledger {
    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        self.0.lock().unwrap().push((zone.job.name.clone(), 1, 0));
        ZoneToken(zone.chunk.into())
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        let change = if token == ZoneToken(zone.chunk.into()) { -1 } else { 0 };
        self.0.lock().unwrap().push((zone.job.name.clone(), change, items));
    }
}

#[test]
fn every_job_has_a_zone_with_its_items_even_with_no_chunks() {
    let mut store = empty_store();
    let jobs = vec![JobDef::new("idle"), JobDef::new("busy").after("idle").once(|job, _| job.set_items(9))];
    let ledger = Ledger::default();
    let mut options = RunOptions::default();
    options.profiler = Some(&ledger);
    Graph::compile(jobs, &store).unwrap().run(&mut store, &(), &Serial, options).unwrap();
    let expected = [("idle", 1, 0), ("idle", -1, 0), ("busy", 1, 0), ("busy", -1, 9)];
    assert_eq!(
        *ledger.0.lock().unwrap(),
        expected.map(|(name, change, items)| (name.to_string(), change, items))
    );
}

#[test]
fn a_panic_reaches_the_caller_closes_its_zone_and_skips_what_follows() {
    for threads in [1, 2, 8] {
        let pool = Threaded::with_threads(threads);
        let ledger = Ledger::default();
        let mut store = empty_store();
        let [bad_chunk, follower_runs] = [0, 0].map(|value| Arc::new(AtomicU32::new(value)));
        let bad = bad_chunk.clone();
        let runs = follower_runs.clone();
        let risky = JobDef::new("risky").chunked(
            |_, _| 16,
            move |job, _| {
                if job.chunk() as u32 == bad.load(Relaxed) {
                    std::panic::resume_unwind(Box::new("boom"));
                }
            },
        );
        let follower =
            JobDef::new("follower").after("risky").once(move |_, _| _ = runs.fetch_add(1, Relaxed));
        let mut graph = Graph::compile(vec![risky, follower], &store).unwrap();
        let mut options = RunOptions::default();
        options.profiler = Some(&ledger);
        for chunk in 0..16 {
            bad_chunk.store(chunk, Relaxed);
            let failure = graph.run(&mut store, &(), &pool, options).unwrap_err();
            assert_eq!((&*failure.job, &*failure.message), ("risky", "boom"));
        }
        assert_eq!(follower_runs.load(Relaxed), 0);
        assert_eq!(ledger.0.lock().unwrap().iter().map(|entry| entry.1).sum::<i32>(), 0);
        bad_chunk.store(99, Relaxed);
        graph.run(&mut store, &(), &pool, options).unwrap();
        assert_eq!(follower_runs.load(Relaxed), 1);
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
#[allow(unsafe_code)]
fn flushing_denormals_is_noticed() {
    const FLUSH_TO_ZERO: u32 = 1 << 15;
    const DENORMALS_ARE_ZERO: u32 = 1 << 6;
    const DEFAULT: u32 = 0x1f80;
    let mut store = empty_store();
    let mut graph = Graph::compile(vec![JobDef::new("any").once(|_, _| {})], &store).unwrap();
    for mode in [FLUSH_TO_ZERO, DENORMALS_ARE_ZERO, 0] {
        // SAFETY: this changes only how this thread treats denormals, and the last turn puts it back.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &(DEFAULT | mode)) };
        let report = graph.run(&mut store, &(), &Serial, RunOptions::default()).unwrap();
        assert_eq!(report.denormals_flushed, mode != 0);
    }
}
