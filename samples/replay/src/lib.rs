//! Records a throng world, and writes it as one web page that needs no other file.
//!
//! The page shows the level, the agents and each frame's jobs. It says why an agent does not see another, and why it
//! does not move, in the library's own words. docs/replay.md is its manual.
//!
//! ```
//! use std::sync::Arc;
//!
//! use throng::{AgentDef, BodyDef, Serial, Vec3, World, WorldDef};
//! use throng_profiling::FrameStats;
//! use throng_replay::{Replay, ReplayDef};
//!
//! let mut world = World::new(&WorldDef::default())?;
//! let guard = world.spawn(&AgentDef::at(Vec3::ZERO).body(BodyDef::default()))?;
//! world.set_path(guard, &[Vec3::X * 9.0])?;
//! let stats = Arc::new(FrameStats::default());
//! world.set_profiler(Some(stats.clone()));
//!
//! let mut replay = Replay::new(ReplayDef::new("The warehouse").factions(["guards", "thieves"]))?;
//! for _ in 0..60 {
//!     world.step(1.0 / 60.0, &Serial)?;
//!     replay.record(&world, stats.latest())?;
//! }
//! let mut page = Vec::new(); // Or a file.
//! replay.write(&mut page)?;
//! assert!(page.starts_with(b"<!doctype html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod def;
mod events;
mod frames;
mod level;
mod names;
mod pacer;
mod page;
mod props;
mod reasons;
mod record;
mod roster;
mod rows;
mod shapes;
mod timelines;
mod times;
mod track;

use std::fmt;
use std::io::{self, Write};

use serde_json::json;
use throng::{HostPhysics, World};
use throng_profiling::Timeline;

use crate::def::Limits;
pub use crate::def::{ReplayDef, ReplayError};
use crate::frames::Frames;
use crate::level::LevelHistory;
use crate::names::shortened;
use crate::timelines::Timelines;
use crate::times::FrameTimes;

/// A frame's number, as `World::frame` gave it before the step. -1 is the world before its first.
type FrameNumber = i64;

/// A recording of one world, of a bounded size. It only reads the world.
pub struct Replay {
    def: ReplayDef,
    facts: Vec<[String; 2]>,
    /// The first frame that was offered, and the last.
    span: Option<[FrameNumber; 2]>,
    frames: Frames,
    level: LevelHistory,
    times: FrameTimes,
    timelines: Timelines,
}

impl Replay {
    /// A recording of no frames.
    pub fn new(def: ReplayDef) -> Result<Self, ReplayError> {
        let limits = Limits::of(&def)?;
        Ok(Self {
            facts: Vec::new(),
            span: None,
            frames: Frames::new(&limits, &def.watched),
            level: LevelHistory::new(limits.triangles),
            times: FrameTimes::new(&limits),
            timelines: Timelines::new(&limits),
            def,
        })
    }

    /// Call it after each step, before the game changes the world. `timeline` is that step's, from
    /// [`FrameStats::latest`](throng_profiling::FrameStats::latest); without it the page has no times.
    pub fn record(&mut self, world: &World, timeline: Option<Timeline>) -> Result<(), ReplayError> {
        self.record_with_physics(world, timeline, HostPhysics::default())
    }

    /// As [`record`](Self::record), for a host whose physics answers the rays.
    pub fn record_with_physics(
        &mut self,
        world: &World,
        timeline: Option<Timeline>,
        host: HostPhysics<'_>,
    ) -> Result<(), ReplayError> {
        let frame = world.frame() as FrameNumber - 1;
        let [first, last] = self.span.unwrap_or([frame, frame - 1]);
        if frame <= last {
            return Err(ReplayError::NotAdvanced { frames: world.frame(), recorded: (last + 1) as u64 });
        }
        self.span = Some([first, frame]);
        let oldest = frame + 1 - self.def.frames as FrameNumber;
        self.frames.record(frame, world, &world.scene().host(host), oldest == first)?;
        self.level.record(frame, world.level(), self.frames.area());
        if let Some(timeline) = timeline {
            self.times.record(frame, timeline.duration());
            self.timelines.record(frame, timeline);
        }
        self.frames.forget_before(oldest);
        self.level.forget_before(self.frames.first_frame().unwrap_or(oldest));
        self.times.forget_before(oldest);
        self.timelines.forget_before(oldest);
        Ok(())
    }

    /// Shows `value` under `name` at the top of the page, in place of any earlier one: a build, a seed or a platform.
    pub fn set_fact(&mut self, name: &str, value: impl fmt::Display) {
        let fact = [shortened(name), shortened(&value.to_string())];
        match self.facts.iter_mut().find(|[other, _]| *other == fact[0]) {
            Some(earlier) => *earlier = fact,
            None => self.facts.push(fact),
        }
    }

    /// Writes the page. Recording may go on afterwards.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let [first, last] = self.span.unwrap_or([-1, -1]);
        let oldest = last + 1 - self.def.frames as FrameNumber;
        let shown = self.frames.first_frame().unwrap_or(first).max(oldest);
        let window = (shown > first).then(|| format!("Frames before {shown} were not kept."));
        let notes = window.into_iter().chain(self.frames.notes()).chain(self.level.note());
        let data = json!({
            "title": shortened(&self.def.title),
            "facts": self.facts,
            "factions": self.def.faction_names.iter().map(|name| shortened(name)).collect::<Vec<_>>(),
            "watched": self.def.watched.iter().map(|agent| agent.slot()).collect::<Vec<_>>(),
            "explain_command": self.def.explain_command,
            "first": shown,
            "last": last,
            "notes": notes.collect::<Vec<_>>(),
            "world": self.frames.to_json(),
            "level": self.level.to_json(),
            "times": self.times.to_json(),
            "timelines": self.timelines.to_json(),
        });
        page::write(&data, &mut out)?;
        out.flush()
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("def", &self.def).field("span", &self.span).finish_non_exhaustive()
    }
}
