//! Capsule sweeps beside parry3d, whole character steps beside rapier3d, and the ground map.
//!
//! Every figure is for a whole crowd; the throughput counts one character as an element.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use parry3d::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::Pose;
use throng::controller::{CapsuleSweep, Mover, SweepHit, SweepPhysics};
use throng::{KernelTable, Level, Mesh, Piece, Scene, Vec3, World, WorldDef};
use throng_bench::characters::Wanderers;
use throng_bench::levels::{levels, town};
use throng_bench::rapier::{CENTRE, RapierLevel};
use throng_bench::run::size;

const DT: f32 = 1.0 / 60.0;

struct Workload {
    level: Level,
    rapier: RapierLevel,
    /// After three seconds of wandering, so that some are against walls and on stairs.
    crowd: Wanderers,
}

impl Workload {
    fn new(mesh: &Mesh, kernels: &KernelTable) -> Self {
        let level = Level::new(mesh);
        let mut crowd = Wanderers::new(mesh, &level, size(2048, 32), &[DT]);
        for _ in 0..180 {
            crowd.step(&Scene::new(&level, kernels));
            crowd.advance();
        }
        Self { level, rapier: RapierLevel::new(mesh), crowd }
    }

    /// 0.1 m ahead and a little down from 2 cm above the ground, so that about half of them hit.
    fn sweeps(&self) -> Vec<CapsuleSweep> {
        let sweep = |(index, mover): (usize, &Mover)| {
            let direction = mover.displacement.normalize().with_y(index as f32 % 2.0 * -0.4).normalize();
            CapsuleSweep::new(mover.feet + Vec3::Y * 0.02, direction * 0.1, mover.radius, mover.height)
        };
        self.crowd.movers.iter().enumerate().map(sweep).collect()
    }
}

fn beside_peers(criterion: &mut Criterion) {
    let kernels = KernelTable::best();
    let mut levels = levels();
    if levels.iter().all(|(name, _)| name != "town") {
        levels.push(("town".into(), town(size(10_000, 500) as u32)));
    }
    for (name, mesh) in levels {
        let mut work = LazyCell::new(|| Workload::new(&mesh, &kernels));
        let mut group = criterion.benchmark_group(name);
        group
            .throughput(Throughput::Elements(size(2048, 32) as u64))
            .sample_size(10)
            .sampling_mode(SamplingMode::Flat);

        group.bench_function("sweep/throng", |bencher| {
            let scene = Scene::new(&work.level, &kernels);
            let sweeps = work.sweeps();
            let mut hits = vec![SweepHit::MISS; sweeps.len()];
            bencher.iter(|| scene.sweep_capsules(black_box(&sweeps), &mut hits));
        });
        group.bench_function("sweep/parry3d", |bencher| {
            let sweeps = work.sweeps();
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            let level = work.rapier.shape();
            let capsule = work.rapier.capsule;
            let cast = |sweep: &CapsuleSweep| {
                let pose = Pose::from_translation(sweep.center());
                black_box(cast_shapes(
                    &Pose::IDENTITY,
                    Vec3::ZERO,
                    level,
                    &pose,
                    sweep.motion,
                    &capsule,
                    options,
                ))
                .ok();
            };
            bencher.iter(|| sweeps.iter().for_each(cast));
        });

        group.bench_function("step/throng", |bencher| {
            let Workload { level, crowd, .. } = &mut *work;
            bencher.iter(|| crowd.step(&Scene::new(level, &kernels)));
        });
        group.bench_function("step/rapier3d", |bencher| {
            let step = |center, displacement| work.rapier.step(center, displacement, DT);
            // Rapier is timed from where its own step leaves a character.
            let settle = |mover: &Mover| (step(mover.feet + CENTRE, Vec3::ZERO), mover.displacement);
            let starts: Vec<_> = work.crowd.movers.iter().map(settle).collect();
            bencher.iter(|| {
                starts.iter().map(|&(center, displacement)| step(center, displacement)).sum::<Vec3>()
            });
        });
    }
}

/// The town of 100,000 agents, all in the slowest tier.
fn ground_map(criterion: &mut Criterion) {
    let agents = size(100_000, 500);
    let kernels = KernelTable::best();
    let mesh = LazyCell::new(|| town(agents as u32));
    let level = LazyCell::new(|| Level::new(&mesh));
    let mut group = criterion.benchmark_group("ground map");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("build", |bencher| {
        let piece = Piece::new(&mesh, u32::MAX);
        bencher.iter(|| Level::default().add_piece(piece.clone()));
    });
    group.bench_function("stream a hut in and out", |bencher| {
        let hut = Piece::new(&Mesh::cuboid(Vec3::splat(5.0), Vec3::splat(9.0)).expect("a box"), u32::MAX);
        let mut level = level.clone();
        bencher.iter(|| level.add_piece(hut.clone()).and_then(|id| level.remove_piece(id)));
    });
    group.bench_function("swap in a level that another thread edited", |bencher| {
        let hut = Piece::new(&Mesh::cuboid(Vec3::splat(5.0), Vec3::splat(9.0)).expect("a box"), u32::MAX);
        let mut world = World::new(&WorldDef::default()).expect("the defaults");
        let edited = || {
            let mut next = level.clone();
            next.add_piece(hut.clone()).expect("room");
            next
        };
        bencher.iter_batched(edited, |next| world.set_level(next), BatchSize::PerIteration);
    });
    let mut crowd = LazyCell::new(|| {
        let mut crowd = Wanderers::new(&mesh, &level, agents, &[8.0 * DT]);
        for _ in 0..30 {
            crowd.step(&Scene::new(&level, &kernels));
            crowd.advance();
        }
        crowd
    });
    group.throughput(Throughput::Elements(agents as u64)).bench_function("step", |bencher| {
        let crowd = &mut *crowd;
        bencher.iter(|| crowd.step(&Scene::new(&level, &kernels)));
    });
}

criterion_group!(benches, beside_peers, ground_map);
criterion_main!(benches);
