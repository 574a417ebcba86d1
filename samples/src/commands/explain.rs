//! `throng explain`: runs a scene, then says why one agent does or does not see another.

use anyhow::Context;
use serde_json::json;
use throng::{Serial, Visibility};

use crate::console;
use crate::output::Files;
use crate::scene_flags::SceneFlags;

#[derive(clap::Args)]
pub struct Args {
    /// The agent that looks. Agents count from 0
    observer: usize,
    /// The agent that it may see
    target: usize,
    #[command(flatten)]
    scene: SceneFlags,
    /// Frames to simulate first
    #[arg(long, value_name = "N", default_value_t = 12)]
    frames: u64,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: &Args) -> anyhow::Result<()> {
    let mut simulation = args.scene.start(args.scene.load(&mut Files::default())?)?;
    let agent = |role: &str, number: usize| {
        let agents = simulation.agents();
        let missing =
            || format!("the {role} is agent {number}, but the scene has {} agents, from 0", agents.len());
        agents.get(number).copied().with_context(missing)
    };
    let observer = agent("observer", args.observer)?;
    let target = agent("target", args.target)?;
    anyhow::ensure!(simulation.world().sight(observer).is_ok(), "agent {} has no sight", args.observer);
    for _ in 0..args.frames {
        simulation.step(&Serial)?;
    }
    let explanation = simulation.world().explain(observer, target)?;
    if !args.json {
        return console::print(|out| writeln!(out, "{explanation}"));
    }
    let sighting = explanation.sighting;
    console::print_json(&json!({
        "stage": explanation.decision.stage(),
        "reason": explanation.decision.to_string(),
        "seen": sighting.visibility == Visibility::Seen,
        "age_frames": sighting.age_frames,
        "visible_fraction": sighting.visible_fraction,
        "awareness": sighting.awareness,
        "up_to_date": explanation.is_up_to_date(),
    }))
}
