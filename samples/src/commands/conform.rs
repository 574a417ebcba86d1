//! `throng conform`: every kernel on every back end, against its reference.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::json;
use throng::{Backend, KernelTable, Serial};
use throng_kernels::conform::{self, Capture, Failure, Passed, Vectors};
use throng_scenes::{BUILTINS, SceneOptions, Simulation, builtin};

use crate::console;
use crate::output::Files;

/// The size and length of the runs whose kernel calls are captured.
const AGENTS: usize = 500;
const FRAMES: usize = 60;
const MAX_VECTORS_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Save the generated and the captured vectors, for a port in another language
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Replay saved vectors in place of the calls captured from the built-in scenes
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
}

/// One kernel on one back end.
struct Verdict {
    result: Result<Passed, Failure>,
    speed_up: Option<f64>,
}

struct KernelReport {
    name: &'static str,
    recorded: usize,
    verdicts: Vec<Verdict>,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let mut files = Files::default();
    files.reads(&args.vectors);
    let export = args.export.as_ref().map(|path| files.create("--export", path)).transpose()?;
    let recorded = match &args.vectors {
        Some(path) => {
            let read = || {
                anyhow::Ok(Vectors::from_bytes(&throng_bake::import::read_file(path, MAX_VECTORS_BYTES)?)?)
            };
            read().with_context(|| format!("--vectors {}", path.display()))?
        }
        None => capture()?,
    };
    let mut generated = Vectors::generate();
    let tables = Backend::available().map(KernelTable::new).collect::<Result<Vec<_>, _>>()?;
    let reports: Vec<_> = KernelTable::signatures()
        .map(|kernel| examine(kernel.name, &tables, &recorded, &generated))
        .collect();
    if let Some(mut file) = export {
        generated.append(recorded);
        file.write(|writer| std::io::Write::write_all(writer, &generated.to_bytes()))?;
        file.finish()?;
    }

    let verdicts = reports.iter().flat_map(|report| &report.verdicts);
    let failures: Vec<_> =
        verdicts.filter_map(|verdict| verdict.result.as_ref().err().map(Failure::to_string)).collect();
    if args.json {
        print_json(&tables, &reports, &failures)?
    } else {
        print_table(&tables, &reports)?
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// A sample of the calls that real frames make.
fn capture() -> anyhow::Result<Vectors> {
    let capture = Capture::default();
    for scene in BUILTINS {
        let mut simulation = Simulation::new(builtin(scene.name, &SceneOptions::default().agents(AGENTS))?)?;
        simulation.world_mut().set_kernels(capture.table(&KernelTable::best()));
        (0..FRAMES).try_for_each(|_| simulation.step(&Serial))?;
    }
    Ok(capture.vectors())
}

fn examine(
    name: &'static str,
    tables: &[KernelTable],
    recorded: &Vectors,
    generated: &Vectors,
) -> KernelReport {
    let recorded = recorded.of_kernel(name);
    let generated = generated.of_kernel(name);
    let start = Instant::now();
    let timed = if recorded.is_empty() { &generated } else { &recorded };
    let verdict = |table: &KernelTable| {
        let result = conform::check_kernel(table, name).and_then(|mut passed| {
            passed += recorded.check(table)?;
            Ok(passed)
        });
        let is_reference = table.name() == Backend::Scalar.name();
        let speed_up = if is_reference {
            Some(1.0)
        } else {
            timed.speed_up(table, || start.elapsed().as_nanos() as u64)
        };
        Verdict { result, speed_up }
    };
    KernelReport { name, recorded: recorded.len(), verdicts: tables.iter().map(verdict).collect() }
}

fn print_json(tables: &[KernelTable], reports: &[KernelReport], failures: &[String]) -> anyhow::Result<()> {
    let kernel = |report: &KernelReport| {
        let results = tables.iter().zip(&report.verdicts).map(|(table, Verdict { result, speed_up })| {
            let cases = result.as_ref().ok().map(|passed| passed.cases);
            json!({ "backend": table.name(), "passed": result.is_ok(), "cases": cases, "speed_up": speed_up })
        });
        json!({ "name": report.name, "recorded_calls": report.recorded, "results": results.collect::<Vec<_>>() })
    };
    console::print_json(&json!({
        "passed": failures.is_empty(),
        "backends": tables.iter().map(KernelTable::name).collect::<Vec<_>>(),
        "kernels": reports.iter().map(kernel).collect::<Vec<_>>(),
        "failures": failures,
    }))
}

fn print_table(tables: &[KernelTable], reports: &[KernelReport]) -> anyhow::Result<()> {
    console::print(|out| {
        write!(out, "{:<20}{:>11}", "kernel", "real calls")?;
        tables.iter().try_for_each(|table| write!(out, "{:>11}", table.name()))?;
        for report in reports {
            write!(out, "\n{:<20}{:>11}", report.name, report.recorded)?;
            for verdict in &report.verdicts {
                match (&verdict.result, verdict.speed_up) {
                    (Ok(_), Some(speed_up)) => write!(out, "{:>11}", format!("ok {speed_up:4.1}x"))?,
                    (Ok(_), None) => write!(out, "{:>11}", "ok")?,
                    (Err(_), _) => write!(out, "{:>11}", "FAILED")?,
                }
            }
        }
        writeln!(
            out,
            "\n\nok: the reference's bits in every case. Speed-ups are over scalar, on the real calls if any."
        )
    })
}
