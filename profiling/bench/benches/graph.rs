//! The cost of scheduling: 12 stages of 8 chunks on two threads, beside rayon.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use rayon::prelude::*;
use throng_runtime::{Executor, Graph, JobDef, Layout, RunOptions, Serial, Store, Threaded};

const STAGES: usize = 12;
const CHUNKS: usize = 8;

fn busy_for(time: Duration) {
    if !black_box(time).is_zero() {
        let start = Instant::now();
        while start.elapsed() < time {}
    }
}

fn chain(store: &Store, chunk_time: Duration) -> Graph<()> {
    let stage = |index: usize| {
        let job = JobDef::new(index.to_string()).chunked(|_, _| CHUNKS, move |_, _| busy_for(chunk_time));
        index.checked_sub(1).into_iter().fold(job, |job, before| job.after(before.to_string()))
    };
    Graph::compile((0..STAGES).map(stage).collect(), store).expect("a chain has no cycle")
}

fn schedule(criterion: &mut Criterion) {
    let mut store = Store::new(Layout::new(), None).expect("an empty store");
    let threaded = Threaded::with_threads(2);
    let rayon = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads");
    for (name, chunk_time) in [("empty", Duration::ZERO), ("10us", Duration::from_micros(10))] {
        let mut group = criterion.benchmark_group(format!("graph/{name}"));
        let mut graph = chain(&store, chunk_time);
        for (name, executor) in [("serial", &Serial as &dyn Executor), ("two_threads", &threaded)] {
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    graph.run(&mut store, &(), executor, RunOptions::default()).expect("no job panics")
                });
            });
        }
        let stages =
            || (0..STAGES).for_each(|_| (0..CHUNKS).into_par_iter().for_each(|_| busy_for(chunk_time)));
        // One entry into the pool a frame, as a game's main thread would make.
        group.bench_function("rayon_two_threads", |bencher| bencher.iter(|| rayon.install(stages)));
    }
}

criterion_group!(benches, schedule);
criterion_main!(benches);
