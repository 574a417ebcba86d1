//! `run --html`.

use std::path::PathBuf;

use anyhow::Context;
use throng::World;
use throng_profiling::FrameStats;
use throng_replay::{Replay, ReplayDef};
use throng_scenes::Simulation;

use super::report::Report;
use crate::output::{Files, OutputFile};
use crate::scene_flags::SceneFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "The replay page")]
pub struct PageFlags {
    /// Write a replay page, which needs no other file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Explain these agents' sight in every frame. In a large crowd the others take turns
    #[arg(long, value_name = "N,N", value_delimiter = ',', requires = "html")]
    html_watch: Vec<usize>,
    /// Keep the page under this size [default: 32]
    #[arg(long, value_name = "N", requires = "html", value_parser = clap::value_parser!(u32).range(1..=256))]
    html_megabytes: Option<u32>,
}

impl PageFlags {
    pub fn create(&self, files: &mut Files) -> anyhow::Result<Option<OutputFile>> {
        self.html.as_ref().map(|path| files.create("--html", path)).transpose()
    }

    pub fn start(
        &self,
        file: OutputFile,
        scene: &SceneFlags,
        simulation: &Simulation,
        frames: u64,
    ) -> anyhow::Result<Page> {
        let factions = simulation.factions().iter().map(|faction| &faction.name);
        let mut def = ReplayDef::new(scene.title()).factions(factions).frames(frames.max(1));
        def.megabytes = self.html_megabytes.unwrap_or(def.megabytes);
        def.explain_command =
            Some(format!("throng explain {{observer}} {{target}} {} --frames {{frames}}", scene.arguments()));
        let agents = simulation.agents();
        for &number in &self.html_watch {
            let missing = || format!("--html-watch {number}: the scene has {} agents, from 0", agents.len());
            def.watched.push(*agents.get(number).with_context(missing)?);
        }
        let mut replay = Replay::new(def).context("--html")?;
        if frames == 0 {
            replay.record(simulation.world(), None)?;
        }
        Ok(Page { replay, file })
    }
}

pub struct Page {
    replay: Replay,
    file: OutputFile,
}

impl Page {
    pub fn record(&mut self, world: &World, stats: &FrameStats) -> anyhow::Result<()> {
        Ok(self.replay.record(world, stats.latest())?)
    }

    pub fn finish(mut self, report: &Report<'_>) -> anyhow::Result<()> {
        self.replay.set_fact("threads", report.threads);
        self.replay.set_fact("SIMD", report.world.kernels().name());
        self.replay.set_fact("last hash", report.state_hash());
        self.file.write(|out| self.replay.write(out))?;
        self.file.finish()
    }
}
