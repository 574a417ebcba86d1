//! `throng run --html`: records a run, within a fixed size, for the page in samples/replay.

mod level;
mod pacer;
mod pack;
mod page;
mod roster;
mod snapshot;
mod times;

use std::io::{self, Write};

use serde_json::{Value, json};
use throng_profiling::FrameStats;
use throng_scenes::Simulation;

use self::pacer::Pacer;
use self::roster::Roster;
use self::times::Times;

/// With the level's 5 MB and the timelines' 4 MB, the page stays under 32 MB.
const SNAPSHOT_BYTES: usize = 19_000_000;

pub struct Replay {
    roster: Roster,
    pacer: Pacer,
    snapshots: Vec<Value>,
    times: Times,
}

impl Replay {
    /// For a run of `frames` that has not started.
    pub fn new(simulation: &Simulation, frames: u64) -> Self {
        let roster = Roster::new(simulation.world());
        let pacer = Pacer::new(SNAPSHOT_BYTES, frames);
        Self { roster, pacer, snapshots: Vec::new(), times: Times::new(frames) }
    }

    /// Call it after every frame.
    pub fn record(&mut self, frame: u64, simulation: &Simulation, recorder: &FrameStats) {
        if let Some(timeline) = recorder.latest() {
            self.times.record(frame, timeline);
        }
        if self.pacer.is_due(frame) {
            let snapshot = snapshot::take(frame, simulation, &mut self.roster);
            self.snapshots.extend(self.pacer.admit(frame, snapshot));
        }
    }

    /// `run` is the run's summary, as `--json` prints it.
    pub fn write(mut self, simulation: &Simulation, run: &Value, out: &mut impl Write) -> io::Result<()> {
        if self.snapshots.is_empty() {
            self.snapshots.push(snapshot::take(0, simulation, &mut self.roster));
        }
        let world = simulation.world();
        let (triangles, level_note) = level::triangles(world.level(), self.roster.area());
        let factions = simulation.factions().iter().map(|faction| {
            let wanted: Vec<usize> = faction.wants_to_see.iter().map(|wanted| wanted.index()).collect();
            json!({ "name": pack::name(&faction.name), "wants_to_see": wanted })
        });
        let thinned = ((self.snapshots.len() as u64) < world.frame()).then(|| {
            let kept = self.snapshots.len();
            format!(
                "Agents and sight were recorded in {kept} frames. In between, agents move in straight lines."
            )
        });
        let notes: Vec<String> = [thinned, self.roster.note(), level_note].into_iter().flatten().collect();
        let data = json!({
            "run": run,
            "dt": simulation.dt(),
            "tracked_targets": world.def().perception.tracked_targets,
            "cover_factions": snapshot::cover_factions(simulation),
            "factions": factions.collect::<Vec<_>>(),
            "triangles": triangles,
            "agent_numbers": pack::array(self.roster.numbers()),
            "builds": self.roster.builds(),
            "snapshots": self.snapshots,
            "times": self.times.into_json(),
            "notes": notes,
        });
        page::write(&data, out)
    }
}
