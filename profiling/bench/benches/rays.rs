//! Sight lines and hierarchy builds, beside parry3d and Embree.

use std::cell::LazyCell;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use throng::Blocker;
use throng_bench::levels::{levels, sight_fans, sight_lines, town};
use throng_bench::rays::{builders, tracers};
use throng_bench::run::size;

const RAYS: usize = 16_384;

fn rays_and_builds(criterion: &mut Criterion) {
    for (level, mesh) in levels() {
        let mut group = criterion.benchmark_group(format!("rays/{level}"));
        group.throughput(Throughput::Elements(RAYS as u64));
        let rays = LazyCell::new(|| sight_lines(&mesh, RAYS));
        let mut blockers = vec![Blocker::NONE; RAYS];
        for (name, trace) in tracers(&mesh) {
            group.bench_function(name, |bencher| {
                let rays = &*rays;
                bencher.iter(|| trace(rays, &mut blockers));
            });
        }
        group.finish();

        let mut group = criterion.benchmark_group(format!("build/{level}"));
        group.throughput(Throughput::Elements(mesh.triangles().len() as u64)).sample_size(10);
        for (name, build) in builders() {
            group.bench_function(name, |bencher| bencher.iter(|| build(&mesh)));
        }
    }
}

/// A triangle's share of the build should grow only with the logarithm of their number.
fn large_builds(criterion: &mut Criterion) {
    for agents in [100_000, 1_000_000] {
        let mut group = criterion.benchmark_group(format!("build/town-{agents}"));
        group.sample_size(10);
        let mesh = LazyCell::new(|| town(size(agents, 1_000)));
        for (name, build) in builders() {
            group.bench_function(name, |bencher| {
                let mesh = &*mesh;
                bencher.iter(|| build(mesh));
            });
        }
    }
}

/// A crowd's own rays: short, in fans, and in spatial order.
fn fans(criterion: &mut Criterion) {
    let agents = size(100_000, 1_000);
    let mesh = town(agents);
    let rays = sight_fans(&mesh, agents as usize);
    let mut blockers = vec![Blocker::NONE; rays.len()];
    let mut group = criterion.benchmark_group("rays/town-fans");
    group.throughput(Throughput::Elements(rays.len() as u64));
    for (name, trace) in tracers(&mesh) {
        group.bench_function(name, |bencher| bencher.iter(|| trace(&rays, &mut blockers)));
    }
}

criterion_group!(benches, rays_and_builds, fans, large_builds);
criterion_main!(benches);
