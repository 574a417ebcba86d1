//! The profilers, driven by real graphs and worlds.

mod allocation;
mod chrome;
mod frame_stats;
mod inner_zones;
mod ledger;
mod memory;
mod zones;

use throng_runtime::{Executor, Graph, JobDef, Layout, Profiler, RunOptions, Store};

/// A graph with no buffers.
struct Frames {
    store: Store,
    graph: Graph<()>,
}

impl Frames {
    fn of(jobs: Vec<JobDef<()>>) -> Self {
        let store = Store::new(Layout::new(), None).unwrap();
        Self { graph: Graph::compile(jobs, &store).unwrap(), store }
    }

    fn run(&mut self, executor: &dyn Executor, profiler: &dyn Profiler) {
        let mut options = RunOptions::default();
        options.profiler = Some(profiler);
        self.graph.run(&mut self.store, &(), executor, options).unwrap();
    }
}

/// Each chunk reports 10 items.
fn chunks(name: &str, count: usize) -> JobDef<()> {
    JobDef::new(name).chunked(move |_, _| count, |job, _| job.set_items(10))
}
