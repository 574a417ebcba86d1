//! `throng los`: line of sight between pairs of points.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Context;
use throng::fields::{Field, FieldAnswer, FieldQuery, SourceId};
use throng::{Blocker, KernelTable, Level, Ray, RayPhysics, Vec3};
use throng_bake::fields::read_field;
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
    #[arg(long, value_name = "FILE", required_unless_present = "field")]
    level: Option<PathBuf>,
    /// A baked field, which answers for pairs that start at one of its sources
    #[arg(long, value_name = "FILE")]
    field: Option<PathBuf>,
    /// Leave the field's doubtful pairs to a ray, even if it was not baked with --hybrid
    #[arg(long, requires = "field")]
    hybrid: bool,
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
    let load = |path| anyhow::Ok(Geometry::from(args.import.load(path)?).level()?);
    let level = args.level.as_deref().map(load).transpose()?;
    let mut field = args.field.as_deref().map(read_field).transpose()?;
    if let Some((field, path)) = field.as_mut().zip(args.field.as_ref()) {
        let checked = level.as_ref().map_or(Ok(()), |level| field.check_level(level));
        checked.with_context(|| path.display().to_string())?;
        field.set_hybrid(args.hybrid || field.is_hybrid());
    }

    let mut answers = vec![FieldAnswer::Undecided; rays.len()];
    let threads = args.threads.count();
    for _ in 0..args.repeat {
        in_batches(threads, &rays, &mut answers, |rays, answers| {
            answer(field.as_ref(), level.as_ref(), &kernels, black_box(rays), answers);
        });
    }
    let line = |answer: &FieldAnswer| match answer {
        FieldAnswer::Clear => b"1\n",
        FieldAnswer::Blocked => b"0\n",
        FieldAnswer::Undecided => b"?\n",
    };
    console::print(|out| answers.iter().try_for_each(|answer| out.write_all(line(answer))))
}

/// Asks the field, and then the level about what is left.
fn answer(
    field: Option<&Field>,
    level: Option<&Level>,
    kernels: &KernelTable,
    rays: &[Ray],
    answers: &mut [FieldAnswer],
) {
    let trace = |level: &Level, rays: &[Ray]| {
        let mut blockers = vec![Blocker::NONE; rays.len()];
        level.rays(kernels).any_hits(rays, &mut blockers);
        blockers
            .into_iter()
            .map(|blocker| if blocker.is_blocked() { FieldAnswer::Blocked } else { FieldAnswer::Clear })
    };
    match (field, level) {
        (Some(field), _) => {
            let query = |ray: &Ray| FieldQuery {
                source: field.source_at(ray.from).unwrap_or(SourceId::NONE),
                target: ray.to,
            };
            // The lengths are equal, so this cannot fail.
            let _ = field.query(kernels, &rays.iter().map(query).collect::<Vec<_>>(), answers);
            let Some(level) = level else { return };
            let left: Vec<usize> =
                (0..rays.len()).filter(|&i| answers[i] == FieldAnswer::Undecided).collect();
            let traced = trace(level, &left.iter().map(|&i| rays[i]).collect::<Vec<_>>());
            left.into_iter().zip(traced).for_each(|(i, traced)| answers[i] = traced);
        }
        (None, Some(level)) => {
            answers.iter_mut().zip(trace(level, rays)).for_each(|(answer, traced)| *answer = traced)
        }
        (None, None) => {}
    }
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
