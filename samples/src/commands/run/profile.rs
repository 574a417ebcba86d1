//! `run`'s profilers, and the flags that hold and pace it for them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use throng_profiling::{Detail, FrameStats, FrameStatsDef, write_chrome_trace};
use throng_scenes::Simulation;

use crate::output::{Files, OutputFile};
use crate::{console, tracy};

#[derive(clap::Args)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileFlags {
    /// Write the last frames and the slowest one as a Chrome trace, for Perfetto
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Which zones inside the jobs go to the timeline, the page and Tracy
    #[arg(long, value_enum, default_value = "phases")]
    detail: DetailFlag,
    /// Hold the first frame until Tracy's viewer connects (needs a build with `--features tracy`)
    #[arg(long)]
    wait_for_tracy: bool,
    /// Run no faster than the simulated time passes
    #[arg(long)]
    realtime: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DetailFlag {
    /// None
    Jobs,
    /// The few parts of each job
    Phases,
    /// Also the work on each block of agents or rays, which slows the frame
    Blocks,
}

impl From<DetailFlag> for Detail {
    fn from(flag: DetailFlag) -> Self {
        match flag {
            DetailFlag::Jobs => Self::Jobs,
            DetailFlag::Phases => Self::Phases,
            DetailFlag::Blocks => Self::Blocks,
        }
    }
}

/// The flags, checked, and their files, opened.
pub struct Prepared<'a> {
    flags: &'a ProfileFlags,
    timeline: Option<OutputFile>,
}

impl ProfileFlags {
    pub fn prepare(&self, files: &mut Files) -> anyhow::Result<Prepared<'_>> {
        let can_wait = tracy::IS_BUILT_IN || !self.wait_for_tracy;
        anyhow::ensure!(
            can_wait,
            "--wait-for-tracy: this build has no Tracy; build it with `--features tracy`"
        );
        let timeline = self.timeline.as_ref().map(|path| files.create("--timeline", path)).transpose()?;
        Ok(Prepared { flags: self, timeline })
    }
}

impl Prepared<'_> {
    /// Sets the world's profiler. Call it just before the first frame.
    pub fn start(self, simulation: &mut Simulation, has_page: bool) -> Profile {
        let detail = self.flags.detail.into();
        let mut kept = FrameStatsDef::default();
        // The summary reads no inner zones.
        kept.detail = if has_page || self.timeline.is_some() { detail } else { Detail::Jobs };
        let recorder = Arc::new(FrameStats::new(&kept));
        let profiler = tracy::beside(recorder.clone(), detail, self.flags.wait_for_tracy);
        simulation.world_mut().set_profiler(Some(profiler));
        Profile { recorder, timeline: self.timeline, frame_start: self.flags.realtime.then(Instant::now) }
    }
}

pub struct Profile {
    pub recorder: Arc<FrameStats>,
    timeline: Option<OutputFile>,
    /// When the present frame was due, if the run is paced.
    frame_start: Option<Instant>,
}

impl Profile {
    pub fn after_frame(&mut self, simulation: &Simulation) {
        if let Some(start) = &mut self.frame_start {
            // Frames after a late one are not hurried to make up for it.
            let now = Instant::now();
            *start = now.max(*start + Duration::from_secs_f32(simulation.dt()));
            std::thread::sleep(*start - now);
        }
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let Some(mut file) = self.timeline else { return Ok(()) };
        let mut timelines = self.recorder.timelines();
        // Its own copy keeps the inner zones that the history may have dropped.
        if let Some(slowest) = self.recorder.slowest() {
            timelines.retain(|timeline| timeline.frame() != slowest.frame());
            timelines
                .insert(timelines.partition_point(|timeline| timeline.frame() < slowest.frame()), slowest);
        }
        let partial = timelines.iter().filter(|timeline| timeline.dropped_inner_spans() > 0).count();
        if partial > 0 {
            let frames = timelines.len();
            console::note(format_args!(
                "{partial} of the timeline's {frames} frames lack inner zones, for want of room"
            ));
        }
        file.write(|out| write_chrome_trace(&timelines, out))?;
        file.finish()
    }
}
