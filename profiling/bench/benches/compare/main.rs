//! The whole frame beside its baselines, interleaved in one process.
//!
//! It prints the tables of docs/performance.md. With the argument `write` it puts them in that page, and draws its
//! plots. With `largest=N` it leaves out the scenes of more than N agents.

mod entrants;
mod plots;
mod tables;

use std::error::Error;
use std::path::Path;

use entrants::{Frames, Rays};
use throng_bench::run::size;

const BEGIN: &str = "<!-- Written by the compare benchmark. -->\n";
const END: &str = "<!-- End of the compare benchmark's tables. -->";

/// Everything that was timed.
struct Results {
    frames: Vec<Frames>,
    rays: Vec<Rays>,
}

fn measure(largest: usize) -> Results {
    let mut results = Results { frames: entrants::frames(largest), rays: entrants::rays() };
    let rounds = size(10, 1);
    for round in 1..=rounds {
        eprintln!("round {round} of {rounds}");
        results.frames.iter_mut().for_each(Frames::take_turn);
        results.rays.iter_mut().for_each(Rays::take_turn);
    }
    results.frames.iter_mut().for_each(Frames::finish);
    for one in &results.frames {
        let mut twins =
            results.frames.iter().filter(|other| (&other.scene, other.agents) == (&one.scene, one.agents));
        let agrees = |other: &Frames| {
            one.state.as_ref().zip(other.state.as_ref()).is_none_or(|(a, b)| a.hash == b.hash)
        };
        assert!(twins.all(agrees), "{} has more than one hash", one.scene);
    }
    results
}

fn main() -> Result<(), Box<dyn Error>> {
    let largest = std::env::args().find_map(|argument| argument.strip_prefix("largest=").map(str::parse));
    let results = measure(largest.transpose()?.unwrap_or(usize::MAX));
    let tables = tables::markdown(&results)?;
    println!("{tables}");
    let plots = plots::draw(&results)?;
    if std::env::args().any(|argument| argument == "write") {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
        let page = std::fs::read_to_string(docs.join("performance.md"))?;
        let ends = page.split_once(BEGIN).zip(page.split_once(END));
        let ((before, _), (_, after)) = ends.ok_or("docs/performance.md has lost its markers")?;
        std::fs::write(docs.join("performance.md"), format!("{before}{BEGIN}\n{tables}\n{END}{after}"))?;
        plots.into_iter().try_for_each(|(name, svg)| std::fs::write(docs.join(name), svg))?;
    }
    Ok(())
}
