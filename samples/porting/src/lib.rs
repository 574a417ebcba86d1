//! The golden hashes: what the sample scenes come to on every machine.

mod neural;

use std::error::Error;
use std::fmt::Write;

use throng::{KernelTable, Serial};
use throng_scenes::{BUILTINS, SceneOptions, Simulation, builtin};

/// The recorded hashes. `port-check --print` writes this file.
pub const GOLDEN: &str = include_str!("../golden.txt");

/// Small enough for an emulator, and long enough for sight, avoidance and collisions to happen.
const AGENTS: usize = 300;
const FRAMES: usize = 180;

/// Runs every built-in scene and one with a neural field. Returns a line for each: its name and state hash.
pub fn scene_hashes(kernels: &KernelTable) -> Result<String, Box<dyn Error>> {
    let mut lines = String::new();
    for scene in BUILTINS {
        let mut simulation = Simulation::new(builtin(scene.name, &SceneOptions::default().agents(AGENTS))?)?;
        simulation.world_mut().set_kernels(kernels.clone());
        for _ in 0..FRAMES {
            simulation.step(&Serial)?;
        }
        writeln!(lines, "{} {:016x}", scene.name, simulation.world().state_hash())?;
    }
    writeln!(lines, "neural-field {:016x}", neural::run(kernels, FRAMES)?)?;
    Ok(lines)
}

/// A line for each kernel, with a hash of its generated cases and of the reference's results for them. It shows
/// that this compiler makes of the references what every other does.
pub fn reference_hashes() -> String {
    let vectors = throng_kernels::conform::Vectors::generate();
    let hash = |name| xxhash_rust::xxh3::xxh3_64(&vectors.of_kernel(name).to_bytes());
    KernelTable::signatures()
        .map(|kernel| format!("kernel:{} {:016x}\n", kernel.name, hash(kernel.name)))
        .collect()
}

/// Fails, naming them, unless every one of the lines is in [`GOLDEN`].
pub fn expect_golden(lines: &str) -> Result<(), String> {
    let wrong: Vec<_> = lines.lines().filter(|line| !GOLDEN.lines().any(|golden| golden == *line)).collect();
    if wrong.is_empty() { Ok(()) } else { Err(format!("not the golden hash: {}", wrong.join(", "))) }
}
