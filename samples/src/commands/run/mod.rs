//! `throng run`: simulates a scene and reports on it.

mod logs;
mod page;
mod profile;
mod report;

use std::collections::BTreeSet;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use throng::{Executor, Serial, Threaded, World};

use self::logs::{EventLog, MovementLog, Trace};
use self::page::PageFlags;
use self::profile::ProfileFlags;
use self::report::Report;
use crate::output::Files;
use crate::scene_flags::SceneFlags;
use crate::{console, flags};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneFlags,
    /// Frames to simulate
    #[arg(long, value_name = "N", default_value_t = 600)]
    frames: u64,
    #[command(flatten)]
    threads: flags::Threads,
    #[command(flatten)]
    simd: flags::Simd,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Write every agent's feet after every frame, as CSV
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write the sight events, as CSV
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the movement events, as CSV
    #[arg(long, value_name = "FILE")]
    movement_events: Option<PathBuf>,
    #[command(flatten)]
    page: PageFlags,
    #[command(flatten)]
    profile: ProfileFlags,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let kernels = args.simd.kernels()?;
    let mut files = Files::default();
    let scene = args.scene.load(&mut files)?;
    let mut trace = args.trace.as_ref().map(|path| Trace::new(files.create("--trace", path)?)).transpose()?;
    let mut events =
        args.events.as_ref().map(|path| EventLog::new(files.create("--events", path)?)).transpose()?;
    let mut movement_events = (args.movement_events.as_ref())
        .map(|path| MovementLog::new(files.create("--movement-events", path)?))
        .transpose()?;
    let page_file = args.page.create(&mut files)?;
    let profile = args.profile.prepare(&mut files)?;

    let mut simulation = args.scene.start(scene)?;
    simulation.world_mut().set_kernels(kernels);
    let threads = args.threads.count();
    let executor: Box<dyn Executor> =
        if threads == 1 { Box::new(Serial) } else { Box::new(Threaded::with_threads(threads)) };
    let mut page =
        page_file.map(|file| args.page.start(file, &args.scene, &simulation, args.frames)).transpose()?;
    let mut profile = profile.start(&mut simulation, page.is_some());

    // It shows only on a terminal.
    let progress = ProgressBar::new(args.frames)
        .with_style(ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta}")?);
    let mut overflowed = BTreeSet::new();
    for frame in 0..args.frames {
        simulation.step(&*executor)?;
        trace.as_mut().map_or(Ok(()), |trace| trace.record(frame, &simulation))?;
        events.as_mut().map_or(Ok(()), |events| events.record(frame, simulation.world()))?;
        movement_events.as_mut().map_or(Ok(()), |events| events.record(frame, simulation.world()))?;
        warn_of_new_overflows(simulation.world(), frame, &mut overflowed, &progress);
        page.as_mut().map_or(Ok(()), |page| page.record(simulation.world(), &profile.recorder))?;
        profile.after_frame(&simulation);
        progress.inc(1);
    }
    progress.finish_and_clear();
    trace.map_or(Ok(()), Trace::finish)?;
    events.map_or(Ok(()), EventLog::finish)?;
    movement_events.map_or(Ok(()), MovementLog::finish)?;

    let report = Report {
        scene: args.scene.name(),
        world: simulation.world(),
        threads,
        times: profile.recorder.summary(),
    };
    profile.finish()?;
    page.map_or(Ok(()), |page| page.finish(&report))?;
    if args.json { console::print_json(&report.json()) } else { console::print(|out| report.write(out)) }
}

fn warn_of_new_overflows(
    world: &World,
    frame: u64,
    seen: &mut BTreeSet<&'static str>,
    progress: &ProgressBar,
) {
    world.overflows(|overflow| {
        if seen.insert(overflow.what) {
            progress.suspend(|| console::warn(format_args!("frame {frame}: {overflow}")));
        }
    });
}
