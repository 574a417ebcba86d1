//! `throng los`: line of sight between pairs of points.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Mutex;

use throng::{Blocker, Ray, RayPhysics, Vec3};
use throng_bake::import::read_pairs;
use throng_scenes::Geometry;

use crate::{console, flags};

/// Rays that a thread takes at a time.
const BATCH: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// A CSV file of ax,ay,az,bx,by,bz in metres, with an optional header
    #[arg(long, value_name = "CSV")]
    pairs: PathBuf,
    /// An OBJ, glTF or GLB file
    #[arg(long, value_name = "FILE")]
    level: PathBuf,
    #[command(flatten)]
    import: flags::Import,
    /// Trace the whole set this many times, uncached, and print it once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    threads: flags::Threads,
    #[command(flatten)]
    simd: flags::Simd,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let kernels = args.simd.kernels()?;
    let pairs = read_pairs(&args.pairs)?;
    console::warn_about(&args.pairs, &pairs.warnings);
    let rays: Vec<Ray> =
        pairs.rows.iter().map(|row| Ray::new(Vec3::from_slice(row), Vec3::from_slice(&row[3..]))).collect();
    let level = Geometry::from(args.import.load(&args.level)?).level()?;

    let mut blockers = vec![Blocker::NONE; rays.len()];
    let threads = args.threads.count();
    for _ in 0..args.repeat {
        in_batches(threads, &rays, &mut blockers, |rays, blockers| {
            // An answer left in place would serve as a hint.
            blockers.fill(Blocker::NONE);
            level.rays(&kernels).any_hits(black_box(rays), blockers);
        });
    }
    console::print(|out| {
        blockers
            .iter()
            .try_for_each(|blocker| out.write_all(if blocker.is_blocked() { b"0\n" } else { b"1\n" }))
    })
}

/// Shares batches of rays, each with its answers, among the calling thread and helpers.
fn in_batches<A: Send>(
    threads: usize,
    rays: &[Ray],
    answers: &mut [A],
    trace: impl Fn(&[Ray], &mut [A]) + Sync,
) {
    let batches = Mutex::new(rays.chunks(BATCH).zip(answers.chunks_mut(BATCH)));
    let next = || batches.lock().ok()?.next();
    let work = || std::iter::from_fn(next).for_each(|(rays, answers)| trace(rays, answers));
    std::thread::scope(|scope| {
        for _ in 1..threads.min(rays.len().div_ceil(BATCH)) {
            // If no thread can be had, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}
