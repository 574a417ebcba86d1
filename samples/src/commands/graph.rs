//! `throng graph`: the jobs of a frame and their order.

use std::io::{self, Write};

use serde_json::json;
use throng::{JobInfo, World, WorldDef};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Graphviz, Mermaid, or JSON with each job's reads and writes
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Json,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let world = World::new(&WorldDef::default())?;
    let jobs = world.jobs();
    match args.format {
        Format::Dot => console::print(|out| dot(jobs, out)),
        Format::Mermaid => console::print(|out| mermaid(jobs, out)),
        Format::Json => {
            let describe = |job: &JobInfo| {
                let after: Vec<&str> = job.after.iter().map(|id| jobs[id.index()].name.as_str()).collect();
                json!({ "name": job.name, "after": after, "reads": job.reads, "writes": job.writes, "chunked": job.chunked })
            };
            console::print_json(&json!({ "jobs": jobs.iter().map(describe).collect::<Vec<_>>() }))
        }
    }
}

/// From the earlier job to the later.
fn edges(jobs: &[JobInfo]) -> impl Iterator<Item = (usize, usize)> {
    jobs.iter()
        .enumerate()
        .flat_map(|(later, job)| job.after.iter().map(move |earlier| (earlier.index(), later)))
}

fn dot(jobs: &[JobInfo], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph frame {{\n    rankdir=LR;\n    node [shape=box];")?;
    jobs.iter().try_for_each(|job| writeln!(out, "    {:?};", job.name))?;
    edges(jobs)
        .try_for_each(|(from, to)| writeln!(out, "    {:?} -> {:?};", jobs[from].name, jobs[to].name))?;
    writeln!(out, "}}")
}

fn mermaid(jobs: &[JobInfo], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "flowchart LR")?;
    jobs.iter().enumerate().try_for_each(|(index, job)| writeln!(out, "    job{index}[\"{}\"]", job.name))?;
    edges(jobs).try_for_each(|(from, to)| writeln!(out, "    job{from} --> job{to}"))
}
