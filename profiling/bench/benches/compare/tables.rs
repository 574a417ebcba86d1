//! The results as Markdown. A figure that was not measured, such as Embree's in a build without it, is a dash.

use std::fmt::{self, Write};

use throng::Backend;

use crate::Results;
use crate::entrants::{ASSEMBLED, Frames, PER_AGENT, Rays, THRONG};

fn shown(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn ratio(above: Option<f64>, below: Option<f64>) -> Option<f64> {
    Some(above? / below?)
}

fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field =
        |name| info.lines().find(|line| line.starts_with(name)).and_then(|line| line.split(": ").nth(1));
    let family = field("cpu family").zip(field("model\t"));
    let family = family.map_or(String::new(), |(family, model)| format!(", family {family}, model {model}"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{}{family}, {cores} cores", field("model name").unwrap_or(std::env::consts::ARCH))
}

/// A column of the table of rays.
type RayFigure = fn(&Rays) -> Option<f64>;

const OURS: RayFigure = |level| level.ray(|name| name == format!("throng {}", Backend::best()));
const SINGLE: RayFigure = |level| level.ray(|name| name == "rtcOccluded1");
const PACKETS: RayFigure =
    |level| level.ray(|name| name.starts_with("rtc") && name.split(' ').next() != Some("rtcOccluded1"));
const BYTES: RayFigure = |level| Some(level.bvh_bytes as f64 / level.triangles as f64);

impl Results {
    /// On the best back end.
    pub fn find(&self, who: &str, scene: &str, agents: usize, threads: usize) -> Option<&Frames> {
        self.frames
            .iter()
            .find(|run| (run.who, &*run.scene, run.agents, run.threads) == (who, scene, agents, threads))
    }

    fn over_levels(&self, figure: impl Fn(&Rays) -> Option<f64>) -> Option<f64> {
        let logarithms = self.rays.iter().map(|level| figure(level).map(f64::ln)).sum::<Option<f64>>()?;
        Some((logarithms / self.rays.len() as f64).exp())
    }

    fn summary(&self, out: &mut String) -> fmt::Result {
        let cost = |who, scene, agents, threads| self.find(who, scene, agents, threads).map(Frames::cost);
        let town = |agents, threads| cost(THRONG, "town", agents, threads);
        let large = self.find(THRONG, "town", 100_000, 1);
        let state = large.and_then(|run| run.state.as_ref());
        let ours = self.over_levels(OURS);
        let single = self.over_levels(SINGLE);
        let build = |level: &Rays| ratio(level.build("throng"), level.build("embree"));
        let best_round = |name: &str| self.over_levels(|level| level.ray_percentile(|own| own == name, 0));
        let rows = [
            ("An agent's frame in Embree rays: 100,000 agents, 1 thread", ratio(town(100_000, 1), single)),
            (
                "`town-full` over `town`, 100,000 agents",
                ratio(cost(THRONG, "town-full", 100_000, 1), town(100_000, 1)),
            ),
            (
                "Speed over Assembled: 10,000 agents, 1 thread",
                ratio(cost(ASSEMBLED, "town", 10_000, 1), town(10_000, 1)),
            ),
            (
                "Speed over Assembled: 10,000 agents, 2 threads",
                ratio(cost(ASSEMBLED, "town", 10_000, 2), town(10_000, 2)),
            ),
            ("Speed over Per agent: 1,000 agents", ratio(cost(PER_AGENT, "town", 1_000, 1), town(1_000, 1))),
            ("Rays: speed over `rtcOccluded1`", ratio(single, ours)),
            (
                "The same, from each one's best round",
                ratio(best_round("rtcOccluded1"), best_round(&format!("throng {}", Backend::best()))),
            ),
            ("Rays: speed over Embree's best packets", ratio(self.over_levels(PACKETS), ours)),
            ("BVH build time over Embree's", self.over_levels(build)),
            ("BVH bytes a triangle", self.over_levels(BYTES)),
            ("2 threads over 1: 10,000 agents", ratio(town(10_000, 1), town(10_000, 2))),
            ("2 threads over 1: 100,000 agents", ratio(town(100_000, 1), town(100_000, 2))),
            ("2 threads over 1: 1,000,000 agents", ratio(town(1_000_000, 1), town(1_000_000, 2))),
            ("Serial work, per cent: 100,000 agents", state.map(|state| 100.0 * state.profile.serial_share)),
            (
                "p99 over p50: 100,000 agents, 1 thread",
                large.map(|run| run.percentile(99) / run.percentile(50)),
            ),
            ("The same, from each frame's best of 8 replays", state.and_then(|state| state.unevenness)),
            ("Cost an agent, 1,000,000 over 10,000", ratio(town(1_000_000, 1), town(10_000, 1))),
            ("Bytes an agent, level aside: 100,000 agents", state.map(|state| state.bytes as f64 / 1e5)),
        ];
        writeln!(out, "## Summary\n\n| what | measured |\n|---|--:|")?;
        for (what, value) in rows {
            let decimals = if value.is_some_and(|value| value >= 50.0) { 0 } else { 2 };
            writeln!(out, "| {what} | {} |", shown(value, decimals))?;
        }
        let Some([eight, sixteen]) = state.map(|state| state.predictions) else { return Ok(()) };
        writeln!(
            out,
            "\n**A prediction, not a measurement:** the recorded chunks of 100,000 agents, scheduled again with no contention\n\
             for memory, run {eight:.1} times faster on 8 cores and {sixteen:.1} times on 16."
        )
    }

    fn frame_table(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "\n## Frames\n")?;
        writeln!(
            out,
            "| scene | agents | run by | threads | p50 ms | p99 ms | worst ms | ns an agent | sight age p50/p99/max | bytes an agent | pace | in sight |"
        )?;
        writeln!(out, "|---|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")?;
        for run in &self.frames {
            let [p50, p99, worst] = [50, 99, 100].map(|percent| run.percentile(percent) * 1e3);
            let who = run.backend.map_or(run.who.into(), |backend| format!("{THRONG} {backend}"));
            let [ages, bytes] = run.state.as_ref().map_or(["-"; 2].map(String::from), |state| {
                let ages = format!("{}/{}/{}", state.ages.age_p50, state.ages.age_p99, state.ages.age_max);
                [ages, format!("{:.0}", state.bytes as f64 / run.agents as f64)]
            });
            let Frames { scene, agents, threads, liveliness: [pace, seen], .. } = run;
            let cost = run.cost();
            writeln!(
                out,
                "| {scene} | {agents} | {who} | {threads} | {p50:.3} | {p99:.3} | {worst:.3} | {cost:.0} | {ages} | {bytes} | {pace:.2} | {seen:.1} |"
            )?;
        }
        Ok(())
    }

    fn ray_table(&self, out: &mut String) -> fmt::Result {
        let columns: [(&str, RayFigure); 10] = [
            ("throng", OURS),
            ("throng avx2", |level| level.ray(|name| name == "throng avx2")),
            ("throng wide", |level| level.ray(|name| name == "throng wide")),
            ("`rtcOccluded1`", SINGLE),
            ("Embree's best packets", PACKETS),
            ("parry3d", |level| level.ray(|name| name == "parry3d")),
            ("build: throng", |level| level.build("throng")),
            ("build: Embree", |level| level.build("embree")),
            ("build: with the ground map", |level| level.build("throng with its ground map")),
            ("bytes a triangle", BYTES),
        ];
        writeln!(out, "\n## Rays\n\nNanoseconds a ray, and for builds nanoseconds a triangle.\n")?;
        writeln!(out, "| level | triangles | {} |", columns.map(|column| column.0).join(" | "))?;
        writeln!(out, "|---|--:|{}", "--:|".repeat(columns.len()))?;
        for level in &self.rays {
            let cells = columns.map(|column| shown(column.1(level), 0)).join(" | ");
            writeln!(out, "| {} | {} | {cells} |", level.level, level.triangles)?;
        }
        let means = columns.map(|column| shown(self.over_levels(column.1), 0));
        writeln!(out, "| geometric mean | | {} |", means.join(" | "))
    }
}

pub fn markdown(results: &Results) -> Result<String, fmt::Error> {
    let mut out = format!("Measured on: {}. Best back end: `{}`.\n\n", cpu(), Backend::best());
    results.summary(&mut out)?;
    results.frame_table(&mut out)?;
    results.ray_table(&mut out)?;
    Ok(out)
}
