//! The cull kernel beside plain per-agent loops, on the town's crowd: one agent per 10 m², two hostile factions,
//! 120 degrees to 30 m, the nearest 8.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use glam::Vec3;
use throng_kernels::cells::GridParams;
use throng_kernels::cull::{Cone, CullParams, Found, Tag, View};
use throng_kernels::{Backend, KernelTable};

const AGENTS: usize = 10_000;
/// Every twelfth agent looks, as in one frame of the town.
const STRIDE: usize = 12;
const KEEP: usize = 8;
const RANGE: f32 = 30.0;
const CELL: f32 = 8.0;
const CELLS: usize = 64;

#[derive(Clone, Copy)]
struct Agent {
    eye: Vec3,
    facing: Vec3,
    faction: u32,
}

fn cell_of(point: Vec3) -> usize {
    (point.z / CELL) as usize * CELLS + (point.x / CELL) as usize
}

/// In cell order, with where each cell starts.
fn crowd() -> (Vec<Agent>, Vec<u32>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let side = (AGENTS as f32 * 10.0).sqrt();
    let agent = |_| {
        let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
        let eye = Vec3::new(rng.f32() * side + 40.0, 1.6, rng.f32() * side + 40.0);
        Agent { eye, facing: Vec3::new(cosine, 0.0, sine), faction: rng.u32(..2) }
    };
    let mut agents: Vec<Agent> = (0..AGENTS).map(agent).collect();
    agents.sort_by_key(|agent| cell_of(agent.eye));
    let start = |cell| agents.partition_point(|agent| cell_of(agent.eye) < cell) as u32;
    let starts = (0..=CELLS * CELLS).map(start).collect();
    (agents, starts)
}

/// Cheap tests first, then a partial sort of what passed.
fn plain_loop(
    agents: &[Agent],
    candidates: impl Fn(&Agent, &mut dyn FnMut(usize, usize)),
    kept: &mut Vec<u32>,
) {
    let mut passed = Vec::with_capacity(256);
    kept.clear();
    for own in agents.iter().step_by(STRIDE) {
        passed.clear();
        candidates(own, &mut |first, end| {
            for (other, key) in agents[first..end].iter().zip(first as u32..) {
                let to = other.eye - own.eye;
                let squared = to.length_squared();
                if squared <= RANGE * RANGE
                    && other.faction != own.faction
                    && to.dot(own.facing) >= 0.5 * squared.sqrt()
                {
                    passed.push((squared.to_bits(), key));
                }
            }
        });
        if passed.len() > KEEP {
            passed.select_nth_unstable(KEEP);
            passed.truncate(KEEP);
        }
        passed.sort_unstable();
        kept.extend((0..KEEP).map(|place| passed.get(place).map_or(u32::MAX, |entry| entry.1)));
    }
}

fn cull(criterion: &mut Criterion) {
    let (agents, starts) = crowd();
    let mut group = criterion.benchmark_group("cull");
    group.throughput(Throughput::Elements(AGENTS.div_ceil(STRIDE) as u64));

    let everyone = |_: &Agent, visit: &mut dyn FnMut(usize, usize)| visit(0, AGENTS);
    let nearby = |own: &Agent, visit: &mut dyn FnMut(usize, usize)| {
        let [low, high] = [-RANGE, RANGE].map(|reach| cell_of(own.eye + reach));
        for first in (low..=high).step_by(CELLS) {
            visit(starts[first] as usize, starts[first + (high - low) % CELLS + 1] as usize);
        }
    };
    let mut expected = Vec::new();
    group.bench_function("plain loop, all targets", |b| {
        b.iter(|| plain_loop(&agents, everyone, &mut expected))
    });
    group.bench_function("plain loop, grid", |b| b.iter(|| plain_loop(&agents, nearby, &mut expected)));
    plain_loop(&agents, nearby, &mut expected);

    let padded = || agents.iter().chain(&agents[..16]);
    let [x, y, z] = [0, 1, 2].map(|axis| padded().map(|agent| agent.eye[axis]).collect::<Vec<_>>());
    let tags: Vec<u32> = padded().map(|agent| Tag::new(agent.faction, 0).0).collect();
    let keys: Vec<u32> = (0..tags.len() as u32).collect();
    let columns = CELLS as u32;
    let rows = CELLS as u32;
    let params = CullParams {
        grid: GridParams { cells_per_metre: 1.0 / CELL, columns, rows },
        cell_limit: 4096,
        keep: KEEP as u32,
    };
    // One guess for all. The world does better, from each perceiver's last look.
    let first_radius = 16.0;
    let view = |(agent, own_key): (&Agent, u32)| View {
        eye: agent.eye.to_array(),
        facing: [agent.facing.x, agent.facing.z],
        cone: Cone::new(RANGE, 0.0, 120.0),
        elevations: View::ALL_ELEVATIONS,
        first_radius,
        own_key,
        factions: [2 >> agent.faction, 0],
        kinds: 1,
    };
    let views: Vec<View> = agents.iter().zip(0..).step_by(STRIDE).map(view).collect();
    let mut kept = vec![0; views.len() * KEEP];
    let mut found = vec![Found::default(); views.len()];
    for table in Backend::available().filter_map(|backend| KernelTable::new(backend).ok()) {
        let mut run = |kept: &mut [u32]| {
            table.sight.cull(&params, black_box(&views), &starts, &x, &y, &z, &tags, &keys, kept, &mut found);
        };
        run(&mut kept);
        assert_eq!(kept, expected, "{} and the plain loop disagree", table.name());
        group.bench_function(table.name(), |b| b.iter(|| run(&mut kept)));
    }
}

criterion_group!(benches, cull);
criterion_main!(benches);
