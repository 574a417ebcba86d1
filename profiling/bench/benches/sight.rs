//! The sight stage: beside a per-agent loop, for each pair beside a ray, and as the town grows.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use parry3d::shape::TriMesh;
use throng::Blocker;
use throng_bench::run::is_smoke_test;
use throng_bench::sight::{Cast, Patrol};

/// Frames in an iteration: everyone looks once.
const ROUND: u64 = 12;

/// Whole steps, with all their fixed costs.
fn beside_a_per_agent_loop(criterion: &mut Criterion) {
    let casts = [
        ("60 NPCs, 8 players", Cast::Hunt(60)),
        ("1000 NPCs, 8 players", Cast::Hunt(1000)),
        ("1000 hostile, nearest 8", Cast::Feud(1000, 8)),
        ("1000 hostile, nearest 64", Cast::Feud(1000, 64)),
    ];
    for (name, cast) in casts {
        let mut group = criterion.benchmark_group(format!("loop/{name}"));
        group.throughput(Throughput::Elements(ROUND)).sampling_mode(SamplingMode::Flat);
        let mut patrol = LazyCell::new(|| Patrol::new(cast));
        group.bench_function("throng", |b| b.iter_custom(|rounds| patrol.run(rounds * ROUND)));
        let mut peer = LazyCell::new(|| {
            let patrol = Patrol::new(cast);
            let vertices = patrol.mesh.vertices().to_vec();
            let triangles = patrol.mesh.triangles().to_vec();
            (patrol, TriMesh::new(vertices, triangles).expect("a level with triangles"))
        });
        group.bench_function("parry3d, same freshness", |b| {
            let (patrol, level) = &mut *peer;
            b.iter_custom(|rounds| patrol.run_per_agent_loop(level, ROUND as usize, rounds * ROUND));
        });
    }
}

/// `sight.rays` for each pair, with its bookkeeping, beside bare rays along the same lines.
fn a_pair_beside_a_ray(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pair");
    let mut patrol = Patrol::new(Cast::Feud(if is_smoke_test() { 1000 } else { 10_000 }, 8));
    let rays = patrol.followed_lines();
    group.throughput(Throughput::Elements(rays.len() as u64)).sampling_mode(SamplingMode::Flat);
    let mut blockers = vec![Blocker::NONE; rays.len()];
    let peers = throng_bench::rays::tracers(&patrol.mesh);
    for (name, trace) in peers.iter().filter(|peer| ["parry3d", "rtcOccluded1"].contains(&peer.0.as_str())) {
        group.bench_function(name, |b| b.iter(|| trace(&rays, &mut blockers)));
    }
    group.bench_function("throng", |b| {
        b.iter_custom(|rounds| {
            patrol.profile(rounds * ROUND).iter().filter(|job| job.0 == "sight.rays").map(|job| job.1).sum()
        });
    });
}

/// Every job of the stage, for each agent and frame.
fn as_the_town_grows(criterion: &mut Criterion) {
    let sizes: &[u32] = if is_smoke_test() { &[1000] } else { &[10_000, 100_000, 1_000_000] };
    let mut group = criterion.benchmark_group("town");
    for &agents in sizes {
        group
            .throughput(Throughput::Elements(agents.into()))
            .sampling_mode(SamplingMode::Flat)
            .sample_size(10);
        let mut patrol = LazyCell::new(|| Patrol::new(Cast::Feud(agents, 8)));
        let mut ran = false;
        group.bench_function(format!("{agents} agents"), |b| {
            let patrol = &mut *patrol;
            b.iter_custom(|frames| patrol.profile(frames).iter().map(|job| job.1).sum::<Duration>());
            ran = true;
        });
        if ran {
            describe(&mut patrol, agents);
        }
    }
}

fn describe(patrol: &mut Patrol, agents: u32) {
    for (job, time) in patrol.profile(ROUND) {
        println!("{job:>24} {:6.2} ns an agent", time.as_nanos() as f64 / (ROUND * u64::from(agents)) as f64);
    }
    let is_ours =
        |name: &str| ["sight.", "perceivers.", "targets."].iter().any(|stage| name.starts_with(stage));
    let buffers = patrol.world.buffers().iter().filter(|buffer| is_ours(buffer.name()));
    let bytes = buffers.map(|buffer| buffer.allocated_bytes()).sum::<usize>() / agents as usize;
    let events = patrol.world.sight_events().count();
    println!("{bytes} bytes an agent; last frame: {events} events, {:?}", patrol.world.sight_stats());
}

criterion_group!(benches, beside_a_per_agent_loop, a_pair_beside_a_ray, as_the_town_grows);
criterion_main!(benches);
