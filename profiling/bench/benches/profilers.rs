//! What each profiler adds to a frame of the 10,000-agent town, with a 95% confidence interval.
//!
//! Two copies of the town run the same frames in short turns, one of them profiled. Which copy that
//! is, and which goes first, alternate, so that drift and memory placement cancel. Arguments are the
//! profilers to measure: `none` (which shows the method's own noise), `stats`, and with
//! `--features tracy`, `unconnected` and `connected` (which waits for a viewer). A name may end in
//! `:jobs`, `:phases` or `:blocks`, for that detail. `scene=NAME`, `threads=N` and `rounds=N` change the defaults.

use std::sync::Arc;
use std::time::Instant;

use throng::{Executor, Profiler, Serial, Threaded};
use throng_bench::run::{mean_and_margin, size};
use throng_profiling::{Detail, FrameStats, FrameStatsDef};
use throng_scenes::{SceneOptions, Simulation, builtin};

/// Longer than the 10 ms for which Tracy's thread sleeps, so that its work falls mostly in the profiled turn.
const FRAMES_A_TURN: usize = 24;

fn profiler(name: &str) -> Option<Arc<dyn Profiler>> {
    let (name, detail) = match name.split_once(':') {
        None => (name, Detail::default()),
        Some((name, "jobs")) => (name, Detail::Jobs),
        Some((name, "phases")) => (name, Detail::Phases),
        Some((name, "blocks")) => (name, Detail::Blocks),
        Some((_, detail)) => panic!("there is no detail called `{detail}`"),
    };
    match name {
        "none" => None,
        "stats" => {
            let mut def = FrameStatsDef::default();
            def.detail = detail;
            Some(Arc::new(FrameStats::new(&def)))
        }
        #[cfg(feature = "tracy")]
        "unconnected" | "connected" => {
            let tracy = throng_profiling::Tracy::new().marking_main_frames().with_detail(detail);
            if tracy.is_connected() != (name == "connected") {
                eprintln!("waiting until Tracy's viewer is {name}");
            }
            while tracy.is_connected() != (name == "connected") {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            Some(Arc::new(tracy))
        }
        _ => panic!("this build has no profiler called `{name}`"),
    }
}

/// Seconds in the library, for one turn.
fn turn(town: &mut Simulation, profiler: Option<Arc<dyn Profiler>>, executor: &dyn Executor) -> f64 {
    town.world_mut().set_profiler(profiler);
    let frame = |_| {
        town.prepare().unwrap();
        let start = Instant::now();
        town.step(executor).unwrap();
        start.elapsed().as_secs_f64()
    };
    (0..FRAMES_A_TURN).map(frame).sum()
}

/// The mean plain and profiled frames of four pairs of turns, one in each arrangement.
fn round(
    towns: &mut [Simulation; 2],
    profiler: &Option<Arc<dyn Profiler>>,
    executor: &dyn Executor,
) -> [f64; 2] {
    let mut seconds = [0.0; 2];
    for profiled_town in [0, 1, 1, 0] {
        for (place, town) in towns.iter_mut().enumerate() {
            let profiled = place == profiled_town;
            seconds[usize::from(profiled)] += turn(town, profiler.clone().filter(|_| profiled), executor);
        }
    }
    seconds.map(|seconds| seconds / (4 * FRAMES_A_TURN) as f64)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let given = |prefix: &str| arguments.iter().find_map(|argument| argument.strip_prefix(prefix));
    let scene = given("scene=").unwrap_or("town");
    let setting = |prefix: &str, default: usize| {
        given(prefix).map_or(default, |number| number.parse().expect("a whole number"))
    };
    let (agents, rounds) = size((10_000, setting("rounds=", 40).max(10)), (200, 2));
    let threads = setting("threads=", 1);
    let executor: &dyn Executor = if threads == 1 { &Serial } else { &Threaded::with_threads(threads) };
    let mut names: Vec<&str> =
        arguments.iter().map(String::as_str).filter(|name| !name.contains(['-', '='])).collect();
    if names.is_empty() {
        names.extend(["none", "stats"].into_iter().chain(cfg!(feature = "tracy").then_some("unconnected")));
    }

    let town = |_| Simulation::new(builtin(scene, &SceneOptions::default().agents(agents)).unwrap()).unwrap();
    let mut towns: [Simulation; 2] = std::array::from_fn(town);
    for name in names {
        let profiler = profiler(name);
        round(&mut towns, &profiler, executor);
        let times: Vec<[f64; 2]> = (0..rounds).map(|_| round(&mut towns, &profiler, executor)).collect();
        let percents: Vec<f64> =
            times.iter().map(|[plain, profiled]| 100.0 * (profiled / plain - 1.0)).collect();
        let (mean, margin) = mean_and_margin(&percents);
        let frame_ms = 1e3 * times.iter().map(|[plain, _]| plain).sum::<f64>() / rounds as f64;
        println!(
            "{name:17} {mean:+.2}% ± {margin:.2}% of {frame_ms:.3} ms ({threads} thread(s), {rounds} rounds)"
        );
    }
    assert_eq!(towns[0].world().state_hash(), towns[1].world().state_hash(), "profiling changed the result");
}
