//! Crowd movement: beside dodgy_2d, with and without LOD, and packed against open. Throughput is in agents.
//!
//! After each timing comes how well that crowd moved, so that speed is not bought with a jam.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use glam::Vec2;
use throng::{LodDef, Serial, World};
use throng_bench::avoidance::{DT, Dodgy, Errands, SPEED, Steering, Throng};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

/// `full` under `cargo bench`; a smoke test gets a small part of it.
fn sized(full: usize) -> usize {
    throng_bench::run::size(full, full / 25)
}

/// Times `step`, but not the host's work in `between`. Returns the state, unless the benchmark was filtered out.
fn time_frames<T>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    set_up: impl Fn() -> T,
    [between, step]: [fn(&mut T); 2],
) -> Option<T> {
    let mut state = None;
    group.bench_function(name, |bencher| {
        let state = state.get_or_insert_with(|| {
            let mut state = set_up();
            (0..sized(50)).for_each(|_| [between, step].into_iter().for_each(|call| call(&mut state)));
            state
        });
        bencher.iter_custom(|frames| {
            let frame = |_| {
                between(state);
                let start = Instant::now();
                step(state);
                start.elapsed()
            };
            (0..frames).map(frame).sum::<Duration>()
        });
    });
    state
}

/// Prints each job's nanoseconds for each agent, over a few more frames.
fn print_jobs<T>(state: &mut T, world: fn(&mut T) -> &mut World, frame: fn(&mut T)) {
    let recorder = Arc::new(FrameStats::default());
    world(state).set_profiler(Some(recorder.clone()));
    (0..sized(50)).for_each(|_| frame(state));
    let agents = world(state).agent_count() as f64;
    let costs =
        recorder.summary().jobs.into_iter().map(|job| (job.name, job.mean.as_secs_f64() * 1e9 / agents));
    let shown: Vec<String> =
        costs.filter(|(_, ns)| *ns >= 0.05).map(|(name, ns)| format!("{name} {ns:.1}")).collect();
    println!("  ns an agent: {}\n  {:?}", shown.join(", "), world(state).movement_stats());
}

fn time_throng(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    errands: &LazyCell<Errands, impl FnOnce() -> Errands>,
) -> bool {
    let Some(mut crowd) =
        time_frames(group, name, || Throng::new(errands), [Throng::turn_back, Throng::step])
    else {
        return false;
    };
    print_jobs(
        &mut crowd,
        |crowd| &mut crowd.world,
        |crowd| [Throng::turn_back, Throng::step].into_iter().for_each(|call| call(crowd)),
    );
    true
}

fn deepest_overlap(positions: &[Vec2], radius: f32) -> f32 {
    let pairs = positions
        .iter()
        .enumerate()
        .flat_map(|(index, a)| positions[..index].iter().map(|b| a.distance_squared(*b)));
    (2.0 * radius - pairs.fold(f32::MAX, f32::min).sqrt()).max(0.0)
}

/// Runs the errands once. An agent has arrived when it first comes within its radius of its goal.
fn print_arrivals<S: Steering>(name: &str, errands: &Errands, new: fn(&Errands) -> S) {
    let mut crowd = new(errands);
    let mut times = vec![f32::INFINITY; errands.trips.len()];
    let mut overlap = 0.0f32;
    for frame in 1..=sized(7200) {
        crowd.step();
        let positions = crowd.positions();
        for ((time, position), [_, goal]) in times.iter_mut().zip(&positions).zip(&errands.trips) {
            if position.distance(*goal) < errands.radius {
                *time = time.min(frame as f32 * DT);
            }
        }
        if frame % 10 == 0 {
            overlap = overlap.max(deepest_overlap(&positions, errands.radius));
        }
        if times.iter().all(|time| time.is_finite()) {
            break;
        }
    }
    let mut alone: Vec<f32> =
        errands.trips.iter().map(|[start, goal]| (start.distance(*goal) - errands.radius) / SPEED).collect();
    let [times, alone] = [&mut times, &mut alone].map(|times| {
        times.sort_by(f32::total_cmp);
        [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100])
    });
    println!(
        "  {name}: p50, p95 and last arrive at {times:.1?} s (alone {alone:.1?}); deepest overlap {overlap:.3} m"
    );
}

fn print_both_arrivals<S: Steering>(new: fn(&Errands) -> S) {
    print_arrivals("400 in the open", &Errands::shuffled(400, 0.1, 0.3, 32.0), new);
    print_arrivals("a ring of 100", &Errands::ring(100, 0.3), new);
}

fn beside_dodgy(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("avoidance");
    let count = sized(10_000);
    group.throughput(Throughput::Elements(count as u64));
    for (name, density) in [("open", 0.1), ("busy", 1.0)] {
        let errands = LazyCell::new(|| Errands::shuffled(count, density, 0.3, 32.0));
        if time_throng(&mut group, &format!("{name}/throng"), &errands) && name == "open" {
            print_both_arrivals(Throng::new);
        }
        let peer = time_frames(
            &mut group,
            &format!("{name}/dodgy_2d"),
            || Dodgy::new(&errands),
            [Dodgy::turn_back, Dodgy::step],
        );
        if peer.is_some() && name == "open" {
            print_both_arrivals(Dodgy::new);
        }
    }
}

/// The speed towards the goals over five seconds, as a part of the commanded speed.
fn print_flow(errands: &Errands, density: f32) {
    let mut crowd = Throng::new(errands);
    let frames = sized(300);
    (0..frames).for_each(|_| crowd.step());
    let seconds = frames as f32 * DT;
    let far = errands
        .trips
        .iter()
        .zip(crowd.positions())
        .filter(|([start, goal], _)| start.distance(*goal) > SPEED * seconds);
    let gains: Vec<f32> =
        far.map(|([start, goal], now)| start.distance(*goal) - now.distance(*goal)).collect();
    let speed = gains.iter().sum::<f32>() / gains.len() as f32 / seconds;
    println!("  {speed:.2} m/s towards the goal: a flow of {:.2} agents a metre a second", speed * density);
}

fn packed_against_open(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("density");
    let count = sized(10_000);
    group.throughput(Throughput::Elements(count as u64));
    for (name, density, together) in
        [("open", 0.1, false), ("packed_milling", 3.0, false), ("packed_marching", 3.0, true)]
    {
        let errands = |count| {
            let mut errands = Errands::shuffled(count, density, 0.25, 32.0);
            if together {
                errands.trips.iter_mut().for_each(|[start, goal]| *goal = *start + Vec2::X * 5000.0);
            }
            errands
        };
        if time_throng(&mut group, name, &LazyCell::new(|| errands(count))) {
            print_flow(&errands(count / 4), density);
        }
    }
}

/// The reference town with its sight left out.
fn town(agents: usize, lod: LodDef) -> Simulation {
    let mut scene = builtin("town", &SceneOptions::default().agents(agents)).expect("the town");
    scene.crowds.iter_mut().for_each(|crowd| (crowd.def.sight, crowd.def.target) = (None, None));
    scene.world.lod = lod;
    Simulation::new(scene).expect("the town")
}

fn lod_on_and_off(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("town_movement");
    let count = sized(100_000);
    group.throughput(Throughput::Elements(count as u64)).sample_size(10);
    let prepare: fn(&mut Simulation) = |town| town.prepare().expect("routes");
    let step: fn(&mut Simulation) = |town| town.step(&Serial).expect("a frame");
    for (name, lod) in [("lod_on", LodDef::default()), ("lod_off", LodDef::off())] {
        if let Some(mut town) = time_frames(&mut group, name, || town(count, lod.clone()), [prepare, step]) {
            print_jobs(&mut town, Simulation::world_mut, step);
        }
    }
}

criterion_group!(benches, beside_dodgy, packed_against_open, lod_on_and_off);
criterion_main!(benches);
