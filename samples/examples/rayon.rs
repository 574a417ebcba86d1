//! Runs the frame on a host's job system, here rayon, and checks that the bits do not change.
//!
//! `cargo run --release --example rayon`

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use throng::runtime::{JobId, Run};
use throng::{Executor, Serial, Threaded};
use throng_scenes::Courtyard;

struct OnRayon(rayon::ThreadPool);

impl Executor for OnRayon {
    fn execute(&self, run: &Run<'_>) {
        let waiting: Vec<_> = run.jobs().iter().map(|job| AtomicUsize::new(job.after.len())).collect();
        self.0.scope(|scope| {
            for (job, _) in (0..).zip(run.jobs()).filter(|(_, job)| job.after.is_empty()) {
                spawn_job(scope, run, &waiting, JobId(job));
            }
        });
    }
}

/// Runs a job's chunks, then spawns each job that was waiting for this one alone.
fn spawn_job<'a>(scope: &rayon::Scope<'a>, run: &'a Run<'_>, waiting: &'a [AtomicUsize], job: JobId) {
    scope.spawn(move |scope| {
        // There is no count if an earlier job panicked.
        (0..run.chunk_count(job).unwrap_or(0)).into_par_iter().for_each(|_| {
            run.run_chunk(job, rayon::current_thread_index().unwrap_or(0) as u32);
        });
        for (next, _) in (0..).zip(run.jobs()).filter(|(_, next)| next.after.contains(&job)) {
            if waiting[next as usize].fetch_sub(1, Ordering::AcqRel) == 1 {
                spawn_job(scope, run, waiting, JobId(next));
            }
        }
    });
}

/// Fails a frame that its executor did not finish, which the world would otherwise finish itself.
struct Complete<E>(E);

impl<E: Executor> Executor for Complete<E> {
    fn execute(&self, run: &Run<'_>) {
        self.0.execute(run);
        assert!(run.is_over(), "the executor left chunks undone");
    }
}

fn main() -> Result<()> {
    let scene = Courtyard::default();
    let hash = scene.run(&Complete(OnRayon(rayon::ThreadPoolBuilder::new().num_threads(4).build()?)))?;
    ensure!(
        hash == scene.run(&Serial)? && hash == scene.run(&Threaded::with_threads(4))?,
        "the hashes differ"
    );
    println!("state hash {hash:016x}");
    Ok(())
}

#[test]
fn rayon_gives_the_built_in_hash() -> Result<()> {
    main()
}
