//! What is timed. Each entrant takes a short turn in every round, so that drift in the machine reaches all alike.

use std::sync::Arc;

use throng::{Backend, Blocker, Executor, KernelTable, Level, Mesh, Ray, Serial, SightTotals, Threaded};
use throng_bench::avoidance::SPEED;
use throng_bench::baselines::{Assembled, Baseline, PerAgent};
use throng_bench::levels::{levels, sight_lines};
use throng_bench::rays::{Build, Trace, builders, tracers};
use throng_bench::run::{percentile, seconds, size};
use throng_profiling::{FrameStats, Summary, predicted_speedup};
use throng_scenes::{Geometry, SceneOptions, Simulation, builtin};

pub const THRONG: &str = "throng";
pub const ASSEMBLED: &str = "Assembled";
pub const PER_AGENT: &str = "Per agent";

/// A whole number of sight's rounds and LOD's cycles.
const CYCLE: usize = 24;

/// A smoke test runs every scene with few agents.
fn headcount(agents: usize) -> usize {
    size(agents, agents.ilog10() as usize * 40)
}

enum Runner {
    Throng(Box<Simulation>, Box<dyn Executor>),
    Baseline(Box<dyn Baseline>),
}

/// What throng reports of a run.
pub struct State {
    pub hash: u64,
    pub ages: SightTotals,
    pub bytes: usize,
    pub profile: Summary,
    /// For 8 and 16 cores.
    pub predictions: [f64; 2],
    /// p99 over p50 with the machine's noise taken out, for the headline run alone.
    pub unevenness: Option<f64>,
}

/// One scene on one contestant.
pub struct Frames {
    pub who: &'static str,
    pub scene: String,
    pub agents: usize,
    pub threads: usize,
    pub backend: Option<Backend>,
    /// Seconds for each timed frame.
    pub times: Vec<f64>,
    pub state: Option<State>,
    /// At the end: the mean speed as a part of the commanded one, and the mean of enemies in sight.
    pub liveliness: [f64; 2],
    runner: Runner,
}

impl Frames {
    fn new(who: &'static str, scene: &str, agents: usize, threads: usize, runner: Runner) -> Self {
        eprintln!("setting up {scene}, {agents} agents, for {who}");
        let scene = scene.into();
        let times = Vec::new();
        let mut new = Self {
            who,
            scene,
            agents,
            threads,
            backend: None,
            times,
            state: None,
            liveliness: [0.0; 2],
            runner,
        };
        // Long enough for strolls to reach walls, and for crowds to meet.
        let settling = if agents > 100_000 || who != THRONG { 4 } else { 20 };
        (0..size(settling * CYCLE, 2)).for_each(|_| _ = new.frame());
        new
    }

    fn throng(scene: &str, level: Option<&Mesh>, agents: usize, threads: usize, backend: Backend) -> Self {
        let mut options = SceneOptions::default().agents(headcount(agents));
        options.level = level.map(|mesh| Geometry {
            vertices: mesh.vertices().iter().map(|vertex| vertex.to_array()).collect(),
            triangles: mesh.triangles().to_vec(),
        });
        let described = builtin(if level.is_some() { "town" } else { scene }, &options).expect("a scene");
        let mut simulation = Box::new(Simulation::new(described).expect("room for the crowd"));
        simulation.world_mut().set_kernels(KernelTable::new(backend).expect("an available back end"));
        let executor: Box<dyn Executor> =
            if threads == 1 { Box::new(Serial) } else { Box::new(Threaded::with_threads(threads)) };
        Self {
            backend: Some(backend),
            ..Self::new(THRONG, scene, agents, threads, Runner::Throng(simulation, executor))
        }
    }

    /// Seconds, without the game's own work.
    fn frame(&mut self) -> f64 {
        match &mut self.runner {
            Runner::Throng(simulation, executor) => {
                simulation.prepare().expect("routes");
                seconds(|| simulation.step(&**executor).expect("a frame"))
            }
            Runner::Baseline(baseline) => {
                baseline.prepare();
                seconds(|| baseline.step())
            }
        }
    }

    /// The first frames of a turn only refill the caches that the other entrants emptied.
    pub fn take_turn(&mut self) {
        let (warming, timed) =
            if self.agents > 100_000 || self.who == PER_AGENT { (1, CYCLE) } else { (CYCLE, 3 * CYCLE) };
        (0..size(warming, 0)).for_each(|_| _ = self.frame());
        for _ in 0..size(timed, 2) {
            let time = self.frame();
            self.times.push(time);
        }
    }

    /// Reads the state, then profiles a few more frames.
    pub fn finish(&mut self) {
        let sums = match &mut self.runner {
            Runner::Baseline(baseline) => {
                baseline.npcs().iter().map(|npc| [npc.velocity.length(), npc.seen.into()]).collect()
            }
            Runner::Throng(simulation, executor) => {
                let world = simulation.world();
                let stats = Arc::new(FrameStats::default());
                let hash = world.state_hash();
                let ages = world.sight_totals();
                let bytes = world.memory_used();
                let alive = |&agent| {
                    let sightings = world.sightings(agent).into_iter().flatten();
                    let seen = sightings.filter(|sighting| sighting.visible_fraction > 0.0).count();
                    [world.velocity(agent).expect("alive").with_y(0.0).length(), seen as f32]
                };
                let sums: Vec<_> = world.agent_ids().iter().map(alive).collect();
                simulation.world_mut().set_profiler(Some(stats.clone()));
                (0..size(CYCLE, 2)).for_each(|_| simulation.step(&**executor).expect("a frame"));
                let predictions = [8, 16].map(|cores| predicted_speedup(&stats.timelines(), cores));
                let is_headline = (&*self.scene, self.agents, self.threads, self.backend)
                    == ("town", 100_000, 1, Some(Backend::best()));
                let unevenness = is_headline.then(|| unevenness(simulation));
                self.state =
                    Some(State { hash, ages, bytes, profile: stats.summary(), predictions, unevenness });
                sums
            }
        };
        let mean = |part: usize| sums.iter().map(|sum| f64::from(sum[part])).sum::<f64>() / sums.len() as f64;
        self.liveliness = [mean(0) / f64::from(SPEED), mean(1)];
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        percentile(&self.times, percent)
    }

    /// The median frame's nanoseconds for each agent.
    pub fn cost(&self) -> f64 {
        self.percentile(50) * 1e9 / self.agents as f64
    }
}

/// Plays the same frames several times from a snapshot, and compares their best times.
fn unevenness(simulation: &mut Simulation) -> f64 {
    let dt = simulation.dt();
    let world = simulation.world_mut();
    let mut best = vec![f64::MAX; size(5 * CYCLE, 2)];
    let start = world.snapshot().expect("memory");
    world.set_profiler(None);
    for _ in 0..size(8, 1) {
        world.restore(&start).expect("the same world");
        best.iter_mut()
            .for_each(|best| *best = best.min(seconds(|| world.step(dt, &Serial).expect("a frame"))));
    }
    percentile(&best, 99) / percentile(&best, 50)
}

pub fn frames(largest: usize) -> Vec<Frames> {
    let best = Backend::best();
    let mut variants = vec![(1, best), (2, best)];
    variants.extend((best == Backend::Avx512).then_some((1, Backend::Avx2)));
    let mut all = Vec::new();
    for agents in [1_000, 10_000, 100_000, 1_000_000].into_iter().filter(|&agents| agents <= largest) {
        all.extend(
            variants.iter().map(|&(threads, backend)| Frames::throng("town", None, agents, threads, backend)),
        );
    }
    all.push(Frames::throng("town", None, 10_000, 1, Backend::Wide));
    for threads in [1, 2] {
        let assembled = Runner::Baseline(Box::new(Assembled::new(headcount(10_000), threads)));
        all.push(Frames::new(ASSEMBLED, "town", 10_000, threads, assembled));
    }
    all.push(Frames::new(
        PER_AGENT,
        "town",
        1_000,
        1,
        Runner::Baseline(Box::new(PerAgent::new(headcount(1_000)))),
    ));
    for (scene, agents) in [("town-full", 10_000), ("town-full", 100_000), ("doorway", 100), ("horde", 1_000)]
    {
        all.extend((agents <= largest).then(|| Frames::throng(scene, None, agents, 1, best)));
    }
    if std::env::var_os("THRONG_TEST_DATA").is_some() {
        all.extend(levels().iter().map(|(name, mesh)| Frames::throng(name, Some(mesh), 2_000, 1, best)));
    }
    all
}

/// Uncached sight lines on one level, and the build of its hierarchy, by each contestant.
pub struct Rays {
    pub level: String,
    pub triangles: usize,
    pub bvh_bytes: usize,
    mesh: Mesh,
    rays: Vec<Ray>,
    tracers: Vec<(String, Trace, Vec<f64>)>,
    builders: Vec<(&'static str, Build, Vec<f64>)>,
}

impl Rays {
    pub fn take_turn(&mut self) {
        let mut blockers = vec![Blocker::NONE; self.rays.len()];
        for (_, trace, times) in &mut self.tracers {
            trace(&self.rays, &mut blockers);
            times.push(seconds(|| trace(&self.rays, &mut blockers)) * 1e9 / self.rays.len() as f64);
        }
        for (_, build, times) in self.builders.iter_mut().filter(|builder| builder.2.len() < 3) {
            times.push(seconds(|| build(&self.mesh)) * 1e9 / self.triangles as f64);
        }
    }

    /// Median nanoseconds a ray of the fastest tracer whose name is `wanted`.
    pub fn ray(&self, wanted: impl Fn(&str) -> bool) -> Option<f64> {
        self.ray_percentile(wanted, 50)
    }

    /// As [`ray`](Self::ray), for another percentile of the rounds.
    pub fn ray_percentile(&self, wanted: impl Fn(&str) -> bool, percent: usize) -> Option<f64> {
        self.tracers
            .iter()
            .filter(|tracer| wanted(&tracer.0))
            .map(|tracer| percentile(&tracer.2, percent))
            .reduce(f64::min)
    }

    /// Median nanoseconds a triangle.
    pub fn build(&self, name: &str) -> Option<f64> {
        self.builders.iter().find(|builder| builder.0 == name).map(|builder| percentile(&builder.2, 50))
    }
}

pub fn rays() -> Vec<Rays> {
    let entrant = |(level, mesh): (String, Mesh)| Rays {
        level,
        triangles: mesh.triangles().len(),
        bvh_bytes: Level::new(&mesh).bvh_bytes(),
        rays: sight_lines(&mesh, size(16_384, 256)),
        tracers: tracers(&mesh).into_iter().map(|(name, trace)| (name, trace, Vec::new())).collect(),
        builders: builders().into_iter().map(|(name, build)| (name, build, Vec::new())).collect(),
        mesh,
    };
    levels().into_iter().map(entrant).collect()
}
