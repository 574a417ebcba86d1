//! Sight lines and hierarchy builds, beside parry3d and Embree.

use std::cell::LazyCell;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use throng::Blocker;
use throng_bench::levels::{levels, sight_lines};
use throng_bench::rays::{builders, tracers};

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

criterion_group!(benches, rays_and_builds);
criterion_main!(benches);
