//! The summary of a run, for people and for scripts.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};
use throng::World;
use throng_profiling::Summary;

pub struct Report<'a> {
    pub scene: String,
    pub world: &'a World,
    pub threads: usize,
    pub times: Summary,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Report<'_> {
    /// Text, because JSON's numbers lose the low bits in many readers.
    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.world.state_hash())
    }

    pub fn json(&self) -> Value {
        let world = self.world;
        let frame = &self.times.frame_time;
        let sight = self.world.sight_totals();
        let jobs = self.times.jobs.iter().map(|job| {
            json!({ "name": job.name, "mean_ms": milliseconds(job.mean), "max_ms": milliseconds(job.max) })
        });
        let [mean, p50, p99, max] = [frame.mean, frame.p50, frame.p99, frame.max].map(milliseconds);
        json!({
            "scene": self.scene,
            "agents": world.agent_count(),
            "triangles": world.level().triangle_count(),
            "frames": world.frame(),
            "threads": self.threads,
            "simd": world.kernels().name(),
            "state_hash": self.state_hash(),
            "frame_ms": { "mean": mean, "p50": p50, "p99": p99, "max": max },
            "sight_age_frames": { "p50": sight.age_p50, "p99": sight.age_p99, "max": sight.age_max },
            "pairs_checked": sight.pairs_checked,
            "rays": sight.rays,
            "memory_bytes": world.memory_used(),
            "jobs": jobs.collect::<Vec<_>>(),
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let world = self.world;
        let frame = &self.times.frame_time;
        let sight = self.world.sight_totals();
        let agents = world.agent_count();
        let triangles = world.level().triangle_count();
        let [p50, p99, max] = [frame.p50, frame.p99, frame.max].map(milliseconds);
        let each = |total: f64| total / agents.max(1) as f64;
        let memory = world.memory_used() as f64;
        writeln!(out, "scene       {}: {agents} agents, {triangles} triangles", self.scene)?;
        writeln!(
            out,
            "ran         {} frames on {} thread(s), {}",
            world.frame(),
            self.threads,
            world.kernels().name()
        )?;
        writeln!(
            out,
            "frame       p50 {p50:.3} ms ({:.0} ns an agent), p99 {p99:.3} ms, max {max:.3} ms",
            each(p50 * 1e6)
        )?;
        writeln!(out, "sight       {} pairs checked with {} rays", sight.pairs_checked, sight.rays)?;
        writeln!(
            out,
            "sight age   p50 {}, p99 {}, max {} frames",
            sight.age_p50, sight.age_p99, sight.age_max
        )?;
        writeln!(
            out,
            "memory      {:.1} MB ({:.0} bytes an agent), level aside",
            memory / 1e6,
            each(memory)
        )?;
        writeln!(out, "state hash  {}\n", self.state_hash())?;
        writeln!(out, "{}", self.times.to_string().trim_end())
    }
}
